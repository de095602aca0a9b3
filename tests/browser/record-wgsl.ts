// Asks Chromium about the simulator's WGSL cases and writes its answers beside them.
// Run `node record-wgsl.ts` after changing a case.

import { readFileSync, writeFileSync } from "node:fs";
import { chromium } from "@playwright/test";

import { launchOptions } from "./support/chromium.ts";

const folder = new URL("../../simulator/tests/wgsl/", import.meta.url);

/** The first line stands for `MAIN` in each case, and the rest of the head follows each. */
function cases(file: string): [string, string][] {
  const [head = "", ...rest] = readFileSync(new URL(file, folder), "utf8").split("\n//// ");
  const cut = (text: string): [string, string] => {
    const end = text.indexOf("\n");
    return [text.slice(0, end), text.slice(end + 1)];
  };
  const [main, common] = cut(head);
  return rest.map(cut).map(([name, text]) => [name, text.replace("MAIN", main) + common]);
}

/** Runs in the page. */
async function ask([code, run]: [string, boolean]): Promise<string> {
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) throw new Error("Chromium has no WebGPU adapter");
  const device = await adapter.requestDevice({ requiredFeatures: ["subgroups"] });
  try {
    const module = device.createShaderModule({ code });
    const error = (await module.getCompilationInfo()).messages.find((message) => message.type === "error");
    if (error) return `refused on line ${String(error.lineNum)}: ${error.message.split("\n")[0] ?? ""}`;
    const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module } }).catch(() => null);
    if (!pipeline) return "refused as a pipeline";
    if (!run) return "accepted";
    const size = 4096;
    const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [1, 4, 8, 128];
    const output = device.createBuffer({ size, usage: STORAGE | COPY_SRC });
    const readable = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    const entries = [{ binding: 0, resource: { buffer: output } }];
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.dispatchWorkgroups(2);
    pass.end();
    encoder.copyBufferToBuffer(output, 0, readable, 0, size);
    device.queue.submit([encoder.finish()]);
    await readable.mapAsync(MAP_READ);
    const words = Array.from(new Uint32Array(readable.getMappedRange()), (word) => word.toString(16));
    return words.join(" ").replace(/( 0)+$/, "");
  } finally {
    device.destroy();
  }
}

const browser = await chromium.launch(launchOptions(true));
const page = await browser.newPage();
// WebGPU needs a secure context, which a file is.
await page.goto(folder.href);
for (const name of ["verdicts", "kernels"]) {
  const lines = [`Chromium ${browser.version()}`];
  for (const [title, code] of cases(`${name}.txt`)) {
    lines.push(`${title}: ${await page.evaluate(ask, [code, name === "kernels"] as [string, boolean])}`);
  }
  writeFileSync(new URL(`${name}.chromium.txt`, folder), lines.join("\n") + "\n");
}
await browser.close();
