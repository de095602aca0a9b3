// Measures how long the timeline of a 100,000-event trace takes to open.

import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";

import { chromium } from "@playwright/test";

import { launchOptions } from "../support/chromium.ts";
import { ROOT } from "../support/server.ts";
import { Workbench } from "../support/workbench.ts";

const OPENINGS = 5;
const TARGET_MS = 1000;

/** Four streams, each with a copy and a kernel in turn, and then one wait. */
const program = (events: number): string => `__global__ void step(int* x) { *x += 1; }
int main() {
    int *host, *device;
    cudaMallocHost(&host, 4);
    cudaMalloc(&device, 16);
    *host = 0;
    cudaStream_t streams[4];
    for (auto& stream : streams) cudaStreamCreate(&stream);
    for (int i = 0; i < ${events / 2}; i++) {
        cudaMemcpyAsync(device + i % 4, host, 4, cudaMemcpyHostToDevice, streams[i % 4]);
        step<<<1, 1, 0, streams[i % 4]>>>(device + i % 4);
    }
    cudaDeviceSynchronize();
    cudaFree(device);
    cudaFreeHost(host);
}`;

/** The server's last line for that program. The command line makes it, since so many calls may pass a page's time limit. */
async function reply(events: number): Promise<string> {
  const cwd = await mkdtemp(path.join(tmpdir(), "warpschool-bench-"));
  await writeFile(path.join(cwd, "main.cu"), program(events));
  const flags = ["--report", "report.json", "--time-limit", "600"];
  await promisify(execFile)(path.join(ROOT, "target/release/warpschool"), ["run", "main.cu", ...flags], { cwd });
  const report: unknown = JSON.parse(await readFile(path.join(cwd, "report.json"), "utf8"));
  await rm(cwd, { recursive: true });
  return `${JSON.stringify({ event: "done", report })}\n`;
}

/** In the page: presses the tab, and gives the milliseconds until a frame has both drawings. */
async function timeOpening(tab: HTMLElement): Promise<number> {
  const start = performance.now();
  tab.click();
  do await new Promise(requestAnimationFrame);
  while (!document.querySelector(".chart-timeline canvas[data-view]") || !document.querySelector(".chart-flow-graph svg"));
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}

export async function printTimelineFigures(baseURL: string): Promise<void> {
  console.log(`\nThe timeline, from a press of its tab until it is drawn: the median of ${OPENINGS} openings, and the slowest`);
  const browser = await chromium.launch(launchOptions(false));
  try {
    for (const [label, events] of [["100,000 events", 100_000], ["Baseline: 10 events", 10]] as const) {
      const bench = new Workbench(await (await browser.newContext({ baseURL })).newPage());
      await bench.visit("/playground?language=cuda");
      const body = await reply(events);
      await bench.page.route("**/api/programs", (route) => route.fulfill({ body }));
      await bench.button("Run").click();
      await bench.status.filter({ hasText: /^Finished/ }).waitFor({ timeout: 120_000 });
      const times: number[] = [];
      for (let opening = 0; opening < OPENINGS; opening++) {
        times.push(await bench.page.getByRole("tab", { name: "Timeline" }).evaluate(timeOpening));
        await bench.page.getByRole("tab", { name: "Result" }).click();
      }
      const [median = NaN, slowest = NaN] = [times.sort((a, b) => a - b)[(OPENINGS - 1) / 2], times.at(-1)];
      const target = events > 10 ? `   target ${TARGET_MS} ms: ${slowest <= TARGET_MS ? "met" : "MISSED"}` : "";
      console.log(`${label.padEnd(36)}${median.toFixed(0).padStart(5)} ms${slowest.toFixed(0).padStart(6)} ms${target}`);
    }
  } finally {
    await browser.close();
  }
}
