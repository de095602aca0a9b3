import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";

import { answer } from "../support/answers.ts";
import { serveFiles } from "../support/file-server.ts";
import { BINARY } from "../support/server.ts";
import { expect, test as base } from "../support/test.ts";

const test = base.extend<{ folder: string; redirects: boolean }>({
  folder: ["/~teacher/gpu", { option: true }],
  redirects: [true, { option: true }],
  baseURL: async ({ folder, redirects }, use, info) => {
    await promisify(execFile)(BINARY, ["export", path.join(info.outputDir, folder)]);
    const server = await serveFiles(info.outputDir, redirects);
    await use(`${server.address}${encodeURI(folder)}/`);
    await server.stop();
  },
});

test("the exported site judges WGSL under a sub-path, and says what needs a server", async ({ bench, page, baseURL }) => {
  const faults: string[] = [];
  page.on("response", (reply) => void ((reply.status() >= 400 || reply.request().method() !== "GET") && faults.push(reply.url())));
  await page.goto("./");
  await expect(page.getByText("These need a server: running CUDA and OpenCL")).toBeVisible();
  await page.getByRole("link", { name: "Start: Vector addition" }).click();
  await expect(bench.editor).toContainText("@compute");
  await bench.run(/^Failed/);
  await bench.run(/^Passed/, answer("vector-add", "wgsl"));

  await bench.button("CUDA").click();
  await expect(page).toHaveURL(`${baseURL}exercises/vector-add?language=cuda`);
  await expect(page.getByText("Running CUDA needs a server")).toBeVisible();
  await bench.reload();
  await bench.run(/^No result.*needs a Warpschool server/);

  await page.getByRole("link", { name: "Playground" }).click();
  await bench.button("WGSL").click();
  await expect(bench.editor).toContainText("@buffer");
  await bench.run(/^Finished/);
  await page.getByRole("link", { name: "Lessons", exact: true }).click();
  await expect(page.getByText(/^1 of \d+ passed/)).toBeVisible();
  expect(faults).toEqual([]);
});

test.describe("on a server that does not redirect", () => {
  test.use({ folder: "/gpu course", redirects: false });

  test("each route opens directly, however its address ends", async ({ page }) => {
    for (const [address, heading] of [
      ["index.html", "Learn to program a GPU"],
      ["playground", "Playground"],
      ["lessons/foundations/", "Foundations"],
      ["exercises/histogram?language=wgsl", "Histogram"],
      ["exercises/histogram/index.html", "Histogram"],
    ] as const) {
      expect((await page.goto(address))?.status()).toBe(200);
      await expect(page.getByRole("heading", { level: 1 })).toContainText(heading, { ignoreCase: true });
    }
  });
});
