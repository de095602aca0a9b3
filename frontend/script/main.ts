import wasm from "bindings/pages_bg.wasm";
import init from "bindings/pages.js";

import "../styles/main.css";

// An exported page's base is relative, and must stay the same folder as the address changes.
document.querySelector("base")?.setAttribute("href", document.baseURI);

await init({ module_or_path: new URL(wasm, import.meta.url) });
document.getElementById("loading")?.remove();
