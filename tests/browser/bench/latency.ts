// Measures the first page load, and the time from Run to the verdict after an edit.

import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { cpus, tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";

import { chromium, type Request } from "@playwright/test";

import { vectorAdd } from "../support/answers.ts";
import { launchOptions } from "../support/chromium.ts";
import { BINARY, startServer } from "../support/server.ts";
import { timeRun } from "../support/timing.ts";
import { Workbench } from "../support/workbench.ts";
import { printDebuggerSteps } from "./debugger.ts";
import { printTimelineFigures } from "./timeline.ts";

const RUNS = 21;
const TARGET_MS = { wgsl: 100, cuda: 500 };
const TARGET_BYTES = 3_000_000;

type Language = keyof typeof TARGET_MS;

/** A right answer whose code no cache has seen, down to its machine code. */
function freshAnswer(language: Language): string {
  const unreached = 1e8 + Math.floor(Math.random() * 1e9);
  return vectorAdd(language, `if (i < n && i != ${unreached}) { c[i] = a[i] + b[i]; }`);
}

async function medianOf(measure: () => Promise<number>): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < RUNS; run++) times.push(await measure());
  return times.sort((a, b) => a - b)[(RUNS - 1) / 2] ?? NaN;
}

/** The baseline: the same job with no browser and no server, as a new process each time. */
async function commandLineMedian(language: Language): Promise<number> {
  const folder = await mkdtemp(path.join(tmpdir(), "warpschool-bench-"));
  const file = path.join(folder, language === "cuda" ? "answer.cu" : "answer.wgsl");
  const median = await medianOf(async () => {
    await writeFile(file, freshAnswer(language));
    const start = performance.now();
    await promisify(execFile)(BINARY, ["check", "vector-add", file]);
    return performance.now() - start;
  });
  await rm(folder, { recursive: true });
  return median;
}

interface Visit {
  median: number;
  /** Each file's size on the wire, from an empty cache through the first verdict. */
  downloads: Map<string, number>;
}

async function visit(baseURL: string, language: Language, webGpu: boolean): Promise<Visit> {
  const browser = await chromium.launch(launchOptions(webGpu));
  try {
    const context = await browser.newContext({ baseURL });
    const requests: Request[] = [];
    context.on("request", (request) => requests.push(request));
    const bench = new Workbench(await context.newPage());
    await bench.open("vector-add", language);
    const median = await medianOf(async () => {
      await bench.write(freshAnswer(language));
      // As long as a hand takes from the last key to Run.
      await bench.page.waitForTimeout(150);
      return bench.button("Run").evaluate(timeRun);
    });
    // Chromium does not report the sizes of all that a worker fetches, so each file is asked for again.
    const downloads = new Map<string, number>();
    for (const address of new Set(requests.filter((each) => each.method() === "GET").map((each) => each.url()))) {
      const reply = await fetch(address, { headers: { "accept-encoding": "br, gzip" } });
      const body = await reply.arrayBuffer();
      downloads.set(new URL(address).pathname, Number(reply.headers.get("content-length") ?? body.byteLength));
    }
    return { median, downloads };
  } finally {
    await browser.close();
  }
}

const verdict = (value: number, target: number): string => (value <= target ? "met" : "MISSED");
const server = await startServer();
try {
  console.log(`vector-add, from Run to verdict after an edit: the median of ${RUNS} runs`);
  console.log(`on ${cpus().length} cores of ${cpus()[0]?.model}\n`);
  let downloads = new Map<string, number>();
  for (const [label, language, webGpu] of [
    ["WGSL, simulator", "wgsl", false],
    ["WGSL, simulator and WebGPU", "wgsl", true],
    ["CUDA, NVRTC and simulator", "cuda", false],
  ] as const) {
    const seen = await visit(server.address, language, webGpu);
    downloads = new Map([...downloads, ...seen.downloads]);
    const target = `target ${TARGET_MS[language]} ms: ${verdict(seen.median, TARGET_MS[language])}`;
    console.log(`${label.padEnd(36)}${seen.median.toFixed(0).padStart(5)} ms   ${target}`);
  }
  for (const language of ["wgsl", "cuda"] as const) {
    const median = await commandLineMedian(language);
    console.log(`${`Baseline: warpschool check, ${language}`.padEnd(36)}${median.toFixed(0).padStart(5)} ms`);
  }
  await printDebuggerSteps(server.address);

  const files = new Map([...downloads].sort(([, a], [, b]) => b - a));
  const total = [...files.values()].reduce((sum, bytes) => sum + bytes);
  console.log(`\nFirst page load, compressed: ${(total / 1e6).toFixed(2)} MB   target 3 MB: ${verdict(total, TARGET_BYTES)}`);
  for (const [name, bytes] of files) console.log(`${(bytes / 1e3).toFixed(0).padStart(7)} kB  ${name}`);
  await printTimelineFigures(server.address);
} finally {
  await server.stop();
}
