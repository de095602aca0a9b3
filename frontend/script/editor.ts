// Monaco behind the few calls that the pages need. pages/src/editor/monaco.rs declares the same calls.

import { editor, KeyCode, KeyMod, MarkerSeverity, Range } from "monaco-editor/editor.js";

import "./features.ts";
import { registerGrammars } from "./grammars.ts";
import { Gutter } from "./gutter.ts";
import { registerHelp } from "./help/providers.ts";
import { followPageTheme } from "./themes.ts";

export { languages } from "monaco-editor/editor.js";

export interface EditorEvents {
  /** The user changed the text. */
  changed: (text: string) => void;
  /** The cursor moved to this line. */
  moved: (line: number) => void;
}

/** Columns count characters, and a mark without them covers its line. */
interface Mark {
  is_error: boolean;
  message: string;
  line: number;
  columns: { start: number; end_line: number; end: number } | null;
}

interface Document {
  model: editor.ITextModel;
  view: editor.ICodeEditorViewState | null;
}

const FONT = "JetBrains Mono Variable";
const HOLDS_PROSE = /markdown|toml/;

registerGrammars();
registerHelp();
followPageTheme();
// The page gives Ctrl+Enter to Run.
editor.addKeybindingRule({ keybinding: KeyMod.CtrlCmd | KeyCode.Enter, command: "-editor.action.insertLineAfter" });
void document.fonts.load(`14px "${FONT}"`).then(editor.remeasureFonts, editor.remeasureFonts);

/** Monaco counts UTF-16 units where compilers count characters. */
function unitColumn(model: editor.ITextModel, line: number, column: number): number {
  const start = model.getLineContent(line).slice(0, 2 * column);
  return [...start].slice(0, column - 1).join("").length + 1;
}

function markedRange(model: editor.ITextModel, { line, columns }: Mark): Range {
  const clamp = (number: number): number => Math.min(Math.max(number, 1), model.getLineCount());
  const first = clamp(line);
  if (columns === null) {
    return new Range(first, model.getLineFirstNonWhitespaceColumn(first) || 1, first, model.getLineMaxColumn(first));
  }
  const last = clamp(columns.end_line);
  return new Range(first, unitColumn(model, first, columns.start), last, unitColumn(model, last, columns.end));
}

export class Editor {
  readonly gutter: Gutter;
  readonly #view: editor.IStandaloneCodeEditor;
  readonly #highlights: editor.IEditorDecorationsCollection;
  readonly #tints: editor.IEditorDecorationsCollection;
  /** Each keeps its undo history and its cursor while another is shown. */
  readonly #documents = new Map<string, Document>();
  #shown: Document | undefined;
  #isSettingText = false;

  constructor(parent: HTMLElement, label: string, readOnly: boolean, events: EditorEvents) {
    this.#view = editor.create(parent, {
      model: null,
      readOnly,
      ariaLabel: `${label}. Press Escape, then Tab, to leave.`,
      automaticLayout: true,
      editContext: false,
      fixedOverflowWidgets: true,
      fontFamily: `"${FONT}", ui-monospace, monospace`,
      fontSize: 14,
      lineHeight: 22,
      lineNumbersMinChars: 4,
      minimap: { enabled: false },
      overviewRulerBorder: false,
      hideCursorInOverviewRuler: true,
      padding: { top: 12, bottom: 12 },
      scrollBeyondLastLine: false,
      scrollbar: { alwaysConsumeMouseWheel: false, useShadows: false },
      // Enter starts a line, even while a word is on offer.
      acceptSuggestionOnEnter: "off",
    });
    this.gutter = new Gutter(this.#view);
    this.#highlights = this.#view.createDecorationsCollection();
    this.#tints = this.#view.createDecorationsCollection();
    this.#view.onDidChangeModelContent(() => {
      if (!this.#isSettingText) events.changed(this.#view.getValue());
    });
    this.#view.onDidChangeCursorPosition((event) => events.moved(event.position.lineNumber));
    this.#view.onKeyDown((event) => {
      if (event.keyCode === KeyCode.Escape) this.#view.updateOptions({ tabFocusMode: true });
      else if (event.keyCode !== KeyCode.Tab && event.keyCode !== KeyCode.Shift) this.#keepTab();
    });
    this.#view.onDidBlurEditorText(() => this.#keepTab());
  }

  #keepTab(): void {
    if (this.#view.getRawOptions().tabFocusMode) this.#view.updateOptions({ tabFocusMode: false });
  }

  /** Shows the document of this name, with this text. Undo takes back a change of its text. */
  show(name: string, grammar: string, text: string): void {
    const document = this.#documents.get(name) ?? { model: editor.createModel(text, grammar), view: null };
    this.#documents.set(name, document);
    if (document !== this.#shown) {
      if (this.#shown) this.#shown.view = this.#view.saveViewState();
      this.#shown = document;
      this.#view.setModel(document.model);
      this.#view.updateOptions({ wordWrap: HOLDS_PROSE.test(grammar) ? "on" : "off", wrappingIndent: "indent" });
      this.#view.restoreViewState(document.view);
    }
    const { model } = document;
    if (model.getValue() === text) return;
    this.#isSettingText = true;
    model.pushStackElement();
    model.pushEditOperations(this.#view.getSelections(), [{ range: model.getFullModelRange(), text }], () => null);
    model.pushStackElement();
    this.#view.setPosition({ lineNumber: 1, column: 1 });
    this.#isSettingText = false;
  }

  /** Underlines the shown document. `json` is a list of marks. */
  mark(json: string): void {
    const model = this.#view.getModel();
    if (model === null) return;
    const markers = (JSON.parse(json) as Mark[]).map((mark) => ({
      ...markedRange(model, mark),
      message: mark.message,
      severity: mark.is_error ? MarkerSeverity.Error : MarkerSeverity.Warning,
    }));
    editor.setModelMarkers(model, "warpschool", markers);
    this.#tints.set(
      markers.map(({ startLineNumber, severity }) => ({
        range: new Range(startLineNumber, 1, startLineNumber, 1),
        options: { linesDecorationsClassName: severity === MarkerSeverity.Error ? "line-error" : "line-warning" },
      })),
    );
  }

  /** Shades these lines and scrolls to the first. */
  highlight(lines: Uint32Array): void {
    const options = { isWholeLine: true, className: "line-tied" };
    this.#highlights.set([...lines].map((line) => ({ range: new Range(line, 1, line, 1), options })));
    if (lines[0] !== undefined) this.#view.revealLineInCenterIfOutsideViewport(lines[0]);
  }

  goTo(line: number, column: number): void {
    const model = this.#view.getModel();
    if (model === null) return;
    const lineNumber = Math.min(Math.max(line, 1), model.getLineCount());
    const start = model.getLineFirstNonWhitespaceColumn(lineNumber);
    this.#view.setPosition({ lineNumber, column: Math.max(start, unitColumn(model, lineNumber, column)) });
    this.#view.revealLineInCenterIfOutsideViewport(lineNumber);
    this.#view.getContainerDomNode().scrollIntoView({ block: "nearest" });
    this.#view.focus();
  }

  dispose(): void {
    this.#view.dispose();
    for (const { model } of this.#documents.values()) model.dispose();
  }
}
