// Measures how long each exercise's visible cases take in the tab's simulator, with its model solution.

import { chromium } from "@playwright/test";

import { launchOptions } from "../support/chromium.ts";
import { openSolution, tabExercises } from "../support/course.ts";
import { startServer } from "../support/server.ts";
import { timeRun } from "../support/timing.ts";
import { Workbench } from "../support/workbench.ts";

const TARGET_MS = 2000;
const LANGUAGES = ["wgsl", "cuda"] as const;

const server = await startServer(["--runs-per-minute", "3000"]);
const browser = await chromium.launch(launchOptions(false));
try {
  const page = await browser.newPage({ baseURL: server.address });
  const run = new Workbench(page).button("Run");
  await page.goto("/");
  const rows: { id: string; times: (number | undefined)[]; slowest: number }[] = [];
  for (const exercise of await tabExercises(page)) {
    const times = [];
    for (const language of LANGUAGES) {
      if (!exercise.languages.includes(language)) {
        times.push(undefined);
        continue;
      }
      await openSolution(page, exercise, language);
      // The first run also compiles, and computes the expected values.
      await run.evaluate(timeRun);
      times.push(await run.evaluate(timeRun));
    }
    rows.push({ id: exercise.id, times, slowest: Math.max(...times.map((time) => time ?? 0)) });
  }

  const column = (text: string): string => text.padStart(8);
  const over = rows.filter(({ slowest }) => slowest > TARGET_MS).length;
  console.log(`\nFrom Run to verdict in the tab's simulator, in ms, already compiled: the second run of each solution`);
  console.log(`Target ${TARGET_MS} ms: met by ${rows.length - over} of ${rows.length} exercises\n`);
  console.log(LANGUAGES.map(column).join(""));
  for (const { id, times } of rows.sort((a, b) => b.slowest - a.slowest)) {
    console.log(`${times.map((time) => column(time?.toFixed(0) ?? "")).join("")}  ${id}`);
  }
} finally {
  await browser.close();
  await server.stop();
}
