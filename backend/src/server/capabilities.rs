//! The route that says what can be compiled, and on which devices it can run.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use warpschool_api::Capabilities;

use super::App;
use super::error::Reply;

/// What this server can do
#[utoipa::path(get, path = "/api/capabilities", responses((status = 200, body = Capabilities)))]
pub async fn capabilities(State(app): State<Arc<App>>) -> Reply<Capabilities> {
    Ok(Json(app.runner.capabilities().await?))
}
