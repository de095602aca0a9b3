// The built-ins of every language, side by side. Completion, hover help and the table of equivalents all read it.

import { HOST } from "./topics/host.ts";
import { KERNELS } from "./topics/kernels.ts";
import { NUMBERS } from "./topics/numbers.ts";

export const DIALECTS = { cuda: "CUDA", opencl: "OpenCL", wgsl: "WGSL", script: "Host script" } as const;

export type Dialect = keyof typeof DIALECTS;

/**
 * Code, or code and a remark. In the code, `$` stands before each name that the editor completes and explains.
 * Where a language has no such thing, the code is empty and the remark says what to do.
 */
type Cell = string | [code: string, remark: string];

/** In `help` and in remarks, code stands between backticks. */
export type Row = { what: string; help: string } & Partial<Record<Dialect, Cell>>;

export interface Topic {
  title: string;
  rows: Row[];
}

export interface Form {
  code: string;
  remark: string;
  names: string[];
}

export const TOPICS: Topic[] = [...KERNELS, ...NUMBERS, ...HOST];

export function formOf(row: Row, dialect: Dialect): Form | undefined {
  const cell = row[dialect];
  if (cell === undefined) return undefined;
  const [code, remark] = typeof cell === "string" ? [cell, ""] : cell;
  return { code: code.replaceAll("$", ""), remark, names: code.match(/(?<=\$)\w+/g) ?? [] };
}

/** The dialects in which any of these rows has an entry. */
export function dialectsOf(rows: Row[]): Dialect[] {
  return (Object.keys(DIALECTS) as Dialect[]).filter((dialect) => rows.some((row) => dialect in row));
}
