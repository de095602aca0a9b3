import type { Page } from "@playwright/test";

import { expect, test } from "../support/test.ts";
import type { Workbench } from "../support/workbench.ts";

/** Types at the cursor, and takes the completion of this name. */
async function complete(page: Page, start: string, name: string): Promise<void> {
  await page.keyboard.type(start);
  await expect(page.locator(".suggest-widget .focused .label-name")).toHaveText(name);
  await page.keyboard.press("Tab");
}

async function hover(bench: Workbench, word: string): Promise<string> {
  await bench.page.mouse.move(0, 0);
  await bench.editor.getByText(word, { exact: true }).last().hover();
  return bench.page.locator(".monaco-hover:visible").filter({ hasText: word }).innerText();
}

test("built-ins and the code's own names are completed, and explained with their equivalents", async ({ bench, page }) => {
  const tables: string[] = [];
  page.on("request", (request) => void (request.url().includes("/lookup-") && tables.push(request.url())));
  await bench.open("vector-add", "cuda");
  expect(tables).toEqual([]);
  for (const [language, start, name, equivalent] of [
    ["CUDA", "__syncthr", "__syncthreads", "workgroupBarrier()"],
    ["OpenCL", "get_local_i", "get_local_id", "threadIdx.x"],
    ["WGSL", "workgroupBa", "workgroupBarrier", "barrier(CLK_LOCAL_MEM_FENCE)"],
  ] as const) {
    await bench.button(language).click();
    await expect(bench.button(language)).toHaveAttribute("aria-pressed", "true");
    await bench.write("\n\nmy_own_total");
    await bench.type("");
    await complete(page, "my_o", "my_own_total");
    await complete(page, `\n${start}`, name);
    expect(await bench.code()).toBe(`my_own_total\n${name}\n\nmy_own_total`);
    expect(await hover(bench, name)).toContain(equivalent);
  }
  expect(tables).toHaveLength(1);
});

test("a host script is coloured as code, and has its own help", async ({ bench, page }) => {
  await bench.open("vector-add", "cuda");
  await bench.write("/* HOST SCRIPT\n\nfor i in 0..steps { zero(a); } // clear\n*/\n/* plain */\nint after;");
  const colour = (text: string): Promise<string> =>
    bench.editor.getByText(text, { exact: true }).evaluate((element) => getComputedStyle(element).color);
  await expect.poll(async () => (await colour("for")) === (await colour("int"))).toBe(true);
  expect(await colour("// clear")).toBe(await colour("/* plain */"));
  expect(await colour("for")).not.toBe(await colour("// clear"));

  await bench.type("");
  await page.keyboard.press("ArrowDown");
  await complete(page, "uplo", "upload");
  expect(await hover(bench, "zero")).toContain("cudaMemset");
});

test("the table of equivalents can be searched", async ({ bench, page }) => {
  await bench.open("vector-add", "cuda");
  await bench.button("Equivalents").click();
  await page.getByLabel("Search").fill("__shared__");
  await expect(page.getByRole("dialog").getByRole("cell")).toHaveText([/^__shared__ float/, /^__local float/, /^var<workgroup>/]);
  await page.getByLabel("Search").fill("<b>no such thing");
  await expect(page.getByText("Nothing matches")).toBeVisible();
});
