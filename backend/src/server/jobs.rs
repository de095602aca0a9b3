//! The routes that compile and run kernels.

use std::sync::Arc;

use axum::extract::State;
use axum::{Extension, Json};
use uuid::Uuid;
use warpschool_api::{
    ApiError, CompileRequest, Compiled, ErrorCode, ExerciseKind, Language, Run, RunRequest,
    refuse_long_source,
};
use warpschool_judge::Selection;
use warpschool_sandbox::jail::JailError;

use super::App;
use super::error::{self, Error};
use super::extract::{Body, Id};
use super::queue::{Length, Ticket};
use super::visitors::Visitor;
use crate::judging::{self, Answer};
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
    let key = cache_key(&app, language, &source)?;
    Ok(Json(match cached(&app, &key).await {
        Some(compiled) => compiled,
        None => compile_anew(&app, &app.queue.join(visitor, Length::Short)?, &key, language, source).await?,
    }))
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
    Id(exercise): Id,
    Body(RunRequest { language, source, device }): Body<RunRequest>,
) -> Result<Json<Run>, Error> {
    let created_at = store::now();
    judging::check_language(app.content(&exercise)?, language)?;
    check_size(&source)?;
    app.rate_limits.spend(visitor)?;
    let is_program = app.content(&exercise)?.entry().kind == ExerciseKind::Program;
    let ticket = app.queue.join(visitor, if is_program { Length::Long } else { Length::Short })?;
    let mut compiled = None;
    if language != Language::Wgsl && !is_program {
        let key = cache_key(&app, language, &source)?;
        compiled = Some(match cached(&app, &key).await {
            Some(compiled) => compiled,
            None => compile_anew(&app, &ticket, &key, language, source.clone()).await?,
        });
    }
    let judge = app.clone();
    let judged = ticket.run(move |cancel| {
        let answer = Answer { language, source: &source, device, compiled };
        let (content, mut pictures) = (judge.content(&exercise)?, Vec::new());
        let report = judging::judge_and_draw(
            &judge.sandbox,
            content,
            answer,
            Selection::default(),
            cancel,
            &mut pictures,
        )?;
        Ok::<_, Error>(Run {
            id: Uuid::new_v4().to_string(),
            exercise,
            language,
            source,
            created_at,
            report,
            pictures,
        })
    });
    let run = judged.await??;
    drop(ticket);
    app.store.add_run(&run).await?;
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

fn cache_key(app: &App, language: Language, source: &str) -> Result<CacheKey, JailError> {
    Ok(CacheKey::new(&app.sandbox.compiler_id(language)?, source))
}

/// A cache that fails, as on a full disk, costs only time.
async fn cached(app: &App, key: &CacheKey) -> Option<Compiled> {
    app.store.cached(key).await.map_err(error::log).ok()?
}

async fn compile_anew(
    app: &Arc<App>,
    ticket: &Ticket,
    key: &CacheKey,
    language: Language,
    source: String,
) -> Result<Compiled, Error> {
    let compiler = app.clone();
    let compiled = ticket.run(move |cancel| compiler.sandbox.compile(language, &source, cancel)).await??;
    // A failure with no place in the source may be the machine's, such as a time limit under load.
    if compiled.ptx.is_some() || compiled.diagnostics.iter().all(|diagnostic| diagnostic.span.is_some()) {
        app.store.cache(key, &compiled).await.unwrap_or_else(error::log);
    }
    Ok(compiled)
}
