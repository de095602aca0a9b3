//! Makes, lists and deletes a course's exercises.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use utoipa_axum::routes;
use warpschool_authoring::{self as authoring, Files, Imported};
use warpschool_classroom_api::{
    ExerciseDraft, ExerciseOrigin, ExerciseTemplate, NewExercise, OwnExercise, exercise_of,
};

use super::drafts::{self, Draft};
use super::{aside, refusal};
use crate::embedded;
use crate::server::access::{Access, Caller, Routes, Seat};
use crate::server::error::{Error, Reply};
use crate::server::extract::{Body, Parameters, Upload};
use crate::server::library::{self, Found, folders};
use crate::server::visitors::Visitor;
use crate::server::{App, text};
use crate::store::{self, sql};

pub fn routes(routes: Routes) -> Routes {
    routes
        .route(Access::Anyone, routes!(exercise_templates))
        .route(Access::Anyone, routes!(exercise_schema))
        .route(Access::Staff, routes!(own_exercises))
        .route(Access::Instructor, routes!(create_exercise))
        .route(Access::Instructor, routes!(import_exercise))
        .route(Access::Staff, routes!(exercise_draft))
        .route(Access::Instructor, routes!(delete_exercise))
}

/// What a new exercise can start from
#[utoipa::path(get, path = "/api/exercise-templates", responses((status = 200, body = Vec<ExerciseTemplate>)))]
async fn exercise_templates() -> Json<Vec<ExerciseTemplate>> {
    let describe = |it: &authoring::Template| ExerciseTemplate {
        id: it.id.into(),
        title: it.title.into(),
        summary: it.summary.into(),
    };
    Json(authoring::TEMPLATES.iter().map(describe).collect())
}

/// The JSON Schema of `exercise.toml`
#[utoipa::path(get, path = "/api/exercise-schema", responses((status = 200, body = Object)))]
async fn exercise_schema() -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "application/json")], authoring::schema())
}

/// The course's own exercises, by title
#[utoipa::path(get, path = "/api/courses/{course}/exercises", responses((status = 200, body = Vec<OwnExercise>)))]
async fn own_exercises(State(app): State<Arc<App>>, seat: Seat) -> Reply<Vec<OwnExercise>> {
    Ok(Json(drafts::all(&mut app.store.db(), &seat.course).await?))
}

/// Starts an exercise from a template, or as a copy of another
#[utoipa::path(
    post,
    path = "/api/courses/{course}/exercises",
    request_body = NewExercise,
    responses((status = 200, body = ExerciseDraft))
)]
async fn create_exercise(
    State(app): State<Arc<App>>,
    caller: Caller,
    seat: Seat,
    Body(NewExercise { title, origin }): Body<NewExercise>,
) -> Reply<ExerciseDraft> {
    let title = text::line("The title", &title)?;
    let mut files = match origin {
        ExerciseOrigin::Template(id) => {
            authoring::template(&id).ok_or_else(|| Error::not_found("There is no such template."))?.files()
        }
        ExerciseOrigin::Fork(key) => authoring::fork(original(&app, &caller, &key).await?),
    };
    if let Some(definition) = files.get_mut("exercise.toml") {
        *definition = with_title(&authoring::text(definition), &title).into();
    }
    Ok(Json(Draft::create(&app, &seat.course, &title, files).await?))
}

/// Its solutions and hidden cases are among the files, so being allowed to practise it is not enough.
async fn original(app: &App, caller: &Caller, key: &str) -> Result<Files, Error> {
    let db = &mut app.store.db();
    match library::find(app, caller, key).await? {
        Found::BuiltIn(opened) => Ok(embedded::exercise_files(&opened.view.entry.lesson, key)),
        Found::Draft(_, manifest) => folders::read(db, exercise_of(key), &manifest).await,
        Found::Version(version) => {
            if let Some(course) = &version.course
                && !Seat::find(db, caller, course).await?.is_some_and(|seat| seat.role.is_staff())
            {
                return Err(Error::forbidden("Only the staff of its course may copy this exercise."));
            }
            library::files(db, &version.key).await
        }
    }
}

/// Edits the one line, so that a definition with faults can be copied too.
fn with_title(definition: &str, title: &str) -> String {
    let is_title = |line: &&str| line.split_once('=').is_some_and(|(key, _)| key.trim() == "title");
    let old = definition.lines().take_while(|line| !line.starts_with('[')).find(is_title);
    // A JSON string with no control character is a TOML string.
    let new = format!("title = {}", serde_json::Value::from(title));
    old.map_or_else(|| definition.into(), |old| definition.replacen(old, &new, 1))
}

/// Starts an exercise from a zip of its folder
#[utoipa::path(
    post,
    path = "/api/courses/{course}/exercise-imports",
    request_body(content = Vec<u8>, content_type = "application/zip"),
    responses((status = 200, body = ExerciseDraft))
)]
async fn import_exercise(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    seat: Seat,
    Upload(zip): Upload,
) -> Reply<ExerciseDraft> {
    let Imported { id, files } = unpack(&app, visitor, zip).await?;
    Ok(Json(Draft::create(&app, &seat.course, id.as_deref().unwrap_or("exercise"), files).await?))
}

pub async fn unpack(app: &App, visitor: Visitor, zip: Vec<u8>) -> Result<Imported, Error> {
    app.rate_limits.spend(visitor)?;
    aside(move || authoring::import_zip(&zip)).await?.map_err(refusal)
}

/// An exercise's draft: its files, its problems and a preview
#[utoipa::path(
    get,
    path = "/api/courses/{course}/exercises/{exercise}",
    responses((status = 200, body = ExerciseDraft))
)]
async fn exercise_draft(State(app): State<Arc<App>>, seat: Seat, path: Parameters) -> Reply<ExerciseDraft> {
    let db = &mut app.store.db();
    let draft = Draft::find(db, &path["exercise"]).await?;
    let files = draft.files(db).await?;
    Ok(Json(draft.describe(&seat.course, files).await?))
}

/// Deletes an exercise with all its versions, unless an assignment or a grade rests on one
#[utoipa::path(delete, path = "/api/courses/{course}/exercises/{exercise}", responses((status = 200)))]
async fn delete_exercise(State(app): State<Arc<App>>, path: Parameters) -> Result<(), Error> {
    let (mut db, id) = (app.store.begin().await?, &path["exercise"]);
    let in_use = "An assignment or a submission holds this exercise, so it cannot be deleted.";
    let deleted = sql!("DELETE FROM exercises WHERE id = $1", id).run(&mut db).await;
    deleted.map_err(|cause| {
        if store::is_still_referenced(&cause) { Error::conflict(in_use) } else { cause.into() }
    })?;
    sql!("DELETE FROM lesson_exercises WHERE exercise = $1", id).run(&mut db).await?;
    Ok(db.commit().await?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_exercises_own_title_changes() {
        let definition = "version = 1\ntitle = \"Old\"\n[[pictures]]\ntitle = \"Old\"\n";
        let expected = "version = 1\ntitle = \"A \\\"new\\\" \\\\ one\"\n[[pictures]]\ntitle = \"Old\"\n";
        assert_eq!(with_title(definition, "A \"new\" \\ one"), expected);
    }
}
