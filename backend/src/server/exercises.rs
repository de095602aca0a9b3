//! What anyone may read of the course.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use warpschool_api::{ApiError, Catalogue, Chapter, ExerciseView};

use super::access::Caller;
use super::error::Error;
use super::extract::Id;
use super::{App, grading, library};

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
///
/// The id may end in `@NUMBER` for one version, or `@draft`. An instructor's exercise is for its course's members.
#[utoipa::path(
    get,
    path = "/api/exercises/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = ExerciseView), (status = 404, body = ApiError))
)]
pub async fn exercise(
    State(app): State<Arc<App>>,
    caller: Caller,
    Id(key): Id,
) -> Result<Json<ExerciseView>, Error> {
    let mut view = library::open(&app, &caller, &key).await?.view.clone();
    if grading::withholds_explanation(&mut app.store.db(), &caller, &view.entry.id).await? {
        view.explanation_html = None;
    }
    Ok(Json(view))
}
