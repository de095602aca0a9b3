// Times over a sweep, log-log, from pages/src/scaling/results.rs. A symbol tells the series, and the kind of line
// where its times come from, so neither rests on colour.

import * as Plot from "@observablehq/plot";
import { create, extent, format, groups, range, symbol, symbolCircle, symbolDiamond, symbolSquare, symbolTriangle } from "d3";

import { durationText } from "./durations.ts";
import type { Chart } from "./index.ts";

type Origin = "measured" | "modelled" | "extrapolated";

interface Sample {
  value: number;
  seconds: number;
  series: string;
  origin: Origin;
  device: string;
}

interface Drawing {
  label: string;
  values: number[];
  series: string[];
  /** Each line's come by rising value. */
  samples: Sample[];
  marks: { value: number; seconds: number; text: string }[];
}

const COLOURS = [1, 2, 3, 4].map((series) => `var(--series-${series})`);
const SYMBOLS = [symbolSquare, symbolDiamond, symbolCircle, symbolTriangle];
const DASHES: Record<Origin, string> = { measured: "none", modelled: "7 4", extrapolated: "1 4" };

/** An extrapolated stretch starts at the last point before it. */
function stretches(samples: Sample[]): [Origin, Sample[]][] {
  return groups(samples, (sample) => `${sample.series} ${sample.device}`).flatMap(([, line]) =>
    groups(line, (sample) => sample.origin).map(([origin, stretch]): [Origin, Sample[]] => {
      const before = line.filter((sample) => sample.origin !== origin).slice(-1);
      return [origin, origin === "extrapolated" ? [...before, ...stretch] : stretch];
    }),
  );
}

function key({ series, samples }: Drawing): HTMLElement {
  const list = create("ul").attr("class", "key").attr("aria-label", "Key");
  const add = (text: string, path: string, colour: string, dashes = "none"): void => {
    const item = list.append("li");
    const picture = item.append("svg").attr("viewBox", "-12 -7 24 14").attr("width", 24).attr("height", 14).attr("aria-hidden", true);
    picture.append("path").attr("d", path).attr("fill", colour).attr("stroke", colour).attr("stroke-width", 2).attr("stroke-dasharray", dashes);
    item.append("span").text(text);
  };
  series.forEach((name, index) => {
    if (samples.some((sample) => sample.series === name)) add(name, symbol(SYMBOLS[index], 40)() ?? "", COLOURS[index] ?? "");
  });
  for (const [origin, dashes] of Object.entries(DASHES)) {
    if (samples.some((sample) => sample.origin === origin)) add(origin, "M-12 0h24", "currentColor", dashes);
  }
  return list.node() as HTMLElement;
}

function plot({ label, values, series, samples, marks }: Drawing, width: number, height: number): Element {
  const [least = 1e-6, most = 1] = extent(samples, (sample) => sample.seconds);
  const decades = range(Math.floor(Math.log10(least)), Math.floor(Math.log10(most)) + 2).map((power) => 10 ** power);
  const every = Math.ceil((values.length * 56) / width);
  const place = { x: "value", y: "seconds" };
  const dots = (origin: Origin, fill: string, r: number): Plot.Markish =>
    Plot.dot(samples.filter((sample) => sample.origin === origin), { ...place, symbol: "series", stroke: "series", fill, r });
  const middle = Math.sqrt((values[0] ?? 1) * (values.at(-1) ?? 1));
  const title = (sample: Sample): string =>
    `${sample.series}\n${label}: ${sample.value.toLocaleString("en")}\n${durationText(sample.seconds)}, ${sample.origin} (${sample.device})`;
  const figure = Plot.plot({
    width,
    height,
    marginLeft: 54,
    marginRight: 24,
    marginTop: 24,
    marginBottom: 38,
    style: { fontFamily: "inherit", fontSize: "11px" },
    x: {
      type: "log",
      label,
      domain: extent(values),
      inset: 10,
      ticks: values.filter((_, index) => index % every === 0),
      tickFormat: (value: number) => format(value < 10_000 ? ",~r" : ".3~s")(value),
    },
    y: { type: "log", label: "Time", domain: extent(decades), ticks: decades, tickFormat: (seconds: number) => durationText(seconds), grid: true },
    color: { domain: series, range: COLOURS },
    symbol: { domain: series, range: SYMBOLS },
    marks: [
      stretches(samples).map(([origin, stretch]) =>
        Plot.line(stretch, { ...place, stroke: "series", strokeWidth: 2, strokeDasharray: DASHES[origin] }),
      ),
      dots("extrapolated", "var(--surface)", 2.5),
      dots("modelled", "var(--surface)", 4),
      dots("measured", "series", 4),
      marks.map((mark, row) => {
        const side = mark.value > middle ? ({ textAnchor: "end", dx: -5 } as const) : ({ textAnchor: "start", dx: 5 } as const);
        const halo = { fill: "currentColor", stroke: "var(--surface)", fontWeight: 600 };
        return [
          Plot.ruleX([mark], { x: "value", strokeOpacity: 0.5 }),
          Plot.dot([mark], { ...place, r: 8, strokeWidth: 2 }),
          Plot.text([mark], { x: "value", text: "text", frameAnchor: "top", dy: 4 + 15 * row, ...side, ...halo }),
        ];
      }),
      Plot.tip(samples, Plot.pointer({ ...place, title, fill: "var(--surface)" })),
    ],
  });
  // The table beside it has the figures. Plot labels its groups, which have no role that allows that.
  for (const group of figure.querySelectorAll("g[aria-label]")) group.removeAttribute("aria-label");
  return Object.assign(figure, { role: "img", ariaLabel: `Time against ${label}, on logarithmic axes` });
}

export function mount(element: HTMLElement): Chart<Drawing> {
  const pane = element.closest("[role=tabpanel]") ?? document.body;
  let drawing: Drawing | undefined;
  const draw = (): void => {
    const width = element.clientWidth;
    // In a low pane, the whole chart can still be seen at once.
    const height = Math.max(200, Math.min(340, pane.clientHeight - 10, Math.max(260, width / 2)));
    if (drawing && width > 0) element.replaceChildren(plot(drawing, width, height), key(drawing));
  };
  const sizes = new ResizeObserver(() => requestAnimationFrame(draw));
  sizes.observe(pane);
  return {
    update: (next) => {
      drawing = next;
      draw();
    },
    dispose: () => sizes.disconnect(),
  };
}
