import { answer, vectorAdd } from "../support/answers.ts";
import { expect, test } from "../support/test.ts";

const MACRO_BOMB = Array.from({ length: 12 }, (_, n) => `#define M${n + 1} ${`M${n} `.repeat(10)}`).join("\n");

for (const language of ["wgsl", "cuda"] as const) {
  const solution = answer("vector-add", language);
  const cases: [string, string, RegExp][] = [
    ["an endless loop", vectorAdd(language, "while (n > 0) { c[0] += 1.0f; }"), /Endless loop/],
    ["a stray write", vectorAdd(language, "c[i + 5000] = 1.0f;"), /Out of bounds|Invalid pointer/],
    ["a missing entry point", solution.replace("vector_add", "other"), /launches vector_add/],
    ["nothing at all", "", /launches vector_add/],
    ["wrong parameters", solution.replace("int n", "int n, int m").replace("@binding(2)", "@binding(7)"), /the exercise (passes|binds)/],
    ["30,000 terms", vectorAdd(language, `c[0] = 1.0f${" + a[0]".repeat(30_000)};`), /too |limit|more than 256 operators/],
  ];
  if (language === "cuda") cases.push(["a macro bomb", `#define M0 ;\n${MACRO_BOMB}\nM12\n${solution}`, /too |limit/]);

  test(`bad ${language} gets a plain message, and the page stays usable`, async ({ bench }) => {
    await bench.open("vector-add", language);
    for (const [name, code, message] of cases) {
      await test.step(name, async () => {
        await bench.run(/^Failed/, code);
        await expect(bench.result).toContainText(message);
        expect(await bench.code()).toBe(code);
      });
    }
    await bench.run(/^Passed/, solution);
  });
}

test("a 10 MB source is refused, and the page says that it cannot be saved", async ({ bench, page }) => {
  await bench.open("vector-add", "wgsl");
  await bench.write("// the last draft that fits");
  await bench.run(/^Failed.*too large/, "// Forty characters, with the line end.\n".repeat(262_144));
  await expect(page.getByRole("alert").filter({ hasText: "storage is full" })).toBeVisible();

  page.on("dialog", (dialog) => void dialog.accept());
  await bench.reload();
  expect(await bench.code()).toBe("// the last draft that fits");
});

test("with the server out of reach, CUDA says so and WGSL still runs", async ({ bench, page }) => {
  await bench.open("vector-add", "wgsl");
  await bench.run(/^Failed/);
  await page.route("**/api/**", (route) => route.abort());
  await bench.run(/^Passed/, answer("vector-add", "wgsl"));
  await bench.button("CUDA").click();
  await expect.poll(() => bench.code()).toContain("__global__");
  await bench.run(/cannot be reached/, answer("vector-add", "cuda"));

  await page.unrouteAll();
  await bench.run(/^Passed/);
});

test("a server that falls silent counts as out of reach", async ({ bench, page }) => {
  await bench.open("vector-add", "cuda");
  await page.route(/compile|healthz/, () => undefined);
  await bench.run(/cannot be reached/);
});

test("a refusal by the server is shown in its own words", async ({ bench, page }) => {
  await bench.open("vector-add", "cuda");
  const json = { code: "busy", message: "The queue is full.", retry_after_seconds: 5 };
  await page.route("**/api/compile", (route) => route.fulfill({ status: 503, json }));
  await bench.run(/The queue is full\.$/);
});

test("Stop ends a worker that never answers, and a crashed one is replaced", async ({ bench }) => {
  await bench.open("vector-add", "wgsl");
  await bench.run(/^Passed/, answer("vector-add", "wgsl"));
  await (await bench.worker()).evaluate("self.onmessage = () => { for (;;); }; 0");
  await bench.run(/^Running/);
  await bench.button("Stop").click();
  await expect(bench.status).toHaveText(/^Stopped/);
  await bench.run(/^Passed/);

  await (await bench.worker()).evaluate(
    `self.onmessage = (event) => { if (event.data.includes("Simulate")) throw new Error("out of memory"); self.postMessage('"Ready"'); }; 0`,
  );
  await bench.run(/crashed.*out of memory/);
  await bench.run(/^Passed/);
});

test("Stop closes the connection of a compilation", async ({ bench, page }) => {
  await bench.open("vector-add", "cuda");
  await page.route("**/api/compile", () => undefined);
  await bench.run(/^Compiling/);
  const closed = page.waitForEvent("requestfailed");
  await bench.button("Stop").click();
  expect((await closed).url()).toContain("compile");
  await expect(bench.button("Stop")).toBeDisabled();
});
