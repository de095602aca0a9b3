// Measures the debugger's steps in the 64 × 64 tiled product.

import { chromium } from "@playwright/test";

import { answer } from "../support/answers.ts";
import { launchOptions } from "../support/chromium.ts";
import { Workbench } from "../support/workbench.ts";

const STEPS = 41;
const TARGET_MS = 50;

/** In the page: presses a button or raises a number, and gives the milliseconds until its scene is in the document and laid out. */
function timeMove(control: HTMLElement): Promise<number> {
  return new Promise((resolve) => {
    const view = document.querySelector(".debugger") as HTMLElement;
    const observer = new MutationObserver(() => {
      if (view.ariaBusy === "true") return;
      observer.disconnect();
      // The other parts of the scene are drawn before the next task.
      setTimeout(() => {
        view.getBoundingClientRect();
        resolve(performance.now() - start);
      });
    });
    observer.observe(view, { attributeFilter: ["aria-busy"] });
    const start = performance.now();
    if (control instanceof HTMLInputElement) {
      control.stepUp();
      control.dispatchEvent(new Event("change", { bubbles: true }));
    } else {
      control.click();
    }
  });
}

export async function printDebuggerSteps(baseURL: string): Promise<void> {
  console.log(`\nA debugger step in the 64 × 64 tiled product: the median and the slowest of ${STEPS}, late in the block`);
  const browser = await chromium.launch(launchOptions(false));
  try {
    for (const language of ["wgsl", "cuda", "opencl"] as const) {
      const bench = new Workbench(await browser.newPage({ baseURL }));
      const code = answer("matmul-tiled", language);
      await bench.open("matmul-tiled", language);
      await bench.write(code);
      await bench.page.getByRole("tab", { name: "Debug" }).click();
      await bench.button("Continue").evaluate(timeMove);
      for (const name of ["Back", "Step"]) {
        const times: number[] = [];
        for (let step = 0; step < STEPS; step++) times.push(await bench.button(name).evaluate(timeMove));
        times.sort((a, b) => a - b);
        const [median, slowest] = [times[(STEPS - 1) / 2] ?? NaN, times.at(-1) ?? NaN];
        const target = `target ${TARGET_MS} ms: ${median <= TARGET_MS ? "met" : "MISSED"}`;
        console.log(`${`${name}, ${language}`.padEnd(36)}${median.toFixed(0).padStart(5)} ms ${slowest.toFixed(0).padStart(4)} ms   ${target}`);
      }
      // What each step would cost with no recording: choosing another block runs the launch again.
      const replay = await bench.page.getByRole("spinbutton").first().evaluate(timeMove);
      console.log(`${`Baseline: running again, ${language}`.padEnd(36)}${replay.toFixed(0).padStart(5)} ms`);
      await bench.page.close();
    }
  } finally {
    await browser.close();
  }
}
