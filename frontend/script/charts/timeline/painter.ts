// Paints lanes on a canvas. The work is bounded by the pixels, not by the number of bars.

import { bisectLeft, bisectRight, type ScaleLinear, tickStep } from "d3";

import { durationText } from "../durations.ts";
import { type Bar, barAt, type Lane, type Look, type Spot, type Trace } from "./data.ts";

export const LABEL_WIDTH = 104;
export const AXIS_HEIGHT = 22;
export const LANE_HEIGHT = 30;
const BAR_HEIGHT = 20;
/** With more bars in view than this, only the chosen one is tied to its call. */
const MOST_TIES = 48;

export interface Scene {
  trace: Trace;
  x: ScaleLinear<number, number>;
  /** The host's bars by their events. */
  calls: Map<number, Spot>;
  /** The chosen bar, and the one that it is tied to. */
  chosen: Spot[];
}

export const laneTop = (lane: number): number => AXIS_HEIGHT + lane * LANE_HEIGHT;
const barTop = (lane: number): number => laneTop(lane) + (LANE_HEIGHT - BAR_HEIGHT) / 2;

export class Painter {
  readonly #context: CanvasRenderingContext2D;
  readonly #colours = new Map<string, string>();
  readonly #fills = new Map<Look, string | CanvasPattern>();

  constructor(context: CanvasRenderingContext2D) {
    this.#context = context;
  }

  /** For when the theme has changed. */
  forgetColours(): void {
    this.#colours.clear();
    this.#fills.clear();
  }

  paint(scene: Scene, width: number, height: number): void {
    const context = this.#context;
    [context.canvas.width, context.canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `11px ${getComputedStyle(context.canvas).fontFamily}`;
    context.textBaseline = "middle";
    this.#names(scene.trace.lanes, width);
    context.beginPath();
    context.rect(LABEL_WIDTH, 0, width, height);
    context.clip();
    this.#axis(scene.x, height);
    const shown = scene.trace.lanes.flatMap((lane, index) => this.#lane(scene, lane, index));
    const work = shown.filter((spot) => spot.lane >= scene.trace.threads);
    context.globalAlpha = 0.25;
    for (const spot of work.length <= MOST_TIES ? work : []) this.#tie(scene, spot, 1);
    context.globalAlpha = 1;
    for (const spot of scene.chosen) this.#highlight(scene, spot);
  }

  /** A canvas knows neither custom properties nor `light-dark()`, so the element resolves them. */
  #colour(name: string): string {
    const { canvas } = this.#context;
    let colour = this.#colours.get(name);
    if (colour === undefined) {
      canvas.style.color = `var(--${name})`;
      this.#colours.set(name, (colour = getComputedStyle(canvas).color));
    }
    return colour;
  }

  /** Transfers are hatched, as the key in styles/timing.css is. */
  #fill(look: Look): string | CanvasPattern {
    let fill = this.#fills.get(look);
    if (fill === undefined) {
      fill = this.#colour(`look-${look}`);
      const tile = Object.assign(document.createElement("canvas"), { width: 8, height: 8 }).getContext("2d");
      const marks = { upload: "M0 8L8 0", download: "M0 0L8 8", other: "M3 4h2", overlap: "M4 0v8" };
      if (tile && look in marks) {
        [tile.fillStyle, tile.strokeStyle, tile.lineWidth] = [fill, this.#colour("look-hatch"), 1.5];
        tile.fillRect(0, 0, 8, 8);
        tile.stroke(new Path2D(marks[look as keyof typeof marks]));
        fill = this.#context.createPattern(tile.canvas, "repeat") ?? fill;
      }
      this.#fills.set(look, fill);
    }
    return fill;
  }

  #names(lanes: Lane[], width: number): void {
    const context = this.#context;
    lanes.forEach(({ owner, name }, lane) => {
      const [top, isFirst] = [laneTop(lane), lanes[lane - 1]?.owner !== owner];
      context.fillStyle = this.#colour(isFirst ? "edge" : "line");
      context.fillRect(isFirst ? 0 : LABEL_WIDTH, top, width, 1);
      context.fillStyle = this.#colour("muted");
      if (isFirst) context.fillText(owner, 4, top + 9);
      context.fillStyle = this.#colour("text");
      context.fillText(name, 12, top + (isFirst ? 22 : LANE_HEIGHT / 2), LABEL_WIDTH - 16);
    });
  }

  #axis(x: Scene["x"], height: number): void {
    const context = this.#context;
    const [left = 0, right = 0] = x.range();
    const [from = 0, to = 0] = x.domain();
    const count = Math.max(2.5, (right - left) / 100);
    const step = tickStep(from, to, count);
    for (const tick of x.ticks(count)) {
      context.fillStyle = this.#colour("line");
      context.fillRect(Math.round(x(tick)), 4, 1, height);
      context.fillStyle = this.#colour("muted");
      const text = durationText(tick / 1e9, Math.ceil(Math.log10(Math.max(tick, step) / step)) + 2);
      if (x(tick) + 4 + context.measureText(text).width <= right + 8) context.fillText(text, x(tick) + 4, AXIS_HEIGHT / 2);
    }
  }

  /** Gives the bars that it painted. Of those within one pixel, that is the first. */
  #lane({ trace, x }: Scene, lane: Lane, index: number): Spot[] {
    const [from = 0, to = 0] = x.domain();
    const painted: Spot[] = [];
    for (let at = bisectLeft(lane.end, from); ; ) {
      const spot = { lane: index, bar: at };
      const bar = barAt(trace, spot);
      if (bar === undefined || bar.start > to) return painted;
      const [left, right] = extent(bar, x);
      this.#bar(bar, left, barTop(index), right - left);
      painted.push(spot);
      at = Math.max(at + 1, bisectRight(lane.end, x.invert(right)));
    }
  }

  #bar({ look, text }: Bar, left: number, top: number, width: number): void {
    const context = this.#context;
    const edge = this.#colour(look === "wait" ? "muted" : `look-${look}-edge`);
    context.fillStyle = width < 4 ? edge : this.#fill(look);
    context.fillRect(left, top, width, BAR_HEIGHT);
    if (width < 4) return;
    [context.strokeStyle, context.lineWidth] = [edge, 1];
    context.setLineDash(look === "wait" ? [3, 3] : []);
    context.strokeRect(left + 0.5, top + 0.5, width - 1, BAR_HEIGHT - 1);
    context.setLineDash([]);
    const start = Math.max(left, LABEL_WIDTH) + 4;
    const room = left + width - 3 - start;
    if (room < 22) return;
    const fitting = Math.floor((text.length * room) / context.measureText(text).width);
    context.fillStyle = this.#colour("text");
    context.fillText(fitting >= text.length ? text : `${text.slice(0, fitting - 2)}…`, start, top + BAR_HEIGHT / 2 + 0.5, room);
  }

  /** A line from the host's call to the work that it asked for. */
  #tie({ trace, x, calls }: Scene, spot: Spot, weight: number): void {
    const work = barAt(trace, spot);
    const caller = calls.get(work?.call ?? -1);
    const call = caller && barAt(trace, caller);
    if (!work || !caller || !call || caller.lane === spot.lane) return;
    const context = this.#context;
    [context.strokeStyle, context.lineWidth] = [this.#colour("text"), weight];
    context.beginPath();
    context.moveTo(x(Math.min(call.end, Math.max(call.start, work.start))), barTop(caller.lane) + BAR_HEIGHT);
    context.lineTo(x(work.start), barTop(spot.lane));
    context.stroke();
  }

  #highlight(scene: Scene, spot: Spot): void {
    const bar = barAt(scene.trace, spot);
    if (!bar) return;
    this.#tie(scene, spot, 2);
    const [left, right] = extent(bar, scene.x);
    [this.#context.strokeStyle, this.#context.lineWidth] = [this.#colour("text"), 2];
    this.#context.strokeRect(left - 1, barTop(spot.lane) - 1, right - left + 2, BAR_HEIGHT + 2);
  }
}

/** A bar's left and right edge: at least a pixel apart, and not far off the canvas however deep the zoom. */
function extent(bar: Bar, x: Scene["x"]): [number, number] {
  const [first = 0, last = 0] = x.range();
  const clamp = (pixel: number): number => Math.round(Math.min(Math.max(pixel, first - 10), last + 20));
  return [clamp(x(bar.start)), Math.max(clamp(x(bar.end)), clamp(x(bar.start)) + 1)];
}
