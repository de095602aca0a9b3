//! The worker's one WebGPU device.

use std::cell::RefCell;
use std::rc::Rc;

use warpschool_judge::WebGpu;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = isSecureContext)]
    static IS_SECURE_CONTEXT: bool;
}

thread_local! {
    static OPEN: RefCell<Option<Rc<WebGpu>>> = RefCell::default();
}

/// The device of the last run, a new one if that is lost, or why there is none.
pub async fn open() -> Result<Rc<WebGpu>, String> {
    if !IS_SECURE_CONTEXT.with(|&is_secure| is_secure) {
        return Err("Browsers offer WebGPU only over HTTPS or on localhost.".into());
    }
    let gpu = match OPEN.take().filter(|gpu| !gpu.is_lost()) {
        Some(gpu) => gpu,
        None => Rc::new(WebGpu::request().await?),
    };
    OPEN.set(Some(gpu.clone()));
    Ok(gpu)
}
