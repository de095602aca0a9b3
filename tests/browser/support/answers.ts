import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";

import { ROOT } from "./server.ts";

export type Language = "cuda" | "opencl" | "wgsl";

const LESSONS = path.join(ROOT, "lessons");
const EXTENSIONS: Record<Language, string> = { cuda: "cu", opencl: "cl", wgsl: "wgsl" };

/** A file of an exercise, such as "solution" or "wrong/no-loop". */
export function answer(exercise: string, language: Language, name = "solution"): string {
  const folders = readdirSync(LESSONS).map((lesson) => path.join(LESSONS, lesson, exercise));
  const folder = folders.find((each) => existsSync(each));
  if (folder === undefined) throw new Error(`No lesson has the exercise ${exercise}.`);
  return readFileSync(path.join(folder, `${name}.${EXTENSIONS[language]}`), "utf8");
}

/** vector-add with this body, on one line. The thread's index is `i`, and the length is `n`. */
export function vectorAdd(language: "cuda" | "wgsl", body: string): string {
  const opening = language === "cuda" ? "int i = blockIdx.x * blockDim.x + threadIdx.x;" : "let i = id.x; let n = params.n;";
  return answer("vector-add", language).replace(/\/\/ BEGIN SOLUTION.*END SOLUTION/s, () => `${opening}\n${body}`);
}

/** The line and column, from 1, at which this text starts. */
export function placeOf(source: string, text: string): { line: number; column: number } {
  const lines = source.slice(0, source.indexOf(text)).split("\n");
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}
