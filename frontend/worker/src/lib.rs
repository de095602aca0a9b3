//! The Web Worker that runs kernels in the tab. It answers each [`WorkerRequest`] of the page.
#![cfg(target_arch = "wasm32")]

mod application;
mod exercises;
mod inspect;
mod play;
mod sweeps;
mod webgpu;

use warpschool_api::{WorkerNews, WorkerReply, WorkerRequest};
use warpschool_simulator::Module;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = postMessage)]
    fn post_message(message: Vec<String>);
}

/// It goes in a list of one, by which the page tells it from a reply.
fn tell(news: WorkerNews) {
    post_message(vec![serde_json::to_string(&news).expect("news has text keys")]);
}

#[wasm_bindgen(start)]
fn start() {
    // Thrown, a panic's message reaches the page, which a bare trap's would not.
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

/// Takes a request and gives its reply, both as JSON.
#[wasm_bindgen]
pub async fn answer(request: String) -> Result<String, JsError> {
    let reply = match serde_json::from_str(&request)? {
        WorkerRequest::Prepare(exercise) => {
            // A broken exercise is reported when it is run.
            _ = exercises::prepared(&exercise, false);
            WorkerReply::Ready
        }
        WorkerRequest::Standalone { exercise, language, source, code } => {
            WorkerReply::Standalone(exercises::standalone(&exercise, language, &source, code).await)
        }
        WorkerRequest::FindWebGpu => {
            webgpu::open().await.map_or_else(WorkerReply::NoWebGpu, |gpu| WorkerReply::WebGpu(gpu.info()))
        }
        WorkerRequest::Inspect { key, specimen, question } => {
            WorkerReply::Inspected(inspect::answer(key, specimen.map(|boxed| *boxed), &question))
        }
        WorkerRequest::CheckWgsl { source } => {
            WorkerReply::Checked(Module::from_wgsl(&source).err().unwrap_or_default())
        }
        WorkerRequest::Simulate { exercise, code } => {
            WorkerReply::Judged(exercises::simulate(&exercise, code).await.into())
        }
        WorkerRequest::StartApplication { exercise, code, device, controls } => {
            WorkerReply::Judged(application::start(&exercise, code, device, &controls).await.into())
        }
        WorkerRequest::ContinueApplication(controls) => {
            WorkerReply::Judged(application::go_on(&controls).await.into())
        }
        WorkerRequest::Confirm { exercise, source, simulated, large } => {
            exercises::confirm_on_webgpu(&exercise, &source, *simulated, large)
                .await
                .map_or_else(WorkerReply::NoWebGpu, |report| WorkerReply::Judged(report.into()))
        }
        WorkerRequest::Sweep { exercise, at, job } => {
            WorkerReply::Swept(sweeps::sweep(&exercise, at, job).await)
        }
        WorkerRequest::Play { source, device } => play::play(&source, device).await,
    };
    Ok(serde_json::to_string(&reply)?)
}
