//! Every route, and what each request passes on its way to one.

use std::sync::Arc;

use axum::http::StatusCode;
use axum::routing::{any, get};
use axum::{Json, Router, middleware};
use utoipa::openapi::{Info, OpenApi, Paths};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use warpschool_api::ErrorCode;

use super::access::{Access, Routes};
use super::error::Error;
use super::{App, capabilities, exercises, headers, jobs, pages, programs, requests, sweeps, visitors};

pub(super) fn router(app: Arc<App>) -> Router {
    let document = OpenApi::new(Info::new("Warpschool", env!("CARGO_PKG_VERSION")), Paths::new());
    let (api, document) = Routes::new(app.clone(), OpenApiRouter::with_openapi(document))
        .route(Access::Anyone, routes!(capabilities::capabilities))
        .route(Access::Anyone, routes!(exercises::catalogue))
        .route(Access::Anyone, routes!(exercises::chapter))
        .route(Access::Anyone, routes!(exercises::exercise))
        .route(Access::Anyone, routes!(jobs::stored_run))
        .route(Access::Runner, routes!(jobs::compile))
        .route(Access::Runner, routes!(jobs::run))
        .route(Access::Runner, routes!(programs::run_program))
        .route(Access::Runner, routes!(sweeps::cpu_times))
        .route(Access::Runner, routes!(sweeps::gpu_times))
        .with(super::accounts::routes)
        .with(super::administration::routes)
        .with(super::campus::routes)
        .with(super::courses::routes)
        .with(super::grading::routes)
        .with(super::health::routes)
        .with(super::library::routes)
        .with(super::lms::routes)
        .with(super::metrics::routes)
        .with(super::overview::routes)
        .with(super::personal::routes)
        .with(super::studio::routes)
        .with(super::work::routes)
        .finish()
        .split_for_parts();
    let no_route = async || Error::not_found("There is no such route. /api/openapi.json lists them.");
    let wrong_method = Error::new(ErrorCode::BadRequest, "This route does not take that method.");
    api.route("/api/openapi.json", get(Json(document)))
        .route("/api/{*rest}", any(no_route))
        .merge(pages::routes())
        .method_not_allowed_fallback((StatusCode::METHOD_NOT_ALLOWED, wrong_method))
        .layer(middleware::from_fn(visitors::greet))
        .layer(middleware::from_fn_with_state(app.clone(), headers::add))
        .layer(middleware::from_fn_with_state(app.clone(), requests::observe))
        .with_state(app)
}
