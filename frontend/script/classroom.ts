import wasm from "bindings/classroom_bg.wasm";
import init, { start } from "bindings/classroom.js";

export { Strip } from "bindings/classroom.js";

await init({ module_or_path: new URL(wasm, import.meta.url) });
// An exercise page loads this for the strip alone.
if (document.documentElement.hasAttribute("data-classroom")) {
  start();
  document.getElementById("loading")?.remove();
}
