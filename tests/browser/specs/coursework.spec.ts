import { expect, test } from "@playwright/test";

import { audit } from "../support/accessibility.ts";
import { answer, vectorAdd } from "../support/answers.ts";
import { assign, button, confirm, follow, handIn, inSeconds, region, row } from "../support/coursework.ts";
import { openSchool, type Person, type School } from "../support/school.ts";
import { Workbench } from "../support/workbench.ts";

const UNGUARDED = vectorAdd("wgsl", "c[i] = a[i] + b[i];");

/** Enough code of its own to be told from the starter, with these names for its variables. */
function roundabout(sum: string, step: string): string {
  const loop = `for (var ${step} = 0u; ${step} < 4u; ${step}++) { if (${step} == 1u) { ${sum} += a[i]; } else if (${step} == 3u) { ${sum} += b[i]; } }`;
  return vectorAdd("wgsl", `if (i >= u32(n)) { return; }\nvar ${sum} = 0.0;\n${loop}\nc[i] = ${sum} * 1.0 + 0.0;`);
}

let school: School;
let ada: Person, ben: Person, cyd: Person;
let item: string;

test.beforeAll(async ({ browser }) => {
  school = await openSchool(browser);
  [ada, ben, cyd] = [await school.add("Ada", "student"), await school.add("Ben", "student"), await school.add("Cyd", "student")];
  item = await assign(school, "Homework", {}, { leaderboard: { by: "modelled-time" } });
  await handIn(school, ada, item, roundabout("sum", "k"));
  await handIn(school, ben, item, roundabout("total", "step"));
  for (const attempt of [1, 2, 3]) await handIn(school, cyd, item, `${UNGUARDED}// ${attempt}\n`);
});

test.afterAll(() => school.close());

function itemPage(rest = ""): string {
  return `/courses/${school.course}/assignments/items/${item}${rest}`;
}

test("an exam runs on the server's clock, and keeps what is typed", async () => {
  const exam = await assign(school, "Midterm", { exam_minutes: 90 }, { languages: ["wgsl"] });
  const { page, id } = await school.add("Dee", "student");
  // This browser's clock is five hours fast.
  await page.addInitScript(() => {
    const now = Date.now;
    Date.now = () => now() + 5 * 3_600_000;
  });
  await page.goto(`/courses/${school.course}/assignments`);
  await expect(page.getByRole("listitem").filter({ hasText: "Midterm" })).toContainText("Ready to start");
  await audit(page, "assignments");
  await follow(page, "Midterm");
  await expect(region(page, "Timed exam")).toBeVisible();
  await expect(page.getByText("Vector addition")).toHaveCount(0);
  await confirm(page, "Start the exam");
  await expect(page.getByRole("timer")).toHaveText(/1:(30:00|29:\d\d) left/);
  await audit(page, "an exam");

  // On a slow line, the student types before the strip has come.
  let resume = (): void => undefined;
  const typed = new Promise<void>((resolve) => (resume = resolve));
  await page.route(`**/items/${exam}`, (route) => typed.then(() => route.continue()));
  await follow(page, "Open: Vector addition");
  const bench = new Workbench(page);
  await bench.editor.waitFor();
  await bench.write(answer("vector-add", "wgsl"));
  resume();
  await expect(page.getByRole("timer")).toBeVisible();
  await expect(region(page, "Your code")).toContainText("WGSL answer saved");
  const work = await page.request.get(`${school.api}/items/${exam}`);
  expect(await work.json()).toHaveProperty("draft.source", answer("vector-add", "wgsl"));
  await bench.button("CUDA").click();
  await bench.button("Submit…").click();
  await expect(page.getByRole("dialog")).toContainText("This assignment does not take CUDA.");
  await expect(bench.button("Submit")).toBeDisabled();

  await school.instructor.page.goto(`/courses/${school.course}/assignments/items/${exam}/students/${id}`);
  await expect(region(school.instructor.page, "Saved answer")).toContainText("@compute");
});

test("when an exam's time is up the page says so, and the saved answer is graded", async () => {
  const exam = await assign(school, "Quiz", { exam_minutes: 90 });
  const { page, call } = await school.add("Fay", "student");
  await page.goto(`/courses/${school.course}/assignments`);
  await follow(page, "Quiz");
  await confirm(page, "Start the exam");
  await follow(page, "Open: Vector addition");
  const bench = new Workbench(page);
  await bench.button("WGSL").click();
  await expect(bench.editor).toContainText("@compute");
  await bench.write(answer("vector-add", "wgsl"));
  await expect(region(page, "Your code")).toContainText("WGSL answer saved");

  const work = (): Promise<{ assignment: { id: string } }> => call("GET", `${school.api}/items/${exam}`);
  const address = `${school.api}/assignments/${(await work()).assignment.id}/settings`;
  const { revision, settings } = await school.instructor.call<{ revision: number; settings: object }>("GET", address);
  await school.instructor.call("PUT", address, { revision, settings: { ...settings, due: inSeconds(3) } });
  // The dialog asks the server, so the page learns of the new end.
  await bench.button("Submit…").click();
  await expect(page.getByRole("dialog")).toContainText("No limit on attempts");
  await page.keyboard.press("Escape");
  await expect(region(page, "Your code")).toContainText("The time is up.");
  await expect(page.getByRole("timer")).toBeHidden();
  await expect.poll(work).toMatchObject({ submissions: [{ state: "passed", is_automatic: true }] });
});

test("a refused submission is not called on time", async () => {
  const once = await assign(school, "One try", { attempts: 1 });
  const student = await school.add("Gus", "student");
  const bench = new Workbench(student.page);
  await bench.visit(`/exercises/vector-add?language=wgsl&course=${school.course}&item=${once}`);
  await bench.button("Submit…").click();
  const dialog = student.page.getByRole("dialog");
  await expect(dialog).toContainText("It is on time.");
  await handIn(school, student, once, UNGUARDED);
  await button(dialog, "Submit").click();
  await expect(dialog).toContainText("0 of 1 attempt left");
  await expect(dialog).not.toContainText("It is on time.");
  await expect(dialog.getByText("You have used your 1 attempt.")).toHaveCount(1);
  await expect(button(dialog, "Submit")).toBeDisabled();
});

test("two markers get a conflict, and neither loses a word", async () => {
  const { page } = school.instructor;
  const other = await school.add("Eve", "instructor");
  await page.goto(itemPage(`/students/${ben.id}`));
  await page.getByLabel("Comment to the student").fill("Mine.");
  await follow(page, "Next student");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Cyd");
  await other.call("PUT", `${school.api}/items/${item}/students/${ben.id}/marks`, { comment: "Theirs." });
  await follow(page, "Previous student");
  await expect(page.getByLabel("Comment to the student")).toHaveValue("Mine.");

  await button(page, "Save the marks").click();
  await expect(region(page, "Marks").getByRole("alert")).toContainText("Eve has changed these marks");
  await expect(region(page, "The other marker's marks")).toContainText("Theirs.");
  await page.getByLabel("Comment to the student").fill("Mine. Theirs.");
  await page.getByLabel("Override the points").fill("0");
  await page.getByLabel("Reason for the override").fill("Agreed with Ben.");
  await audit(page, "a conflict");
  await button(page, "Save the marks").click();
  await expect(region(page, "Grade")).toContainText("0 / 10 overridden");
  await page.reload();
  await expect(page.getByLabel("Comment to the student")).toHaveValue("Mine. Theirs.");
});

test("the class view leads to a submission, and the debugger leaves the marker's draft alone", async () => {
  const { page } = school.instructor;
  const bench = new Workbench(page);
  await bench.open("vector-add", "wgsl");
  await bench.write("// The marker's own.");
  await page.goto(`/courses/${school.course}/class`);
  await page.getByLabel("Assignment").selectOption("Homework");
  await expect(row(page, "Cyd")).toContainText("Out of bounds");
  await audit(page, "the class");
  await follow(page, "Cyd");
  await expect(region(page, "Problems")).toContainText("Out of bounds");
  await follow(page, "Open in the debugger");
  await expect(bench.editor).toContainText("c[i] = a[i] + b[i];");
  await expect(page.getByRole("tab", { name: "Debug" })).toHaveAttribute("aria-selected", "true");
  await bench.run(/Failed/);
  await bench.run(/Passed/, answer("vector-add", "wgsl"));
  await bench.open("vector-add", "wgsl");
  expect(await bench.code()).toBe("// The marker's own.");
  await expect(page.getByText("Done in WGSL")).toHaveCount(0);
});

test("similar answers stand side by side", async () => {
  const { page } = school.instructor;
  await page.goto(itemPage());
  await follow(page, "Similar answers");
  await page.getByRole("button", { name: /Compare (Ada and Ben|Ben and Ada)/ }).click();
  await expect(region(page, "Ada")).toContainText("var sum");
  await expect(region(page, "Ben")).toContainText("var total");
  await audit(page, "a similar pair");
});

test("a student joins the leaderboard under a nickname", async () => {
  const { page } = ada;
  await page.goto(itemPage("/leaderboard"));
  await page.getByLabel("Nickname").fill("<i>warp</i>");
  await button(page, "Save").click();
  await expect(row(page, "<i>warp</i>")).toContainText("You");
  await audit(page, "a leaderboard");
});

test("the gradebook pages and searches a large class, and tells its states apart", async () => {
  const { page } = school.instructor;
  const states = [{ state: "missing" }, { state: "pending" }, { state: "excused" }, { state: "scored", points: 0 }];
  const columns = Array.from({ length: 50 }, (_, index) => ({ id: `i${index}`, name: `Exercise ${index}` }));
  const grades = columns.map((_, index) => ({ possible: 10, ...(states[index] ?? { state: "scored", points: 7.5 }) }));
  const assignments = columns.map((each) => ({ id: each.id, title: each.name, possible: 10, is_released: true, items: [each] }));
  const rows = Array.from({ length: 1000 }, (_, index) => ({
    person: { id: `p${index}`, name: `Student ${index}` },
    handle: `s${index}`,
    sections: [],
    assignments: grades,
    items: grades,
    total: grades[49],
    late_days_left: 0,
  }));
  await page.route("**/api/courses/*/gradebook", (route) => route.fulfill({ json: { assignments, rows } }), { times: 1 });
  await page.goto(`/courses/${school.course}/gradebook`);
  await expect(page.locator("tbody tr")).toHaveCount(50);
  await button(page, "Next").click();
  await expect(page.getByText("51–100 of 1,000")).toBeVisible();
  await page.getByLabel("Search").fill("s999");
  await expect(page.locator("tbody tr")).toHaveText([/^Student 9997.5 \/ 10MissingPendingExcused07.5/]);
});
