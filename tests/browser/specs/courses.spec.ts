// Accounts, courses and rosters, as their people meet them.

import { readFile } from "node:fs/promises";
import path from "node:path";

import { expect, type Locator, type Page, test } from "@playwright/test";

import { audit } from "../support/accessibility.ts";
import { openSchool, PASSWORD, type School } from "../support/school.ts";
import { ROOT } from "../support/server.ts";
import { Workbench } from "../support/workbench.ts";

let school: School;
test.beforeEach(async ({ browser }) => (school = await openSchool(browser)));
test.afterEach(() => school.close());

const button = (page: Page, name: string): Locator => page.getByRole("button", { name, exact: true });

async function signIn(page: Page, email: string): Promise<void> {
  await page.getByLabel("Email address or login").fill(email);
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Sign in").click();
  await page.waitForURL((address) => address.pathname !== "/sign-in");
}

test("an instructor imports a roster, and its students get in by link and by code", async () => {
  const { page } = school.instructor;
  await page.goto(`/courses/${school.course}/people`);
  await page.getByRole("link", { name: "Import a roster" }).click();
  await page.getByLabel("File").setInputFiles(path.join(ROOT, "classroom/rules/tests/rosters/canvas-gradebook.csv"));
  await expect(page.getByText("5 added")).toBeVisible();
  await expect(page.getByRole("row", { name: /Student, Test.*Skipped/ })).toBeVisible();
  await audit(page, "the roster's preview");
  await page.getByLabel("Section", { exact: true }).selectOption("");
  await expect(page.getByText("New sections")).toBeHidden();
  await button(page, "Import").click();
  await expect(page.getByRole("heading", { name: "5 students" })).toBeVisible();
  await button(page, "Create a join code").click();
  const joining = await page.getByLabel("Link to join").inputValue();
  await audit(page, "people");

  const download = page.waitForEvent("download");
  await button(page, "Download their invitations").click();
  const invitation = /http:\S+/.exec(await readFile(await (await download).path(), "utf8"))?.[0] ?? "";
  const invited = await school.visitor();
  await invited.goto(invitation);
  await invited.getByLabel("Password").fill("short");
  await button(invited, "Set the password").click();
  await expect(invited.getByRole("alert")).toContainText("10 characters");
  await audit(invited, "an invitation");
  await invited.getByLabel("Password").fill(PASSWORD);
  await button(invited, "Set the password").click();
  await expect(invited.getByRole("link", { name: "GPU programming" })).toBeVisible();
  await invited.goto(invitation);
  await expect(invited.getByRole("heading", { name: "This link does not work" })).toBeVisible();

  const name = "<img src=x onerror=alert(1)>";
  const joiner = await school.visitor();
  await joiner.goto(joining);
  await joiner.getByLabel("Your name").fill(name);
  await joiner.getByLabel("Email address").fill("late@example.edu");
  await joiner.getByLabel("Password").fill(PASSWORD);
  await button(joiner, "Create the account and join").click();
  await expect(joiner.getByRole("link", { name: "GPU programming" })).toBeVisible();
  await page.reload();
  await expect(page.getByRole("rowheader", { name })).toBeVisible();
});

test("a course is seen as a student sees it, copied and archived", async () => {
  const { page } = school.instructor;
  await page.goto(`/courses/${school.course}/settings`);
  await button(page, "View as a student").click();
  await expect(page.getByText("You see this course as a student does.")).toBeVisible();
  await expect(page.getByRole("link", { name: "Settings" })).toBeHidden();
  await button(page, "Leave the student view").click();
  await page.getByRole("link", { name: "Settings" }).click();
  await button(page, "Archive the course").click();
  await expect(page.getByText("This course is archived.")).toBeVisible();
  await page.getByLabel("Title of the copy").fill("Spring");
  await page.getByLabel("This term's first day").fill("2026-08-31");
  await page.getByLabel("Next term's first day").fill("2027-01-18");
  await expect(page.getByText("140 days, to the same weekday")).toBeVisible();
  await audit(page, "settings");
  await button(page, "Copy the course").click();
  await expect(page.getByRole("link", { name: "Spring" })).toBeVisible();

  const admin = school.administrator.page;
  await admin.goto("/administration");
  await button(admin, "Reset link for Instructor").click();
  await expect(admin.getByLabel("Link", { exact: true })).toHaveValue(/\/welcome#/);
  await admin.keyboard.press("Escape");
  await audit(admin, "administration");
});

test("work from before signing in comes along, follows the student, and is not the next user's", async () => {
  const ada = await school.add("Ada", "student");
  const saved = async (): Promise<string> => JSON.stringify(await ada.call("GET", "/api/drafts/vector-add"));
  const lab = new Workbench(await school.visitor());
  await lab.open("vector-add", "wgsl");
  await lab.write("// from the lab");
  await lab.page.getByRole("link", { name: "Sign in" }).click();
  await signIn(lab.page, ada.email);
  await lab.open("vector-add", "wgsl");
  expect(await lab.code()).toBe("// from the lab");

  const home = new Workbench(ada.page);
  await home.page.goto("/courses");
  await expect(home.page.getByRole("link", { name: "GPU programming" })).toBeVisible();
  await home.open("vector-add", "wgsl");
  await expect.poll(() => home.code()).toBe("// from the lab");
  await home.write("// from home");
  await expect.poll(saved).toContain("// from home");

  await lab.write("// from the lab, later");
  await expect(lab.page.getByRole("alert").filter({ hasText: "another tab or device" })).toBeVisible();
  expect(await saved()).toContain("// from home");
  await lab.button("Keep this one").click();
  await expect.poll(saved).toContain("// from the lab, later");
  await lab.button("History").click();
  await expect(lab.page.getByRole("dialog")).toContainText("// from home");

  await home.write("// from home, later");
  await home.button("Take the other").waitFor();
  await home.write("// from home, last");
  await home.button("Take the other").click();
  await expect.poll(() => home.code()).toBe("// from the lab, later");
  await expect.poll(async () => JSON.stringify(await ada.call("GET", "/api/drafts/vector-add/history"))).toContain("// from home, last");

  await lab.page.goto("/account");
  await audit(lab.page, "the account");
  await lab.button("Sign out").click();
  await lab.page.waitForURL("/");
  await expect(lab.page.getByRole("link", { name: "Sign in" })).toBeVisible();
  await lab.open("vector-add", "wgsl");
  expect(await lab.code()).not.toContain("// from");
  expect(await lab.page.evaluate(() => JSON.stringify(localStorage))).not.toContain("// from");
});
