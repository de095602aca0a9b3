import { answer } from "../support/answers.ts";
import { expect, test } from "../support/test.ts";
import { Workbench } from "../support/workbench.ts";

test("each language's draft survives a reload, and Reset can be undone", async ({ bench, page }) => {
  await bench.open("vector-add", "cuda");
  const starter = await bench.code();
  await bench.type("// in CUDA\n");
  await bench.button("WGSL").click();
  await expect(page).toHaveURL(/language=wgsl/);
  await expect.poll(() => bench.code()).toContain("@compute");
  await bench.type("// in WGSL\n");

  await bench.reload();
  expect(await bench.code()).toMatch(/^\/\/ in WGSL/);
  await bench.button("CUDA").click();
  const draft = `// in CUDA\n${starter}`;
  await expect.poll(() => bench.code()).toBe(draft);

  await bench.button("Reset").click();
  await expect.poll(() => bench.code()).toBe(starter);
  await bench.button("Undo").click();
  await expect.poll(() => bench.code()).toBe(draft);
  await bench.button("Reset").click();
  await bench.editor.click();
  await page.keyboard.press("Control+Z");
  await bench.reload();
  expect(await bench.code()).toBe(draft);
});

test("drafts and progress in the first format still open", async ({ bench, page }) => {
  await page.addInitScript(() => {
    localStorage.setItem("warpschool/1/draft/vector-add/cuda", '"// kept"');
    localStorage.setItem("warpschool/1/progress/vector-add", '{"passed":["wgsl"],"hints":1}');
    localStorage.setItem("warpschool/1/split/lesson", "damaged");
  });
  await bench.open("vector-add", "cuda");
  expect(await bench.code()).toBe("// kept");
  await expect(page.getByText("Done in WGSL")).toBeVisible();
  await expect(page.getByText("Hint 1 of")).toBeVisible();
});

test("a second tab follows the first one's draft", async ({ bench, context }) => {
  const other = new Workbench(await context.newPage());
  await bench.open("vector-add", "cuda");
  await other.open("vector-add", "cuda");
  await bench.write("// newer");
  await expect.poll(() => other.code()).toBe("// newer");
});

test("the keyboard runs the code, leaves the editor and moves a divider", async ({ bench, page }) => {
  await bench.open("vector-add", "wgsl");
  await bench.write(answer("vector-add", "wgsl"));
  await bench.editor.click();
  await page.keyboard.press("Control+Enter");
  await expect(bench.status).toHaveText(/^Passed/);
  expect(await bench.code()).toBe(answer("vector-add", "wgsl"));

  await page.keyboard.press("Escape");
  await page.keyboard.press("Tab");
  const divider = page.getByRole("separator", { name: "editor" });
  await expect(divider).toBeFocused();
  await page.keyboard.press("Home");
  await bench.reload();
  await expect(divider).toHaveAttribute("aria-valuenow", "15");
});
