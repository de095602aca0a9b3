import type { Locator, Page } from "@playwright/test";

import { audit } from "../support/accessibility.ts";
import { answer, placeOf, vectorAdd } from "../support/answers.ts";
import { expect, test } from "../support/test.ts";

const tab = (page: Page, name: string): Locator => page.getByRole("tab", { name });
const variable = (page: Page, name: string): Locator => page.getByRole("rowheader", { name: new RegExp(`^(changed )?${name} `) });

test("a race is found and mended with the debugger", async ({ bench, page }) => {
  await bench.open("bug-missing-barrier", "cuda");
  await bench.run(/^Failed/);
  const code = await bench.code();
  const [write, read] = [placeOf(code, "tile[t] = x[i]").line, placeOf(code, "float before").line];
  await bench.button("Show me").first().click();

  // One thread reads what another writes, and the second warp has not even started.
  await expect(bench.result).toContainText(`Thread 1 of block 0 is on line ${read}.`);
  await expect(bench.section("On this line")).toContainText("reads tile[0]");
  await expect(page.getByRole("button", { name: "Warp 1: not started" })).toBeVisible();
  await expect(page.getByRole("gridcell", { name: "tile[32] = unset" })).toBeVisible();
  await audit(page, "The debugger", ".debugger");
  await page.getByRole("button", { name: /^The other access/ }).click();
  await expect(bench.result).toContainText(`Thread 0 of block 0 is on line ${write}.`);
  await expect(bench.section("On this line")).toContainText("writes tile[0]");
  await expect(page.getByRole("gridcell", { name: "tile[0] = unset, written on this line" })).toBeVisible();

  await bench.editor.getByText("}", { exact: true }).first().click();
  await page.keyboard.press("End");
  await page.keyboard.insertText("\n    __syncthreads();");
  await expect(page.getByRole("alert").filter({ hasText: "The code has changed" })).toBeVisible();
  await bench.run(/^Passed/);
});

for (const language of ["wgsl", "opencl"] as const) {
  test(`breakpoints and steps go both ways in ${language}`, async ({ bench, page }) => {
    const code = answer("matmul-tiled", language);
    const line = placeOf(code, "sum +=").line;
    await bench.open("matmul-tiled", language);
    await bench.write(code);
    await tab(page, "Debug").click();
    await bench.editor.click();
    await page.keyboard.press("Control+Home");
    for (let at = 1; at < line; at++) await page.keyboard.press("ArrowDown");
    await page.keyboard.press("F9");
    await expect(bench.button(`Break on line ${line}`)).toHaveAttribute("aria-pressed", "true");

    await bench.button("Continue").click();
    await expect(bench.result).toContainText(`is on line ${line}.`);
    await bench.editor.click();
    for (const key of ["F8", "F8", "F10", "Shift+F10", "Shift+F8"]) await page.keyboard.press(key);
    // The first key leads to the same place as the last.
    await expect(page.locator(".debugger")).toHaveAttribute("aria-busy", "false");
    await expect(bench.section("On this line")).toContainText("tile_a[0][1]");
    await page.getByRole("spinbutton", { name: /(Invocation|Work-item) x/ }).fill("5");
    await page.keyboard.press("Enter");
    await expect(variable(page, "tx")).toHaveText("tx 5");
    await expect(variable(page, "p")).toHaveText("p 1");

    // A click on the breakpoint clears it, so nothing stops the warp again.
    const dot = await page.locator(".gutter-breakpoint").boundingBox();
    await page.mouse.click((dot?.x ?? 0) + 8, (dot?.y ?? 0) + 8);
    await bench.button("Continue").click();
    await expect(bench.result).toContainText("32 finished");
  });
}

test("a wrong element leads to its writer and to what it came from", async ({ bench, page }) => {
  await bench.open("vector-add", "wgsl");
  await bench.run(/^Failed/, vectorAdd("wgsl", "if (i < n) { c[i] = a[i] + b[select(i, 0, i == 300)]; }"));
  await bench.button("Who wrote c[300]?").click();
  await expect(bench.section("Who wrote it")).toContainText(/by invocation 44 of workgroup 1.*a\[300\].*b\[0\]/);

  await page.getByRole("gridcell", { name: /^c\[0\] / }).focus();
  for (const key of ["ArrowDown", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await expect(bench.section("Who wrote it")).toContainText(/c\[17\].*by invocation 17 of workgroup 0/);

  await tab(page, "Result").click();
  await bench.section("Cases").getByRole("img").first().click({ position: { x: 2, y: 2 } });
  await expect(bench.section("Who wrote it")).toContainText("c[0] is set");
});

test("a long shader of the playground is windowed, and one that does not compile says so", async ({ bench, page }) => {
  const shader = `@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(1) fn main() {
  for (var i = 0u; i < 40000; i++) {
    out[0] += 1;
  }
}`;
  await bench.visit("/playground?language=wgsl");
  await bench.write("fn {");
  await tab(page, "Debug").click();
  await expect(bench.result.getByRole("alert")).toContainText("does not compile");
  await bench.write(shader);
  await bench.button("Record again").click();
  await expect(bench.result).toContainText("only part is recorded");
  await page.getByRole("slider", { name: "Time" }).press("End");
  await expect(bench.result).toContainText("Invocation 0 has finished.");
  await bench.button("Back").click();
  await expect(variable(page, "i")).toHaveText("i 39999");
});
