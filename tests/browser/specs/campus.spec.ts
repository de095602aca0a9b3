import { expect, type Page, test } from "@playwright/test";

import { audit } from "../support/accessibility.ts";
import { answer } from "../support/answers.ts";
import { type Partner, startPartner } from "../support/campus.ts";
import { assign, button, follow, region, row } from "../support/coursework.ts";
import { openSchool, PASSWORD, type School } from "../support/school.ts";
import { Workbench } from "../support/workbench.ts";

let provider: Partner, lms: Partner, school: School;

test.beforeAll(async ({ browser }) => {
  provider = await startPartner("provider.py");
  school = await openSchool(browser, ["--oidc-issuer", provider.address, "--oidc-client-id", "warpschool", "--oidc-client-secret", "s3cret", "--oidc-label", "Sign in with Example ID"]);
  lms = await startPartner("lms.py", school.server.address);
});

test.afterAll(async () => {
  provider.stop();
  lms.stop();
  await school.close();
});

/** Opens a place of the LMS, which frames the tool, and follows the tool into its own tab. */
async function launch(page: Page, user: string, place: string): Promise<Page> {
  await page.goto(`${lms.address}/frame?user=${user}&place=${place}`);
  const [tab] = await Promise.all([page.waitForEvent("popup"), page.frameLocator("iframe").getByRole("link", { name: "Open Warpschool" }).click()]);
  return tab;
}

test("a student on the roster signs in through the campus, and keeps what they wrote", async () => {
  await school.instructor.call("POST", `${school.api}/members`, { name: "Eve Lund", handle: "eve@example.edu", role: "student" });
  const page = await school.visitor();
  await page.request.put(`${provider.address}/users/u-17`, { data: { email: "Eve@example.edu", email_verified: true } });
  // The provider's page names a style sheet on the internet.
  await page.route(/^https:/, (route) => route.abort());
  const bench = new Workbench(page);
  await page.goto("/exercises/vector-add?language=wgsl");
  await bench.editor.waitFor();
  await bench.write("// begun as a visitor");

  await follow(page, "Sign in");
  await expect(page.getByRole("link", { name: "Sign in with Example ID" })).toBeVisible();
  await audit(page, "the sign-in page with its campus button");
  await follow(page, "Sign in with Example ID");
  await page.getByLabel("Subject").fill("u-17");
  await button(page, "Authorize").click();
  await expect(page.getByRole("link", { name: "Eve Lund" })).toBeVisible();
  await expect(page).toHaveURL(/\/exercises\/vector-add/);
  expect(await (await page.request.get("/api/drafts/vector-add")).text()).toContain("begun as a visitor");
  await page.goto("/courses");
  await expect(page.getByRole("link", { name: "GPU programming" })).toBeVisible();
});

test("an assignment is linked from an LMS, opened from its frame, and graded into its gradebook", async () => {
  const item = await assign(school, "Week 1 <b>", { hidden_feedback: "points" });
  const admin = school.administrator.page;
  await admin.goto("/administration");
  await follow(admin, "LMSes");
  await expect(admin.getByLabel("Login URL")).toHaveValue(`${school.server.address}/lti/login`);
  await button(admin, "Register an LMS").click();
  const urls = { "Authorisation URL": `${lms.address}/authorize`, "Token URL": `${lms.address}/token`, "Key set URL": `${lms.address}/jwks` };
  for (const [label, value] of Object.entries({ Name: "Example LMS", Issuer: lms.address, "Client id": "warpschool", "Deployment ids": "1", ...urls })) {
    await admin.getByRole("dialog").getByLabel(label, { exact: true }).fill(value);
  }
  await button(admin, "Register").click();
  await expect(row(admin, "Example LMS")).toBeVisible();
  await audit(admin, "the LMSes");

  // The LMS knows the instructor by another address.
  const editor = await school.visitor();
  const tab = await launch(editor, "tess", "new");
  await follow(tab, "Sign in to my account");
  await tab.getByLabel("Email address or login").fill(school.instructor.email);
  await tab.getByLabel("Password").fill(PASSWORD);
  await button(tab, "Sign in").click();
  await button(tab, "Connect to Instructor (instructor@example.edu)").click();
  await expect(region(tab, "A new course").getByLabel("Title")).toHaveValue("GPU 101");
  await audit(tab, "linking a course");
  await button(tab, "Link this course").click();
  await Promise.all([tab.waitForEvent("close"), tab.getByRole("link", { name: "Week 1 <b>" }).click({ noWaitAfter: true })]);
  await expect(editor.frameLocator("iframe").getByText("Linked: Week 1 <b>")).toBeVisible();

  const ada = await launch(await school.visitor(), "ada", "0");
  await expect(ada.getByRole("heading", { name: "Week 1 <b>" })).toBeVisible();
  await ada.request.post(`${school.api}/items/${item}/submissions`, { data: { key: "1", language: "wgsl", source: answer("vector-add", "wgsl") } });
  const gradebook = async (): Promise<unknown> => (await ada.request.get(`${lms.address}/gradebook`)).json();
  await expect.poll(gradebook, { timeout: 90_000 }).toMatchObject([{ column: "Week 1 <b>", userId: "ada", scoreGiven: 10, scoreMaximum: 10, gradingProgress: "FullyGraded" }]);

  const { page } = school.instructor;
  await page.goto(`/courses/${school.course}/settings`);
  await follow(page, "LMS");
  await expect(row(page, "Week 1")).toContainText("Connected");
  await audit(page, "a course's LMS page");
  // The LMS gives two people to a page.
  await follow(page, "Sync the roster");
  await expect(region(page, "Preview")).toContainText("3 added");
  await button(page, "Import").click();
  await expect(row(page, "dee@example.edu")).toBeVisible();
});
