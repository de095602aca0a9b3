import { answer } from "../support/answers.ts";
import { expect, test } from "../support/test.ts";

test("a new student goes from the catalogue through a pass to the next exercise", async ({ bench, page }) => {
  await page.goto("/");
  await page.getByRole("link", { name: "Start: Vector addition" }).click();
  const lesson = page.getByRole("article", { name: "Lesson" });
  await expect(lesson.locator("math").first()).toBeVisible();
  await expect(lesson.locator("figure svg")).toBeVisible();

  const hints = page.getByRole("region", { name: "Hints" }).getByRole("listitem");
  await expect(hints).toHaveCount(0);
  await bench.button("Show a hint").click();
  await expect(hints).toHaveCount(1);
  await bench.button("Show the next hint").click();
  await expect(hints).toHaveCount(2);

  await expect(page.getByText("Why it works")).toHaveCount(0);
  await bench.editor.waitFor();
  await bench.run(/^Passed/, answer("vector-add", "cuda"));
  await expect(page.getByText("Why it works")).toBeVisible();
  await page.getByRole("link", { name: "Next exercise" }).click();
  await expect(page).toHaveURL(/saxpy-guard\?language=cuda/);
  await expect(bench.editor).toContainText("saxpy");
  await expect(bench.status).toHaveText(/^Press Run/);

  await page.getByRole("link", { name: "Lessons", exact: true }).click();
  await expect(page.getByText(/^1 of \d+ passed/)).toBeVisible();
  await expect(page.getByRole("link", { name: /Vector addition.*passed in CUDA/ })).toBeVisible();
});

test("an unknown address leads back to the lessons", async ({ bench, page }) => {
  for (const address of ["/nowhere/at/all", "/exercises/%3Cb%3Enone"]) {
    expect((await page.goto(address))?.status()).toBe(404);
    await expect(page.getByRole("heading", { name: "Page not found" })).toBeVisible();
  }
  await page.getByRole("link", { name: "See all lessons" }).click();
  await expect(page.getByRole("heading", { name: "Foundations" })).toBeVisible();

  await bench.visit("/exercises/vector-add?language=cobol");
  await expect(bench.button("CUDA")).toHaveAttribute("aria-pressed", "true");
});

test("a page that could not be loaded can be tried again", async ({ bench, page }) => {
  await page.route("**/api/**", (route) => route.abort());
  await page.goto("/exercises/vector-add");
  await expect(page.getByText("cannot be reached")).toBeVisible();
  await page.unrouteAll();
  await bench.button("Try again").click();
  await expect(bench.editor).toContainText("vector_add");
});

test("the theme follows the system until it is changed", async ({ bench, page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await bench.open("vector-add", "cuda");
  await expect(page.locator(".monaco-editor.vs-dark").first()).toBeVisible();
  await bench.button("Use the light theme").click();
  await bench.reload();
  await expect(page.locator("html")).toHaveAttribute("data-theme", "light");
  await expect(page.locator(".monaco-editor.vs").first()).toBeVisible();
});

test("on a phone nothing overflows sideways, and the verdict scrolls into view", async ({ bench, page }) => {
  const width = (): Promise<number> => page.evaluate(() => document.documentElement.scrollWidth);
  await page.setViewportSize({ width: 360, height: 640 });
  await page.goto("/");
  await page.getByRole("heading", { name: "Foundations" }).waitFor();
  expect(await width()).toBe(360);
  for (const address of ["/exercises/matmul-tiled?language=wgsl", "/playground?language=wgsl"]) {
    await bench.visit(address);
    await bench.run(/^Failed|^Finished/);
    await expect(bench.status).toBeInViewport();
    expect(await width()).toBe(360);
  }
});
