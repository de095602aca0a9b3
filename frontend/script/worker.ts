// Carries messages to and from the judge's wasm. pages/src/worker.rs is the other end.

import wasm from "bindings/worker_bg.wasm";
import init, { answer } from "bindings/worker.js";

// A failed download or a trap leaves the wasm unusable. The page replaces a worker that reports an error.
function reply(message: Promise<string>): void {
  message.then((text) => self.postMessage(text), reportError);
}

self.onmessage = (event: MessageEvent<string>) => reply(answer(event.data));
reply(init({ module_or_path: new URL(wasm, import.meta.url) }).then(() => "loaded"));
