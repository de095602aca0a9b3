//! Bindings to script/editor.ts and script/gutter.ts, where each call is described.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "warpschool-host")]
extern "C" {
    pub type Monaco;

    #[wasm_bindgen(js_name = createEditor, catch)]
    pub async fn create(
        parent: &web_sys::HtmlElement,
        label: &str,
        read_only: bool,
        changed: JsValue,
        moved: JsValue,
    ) -> Result<Monaco, JsValue>;

    #[wasm_bindgen(method)]
    pub fn show(this: &Monaco, name: &str, grammar: &str, text: &str);

    #[wasm_bindgen(method)]
    pub fn mark(this: &Monaco, json: &str);

    #[wasm_bindgen(method)]
    pub fn highlight(this: &Monaco, lines: &[u32]);

    #[wasm_bindgen(method, js_name = goTo)]
    pub fn go_to(this: &Monaco, line: u32, column: u32);

    #[wasm_bindgen(method)]
    pub fn dispose(this: &Monaco);

    pub type Gutter;

    #[wasm_bindgen(method, getter)]
    pub fn gutter(this: &Monaco) -> Gutter;

    #[wasm_bindgen(method, js_name = offerBreakpoints)]
    pub fn offer_breakpoints(this: &Gutter, listener: JsValue);

    #[wasm_bindgen(method, js_name = toggleBreakpoint)]
    pub fn toggle_breakpoint(this: &Gutter, line: u32);

    #[wasm_bindgen(method)]
    pub fn point(this: &Gutter, json: &str);

    #[wasm_bindgen(method)]
    pub fn heat(this: &Gutter, json: &str);
}
