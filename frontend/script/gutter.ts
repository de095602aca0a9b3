// Breakpoints, the debugger's place and the heat strip. pages/src/editor/gutter.rs gives the data.

import { editor, KeyCode, KeyMod, Range } from "monaco-editor/editor.js";

interface Position {
  line: number | null;
  others: number[];
}

interface Heat {
  line: number;
  fraction: number;
  text: string;
}

const BREAKPOINT = "gutter-breakpoint";
/** As many as styles/profile.css has widths for. */
const HEAT_LEVELS = 10;

// While the debugger points at a line, these keys are its own.
for (const keybinding of [KeyCode.F8, KeyMod.Shift | KeyCode.F8, KeyMod.Shift | KeyCode.F10]) {
  editor.addKeybindingRule({ keybinding, command: null, when: "isDebugging" });
}

const on = (line: number, options: editor.IModelDecorationOptions): editor.IModelDeltaDecoration => ({
  range: new Range(line, 1, line, 1),
  options,
});

export class Gutter {
  readonly #view: editor.IStandaloneCodeEditor;
  readonly #position: editor.IEditorDecorationsCollection;
  readonly #heat: editor.IEditorDecorationsCollection;
  readonly #isDebugging: editor.IContextKey<boolean>;
  #listener: ((lines: Uint32Array) => void) | undefined;

  constructor(view: editor.IStandaloneCodeEditor) {
    this.#view = view;
    this.#position = view.createDecorationsCollection();
    this.#heat = view.createDecorationsCollection();
    this.#isDebugging = view.createContextKey<boolean>("isDebugging", false);
    view.onMouseDown(({ target: { type, position } }) => {
      if (position === null) return;
      if (type === editor.MouseTargetType.GUTTER_GLYPH_MARGIN) this.toggleBreakpoint(position.lineNumber);
      if (type === editor.MouseTargetType.GUTTER_LINE_DECORATIONS) view.setPosition(position);
    });
    view.onKeyDown(({ keyCode }) => {
      if (keyCode === KeyCode.F9) this.toggleBreakpoint(view.getPosition()?.lineNumber ?? 1);
    });
    view.onDidChangeModel(() => this.#tell());
    view.onDidChangeModelContent(() => this.#tell());
  }

  /** The listener hears the lines whenever they may have changed. Without one there are no breakpoints. */
  offerBreakpoints(listener?: (lines: Uint32Array) => void): void {
    this.#listener = listener;
    this.#view.updateOptions({ glyphMargin: listener !== undefined, lineNumbersMinChars: listener ? 2 : 4 });
    this.#tell();
  }

  /** They belong to the model, so each document keeps its own and they move with its text. */
  #breakpoints(): editor.IModelDecoration[] {
    const all = this.#view.getModel()?.getAllMarginDecorations() ?? [];
    return all.filter(({ options }) => options.glyphMarginClassName === BREAKPOINT);
  }

  #tell(): void {
    this.#listener?.(Uint32Array.from(new Set(this.#breakpoints().map(({ range }) => range.startLineNumber))).sort());
  }

  toggleBreakpoint(line: number): void {
    if (this.#listener === undefined) return;
    const there = this.#breakpoints().filter(({ range }) => range.startLineNumber === line);
    const stickiness = editor.TrackedRangeStickiness.NeverGrowsWhenTypingAtEdges;
    const added = there.length > 0 ? [] : [on(line, { glyphMarginClassName: BREAKPOINT, stickiness })];
    this.#view.getModel()?.deltaDecorations(there.map(({ id }) => id), added);
    this.#tell();
  }

  /** `json` is a position, or null. */
  point(json: string): void {
    const position = JSON.parse(json) as Position | null;
    this.#isDebugging.set(position !== null);
    const marks = (position?.others ?? []).map((line) =>
      on(line, { linesDecorationsClassName: "gutter-others", linesDecorationsTooltip: "Other lanes of this warp are here" }),
    );
    if (position?.line) {
      marks.push(on(position.line, { isWholeLine: true, className: "line-current", linesDecorationsClassName: "gutter-current" }));
      this.#view.revealLineInCenterIfOutsideViewport(position.line, editor.ScrollType.Immediate);
    }
    this.#position.set(marks);
    this.#makeRoom();
  }

  /** `json` is a list of heats. */
  heat(json: string): void {
    const bar = ({ line, fraction, text }: Heat): editor.IModelDeltaDecoration =>
      on(line, { linesDecorationsClassName: `heat heat-${Math.round(fraction * HEAT_LEVELS)}`, linesDecorationsTooltip: text });
    this.#heat.set((JSON.parse(json) as Heat[]).map(bar));
    this.#makeRoom();
  }

  #makeRoom(): void {
    const lineDecorationsWidth = this.#heat.length > 0 ? 46 : this.#isDebugging.get() ? 20 : 10;
    if (this.#view.getRawOptions().lineDecorationsWidth !== lineDecorationsWidth) this.#view.updateOptions({ lineDecorationsWidth });
  }
}
