// A window on the flow graph, from pages/src/timeline/flow.rs. A node that is pressed sends a `reveal` event,
// for the timeline to show its slowest stream.

import { graphlib, layout } from "@dagrejs/dagre";
import { create, curveBasis, line } from "d3";

import type { Chart } from "./index.ts";

interface Node {
  id: string;
  title: string;
  /** The lines below the title. */
  lines: string[];
  /** The shortest and the mean time, as shares of the longest. Absent for a single stream. */
  shares: [number, number] | null;
  look: string;
  isUneven: boolean;
  /** Absent where the node only stands for the start, or for earlier nodes. */
  event: number | null;
}

interface Flow {
  nodes: Node[];
  edges: { from: string; to: string; streams: number }[];
}

interface Point {
  x: number;
  y: number;
}

const NODE_WIDTH = 184;
const LINE_HEIGHT = 15;
const TITLE_LETTERS = 25;

const widthOf = (node: Node): number => (node.event === null ? 96 : NODE_WIDTH);
const heightOf = (node: Node): number => 24 + node.lines.length * LINE_HEIGHT + (node.shares ? 12 : 0);

function draw({ nodes, edges }: Flow): SVGSVGElement {
  const graph = new graphlib.Graph().setGraph({ nodesep: 12, ranksep: 22, marginx: 3, marginy: 3 });
  for (const node of nodes) graph.setNode(node.id, { width: widthOf(node), height: heightOf(node) });
  for (const edge of edges) graph.setEdge(edge.from, edge.to, { width: 14, height: 6, labeloffset: 4 });
  layout(graph);
  const { width, height } = graph.graph() as { width: number; height: number };
  const svg = create("svg").attr("viewBox", [0, 0, width, height]).attr("role", "group").attr("aria-label", "Nodes");
  // It shrinks to fit while its text stays legible, and then scrolls.
  svg.style("width", `clamp(${0.8 * width}px, 100%, ${width}px)`);
  svg
    .append("marker")
    .attr("id", "flow-arrow")
    .attr("viewBox", "0 -3 6 6")
    .attr("refX", 6)
    .attr("markerUnits", "userSpaceOnUse")
    .attr("markerWidth", 8)
    .attr("markerHeight", 8)
    .attr("orient", "auto")
    .append("path")
    .attr("d", "M0 -3L6 0L0 3");

  const curve = line<Point>((point) => point.x, (point) => point.y).curve(curveBasis);
  for (const { from, to, streams } of edges) {
    const { points, x, y } = graph.edge(from, to) as Point & { points: Point[] };
    const group = svg.append("g").attr("class", "edge").attr("aria-hidden", true);
    group.append("path").attr("d", curve(points)).attr("stroke-width", 1 + Math.log2(streams) / 2).attr("marker-end", "url(#flow-arrow)");
    group.append("text").attr("x", x - 4).attr("y", y + 2).text(streams);
  }

  for (const node of nodes) {
    const { x, y } = graph.node(node.id) as Point;
    const [width, height] = [widthOf(node), heightOf(node)];
    const group = svg.append("g").attr("class", `node look-${node.look}`).classed("uneven", node.isUneven);
    group.attr("transform", `translate(${x - width / 2} ${y - height / 2})`);
    const box = group.append("rect").attr("width", width).attr("height", height).attr("rx", 7).attr("aria-hidden", true);
    box.append("title").text(node.title);
    const title = node.title.length > TITLE_LETTERS ? `${node.title.slice(0, 12)}…${node.title.slice(13 - TITLE_LETTERS)}` : node.title;
    [title, ...node.lines].forEach((text, row) => group.append("text").attr("x", 9).attr("y", 16 + row * LINE_HEIGHT).text(text));
    for (const share of node.shares ? [1, ...node.shares] : []) {
      group.append("rect").attr("class", "share").attr("x", 9).attr("y", height - 13).attr("width", share * (width - 18)).attr("height", 6);
    }
    if (node.event === null) continue;
    const show = (): void => void group.dispatch("reveal", { detail: node.event, bubbles: true, cancelable: false });
    const sources = edges.filter((edge) => edge.to === node.id).map((edge) => `${edge.streams} from ${nodes.find(({ id }) => id === edge.from)?.title}`);
    group.attr("role", "button").attr("tabindex", 0).attr("aria-description", sources.join(", ")).on("click", show);
    group.on("keydown", (event: KeyboardEvent) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      show();
    });
  }
  return svg.node() as SVGSVGElement;
}

export function mount(element: HTMLElement): Chart<Flow> {
  return { update: (flow) => element.replaceChildren(draw(flow)), dispose: () => element.replaceChildren() };
}
