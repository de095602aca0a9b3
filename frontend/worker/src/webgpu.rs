//! The worker's one WebGPU device.

use std::cell::RefCell;
use std::rc::Rc;

use warpschool_judge::WebGpu;

thread_local! {
    static OPEN: RefCell<Option<Rc<WebGpu>>> = RefCell::default();
}

/// The device of the last run, a new one if that is lost, or why there is none.
pub async fn open() -> Result<Rc<WebGpu>, String> {
    let gpu = match OPEN.take().filter(|gpu| !gpu.is_lost()) {
        Some(gpu) => gpu,
        None => Rc::new(WebGpu::request().await?),
    };
    OPEN.set(Some(gpu.clone()));
    Ok(gpu)
}
