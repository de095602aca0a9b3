import { readFile } from "node:fs/promises";

import { audit } from "../support/accessibility.ts";
import { answer } from "../support/answers.ts";
import { expect, test } from "../support/test.ts";

/** The last stream's kernel has five times the work. */
const pipeline = (streams: number): string => `const int PART = 1 << 14;
__global__ void work(float* x, int rounds) {
    float sum = x[threadIdx.x];
    for (int round = 0; round < rounds; round++) sum = sum * 0.5f + 1;
    x[threadIdx.x] = sum;
}
int main() {
    float *host, *device;
    cudaMallocHost(&host, 2 * PART * sizeof(float));
    cudaMalloc(&device, 2 * PART * sizeof(float));
    for (int i = 0; i < 2 * PART; i++) host[i] = i;
    cudaStream_t streams[2];
    for (auto& stream : streams) cudaStreamCreate(&stream);
    for (int part = 0; part < 2; part++) {
        cudaStream_t stream = streams[part % ${streams}];
        float *from = host + part * PART, *to = device + part * PART;
        cudaMemcpyAsync(to, from, PART * sizeof(float), cudaMemcpyHostToDevice, stream);
        work<<<1, 32, 0, stream>>>(to, part ? 100000 : 20000);
        cudaMemcpyAsync(from, to, PART * sizeof(float), cudaMemcpyDeviceToHost, stream);
    }
    cudaDeviceSynchronize();
    cudaFree(device);
    cudaFreeHost(host);
}`;

test("overlap and imbalance are read off a two-stream timeline", async ({ bench, page }) => {
  await bench.visit("/playground?language=cuda");
  await page.getByRole("tab", { name: "Timeline" }).click();
  await bench.run(/^Finished/, pipeline(1));
  await expect(bench.section("Where the time goes")).toContainText("Nothing overlaps");

  await bench.run(/^Finished/, pipeline(2));
  await expect(bench.result).toContainText("7 events, modelled for a data-centre GPU");
  await expect(bench.section("Where the time goes")).toContainText(/Work overlaps for [\d.]+ µs.*Kernels hide 50% of the transfers' time/);
  await expect(bench.section("Flow graph")).toContainText(/uneven in work, with an imbalance of 1\.6\d: stream 2/);

  const [timeline, chosen] = [page.getByRole("application", { name: "Timeline" }), page.getByRole("group", { name: "Chosen bar" })];
  for (const key of ["ArrowRight", "ArrowRight"]) await timeline.press(key);
  await expect(chosen).toContainText("Launch work on thread 0");
  await timeline.press("t");
  await expect(chosen).toContainText(/work in stream 1 of device 0.*1 × 32/);
  for (const key of ["ArrowDown", "ArrowDown"]) await timeline.press(key);
  await expect(chosen).toContainText("Two or more pieces of work run at once");

  await page.getByRole("button", { name: /^work\s*2 streams/ }).press("Enter");
  await expect(chosen).toContainText("work in stream 2");
  await chosen.getByRole("button", { name: "main.cu:18" }).click();
  expect(await bench.cursorLine()).toBe(18);

  const shown = async (): Promise<number> => {
    const [from = 0, to = 0] = (await timeline.getAttribute("data-view"))?.split(" ").map(Number) ?? [];
    return to - from;
  };
  const whole = await shown();
  await bench.button("Zoom in").click();
  expect(await shown()).toBeCloseTo(whole / 2, -1);
  await timeline.click({ position: { x: 300, y: 36 } });
  await expect(chosen).toContainText("Wait in cudaDeviceSynchronize");
  await page.mouse.wheel(0, -500);
  await expect.poll(shown).toBeLessThan(whole / 3);
  await timeline.press("0");
  expect(await shown()).toBe(whole);
  await audit(page, "the timeline", ".timeline");

  const [file] = await Promise.all([page.waitForEvent("download"), bench.button("Export for Perfetto").click()]);
  const { traceEvents } = JSON.parse(await readFile(await file.path(), "utf8")) as { traceEvents: { cat: string }[] };
  expect(traceEvents.filter((event) => event.cat === "kernel")).toHaveLength(2);
});

test("a program exercise shows its featured case", async ({ bench, page }) => {
  await bench.open("first-program", "cuda");
  await bench.run(/^Passed/, answer("first-program", "cuda"));
  await page.getByRole("tab", { name: "Timeline" }).click();
  await expect(bench.result).toContainText(/events of the case ".+", modelled/);
  await expect(bench.section("Flow graph").getByRole("button", { name: /^Upload, visit 2/ })).toBeVisible();
});
