// The one test that grows with the course.

import { openSolution, tabExercises } from "../support/course.ts";
import { expect, test } from "../support/test.ts";

test("every WGSL solution passes on the simulator and on WebGPU", async ({ bench, page }) => {
  const exercises = (await tabExercises(page)).filter(({ languages }) => languages.includes("wgsl"));
  expect(exercises.length).toBeGreaterThan(10);
  test.setTimeout(exercises.length * 10_000);
  await page.goto("/");
  for (const exercise of exercises) {
    await test.step(exercise.id, async () => {
      await openSolution(page, exercise, "wgsl");
      await bench.button("Run").dispatchEvent("click");
      await bench.status.filter({ hasText: /^(Passed|Failed|No result)/ }).waitFor();
      const shown = `${await bench.status.innerText()}\n${await bench.result.locator(".note").first().innerText()}`;
      expect.soft(shown, exercise.id).toMatch(/^Passed.*Ran on .* through WebGPU/s);
    });
  }
});
