//! The server's routes. Dropping a call's future closes its connection, which stops the server's work.

use js_sys::Uint8Array;
use leptos::prelude::{RwSignal, Set, Signal, location};
use serde::Serialize;
use serde::de::DeserializeOwned;
use warpschool_api::{
    Capabilities, Catalogue, Chapter, CompileRequest, Compiled, CpuTimes, ExerciseView, GpuMeasurement,
    GpuTimesRequest, ProgramEvent, ProgramRequest, Run, RunRequest, SweepPoint,
};
use warpschool_classroom_api::CourseCatalogue;
use warpschool_kit::http::{Body, Connection, Method, encoded, get, send, while_reachable};
pub use warpschool_kit::http::{Result, ServerError, is_absent};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::ReadableStreamDefaultReader;

/// What the server can do. Until it has said so, it has no GPU.
pub fn watch_capabilities() -> Signal<Capabilities> {
    let capabilities = RwSignal::default();
    spawn_local(async move { _ = capabilities.try_set(get("api/capabilities").await.unwrap_or_default()) });
    capabilities.into()
}

pub async fn catalogue() -> Result<Catalogue> {
    get("api/catalogue").await
}

pub async fn course_catalogue(course: &str) -> Result<CourseCatalogue> {
    get(&format!("api/courses/{}/catalogue", encoded(course))).await
}

pub async fn chapter(id: &str) -> Result<Chapter> {
    get(&format!("api/lessons/{}", encoded(id))).await
}

pub async fn exercise(key: &str) -> Result<ExerciseView> {
    get(&format!("api/exercises/{}", encoded(key))).await
}

pub async fn compile(request: &CompileRequest) -> Result<Compiled> {
    post("api/compile", request).await
}

pub async fn run(request: &RunRequest) -> Result<Run> {
    post(&of_open_exercise("runs"), request).await
}

pub async fn cpu_times(at: SweepPoint) -> Result<CpuTimes> {
    post(&of_open_exercise("cpu-times"), &at).await
}

pub async fn gpu_times(request: &GpuTimesRequest) -> Result<GpuMeasurement> {
    post(&of_open_exercise("gpu-times"), request).await
}

/// Runs a whole program, and hands over its events as they come.
pub async fn run_program(request: &ProgramRequest, mut on_event: impl FnMut(ProgramEvent)) -> Result<()> {
    let connection = Connection::default();
    while_reachable(async {
        let response = connection.send(Method::POST, "api/programs", Body::json(request)).await?;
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

/// It goes by the key in the page's address, which may name one version or a draft. The exercise's id does not.
fn of_open_exercise(route: &str) -> String {
    let path = location().pathname().unwrap_or_default();
    format!("api/exercises/{}/{route}", path.trim_end_matches('/').rsplit('/').next().unwrap_or_default())
}

async fn post<T: DeserializeOwned>(address: &str, body: &impl Serialize) -> Result<T> {
    send(Method::POST, address, Body::json(body)).await
}
