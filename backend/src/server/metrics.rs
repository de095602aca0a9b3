//! Prometheus metrics. A label's values come from the program's own text, never from a request, so they are few.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use tokio::time::timeout;
use utoipa_axum::routes;
use warpschool_api::Language;
use warpschool_classroom_api::{DispatchState, QueueOverview};

use super::access::{Access, Routes};
use super::error::Error;
use super::health::DATABASE_TIME;
use super::{App, lms, overview};
use crate::logs;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const BUCKET_SECONDS: [f64; 11] = [0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 120.0];

type Labels<Value, const N: usize> = [(&'static str, Value); N];
type Counts<Value, const N: usize> = LazyLock<Family<Labels<Value, N>, Counter>>;

static REQUESTS: Counts<String, 3> = LazyLock::new(Family::default);
static DURATIONS: LazyLock<Family<Labels<String, 2>, Histogram>> =
    LazyLock::new(|| Family::new_with_constructor(|| Histogram::new(BUCKET_SECONDS)));
static JOBS: Counts<&str, 2> = LazyLock::new(Family::default);
static GRADINGS: Counts<&str, 1> = LazyLock::new(Family::default);

pub fn count_request(method: &'static str, route: &str, status: u16, duration: Duration) {
    let [method, route] = [("method", method.to_owned()), ("route", route.to_owned())];
    DURATIONS.get_or_create(&[method.clone(), route.clone()]).observe(duration.as_secs_f64());
    REQUESTS.get_or_create(&[method, route, ("status", status.to_string())]).inc();
}

pub fn count_job(kind: &'static str, outcome: &'static str) {
    JOBS.get_or_create(&[("kind", kind), ("outcome", outcome)]).inc();
}

pub fn count_grading(outcome: &'static str) {
    GRADINGS.get_or_create(&[("outcome", outcome)]).inc();
}

pub fn routes(routes: Routes) -> Routes {
    routes.route(Access::Monitor, routes!(metrics))
}

/// Metrics for Prometheus
#[utoipa::path(get, path = "/metrics", responses((status = 200, body = str)))]
async fn metrics(State(app): State<Arc<App>>) -> Result<impl IntoResponse, Error> {
    let mut registry = Registry::with_prefix("warpschool");
    add_counts(&mut registry);
    add_own_state(&mut registry, &app.runner.overview());
    let reading = async { anyhow::Ok((overview::read(&app).await?, lms::scores_waiting(&app).await?)) };
    let stored = timeout(DATABASE_TIME, reading).await.ok().and_then(Result::ok);
    add_gauge(&mut registry, "database_up", "Whether the database answers", stored.is_some().into());
    if let Some((queue, scores)) = stored {
        add_shared_state(&mut registry, &queue);
        add_gauge(&mut registry, "lms_scores_waiting", "Grades that have yet to reach an LMS", scores);
    }
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry).map_err(anyhow::Error::from)?;
    Ok(([(header::CONTENT_TYPE, OPEN_METRICS)], text))
}

fn add_counts(registry: &mut Registry) {
    let release = Family::<Labels<&str, 1>, Gauge>::default();
    release.get_or_create(&[("version", env!("CARGO_PKG_VERSION"))]).set(1);
    registry.register("build_info", "The server's release", release);
    registry.register("http_requests", "Requests answered", REQUESTS.clone());
    registry.register("http_request_duration_seconds", "Time until the reply began", DURATIONS.clone());
    registry.register("jobs", "Compilations and runs that ended", JOBS.clone());
    // Prometheus sees a first fault as an increase only if it has seen the zero.
    drop(GRADINGS.get_or_create(&[("outcome", "our-fault")]));
    registry.register("gradings", "Verdicts stored", GRADINGS.clone());
    let dropped = ConstCounter::new(logs::dropped_lines());
    registry.register("log_lines_dropped", "Lines lost since the log's reader fell behind", dropped);
}

fn add_gauge(registry: &mut Registry, name: &str, help: &str, value: u32) {
    registry.register(name, help, ConstGauge::new(i64::from(value)));
}

fn add_own_state(registry: &mut Registry, queue: &QueueOverview) {
    add_gauge(registry, "runs_waiting", "Jobs that wait at this server", queue.runs_waiting);
    add_gauge(registry, "runs_in_hand", "Jobs of this server that have begun", queue.runs_in_hand);
    if queue.dispatch != DispatchState::Local {
        let is_up = queue.dispatch == DispatchState::Connected;
        add_gauge(registry, "nats_up", "Whether NATS answers", is_up.into());
    }
}

fn add_shared_state(registry: &mut Registry, queue: &QueueOverview) {
    let workers: Vec<_> = queue.workers.iter().filter(|it| it.takes_jobs_of(&queue.release)).collect();
    let oldest = queue.oldest_wait_seconds.unwrap_or(0);
    for (name, help, value) in [
        ("submissions_waiting", "Submissions with no verdict", queue.submissions_waiting),
        ("oldest_submission_wait_seconds", "How long the first of them has waited", oldest),
        ("background_jobs_waiting", "Regrades and timings", queue.background_waiting),
        ("workers", "Workers that take this release's jobs", workers.len() as u32),
        ("worker_slots", "Jobs that they can run at once", workers.iter().map(|it| it.slots).sum()),
        ("worker_jobs_running", "Jobs that they run", workers.iter().map(|it| it.running).sum()),
    ] {
        add_gauge(registry, name, help, value);
    }
    let devices = Family::<Labels<&str, 1>, Gauge>::default();
    for (language, name) in [(Language::Cuda, "cuda"), (Language::OpenCl, "opencl"), (Language::Wgsl, "wgsl")]
    {
        let count = workers.iter().filter(|it| it.devices.contains_key(&language)).count();
        devices.get_or_create(&[("language", name)]).set(count as i64);
    }
    registry.register("device_workers", "Workers with a device for a language", devices);
}
