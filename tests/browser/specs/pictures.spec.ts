import { audit } from "../support/accessibility.ts";
import { answer } from "../support/answers.ts";
import { Figure, kernel, openGallery, SUM } from "../support/gallery.ts";
import { expect, test } from "../support/test.ts";

test("a wrong element is found in the difference, by pointer and by keyboard", async ({ bench, page }) => {
  await openGallery(bench, "wgsl");
  await bench.run(/^Failed/, kernel(`${SUM} if (i == 17) { y[i] = 112.0; }`));
  await bench.button("See the pictures").click();
  const [yours, expected, difference] = ["yours", "expected", "difference"].map((role) => new Figure(bench, `Sum · ${role}`)) as [Figure, Figure, Figure];
  await difference.hover(1.5 / 16, 1.5 / 8);
  await expect(difference.tip).toHaveText(/row 1, column 1\s*°C: 100$/);
  await expect(yours.tip).toContainText("°C: 112");
  await expect(expected.tip).toContainText("°C: 12");
  expect(await difference.colour(1.5 / 16, 1.5 / 8)).toEqual([103, 0, 31]);
  await expect(difference.frame.getByRole("img", { name: "Colour scale of °C, from −100 to 100" })).toBeVisible();

  const trail = new Figure(bench, "<b>Trail</b>");
  await trail.press("Home", "ArrowUp", "ArrowRight");
  await expect(trail.tip).toContainText("x (mm): 3, y (mm): 3");
  await expect(trail.tip).toContainText("trail: 17");
  // With an extent, the first row is at the bottom, where inferno is nearly black.
  expect(await trail.colour(0.03, 0.95)).toEqual([0, 0, 4]);

  await page.getByRole("combobox", { name: "Case" }).selectOption("stronger (failed)");
  await expected.press("End");
  await expect(expected.tip).toHaveText(/row 2, column 15\s*°C: 15$/);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(page.getByRole("tab", { name: "Pictures" })).toHaveAttribute("aria-selected", "true");
});

test("every kind of picture is drawn and can be read", async ({ bench, page }) => {
  await openGallery(bench, "cuda");
  await bench.run(/^Passed/);
  await page.getByRole("tab", { name: "Pictures" }).click();
  for (const [name, reading] of [
    ["Rows · yours", /index 0\s*y − x\[0\]: 11 ± 1/],
    ["Photo", /photo: 0\.\d+, 0\.\d+, 0\.\d+/],
    ["Heights", /height: 0\.\d+\s*class: \d/],
    ["Spread", /^0 to 11\.545\s*Count: 12/],
    ["Cloud", /point 0\s*x: 0\.\d+\s*y: 0\.\d+\s*classes: \d/],
    ["Net", /triangle 0/],
    ["Network", /node 0\s*Edges: \d/],
    ["Cube", /cube: \d/],
  ] as const) {
    const figure = new Figure(bench, name);
    await figure.press("Home");
    await expect(figure.tip).toHaveText(reading);
  }
  const cube = new Figure(bench, "Cube");
  const before = await cube.colour(0.1, 0.1);
  await page.getByRole("slider", { name: "Slice" }).press("Home");
  await expect.poll(() => cube.colour(0.1, 0.1)).not.toEqual(before);
  await audit(page, "pictures", "#result-panel");
});

test("NaN, infinity and elements that were never written are marked", async ({ bench }) => {
  await openGallery(bench, "wgsl");
  const spoil = "let zero = x[i] - 1.0; if (i == 0) { y[i] = zero / zero; } if (i == 1) { y[i] = -1.0 / zero; }";
  await bench.run(/^Failed/, kernel(`${SUM} ${spoil} if (i >= 100) { return; }`));
  await bench.button("See the pictures").click();
  const [sum, trail] = [new Figure(bench, "Sum · yours"), new Figure(bench, "<b>Trail</b>")];
  await expect(sum.frame).toContainText(/1 NaN\s*1 infinite/);
  await sum.press("Home");
  await expect(sum.tip).toContainText("°C: NaN");
  await sum.press("ArrowRight");
  await expect(sum.tip).toContainText("°C: −∞");
  const colours = await Promise.all([0.5, 1.5, 2.5].map((column) => sum.colour(column / 16, 0.5 / 8)));
  expect(new Set(colours.map(String)).size).toBe(3);
  await expect(trail.frame).toContainText("28 never written");
  await trail.press("End");
  await expect(trail.tip).toContainText("trail: never written");
});

test("a program's pictures come from the server, and none is of a hidden case", async ({ bench, page }) => {
  await bench.open("daisyworld-break-even", "cuda");
  await bench.write(answer("daisyworld-break-even", "cuda"));
  await bench.button("Run").click();
  // A whole program is built, and then runs once for each case.
  await expect(bench.status).toHaveText(/^Passed/, { timeout: 100_000 });
  await bench.button("See the pictures").click();
  await expect(page.getByRole("combobox", { name: "Case" }).getByRole("option")).toHaveText([/a small map/, /one cell/, /a larger map/]);
  const bars = page.getByRole("figure", { name: "Where the time goes" });
  await bars.getByRole("application").press("Home");
  await expect(bars).toContainText(/GPU, kernels: \d/);
});

test("an application plays and scrubs, and sliders and the pointer run it again", async ({ bench, page }) => {
  await openGallery(bench, "cuda");
  await page.getByRole("tab", { name: "Application" }).click();
  await bench.button("Start the application").click();
  const [sum, frame] = [new Figure(bench, "Sum"), page.getByRole("slider", { name: "Frame" })];
  const expectSum = async (value: number): Promise<void> => {
    await sum.press("Home");
    await expect(sum.tip).toHaveText(new RegExp(`°C: ${value}$`));
  };
  await expect(frame).toHaveAttribute("aria-valuetext", "6 of 6");
  await expectSum(20);
  await expect(sum.frame.getByRole("img", { name: "from 10 to 20" })).toBeVisible();
  await frame.press("Home");
  await frame.press("ArrowRight");
  await expectSum(12);
  await bench.button("Play").click();
  await expect(sum.tip).toBeHidden();
  await expect(frame).not.toHaveAttribute("aria-valuetext", "2 of 6");
  await bench.button("Pause").click();

  await page.getByRole("slider", { name: "Gain" }).press("End");
  await expectSum(30);
  await page.mouse.click(...(await sum.at(3.5 / 16, 2.5 / 8)));
  await expect(sum.tip).toHaveText(/row 2, column 3\s*°C: −1000$/);
  await sum.press("End", "Space");
  await expect(sum.tip).toHaveText(/row 7, column 15\s*°C: −1000$/);
  await audit(page, "an application", "dialog[open]");
});

test("an application shows its faults, and a long one can be stopped", async ({ bench, page }) => {
  await openGallery(bench, "wgsl");
  await page.getByRole("tab", { name: "Application" }).click();
  // Each round is slow, or on a fast machine the instruction budget would end the loop before Stop does.
  await bench.write(kernel("while (params.n > 0) { y[i] = tan(tan(tan(tan(x[i] * 1e20)))); }"));
  await bench.button("Start the application").click();
  await expect(new Figure(bench, "Sum").surface).toBeVisible();
  await bench.button("Stop the application").click();
  await bench.button("Shrink").click();

  await bench.write(kernel("y[0] = f32(i);"));
  await bench.button("Start the application").click();
  await bench.result.getByRole("button", { name: "Line 16" }).first().click();
  // The cursor moves a frame later, once the large view has closed.
  await expect.poll(() => bench.cursorLine()).toBe(16);
});

test("the catalogue finds an idea, and leads through a chapter to its application", async ({ bench, page }) => {
  await page.goto("/");
  await page.getByRole("searchbox", { name: "Find an exercise" }).fill("daisyworld-step");
  await expect(page.getByRole("link", { name: /Builds on/ })).toHaveCount(1);
  await page.getByRole("link", { name: "Daisyworld", exact: true }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Daisyworld");
  await page.getByText("daisyworld.rs").click();
  await expect(page.getByRole("group", { name: "daisyworld.rs" })).toContainText("fn ");
  await audit(page, "a chapter");

  await page.getByRole("link", { name: "Open the application" }).click();
  await expect(bench.button("Start the application")).toBeVisible();
  await page.getByRole("article", { name: "Lesson" }).getByRole("link", { name: "Daisyworld", exact: true }).click();
  await expect(page).toHaveURL(/\/lessons\/daisyworld$/);
  expect((await page.reload())?.status()).toBe(200);
  expect((await page.goto("/lessons/none"))?.status()).toBe(404);
});

test("a chapter shows what tuning was worth", async ({ page }) => {
  const row = { name: "A large map", one_thread: 4, all_threads: 0.5, naive: 0.02, tuned: 0.0005, naive_with_transfers: 0.03, tuned_with_transfers: 0.004 };
  await page.route("**/api/lessons/daisyworld", async (route) => {
    const chapter = (await (await route.fetch()).json()) as object;
    await route.fulfill({ json: { ...chapter, speed: { gpu: "Some GPU", cpu: "Some CPU", cpu_threads: 8, rows: [row] } } });
  });
  await page.goto("/lessons/daisyworld");
  await expect(page.getByRole("region", { name: "Measured speed" })).toContainText("Some GPU");
  await expect(page.getByRole("row", { name: "tuned, kernels alone" })).toHaveText(/500 µs\s*8,000×/);
});
