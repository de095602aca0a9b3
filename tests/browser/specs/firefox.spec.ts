// The main flow in the system's own Firefox. Playwright needs a patched build, so Puppeteer drives it, over WebDriver BiDi.

import { expect, test as base } from "@playwright/test";
import { launch, type Page } from "puppeteer-core";

import { answer } from "../support/answers.ts";
import { findProgram } from "../support/programs.ts";
import { readCode, writeCode } from "../support/workbench.ts";

const ADDRESS = process.env.TEST_SERVER_ADDRESS ?? "";

class Tab {
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  /** Clicks the button or link whose text starts so. */
  async click(text: string): Promise<void> {
    await this.page.locator(`::-p-xpath(//*[self::button or self::a][starts-with(normalize-space(), "${text}")])`).click();
  }

  async shows(selector: string, text: RegExp): Promise<void> {
    const read = (): Promise<string> => this.page.$$eval(selector, (found) => found.map((each) => each.textContent).join("\n"));
    await expect.poll(read).toMatch(text);
  }

  async run(status: RegExp, code?: string): Promise<void> {
    await this.page.waitForSelector(".view-lines");
    if (code !== undefined) await this.page.evaluate(writeCode, code);
    await this.click("Run");
    await this.shows("[role=status]", status);
  }
}

const test = base.extend<{ tab: Tab }>({
  tab: async ({ viewport }, use) => {
    const executablePath = findProgram("firefox-esr", "firefox");
    const browser = await launch({ browser: "firefox", executablePath, defaultViewport: viewport, timeout: 90_000 });
    const page = await browser.newPage();
    const faults: unknown[] = [];
    page.on("pageerror", (error) => faults.push(error));
    await use(new Tab(page));
    await browser.close();
    expect(faults).toEqual([]);
  },
});

test("in Firefox a student fails, passes, shares, restores and goes on", async ({ tab }) => {
  test.slow();
  const { page } = tab;
  await page.goto(ADDRESS);
  await tab.click("Start: Vector addition");
  await tab.click("Show a hint");
  await tab.shows("article", /Hint 1 of/);
  await tab.run(/^Failed/);
  await tab.run(/^Passed/, answer("vector-add", "cuda"));

  await test.step("WGSL, typed with completion", async () => {
    await tab.click("WGSL");
    await tab.shows(".view-lines", /@compute/);
    await page.click(".view-lines");
    await page.keyboard.down("Control");
    await page.keyboard.press("End");
    await page.keyboard.up("Control");
    await page.keyboard.type("workgroupBa");
    await tab.shows(".suggest-widget .focused", /workgroupBarrier/);
    await page.keyboard.press("Tab");
    await expect.poll(() => page.evaluate(readCode)).toMatch(/workgroupBarrier$/);
    await tab.run(/^Failed/);
    await tab.run(/^Passed/, answer("vector-add", "wgsl"));
  });

  await test.step("every tab of the result", async () => {
    for (const each of (await page.$$("[role=tablist][aria-label=View] [role=tab]")).reverse()) {
      await each.click();
      await tab.shows("#result-panel", /\S/);
      await page.waitForSelector("#result-panel .chart:empty", { hidden: true });
    }
  });

  await test.step("a link and the history", async () => {
    await tab.click("Share");
    const link = await page.locator("dialog input").map((field) => field.value).wait();
    await page.keyboard.press("Escape");
    await page.evaluate(writeCode, "// mine");
    await page.goto("about:blank");
    await page.goto(link.slice(0, -9));
    await tab.shows("dialog", /cut short/);
    await page.goto("about:blank");
    await page.goto(link);
    await tab.click("Open it");
    await tab.shows(".banner", /shared link/);
    await tab.run(/^Passed/);
    await tab.click("History");
    await tab.click("Restore");
    await expect.poll(() => page.evaluate(readCode)).toBe("// mine");
  });

  await tab.click("Next exercise");
  await tab.shows(".view-lines", /saxpy/);
  await tab.click("Playground");
  await tab.shows(".view-lines", /@buffer/);
  await tab.run(/^Finished/);
  await tab.click("Lessons");
  await tab.shows("main", /1 of \d+ passed/);
});
