// What pages/src/timeline/lanes.rs sends. Times are in nanoseconds.

export type Look = "kernel" | "upload" | "download" | "other" | "call" | "wait" | "overlap";

/** Its bars lie in columns, in the order of time, and no two overlap. */
export interface Lane {
  owner: string;
  name: string;
  start: Float64Array;
  end: Float64Array;
  /** An index into `labels`. */
  label: Float64Array;
  /** The trace's event. The lane of overlaps has none. */
  event: Float64Array;
  /** The event of the host's bar that asked for this one. */
  call: Float64Array;
}

export interface Label {
  text: string;
  look: Look;
}

export interface Trace {
  lanes: Lane[];
  labels: Label[];
  /** The first so many lanes are the host's. */
  threads: number;
}

export interface Spot {
  lane: number;
  bar: number;
}

export interface Bar extends Label {
  start: number;
  end: number;
  event: number | undefined;
  call: number | undefined;
}

export function barAt(trace: Trace, { lane, bar }: Spot): Bar | undefined {
  const columns = trace.lanes[lane];
  const [start, end, label] = [columns?.start[bar], columns?.end[bar], trace.labels[columns?.label[bar] ?? -1]];
  if (start === undefined || end === undefined || label === undefined) return undefined;
  return { ...label, start, end, event: columns?.event[bar], call: columns?.call[bar] };
}

/** Where each event's bar lies, among the lanes from `first` up to `last`. */
export function spotsByEvent(trace: Trace, first: number, last: number): Map<number, Spot> {
  const spots = new Map<number, Spot>();
  for (let lane = first; lane < last; lane++) {
    trace.lanes[lane]?.event.forEach((event, bar) => spots.set(event, { lane, bar }));
  }
  return spots;
}
