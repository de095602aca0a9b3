// Line plots, bars and histograms.

import * as Plot from "@observablehq/plot";
import { bin, leastIndex, max, min, range, scaleLinear, scaleLog, symbolSquare } from "d3";

import { lineKey, SERIES_COLOURS, seriesColour, symbolKey } from "./colour.ts";
import { formatValue, Numbers, type Picture, type Span } from "./data.ts";
import { badge, FlawedShapes } from "./flaws.ts";
import { type Axis, formatTick, type Probe, type Scales, type Scene, type Sheet, usable } from "./sheet.ts";

const DASHES = ["none", "6 3", "2 3", "9 3 2 3"];
/** A short line shows its points. */
const MOST_DOTS = 32;
const FLAW_STRIP = 8;

interface Series {
  name: string;
  numbers: Numbers;
  /** The index of its first point. */
  start: number;
  colour: string;
  dashes: string;
}

/** The series of a picture, over their shared horizontal positions. */
class Chart {
  readonly series: Series[];
  readonly points: number[];
  readonly xs: number[];
  readonly #picture: Picture;
  readonly #values: Numbers;

  constructor(picture: Picture) {
    this.#picture = picture;
    const values = (this.#values = new Numbers(picture.values));
    const count = values.size(-1);
    const rows = [values, ...picture.beside.map((packed) => new Numbers(packed))].flatMap((numbers) =>
      range(numbers.size(-2)).map((row) => {
        const { name, shape } = numbers.packed;
        return { name: shape.length > 1 ? `${name}[${row * numbers.step(-2)}]` : name, numbers, start: row * count };
      }),
    );
    this.series = rows.map((row, index) => ({
      ...row,
      name: (values.step(-2) === 1 ? picture.series[index] : undefined) ?? (rows.length === 1 ? picture.label : null) ?? row.name,
      colour: seriesColour(index, rows.length),
      dashes: (rows.length <= SERIES_COLOURS.length ? DASHES[index % DASHES.length] : undefined) ?? "none",
    }));
    this.points = range(count);
    const [given, whole] = [Numbers.of(picture.x), values.wholeSize(-1)];
    // Points reach from one end of an extent to the other, and bars fill it.
    const spread = scaleLinear(picture.kind === "bars" ? [-0.5, whole - 0.5] : [0, whole - 1], picture.extent?.slice(0, 2) ?? []);
    const place = (index: number): number => (picture.extent ? spread(index) : index);
    this.xs = this.points.map((point) => given?.at(point) ?? place(point * values.step(-1)));
  }

  get isCounted(): boolean {
    return this.#picture.x === null && this.#picture.extent === null;
  }

  x(point: number): number {
    return drawable(this.xs[point] ?? NaN, this.#picture.log_x);
  }

  y({ numbers, start }: Series, point: number, offset = 0): number {
    return drawable(numbers.at(start + point) + offset, this.#picture.scale === "log");
  }

  legend(key: (series: Series) => Element): Element[] {
    return this.series.length > 1 && this.series.length <= SERIES_COLOURS.length ? this.series.map(key) : [];
  }

  /** A strip along the bottom, below each point that holds no finite number. */
  markFlaws(sheet: Sheet, scales: Scales): void {
    const [shapes, { top, width, height }] = [new FlawedShapes(), sheet.area];
    const [y, step] = [top + height - FLAW_STRIP, Math.max(2, width / this.points.length)];
    const flawed = this.points.flatMap((point) => {
      const flaw = this.series.map(({ numbers, start }) => numbers.flaw(start + point)).find(Boolean);
      return flaw === undefined ? [] : [{ flaw, x: scales.x(this.x(point)) }];
    });
    for (const { flaw, x } of flawed) shapes.path(flaw).rect(x - step / 2, y, step + 0.5, FLAW_STRIP);
    sheet.paint(0, (context) => shapes.paint(context));
    // So few would be easy to miss.
    if (flawed.length * step < 2 * FLAW_STRIP) sheet.paint(7, (context) => flawed.forEach(({ flaw, x }) => badge(context, flaw, x, y)));
  }

  probe(sheet: Sheet, scales: Scales, band?: Numbers): Probe {
    const { top, height } = sheet.area;
    const pixels = this.points.map((point) => scales.x(this.x(point)));
    const where = (point: number): string => {
      const index = `index ${this.#values.place(-1, point)}`;
      return this.isCounted ? index : `${this.#picture.axes[0] ?? "x"}: ${formatValue(this.xs[point] ?? NaN)} (${index})`;
    };
    const line = ({ name, numbers, start }: Series, point: number): string => {
      const spread = band && numbers === this.#values ? ` ± ${band.text((start + point) % band.values.length)}` : "";
      return `${name}: ${numbers.text(start + point)}${spread}`;
    };
    return {
      columns: this.points.length,
      rows: 1,
      nearest: (x) => leastIndex(pixels, (pixel) => Math.abs(pixel - x)),
      read: (point) => ({
        x: pixels[point] ?? 0,
        y: top + height / 2,
        size: [0, height],
        lines: [where(point), ...this.series.slice(0, SERIES_COLOURS.length).map((series) => line(series, point))],
      }),
    };
  }
}

/** NaN, which leaves a gap, for what an axis has no place for. */
function drawable(value: number, isLog: boolean): number {
  return Number.isFinite(value) && (!isLog || value > 0) ? value : NaN;
}

function verticalAxis({ picture, bounds }: Scene, startsAtZero: boolean): Axis {
  const isLog = picture.scale === "log";
  let [low, high] = bounds.vertical ?? [0, 1];
  if (picture.scale === "diverging") [low, high] = [Math.min(low, -high), Math.max(high, -low)];
  if (startsAtZero) [low, high] = isLog ? [low / 2, high] : [Math.min(low, 0), Math.max(high, 0)];
  return { domain: usable([low, high], isLog), label: picture.axes[1] ?? picture.label, isLog, isLoose: true };
}

export function drawLines(sheet: Sheet, scene: Scene): Probe {
  const { picture } = scene;
  const [chart, band] = [new Chart(picture), Numbers.of(picture.band)];
  const { points, series } = chart;
  const x = (point: number): number => chart.x(point);
  const vertical = verticalAxis(scene, false);
  const strokeWidth = series.length > SERIES_COLOURS.length || points.length > 2 * sheet.width ? 1 : 2;
  const marks = series.flatMap((each): Plot.Markish[] => {
    const y = (point: number): number => chart.y(each, point);
    const half = (point: number): number => band?.at((each.start + point) % band.values.length) ?? NaN;
    const y1 = (point: number): number => (Number.isNaN(chart.y(each, point, -half(point))) && half(point) > 0 ? vertical.domain[0] : chart.y(each, point, -half(point)));
    const y2 = (point: number): number => chart.y(each, point, half(point));
    const hasBand = band !== undefined && each.numbers.packed === picture.values;
    // A point between two gaps is on no line.
    const isAlone = (point: number): boolean => [point - 1, point + 1].every((next) => next < 0 || next >= points.length || Number.isNaN(y(next)));
    const dots = points.length <= MOST_DOTS && !scene.is_bare ? points : points.filter(isAlone);
    return [
      hasBand ? Plot.areaY(points, { x, y1, y2, fill: each.colour, fillOpacity: 0.2, clip: true }) : null,
      Plot.line(points, { x, y, stroke: each.colour, strokeWidth, strokeDasharray: each.dashes, clip: true }),
      Plot.dot(dots.filter((point) => y(point) >= vertical.domain[0] && y(point) <= vertical.domain[1]), { x, y, fill: each.colour, r: 2.5 }),
    ];
  });
  const domain = usable(scene.bounds.horizontal ?? [picture.log_x ? 1 : 0, chart.xs.at(-1) ?? 0], picture.log_x);
  const scales = sheet.lay(scene, {
    x: { domain, label: picture.axes[0], isLog: picture.log_x, isWhole: chart.isCounted },
    y: vertical,
    marks,
    hasGrid: true,
    legend: chart.legend(({ name, colour, dashes }) => lineKey(name, colour, dashes)),
  });
  chart.markFlaws(sheet, scales);
  return chart.probe(sheet, scales, band);
}

export function drawBars(sheet: Sheet, scene: Scene): Probe {
  const { picture } = scene;
  const chart = new Chart(picture);
  const { points, series } = chart;
  const [warp, unwarp] = picture.log_x ? [Math.log, Math.exp] : [Number, Number];
  const places = points.map((point) => warp(chart.x(point))).filter(Number.isFinite).sort((a, b) => a - b);
  const room = min(places.slice(1).map((place, index) => place - (places[index] ?? 0)).filter((gap) => gap > 0)) ?? 1;
  const used = points.length * series.length > sheet.width / 5 ? room : 0.8 * room;
  const vertical = verticalAxis(scene, true);
  const marks = series.map((each, index) => {
    const edge = (side: number) => (point: number) => unwarp(warp(chart.x(point)) + used * ((index + side) / series.length - 0.5));
    const y2 = (point: number): number => chart.y(each, point);
    const text = (point: number): string => formatTick(Number(y2(point).toPrecision(3)));
    const hasRoom = points.length * series.length < sheet.width / 56 && !scene.is_bare;
    const labelled = hasRoom ? points.filter((point) => y2(point) >= vertical.domain[0] && y2(point) <= vertical.domain[1]) : [];
    return [
      Plot.rect(points, { x1: edge(0), x2: edge(1), y1: vertical.isLog ? vertical.domain[0] : 0, y2, fill: each.colour, clip: true }),
      Plot.text(labelled, { x: edge(0.5), y: y2, text, dy: -7, fill: "var(--text)", stroke: "var(--surface)" }),
    ];
  });
  const domain: Span = [unwarp((places[0] ?? 0) - room / 2), unwarp((places.at(-1) ?? 0) + room / 2)];
  const scales = sheet.lay(scene, {
    x: { domain, label: picture.axes[0], isLog: picture.log_x, isWhole: chart.xs.every(Number.isInteger) },
    y: vertical,
    marks,
    hasGrid: true,
    legend: chart.legend(({ name, colour }) => symbolKey(name, colour, symbolSquare)),
  });
  chart.markFlaws(sheet, scales);
  return chart.probe(sheet, scales);
}

export function drawHistogram(sheet: Sheet, scene: Scene): Probe {
  const { label, axes, log_x, scale, values } = scene.picture;
  const numbers = new Numbers(values).values;
  let domain = usable(scene.bounds.horizontal, log_x);
  let count = Math.max(8, Math.min(60, Math.round(Math.sqrt(numbers.length))));
  if (values.element !== "f32" && !log_x) {
    // Each bin holds as many whole numbers as the next.
    const [low, wholes] = [Math.ceil(domain[0]) - 0.5, Math.floor(domain[1]) - Math.ceil(domain[0]) + 1];
    const each = Math.ceil(wholes / count);
    count = Math.ceil(wholes / each);
    domain = [low, low + count * each];
  }
  const evenly = (log_x ? scaleLog : scaleLinear)(domain, [0, count]);
  const edges = range(1, count).map((edge) => evenly.invert(edge));
  const bins = bin()
    .domain(domain)
    .thresholds(edges)(numbers)
    .map(({ x0 = 0, x1 = 0, length }) => ({ from: x0, to: x1, length }));
  const isLog = scale === "log";
  const floor = isLog ? 0.5 : 0;
  const filled = bins.filter(({ length }) => length > 0);
  const scales = sheet.lay(scene, {
    x: { domain, label: axes[0] ?? label ?? values.name, isLog: log_x },
    y: { domain: [floor, max(bins, ({ length }) => length) || 1], label: axes[1] ?? "Count", isLog, isWhole: true, isLoose: true },
    marks: [Plot.rect(filled, { x1: "from", x2: "to", y1: floor, y2: "length", fill: seriesColour(0, 1), insetLeft: scene.is_bare ? 0 : 0.75 })],
    hasGrid: true,
  });
  const centres = bins.map(({ from, to }) => (scales.x(from) + scales.x(to)) / 2);
  const { top, width, height } = sheet.area;
  const edge = (value: number): string => formatTick(Number(value.toPrecision(5)));
  return {
    columns: bins.length,
    rows: 1,
    nearest: (x) => leastIndex(centres, (centre) => Math.abs(centre - x)),
    read: (index) => {
      const { from = 0, to = 0, length = 0 } = bins[index] ?? {};
      return { x: centres[index] ?? 0, y: top + height / 2, size: [width / count, height], lines: [`${edge(from)} to ${edge(to)}`, `Count: ${length}`] };
    },
  };
}
