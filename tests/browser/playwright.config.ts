import { defineConfig } from "@playwright/test";

import { launchOptions } from "./support/chromium.ts";

export default defineConfig({
  testDir: "specs",
  globalSetup: "./support/global-setup.ts",
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  // Generous, since a busy machine must not fail a test. `./x bench latency` measures speed.
  timeout: 120_000,
  expect: { timeout: 30_000 },
  // The tests' courses are in Tokyo, and their readers must be elsewhere.
  use: { viewport: { width: 1280, height: 720 }, timezoneId: "UTC", screenshot: "only-on-failure" },
  projects: [
    { name: "no WebGPU", testIgnore: ["course.spec.ts", "webgpu.spec.ts"], use: { launchOptions: launchOptions(false) } },
    { name: "WebGPU", testMatch: ["course.spec.ts", "verdicts.spec.ts", "webgpu.spec.ts"], use: { launchOptions: launchOptions(true) } },
  ],
});
