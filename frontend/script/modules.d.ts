// What the bundler supplies, and the parts of Monaco that come without types.

declare module "*.css";

declare module "*.wasm" {
  const address: string;
  export default address;
}

declare module "bindings/pages.js" {
  export default function init(options: { module_or_path: URL }): Promise<unknown>;
}

declare module "bindings/classroom.js" {
  export default function init(options: { module_or_path: URL }): Promise<unknown>;
  export function start(): void;
  export class Strip {
    constructor(parent: HTMLElement, tell: (source: string) => void);
    update(json: string, isEdited: boolean): void;
    free(): void;
  }
}

declare module "bindings/worker.js" {
  export default function init(options: { module_or_path: URL }): Promise<unknown>;
  export function answer(request: string): Promise<string>;
}

declare module "monaco-editor/editor/editor.worker.js";
declare module "monaco-editor/editor/contrib/*";

declare module "monaco-editor/languages/definitions/*" {
  import type { languages } from "monaco-editor/editor.js";
  export const conf: languages.LanguageConfiguration;
  export const language: languages.IMonarchLanguage & { keywords: string[] };
}

/** The hashed file names of the two workers, which lie beside every other script. */
declare const WORKER_FILES: { judge: string; monaco: string };
