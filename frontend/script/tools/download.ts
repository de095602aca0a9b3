import { strToU8, zipSync } from "fflate";

import { saveFile } from "./save.ts";

/** Has the browser save files. `json` lists them: one is saved as it is, and several in an archive of this name. */
export function save(archive: string, json: string): void {
  const files = JSON.parse(json) as { name: string; text: string }[];
  const only = files.length === 1 ? files[0] : undefined;
  const contents = only?.text ?? zipSync(Object.fromEntries(files.map(({ name, text }) => [name, strToU8(text)])));
  saveFile(only?.name ?? archive, contents);
}
