import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";

export const ROOT = path.resolve(import.meta.dirname, "../../..");
export const BINARY = path.join(ROOT, "target/release/warpschool");

export interface Server {
  address: string;
  /** The printed link that creates the administrator. */
  setupLink: string;
  stop: () => Promise<void>;
}

interface Launch {
  binary?: string;
  cwd?: string;
  env?: NodeJS.ProcessEnv;
}

/** Starts the built server on a free port, with an empty data folder. */
export async function startServer(moreFlags: string[] = [], { binary = BINARY, ...place }: Launch = {}): Promise<Server> {
  const data = await mkdtemp(path.join(tmpdir(), "warpschool-browser-"));
  const flags = ["--listen", "127.0.0.1:0", "--data", data, "--log-level", "warn", ...moreFlags];
  const server = spawn(binary, ["serve", ...flags], { ...place, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(server, "exit");
  // The server writes its greeting all at once.
  const [greeting] = (await Promise.race([once(server.stdout, "data"), ended])) as unknown[];
  const [address, setupLink] = String(greeting).match(/http:\S+/g) ?? [];
  if (address === undefined || setupLink === undefined) throw new Error("The server did not start.");
  const stop = async (): Promise<void> => {
    server.kill();
    await ended;
    await rm(data, { recursive: true });
  };
  return { address, setupLink, stop };
}
