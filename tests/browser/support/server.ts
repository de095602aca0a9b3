import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";

export const ROOT = path.resolve(import.meta.dirname, "../../..");
export const BINARY = path.join(ROOT, "target/release/warpschool");

export interface Server {
  address: string;
  stop: () => Promise<void>;
}

/** Starts the built server on a free port, with an empty data folder. */
export async function startServer(moreFlags: string[] = []): Promise<Server> {
  const data = await mkdtemp(path.join(tmpdir(), "warpschool-browser-"));
  const flags = ["--listen", "127.0.0.1:0", "--data", data, ...moreFlags];
  const server = spawn(BINARY, ["serve", ...flags], { stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(server, "exit");
  const [line] = (await Promise.race([once(createInterface(server.stdout), "line"), ended])) as unknown[];
  const address = /http:\S+/.exec(String(line))?.[0];
  if (address === undefined) throw new Error("The server did not start.");
  const stop = async (): Promise<void> => {
    server.kill();
    await ended;
    await rm(data, { recursive: true });
  };
  return { address, stop };
}
