import { expect, test } from "@playwright/test";

import { audit } from "../support/accessibility.ts";
import { follow, region, row } from "../support/coursework.ts";
import { openSchool } from "../support/school.ts";

const OVERVIEW = "**/api/administration/queue";

test("an administrator watches the queue and the workers", async ({ browser }) => {
  const school = await openSchool(browser);
  const { page, call } = school.administrator;
  await page.goto("/administration");
  await follow(page, "Queue and workers");
  const workers = region(page, "Workers");
  await expect(workers).toContainText("runs its jobs itself");

  await test.step("it refreshes by itself, and keeps the focus", async () => {
    const [table, jobsDone] = [workers.getByRole("group"), workers.getByRole("cell").nth(3)];
    await table.focus();
    const before = Number(await jobsDone.innerText());
    await call("POST", "/api/exercises/vector-add/runs", { language: "wgsl", source: "" });
    await expect.poll(async () => Number(await jobsDone.innerText())).toBeGreaterThan(before);
    await expect(table).toBeFocused();
  });

  await test.step("it says what is wrong on a campus", async () => {
    const real = await call<{ release: string }>("GET", "/api/administration/queue");
    const devices = { cuda: { kind: "gpu", name: "NVIDIA H100 through CUDA" } };
    const campus = {
      ...real,
      dispatch: "connected",
      servers: 2,
      submissions_waiting: 1200,
      oldest_wait_seconds: 135,
      workers: [
        { name: "<b>gpu-1</b>", release: real.release, running: 1, devices },
        { name: "cpu-1", release: real.release, slots: 8, is_stopping: true },
        { name: "cpu-2", release: "0.0.1", slots: 8 },
      ],
    };
    await page.route(OVERVIEW, (route) => route.fulfill({ json: campus }));
    await expect(page.getByRole("alert")).toContainText("No worker can compile or grade");
    await expect(region(page, "Queue")).toContainText(/1,200\s*Longest wait\s*2 min 15 s/);
    await expect(row(page, "<b>gpu-1</b>")).toContainText(/Working.*CUDA: NVIDIA H100/);
    await expect(row(page, "cpu-1")).toContainText("Stopping");
    await expect(row(page, "cpu-2")).toContainText("Other release: 0.0.1");
    await audit(page, "the queue");
  });

  await test.step("old figures are marked until the server is back", async () => {
    await page.route(OVERVIEW, (route) => route.abort());
    await expect(page.getByRole("alert")).toContainText("These figures are out of date");
    await page.unrouteAll();
    await expect(page.getByRole("alert")).toBeHidden();
  });

  await school.instructor.page.goto("/administration/queue");
  await expect(school.instructor.page.getByText("This page is for the server's administrators.")).toBeVisible();
  await school.close();
});
