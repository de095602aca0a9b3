// A small term, from the first assignment to the export of its grades. Each test goes on from the last.

import { expect, test } from "@playwright/test";

import { audit } from "../support/accessibility.ts";
import { answer, vectorAdd } from "../support/answers.ts";
import { assign, button, confirm, download, follow, inHours, region, row } from "../support/coursework.ts";
import { openSchool, type Person, type School } from "../support/school.ts";
import { Workbench } from "../support/workbench.ts";

interface Draft {
  exercise: { id: string };
  revision: string;
  files: { path: string; revision: string; text: string }[];
}

/** Right for every case of the first version, whose longest input has 1,024 elements. */
const SHORT_SIGHTED = vectorAdd("wgsl", "if (i < min(u32(n), 1024u)) { c[i] = a[i] + b[i]; }");

let school: School;
let instructor: Person, ada: Person, ben: Person;
let draft: Draft;

async function publish(): Promise<void> {
  const address = `${school.api}/exercises/${draft.exercise.id}/versions`;
  expect(await instructor.call("POST", address, { revision: draft.revision })).toHaveProperty("version.key");
}

async function openTab({ page }: Person, tab: string, ...links: string[]): Promise<void> {
  await page.goto(`/courses/${school.course}/${tab}`);
  await follow(page, ...links);
}

async function extend(student: string): Promise<void> {
  const { page } = instructor;
  await openTab(instructor, "assignments", "Homework 1", "Extensions");
  await button(page, "Grant an extension").click();
  await page.getByLabel("Student or section").selectOption({ label: `${student} (${student.toLowerCase()}@example.edu)` });
  await page.getByLabel("More days").fill("2");
  await button(page, "Grant").click();
  await expect(row(page, student)).toContainText("2 more days");
}

async function startToSubmit(student: Person, code: string): Promise<void> {
  await openTab(student, "assignments", "Homework 1", "Open: Sums");
  const bench = new Workbench(student.page);
  await bench.editor.waitFor();
  await bench.write(code);
  await bench.button("Submit…").click();
}

test.describe.configure({ mode: "serial" });

test.beforeAll(async ({ browser }) => {
  school = await openSchool(browser);
  [instructor, ada, ben] = [school.instructor, await school.add("Ada", "student"), await school.add("Ben", "student")];
  await school.add("Cyd", "student");
  draft = await instructor.call<Draft>("POST", `${school.api}/exercises`, { title: "Sums", origin: { fork: "vector-add" } });
  await publish();
});

test.afterAll(() => school.close());

test("an instructor writes an assignment, and a refusal loses none of it", async () => {
  const { page } = instructor;
  await openTab(instructor, "assignments", "New assignment");
  await page.getByLabel("Title").fill("Homework 1");
  await page.getByLabel("Instructions").fill("Add two vectors. <b>Work alone.</b>");
  for (const label of ["Foundations: Vector addition", "This course: Sums"]) {
    await page.getByLabel("Exercise", { exact: true }).selectOption({ label });
    await button(page, "Add the exercise").click();
  }
  await expect(page.getByRole("group", { name: "Vector addition" })).toContainText("solutions of built-in exercises are public");
  await button(page, "Remove: Vector addition").click();
  for (const language of ["CUDA", "OpenCL"]) await page.getByLabel(language).uncheck();
  await button(page, "Add a rubric line").click();
  await page.getByLabel("Rubric line").fill("Style");
  await page.getByLabel("Its points").fill("2");
  await page.getByLabel("Due", { exact: true }).fill(inHours(-3));
  await page.getByLabel("Deadline").selectOption("Late work is taken");
  await page.getByLabel("Closes").fill(inHours(72));
  await page.getByLabel("Penalty per day").fill("10");
  await page.getByLabel("Attempts for each exercise").fill("3");
  await page.getByLabel("Published").check();
  await button(page, "Save the assignment").click();
  await expect(page.getByRole("alert")).toHaveText("The due time must be after the opening time.");
  await audit(page, "writing an assignment");

  await page.getByLabel("Opens").fill(inHours(-100));
  await button(page, "Save the assignment").click();
  await expect(region(page, "Overview")).toContainText("Add two vectors. <b>Work alone.</b>");
  await expect(region(page, "Overview")).toContainText(/Asia\/Tokyo.*your time/);
  await expect(region(page, "Sums")).toContainText("2 for Style");
  await audit(page, "an assignment");
});

test("a student with an extension submits on time, once for a double click", async () => {
  await extend("Ada");
  await audit(instructor.page, "extensions");
  await startToSubmit(ada, answer("vector-add", "wgsl"));
  const dialog = ada.page.getByRole("dialog");
  await expect(dialog).toContainText("It is on time.");
  await expect(dialog).toContainText("3 of 3 attempts left");
  await button(dialog, "Submit").dblclick();
  await expect(dialog).toContainText("Submission 1 is stored.");
  await expect(dialog).toContainText("Passed");
  await audit(ada.page, "a receipt", "dialog");
  await ada.page.keyboard.press("Escape");
  await expect(region(ada.page, "Your code")).toContainText("2 of 3 attempts left");
  await audit(ada.page, "the strip", ".strip");
});

test("a late student sees the cost first, and a lost reply costs no second attempt", async () => {
  await startToSubmit(ben, SHORT_SIGHTED);
  const dialog = ben.page.getByRole("dialog");
  await expect(dialog).toContainText(/1 day late.*10%/);
  await audit(ben.page, "a late cost", "dialog");
  await ben.page.route("**/submissions", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(dialog, "Submit late").click();
  await expect(dialog).toContainText("Submission 1 is stored.");
  await expect(dialog).toContainText("Passed");
  await follow(ben.page, "See the result");
  await expect(region(ben.page, "Submissions").getByRole("listitem")).toHaveText([/Submission 1.*Late/]);
  await expect(region(ben.page, "Grade")).toContainText("Not released yet");
});

test("staff mark and comment, and an extension after the fact lifts the penalty", async () => {
  const { page } = instructor;
  await openTab(instructor, "assignments", "Homework 1", "Mark: Sums");
  await expect(row(page, "Cyd")).toContainText("Missing");
  await audit(page, "an exercise's students");
  await follow(page, "Ada");
  await page.getByLabel("Style (of 2)").fill("2");
  await button(page, "Save the marks").click();
  await expect(region(page, "Grade")).toContainText("12 / 12");

  await follow(page, "Next student");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Ben");
  await page.getByLabel("Style (of 2)").fill("1");
  await page.getByLabel("Comment to the student").fill("Mind long inputs.");
  await button(page, "Save the marks").click();
  await expect(region(page, "Grade")).toContainText("9.9 / 12 late");
  await page.locator(".view-line", { hasText: "1024u" }).click();
  await page.getByLabel("Comment on the line").fill("Why stop at 1024?");
  await button(page, "Add the comment").click();
  await expect(page.getByRole("list", { name: "Line comments" })).toContainText(/1024u.*Why stop at 1024\?/);
  await audit(page, "marking");

  await extend("Ben");
  await follow(page, "Gradebook");
  await expect(row(page, "Ben")).toContainText("11 / 12");
});

test("a mended case is regraded, with old beside new, and can be undone", async () => {
  const { page } = instructor;
  const edits = draft.files
    .filter(({ path }) => path === "exercise.toml")
    .map(({ path, revision, text }) => ({ path, base: revision, change: { write: text.replace("n = 769", "n = 1537") } }));
  draft = await instructor.call<Draft>("POST", `${school.api}/exercises/${draft.exercise.id}/edits`, { edits });
  await publish();

  await openTab(instructor, "assignments", "Homework 1", "Mark: Sums", "Regrade");
  await button(page, "Regrade with the latest version").click();
  await expect(row(page, "Ben").getByRole("cell")).toHaveText(["11 / 12", "7.4 / 12", "-3.6"]);
  await expect(row(page, "Ada").getByRole("cell")).toHaveText(["12 / 12", "12 / 12", "None"]);
  await audit(page, "a regrade");
  const bensTotal = async (): Promise<unknown> =>
    (await instructor.call<{ total: { points: number } }>("GET", `${school.api}/members/${ben.id}/coursework`)).total.points;
  expect(await bensTotal()).toBe(11);
  for (const [verb, total] of [["Apply", 7.4], ["Undo", 11], ["Apply", 7.4]] as const) {
    await confirm(page, verb);
    expect(await bensTotal()).toBe(total);
  }
  await follow(page, "Regrades");
  await expect(row(page, "From version 1 to version 2")).toContainText("Applied");
  await audit(page, "regrades");
});

test("release shows a student their marks, and staff answer a request", async () => {
  await ben.page.reload();
  await expect(region(ben.page, "Submission 1")).toBeVisible();
  await expect(ben.page.getByText(/Why stop at 1024|Mind long inputs/)).toHaveCount(0);
  await openTab(instructor, "assignments", "Homework 1");
  await confirm(instructor.page, "Release grades");

  await openTab(ben, "grades");
  await expect(row(ben.page, "Homework 1")).toContainText("7.4 / 12");
  await audit(ben.page, "grades");
  await follow(ben.page, "Sums");
  await expect(region(ben.page, "Marks")).toContainText("Mind long inputs.");
  await expect(ben.page.getByRole("list", { name: "Line comments" })).toContainText("Why stop at 1024?");
  await button(ben.page, "Ask for a regrade").click();
  await ben.page.getByLabel("What should be looked at again?").fill("It passed before.");
  await button(ben.page, "Send").click();
  await expect(region(ben.page, "Regrade requests")).toContainText("Not answered yet");
  await audit(ben.page, "a student's work");

  const { page } = instructor;
  await follow(page, "Assignments", "Regrade requests");
  await button(page, "Answer Ben").click();
  await page.getByLabel("Your answer").fill("It is wrong for long inputs.");
  await button(page, "Send").click();
  await expect(row(page, "Ben")).toContainText("It is wrong for long inputs.");
  await audit(page, "requests");
  await follow(page, "Assignments", "Audit log");
  await expect(row(page, "Undid a regrade")).toContainText("Instructor");
  await audit(page, "the audit log");
});

test("the gradebook exports, and fills an LMS's file", async () => {
  const { page } = instructor;
  await follow(page, "Gradebook");
  await expect(row(page, "Cyd")).toContainText("Missing");
  await audit(page, "the gradebook");
  const csv = await download(page, "Export CSV");
  expect(csv).toMatch(/Ada.*,12\b/);
  expect(csv).toMatch(/Ben.*,7\.4\b/);

  await follow(page, "Fill an LMS's file");
  const moodle = `First name,Last name,Email address,Assignment: Week one (Real)\nBen,B,${ben.email},-\nZoe,Z,zoe@example.edu,-\n`;
  await page.getByLabel("The LMS's file").setInputFiles({ name: "grades.csv", mimeType: "text/csv", buffer: Buffer.from(moodle) });
  await page.getByLabel("Homework 1").selectOption("Assignment: Week one (Real)");
  await expect(region(page, "What it will hold")).toContainText(/1 score filled in.*zoe@example.edu/s);
  await audit(page, "an LMS's file");
  expect(await download(page, "Download the filled file")).toContain(`${ben.email},7.4`);
});

test("staff replay a grade, and excuse a student", async () => {
  const { page } = instructor;
  await openTab(instructor, "assignments", "Homework 1", "Mark: Sums", "Ben");
  await button(page, "Replay the grade").click();
  await expect(page.getByRole("dialog")).toContainText("it earns the same score");
  await page.keyboard.press("Escape");
  await follow(page, "Next student");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Cyd");
  await page.getByLabel("Excused").check();
  await button(page, "Save the marks").click();
  await expect(region(page, "Grade")).toContainText("Excused");
  await follow(page, "Gradebook");
  await expect(row(page, "Cyd")).toContainText("Excused");
});

test("grades follow an edit of the assignment, which is not deleted with work on it", async () => {
  const { page } = instructor;
  await openTab(instructor, "assignments", "Homework 1", "Edit");
  await page.getByLabel("Title").fill("Week 1");
  await page.getByLabel("Its points").fill("5");
  await button(page, "Save the assignment").click();
  await expect(region(page, "Sums")).toContainText("5 for Style");
  await openTab(ada, "grades");
  await expect(row(ada.page, "Week 1")).toContainText("12 / 15");

  await button(page, "Delete").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("work");

  await assign(school, "Unused", {});
  await openTab(instructor, "assignments", "Unused");
  await confirm(page, "Delete");
  await expect(page.getByRole("link", { name: "Week 1", exact: true })).toBeVisible();
  await expect(page.getByRole("link", { name: "Unused" })).toHaveCount(0);
});
