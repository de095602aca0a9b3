import wasm from "bindings/pages_bg.wasm";
import init from "bindings/pages.js";

import "../styles/main.css";

await init({ module_or_path: new URL(wasm, import.meta.url) });
document.getElementById("loading")?.remove();
