//! The routes that compile and run kernels.

use std::sync::Arc;

use axum::extract::State;
use axum::{Extension, Json};
use uuid::Uuid;
use warpschool_api::{
    ApiError, CompileRequest, Compiled, ErrorCode, Language, Run, RunRequest, refuse_long_source,
};

use super::access::Caller;
use super::error::{self, Error};
use super::extract::{Body, Id};
use super::runner::{Client, Code, Length, Step, Task};
use super::visitors::Visitor;
use super::{App, library};

use crate::store::{self, CacheKey};

/// Compiles CUDA or OpenCL kernels to PTX for the simulator
#[utoipa::path(
    post,
    path = "/api/compile",
    request_body = CompileRequest,
    responses((status = 200, body = Compiled), (status = "default", body = ApiError))
)]
pub async fn compile(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    Body(CompileRequest { language, source }): Body<CompileRequest>,
) -> Result<Json<Compiled>, Error> {
    if language == Language::Wgsl {
        return Err(Error::new(
            ErrorCode::BadRequest,
            "WGSL needs no compiling: the simulator reads it as it is.",
        ));
    }
    check_size(&source)?;
    app.rate_limits.spend(visitor)?;
    let key = cache_key(&app, language, &source);
    if let Some(compiled) = cached(&app, key.as_ref()).await {
        return Ok(Json(compiled));
    }
    let order =
        app.runner.order(Client::Visitor(visitor), Length::Short, Task::Compile { language, source })?;
    let compiled: Compiled = app.runner.fulfil(order, None, None).await?;
    // A failure with no place in the source may be the machine's, such as a time limit under load.
    let is_lasting = compiled.ptx.is_some() || compiled.diagnostics.iter().all(|it| it.span.is_some());
    if let Some(key) = key.filter(|_| is_lasting) {
        app.store.cache(&key, &compiled).await.unwrap_or_else(error::log);
    }
    Ok(Json(compiled))
}

/// Judges an answer on the exercise's visible cases, and stores the run
#[utoipa::path(
    post,
    path = "/api/exercises/{id}/runs",
    params(("id" = String, Path)),
    request_body = RunRequest,
    responses((status = 200, body = Run), (status = "default", body = ApiError))
)]
pub async fn run(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    caller: Caller,
    Id(exercise): Id,
    Body(RunRequest { language, source, device }): Body<RunRequest>,
) -> Result<Json<Run>, Error> {
    let created_at = store::now();
    let opened = library::open(&app, &caller, &exercise).await?;
    opened.check_language(language)?;
    check_size(&source)?;
    app.rate_limits.spend(visitor)?;
    let step = Step::Run { code: with_cached_build(&app, language, source.clone()).await, device };
    let (report, pictures) = opened.take(&app, Client::Visitor(visitor), step).await?;
    let run =
        Run { id: Uuid::new_v4().to_string(), exercise, language, source, created_at, report, pictures };
    app.store.add_run(&run, caller.account.as_ref().map(|account| &*account.id)).await?;
    Ok(Json(run))
}

/// A run that the server judged
#[utoipa::path(
    get,
    path = "/api/runs/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = Run), (status = 404, body = ApiError))
)]
pub async fn stored_run(State(app): State<Arc<App>>, Id(id): Id) -> Result<Json<Run>, Error> {
    let run = app.store.run(&id).await?;
    run.map(Json).ok_or_else(|| Error::not_found("There is no such run. Old runs make room for new ones."))
}

pub fn check_size(source: &str) -> Result<(), Error> {
    refuse_long_source(source.len()).map_or(Ok(()), |message| Err(Error::new(ErrorCode::TooLarge, message)))
}

/// A student has mostly run an answer in the tab before it comes here, and so has had it compiled.
pub async fn with_cached_build(app: &App, language: Language, source: String) -> Code {
    let key = cache_key(app, language, &source).filter(|_| language != Language::Wgsl);
    Code { language, compiled: cached(app, key.as_ref()).await, source }
}

fn cache_key(app: &App, language: Language, source: &str) -> Option<CacheKey> {
    Some(CacheKey::new(&app.runner.compiler_id(language)?, source))
}

/// A cache that fails, as on a full disk, costs only time.
async fn cached(app: &App, key: Option<&CacheKey>) -> Option<Compiled> {
    app.store.cached(key?).await.map_err(error::log).ok()?
}
