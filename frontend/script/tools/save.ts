/** Has the browser save a file. */
export function saveFile(download: string, contents: BlobPart): void {
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download }).click();
  // The browser may fetch it only once the user has chosen a folder.
  setTimeout(() => URL.revokeObjectURL(href), 600_000);
}
