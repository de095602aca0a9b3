// Images, heat maps and slices of volumes.

import { contours, geoIdentity, geoPath, group, sum } from "d3";

import { lineKey, ramp, type Ramp } from "./colour.ts";
import { type Flaw, formatValue, Numbers } from "./data.ts";
import { badge, FlawedShapes } from "./flaws.ts";
import { formatTick, type Probe, type Scene, type Sheet } from "./sheet.ts";

/** Flawed cells get a badge each while they are smaller than this, in pixels, and no more than so many. */
const SMALL_CELL = 9;
const MOST_BADGES = 24;

/** A grid of cells that fills a sheet's axes. */
export class Field {
  readonly rows: number;
  readonly columns: number;
  readonly #sheet: Sheet;
  readonly #numbers: Numbers;
  readonly #channels: number;
  readonly #first: number;
  readonly #rowAxis: number;
  readonly #rowsRise: boolean;

  /** `slice` is given for a volume. Otherwise a third axis holds red, green and blue. */
  constructor(sheet: Sheet, numbers: Numbers, rowsRise: boolean, slice?: number) {
    this.#sheet = sheet;
    this.#numbers = numbers;
    this.#rowsRise = rowsRise;
    this.#rowAxis = slice === undefined ? 0 : 1;
    this.rows = numbers.size(this.#rowAxis);
    this.columns = numbers.size(this.#rowAxis + 1);
    this.#channels = slice === undefined ? numbers.size(2) : 1;
    this.#first = Math.min(slice ?? 0, numbers.size(0) - 1) * this.rows * this.columns;
  }

  get isColour(): boolean {
    return this.#channels === 3;
  }

  /** The buffer's own rows and columns. */
  get wholeSize(): [number, number] {
    return [this.#numbers.wholeSize(this.#rowAxis), this.#numbers.wholeSize(this.#rowAxis + 1)];
  }

  get cellSize(): [number, number] {
    return [this.#sheet.area.width / this.columns, this.#sheet.area.height / this.rows];
  }

  centre(cell: number): [number, number] {
    const [{ left, top }, [width, height]] = [this.#sheet.area, this.cellSize];
    return [left + ((cell % this.columns) + 0.5) * width, top + (this.#flip(Math.floor(cell / this.columns)) + 0.5) * height];
  }

  cellAt(x: number, y: number): number | undefined {
    const [{ left, top }, [width, height]] = [this.#sheet.area, this.cellSize];
    const [column, row] = [Math.floor((x - left) / width), Math.floor((y - top) / height)];
    const isInside = column >= 0 && column < this.columns && row >= 0 && row < this.rows;
    return isInside ? this.#flip(row) * this.columns + column : undefined;
  }

  place(cell: number): string {
    const [row, column] = [Math.floor(cell / this.columns), cell % this.columns];
    return `row ${this.#numbers.place(this.#rowAxis, row)}, column ${this.#numbers.place(this.#rowAxis + 1, column)}`;
  }

  text(cell: number): string {
    return this.#elements(cell)
      .map((index) => this.#numbers.text(index))
      .join(", ");
  }

  paint(colours: Ramp): void {
    const image = new ImageData(this.columns, this.rows);
    const [pixels, numbers] = [new Uint32Array(image.data.buffer), this.#numbers];
    const flawed: number[] = [];
    for (let cell = 0; cell < pixels.length; cell++) {
      const index = this.#first + cell * this.#channels;
      const value = this.isColour ? numbers.at(index) + numbers.at(index + 1) + numbers.at(index + 2) : numbers.at(index);
      if (!Number.isFinite(value)) flawed.push(cell);
      else if (!this.isColour) pixels[cell] = colours.pixel(value);
      else for (let byte = 0; byte < 4; byte++) image.data[4 * cell + byte] = byte < 3 ? 255 * numbers.at(index + byte) : 255;
    }
    const bitmap = new OffscreenCanvas(this.columns, this.rows);
    bitmap.getContext("2d")?.putImageData(image, 0, 0);
    this.#sheet.paint(0, (context) => {
      context.imageSmoothingEnabled = Math.min(...this.cellSize) < 3;
      context.setTransform(context.getTransform().multiply(this.#toSheet()));
      context.drawImage(bitmap, 0, 0);
    });
    this.#mark(flawed);
  }

  outline(level: number): void {
    const values = Array.from(this.#numbers.values.subarray(this.#first, this.#first + this.rows * this.columns));
    const shape = contours().size([this.columns, this.rows]).contour(values, level);
    const path = new Path2D();
    path.addPath(new Path2D(geoPath(geoIdentity())(shape) ?? ""), this.#toSheet());
    // The outline closes along the field's edge, where the level is not met, so that part is cut off.
    this.#sheet.paint(-2.5, (context) => {
      context.lineJoin = "round";
      for (const [strokeStyle, lineWidth] of [["#000a", 3.5], ["#fff", 1.5]]) Object.assign(context, { strokeStyle, lineWidth }).stroke(path);
    });
  }

  #flip(row: number): number {
    return this.#rowsRise ? this.rows - 1 - row : row;
  }

  /** From columns and rows to pixels. */
  #toSheet(): DOMMatrix {
    const [{ left, top, height }, [across, down]] = [this.#sheet.area, this.cellSize];
    return new DOMMatrix(this.#rowsRise ? [across, 0, 0, -down, left, top + height] : [across, 0, 0, down, left, top]);
  }

  #elements(cell: number): number[] {
    const index = this.#first + cell * this.#channels;
    return this.isColour ? [index, index + 1, index + 2] : [index];
  }

  #flaw(cell: number): Flaw | undefined {
    return this.#elements(cell).reduce<Flaw | undefined>((flaw, index) => flaw ?? this.#numbers.flaw(index), undefined);
  }

  #mark(cells: number[]): void {
    const [shapes, [width, height]] = [new FlawedShapes(), this.cellSize];
    const badges: { flaw: Flaw; x: number; y: number; length: number }[] = [];
    for (let start = 0, end = 1; start < cells.length; start = end++) {
      const first = cells[start] ?? 0;
      const flaw = this.#flaw(first);
      // Neighbours in a row make one rectangle.
      const joins = (cell: number): boolean => cells[end] === cell && cell % this.columns > 0 && this.#flaw(cell) === flaw;
      while (joins(first + end - start)) end++;
      if (flaw === undefined) continue;
      const [x, y] = this.centre(first);
      shapes.path(flaw).rect(x - width / 2, y - height / 2, width * (end - start), height);
      badges.push({ flaw, x, y, length: end - start });
    }
    this.#sheet.paint(7, (context) => {
      shapes.paint(context);
      if (Math.min(width, height) >= SMALL_CELL) return;
      for (const [flaw, runs] of group(badges, ({ flaw }) => flaw)) {
        if (sum(runs, ({ length }) => length) <= MOST_BADGES) for (const { x, y } of runs) badge(context, flaw, x, y);
      }
    });
  }
}

/** True to the axes' units where those can be alike, and never a sliver unless it is an image. */
function aspectOf({ picture }: Scene, [rows, columns]: [number, number]): number {
  const [left, right, bottom, top] = picture.extent ?? [0, columns, 0, rows];
  const inUnits = Math.abs((right - left) / (top - bottom));
  const natural = inUnits >= 0.2 && inUnits <= 5 ? inUnits : columns / rows;
  const [least, most] = picture.kind === "image" ? [0.1, 10] : [0.7, 5];
  return Math.max(least, Math.min(most, natural));
}

export function drawRaster(sheet: Sheet, scene: Scene): Probe {
  const { kind, extent, axes, contour, label, scale, colours, values } = scene.picture;
  const field = new Field(sheet, new Numbers(values), extent !== null, kind === "volume" ? scene.slice : undefined);
  const name = label ?? values.name;
  const shades = ramp(sheet, "field", scene.bounds.field, scale, colours ?? (kind === "image" ? "grey" : null), name);
  const [rows, columns] = field.wholeSize;
  const [left, right, bottom, top] = extent ?? [-0.5, columns - 0.5, rows - 0.5, -0.5];
  const level = contour === null ? [] : [lineKey(`Outline at ${formatValue(contour)}`, "currentColor", "none")];
  sheet.lay(scene, {
    x: { domain: [left, right], label: axes[0], isWhole: extent === null },
    y: { domain: [bottom, top], label: axes[1], isWhole: extent === null },
    aspect: aspectOf(scene, field.wholeSize),
    legend: field.isColour ? [] : [...shades.legend, ...level],
  });
  field.paint(shades);
  if (contour !== null) field.outline(contour);

  const position = (cell: number): string[] => {
    const along = (from: number, to: number, share: number): string => formatTick(Number((from + (to - from) * share).toPrecision(4)));
    const x = along(left, right, ((cell % field.columns) + 0.5) / field.columns);
    const y = along(bottom, top, (Math.floor(cell / field.columns) + 0.5) / field.rows);
    return extent === null ? [] : [`${axes[0] ?? "x"}: ${x}, ${axes[1] ?? "y"}: ${y}`];
  };
  return {
    columns: field.columns,
    rows: field.rows,
    rowsRise: extent !== null,
    nearest: (x, y) => field.cellAt(x, y),
    read: (cell) => {
      const [x, y] = field.centre(cell);
      return { x, y, size: field.cellSize, lines: [field.place(cell), ...position(cell), `${name}: ${field.text(cell)}`] };
    },
  };
}
