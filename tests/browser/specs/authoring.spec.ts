import { expect, type Locator, type Page, test } from "@playwright/test";

import { audit } from "../support/accessibility.ts";
import { openSchool, PASSWORD, type School } from "../support/school.ts";
import { startServer } from "../support/server.ts";
import { Workbench } from "../support/workbench.ts";

const DEFINITION = `version = 1
title = "Leaky rectifier"
reference = "rectify"
hints = ["Compare \`x[i]\` with zero."]
cases = [{ name = "many" }, { name = "one", set = { n = 1 } }, { name = "unseen", set = { n = 77 }, hidden = true }]

[parameters]
n = 300

[buffers]
x = { type = "f32", shape = ["n"], role = "input", fill = { uniform = [-5, 5] } }
y = { type = "f32", shape = ["n"], role = "output", compare = { tolerance = 1e-3 } }

[[kernels]]
signature = "rectify(const float* x, float* y, int n)"
launch = { grid = ["ceil_div(n, 128)"], block = [128] }
`;

const REFERENCE = `#include <algorithm>

void rectify(const double* x, double* y, int n) {
    for (int i = 0; i < n; i++) y[i] = std::max(x[i], 0.1 * x[i]);
}
`;

const SOLUTION = `__global__ void rectify(const float* x, float* y, int n) {
    // BEGIN SOLUTION: Compute y[i].
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = fmaxf(x[i], 0.1f * x[i]);
    // END SOLUTION
}
`;

/** The page of an exercise that is being written. */
class Studio extends Workbench {
  override readonly editor: Locator = this.page.getByRole("region", { name: "File", exact: true }).locator(".view-lines");
  readonly dialog: Locator = this.page.getByRole("dialog");
  readonly problems: Locator = this.page.getByRole("region", { name: "File", exact: true }).getByRole("list", { name: "Problems" });
  readonly beside: Locator = this.page.getByRole("tabpanel");

  async choose(file: string): Promise<void> {
    await this.page.getByRole("navigation", { name: "Files" }).getByRole("button", { name: file }).click();
    await expect(this.page.getByRole("heading", { name: file, exact: true })).toBeVisible();
  }

  /** Replaces a file's text, as pasting does. */
  async paste(file: string, text: string): Promise<void> {
    await this.choose(file);
    await this.editor.click();
    await this.page.keyboard.press("Control+A");
    await this.page.evaluate((text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      document.activeElement?.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    }, text);
    await expect.poll(() => this.code()).toBe(text);
  }

  async confirm(name: string): Promise<void> {
    await this.dialog.getByRole("button", { name, exact: true }).click();
    await expect(this.dialog).toHaveCount(0);
  }

  async saved(): Promise<void> {
    await expect(this.status).toHaveText("Saved");
  }
}

async function fill(within: Page | Locator, fields: Record<string, string>, verb: string): Promise<void> {
  for (const [label, value] of Object.entries(fields)) await within.getByLabel(label, { exact: true }).fill(value);
  await within.getByRole("button", { name: verb, exact: true }).click();
}

test("from first start to a student who passes a newly written exercise", async ({ browser }) => {
  const server = await startServer();
  const [page, student] = [await browser.newPage(), await browser.newPage()];
  const studio = new Studio(page);
  try {
    await page.goto(server.setupLink);
    await fill(page, { "Your name": "Instructor", "Email address": "instructor@example.edu", Password: PASSWORD }, "Create the administrator");
    await studio.button("New course").click();
    await fill(studio.dialog, { Title: "GPU programming" }, "Create the course");
    await page.getByRole("region", { name: "Join code" }).getByRole("button").click();
    const joinLink = await page.getByLabel("Link to join").inputValue();

    await page.getByRole("link", { name: "Exercises" }).click();
    await studio.button("New exercise").click();
    await fill(studio.dialog, { Title: "Leaky rectifier" }, "Create");
    for (const file of ["solution.cl", "solution.wgsl", "wrong/edits.toml"]) {
      await studio.choose(file);
      await studio.button("Delete the file").click();
      await studio.confirm("Delete");
    }
    await studio.paste("README.md", "Keep each $x_i > 0$, and ");
    await page.keyboard.type("scale the others by a tenth.");
    await expect(studio.beside).toContainText("scale the others by a tenth.");
    await studio.paste("exercise.toml", DEFINITION.replace("role", "roll"));
    await expect(studio.problems).toContainText(/exercise.toml, line 11.*role/);
    await expect.poll(async () => (await studio.underlines())[0]?.line).toBe(11);
    await studio.paste("exercise.toml", DEFINITION);
    await studio.paste("solution.cu", SOLUTION);
    await studio.paste("reference.cpp", REFERENCE.replace("std::max", "std::maximum"));
    await studio.button("Publish").click();
    await expect(studio.problems).toContainText(/reference.cpp, line 4.*maximum/);
    await studio.paste("reference.cpp", REFERENCE);

    await studio.button("Suggest tolerance and budgets").click();
    await expect(studio.dialog).toContainText("+ [[budgets]]");
    await studio.confirm("Make this change");
    await expect.poll(() => studio.code()).toContain("[[budgets]]");
    await studio.button("Publish").click();
    await expect(studio.beside).toContainText("Version 1 is published.");
    await audit(page, "a published exercise");
    await studio.button("Add to a lesson").click();
    await fill(studio.dialog, { Title: "Week 1" }, "Add");
    await expect(studio.dialog).toHaveCount(0);

    await student.goto(joinLink);
    await fill(student, { "Your name": "Student", "Email address": "student@example.edu", Password: PASSWORD }, "Create the account and join");
    await student.getByRole("link", { name: "GPU programming" }).click();
    await student.getByRole("region", { name: "Week 1" }).getByRole("link", { name: "Leaky rectifier" }).click();
    const bench = new Workbench(student);
    await bench.editor.waitFor();
    await expect(student.getByRole("article", { name: "Lesson" })).toContainText("GPU programming · Week 1 · 1 of 1");
    expect(await bench.code()).not.toContain("fmaxf");
    await bench.run(/^Failed/, SOLUTION.replace("0.1f", "0.2f"));
    await bench.run(/^Passed/, SOLUTION);
    await student.getByRole("link", { name: "Back to the course" }).click();
    await expect(student.getByRole("region", { name: "Week 1" })).toContainText("Done");
    await audit(student, "a student's lessons");
  } finally {
    await Promise.all([page.close(), student.close()]);
    await server.stop();
  }
});

test.describe("in a course", () => {
  let school: School;
  test.beforeAll(async ({ browser }) => {
    school = await openSchool(browser);
  });
  test.afterAll(() => school.close());

  async function start(title: string, template: string): Promise<{ studio: Studio; id: string }> {
    const { exercise } = await school.instructor.call<{ exercise: { id: string } }>("POST", `${school.api}/exercises`, { title, origin: { template } });
    const studio = new Studio(school.instructor.page);
    await studio.visit(`/courses/${school.course}/exercises/${exercise.id}`);
    return { studio, id: exercise.id };
  }

  test("edits outlast a lost connection, a reload, a sign-out and another author", async () => {
    const { studio, id } = await start("Lengths", "kernel");
    const { page } = studio;
    await page.route("**/edits", (route) => route.abort());
    await studio.type("Offline. ");
    await expect(page.getByRole("alert").filter({ hasText: "Your edits are kept" })).toBeVisible();
    await studio.reload();
    expect(await studio.code()).toMatch(/^Offline/);

    // The save arrives, and its reply does not.
    await page.route("**/edits", async (route) => {
      await route.fetch();
      await route.abort();
    });
    await page.waitForEvent("requestfailed");
    await studio.type("Unanswered. ");
    await page.unrouteAll({ behavior: "wait" });
    await studio.saved();

    const cookies = await page.context().cookies();
    await page.context().clearCookies();
    await studio.type("Signed out. ");
    await expect(page.getByRole("alert").filter({ hasText: "signed out" })).toBeVisible();
    await page.context().addCookies(cookies);
    await studio.saved();

    const stored = async (): Promise<{ revision: string; text: string } | undefined> => {
      const { files } = await school.instructor.call<{ files: { path: string; revision: string; text: string }[] }>("GET", `${school.api}/exercises/${id}`);
      return files.find((file) => file.path === "README.md");
    };
    const before = await stored();
    expect(before?.text).toMatch(/^Signed out. Unanswered. Offline. /);
    await school.instructor.call("POST", `${school.api}/exercises/${id}/edits`, { edits: [{ path: "README.md", base: before?.revision, change: { write: "Theirs." } }] });
    await studio.type("Mine. ");
    await studio.button("Compare and choose").click();
    await expect(studio.dialog).toContainText("− Theirs.");
    await studio.confirm("Keep mine");
    await studio.saved();
    expect((await stored())?.text).toMatch(/^Mine. Signed out/);
  });

  test("snippets and uploads fit in, keys explain themselves, and the draft runs", async () => {
    const { studio } = await start("Weather", "data-file");
    const { page } = studio;
    for (const snippet of ["Buffer", "Case", "Hidden case", "Hint", "Budget", "Picture", "Wrong answer"]) {
      await studio.button("Add").click();
      await studio.dialog.getByRole("button", { name: new RegExp(`^${snippet} `) }).click();
      await expect(studio.dialog).toHaveCount(0);
    }
    await expect.poll(() => studio.code()).toMatch(/^\/\/ Fails with wrong-output/);
    await studio.button("Upload").click();
    await studio.dialog.getByLabel("File", { exact: true }).setInputFiles({ name: "summer.csv", mimeType: "text/csv", buffer: Buffer.from("1\n2\n") });
    await expect(studio.dialog.getByLabel("Store it as")).toHaveValue("data/summer.csv");
    await studio.confirm("Upload");
    await studio.saved();
    await expect(studio.beside).toContainText("Hint 2");
    await expect(studio.problems).toHaveCount(0);

    await studio.choose("solution.wgsl");
    const solution = await studio.code();
    const opening = page.waitForEvent("popup");
    await page.getByRole("link", { name: "Try as a student" }).click();
    const trial = new Workbench(await opening);
    await trial.button("WGSL").click();
    await expect(trial.button("WGSL")).toHaveAttribute("aria-pressed", "true");
    await trial.editor.waitFor();
    await trial.run(/^Passed/, solution);
    await trial.page.close();

    await studio.paste("exercise.toml", '[buffers]\nx = { type = "f32", ');
    await page.keyboard.type("ro");
    await expect(page.getByRole("listbox", { name: "Suggest" })).toContainText("role");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Control+Space");
    await expect(page.getByRole("listbox", { name: "Suggest" })).toContainText("accumulator");
    await page.keyboard.press("Escape");
    await studio.saved();
  });

  test("the server gives the verdict where it takes the author's own measure", async () => {
    const { studio, id } = await start("Lengths", "kernel");
    await studio.choose("exercise.toml");
    await studio.write((await studio.code()).replace("{ tolerance = 1e-5 }", '{ residual = { measure = "misfit", at_most = 1e-3 } }'));
    await studio.choose("reference.cpp");
    const misfit = "double misfit(const double* x, const double* y, const double* student_lengths) { return std::abs(student_lengths[0] - std::hypot(x[0], y[0])); }";
    await studio.write((await studio.code()) + misfit);
    await studio.choose("solution.wgsl");
    const solution = await studio.code();
    await studio.saved();
    const trial = new Workbench(studio.page);
    await trial.open(`${id}@draft`, "wgsl");
    await trial.run(/^Passed/, solution);
    await trial.run(/^Failed/, solution.replace("= sqrt", "= 2.0 * sqrt"));
  });

  test("a lesson is written, kept while unsaved, and leads from exercise to exercise", async () => {
    const { page } = school.instructor;
    const title = "<img src=x onerror=alert(1)>";
    await page.goto(`/courses/${school.course}`);
    await page.getByRole("link", { name: "New lesson" }).click();
    await page.getByLabel("Title").fill(title);
    await page.getByLabel("Text").fill("Read *this* first.");
    for (const exercise of ["vector-add", "transpose"]) {
      await page.getByLabel("Exercise to add").selectOption(exercise);
      await page.getByRole("button", { name: "Add", exact: true }).click();
    }
    await page.getByRole("button", { name: /^Move up .*transpos/i }).click();
    await page.getByLabel("Show this lesson to students").check();
    await page.reload();
    await expect(page.getByText("These edits are not saved yet.")).toBeVisible();
    await audit(page, "a lesson's form");
    await page.getByRole("button", { name: "Save" }).click();

    const lesson = page.getByRole("region", { name: title });
    await expect(lesson.locator("em")).toHaveText("this");
    await lesson.getByRole("link", { name: /transpos/i }).click();
    await page.getByRole("link", { name: /^Next/ }).click();
    await expect(page.getByRole("heading", { name: "Vector addition" })).toBeVisible();
    await expect(page.getByRole("article", { name: "Lesson" })).toContainText(`${title} · 2 of 2`);
  });
});
