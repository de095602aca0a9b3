import type { Locator, Page } from "@playwright/test";

import { audit } from "../support/accessibility.ts";
import { answer, vectorAdd } from "../support/answers.ts";
import { expect, test } from "../support/test.ts";

/** Whichever tabs the result pane offers, so a new one is covered too. */
async function auditTabs(page: Page, name: string): Promise<void> {
  const tabs = page.getByRole("tablist", { name: "View" }).getByRole("tab");
  const [first, ...others] = await tabs.allInnerTexts();
  await audit(page, `${name}, ${first}`);
  for (const label of others) {
    await tabs.filter({ hasText: label }).click();
    await audit(page, `${name}, ${label}`, "[aria-label=Result]");
  }
}

/** Presses Tab until this has the focus, and Escape first where an editor would take the key. */
async function tabTo(page: Page, target: Locator): Promise<void> {
  await target.waitFor({ state: "attached" });
  const handle = await target.elementHandle();
  for (let presses = 0; presses < 100; presses++) {
    const focus = await handle.evaluate((element) => {
      if (element === document.activeElement) return "target";
      return document.activeElement?.closest(".monaco-editor") ? "editor" : "other";
    });
    if (focus === "target") return;
    if (focus === "editor") await page.keyboard.press("Escape");
    await page.keyboard.press(
      (await handle.evaluate((element) => element.compareDocumentPosition(document.activeElement ?? element) === Node.DOCUMENT_POSITION_FOLLOWING))
        ? "Shift+Tab"
        : "Tab",
    );
  }
  throw new Error(`The keyboard does not reach ${target.toString()}.`);
}

test("the pages without an editor have no serious violation", async ({ page }) => {
  for (const address of ["/", "/lessons/daisyworld", "/nowhere"]) {
    await page.goto(address);
    await page.getByRole("heading", { level: 1 }).waitFor();
    await audit(page, address);
  }
});

test("an exercise has no serious violation in any tab, failed or passed", async ({ bench, page }) => {
  // Three passes of axe over each of two results' tabs.
  test.slow();
  await bench.open("vector-add", "cuda");
  await bench.button("Show a hint").click();
  await bench.run(/^Failed/, vectorAdd("cuda", "c[i + 1] = a[i] + b[i];"));
  await auditTabs(page, "A fault");
  await bench.open("daisyworld-step", "wgsl");
  await bench.run(/^Passed/, answer("daisyworld-step", "wgsl"));
  await auditTabs(page, "A pass");
});

test("the playground has no serious violation in any tab", async ({ bench, page }) => {
  await bench.visit("/playground?language=cuda");
  await page.getByLabel("Examples").selectOption("Two streams, timed");
  await bench.run(/^Finished/);
  await auditTabs(page, "A program");
});

test("the editor's dialogs have no serious violation", async ({ bench, page }) => {
  await bench.visit("/playground?language=wgsl");
  await bench.run(/^Finished/);
  await audit(page, "A shader");
  for (const [name, text] of [["History", "Finished"], ["Share", "Copy the link"], ["Download", "Your shader"], ["Equivalents", "Lane"]] as const) {
    await bench.button(name).click();
    await expect(page.getByRole("dialog")).toContainText(text);
    // Every row of that long table is made alike.
    if (name === "Equivalents") await page.getByLabel("Search").fill("copy");
    await audit(page, name, "dialog");
    await page.keyboard.press("Escape");
  }
});

test("the keyboard alone goes from the catalogue through a failure and a pass to the next exercise", async ({ bench, page }) => {
  const press = async (target: Locator): Promise<void> => {
    await tabTo(page, target);
    await expect(target).toBeInViewport();
    await page.keyboard.press("Enter");
  };
  await page.goto("/");
  await press(page.getByRole("link", { name: "Start: Vector addition" }));
  await press(bench.button("Show a hint"));
  await expect(page.getByText("Hint 1 of")).toBeVisible();
  await press(bench.button("WGSL"));
  await expect(bench.editor).toContainText("@compute");
  await press(bench.button("Run"));
  await expect(bench.status).toHaveText(/^Failed/);

  await tabTo(page, page.getByRole("textbox", { name: "Your code" }));
  await page.keyboard.press("Control+End");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.type("let i = id.x; if (i < params.n) { c[i] = a[i] + b[i]; } ");
  await page.keyboard.press("Control+Enter");
  await expect(bench.status).toHaveText(/^Passed/);

  await press(bench.button("History"));
  await expect(page.getByRole("dialog").getByRole("listitem")).toHaveCount(2);
  await page.keyboard.press("Escape");
  await expect(bench.button("History")).toBeFocused();

  const tabs = page.getByRole("tablist", { name: "View" }).getByRole("tab");
  await tabTo(page, tabs.first());
  for (const tab of [...(await tabs.all()).slice(1), tabs.first()]) {
    await page.keyboard.press("ArrowRight");
    await expect(tab).toHaveAttribute("aria-selected", "true");
  }
  await press(page.getByRole("link", { name: "Next exercise" }));
  await expect(bench.editor).toContainText("saxpy");
});
