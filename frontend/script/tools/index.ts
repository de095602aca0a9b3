// What pages/src/tools imports.

export * from "./history.ts";
export * from "./link.ts";
export { saveFile } from "./save.ts";

export async function copyText(text: string): Promise<void> {
  await navigator.clipboard.writeText(text);
}

export async function saveFiles(archive: string, json: string): Promise<void> {
  const { save } = await import("./download.ts");
  save(archive, json);
}
