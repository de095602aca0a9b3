// Reads out the element under the pointer, or the one that the arrow keys have reached. It also tells the page
// where the pointer is, for an application that takes it.

import type { Tell } from "../charts/index.ts";
import type { Probe, Sheet } from "./sheet.ts";

const MOVES: Record<string, [number, number]> = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** With Control held, an arrow key goes this share of the way across. */
const LEAP = 0.1;

/** Pictures that are compared share their cursor. */
const SHARED = "picture-cursor";
interface Shared {
  index: number | undefined;
  count: number;
}

function element(className: string): HTMLElement {
  return Object.assign(document.createElement("div"), { className });
}

export class Cursor {
  readonly #sheet: Sheet;
  readonly #tell: Tell;
  readonly #outline = element("picture-cursor");
  readonly #tip = element("picture-tip");
  readonly #spoken = element("unseen");
  #probe: Probe | undefined;
  #index: number | undefined;
  #rowsRise = false;
  #takesPointer = false;

  constructor(sheet: Sheet, tell: Tell, signal: AbortSignal) {
    this.#tell = tell;
    this.#sheet = sheet;
    const { surface } = sheet;
    this.#outline.hidden = this.#tip.hidden = true;
    this.#spoken.ariaLive = "polite";
    surface.append(this.#outline, this.#tip, this.#spoken);
    for (const name of ["pointerdown", "pointermove", "pointerup"] as const) surface.addEventListener(name, (event) => this.#point(event));
    surface.addEventListener("pointercancel", (event) => this.#feed(...this.#offset(event), false));
    // A finger leaves as soon as it lifts, and the reading is what it came for.
    surface.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && this.#share(undefined));
    surface.addEventListener("blur", () => this.#share(undefined));
    surface.addEventListener("keydown", (event) => this.#press(event));
    surface.addEventListener("keyup", (event) => ["Shift", "Enter", " "].includes(event.key) && this.#feedFromKeys(false));
    document.addEventListener(SHARED, (event) => this.#follow(event as CustomEvent<Shared>), { signal });
  }

  /** Takes up a new drawing, and stays where it was. */
  attach(probe: Probe, rowsRise: boolean, takesPointer: boolean): void {
    [this.#probe, this.#rowsRise, this.#takesPointer] = [probe, rowsRise, takesPointer];
    this.#sheet.surface.classList.toggle("takes-pointer", takesPointer);
    this.#show(this.#index);
  }

  get #count(): number {
    return (this.#probe?.columns ?? 0) * (this.#probe?.rows ?? 0);
  }

  #offset(event: PointerEvent): [number, number] {
    const { left, top } = this.#sheet.surface.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  #point(event: PointerEvent): void {
    const [x, y] = this.#offset(event);
    const isPressed = (event.buttons & 1) === 1;
    if (this.#takesPointer && event.type === "pointerdown") this.#sheet.surface.setPointerCapture(event.pointerId);
    this.#feed(x, y, isPressed);
    this.#share(this.#takesPointer && isPressed ? undefined : this.#probe?.nearest(x, y));
  }

  #press(event: KeyboardEvent): void {
    const [move, probe] = [MOVES[event.key], this.#probe];
    const presses = this.#takesPointer && (event.key === " " || (event.key === "Enter" && !event.ctrlKey && !event.metaKey));
    if (probe === undefined || (move === undefined && !presses && event.key !== "Home" && event.key !== "End")) return;
    event.preventDefault();
    const { columns, rows, rowsRise } = probe;
    if (event.shiftKey) this.#feedFromKeys(true);
    if (move === undefined && !presses) this.#share(event.key === "Home" ? 0 : this.#count - 1);
    else if (this.#index === undefined) this.#share(rows > 1 ? Math.floor(rows / 2) * columns + Math.floor(columns / 2) : 0);
    else if (move !== undefined) {
      const along = (from: number, way: number, length: number): number =>
        Math.max(0, Math.min(length - 1, from + way * (event.ctrlKey || event.metaKey ? Math.ceil(LEAP * length) : 1)));
      const row = along(Math.floor(this.#index / columns), rowsRise ? -move[1] : move[1], rows);
      this.#share(row * columns + along(this.#index % columns, move[0], columns));
    }
    this.#feedFromKeys(presses || event.shiftKey);
    this.#spoken.textContent = probe.read(this.#index ?? 0).lines.join(". ");
  }

  #feedFromKeys(isPressed: boolean): void {
    const reading = this.#index === undefined ? undefined : this.#probe?.read(this.#index);
    if (reading !== undefined) this.#feed(reading.x, reading.y, isPressed);
  }

  #feed(x: number, y: number, isPressed: boolean): void {
    if (!this.#takesPointer) return;
    const { left, top, width, height } = this.#sheet.area;
    // Just short of 1, so that a kernel may scale it to an index.
    const share = (part: number): number => Math.max(0, Math.min(1 - 1e-6, part));
    const down = (y - top) / height;
    this.#tell(JSON.stringify([share((x - left) / width), share(this.#rowsRise ? 1 - down : down), isPressed]));
  }

  #share(index: number | undefined): void {
    const detail: Shared = { index, count: this.#count };
    this.#sheet.surface.dispatchEvent(new CustomEvent(SHARED, { detail, bubbles: true }));
  }

  #follow({ detail, target }: CustomEvent<Shared>): void {
    const { surface } = this.#sheet;
    const isKin = target === surface || (surface.closest(".comparison")?.contains(target as Node) === true && detail.count === this.#count);
    if (isKin) this.#show(detail.index);
  }

  #show(index: number | undefined): void {
    this.#index = index !== undefined && index >= 0 && index < this.#count ? index : undefined;
    const reading = this.#index === undefined ? undefined : this.#probe?.read(this.#index);
    this.#outline.hidden = this.#tip.hidden = reading === undefined;
    if (reading === undefined) return;
    const { area, surface } = this.#sheet;
    // A point that is NaN has no place, but can still be read.
    const within = (value: number, from: number, length: number): number => Math.max(from, Math.min(from + length, value || 0));
    const [x, y] = [within(reading.x, area.left, area.width), within(reading.y, area.top, area.height)];
    const [width, height] = (reading.size ?? [14, 14]).map((side) => (side === 0 ? 0 : Math.max(side, 7))) as [number, number];
    const pixels = (sides: Record<string, number>): object => Object.fromEntries(Object.entries(sides).map(([name, side]) => [name, `${side}px`]));
    Object.assign(this.#outline.style, pixels({ left: x - width / 2, top: y - height / 2, width, height, borderRadius: reading.size ? 0 : 7 }));

    this.#tip.replaceChildren(...reading.lines.map((textContent) => Object.assign(document.createElement("div"), { textContent })));
    const { offsetWidth, offsetHeight } = this.#tip;
    const clearance = 10 + (height < area.height ? height / 2 : 0);
    const top = y - clearance - offsetHeight >= 0 ? y - clearance - offsetHeight : y + clearance;
    const spare = (this.#sheet.width - surface.offsetWidth) / 2;
    const left = Math.max(-spare, Math.min(surface.offsetWidth + spare - offsetWidth, x - offsetWidth / 2));
    Object.assign(this.#tip.style, pixels({ left, top }));
  }
}
