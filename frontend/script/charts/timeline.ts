// A program's lanes on one axis that zooms. It tells the page of the chosen bar. Within the enclosing
// `.timeline`, a button's `data-key` stands for that key, and a `reveal` event names an event of the trace to show.

import { bisectLeft, max, min, pointer, scaleLinear, select, zoom, zoomIdentity, zoomTransform } from "d3";

import type { Chart, Tell } from "./index.ts";
import { barAt, type Spot, spotsByEvent, type Trace } from "./timeline/data.ts";
import { AXIS_HEIGHT, LABEL_WIDTH, LANE_HEIGHT, laneTop, Painter, type Scene } from "./timeline/painter.ts";

const RIGHT_MARGIN = 8;
/** The narrowest view, in nanoseconds. */
const FINEST = 200;

class Timeline {
  readonly #element: HTMLElement;
  readonly #tell: Tell;
  readonly #canvas = document.createElement("canvas");
  readonly #selection = select(this.#canvas);
  readonly #zoom = zoom<HTMLCanvasElement, unknown>();
  readonly #whole = scaleLinear();
  readonly #painter: Painter;
  readonly #ended = new AbortController();
  #trace: Trace = { lanes: [], labels: [], threads: 0 };
  #calls = new Map<number, Spot>();
  #work: Map<number, Spot> | undefined;
  #chosen: Spot | undefined;
  #width = 0;

  constructor(element: HTMLElement, tell: Tell) {
    const canvas = this.#canvas;
    this.#element = element;
    this.#tell = tell;
    this.#painter = new Painter(canvas.getContext("2d") as CanvasRenderingContext2D);
    Object.assign(canvas, { tabIndex: 0, role: "application", ariaLabel: "Timeline. The arrow keys go from bar to bar." });
    element.append(canvas);

    // Until the timeline has the focus, a bare wheel scrolls the page.
    const isMeant = (event: MouseEvent): boolean =>
      event.type === "wheel" ? event.ctrlKey || document.activeElement === canvas : !event.button;
    this.#zoom.filter(isMeant).clickDistance(4).duration(0).on("zoom", () => this.#paint());
    this.#selection.call(this.#zoom);
    canvas.onclick = (event) => {
      canvas.focus({ preventScroll: true });
      this.#choose(this.#spotAt(event));
    };
    canvas.onpointermove = (event) => {
      const spot = this.#spotAt(event);
      canvas.style.cursor = spot ? "pointer" : "grab";
      canvas.title = (spot && barAt(this.#trace, spot)?.text) ?? "";
    };
    canvas.onkeydown = (event) => {
      const key = event.shiftKey && event.key.startsWith("Arrow") ? `Shift+${event.key}` : event.key;
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.#obey(key)) event.preventDefault();
    };
    const { signal } = this.#ended;
    const view = element.closest(".timeline");
    view?.addEventListener("click", ({ target }) => this.#obey((target as HTMLElement).dataset.key ?? ""), { signal });
    view?.addEventListener("reveal", (event) => this.#show((event as CustomEvent<number>).detail), { signal });

    const recolour = (): void => {
      this.#painter.forgetColours();
      this.#paint();
    };
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", recolour, { signal });
    const [sizes, themes] = [new ResizeObserver(() => this.#fit()), new MutationObserver(recolour)];
    sizes.observe(element);
    themes.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    signal.onabort = () => [sizes, themes].forEach((observer) => observer.disconnect());
  }

  update(trace: Trace): void {
    [this.#trace, this.#chosen, this.#work, this.#width] = [trace, undefined, undefined, 0];
    this.#calls = spotsByEvent(trace, 0, trace.threads);
    const from = min(trace.lanes, (lane) => lane.start[0]) ?? 0;
    const to = Math.max(max(trace.lanes, (lane) => lane.end.at(-1)) ?? 0, from + FINEST);
    this.#whole.domain([from, to]);
    this.#zoom.scaleExtent([1, (to - from) / FINEST]);
    this.#fit();
  }

  dispose(): void {
    this.#ended.abort();
    this.#canvas.remove();
  }

  get #x(): Scene["x"] {
    return zoomTransform(this.#canvas).rescaleX(this.#whole);
  }

  /** Follows the element's width, and keeps the stretch of time in view. */
  #fit(): void {
    const width = this.#element.clientWidth;
    if (width === this.#width || width <= LABEL_WIDTH + RIGHT_MARGIN) return;
    const [from = 0, to = 0] = (this.#width ? this.#x : this.#whole).domain();
    this.#width = width;
    const area: [[number, number], [number, number]] = [[LABEL_WIDTH, 0], [width - RIGHT_MARGIN, 0]];
    this.#whole.range([LABEL_WIDTH, width - RIGHT_MARGIN]);
    this.#zoom.extent(area).translateExtent(area);
    this.#view(from, to);
  }

  #view(from: number, to: number): void {
    const [first = 0, last = 0] = this.#whole.domain();
    this.#zoom.transform(this.#selection, zoomIdentity);
    this.#zoom.scaleTo(this.#selection, (last - first) / Math.max(to - from, FINEST));
    this.#zoom.translateTo(this.#selection, this.#whole((from + to) / 2), 0);
  }

  #paint(): void {
    if (this.#width === 0) return;
    const height = laneTop(this.#trace.lanes.length) + 1;
    const chosen = [this.#chosen, this.#partner()].filter((spot) => spot !== undefined);
    this.#canvas.style.height = `${height}px`;
    this.#painter.paint({ trace: this.#trace, x: this.#x, calls: this.#calls, chosen }, this.#width, height);
    this.#canvas.dataset.view = this.#x.domain().map(Math.round).join(" ");
  }

  #workSpot(event: number): Spot | undefined {
    this.#work ??= spotsByEvent(this.#trace, this.#trace.threads, this.#trace.lanes.length);
    return this.#work.get(event);
  }

  /** The chosen call's work, or the chosen work's call. */
  #partner(): Spot | undefined {
    const call = this.#chosen && barAt(this.#trace, this.#chosen)?.call;
    if (!this.#chosen || call === undefined) return undefined;
    return this.#chosen.lane < this.#trace.threads ? this.#workSpot(call) : this.#calls.get(call);
  }

  /** The lane's bar that is nearest to a time, and how far off it is. */
  #nearest(lane: number, time: number): [Spot, number] | undefined {
    const next = bisectLeft(this.#trace.lanes[lane]?.end ?? [], time);
    const candidates = [next, next - 1].flatMap((index): [Spot, number][] => {
      const bar = barAt(this.#trace, { lane, bar: index });
      return bar ? [[{ lane, bar: index }, Math.max(bar.start - time, time - bar.end, 0)]] : [];
    });
    return candidates.sort((a, b) => a[1] - b[1])[0];
  }

  #spotAt(event: MouseEvent): Spot | undefined {
    const [left, top] = pointer(event, this.#canvas);
    const time = this.#x.invert(left);
    const [spot, distance = Infinity] = this.#nearest(Math.floor((top - AXIS_HEIGHT) / LANE_HEIGHT), time) ?? [];
    return left >= LABEL_WIDTH && distance <= this.#x.invert(left + 4) - time ? spot : undefined;
  }

  #choose(spot: Spot | undefined): void {
    const bar = spot && barAt(this.#trace, spot);
    this.#chosen = bar && spot;
    const [from = 0, to = 0] = this.#x.domain();
    if (bar && (bar.end < from || bar.start > to)) this.#zoom.translateTo(this.#selection, this.#whole(bar.start), 0);
    this.#paint();
    this.#tell(JSON.stringify(bar ?? null));
  }

  #show(event: number): void {
    this.#choose(this.#workSpot(event));
    this.#element.scrollIntoView({ block: "nearest" });
  }

  /** Goes so many lanes down and bars to the right. With no bar chosen, it takes the first in view. */
  #move(lanes: number, bars: number): void {
    const [chosen, bar] = [this.#chosen, this.#chosen && barAt(this.#trace, this.#chosen)];
    let next = this.#nearest(0, this.#x.domain()[0] ?? 0)?.[0];
    if (chosen && bar) next = lanes ? this.#nearest(chosen.lane + lanes, (bar.start + bar.end) / 2)?.[0] : { ...chosen, bar: chosen.bar + bars };
    if (next && barAt(this.#trace, next)) this.#choose(next);
  }

  /** Whether the key means anything. */
  #obey(key: string): boolean {
    const bar = this.#chosen && barAt(this.#trace, this.#chosen);
    const [from = 0, to = 0] = this.#x.domain();
    const middle = bar && (bar.start + bar.end) / 2;
    const pivot = middle !== undefined && middle > from && middle < to ? middle : (from + to) / 2;
    const scale = (factor: number) => (): void => this.#zoom.scaleBy(this.#selection, factor, [this.#x(pivot), 0]);
    const pan = (share: number) => (): void => this.#view(from + share * (to - from), to + share * (to - from));
    const actions: Record<string, () => void> = {
      "+": scale(2),
      "=": scale(2),
      "-": scale(0.5),
      "0": () => this.#zoom.transform(this.#selection, zoomIdentity),
      "Enter": () => bar && this.#view(2 * bar.start - bar.end, 2 * bar.end - bar.start),
      "Escape": () => this.#choose(undefined),
      "t": () => this.#choose(this.#partner() ?? this.#chosen),
      "ArrowLeft": () => this.#move(0, -1),
      "ArrowRight": () => this.#move(0, 1),
      "ArrowUp": () => this.#move(-1, 0),
      "ArrowDown": () => this.#move(1, 0),
      "Shift+ArrowLeft": pan(-0.25),
      "Shift+ArrowRight": pan(0.25),
    };
    actions[key]?.();
    return key in actions;
  }
}

export function mount(element: HTMLElement, tell: Tell): Chart<Trace> {
  return new Timeline(element, tell);
}
