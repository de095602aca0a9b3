// What the pages' wasm imports. Monaco is loaded only by a page that shows an editor.

import type { Editor, EditorEvents } from "./editor.ts";

export { mountChart } from "./charts/index.ts";
export * from "./tools/index.ts";

function startWorker(file: string): Worker {
  return new Worker(new URL(file, import.meta.url), { type: "module" });
}

export function startJudge(): Worker {
  return startWorker(WORKER_FILES.judge);
}

export async function createEditor(
  parent: HTMLElement,
  label: string,
  readOnly: boolean,
  changed: EditorEvents["changed"],
  moved: EditorEvents["moved"],
): Promise<Editor> {
  self.MonacoEnvironment = { globalAPI: true, getWorker: () => startWorker(WORKER_FILES.monaco) };
  const { Editor } = await import("./editor.ts");
  return new Editor(parent, label, readOnly, { changed, moved });
}
