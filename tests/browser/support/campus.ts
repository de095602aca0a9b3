// The provider and the LMS of tests/campus/.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import path from "node:path";

import { ROOT } from "./server.ts";

export interface Partner {
  address: string;
  stop: () => void;
}

/** The one that has tests/requirements.txt, which need not be the first on PATH. */
function python(): string {
  const folder = process.env.PATH?.split(":").find((each) => existsSync(path.join(each, "oidc-provider-mock")));
  if (folder === undefined) throw new Error("oidc-provider-mock is not on PATH. `./x test` installs it.");
  return path.join(folder, "python");
}

export async function startPartner(script: string, ...flags: string[]): Promise<Partner> {
  const partner = spawn(python(), ["-B", path.join(ROOT, "tests/campus", script), ...flags], { stdio: ["pipe", "pipe", "inherit"] });
  const [greeting] = (await Promise.race([once(partner.stdout, "data"), once(partner, "exit")])) as unknown[];
  const address = String(greeting).trim();
  if (!address.startsWith("http:")) throw new Error(`${script} did not start.`);
  return { address, stop: () => partner.stdin.end() };
}
