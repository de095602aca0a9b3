//! The routes that time the points of a scaling chart.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Instant;

use anyhow::anyhow;
use axum::extract::State;
use axum::{Extension, Json};
use warpschool_api::{ApiError, CpuTimes, GpuMeasurement, GpuTimesRequest, SweepPoint};
use warpschool_judge::{Content, Exercise, Workload};
use warpschool_sandbox::jail::Cancel;
use warpschool_timing::is_worth_timing;

use super::App;
use super::error::Error;
use super::extract::{Body, Id};
use super::jobs::check_size;
use super::queue::Length;
use super::visitors::Visitor;
use crate::judging;

/// What the references have taken since the server started. The course's sweeps bound its size.
#[derive(Default)]
pub struct Baselines {
    /// By exercise and sweep, from the first point on.
    known: Mutex<HashMap<(String, usize), Vec<CpuTimes>>>,
    /// Two timings at once would spoil each other, and need twice the memory.
    turn: Arc<tokio::sync::Mutex<()>>,
}

impl Baselines {
    fn of(&self, exercise: &str, sweep: usize) -> Vec<CpuTimes> {
        let known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        known.get(&(exercise.into(), sweep)).cloned().unwrap_or_default()
    }

    /// Times the sweep's points up to this one, since each tells whether the next is worth it.
    fn time(&self, content: &Content, at: SweepPoint, cancel: &Cancel) -> Result<CpuTimes, Error> {
        let values = &content.view().sweeps[at.sweep].values;
        let mut all = self.of(&content.entry().id, at.sweep);
        while all.len() <= at.point && !cancel.is_cancelled() {
            let earlier =
                values.iter().zip(&all).map(|(value, times)| Some((value.0, times.one_thread_seconds?)));
            let earlier = earlier.collect::<Option<Vec<_>>>();
            let is_quick = earlier.is_some_and(|earlier| is_worth_timing(&earlier, values[all.len()].0));
            let point = content.exercise().at_point(SweepPoint { point: all.len(), ..at });
            all.push(time_reference(point.filter(|_| is_quick))?);
            let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
            known.insert((content.entry().id.clone(), at.sweep), all.clone());
        }
        all.get(at.point).cloned().ok_or_else(|| Error::not_found("The request was withdrawn."))
    }
}

fn time_reference(point: Option<Exercise>) -> anyhow::Result<CpuTimes> {
    let (threads, started) = (thread::available_parallelism().map_or(1, NonZero::get), Instant::now());
    let workload = point.as_ref().map(Workload::new).transpose()?;
    let time = |threads| {
        let seconds = workload
            .as_ref()
            .map(|work| work.reference_seconds_on(threads, || started.elapsed().as_secs_f64()));
        seconds.transpose().map_err(|why| anyhow!("a sweep's reference failed: {why}"))
    };
    Ok(CpuTimes {
        processor: format!("the server's CPU ({threads} thread{})", if threads == 1 { "" } else { "s" }),
        one_thread_seconds: time(1)?,
        all_threads_seconds: time(threads)?,
    })
}

fn point(app: &App, exercise: &str, at: SweepPoint) -> Result<Exercise, Error> {
    let point = app.content(exercise)?.exercise().at_point(at);
    point.ok_or_else(|| Error::not_found("The exercise has no such sweep, or the sweep no such point."))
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
    Id(exercise): Id,
    Body(at): Body<SweepPoint>,
) -> Result<Json<CpuTimes>, Error> {
    point(&app, &exercise, at)?;
    let known = || app.baselines.of(&exercise, at.sweep).get(at.point).cloned().map(Json);
    if let Some(times) = known() {
        return Ok(times);
    }
    app.rate_limits.spend(visitor)?;
    // A class asks for the same point at once. The others wait here, and not in the queue's slots.
    let turn = app.baselines.turn.clone().lock_owned().await;
    if let Some(times) = known() {
        return Ok(times);
    }
    let ticket = app.queue.join(visitor, Length::Long)?;
    let timed = ticket.run(move |cancel| {
        let _held = turn;
        app.baselines.time(app.content(&exercise)?, at, cancel)
    });
    Ok(Json(timed.await??))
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
    Id(exercise): Id,
    Body(GpuTimesRequest { at, language, source }): Body<GpuTimesRequest>,
) -> Result<Json<GpuMeasurement>, Error> {
    let point = point(&app, &exercise, at)?;
    judging::check_language(app.content(&exercise)?, language)?;
    check_size(&source)?;
    app.rate_limits.spend(visitor)?;
    let ticket = app.queue.join(visitor, Length::Long)?;
    let timed = ticket.run(move |cancel| {
        Ok::<_, Error>(judging::time_on_gpu(
            &app.sandbox,
            app.content(&exercise)?,
            &point,
            language,
            &source,
            cancel,
        )?)
    });
    Ok(Json(timed.await??))
}
