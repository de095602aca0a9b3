import { readFile } from "node:fs/promises";

import type { Page } from "@playwright/test";

import { audit } from "../support/accessibility.ts";
import { vectorAdd } from "../support/answers.ts";
import { expect, test } from "../support/test.ts";
import type { Workbench } from "../support/workbench.ts";

const RIGHT = "if (i < n) { c[i] = a[i] + b[i]; }";
const WHOLE_SWEEP = { timeout: 60_000 };

async function csv(bench: Workbench, page: Page): Promise<string[]> {
  const [file] = await Promise.all([page.waitForEvent("download"), bench.button("Download CSV").click()]);
  return (await readFile(await file.path(), "utf8")).trim().split("\r\n");
}

test("a sweep of sizes can be stopped, marks its break-even point, and downloads", async ({ bench, page }) => {
  await bench.open("vector-add", "cuda");
  await page.getByRole("tab", { name: "Scaling" }).click();
  await bench.button("Start sweep").click();
  await expect(bench.result).toContainText("A sweep needs code that gives the right output");

  // With no reply the sweep cannot end before it is stopped.
  await page.route("**/cpu-times", () => undefined);
  await bench.write(vectorAdd("cuda", RIGHT));
  await bench.button("Start sweep").click();
  await expect(page.getByRole("progressbar", { name: "Sweep" })).toBeVisible();
  await expect(page.getByRole("img", { name: "Time against Elements" })).toBeVisible();
  await bench.button("Stop sweep").click();
  await expect(bench.result).toContainText("Stopped. The chart has the points so far.");
  expect((await csv(bench, page)).length).toBeLessThan(1 + 4 * 9);

  await page.unrouteAll();
  await bench.button("Start sweep").click();
  await expect(bench.button("Start sweep")).toBeVisible(WHOLE_SWEEP);
  await expect(page.getByRole("list", { name: "Conclusions" })).toContainText(/the modelled GPU breaks even at about n = [\d,]+/);
  await expect(page.getByRole("img", { name: "Time against Elements" })).toContainText("Break-even with");
  const rows = await csv(bench, page);
  expect(rows).toHaveLength(1 + 4 * 9);
  expect(rows).toContainEqual(expect.stringMatching(/^256,"CPU, all threads",[\d.e-]+,measured,"the server's CPU/));
  expect(rows).toContainEqual(expect.stringMatching(/^1024,"GPU, kernels alone",[\d.e-]+,modelled,"a data-centre GPU"/));
  expect(rows.at(-1)).toMatch(/^16000000,"GPU, with transfers",[\d.e-]+,extrapolated/);
  await page.getByLabel("Model").selectOption("Laptop GPU");
  await expect(bench.result).toContainText("modelled for a laptop GPU");
  await audit(page, "the scaling chart", ".scaling");
});

test("a shader is swept over block sizes, and with no server the tab times the CPU", async ({ bench, page }) => {
  await bench.open("vector-add", "wgsl");
  await page.route("**/cpu-times", (route) => route.abort());
  await bench.write(vectorAdd("wgsl", RIGHT));
  await page.getByRole("tab", { name: "Scaling" }).click();
  await page.getByLabel("Vary").selectOption("Threads in a block");
  await bench.button("Start sweep").click();
  await expect(bench.button("Start sweep")).toBeVisible(WHOLE_SWEEP);
  await expect(bench.result).toContainText("The kernels are fastest at block = 256");
  await expect(bench.result).toContainText(/No time at block = 512\..*256/);
  await expect(bench.result).toContainText("it ran in this tab, on one thread alone");
  expect((await csv(bench, page)).join()).not.toContain("all threads");
});
