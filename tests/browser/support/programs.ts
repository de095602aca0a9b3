import { existsSync } from "node:fs";
import path from "node:path";

/** The first of these that is on PATH. */
export function findProgram(...names: string[]): string {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const found = names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find((file) => existsSync(file));
  if (found === undefined) throw new Error(`There is no \`${names[0]}\` on PATH.`);
  return found;
}
