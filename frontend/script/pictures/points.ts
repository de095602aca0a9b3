// Scatter plots and meshes.

import * as d3 from "d3";

import { markColours, ramp, seriesColour, symbolKey } from "./colour.ts";
import { Numbers, type Span } from "./data.ts";
import { badge, FlawedShapes } from "./flaws.ts";
import { Field } from "./raster.ts";
import { type Layout, type Probe, type Scene, type Sheet, usable } from "./sheet.ts";

export type Spot = [number, number];

const SYMBOLS = [d3.symbolDiamond, d3.symbolTriangle, d3.symbolStar, d3.symbolSquare, d3.symbolCross];
/** How near the pointer must come to a point, in pixels. */
const REACH = 14;
/** So few points among many others are landmarks, and are drawn large. */
const FEW = 40;

/** The index of the spot within reach that is nearest. */
export function nearestSpot(spots: Spot[], x: number, y: number, reach = REACH): number | undefined {
  const distance = ([across, down]: Spot): number => Math.hypot(across - x, down - y);
  const index = d3.leastIndex(spots, distance) ?? -1;
  const spot = spots[index];
  return spot !== undefined && distance(spot) <= reach ? index : undefined;
}

/** Both axes have one scale where their spans are alike, so that a circle looks round. */
function plane({ picture, bounds }: Scene, isYLog: boolean): Layout {
  const isLoose = picture.extent === null;
  const padded = (span: Span, isLog: boolean): Span => {
    const scale = (isLog ? d3.scaleLog : d3.scaleLinear)(span, [0, 1]);
    return isLoose ? [scale.invert(-0.04), scale.invert(1.04)] : span;
  };
  const x = padded(usable(bounds.horizontal, picture.log_x), picture.log_x);
  const y = padded(usable(bounds.vertical, isYLog), isYLog);
  const aspect = Math.abs((x[1] - x[0]) / (y[1] - y[0]));
  const isSpace = picture.x === null && !picture.log_x && !isYLog && aspect > 0.3 && aspect < 4;
  return {
    x: { domain: x, label: picture.axes[0], isLog: picture.log_x },
    y: { domain: y, label: picture.axes[1] ?? (picture.x === null ? null : picture.label), isLog: isYLog },
    aspect: isSpace ? aspect : undefined,
  };
}

interface PointSet {
  name: string;
  xs: Numbers;
  ys: Numbers;
  /** The indices of a point's two coordinates. */
  of: (point: number) => Spot;
}

function pairs(numbers: Numbers, name: string): PointSet {
  return { name, xs: numbers, ys: numbers, of: (point) => [2 * point, 2 * point + 1] };
}

export function drawScatter(sheet: Sheet, scene: Scene): Probe {
  const { picture, bounds } = scene;
  const [values, xs, colour, behind] = [new Numbers(picture.values), Numbers.of(picture.x), Numbers.of(picture.colour), Numbers.of(picture.behind)];
  const name = picture.series[0] ?? picture.values.name;
  const sets: PointSet[] = [
    xs === undefined ? pairs(values, name) : { name, xs, ys: values, of: (point) => [point, point] },
    ...picture.beside.map((packed, index) => pairs(new Numbers(packed), picture.series[index + 1] ?? packed.name)),
  ];
  const fieldName = picture.label ?? picture.behind?.name ?? "";
  const field = behind && new Field(sheet, behind, true);
  const shades = field && ramp(sheet, "field", bounds.field, picture.scale, picture.colours, fieldName);
  const colouring = colour && markColours(sheet, picture, colour, bounds.colour);
  const symbolOf = (set: number): d3.SymbolType => (set === 0 ? undefined : SYMBOLS[(set - 1) % SYMBOLS.length]) ?? d3.symbolCircle;
  // Where colours stand for values, the second set must have none of them.
  const neutral = field ? "#f4f4fa" : sheet.token("text");
  const fillOf = (set: number): string => ((colour ? set === 1 : set === 0 && field) ? neutral : seriesColour(set, sets.length));
  const keys = sets.map((set, index) => symbolKey(set.name, (index === 0 && colour) || fillOf(index) === neutral ? "currentColor" : fillOf(index), symbolOf(index)));
  const scales = sheet.lay(scene, {
    ...plane(scene, picture.scale === "log" && !colour && !field),
    hasGrid: field === undefined,
    legend: [...(shades?.legend ?? []), ...(colouring?.legend ?? []), ...(sets.length > 1 ? keys : [])],
  });
  if (field && shades) field.paint(shades);

  const points = sets.flatMap((set, index) => d3.range(set.ys.size(0)).map((point) => ({ set, index, point })));
  const most = d3.max(sets, (set) => set.ys.size(0)) ?? 0;
  const spots = points.map(({ set, point }): Spot => [scales.x(set.xs.at(set.of(point)[0])), scales.y(set.ys.at(set.of(point)[1]))]);
  const sizes = sets.map((set) => {
    const fair = (sheet.area.width * sheet.area.height) / set.ys.size(0) / 24;
    return Math.max(scene.is_bare ? 2 : 8, Math.min(set.ys.size(0) <= Math.min(FEW, most / 4) && sets.length <= 3 ? 130 : 40, fair));
  });
  const rim = field ? "#14141cd0" : sheet.token("surface");
  sheet.paint(4, (context) => {
    const shapes = sizes.map((size, index) => new Path2D(d3.symbol(symbolOf(index), size)() ?? ""));
    // The smaller a set, the further in front. Of equals, the neutral one is.
    const depth = ({ set, index }: (typeof points)[number]): number => set.ys.size(0) - Number(fillOf(index) === neutral) / 2;
    d3.sort(d3.range(points.length), (each) => (points[each] ? -depth(points[each]) : 0)).forEach((each) => {
      const { index = 0, point = 0 } = points[each] ?? {};
      const [[x, y] = [NaN, NaN], shape, size = 0] = [spots[each], shapes[index], sizes[index]];
      const flaw = index === 0 ? colour?.flaw(point) : undefined;
      if (!Number.isFinite(x + y) || shape === undefined) return;
      if (flaw !== undefined) return badge(context, flaw, x, y);
      context.translate(x, y);
      context.fillStyle = index === 0 && colour && colouring ? colouring.css(colour.at(point)) : fillOf(index);
      Object.assign(context, { strokeStyle: rim, lineWidth: size > 30 ? 1.5 : 1 });
      if (size > 10) context.stroke(shape);
      context.fill(shape);
      context.translate(-x, -y);
    });
  });

  return {
    // The cells of the heat map follow the points.
    columns: points.length + (field ? field.rows * field.columns : 0),
    rows: 1,
    nearest: (x, y) => {
      const cell = field?.cellAt(x, y);
      return nearestSpot(spots, x, y, field ? REACH / 2 : 3 * REACH) ?? (cell === undefined ? undefined : points.length + cell);
    },
    read: (each) => {
      const [entry, cell] = [points[each], each - points.length];
      const [x, y] = spots[each] ?? field?.centre(cell) ?? [0, 0];
      if (entry === undefined) return { x, y, lines: [field?.place(cell) ?? "", `${fieldName}: ${field?.text(cell)}`] };
      const { set, index, point } = entry;
      const [first, second] = set.of(point);
      const place = [`${picture.axes[0] ?? "x"}: ${set.xs.text(first)}`, `${picture.axes[1] ?? "y"}: ${set.ys.text(second)}`];
      const shade = index === 0 && colour ? [`${colour.packed.name}: ${colour.text(point)}`] : [];
      return { x, y, lines: [`${set.name}, point ${set.ys.place(0, point)}`, ...place, ...shade] };
    },
  };
}

export function drawMesh(sheet: Sheet, scene: Scene): Probe {
  const { picture } = scene;
  const [vertices, cells, colour] = [new Numbers(picture.values), Numbers.of(picture.cells), Numbers.of(picture.colour)];
  const colouring = colour && markColours(sheet, picture, colour, scene.bounds.colour);
  const scales = sheet.lay(scene, { ...plane(scene, false), legend: colouring?.legend ?? [] });
  const isByVertex = colour?.values.length === vertices.size(0);
  const triangles = d3.range(cells?.size(0) ?? 0).map((triangle) => {
    const corners = [0, 1, 2].map((corner) => cells?.at(3 * triangle + corner) ?? NaN);
    const outline = corners.map((vertex): Spot => [scales.x(vertices.at(2 * vertex)), scales.y(vertices.at(2 * vertex + 1))]);
    return { corners, outline, shades: isByVertex ? corners : [triangle] };
  });

  const [flawed, wires] = [new FlawedShapes(), new Path2D()];
  sheet.paint(1, (context) => {
    for (const { outline, shades } of triangles.filter(({ outline }) => outline.flat().every(Number.isFinite))) {
      const path = new Path2D(`M${outline.join("L")}Z`);
      const flaw = shades.map((index) => colour?.flaw(index)).find(Boolean);
      wires.addPath(path);
      if (flaw !== undefined) flawed.path(flaw).addPath(path);
      else if (colour && colouring) {
        context.fillStyle = colouring.css(d3.mean(shades, (index) => colour.at(index)) ?? NaN);
        context.fill(path);
      }
    }
    flawed.paint(context);
    const side = Math.sqrt((sheet.area.width * sheet.area.height) / triangles.length);
    Object.assign(context, { strokeStyle: colour ? "#14141c70" : sheet.token("accent"), lineWidth: Math.min(1, side / 14), lineJoin: "round" });
    context.stroke(wires);
  });

  return {
    columns: triangles.length,
    rows: 1,
    nearest: (x, y) => triangles.findLastIndex(({ outline }) => d3.polygonContains(outline, [x, y])),
    read: (triangle) => {
      const { corners = [], outline = [], shades = [] } = triangles[triangle] ?? {};
      const places = corners.map((vertex) => `(${vertices.text(2 * vertex)}, ${vertices.text(2 * vertex + 1)})`);
      const shade = colour ? [`${picture.label ?? colour.packed.name}: ${shades.map((index) => colour.text(index)).join(", ")}`] : [];
      const [x = 0, y = 0] = [0, 1].map((axis) => d3.mean(outline, (spot) => spot[axis]));
      return { x, y, lines: [`triangle ${cells?.place(0, triangle)}`, ...places, ...shade] };
    },
  };
}
