// The drawings that pages/src/chart.rs mounts. Each is a chunk of its own, loaded when first shown.

export interface Chart<Data = never> {
  update: (data: Data) => void;
  dispose: () => void;
}

/** Sends a message to the page. */
export type Tell = (message: string) => void;

type Loader = () => Promise<{ mount: (parent: HTMLElement, tell: Tell) => Chart | Promise<Chart> }>;

const LOADERS: Record<string, Loader> = {
  coursework: () => import("./coursework.ts"),
  "flow-graph": () => import("./flow-graph.ts"),
  scaling: () => import("./scaling.ts"),
  timeline: () => import("./timeline.ts"),
  equivalents: () => import("./equivalents.ts"),
  picture: () => import("./picture.ts"),
  lanes: () => import("./lanes.ts"),
  roofline: () => import("./roofline.ts"),
};

export async function mountChart(name: string, parent: HTMLElement, tell: Tell): Promise<Chart> {
  const load = LOADERS[name];
  if (load === undefined) throw new Error(`no chart is named ${name}`);
  return (await load()).mount(parent, tell);
}
