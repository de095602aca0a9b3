import type { LaunchOptions } from "@playwright/test";

import { findProgram } from "./programs.ts";

/** With no GPU, Chromium offers no WebGPU adapter until a flag gives it a software one. */
export function launchOptions(webGpu: boolean): LaunchOptions {
  const executablePath = findProgram("chromium");
  return { executablePath, args: ["--disable-quic", webGpu ? "--enable-unsafe-webgpu" : "--disable-gpu"] };
}
