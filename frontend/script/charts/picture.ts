// Draws one picture of an exercise, as large as its element. docs/pictures.md describes the kinds.

import { Cursor } from "../pictures/cursor.ts";
import type { Picture } from "../pictures/data.ts";
import { drawGraph } from "../pictures/graph.ts";
import { drawMesh, drawScatter } from "../pictures/points.ts";
import { drawRaster } from "../pictures/raster.ts";
import { drawBars, drawHistogram, drawLines } from "../pictures/series.ts";
import { type Probe, type Scene, Sheet } from "../pictures/sheet.ts";
import type { Chart, Tell } from "./index.ts";

const KINDS: Record<Picture["kind"], (sheet: Sheet, scene: Scene) => Probe> = {
  image: drawRaster,
  "heat-map": drawRaster,
  volume: drawRaster,
  line: drawLines,
  bars: drawBars,
  histogram: drawHistogram,
  scatter: drawScatter,
  mesh: drawMesh,
  graph: drawGraph,
};

export function mount(element: HTMLElement, tell: Tell): Chart<Scene> {
  element.classList.add("picture-sheet");
  const life = new AbortController();
  const sheet = new Sheet(element);
  const cursor = new Cursor(sheet, tell, life.signal);
  let scene: Scene | undefined;
  let pending = 0;

  const draw = (): void => {
    if (scene === undefined || element.clientWidth === 0) return;
    const { picture, is_bare, takes_pointer } = scene;
    const probe = KINDS[picture.kind](sheet, scene);
    if (is_bare) return;
    const name = `${picture.title}, ${picture.kind.replace("-", " ")}. The arrow keys read its values.`;
    Object.assign(sheet.surface, { tabIndex: 0, role: "application", ariaRoleDescription: "picture", ariaLabel: name });
    cursor.attach(probe, KINDS[picture.kind] !== drawRaster || picture.extent !== null, takes_pointer);
  };
  // Frames that come faster than the screen shows them are skipped.
  const redraw = (): void => {
    cancelAnimationFrame(pending);
    pending = requestAnimationFrame(draw);
  };
  const [size, theme] = [new ResizeObserver(redraw), new MutationObserver(redraw)];
  size.observe(element);
  theme.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  return {
    update: (next) => {
      scene = next;
      redraw();
    },
    dispose: () => {
      cancelAnimationFrame(pending);
      size.disconnect();
      theme.disconnect();
      life.abort();
      // The page may use the element again, for another picture.
      element.replaceChildren();
    },
  };
}
