// What the editor needs for an exercise's files beside kernels. It is given Monaco, so that Monaco stays one file.

import type { editor, IRange, languages as Languages, Position } from "monaco-editor/editor.js";
import * as cpp from "monaco-editor/languages/definitions/cpp/cpp.js";
import * as markdown from "monaco-editor/languages/definitions/markdown/markdown.js";
import * as rust from "monaco-editor/languages/definitions/rust/rust.js";

import { describe, keysAt, type Schema, valuesAt } from "./schema.ts";
import * as toml from "./toml.ts";

const DEFINITION = "exercise-toml";

/** Where the word at the cursor stands, in the text and among the keys. */
function locate(model: editor.ITextModel, position: Position): { word: string; range: IRange; place: toml.Place } {
  const { lineNumber, column } = position;
  const { word, startColumn, endColumn } = model.getWordAtPosition(position) ?? { word: "", startColumn: column, endColumn: column };
  const before = model.getValue().slice(0, model.getOffsetAt({ lineNumber, column: startColumn }));
  return { word, range: { startLineNumber: lineNumber, endLineNumber: lineNumber, startColumn, endColumn }, place: toml.placeAfter(before) };
}

function registerKeyHelp(languages: typeof Languages, schema: Schema): void {
  languages.registerHoverProvider(DEFINITION, {
    provideHover(model, position) {
      const { word, range, place } = locate(model, position);
      const known = place.wants === "key" || place.wants === "table" ? keysAt(schema, place.path) : valuesAt(schema, place.path);
      const value = describe(schema, known.get(word));
      return place.wants === "nothing" || value === "" ? undefined : { range, contents: [{ value }] };
    },
  });
  languages.registerCompletionItemProvider(DEFINITION, {
    triggerCharacters: ['"'],
    provideCompletionItems(model, position) {
      const { range, place } = locate(model, position);
      const { Property, EnumMember } = languages.CompletionItemKind;
      const offer = (known: Map<string, Schema>, kind: Languages.CompletionItemKind, before: string, after: string): Languages.CompletionItem[] =>
        [...known].map(([label, own]) => ({ label, kind, range, insertText: before + label + after, documentation: { value: describe(schema, own) } }));
      const suggestions = {
        key: () => offer(keysAt(schema, place.path), Property, "", " = "),
        table: () => offer(keysAt(schema, place.path), Property, "", ""),
        value: () => offer(valuesAt(schema, place.path), EnumMember, '"', '"'),
        text: () => offer(valuesAt(schema, place.path), EnumMember, "", ""),
        nothing: () => [],
      };
      return { suggestions: suggestions[place.wants]() };
    },
  });
}

export async function register(languages: typeof Languages): Promise<void> {
  // Rhai is written much as Rust is.
  for (const [id, { language, conf }] of Object.entries({ cpp, markdown, rhai: rust, toml, [DEFINITION]: toml })) {
    languages.register({ id });
    languages.setMonarchTokensProvider(id, language);
    languages.setLanguageConfiguration(id, conf);
  }
  const reply = await fetch("/api/exercise-schema");
  registerKeyHelp(languages, (await reply.json()) as Schema);
}
