import { audit } from "../support/accessibility.ts";
import { answer, placeOf } from "../support/answers.ts";
import { expect, test } from "../support/test.ts";

test("a bank conflict is mended from its picture", async ({ bench, page }) => {
  await bench.open("bug-bank-conflict", "cuda");
  await bench.run(/^Failed/);
  const code = await bench.code();
  await page.getByRole("tab", { name: "Profile" }).click();
  await expect(bench.section("Advice")).toContainText(`Bank conflictsLine ${placeOf(code, "= tile[tx][k]").line}`);
  const accesses = bench.section("Memory accesses");
  await expect(accesses.getByRole("img", { name: "Lanes against the banks of tile" })).toBeVisible();
  await expect(accesses).toContainText(/32 turns instead of 1.*Bank 0 is asked for 32 different words.*lane 1 takes tile\[1\]\[0\]/);
  await expect(page.locator(".heat-10")).toHaveCount(1);
  await audit(page, "The profile", ".profile");

  // The cursor picks the line, so the keyboard does too.
  await bench.editor.getByText("is_inside").last().click();
  await expect(accesses).toContainText("Load from image: 32 lanes in 4 sectors, the fewest possible");

  await bench.run(/^Passed/, code.replace("tile[TILE][TILE]", "tile[TILE][TILE + 1]"));
  await expect(bench.section("Advice")).toContainText("no common waste");
  await expect(accesses).toContainText("no bank conflict");
  const conflicts = bench.section("Comparison").getByRole("row", { name: /^Bank conflicts/ });
  await expect(conflicts.getByRole("cell")).toHaveText(["0", "3,968", "−100%", /at most 0\s*met/]);
});

test("the roofline shows what tiling gains", async ({ bench, page }) => {
  await bench.open("matmul-tiled", "wgsl");
  await page.getByRole("tab", { name: "Profile" }).click();
  await bench.run(/^Failed/, answer("matmul-tiled", "wgsl", "wrong/no-tiles"));
  await expect(bench.section("Advice")).toContainText("No reuse");
  await bench.run(/^Passed/, answer("matmul-tiled", "wgsl"));
  const roofline = bench.section("Roofline");
  await expect(roofline).toContainText("3.56 flops for each byte");
  await expect(roofline.getByRole("img", { name: "Roofline" })).toContainText(/The run before.*This run/);
  await bench.button("Laptop GPU").click();
  await expect(roofline).toContainText("170 GB/s");
});

test("a whole program has advice and a heat strip", async ({ bench, page }) => {
  const program = `__global__ void scale(float* x) {
  x[32 * threadIdx.x] *= 2;
}
int main() {
  float* x;
  cudaMalloc(&x, 4096);
  cudaMemset(x, 0, 4096);
  scale<<<1, 32>>>(x);
  cudaFree(x);
}`;
  await bench.visit("/playground?language=cuda");
  await bench.run(/^Finished/, program);
  await page.getByRole("tab", { name: "Profile" }).click();
  await expect(bench.section("Advice")).toContainText("A warp's load of x touches 32 sectors");
  await expect(page.locator(".heat-10")).toHaveAttribute("title", /% of the cost/);
  await expect(bench.section("Roofline").getByRole("img")).toBeVisible();
  await expect(page.getByRole("tab", { name: "Debug" })).toHaveCount(0);
});
