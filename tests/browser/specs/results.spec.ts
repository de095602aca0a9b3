import { answer, placeOf, vectorAdd } from "../support/answers.ts";
import { expect, test } from "../support/test.ts";

test("a wrong case shows its first wrong element, a count and a picture", async ({ bench }) => {
  await bench.open("vector-add", "wgsl");
  await bench.run(/^Failed/, vectorAdd("wgsl", "if (i < n && i < 1000) { c[i] = select(a[i] + b[i], 7.5, i == 5 || i == 9); }"));
  const wrong = bench.section("Cases").getByRole("listitem").first();
  await expect(wrong.getByRole("definition")).toHaveText(["c[5]", /^-?\d/, "7.5", "26 of 1,024"]);
  await expect(wrong.getByRole("img")).toHaveAccessibleName("Elements of c: 998 right, 2 wrong, 24 never written");
  await expect(bench.section("Cases").getByRole("listitem").nth(1)).toContainText("passed");
});

for (const language of ["wgsl", "cuda"] as const) {
  test(`a compile error is underlined at its line and column in ${language}`, async ({ bench }) => {
    await bench.open("vector-add", language);
    const code = vectorAdd(language, "if (i < n) { /* é😀 */ c[i] = a[i] + missing; }");
    // WGSL is checked as it is typed.
    await (language === "wgsl" ? bench.write(code) : bench.run(/^Failed/, code));
    await expect.poll(() => bench.underlines()).toMatchObject([placeOf(code, "missing")]);
    await expect(bench.page.locator(".squiggly-error")).toBeVisible();

    await bench.write(answer("vector-add", language));
    await expect.poll(() => bench.underlines()).toEqual([]);
  });
}

test("a race is marked on both its lines, and its link moves the cursor", async ({ bench }) => {
  await bench.open("reduce-tree", "cuda");
  await bench.run(/^Failed/, answer("reduce-tree", "cuda", "wrong/no-barrier-in-loop"));
  await expect(bench.section("Problems")).toContainText("Race");
  const link = bench.section("Problems").getByRole("button").first();
  const line = Number((await link.innerText()).replace(/\D/g, ""));
  expect((await bench.underlines()).map((underline) => underline.line)).toContain(line);
  await link.click();
  expect(await bench.cursorLine()).toBe(line);
});

test("a missed budget fails a right answer, and names a line", async ({ bench }) => {
  await bench.open("reduce-tree", "wgsl");
  await bench.run(/^Failed.*budget/, answer("reduce-tree", "wgsl", "wrong/strided-slots"));
  await expect(bench.section("Budgets")).toContainText(/missed.*Line \d+/);
});

test("what a kernel prints and what a compiler quotes stay text", async ({ bench }) => {
  const markup = "<img src=x onerror=alert(1)>";
  await bench.open("vector-add", "cuda");
  await bench.run(/^Failed/, vectorAdd("cuda", `if (i == 0) printf("${markup}");`));
  await expect(bench.section("Output")).toContainText(markup);
  await bench.run(/^Failed/, `#error ${markup}\n`);
  await expect(bench.section("Problems")).toContainText(markup);
  await expect(bench.result.locator("img")).toHaveCount(0);
});

test("a program exercise is judged on the server", async ({ bench, page }) => {
  await bench.open("first-program", "cuda");
  const request = page.waitForRequest("**/api/exercises/first-program/runs");
  await bench.run(/^Failed/);
  expect((await request).method()).toBe("POST");
  await bench.run(/^Passed/, answer("first-program", "cuda"));
  await expect(bench.section("Cases")).toContainText("passed");
});
