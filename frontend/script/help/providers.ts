// Completion and hover help. Their table is fetched when it is first needed.

import { type editor, languages, type Position, Range } from "monaco-editor/editor.js";

import { SCRIPT_OPENING } from "../grammars.ts";
import type { BuiltIn } from "./lookup.ts";

type Language = "cuda" | "opencl" | "wgsl";

/** The code's own names are gathered from this many lines on either side of the cursor. */
const NEARBY_LINES = 1000;

function isInScript(model: editor.ITextModel, position: Position): boolean {
  const before = model.getValueInRange(new Range(1, 1, position.lineNumber, position.column));
  const opening = before.search(SCRIPT_OPENING);
  return opening >= 0 && !before.includes("*/", opening);
}

/** The built-ins that a word may be, given what stands before it on its line. A member or a comment is none. */
async function candidates(language: Language, model: editor.ITextModel, position: Position): Promise<Map<string, BuiltIn>> {
  const start = model.getWordUntilPosition(position).startColumn;
  if (/\/\/|(?<!\.)\.$/.test(model.getLineContent(position.lineNumber).slice(0, start - 1))) return new Map();
  const dialect = isInScript(model, position) ? "script" : language;
  // Without the network there is no help, and the editor works on.
  const table = await import("./lookup.ts").catch(() => undefined);
  return table?.BUILT_INS[dialect] ?? new Map();
}

/** Monaco offers these by itself only where no provider has anything to offer. */
function ownNames(model: editor.ITextModel, { lineNumber }: Position): Set<string> {
  const text = model.getValueInRange(new Range(lineNumber - NEARBY_LINES, 1, lineNumber + NEARBY_LINES, 1));
  return new Set(text.replace(/\/\/.*/g, "").match(/\b[A-Za-z_]\w*/g));
}

async function complete(language: Language, model: editor.ITextModel, position: Position): Promise<languages.CompletionList> {
  const { Function, Keyword, Text } = languages.CompletionItemKind;
  const { word, startColumn, endColumn } = model.getWordUntilPosition(position);
  const range = new Range(position.lineNumber, startColumn, position.lineNumber, endColumn);
  const names = ownNames(model, position);
  const builtIns = await candidates(language, model, position);
  const own = [...names].filter((name) => name !== word && !builtIns.has(name));
  const suggestions = [
    ...own.map((name) => ({ label: name, kind: Text, insertText: name, range })),
    ...[...builtIns].map(([name, { what, isFunction, markdown }]) => ({
      label: { label: name, description: what },
      kind: isFunction ? Function : Keyword,
      documentation: { value: markdown },
      insertText: name,
      range,
    })),
  ];
  return { suggestions };
}

async function explain(language: Language, model: editor.ITextModel, position: Position): Promise<languages.Hover | undefined> {
  const word = model.getWordAtPosition(position);
  if (word === null) return undefined;
  const builtIn = (await candidates(language, model, position)).get(word.word);
  const range = new Range(position.lineNumber, word.startColumn, position.lineNumber, word.endColumn);
  return builtIn && { range, contents: [{ value: builtIn.markdown }] };
}

export function registerHelp(): void {
  for (const language of ["cuda", "opencl", "wgsl"] as const) {
    languages.registerCompletionItemProvider(language, {
      provideCompletionItems: (model, position) => complete(language, model, position),
    });
    languages.registerHoverProvider(language, { provideHover: (model, position) => explain(language, model, position) });
  }
}
