import { strToU8, zipSync } from "fflate";

/** Has the browser save files. `json` lists them: one is saved as it is, and several in an archive of this name. */
export function save(archive: string, json: string): void {
  const files = JSON.parse(json) as { name: string; text: string }[];
  const only = files.length === 1 ? files[0] : undefined;
  const contents = only?.text ?? zipSync(Object.fromEntries(files.map(({ name, text }) => [name, strToU8(text)])));
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: only?.name ?? archive }).click();
  // The browser may fetch it only once the user has chosen a folder.
  setTimeout(() => URL.revokeObjectURL(href), 600_000);
}
