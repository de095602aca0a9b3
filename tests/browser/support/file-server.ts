import { once } from "node:events";
import { readFile, stat } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";

import type { Server } from "./server.ts";

/** It does not even know wasm. */
const TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

/** The plainest of file servers. A folder's address with no last slash is redirected, or else served as it is. */
export async function serveFiles(root: string, redirects: boolean): Promise<Omit<Server, "setupLink">> {
  const server = createServer((request, reply) => {
    const { pathname, search } = new URL(request.url ?? "", "http://localhost");
    const send = async (): Promise<void> => {
      let file = path.join(root, decodeURI(pathname));
      if ((await stat(file)).isDirectory()) {
        if (redirects && !pathname.endsWith("/")) return void reply.writeHead(301, { location: `${pathname}/${search}` }).end();
        file = path.join(file, "index.html");
      }
      const bytes = await readFile(file);
      reply.writeHead(200, { "content-type": TYPES[path.extname(file)] ?? "application/octet-stream" }).end(bytes);
    };
    send().catch(() => reply.writeHead(404).end("Not found"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = async (): Promise<void> => {
    server.close().closeAllConnections();
    await once(server, "close");
  };
  return { address: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, stop };
}
