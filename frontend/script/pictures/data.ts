// A picture as the judge sends it (api/src/picture.rs), and the numbers in it.

import { format } from "d3";

export type Span = [number, number];
export type ScaleName = "linear" | "diverging" | "log";

export interface Packed {
  name: string;
  element: "f32" | "i32" | "u32";
  shape: number[];
  steps: number[];
  whole_shape: number[];
  words: string;
}

export interface Bounds {
  horizontal: Span | null;
  vertical: Span | null;
  colour: Span | null;
  field: Span | null;
}

export interface Picture {
  kind: "image" | "heat-map" | "volume" | "line" | "bars" | "histogram" | "scatter" | "mesh" | "graph";
  title: string;
  label: string | null;
  axes: [string | null, string | null];
  series: string[];
  extent: [number, number, number, number] | null;
  scale: ScaleName;
  colours: string | null;
  log_x: boolean;
  contour: number | null;
  threshold: number | null;
  values: Packed;
  x: Packed | null;
  beside: Packed[];
  band: Packed | null;
  colour: Packed | null;
  behind: Packed | null;
  cells: Packed | null;
  flaws: Record<Flaw, number>;
}

export const FLAWS = ["unwritten", "nan", "infinite"] as const;
export type Flaw = (typeof FLAWS)[number];

/** The two NaNs that mean something. */
const UNWRITTEN = 0x7fa5a5a5;
const NOT_COMPARED = 0x7fc00bad;

const digits = format(".7~g");

export function formatValue(value: number): string {
  if (Number.isNaN(value)) return "NaN";
  if (!Number.isFinite(value)) return value > 0 ? "+∞" : "−∞";
  return Number.isInteger(value) && Math.abs(value) < 2 ** 32 ? format("d")(value) : digits(value);
}

/** An unpacked array. Indices are flat, and count the elements that were sent. */
export class Numbers {
  readonly packed: Packed;
  /** NaN where an element was never written. */
  readonly values: Float32Array | Float64Array;
  readonly #words: Uint32Array;

  constructor(packed: Packed) {
    const text = atob(packed.words);
    const bytes = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
    this.packed = packed;
    this.#words = new Uint32Array(bytes.buffer);
    const whole = (word: number): number => (word === UNWRITTEN || word === NOT_COMPARED ? NaN : packed.element === "i32" ? word | 0 : word);
    this.values = packed.element === "f32" ? new Float32Array(bytes.buffer) : Float64Array.from(this.#words, whole);
  }

  static of(packed: Packed | null): Numbers | undefined {
    return packed === null ? undefined : new Numbers(packed);
  }

  /** The length of an axis. A negative one counts from the last. */
  size(axis: number): number {
    return this.packed.shape.at(axis) ?? 1;
  }

  /** How many of the buffer's elements one of these stands for, along an axis. */
  step(axis: number): number {
    return this.packed.steps.at(axis) ?? 1;
  }

  wholeSize(axis: number): number {
    return this.packed.whole_shape.at(axis) ?? 1;
  }

  at(index: number): number {
    return this.values[index] ?? NaN;
  }

  flaw(index: number): Flaw | undefined {
    const [value, word] = [this.at(index), this.#words[index]];
    if (Number.isFinite(value) || word === NOT_COMPARED) return undefined;
    if (word === UNWRITTEN) return "unwritten";
    return Number.isNaN(value) ? "nan" : "infinite";
  }

  text(index: number): string {
    const value = this.at(index);
    if (Number.isNaN(value) && this.#words[index] === UNWRITTEN) return "never written";
    if (Number.isNaN(value) && this.#words[index] === NOT_COMPARED) return "not compared";
    return formatValue(value);
  }

  /** Where a sent element lies in the buffer, along an axis: "12", or "12–15" for a sample. */
  place(axis: number, index: number): string {
    const first = index * this.step(axis);
    const last = Math.min(first + this.step(axis), this.wholeSize(axis)) - 1;
    return last > first ? `${first}–${last}` : `${first}`;
  }
}
