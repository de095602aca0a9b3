//! The work in hand, for the administrator's page and the metrics.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use utoipa_axum::routes;
use warpschool_classroom_api::QueueOverview;

use super::App;
use super::access::{Access, Routes};
use super::error::Reply;
use crate::store::{now, sql};

pub fn routes(routes: Routes) -> Routes {
    routes.route(Access::Administrator, routes!(queue_overview))
}

/// What waits, and the workers
#[utoipa::path(get, path = "/api/administration/queue", responses((status = 200, body = QueueOverview)))]
async fn queue_overview(State(app): State<Arc<App>>) -> Reply<QueueOverview> {
    Ok(Json(read(&app).await?))
}

pub(super) async fn read(app: &App) -> anyhow::Result<QueueOverview> {
    let count = sql!(
        "SELECT COUNT(CASE WHEN is_background = 0 THEN 1 END), COUNT(CASE WHEN is_background = 1 THEN 1 END),
                MIN(CASE WHEN is_background = 0 THEN submitted_at END)
         FROM grading_jobs JOIN submissions ON id = submission"
    );
    let (submissions_waiting, background_waiting, oldest): (_, _, Option<i64>) =
        count.one(&mut app.store.db()).await?;
    let oldest_wait_seconds = oldest.map(|at| ((now() - at) / 1000).clamp(0, u32::MAX.into()) as u32);
    Ok(QueueOverview {
        submissions_waiting,
        background_waiting,
        oldest_wait_seconds,
        ..app.runner.overview()
    })
}
