// What every kind of picture is drawn on. Plot draws the axes, the legend and light marks. Dense marks go on a
// canvas beneath, through Plot's scales, which is quick enough for an animation.

import * as Plot from "@observablehq/plot";
import { format, ticks } from "d3";

import type { Bounds, Picture, Span } from "./data.ts";
import { flawKeys } from "./flaws.ts";

/** What the page asks to see. */
export interface Scene {
  picture: Picture;
  /** In an animation, these hold for all its frames. */
  bounds: Bounds;
  slice: number;
  /** A thumbnail: no axes, legend or cursor. */
  is_bare: boolean;
  takes_pointer: boolean;
}

export interface Area {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** One element under the cursor. The first line of its text says where it is. */
export interface Reading {
  x: number;
  y: number;
  size?: [number, number];
  lines: string[];
}

/** The elements that the cursor can rest on, numbered row by row. */
export interface Probe {
  columns: number;
  rows: number;
  /** The next row lies above. */
  rowsRise?: boolean;
  nearest: (x: number, y: number) => number | undefined;
  read: (index: number) => Reading;
}

export interface Axis {
  domain: Span;
  label?: string | null | undefined;
  isLog?: boolean;
  /** It counts things, so its ticks are whole. */
  isWhole?: boolean;
  /** It may grow to round ends. */
  isLoose?: boolean;
}

export interface Layout {
  x: Axis;
  y: Axis;
  legend?: Element[];
  marks?: Plot.Markish[];
  /** Width over height. Without it the picture fills its room. */
  aspect?: number | undefined;
  hasGrid?: boolean;
  hasAxes?: boolean;
}

export interface Scales {
  x: (value: number) => number;
  y: (value: number) => number;
}

const [plain, short, tiny] = [format(".7~g"), format(".5~s"), format(".3~e")];

export function formatTick(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e12 || (size > 0 && size < 1e-3)) return tiny(value);
  return size >= 1e4 ? short(value) : plain(value);
}

/** A span that a scale can use, even where the values are all alike or none is finite. */
export function usable(span: Span | null | undefined, isLog = false): Span {
  if (!span || (isLog && span[1] <= 0)) return isLog ? [0.1, 10] : [0, 1];
  const [low, high] = span;
  if (isLog) return low === high ? [low / 10, high * 10] : [low > 0 ? low : high * 1e-6, high];
  const room = Math.abs(low) / 10 || 1;
  return low === high ? [low - room, high + room] : span;
}

function scaleOptions(axis: Axis, length: number, spacing: number): Plot.ScaleOptions {
  const count = Math.max(2, Math.floor(length / spacing));
  const isWhole = axis.isWhole === true && axis.isLog !== true;
  return {
    type: axis.isLog ? "log" : "linear",
    domain: axis.domain,
    nice: axis.isLoose === true && axis.isLog !== true,
    label: axis.label ?? null,
    labelArrow: "none",
    ticks: isWhole ? ticks(...axis.domain, count).filter(Number.isInteger) : count,
    tickFormat: formatTick,
    tickSize: 4,
  };
}

export class Sheet {
  readonly surface = document.createElement("div");
  readonly context: CanvasRenderingContext2D;
  area: Area = { left: 0, top: 0, width: 0, height: 0 };
  readonly #root: HTMLElement;
  readonly #canvas = document.createElement("canvas");
  readonly #plot = document.createElement("div");
  readonly #legend = document.createElement("div");
  readonly #kept = new Map<string, { key: string; value: unknown }>();

  constructor(root: HTMLElement) {
    const context = this.#canvas.getContext("2d");
    if (context === null) throw new Error("The browser has no 2D canvas.");
    this.context = context;
    this.#root = root;
    this.surface.className = "picture-surface";
    this.#legend.className = "picture-legend";
    this.#plot.ariaHidden = "true";
    this.surface.append(this.#canvas, this.#plot);
    root.append(this.surface, this.#legend);
  }

  get width(): number {
    return this.#root.clientWidth;
  }

  /** A token of styles/base.css, as a colour that a canvas takes. */
  token(name: string): string {
    this.#canvas.style.color = `var(--${name})`;
    return getComputedStyle(this.#canvas).color;
  }

  /** What `make` gave last time, if `inputs` are as they were. */
  keep<T>(slot: string, inputs: unknown, make: () => T): T {
    const key = JSON.stringify(inputs);
    if (this.#kept.get(slot)?.key !== key) this.#kept.set(slot, { key, value: make() });
    return this.#kept.get(slot)?.value as T;
  }

  /** Draws the axes and the legend, and clears the canvas. */
  lay({ picture, is_bare }: Scene, layout: Layout): Scales {
    const { x, y, aspect, marks = [] } = layout;
    this.#legend.replaceChildren(...(is_bare ? [] : [...(layout.legend ?? []), ...flawKeys(picture.flaws)]));
    const hasAxes = !is_bare && layout.hasAxes !== false;
    const longest = Math.max(2, ...ticks(...y.domain, 6).map((tick) => formatTick(tick).length));
    const [left, right, top, bottom] = hasAxes ? [16 + 6.6 * (y.isLog ? 5 : longest), 14, y.label ? 24 : 8, x.label ? 38 : 22] : [0, 0, 0, 0];
    let width = Math.max(24, this.width - left - right);
    let height = Math.max(24, this.#root.clientHeight - this.#legend.offsetHeight - top - bottom);
    if (aspect !== undefined) [width, height] = [Math.min(width, height * aspect), Math.min(height, width / aspect)];
    this.area = { left: Math.round(left), top, width: Math.floor(width), height: Math.floor(height) };

    const options: Plot.PlotOptions = {
      width: this.area.left + this.area.width + right,
      height: top + this.area.height + bottom,
      marginLeft: this.area.left,
      marginRight: right,
      marginTop: top,
      marginBottom: bottom,
      axis: hasAxes ? undefined : null,
      grid: hasAxes && layout.hasGrid === true,
      style: { font: "11px var(--sans)", overflow: "visible" },
      x: { ...scaleOptions(x, width, 72), labelAnchor: "center" },
      y: scaleOptions(y, height, 44),
    };
    const draw = (): ReturnType<typeof Plot.plot> =>
      Plot.plot({ ...options, marks: [layout.hasAxes === false ? null : Plot.frame({ stroke: "var(--edge)" }), ...marks] });
    const plot = marks.length > 0 ? draw() : this.keep("axes", options, draw);
    if (this.#plot.firstChild !== plot) this.#plot.replaceChildren(plot);
    this.#clear(options.width ?? 0, options.height ?? 0);
    const [across, up] = [plot.scale("x"), plot.scale("y")];
    return { x: (value) => Number(across?.apply(value)), y: (value) => Number(up?.apply(value)) };
  }

  /** Paints within the axes, or at most `spill` pixels beyond. */
  paint(spill: number, paint: (context: CanvasRenderingContext2D) => void): void {
    const { left, top, width, height } = this.area;
    this.context.save();
    this.context.beginPath();
    this.context.rect(left - spill, top - spill, width + 2 * spill, height + 2 * spill);
    this.context.clip();
    paint(this.context);
    this.context.restore();
  }

  #clear(width: number, height: number): void {
    Object.assign(this.#canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(this.#canvas.style, { width: `${width}px`, height: `${height}px` });
    this.context.scale(devicePixelRatio, devicePixelRatio);
  }
}
