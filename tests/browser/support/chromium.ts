import { existsSync } from "node:fs";
import path from "node:path";

import type { LaunchOptions } from "@playwright/test";

/** With no GPU, Chromium offers no WebGPU adapter until a flag gives it a software one. */
export function launchOptions(webGpu: boolean): LaunchOptions {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const executablePath = folders.map((folder) => path.join(folder, "chromium")).find((file) => existsSync(file));
  if (executablePath === undefined) throw new Error("There is no `chromium` on PATH.");
  return { executablePath, args: ["--disable-quic", webGpu ? "--enable-unsafe-webgpu" : "--disable-gpu"] };
}
