import { answer } from "../support/answers.ts";
import { expect, test } from "../support/test.ts";

for (const [exercise, language] of [
  ["vector-add", "wgsl"],
  ["vector-add", "cuda"],
  ["reduce-tree", "wgsl"],
  ["reduce-tree", "opencl"],
] as const) {
  test(`the starter of ${exercise} fails and its solution passes in ${language}`, async ({ bench }, { project }) => {
    await bench.open(exercise, language);
    await bench.run(/^Failed/);
    await expect(bench.section("Cases")).toContainText("never written");

    await bench.run(/^Passed/, answer(exercise, language));
    const isOnWebGpu = language === "wgsl" && project.name === "WebGPU";
    await expect(bench.result).toContainText(isOnWebGpu ? /Ran on .* through WebGPU/ : "Ran on the Warpschool simulator");
    if (language === "wgsl" && !isOnWebGpu) await expect(bench.result).toContainText("no WebGPU adapter");
    await expect(bench.section("Counters")).toContainText("Sectors per load");
  });
}
