import { readFileSync } from "node:fs";
import path from "node:path";

import { expect, type Locator } from "@playwright/test";

import { ROOT } from "./server.ts";
import type { Workbench } from "./workbench.ts";

const read = (name: string): string => readFileSync(path.join(ROOT, "tests/gallery", name), "utf8");

export const SUM = "y[i] += params.a * x[i];";

/** The gallery's WGSL solution, with these statements in place of its sum. */
export function kernel(sum: string): string {
  return read("solution.wgsl").replace(SUM, sum);
}

/** Opens the exercise of tests/gallery, in place of one of the course. Its starters are its solutions. */
export async function openGallery(bench: Workbench, language: "cuda" | "wgsl"): Promise<void> {
  const slider = (parameter: string, label: string, from: number, to: number, start: number): object => ({ parameter, label, from, to, step: 1, start, start_on_gpu: start });
  await bench.page.route("**/api/exercises/vector-add", async (route) => {
    const json = {
      ...((await (await route.fetch()).json()) as object),
      starters: { cuda: read("solution.cu"), wgsl: read("solution.wgsl") },
      definition: { "exercise.toml": read("exercise.toml"), "host.rhai": read("host.rhai") },
      has_pictures: true,
      application: { live: true, takes_pointer: true, sliders: [slider("a", "Gain", 0, 4, 2), slider("level", "Level", -1, 1, 1)] },
    };
    await route.fulfill({ json });
  });
  await bench.open("vector-add", language);
}

/** One picture, as a user meets it. */
export class Figure {
  readonly frame: Locator;
  readonly surface: Locator;
  readonly tip: Locator;

  constructor(bench: Workbench, name: string) {
    this.frame = bench.page.getByRole("figure", { name, exact: true });
    this.surface = this.frame.getByRole("application");
    this.tip = this.frame.locator(".picture-tip");
  }

  /** Where on the screen a share of the way across and down the axes lies. */
  async at(across: number, down: number): Promise<[number, number]> {
    await this.surface.scrollIntoViewIfNeeded();
    const box = await this.surface.evaluate((surface) => surface.querySelector('[aria-label="frame"]')?.getBoundingClientRect());
    if (box === undefined) throw new Error("The picture has no axes.");
    return [box.x + across * box.width, box.y + down * box.height];
  }

  async hover(across: number, down: number): Promise<void> {
    await this.frame.page().mouse.move(...(await this.at(across, down)));
  }

  /** Reads an element by keyboard, and leaves the cursor on it. */
  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.surface.press(key);
    await expect(this.tip).toBeVisible();
  }

  /** The red, green and blue that are painted there. */
  async colour(across: number, down: number): Promise<number[]> {
    return this.surface.locator("canvas").evaluate(
      (canvas: HTMLCanvasElement, [x, y]) => {
        const { left, top } = canvas.getBoundingClientRect();
        return [...(canvas.getContext("2d")?.getImageData(x - left, y - top, 1, 1).data.slice(0, 3) ?? [])];
      },
      await this.at(across, down),
    );
  }
}
