// One warp's request: each lane wired to the bank or the sector that it touches.

import { create, group, linkVertical, range, type Selection, sort } from "d3";

import type { Chart } from "./index.ts";

interface Lane {
  lane: number;
  offset: number;
  element: string;
}

/** api's `WarpAccess`. */
interface Access {
  array: string;
  is_shared: boolean;
  bytes: number;
  cost: number;
  lanes: Lane[];
}

type Svg = Selection<SVGSVGElement, undefined, null, undefined>;

/** Where a lane's wire ends, and the picture's height and description. */
interface Targets {
  x: (lane: Lane) => number;
  height: number;
  text: string;
}

const WARP = 32;
const SECTOR_BYTES = 32;
const CELL = 18;
const LEFT = 44;
const WIDTH = LEFT + WARP * CELL + 1;
const TARGET_TOP = 78;

function box(svg: Svg, kind: string, x: number, y: number, width: number, height: number): void {
  svg.append("rect").attr("class", kind).attr("x", x).attr("y", y).attr("width", width).attr("height", height).attr("rx", 2);
}

function write(svg: Svg, text: string | number, x: number, y: number, kind = ""): void {
  svg.append("text").attr("class", kind).attr("x", x).attr("y", y).text(text);
}

/** Each different word that is wanted of a bank stacks up under it: a bank gives one word in a turn. */
function drawBanks(svg: Svg, { lanes, bytes, cost }: Access): Targets {
  const lanesPerPhase = (4 * WARP) / Math.min(Math.max(bytes, 4), 16);
  const wordsOf = ({ offset }: Lane): number[] => range(Math.floor(offset / 4), Math.ceil((offset + bytes) / 4));
  const turnHeight = Math.min(CELL, Math.max(4, 110 / cost));
  const top = TARGET_TOP + CELL + 3;
  let turns = 0;
  let deepest = { bank: 0, words: 0 };
  for (const phase of group(lanes, ({ lane }) => Math.floor(lane / lanesPerPhase)).values()) {
    const queues = group(new Set(phase.flatMap(wordsOf)), (word) => word % WARP);
    for (const [bank, words] of queues) {
      words.forEach((_, turn) =>
        box(svg, turn > 0 ? "used extra" : "used", LEFT + bank * CELL + 1, top + (turns + turn) * turnHeight, CELL - 2, turnHeight - 1.5),
      );
      if (words.length > deepest.words) deepest = { bank, words: words.length };
    }
    turns += Math.max(...[...queues.values()].map((words) => words.length));
  }
  for (const bank of range(WARP)) {
    box(svg, "slot", LEFT + bank * CELL + 1, TARGET_TOP, CELL - 2, CELL - 2);
    write(svg, bank, LEFT + (bank + 0.5) * CELL, TARGET_TOP + 12, "number");
  }
  write(svg, "Bank", 0, TARGET_TOP + 12);
  write(svg, "Turn 1", 0, top + 10);
  if (turns > 1) write(svg, `Turn ${turns}`, 0, top + turns * turnHeight - 5);
  const text =
    deepest.words > 1
      ? `Bank ${deepest.bank} is asked for ${deepest.words} different words, and gives one in each turn.`
      : "No bank is asked for two different words at once.";
  return { x: ({ offset }) => LEFT + ((Math.floor(offset / 4) % WARP) + 0.5) * CELL, height: top + turns * turnHeight + 2, text };
}

/** The sectors that are moved, in order, with the bytes that are wanted filled in. */
function drawSectors(svg: Svg, { lanes, bytes }: Access): Targets {
  const sectorOf = (offset: number): number => Math.floor(offset / SECTOR_BYTES);
  const sectors = sort(new Set(lanes.flatMap(({ offset }) => [sectorOf(offset), sectorOf(offset + bytes - 1)])));
  const pitch = (WARP * CELL) / Math.max(sectors.length, 4);
  const width = pitch - Math.min(8, pitch / 4);
  const place = (offset: number): number =>
    LEFT + sectors.indexOf(sectorOf(offset)) * pitch + 1 + ((offset % SECTOR_BYTES) / SECTOR_BYTES) * width;
  const wanted = new Set(lanes.map(({ offset }) => offset));
  sectors.forEach((sector, index) => {
    box(svg, "slot", place(sector * SECTOR_BYTES), TARGET_TOP, width, CELL + 4);
    if (index > 0 && sectors[index - 1] !== sector - 1) write(svg, "…", place(sector * SECTOR_BYTES) - (pitch - width) / 2, TARGET_TOP + 32, "number");
  });
  for (const offset of wanted) box(svg, "used", place(offset), TARGET_TOP, (bytes / SECTOR_BYTES) * width, CELL + 4);
  write(svg, "Sector", 0, TARGET_TOP + 15);
  const text = `Each sector's 32 bytes move whole: ${sectors.length * SECTOR_BYTES} bytes move, and the ${wanted.size * bytes} filled ones are used.`;
  return { x: ({ offset }) => place(offset) + (bytes / SECTOR_BYTES / 2) * width, height: TARGET_TOP + 36, text };
}

function draw(parent: HTMLElement, access: Access): void {
  const svg = create("svg");
  const targets = (access.is_shared ? drawBanks : drawSectors)(svg, access);
  const told = ({ lane, element }: Lane): string => `lane ${lane} takes ${element}`;
  const firstLanes = `${access.lanes.slice(0, 3).map(told).join(", ")}${access.lanes.length > 3 ? " and so on" : ""}.`;
  const usual = `${targets.text} Here ${firstLanes}`;
  const caption = create("p").text(usual);
  write(svg, "Lane", 0, 13);
  for (const lane of range(WARP)) {
    const x = LEFT + (lane + 0.5) * CELL;
    const taking = access.lanes.find((each) => each.lane === lane);
    const marks = svg.append("g");
    marks.append("rect").attr("class", taking ? "lane" : "slot").attr("x", x - CELL / 2 + 1).attr("y", 1).attr("width", CELL - 2).attr("height", CELL - 2).attr("rx", 2);
    if (taking === undefined) continue;
    marks.append("text").attr("class", "number").attr("x", x).attr("y", 13).text(lane);
    marks.append("path").attr("class", "wire").attr("d", linkVertical()({ source: [x, CELL - 1], target: [targets.x(taking), TARGET_TOP] }));
    marks.append("title").text(told(taking));
    marks.on("pointerenter pointerleave", (event: Event) => marks.classed("pointed", event.type === "pointerenter"));
  }
  const against = access.is_shared ? "banks" : "sectors";
  svg.attr("viewBox", `0 0 ${WIDTH} ${targets.height}`).attr("role", "img").attr("aria-label", `Lanes against the ${against} of ${access.array}`);
  parent.replaceChildren(...svg.nodes(), ...caption.nodes());
}

export function mount(parent: HTMLElement): Chart<Access> {
  return { update: (access) => draw(parent, access), dispose: () => parent.replaceChildren() };
}
