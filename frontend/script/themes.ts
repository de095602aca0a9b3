import { editor } from "monaco-editor/editor.js";

/** Each colour in light and in dark. They match styles/base.css. */
const TOKENS: Record<string, [string, string]> = {
  "": ["#1c1e2b", "#e3e5f0"],
  comment: ["#656a80", "#9096ad"],
  keyword: ["#5b35d5", "#b7a6ff"],
  annotation: ["#b02a6b", "#ff9ac4"],
  "variable.predefined": ["#066b8a", "#6fd3f2"],
  number: ["#a04a00", "#ffbd7a"],
  "number.hex": ["#a04a00", "#ffbd7a"],
  string: ["#15703c", "#8fdca8"],
};

const SURFACES: Record<string, [string, string]> = {
  "editor.background": ["#ffffff", "#161822"],
  "editor.lineHighlightBackground": ["#f5f5fa", "#1d202d"],
  "editor.lineHighlightBorder": ["#00000000", "#00000000"],
  "editorLineNumber.foreground": ["#70758a", "#858ba3"],
  "editorLineNumber.activeForeground": ["#1c1e2b", "#e3e5f0"],
  "editorLineNumber.dimmedForeground": ["#70758a", "#858ba3"],
  "editorWidget.background": ["#f7f7fb", "#1f2230"],
  "editorError.foreground": ["#c22839", "#ff8a94"],
};

const MODES = ["light", "dark"] as const;

function follow(): void {
  editor.setTheme(document.documentElement.dataset.theme === "dark" ? "dark" : "light");
}

/** Defines both themes, and keeps Monaco in the one that the page is in. */
export function followPageTheme(): void {
  for (const mode of [0, 1] as const) {
    editor.defineTheme(MODES[mode], {
      base: mode === 0 ? "vs" : "vs-dark",
      inherit: true,
      rules: Object.entries(TOKENS).map(([token, pair]) => ({ token, foreground: pair[mode] })),
      colors: Object.fromEntries(Object.entries(SURFACES).map(([name, pair]) => [name, pair[mode]])),
    });
  }
  new MutationObserver(follow).observe(document.documentElement, { attributeFilter: ["data-theme"] });
  follow();
}
