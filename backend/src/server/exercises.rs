//! What anyone may read of the course.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use warpschool_api::{ApiError, Catalogue, Chapter, ExerciseView};

use super::App;
use super::error::Error;
use super::extract::Id;

/// Every lesson and exercise, in the order of study
#[utoipa::path(get, path = "/api/catalogue", responses((status = 200, body = Catalogue)))]
pub async fn catalogue(State(app): State<Arc<App>>) -> Json<Catalogue> {
    Json(app.course.catalogue().clone())
}

/// A lesson's chapter, reference and measured speed
#[utoipa::path(
    get,
    path = "/api/lessons/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = Chapter), (status = 404, body = ApiError))
)]
pub async fn chapter(State(app): State<Arc<App>>, Id(id): Id) -> Result<Json<Chapter>, Error> {
    app.course.chapter(&id).cloned().map(Json).ok_or_else(|| Error::not_found("There is no such lesson."))
}

/// An exercise, without its solutions and hidden cases
#[utoipa::path(
    get,
    path = "/api/exercises/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = ExerciseView), (status = 404, body = ApiError))
)]
pub async fn exercise(State(app): State<Arc<App>>, Id(id): Id) -> Result<Json<ExerciseView>, Error> {
    Ok(Json(app.content(&id)?.view().clone()))
}
