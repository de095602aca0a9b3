// Runs each lesson's application with its model solution, and saves screenshots of it and of the chapter.
// Usage: npm run applications -- [ID…] --out DIR [--webgpu] [--dark] [--cases]
//   ID        A lesson, or one exercise. Without any, every lesson.
//   --webgpu  Run WGSL on WebGPU, live where the application is.
//   --cases   Also save the pictures of every exercise's first case.

import path from "node:path";
import { parseArgs } from "node:util";

import { chromium, expect as quickly } from "@playwright/test";

import { answer, type Language } from "./support/answers.ts";
import { launchOptions } from "./support/chromium.ts";
import { startServer } from "./support/server.ts";
import { Workbench } from "./support/workbench.ts";

const PATIENCE_MS = 300_000;
const LIVE_MS = 4000;
const expect = quickly.configure({ timeout: PATIENCE_MS });

interface Entry {
  id: string;
  languages: Language[];
}

const flag = { type: "boolean", default: false } as const;
const { values, positionals: ids } = parseArgs({ allowPositionals: true, options: { out: { type: "string" }, webgpu: flag, dark: flag, cases: flag } });
if (values.out === undefined) throw new Error("Name a folder for the screenshots with --out.");
// npm runs a script in its package's folder.
const out = path.resolve(process.env.INIT_CWD ?? "", values.out);

const server = await startServer();
const browser = await chromium.launch(launchOptions(values.webgpu));
const page = await browser.newPage({ baseURL: server.address, viewport: { width: 1440, height: 900 }, colorScheme: values.dark ? "dark" : "light" });
page.setDefaultTimeout(PATIENCE_MS);
page.on("pageerror", (error) => fail(page.url(), error.stack));
const bench = new Workbench(page);
const dialog = page.getByRole("dialog");

function fail(what: string, why: unknown): void {
  console.error(`${what}: ${String(why)}`);
  process.exitCode = 1;
}

async function get<T>(address: string): Promise<T> {
  return (await page.request.get(address)).json() as Promise<T>;
}

async function save(name: string, fullPage = false): Promise<void> {
  await expect(page.locator(".picture-frame:visible:not(:has(svg))")).toHaveCount(0);
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
  await page.screenshot({ path: path.join(out, `${name}.png`), fullPage });
}

async function enter({ id, languages }: Entry, mustPass: boolean): Promise<void> {
  const language = languages.includes("wgsl") ? "wgsl" : "cuda";
  await bench.open(id, language);
  await bench.write(answer(id, language));
  if (!mustPass) return;
  await bench.button("Run").click();
  await expect(bench.status).toHaveText(/^Passed|^Failed|^No result/);
  await quickly(bench.status).toHaveText(/^Passed/);
}

async function showCase(entry: Entry): Promise<void> {
  await enter(entry, true);
  await bench.button("See the pictures").click();
  await dialog.locator(".picture").first().waitFor();
  await save(`${entry.id}-case`);
}

async function showApplication(entry: Entry, isLive: boolean): Promise<void> {
  await enter(entry, values.webgpu);
  await page.getByRole("tab", { name: "Application" }).click();
  await bench.button("Enlarge").click();
  if (values.webgpu) await expect(bench.button("WebGPU")).toHaveAttribute("aria-pressed", "true");
  const started = performance.now();
  await bench.button("Start the application").click();
  if (isLive) await stir();
  else await expect(dialog.getByText(/^Running|^Your kernels drive/)).toHaveCount(0);
  const state = await dialog.locator(".note").first().innerText();
  const line = `${state} (${((performance.now() - started) / 1000).toFixed(1)} s)`;
  if (/^Ran on|^Live on/.test(state)) console.log(`${entry.id}: ${line}`);
  else fail(entry.id, line);
  await save(`${entry.id}-application`);
  for (const flaw of await dialog.locator(".flawed").allInnerTexts()) fail(entry.id, `a picture of the last frame has ${flaw}`);

  const frame = page.getByRole("slider", { name: "Frame" });
  if (!(await frame.isVisible())) return;
  await frame.fill(String(Math.ceil(Number(await frame.getAttribute("max")) / 3)));
  await save(`${entry.id}-application-earlier`);
}

/** Drags the pointer round a circle in the first picture. */
async function stir(): Promise<void> {
  const box = await dialog.getByRole("application").first().boundingBox();
  if (box === null) return;
  const start = performance.now();
  for (let share = 0; share < 1; share = (performance.now() - start) / LIVE_MS) {
    const [across, down] = [Math.cos(2 * Math.PI * share), Math.sin(2 * Math.PI * share)];
    await page.mouse.move(box.x + box.width * (0.5 + across / 4), box.y + box.height * (0.5 + down / 4));
    if (share === 0) await page.mouse.down();
  }
  await page.mouse.up();
  await page.mouse.move(0, 0);
}

try {
  const { lessons } = await get<{ lessons: { id: string; exercises: Entry[] }[] }>("/api/catalogue");
  const known = lessons.flatMap((lesson) => [lesson, ...lesson.exercises]).map(({ id }) => id);
  for (const id of ids.filter((id) => !known.includes(id))) fail(id, "no lesson or exercise has this id");
  for (const lesson of lessons) {
    const isWhole = ids.length === 0 || ids.includes(lesson.id);
    if (isWhole) {
      await page.goto(`/lessons/${lesson.id}`);
      await page.getByRole("heading", { level: 1 }).waitFor();
      await save(`${lesson.id}-chapter`, true);
    }
    for (const entry of lesson.exercises.filter(({ id }) => isWhole || ids.includes(id))) {
      const view = await get<{ has_pictures: boolean; application: { live: boolean } | null }>(`/api/exercises/${entry.id}`);
      try {
        if (view.application !== null) await showApplication(entry, values.webgpu && view.application.live);
        if (view.has_pictures && (values.cases || !isWhole)) await showCase(entry);
      } catch (error) {
        fail(entry.id, error);
      }
    }
  }
} finally {
  await browser.close();
  await server.stop();
}
