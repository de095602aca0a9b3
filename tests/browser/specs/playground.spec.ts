import { placeOf } from "../support/answers.ts";
import { expect, test } from "../support/test.ts";

const SHADER = `@group(0) @binding(0) var<storage, read_write> out: array<i32>;
@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) { out[id.x] *= -2; }`;

test("a shader's comments make its buffers and dispatches", async ({ bench, page }) => {
  await bench.visit("/playground?language=wgsl");
  await bench.run(/^Finished/);
  await expect(page.getByLabel("Values of y").getByRole("listitem").nth(99)).toHaveText("49.5");

  await bench.run(/^Finished/, `// @buffer out = 1, 2, 3, 4, 5\n// @dispatch main\n// @dispatch main\n${SHADER}`);
  await expect(page.getByLabel("Values of out").getByRole("listitem")).toHaveText(["4", "8", "12", "16", "5"]);

  await bench.run(/^Failed/, `// @buffer out 3\n${SHADER}`);
  await expect(bench.section("Problems")).toContainText("Out of bounds");

  for (const [comment, message] of [
    ["@buffer nothing 4", "named nothing"],
    ["@buffer out 99999999999", "is no length"],
    ["@buffer out = 1.5", "1.5 is no"],
    ["@dispatch other", "named other"],
    ["@dispatch main 0", "is no count"],
  ] as const) {
    await bench.run(/^Failed/, `\n// ${comment}\n${SHADER}`);
    await expect(bench.section("Problems")).toContainText(message);
    await expect.poll(() => bench.underlines()).toMatchObject([{ line: 2 }]);
  }
});

test("files are added, renamed and deleted, and survive a reload", async ({ bench, page }) => {
  await bench.visit("/playground?language=cuda");
  const files = page.getByRole("group", { name: "Files" }).getByRole("button");
  const name = async (action: string, text: string): Promise<void> => {
    await bench.button(action).click();
    await page.getByLabel("File name").fill(text);
    await page.keyboard.press("Enter");
  };
  await name("New file", "../up.h");
  await expect(page.getByText("Use up to 64 letters")).toBeVisible();
  await name("New file", "main.cu");
  await expect(page.getByText("Another file has this name")).toBeVisible();
  await name("New file", "first.h");
  await expect(files).toHaveText(["main.cu", "first.h"]);
  await bench.write("// mine");
  await name("Rename file", "second.h");

  await bench.button("Delete file").click();
  await expect(files).toHaveText(["main.cu"]);
  await bench.button("Undo").click();
  await page.getByLabel("Examples").selectOption("Hello from every thread");
  await bench.button("Undo").click();
  await bench.reload();
  await expect(files).toHaveText(["main.cu", "second.h"]);
  expect(await bench.code()).toBe("// mine");
});

test("a program of two files gets its arguments and input, and its PTX is tied to its lines", async ({ bench, page }) => {
  await bench.visit("/playground?language=cuda");
  await page.getByLabel("Examples").selectOption("Histogram of the input");
  await page.getByLabel("Arguments", { exact: true }).fill('"2"');
  await page.getByLabel("Standard input").fill("1 2 3 5 7");
  await bench.run(/^Finished/);
  await expect(bench.section("Output")).toContainText("remainder 0: 1\nremainder 1: 4");
  await expect(bench.section("Counters")).toContainText("Global atomics");

  await page.getByRole("tab", { name: "PTX" }).click();
  await bench.result.locator(".view-line", { hasText: "%tid.x" }).click();
  await expect(bench.button("histogram.cuh")).toHaveAttribute("aria-pressed", "true");
  await expect(page.getByRole("region", { name: "Your code" }).locator(".line-tied")).toHaveCount(1);
  await bench.editor.locator(".view-line", { hasText: "atomicAdd" }).click();
  await expect(bench.result.locator(".view-line", { hasText: /(atom|red)\.global/ })).toBeInViewport();
});

test("a program's race is marked in the editor", async ({ bench, page }) => {
  await bench.visit("/playground?language=cuda");
  await page.getByLabel("Examples").selectOption("A race to find");
  await bench.run(/^Failed/);
  await expect(bench.section("Problems")).toContainText("Race");
  const { line } = placeOf(await bench.code(), "values[threadIdx.x] = tile");
  expect((await bench.underlines()).map((underline) => underline.line)).toContain(line);
});

test("output shows as text while the program runs, and Stop keeps it", async ({ bench }) => {
  await bench.visit("/playground?language=cuda");
  await bench.run(
    /^Running/,
    '#include <cstdio>\n#include <unistd.h>\nint main() { puts("<b>early</b>"); fflush(stdout); sleep(100); }',
  );
  await expect(bench.section("Output")).toContainText("<b>early</b>");
  await bench.button("Stop").click();
  await expect(bench.status).toHaveText(/^Stopped/);
  await expect(bench.section("Output")).toContainText("early");
});

test("a queue position is shown, an unknown event is skipped, and a cut stream is told of", async ({ bench, page }) => {
  await bench.visit("/playground?language=cuda");
  await page.evaluate(() => {
    const events = new TextEncoder().encode('{"event":"later"}\n{"event":"queued","position":7}\n');
    const start = (stream: ReadableStreamDefaultController): void => {
      stream.enqueue(events.slice(0, 30));
      stream.enqueue(events.slice(30));
      addEventListener("cut", () => stream.close());
    };
    self.fetch = () => Promise.resolve(new Response(new ReadableStream({ start })));
  });
  await bench.run(/number 7 in the queue/);
  await page.evaluate(() => dispatchEvent(new Event("cut")));
  await expect(bench.status).toHaveText(/cannot be reached/);
});

test("an OpenCL program runs", async ({ bench }) => {
  await bench.visit("/playground?language=opencl");
  await bench.run(/^Finished/);
  await expect(bench.section("Output")).toContainText("c[999] = 2997");
});
