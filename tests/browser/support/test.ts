import { expect, test as base } from "@playwright/test";

import { Workbench } from "./workbench.ts";

export { expect };

/** Every test also fails on an uncaught error in the page, and on any request to another site. */
export const test = base.extend<{ bench: Workbench }>({
  baseURL: process.env.TEST_SERVER_ADDRESS,
  bench: async ({ page, baseURL }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (/panicked|Content Security Policy/.test(message.text())) faults.push(message.text());
    });
    page.on("request", (request) => {
      if (!request.url().startsWith(baseURL ?? "")) faults.push(`requested ${request.url()}`);
    });
    await use(new Workbench(page));
    expect(faults).toEqual([]);
  },
});
