//! The routes that time the points of a scaling chart.

use std::sync::{Arc, PoisonError};

use axum::extract::State;
use axum::{Extension, Json};
use warpschool_api::{ApiError, CpuTimes, ExerciseKind, GpuMeasurement, GpuTimesRequest, SweepPoint};

use super::access::Caller;
use super::error::Error;
use super::extract::{Body, Id};
use super::jobs::check_size;
use super::library::Opened;
use super::runner::{Client, Code, Step, no_such_point};
use super::visitors::Visitor;
use super::{App, library};

fn check_point(exercise: &Opened, at: SweepPoint) -> Result<(), Error> {
    let sweep =
        exercise.view.sweeps.get(at.sweep).filter(|_| exercise.view.entry.kind != ExerciseKind::Program);
    sweep.and_then(|sweep| sweep.values.get(at.point)).map(drop).ok_or_else(no_such_point)
}

/// Times the CPU reference at one point of a sweep, on one thread and on all
///
/// Each point is timed once while the server runs. One that would take more than about two seconds has no times.
#[utoipa::path(
    post,
    path = "/api/exercises/{id}/cpu-times",
    params(("id" = String, Path)),
    request_body = SweepPoint,
    responses((status = 200, body = CpuTimes), (status = "default", body = ApiError))
)]
pub async fn cpu_times(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    caller: Caller,
    Id(key): Id,
    Body(at): Body<SweepPoint>,
) -> Result<Json<CpuTimes>, Error> {
    let exercise = library::open(&app, &caller, &key).await?;
    check_point(&exercise, at)?;
    let baselines = || exercise.baselines.lock().unwrap_or_else(PoisonError::into_inner);
    let known = || baselines().get(&at.sweep).cloned().unwrap_or_default();
    if let Some(times) = known().get(at.point) {
        return Ok(Json(times.clone()));
    }
    app.rate_limits.spend(visitor)?;
    // A class asks for the same point at once. The others wait here, and not in the queue's slots.
    let _turn = app.baseline_turn.lock().await;
    let mut all = known();
    if all.len() <= at.point {
        all = exercise.take(&app, Client::Visitor(visitor), Step::CpuTimes { at, known: all }).await?;
        baselines().insert(at.sweep, all.clone());
    }
    all.get(at.point).cloned().map(Json).ok_or_else(no_such_point)
}

/// Times an answer at one point of a sweep, on the server's GPU
///
/// The answer must first pass the visible cases on the simulator. It may miss budgets.
#[utoipa::path(
    post,
    path = "/api/exercises/{id}/gpu-times",
    params(("id" = String, Path)),
    request_body = GpuTimesRequest,
    responses((status = 200, body = GpuMeasurement), (status = "default", body = ApiError))
)]
pub async fn gpu_times(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    caller: Caller,
    Id(key): Id,
    Body(GpuTimesRequest { at, language, source }): Body<GpuTimesRequest>,
) -> Result<Json<GpuMeasurement>, Error> {
    let exercise = library::open(&app, &caller, &key).await?;
    check_point(&exercise, at)?;
    exercise.check_language(language)?;
    check_size(&source)?;
    app.rate_limits.spend(visitor)?;
    let step = Step::GpuTimes { code: Code { language, source, compiled: None }, at };
    Ok(Json(exercise.take(&app, Client::Visitor(visitor), step).await?))
}
