//! The page's end of the Web Worker that runs kernels.
//!
//! A request owns the worker until its reply comes. So a request that is dropped, runs out of time or
//! crashes takes the worker with it, and the next request starts a new one.

use std::rc::Rc;

use futures::StreamExt;
use futures::channel::mpsc::{self, UnboundedReceiver};
use futures::lock::Mutex;
use warpschool_api::{DeviceChoice, WorkerNews, WorkerReply, WorkerRequest};
use warpschool_kit::http::within;
use wasm_bindgen::prelude::*;
use web_sys::{ErrorEvent, Event, MessageEvent};

#[wasm_bindgen(raw_module = "warpschool-host")]
extern "C" {
    #[wasm_bindgen(js_name = startJudge)]
    fn start_judge() -> web_sys::Worker;
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum WorkerError {
    #[error("The simulator could not be loaded. Check that the server can be reached, then try again.")]
    NotLoaded,
    #[error("The simulator crashed on this code, and has been restarted. The browser said: {0}")]
    Crashed(String),
    #[error("The code was stopped after {0} seconds without an answer.")]
    TimedOut(u32),
}

impl WorkerError {
    pub fn unexpected_reply() -> Self {
        Self::Crashed("the reply does not fit the request".into())
    }
}

thread_local! {
    static IDLE: Rc<Mutex<Option<Worker>>> = Rc::default();
    static ASIDE: Rc<Mutex<Option<Worker>>> = Rc::default();
}

pub async fn ask(request: WorkerRequest) -> Result<WorkerReply, WorkerError> {
    ask_and_hear(request, drop).await
}

pub async fn ask_and_hear(
    request: WorkerRequest,
    hear: impl Fn(WorkerNews),
) -> Result<WorkerReply, WorkerError> {
    converse(IDLE.with(Rc::clone), request, &hear).await
}

/// Asks a second worker, for work so long that nothing else should wait for it.
pub async fn ask_aside(
    request: WorkerRequest,
    hear: impl Fn(WorkerNews),
) -> Result<WorkerReply, WorkerError> {
    converse(ASIDE.with(Rc::clone), request, &hear).await
}

async fn converse(
    idle: Rc<Mutex<Option<Worker>>>,
    request: WorkerRequest,
    hear: &dyn Fn(WorkerNews),
) -> Result<WorkerReply, WorkerError> {
    let mut idle = idle.lock().await;
    let mut worker = match idle.take() {
        Some(worker) => worker,
        None => Worker::start().await?,
    };
    let json = serde_json::to_string(&request).expect("requests have text keys");
    worker.handle.post_message(&json.into()).expect("text can be posted");
    let seconds = time_limit(&request);
    let reply = within(seconds, worker.next_reply(hear)).await.ok_or(WorkerError::TimedOut(seconds))??;
    *idle = Some(worker);
    serde_json::from_str(&reply).map_err(|_| WorkerError::unexpected_reply())
}

/// Sends a request for its effect alone. Whatever goes wrong will again, and be told, when the user runs.
pub fn warm_up(request: WorkerRequest) {
    wasm_bindgen_futures::spawn_local(async { _ = ask(request).await });
}

/// In seconds. The simulator has an instruction budget too, which ends an endless loop long before.
fn time_limit(request: &WorkerRequest) -> u32 {
    match request {
        WorkerRequest::StartApplication { .. } => 600,
        WorkerRequest::ContinueApplication(_) => 60,
        WorkerRequest::FindWebGpu | WorkerRequest::CheckWgsl { .. } => 10,
        WorkerRequest::Inspect { .. } | WorkerRequest::Sweep { .. } => 120,
        WorkerRequest::Confirm { .. } | WorkerRequest::Play { device: DeviceChoice::Gpu, .. } => 30,
        WorkerRequest::Standalone { .. } => 120,
        WorkerRequest::Prepare(_) | WorkerRequest::Simulate { .. } | WorkerRequest::Play { .. } => 120,
    }
}

struct Worker {
    handle: web_sys::Worker,
    events: UnboundedReceiver<Event>,
    _listener: Closure<dyn Fn(Event)>,
}

impl Worker {
    async fn start() -> Result<Self, WorkerError> {
        let (sender, events) = mpsc::unbounded();
        let listener = Closure::new(move |event: Event| {
            event.prevent_default();
            _ = sender.unbounded_send(event);
        });
        let handle = start_judge();
        handle.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        handle.set_onerror(Some(listener.as_ref().unchecked_ref()));
        let mut worker = Self { handle, events, _listener: listener };
        // Its first message says that its wasm has loaded.
        worker.next_reply(&drop).await.map_err(|_| WorkerError::NotLoaded)?;
        Ok(worker)
    }

    async fn next_reply(&mut self, hear: &dyn Fn(WorkerNews)) -> Result<String, WorkerError> {
        loop {
            let event = self.events.next().await.expect("the listener holds the sender");
            let crash = || WorkerError::Crashed(event.dyn_ref().map(ErrorEvent::message).unwrap_or_default());
            let data = event.dyn_ref().map(MessageEvent::data).ok_or_else(crash)?;
            let Some(news) = data.dyn_ref::<js_sys::Array>() else {
                return data.as_string().ok_or_else(crash);
            };
            let news = news.get(0).as_string().and_then(|text| serde_json::from_str(&text).ok());
            hear(news.ok_or_else(WorkerError::unexpected_reply)?);
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.handle.set_onmessage(None);
        self.handle.set_onerror(None);
        self.handle.terminate();
    }
}
