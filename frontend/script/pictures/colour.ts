// Colour scales, all perceptually uniform, and the legends that explain colours and symbols.

import * as Plot from "@observablehq/plot";
import * as d3 from "d3";

import type { Numbers, Picture, ScaleName, Span } from "./data.ts";
import { formatTick, type Sheet, usable } from "./sheet.ts";

const SHADES = 256;

const SCHEMES: Record<string, (share: number) => string> = {
  viridis: d3.interpolateViridis,
  inferno: d3.interpolateInferno,
  magma: d3.interpolateMagma,
  cividis: d3.interpolateCividis,
  grey: d3.interpolateRgb("black", "white"),
  diverging: (share) => d3.interpolateRdBu(1 - share),
};

/** These stand out from both themes' surfaces. */
export const SERIES_COLOURS = ["#6a62f0", "#e8710a", "#12a085", "#e0457b", "#2f9fe0", "#a9820a", "#a463f2", "#7c8497", "#5da130", "#c2553f"];

export function seriesColour(index: number, count: number): string {
  return count <= SERIES_COLOURS.length ? (SERIES_COLOURS[index] ?? "") : d3.interpolateViridis(0.15 + (0.7 * index) / (count - 1));
}

export interface Colouring {
  css: (value: number) => string;
  legend: Element[];
}

export interface Ramp extends Colouring {
  /** As the four bytes of a pixel. */
  pixel: (value: number) => number;
}

export function ramp(sheet: Sheet, slot: string, span: Span | null, scale: ScaleName, scheme: string | null, label: string): Ramp {
  const width = Math.round(Math.max(120, Math.min(280, sheet.width - 40)));
  return sheet.keep(slot, [span, scale, scheme, label, width], () => {
    const reach = Math.max(...(span ?? [1]).map(Math.abs)) || 1;
    const domain: Span = scale === "diverging" ? [-reach, reach] : usable(span, scale === "log");
    const interpolate = SCHEMES[scale === "diverging" ? scale : (scheme ?? "viridis")] ?? d3.interpolateViridis;
    const shades = d3.quantize(interpolate, SHADES);
    const bytes = shades.map((shade) => d3.rgb(shade)).flatMap(({ r, g, b }) => [r, g, b, 255]);
    const pixels = new Uint32Array(Uint8ClampedArray.from(bytes).buffer);
    const warp = scale === "log" ? (value: number): number => Math.log(Math.max(value, Number.MIN_VALUE)) : Number;
    const [low, high] = [warp(domain[0]), warp(domain[1])];
    const shade = (value: number): number => Math.max(0, Math.min(SHADES - 1, Math.floor((SHADES * (warp(value) - low)) / (high - low))));
    const legend = Plot.legend({
      color: { type: scale === "log" ? "log" : "linear", domain, interpolate, label },
      width,
      height: 42,
      marginTop: 16,
      marginLeft: 12,
      marginRight: 12,
      marginBottom: 17,
      tickSize: 3,
      ticks: Math.floor(width / 64),
      tickFormat: formatTick,
      style: { font: "11px var(--sans)" },
    });
    legend.role = "img";
    legend.ariaLabel = `Colour scale of ${label}, from ${formatTick(domain[0])} to ${formatTick(domain[1])}`;
    return { css: (value) => shades[shade(value)] ?? "transparent", pixel: (value) => pixels[shade(value)] ?? 0, legend: [legend] };
  });
}

/** For the `colour` buffer. A few small whole numbers are classes, not amounts. */
export function markColours(sheet: Sheet, picture: Picture, colour: Numbers, span: Span | null): Colouring {
  const { element, name } = colour.packed;
  const [low, high] = span ?? [0, 0];
  if (element !== "f32" && high - low < SERIES_COLOURS.length) {
    const css = (value: number): string => SERIES_COLOURS[value - Math.ceil(low)] ?? "grey";
    return { css, legend: d3.range(Math.ceil(low), high + 1).map((value) => symbolKey(`${name} ${value}`, css(value), d3.symbolCircle)) };
  }
  // A heat map behind the marks takes the picture's scale and label.
  if (picture.behind !== null) return ramp(sheet, "marks", span, "linear", picture.colours === "magma" ? "viridis" : "magma", name);
  return ramp(sheet, "marks", span, picture.scale, picture.colours, picture.label ?? name);
}

function key(text: string, shape: Record<string, string>): Element {
  const entry = d3.create("span").classed("picture-key", true);
  const path = entry.append("svg").attr("viewBox", "-10 -6 20 12").attr("width", 20).attr("aria-hidden", true).append("path");
  for (const [name, value] of Object.entries(shape)) path.attr(name, value);
  entry.append("span").text(text);
  return entry.node() as Element;
}

export function lineKey(text: string, stroke: string, dashes: string): Element {
  return key(text, { d: "M-10 0H10", stroke, "stroke-width": "2", "stroke-dasharray": dashes });
}

export function symbolKey(text: string, fill: string, symbol: d3.SymbolType): Element {
  return key(text, { d: d3.symbol(symbol, 64)() ?? "", fill });
}
