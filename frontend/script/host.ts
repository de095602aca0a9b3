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

export function saveText(download: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download }).click();
  // The browser may fetch it only once the user has chosen a folder.
  setTimeout(() => URL.revokeObjectURL(href), 600_000);
}
