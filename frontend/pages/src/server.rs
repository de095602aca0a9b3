//! The server's routes. Dropping a call's future closes its connection, which stops the server's work.

use gloo_net::http::{Request, RequestBuilder, Response};
use js_sys::Uint8Array;
use leptos::prelude::{RwSignal, Set, Signal, document};
use serde::Serialize;
use serde::de::DeserializeOwned;
use warpschool_api::{
    ApiError, Capabilities, Catalogue, Chapter, CompileRequest, Compiled, CpuTimes, ErrorCode, ExerciseView,
    GpuMeasurement, GpuTimesRequest, ProgramEvent, ProgramRequest, Run, RunRequest, SweepPoint,
};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{AbortController, ReadableStreamDefaultReader};

use crate::runner::within;

/// How long the server may take over what needs no queue.
const QUICK_REPLY_SECONDS: u32 = 15;
/// How long a job may wait before we ask whether the server is there at all.
const HEARTBEAT_SECONDS: u32 = 3;
const HEARTBEAT_REPLY_SECONDS: u32 = 6;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ServerError {
    #[error("The server cannot be reached. Check your connection, then try again.")]
    Unreachable,
    #[error("The server gave a reply that this page cannot read (HTTP {0}). Try again, or reload the page.")]
    Unreadable(u16),
    #[error("This needs a Warpschool server, and this site is plain files. Only WGSL runs here.")]
    Absent,
    #[error("{}", .0.message)]
    Refused(ApiError),
}

impl ServerError {
    pub fn is_not_found(&self) -> bool {
        // A plain file server says so in its own words.
        *self == Self::Unreadable(404)
            || matches!(self, Self::Refused(error) if error.code == ErrorCode::NotFound)
    }
}

pub type Result<T> = std::result::Result<T, ServerError>;

/// The site is one that `warpschool export` wrote: it can be read, and takes no job.
pub fn is_absent() -> bool {
    document().document_element().is_some_and(|root| root.has_attribute("data-exported"))
}

/// What the server can do. Until it has said so, it has no GPU.
pub fn watch_capabilities() -> Signal<Capabilities> {
    let capabilities = RwSignal::default();
    spawn_local(async move { _ = capabilities.try_set(get("api/capabilities").await.unwrap_or_default()) });
    capabilities.into()
}

pub async fn catalogue() -> Result<Catalogue> {
    get("api/catalogue").await
}

pub async fn chapter(id: &str) -> Result<Chapter> {
    get(&format!("api/lessons/{}", String::from(js_sys::encode_uri_component(id)))).await
}

pub async fn exercise(id: &str) -> Result<ExerciseView> {
    get(&exercise_address(id)).await
}

pub async fn compile(request: &CompileRequest) -> Result<Compiled> {
    post("api/compile", request).await
}

pub async fn run(exercise: &str, request: &RunRequest) -> Result<Run> {
    post(&format!("{}/runs", exercise_address(exercise)), request).await
}

pub async fn cpu_times(exercise: &str, at: SweepPoint) -> Result<CpuTimes> {
    post(&format!("{}/cpu-times", exercise_address(exercise)), &at).await
}

pub async fn gpu_times(exercise: &str, request: &GpuTimesRequest) -> Result<GpuMeasurement> {
    post(&format!("{}/gpu-times", exercise_address(exercise)), request).await
}

/// Runs a whole program, and hands over its events as they come.
pub async fn run_program(request: &ProgramRequest, mut on_event: impl FnMut(ProgramEvent)) -> Result<()> {
    let connection = Connection::new();
    while_reachable(async {
        let response = connection.send(Request::post("api/programs"), Some(to_json(request))).await?;
        let reader: ReadableStreamDefaultReader =
            response.body().ok_or(ServerError::Unreachable)?.get_reader().unchecked_into();
        let mut line = Vec::new();
        while let Some(chunk) = next_chunk(&reader).await? {
            for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
                line.extend_from_slice(piece);
                if line.ends_with(b"\n") {
                    read_event(&std::mem::take(&mut line)).into_iter().for_each(&mut on_event);
                }
            }
        }
        Ok(())
    })
    .await
}

/// A tagged enum is first copied whole into a tree of values, which is slow for a report with a long trace.
fn read_event(line: &[u8]) -> serde_json::Result<ProgramEvent> {
    #[derive(serde::Deserialize)]
    struct Done {
        report: Box<warpschool_api::Report>,
    }
    let done = serde_json::from_slice(line).map(|Done { report }| ProgramEvent::Done { report });
    done.or_else(|_| serde_json::from_slice(line))
}

async fn next_chunk(reader: &ReadableStreamDefaultReader) -> Result<Option<Vec<u8>>> {
    let read = JsFuture::from(reader.read()).await;
    let value = read.and_then(|read| js_sys::Reflect::get(&read, &"value".into()));
    Ok(value.map_err(|_| ServerError::Unreachable)?.dyn_ref().map(Uint8Array::to_vec))
}

fn exercise_address(id: &str) -> String {
    format!("api/exercises/{}", String::from(js_sys::encode_uri_component(id)))
}

async fn get<T: DeserializeOwned>(address: &str) -> Result<T> {
    let connection = Connection::new();
    let reply = async { read(connection.send(Request::get(address), None).await?).await };
    within(QUICK_REPLY_SECONDS, reply).await.unwrap_or(Err(ServerError::Unreachable))
}

async fn post<T: DeserializeOwned>(address: &str, body: &impl Serialize) -> Result<T> {
    let connection = Connection::new();
    while_reachable(async { read(connection.send(Request::post(address), Some(to_json(body))).await?).await })
        .await
}

/// A job may rightly wait long in a queue, so it has no time limit. It ends if the server stops answering.
async fn while_reachable<T>(job: impl Future<Output = Result<T>>) -> Result<T> {
    if is_absent() {
        return Err(ServerError::Absent);
    }
    let silence = async {
        loop {
            gloo_timers::future::TimeoutFuture::new(HEARTBEAT_SECONDS * 1000).await;
            let connection = Connection::new();
            let reply = within(HEARTBEAT_REPLY_SECONDS, connection.send(Request::get("healthz"), None)).await;
            if matches!(reply, None | Some(Err(ServerError::Unreachable))) {
                return Err(ServerError::Unreachable);
            }
        }
    };
    futures::future::select(std::pin::pin!(job), std::pin::pin!(silence)).await.factor_first().0
}

fn to_json(body: &impl Serialize) -> String {
    serde_json::to_string(body).expect("requests have text keys")
}

async fn read<T: DeserializeOwned>(response: Response) -> Result<T> {
    let body = response.binary().await.map_err(|_| ServerError::Unreachable)?;
    serde_json::from_slice(&body).map_err(|_| ServerError::Unreadable(response.status()))
}

struct Connection(AbortController);

impl Connection {
    fn new() -> Self {
        Self(AbortController::new().expect("browsers with WebAssembly have AbortController"))
    }

    async fn send(&self, request: RequestBuilder, json: Option<String>) -> Result<Response> {
        let request = request.abort_signal(Some(&self.0.signal()));
        let request = match json {
            Some(json) => request.header("content-type", "application/json").body(json),
            None => request.build(),
        };
        let response = async { request?.send().await }.await.map_err(|_| ServerError::Unreachable)?;
        if response.ok() { Ok(response) } else { Err(ServerError::Refused(read(response).await?)) }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.0.abort();
    }
}
