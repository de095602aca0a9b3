// TOML as the editor needs it: colours, and which key the cursor is at in a file that is still being typed.

import type { languages } from "monaco-editor/editor.js";

export const conf: languages.LanguageConfiguration = {
  comments: { lineComment: "#" },
  brackets: [["[", "]"], ["{", "}"]],
  autoClosingPairs: [{ open: "[", close: "]" }, { open: "{", close: "}" }, { open: '"', close: '"', notIn: ["string"] }],
  wordPattern: /[\w-]+/g,
};

export const language: languages.IMonarchLanguage = {
  tokenizer: {
    root: [
      [/#.*/, "comment"],
      [/^\[\[?[A-Za-z_][\w.-]*\]\]?/, "keyword"],
      [/("""|''')/, "string", "@long.$1"],
      [/"(?:[^"\\]|\\.)*"?|'[^']*'?/, "string"],
      [/[\w-]+(?=\s*=)/, "variable.predefined"],
      [/true\b|false\b|[-+]?\d[\w.+-]*/, "number"],
      [/[{}[\]]/, "@brackets"],
    ],
    long: [
      [/"""|'''/, { cases: { "$#==$S2": { token: "string", next: "@pop" }, "@default": "string" } }],
      [/\\.|[^"'\\]+|./, "string"],
    ],
  },
};

export interface Place {
  /** The keys that lead here. Lists add none. */
  path: string[];
  /** `text` is within a string, and `table` within a table's header. */
  wants: "key" | "table" | "value" | "text" | "nothing";
}

interface Scope {
  path: string[];
  isList: boolean;
  /** The parts of the key that is being read. */
  key: string[];
  isInValue: boolean;
}

const TOKEN = /#.*|"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?|[\w-]+|[^ \t\r]/g;
const CLOSED_STRING = /^(?:"""[^]*"""|'''[^]*'''|"(?:[^"\\]|\\.)*"|'[^']*')$/;

export function placeAfter(text: string): Place {
  const open = (path: string[], isList: boolean): Scope => ({ path, isList, key: [], isInValue: isList });
  const outer: Scope[] = [];
  let scope = open([], false);
  let isInHeader = false;
  let last = "";
  for (const [token] of text.matchAll(TOKEN)) {
    last = token;
    if (token === "\n" && outer.length === 0) {
      scope = open(isInHeader ? scope.key : scope.path, false);
      isInHeader = false;
    } else if (token === "[" && outer.length === 0 && !scope.isInValue) {
      isInHeader = true;
    } else if (token === "[" || token === "{") {
      outer.push(scope);
      scope = open([...scope.path, ...scope.key], token === "[");
    } else if (token === "]" || token === "}") {
      scope = outer.pop() ?? scope;
    } else if (token === ",") {
      scope = open(scope.path, scope.isList);
    } else if (token === "=") {
      scope.isInValue = true;
    } else if (!scope.isInValue && /^[\w"'-]/.test(token)) {
      scope.key.push(token.replace(/["']/g, ""));
    }
  }
  const path = isInHeader ? scope.key : [...scope.path, ...scope.key];
  if (last.startsWith("#")) return { path, wants: "nothing" };
  if (isInHeader) return { path, wants: "table" };
  if (!scope.isInValue) return { path, wants: "key" };
  return { path, wants: /^["']/.test(last) && !CLOSED_STRING.test(last) ? "text" : "value" };
}
