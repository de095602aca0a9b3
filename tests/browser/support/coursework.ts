// What the tests of assignments share.

import { readFile } from "node:fs/promises";

import { expect, type Locator, type Page } from "@playwright/test";

import type { Person, School } from "./school.ts";

/** What the course's clock will read in so many seconds. Its zone has no hour that comes twice. */
export function inSeconds(seconds: number): string {
  return new Date(Date.now() + seconds * 1000).toLocaleString("sv", { timeZone: "Asia/Tokyo" }).replace(" ", "T");
}

/** To the minute, as a form takes it. */
export function inHours(hours: number): string {
  return inSeconds(hours * 3600).slice(0, 16);
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole("button", { name, exact: true });
}

export function region(page: Page, name: string): Locator {
  return page.getByRole("region", { name, exact: true });
}

export function row(page: Page, text: string): Locator {
  return page.getByRole("row").filter({ hasText: text });
}

export async function follow(page: Page, ...names: string[]): Promise<void> {
  for (const name of names) await page.getByRole("link", { name, exact: true }).first().click();
}

/** Presses a button, and then its namesake in the dialog that asks whether to. */
export async function confirm(page: Page, name: string): Promise<void> {
  await button(page, name).click();
  await button(page.getByRole("dialog"), name).click();
  await expect(page.getByRole("dialog")).toBeHidden();
}

export async function download(page: Page, name: string): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFile(await file.path(), "utf8");
}

/** Publishes an assignment of vector-add that is open now, and gives its item's id. */
export async function assign(school: School, title: string, rules: object, item: object = {}): Promise<string> {
  const items = [{ exercise: "vector-add", ...item }];
  const settings = { title, is_published: true, opens: inHours(-3), due: inHours(48), rules, items };
  const made = await school.instructor.call<{ settings: { items: [{ id: string }] } }>("POST", `${school.api}/assignments`, settings);
  return made.settings.items[0].id;
}

/** Submits WGSL, and waits for its grade. */
export async function handIn(school: School, student: Person, item: string, source: string): Promise<void> {
  const answer = { key: crypto.randomUUID(), language: "wgsl", source };
  const { id } = await student.call<{ id: string }>("POST", `${school.api}/items/${item}/submissions`, answer);
  await student.call("GET", `${school.api}/submissions/${id}/status?wait=25`);
}
