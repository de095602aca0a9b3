import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page, test } from "@playwright/test";

async function violations(axe: AxeBuilder): Promise<string[]> {
  const { violations } = await axe.analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.flatMap(({ id, nodes }) => nodes.slice(0, 3).map((node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`));
}

function overflow(page: Page): Promise<number> {
  return page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
}

/** Checks the page as it stands: light at 1280 × 720, dark, and on a phone. `within` narrows it to a part. */
export async function audit(page: Page, name: string, within = "html"): Promise<void> {
  const axe = (): AxeBuilder => new AxeBuilder({ page }).include(within).setLegacyMode().options({ resultTypes: ["violations"] });
  const show = async (colorScheme: "light" | "dark"): Promise<void> => {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
  };
  await test.step(name, async () => {
    await expect(page.locator(".loading, .icon-busy, .chart:empty").filter({ visible: true })).toHaveCount(0);
    expect.soft(await violations(axe()), `${name}, light`).toEqual([]);
    expect.soft(await overflow(page), `${name} overflows 1280 pixels`).toBe(0);
    await show("dark");
    expect.soft(await violations(axe().withRules(["color-contrast", "link-in-text-block"])), `${name}, dark`).toEqual([]);
    await show("light");
    await page.setViewportSize({ width: 360, height: 640 });
    await expect.configure({ soft: true }).poll(() => overflow(page), { message: `${name} overflows a phone`, timeout: 5000 }).toBe(0);
    expect.soft(await violations(axe().withRules("scrollable-region-focusable")), `${name}, on a phone`).toEqual([]);
    await page.setViewportSize({ width: 1280, height: 720 });
  });
}
