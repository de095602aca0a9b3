// Networks, laid out by forces.

import * as d3 from "d3";

import { lineKey, markColours, seriesColour } from "./colour.ts";
import { formatValue, Numbers } from "./data.ts";
import { badge } from "./flaws.ts";
import { nearestSpot, type Spot } from "./points.ts";
import type { Probe, Scene, Sheet } from "./sheet.ts";

/** Of all steps of a layout together, so that a dense graph takes no longer than a sparse one. */
const MOST_PULLS = 600_000;
const [POSITIVE, NEGATIVE] = ["#7c8497", "#e8710a"];

/** Positions from 0 to 1. The same edges always give the same ones. */
function layOut(count: number, edges: Spot[]): Spot[] {
  const nodes = d3.range(count).map((): d3.SimulationNodeDatum => ({}));
  const steps = Math.max(20, Math.min(200, Math.floor(MOST_PULLS / (edges.length + 20 * count))));
  d3.forceSimulation(nodes)
    .alphaDecay(1 - 0.002 ** (1 / steps))
    .force("edges", d3.forceLink(edges.map(([source, target]) => ({ source, target }))))
    .force("apart", d3.forceManyBody().strength(-40))
    .force("across", d3.forceX().strength(0.12))
    .force("down", d3.forceY().strength(0.12))
    .stop()
    .tick(steps);
  const reach = d3.max(nodes, ({ x = 0, y = 0 }) => Math.max(Math.abs(x), Math.abs(y))) || 1;
  return nodes.map(({ x = 0, y = 0 }) => [0.5 + (0.46 * x) / reach, 0.5 + (0.46 * y) / reach]);
}

export function drawGraph(sheet: Sheet, scene: Scene): Probe {
  const { picture } = scene;
  const [matrix, colour] = [new Numbers(picture.values), Numbers.of(picture.colour)];
  const count = matrix.size(0);
  const nodes = d3.range(count);
  const threshold = picture.threshold ?? Number.MIN_VALUE;
  const weight = ([from, to]: Spot): number | undefined =>
    [matrix.at(from * count + to), matrix.at(to * count + from)].find((entry) => Number.isFinite(entry) && Math.abs(entry) >= threshold);
  const edges = nodes.flatMap((from) => nodes.slice(from + 1).map((to): Spot => [from, to])).filter((edge) => weight(edge) !== undefined);
  const [positive, negative] = [1, -1].map((sign) => edges.filter((edge) => (weight(edge) ?? 0) < 0 === sign < 0));
  const colouring = colour && markColours(sheet, picture, colour, scene.bounds.colour);
  const limit = picture.threshold === null ? "" : ` of ${formatValue(picture.threshold)} or more`;
  const keys = [lineKey(`${edges.length} edges${limit}`, POSITIVE, "none"), ...(negative?.length ? [lineKey("negative", NEGATIVE, "3 2")] : [])];
  const unit = { domain: [0, 1] as Spot };
  const scales = sheet.lay(scene, { x: unit, y: unit, aspect: 1, hasAxes: false, legend: [...(colouring?.legend ?? []), ...keys] });
  const spots = sheet.keep("layout", [count, edges], () => layOut(count, edges)).map(([x, y]): Spot => [scales.x(x), scales.y(y)]);
  const flawOf = (node: number): ReturnType<Numbers["flaw"]> => colour?.flaw(node) ?? nodes.map((other) => matrix.flaw(node * count + other)).find(Boolean);

  sheet.paint(8, (context) => {
    context.globalAlpha = Math.max(0.12, Math.min(0.8, 12 / Math.sqrt(edges.length)));
    for (const [group = [], strokeStyle, dashes] of [[positive, POSITIVE, []], [negative, NEGATIVE, [3, 2]]] as const) {
      Object.assign(context, { strokeStyle }).setLineDash([...dashes]);
      context.stroke(new Path2D(group.map(([from, to]) => `M${String(spots[from])}L${String(spots[to])}`).join("")));
    }
    context.setLineDash([]);
    context.globalAlpha = 1;
    const [radius, rim] = [Math.max(1.5, Math.min(8, sheet.area.width / Math.sqrt(count) / 9)), sheet.token("surface")];
    spots.forEach(([x, y], node) => {
      const flaw = flawOf(node);
      if (flaw !== undefined) return badge(context, flaw, x, y);
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      Object.assign(context, { fillStyle: colour && colouring ? colouring.css(colour.at(node)) : seriesColour(0, 1), strokeStyle: rim, lineWidth: radius / 2 });
      context.stroke();
      context.fill();
    });
  });

  return {
    columns: count,
    rows: 1,
    nearest: (x, y) => nearestSpot(spots, x, y),
    read: (node) => {
      const [x, y] = spots[node] ?? [0, 0];
      const shade = colour ? [`${picture.label ?? colour.packed.name}: ${colour.text(node)}`] : [];
      return { x, y, lines: [`node ${matrix.place(0, node)}`, `Edges: ${edges.filter((edge) => edge.includes(node)).length}`, ...shade] };
    },
  };
}
