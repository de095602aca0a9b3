//! What a supervisor or a load balancer asks.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::extract::State;
use utoipa_axum::routes;
use warpschool_api::ErrorCode;

use super::App;
use super::access::{Access, Routes};
use super::error::Error;

/// A probe must be answered even while the database answers nothing.
pub const DATABASE_TIME: Duration = Duration::from_secs(3);

pub fn routes(routes: Routes) -> Routes {
    routes.route(Access::Anyone, routes!(health)).route(Access::Anyone, routes!(readiness))
}

/// Whether the process is alive
#[utoipa::path(get, path = "/healthz", responses((status = 200, body = str)))]
async fn health() -> &'static str {
    "ok"
}

/// Whether requests should be sent here
///
/// It needs the database, and neither NATS nor a worker: without those, submissions are still stored.
#[utoipa::path(get, path = "/readyz", responses((status = 200, body = str)))]
async fn readiness(State(app): State<Arc<App>>) -> Result<&'static str, Error> {
    if app.is_draining.load(Ordering::Relaxed) {
        return Err(Error::new(ErrorCode::Unavailable, "The server is stopping."));
    }
    let cause = match tokio::time::timeout(DATABASE_TIME, app.store.ping()).await {
        Ok(Ok(())) => return Ok("ok"),
        Ok(Err(cause)) => format!("{cause:#}"),
        Err(late) => late.to_string(),
    };
    tracing::warn!(cause, "the database does not answer");
    Err(Error::new(ErrorCode::Unavailable, "The database does not answer."))
}
