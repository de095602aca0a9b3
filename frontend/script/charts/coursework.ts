// The classroom's strip in an exercise page. classroom/src/grading/strip draws it.

import type { Chart, Tell } from "./index.ts";

export async function mount(parent: HTMLElement, tell: Tell): Promise<Chart<[string, string, boolean]>> {
  const { Strip } = await import("../classroom.ts");
  const strip = new Strip(parent, tell);
  return {
    update: ([language, source, isEdited]) => strip.update(JSON.stringify({ language, source }), isEdited),
    dispose: () => strip.free(),
  };
}
