// Marks elements that hold no finite number. Each kind has a pattern and a sign of its own, besides its colour.

import { format } from "d3";

import { type Flaw, FLAWS } from "./data.ts";

export const LOOKS: Record<Flaw, { words: string; sign: string; fill: string; ink: string; strokes: string }> = {
  unwritten: { words: "never written", sign: "?", fill: "#c9ccd8", ink: "#5a5f75", strokes: "M-2 10 10-2M-2 2 2-2M6 10 10 6" },
  nan: { words: "NaN", sign: "×", fill: "#ff3dc8", ink: "#1c1e2b", strokes: "M0 0 8 8M8 0 0 8" },
  infinite: { words: "infinite", sign: "∞", fill: "#3df0ff", ink: "#1c1e2b", strokes: "M4 0v8M0 4h8" },
};

const TILE = 8;

/** Fills a path with a flaw's pattern. */
export function hatch(context: CanvasRenderingContext2D, flaw: Flaw, path: Path2D): void {
  const tile = new OffscreenCanvas(TILE, TILE).getContext("2d");
  if (tile === null) return;
  tile.fillStyle = LOOKS[flaw].fill;
  tile.fillRect(0, 0, TILE, TILE);
  tile.strokeStyle = LOOKS[flaw].ink;
  tile.stroke(new Path2D(LOOKS[flaw].strokes));
  context.fillStyle = context.createPattern(tile.canvas, "repeat") ?? LOOKS[flaw].fill;
  context.fill(path);
}

/** A badge, for a flaw that is too small for its pattern to show. */
export function badge(context: CanvasRenderingContext2D, flaw: Flaw, x: number, y: number): void {
  const { fill, ink, sign } = LOOKS[flaw];
  context.beginPath();
  context.arc(x, y, 6, 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: fill, strokeStyle: ink, lineWidth: 1 });
  context.fill();
  context.stroke();
  Object.assign(context, { fillStyle: ink, font: "bold 10px sans-serif", textAlign: "center", textBaseline: "middle" });
  context.fillText(sign, x, y + 0.5);
}

/** Collects the shapes of flawed elements, and paints each kind at once. */
export class FlawedShapes {
  readonly #paths = new Map<Flaw, Path2D>();

  path(flaw: Flaw): Path2D {
    const path = this.#paths.get(flaw) ?? new Path2D();
    this.#paths.set(flaw, path);
    return path;
  }

  paint(context: CanvasRenderingContext2D): void {
    for (const [flaw, path] of this.#paths) hatch(context, flaw, path);
  }
}

export function flawKeys(counts: Record<Flaw, number>): Element[] {
  return FLAWS.filter((flaw) => counts[flaw] > 0).map((flaw) => {
    const [key, swatch] = [document.createElement("span"), document.createElement("canvas")];
    Object.assign(swatch, { width: 16, height: 12 });
    const context = swatch.getContext("2d");
    if (context !== null) hatch(context, flaw, new Path2D("M0 0h16v12H0z"));
    key.className = "picture-key flawed";
    key.append(swatch, `${format(",")(counts[flaw])} ${LOOKS[flaw].words}`);
    return key;
  });
}
