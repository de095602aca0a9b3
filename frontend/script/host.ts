// What the pages' wasm imports. Monaco is loaded only by a page that shows an editor.

import type { Editor, EditorEvents } from "./editor.ts";

export { mountChart } from "./charts/index.ts";
export * from "./time.ts";
export * from "./tools/index.ts";

function startWorker(file: string): Worker {
  return new Worker(new URL(file, import.meta.url), { type: "module" });
}

export function startJudge(): Worker {
  return startWorker(WORKER_FILES.judge);
}

function loadMonaco(): Promise<typeof import("./editor.ts")> {
  self.MonacoEnvironment = { globalAPI: true, getWorker: () => startWorker(WORKER_FILES.monaco) };
  return import("./editor.ts");
}

export async function createEditor(
  parent: HTMLElement,
  label: string,
  readOnly: boolean,
  changed: EditorEvents["changed"],
  moved: EditorEvents["moved"],
): Promise<Editor> {
  const { Editor } = await loadMonaco();
  return new Editor(parent, label, readOnly, { changed, moved });
}

let authoringHelp: Promise<void> | undefined;

/** Without the network there are no colours and no help for an exercise's files, and the editor works on. */
export function loadAuthoringHelp(): void {
  authoringHelp ??= Promise.all([loadMonaco(), import("./authoring/index.ts")])
    .then(([{ languages }, { register }]) => register(languages))
    .catch(() => undefined);
}
