// The fragment of a link that holds code: `#share=1.` and then gzipped JSON in base64url.
// A release that changes the format takes a new number, and still reads the old. Errors are in words for the user.

/// <reference lib="esnext.typedarrays" />

const VERSION = "1";
const MAX_JSON_BYTES = 2 << 20;
/** Firefox takes addresses of up to 1 MB. */
const MAX_CHARACTERS = 500_000;

const DAMAGED = "This link is damaged, or was cut short on its way. Ask for it again, and copy all of it.";

export async function packLink(json: string): Promise<string> {
  const plain = new Blob([json]);
  const packed = await new Response(plain.stream().pipeThrough(new CompressionStream("gzip"))).bytes();
  const text = packed.toBase64({ alphabet: "base64url", omitPadding: true });
  if (plain.size > MAX_JSON_BYTES || text.length > MAX_CHARACTERS) {
    throw new Error("This code is too large for a link. Download it, and send the file.");
  }
  return `${VERSION}.${text}`;
}

/** Gives nothing for a text past the limit, which it stops expanding there. */
async function expand(packed: Uint8Array<ArrayBuffer>): Promise<string | undefined> {
  // A piece is expanded whole, to as much as a thousand times its size, so the pieces are small.
  let offset = 0;
  const pieces = new ReadableStream<BufferSource>({
    pull: (stream) => (offset < packed.length ? stream.enqueue(packed.subarray(offset, (offset += 1024))) : stream.close()),
  });
  const reader = pieces.pipeThrough(new DecompressionStream("gzip")).getReader();
  const chunks: BlobPart[] = [];
  for (let bytes = 0; bytes <= MAX_JSON_BYTES; ) {
    const { done, value } = await reader.read();
    if (done) return new Blob(chunks).text();
    chunks.push(value);
    bytes += value.length;
  }
  await reader.cancel();
  return undefined;
}

export async function unpackLink(fragment: string): Promise<string> {
  const [, version, text = ""] = /^(\d+)\.(.*)$/.exec(fragment) ?? [];
  if (version === undefined) throw new Error(DAMAGED);
  if (version !== VERSION) throw new Error("This link was made by a later release of Warpschool, or is damaged.");
  let json;
  try {
    json = await expand(Uint8Array.fromBase64(text, { alphabet: "base64url" }));
  } catch (cause) {
    throw new Error(DAMAGED, { cause });
  }
  if (json === undefined) throw new Error(`This link holds more than ${MAX_JSON_BYTES >> 20} MB, so it was not opened.`);
  return json;
}
