import { expect, type Locator, type Page, type Worker } from "@playwright/test";

import type { Language } from "./answers.ts";

interface Model {
  getValue: () => string;
  setValue: (text: string) => void;
  uri: unknown;
}

interface Marker {
  startLineNumber: number;
  startColumn: number;
  message: string;
}

/** As much of Monaco's global as the tests use. The first editor holds the user's code. */
declare const monaco: {
  editor: {
    getEditors: () => [{ getModel: () => Model; getPosition: () => { lineNumber: number } }];
    getModelMarkers: (filter: { resource: unknown }) => Marker[];
  };
};

/** In the page. */
export function readCode(): string {
  return monaco.editor.getEditors()[0].getModel().getValue();
}

/** In the page. */
export function writeCode(text: string): void {
  monaco.editor.getEditors()[0].getModel().setValue(text);
}

/** A page with an editor and a Run button. */
export class Workbench {
  readonly page: Page;
  readonly status: Locator;
  readonly result: Locator;
  readonly editor: Locator;

  constructor(page: Page) {
    this.page = page;
    this.status = page.getByRole("status");
    this.result = page.getByRole("region", { name: "Result" });
    this.editor = page.getByRole("region", { name: "Your code" }).locator(".view-lines");
  }

  async open(exercise: string, language: Language): Promise<void> {
    await this.visit(`/exercises/${exercise}?language=${language}`);
  }

  async visit(address: string): Promise<void> {
    await this.page.goto(address);
    await this.editor.waitFor();
  }

  async reload(): Promise<void> {
    await this.visit(this.page.url());
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  section(name: string): Locator {
    return this.result.getByRole("region", { name, exact: true });
  }

  code(): Promise<string> {
    return this.page.evaluate(readCode);
  }

  async write(code: string): Promise<void> {
    await this.page.evaluate(writeCode, code);
  }

  /** Types at the very start of the code. */
  async type(text: string): Promise<void> {
    await this.editor.click();
    await this.page.keyboard.press("Control+Home");
    await this.page.keyboard.type(text);
  }

  /** Runs this code, or what the editor holds, and waits for the status. */
  async run(status: RegExp, code?: string): Promise<void> {
    if (code !== undefined) await this.write(code);
    await this.button("Run").click();
    await expect(this.status).toHaveText(status);
  }

  cursorLine(): Promise<number> {
    return this.page.evaluate(() => monaco.editor.getEditors()[0].getPosition().lineNumber);
  }

  underlines(): Promise<{ line: number; column: number; message: string }[]> {
    return this.page.evaluate(() =>
      monaco.editor
        .getModelMarkers({ resource: monaco.editor.getEditors()[0].getModel().uri })
        .map((marker) => ({ line: marker.startLineNumber, column: marker.startColumn, message: marker.message })),
    );
  }

  /** The Web Worker that runs kernels. */
  async worker(): Promise<Worker> {
    const isJudge = (worker: Worker): boolean => worker.url().includes("/worker-");
    return this.page.workers().findLast(isJudge) ?? (await this.page.waitForEvent("worker", isJudge));
  }
}
