// Takes a release archive or a binary from an empty folder, through `setup` and `serve`, to a passed CUDA exercise.
// It downloads the compilers. Usage: ./x try FILE

import { execFileSync } from "node:child_process";
import { copyFile, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";

import { chromium, expect } from "@playwright/test";

import { answer, type Language } from "./support/answers.ts";
import { launchOptions } from "./support/chromium.ts";
import { startServer } from "./support/server.ts";
import { Workbench } from "./support/workbench.ts";

const PATIENCE_MS = 300_000;

const [file, usersPath] = process.argv.slice(2);
if (file === undefined || usersPath === undefined) throw new Error("usage: install.ts FILE PATH");

const home = await mkdtemp(path.join(tmpdir(), "warpschool-home-"));
const binary = path.join(home, "warpschool");
const inherited = Object.entries(process.env).filter(([name]) => !/^(WARPSCHOOL_|XDG_|CONDA_|MAMBA_)/.test(name));
const place = { cwd: home, env: { ...Object.fromEntries(inherited), HOME: home, PATH: usersPath } };

function run(program: string, ...flags: string[]): void {
  console.log(`==> ${[program, ...flags].join(" ")}`);
  execFileSync(program, flags, { ...place, stdio: "inherit" });
}

/** Serves, and runs each model solution in Chromium, which must give this status. */
async function solve(...attempts: [exercise: string, language: Language, status: RegExp][]): Promise<void> {
  const server = await startServer([], { binary, ...place });
  const browser = await chromium.launch(launchOptions(false));
  try {
    const bench = new Workbench(await browser.newPage({ baseURL: server.address }));
    bench.page.setDefaultTimeout(PATIENCE_MS);
    for (const [exercise, language, status] of attempts) {
      await bench.open(exercise, language);
      await bench.write(answer(exercise, language));
      await bench.button("Run").click();
      await expect(bench.status).toHaveText(/^Passed|^Failed|^No result/, { timeout: PATIENCE_MS });
      await expect(bench.status).toHaveText(status);
      console.log(`==> ${exercise} in ${language}: ${await bench.status.innerText()}`);
    }
  } finally {
    await browser.close();
    await server.stop();
  }
}

try {
  if (file.endsWith(".tar.gz")) run("tar", "--extract", "--strip-components=1", "--file", file);
  else await copyFile(file, binary);
  await solve(["vector-add", "wgsl", /^Passed/], ["vector-add", "cuda", /^No result.*warpschool setup/]);
  run(binary, "setup");
  run(binary, "doctor");
  await solve(["vector-add", "cuda", /^Passed/], ["vector-add", "opencl", /^Passed/], ["first-program", "cuda", /^Passed/]);
} finally {
  await rm(home, { recursive: true });
}
