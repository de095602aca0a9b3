// A machine's roof, and the student's runs under it.

import { dot, line, plot, ruleX, text } from "@observablehq/plot";

import type { Chart } from "./index.ts";

/** api's `RooflinePoint`. */
interface Point {
  intensity: number;
  ceiling: number;
  rate: number;
}

interface Roofline {
  peak: number;
  bandwidth: number;
  now: Point;
  before: Point | null;
}

function draw({ peak, bandwidth, now, before }: Roofline, width: number): Element {
  const points = before === null ? [now] : [now, before];
  const ridge = peak / bandwidth;
  const left = Math.min(0.05, ...points.map(({ intensity }) => intensity / 4));
  const right = Math.max(8 * ridge, ...points.map(({ intensity }) => 4 * intensity));
  const floor = Math.min(left * bandwidth, ...points.map(({ rate }) => rate / 3));
  const at = { x: "intensity", y: "rate" };
  const chart = plot({
    width,
    height: 260,
    marginLeft: 48,
    marginTop: 28,
    marginBottom: 36,
    x: { type: "log", domain: [left, right], label: "Flops for each byte", grid: true, ticks: 4, tickFormat: "~g" },
    y: { type: "log", domain: [floor, 2 * peak], label: "GFLOP/s, modelled", grid: true, ticks: 4 },
    marks: [
      line([[left, left * bandwidth], [ridge, peak], [right, peak]], { strokeWidth: 2 }),
      text([[right, peak]], { text: () => `${Math.round(peak).toLocaleString("en")} GFLOP/s`, textAnchor: "end", dy: -9 }),
      text([[ridge / 4, peak / 4]], { text: () => `${bandwidth.toLocaleString("en")} GB/s`, textAnchor: "end", dx: -8, dy: -6 }),
      ruleX([now], { x: "intensity", y1: "rate", y2: "ceiling", stroke: "var(--accent)", strokeDasharray: "2 3" }),
      dot(points.slice(1), { ...at, r: 5, symbol: "square", stroke: "var(--muted)" }),
      text(points.slice(1), { ...at, text: () => "The run before", fill: "var(--muted)", textAnchor: "start", dx: 9, dy: 12 }),
      dot([now], { ...at, r: 5, fill: "var(--accent)" }),
      text([now], { ...at, text: () => "This run", fill: "var(--accent)", fontWeight: 600, textAnchor: "start", dx: 10 }),
    ],
  });
  // Plot labels its groups, which have no role to carry a label. The page tells the figures in words.
  for (const part of chart.querySelectorAll("[aria-label]")) part.removeAttribute("aria-label");
  chart.setAttribute("role", "img");
  chart.setAttribute("aria-label", "Roofline");
  return chart;
}

export function mount(parent: HTMLElement): Chart<Roofline> {
  return {
    update: (roofline) => parent.replaceChildren(draw(roofline, Math.max(300, parent.clientWidth))),
    dispose: () => parent.replaceChildren(),
  };
}
