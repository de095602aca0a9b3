import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";

import { answer, vectorAdd } from "../support/answers.ts";
import { BINARY } from "../support/server.ts";
import { expect, test } from "../support/test.ts";
import { Workbench } from "../support/workbench.ts";

const execute = promisify(execFile);

async function shareLink(bench: Workbench): Promise<string> {
  await bench.button("Share").click();
  const link = await bench.page.getByRole("textbox", { name: "Link" }).inputValue();
  await bench.button("Close").click();
  return link;
}

/** A fragment in the first format, made without the page. */
function fragment(contents: unknown): string {
  return `#share=1.${gzipSync(JSON.stringify(contents)).toString("base64url")}`;
}

function attempt(text: string, name = "answer.wgsl"): object {
  return { exercise: "vector-add", language: "wgsl", project: { files: [{ name, text }] } };
}

test("a run can be restored after a reload, and so can the code that it replaced", async ({ bench, page }) => {
  const rows = page.getByRole("dialog").getByRole("listitem");
  await bench.open("vector-add", "wgsl");
  await bench.run(/^Passed/, answer("vector-add", "wgsl"));
  await bench.run(/^Failed/, "// <b>broken</b>");
  await bench.run(/^Failed/);
  await bench.write("// never run");
  await bench.reload();
  await bench.button("History").click();
  await expect(rows).toHaveText([/^Failed.*<b>broken<\/b>/s, /^Passed/]);
  await rows.last().getByRole("button", { name: "Restore" }).click();
  await expect.poll(() => bench.code()).toBe(answer("vector-add", "wgsl"));

  await bench.reload();
  await bench.button("History").click();
  await expect(rows).toHaveText([/^Not run/, /^Failed/, /^Passed.*In the editor/s]);
  await rows.first().getByRole("button", { name: "Restore" }).click();
  await expect.poll(() => bench.code()).toBe("// never run");

  await bench.button("CUDA").click();
  await expect.poll(() => bench.code()).toContain("__global__");
  await bench.button("History").click();
  await expect(page.getByText("No runs yet")).toBeVisible();
});

test("a history in the first format opens, and keeps 30 entries with the last pass among them", async ({ bench, page }) => {
  const entry = (verdict: string, text: string): object => ({ at: 0, verdict, summary: text, project: { files: [{ name: "main.wgsl", text }] } });
  const failures = Array.from({ length: 40 }, (_, number) => entry("failed", `// ${number}`));
  await bench.visit("/playground?language=wgsl");
  await bench.button("History").click();
  await page.getByText("No runs yet").waitFor();
  await bench.button("Close").click();
  await page.evaluate(
    (entries) =>
      new Promise((resolve) => {
        const opening = indexedDB.open("warpschool/1/history");
        opening.onsuccess = () => {
          opening.result.transaction("runs", "readwrite").objectStore("runs").put(entries, "playground/wgsl").onsuccess = () => resolve(0);
        };
      }),
    [null, "damaged", ...failures, entry("passed", "// the old pass")],
  );
  await bench.run(/^Failed/, "broken");
  await bench.button("History").click();
  const rows = page.getByRole("dialog").getByRole("listitem");
  await expect(rows).toHaveCount(30);
  await expect(rows.last()).toContainText("the old pass");

  await bench.button("Clear this history").click();
  await bench.button("Press again to clear it for good").click();
  await expect(rows).toHaveCount(0);
});

test("a link carries a playground to another browser", async ({ bench, browser, page }) => {
  await bench.visit("/playground?language=cuda");
  await page.getByLabel("Examples").selectOption("Histogram of the input");
  await bench.write(`// π ≈ 3 😀\n${await bench.code()}`);
  const other = new Workbench(await browser.newPage());
  await other.visit(await shareLink(bench));
  await expect.poll(() => other.code()).toBe(await bench.code());
  await expect(other.button("histogram.cuh")).toBeVisible();
  await expect(other.page.getByLabel("Standard input")).toHaveValue(/^3 1 4/);
  await expect(other.page).toHaveURL(/playground\?language=cuda$/);
  await other.page.close();
});

test("a link replaces a draft only when asked to, and the draft stays in the history", async ({ bench, page }) => {
  const link = `/exercises/vector-add?language=wgsl${fragment(attempt("// theirs"))}`;
  await bench.open("vector-add", "wgsl");
  await bench.write("// mine");
  await page.goto(link);
  await expect(page.getByRole("dialog")).toContainText("// theirs");
  await bench.button("Keep mine").click();
  await bench.reload();
  expect(await bench.code()).toBe("// mine");

  await page.goto(link.replace("wgsl", "cuda"));
  await bench.button("Open it").click();
  await bench.editor.waitFor();
  await expect.poll(() => bench.code()).toBe("// theirs");
  await expect(bench.button("WGSL")).toHaveAttribute("aria-pressed", "true");
  await bench.button("History").click();
  await bench.button("Restore").click();
  await expect.poll(() => bench.code()).toBe("// mine");
});

test("a bad link gives a message, and leaves the draft alone", async ({ bench, page }) => {
  await bench.open("vector-add", "wgsl");
  await bench.write("// mine");
  const good = fragment(attempt(answer("vector-add", "wgsl")));
  for (const [bad, message] of [
    [good.slice(0, -2), /cut short/],
    [good.slice(0, 100), /cut short/],
    [good.slice(0, 99) + (good[99] === "A" ? "B" : "A") + good.slice(100), /damaged/],
    ["#share=", /damaged/],
    ["#share=1.%%%", /damaged/],
    [good.replace("=1.", "=2."), /later release/],
    [fragment(attempt(" ".repeat(50_000_000))), /more than 2 MB/],
    [fragment([1, 2]), /damaged/],
    [fragment({ ...attempt(""), project: {} }), /damaged/],
    [fragment(attempt("", "../up.wgsl")), /damaged/],
    [fragment({ ...attempt(""), exercise: "histogram" }), /another page/],
  ] as const) {
    await page.evaluate((hash) => void (location.hash = hash), bad);
    await expect(page.getByRole("dialog").getByRole("alert")).toHaveText(message);
    await bench.button("Close").click();
  }
  expect(await bench.code()).toBe("// mine");

  await bench.write("// Far too much.\n".repeat(130_000));
  await bench.button("Share").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toHaveText(/too large for a link/);
});

test("a dialog that opens just as another closes stays open", async ({ bench, page }) => {
  await bench.open("vector-add", "wgsl");
  await bench.button("History").click();
  // The browser tells of a closing later, here once the next dialog is up.
  await page.getByRole("dialog").evaluate(async (dialog: HTMLDialogElement) => {
    const told = new Promise((resolve) => dialog.addEventListener("close", resolve));
    dialog.close();
    document.querySelector<HTMLElement>("button[title=Share]")?.click();
    await told;
  });
  await expect(page.getByRole("textbox", { name: "Link" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.locator("dialog")).toHaveCount(0);
});

test("downloads are programs that build and run", async ({ bench, page }, info) => {
  const download = async (name: string): Promise<string> => {
    await bench.button("Download").click();
    const [saved] = await Promise.all([page.waitForEvent("download"), bench.button(`Download ${name}`).click()]);
    expect(saved.suggestedFilename()).toBe(name);
    await saved.saveAs(info.outputPath(name));
    return info.outputPath(name);
  };
  await bench.open("vector-add", "cuda");
  await bench.write(vectorAdd("cuda", "if (i < n) c[i] = b[i] + a[i];"));
  expect((await execute(BINARY, ["run", await download("vector-add.cu")])).stdout).toMatch(/^Passed the case/m);

  await bench.open("vector-add", "wgsl");
  expect(await readFile(await download("answer.wgsl"), "utf8")).toBe(await bench.code());
  await expect(page.getByRole("dialog")).toContainText("WGSL has no stand-alone program");

  await bench.visit("/playground?language=cuda");
  await page.getByLabel("Examples").selectOption("Histogram of the input");
  const archive = await readFile(await download("playground.zip"), "latin1");
  expect(archive).toMatch(/^PK.*main\.cu.*histogram\.cuh.*stdin\.txt/s);
  await expect(page.getByRole("dialog")).toContainText("nvcc -arch=native main.cu -o program ./program 4 < stdin.txt");
});
