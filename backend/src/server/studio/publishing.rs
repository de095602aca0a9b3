//! Measures, checks and publishes a draft. All that runs here runs in the jail, and waits in the queue.

use std::sync::Arc;

use axum::extract::State;
use axum::{Extension, Json};
use utoipa_axum::routes;

use warpschool_classroom_api::{
    DraftRevision, ExerciseDraft, ExerciseSuggestions, ExerciseVersion, FileChange, FileEdit, Validation,
};

use super::drafts::Draft;
use super::files;
use crate::server::App;
use crate::server::access::{Access, Routes, Seat};
use crate::server::error::{Error, Reply};
use crate::server::extract::{Body, Parameters};
use crate::server::library::{self, Opened, folders, versions};
use crate::server::runner::{Authored, Client, Step, Suggested};
use crate::server::visitors::Visitor;

const MAX_VERSIONS: u32 = 200;

pub fn routes(routes: Routes) -> Routes {
    routes
        .route(Access::Instructor, routes!(suggest_limits))
        .route(Access::Instructor, routes!(validate_draft))
        .route(Access::Instructor, routes!(publish_draft))
        .route(Access::Staff, routes!(exercise_versions))
        .route(Access::Instructor, routes!(restore_version))
}

/// Suggests a tolerance and budgets from the model solution
#[utoipa::path(
    post,
    path = "/api/courses/{course}/exercises/{exercise}/suggestions",
    responses((status = 200, body = ExerciseSuggestions))
)]
async fn suggest_limits(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    seat: Seat,
    path: Parameters,
) -> Reply<ExerciseSuggestions> {
    let (db, id) = (&mut app.store.db(), &path["exercise"]);
    let draft = Draft::find(db, id).await?;
    let suggested = match library::draft(&app, visitor, &seat.course, id, &draft.manifest).await? {
        Ok(opened) => {
            app.rate_limits.spend(visitor)?;
            opened.take(&app, Client::Visitor(visitor), Step::Suggest).await?
        }
        Err(problems) => Err(problems),
    };
    Ok(Json(match suggested {
        Ok(Suggested { changes, file, text }) => {
            let base = draft.manifest.get(&file).cloned();
            let edit = (!changes.is_empty()).then_some(FileEdit {
                path: file,
                base,
                change: FileChange::Write(text),
            });
            ExerciseSuggestions { changes, edit, problems: Vec::new() }
        }
        Err(problems) => ExerciseSuggestions { problems, ..Default::default() },
    }))
}

/// Also gives the content, where every check holds.
async fn validate(
    app: &Arc<App>,
    visitor: Visitor,
    seat: &Seat,
    draft: &Draft,
) -> Result<(Validation, Option<Arc<Opened>>), Error> {
    let mut validation = Validation { revision: draft.revision(), ..Validation::default() };
    let content =
        match library::draft(app, visitor, &seat.course, &draft.exercise.id, &draft.manifest).await? {
            Ok(content) => content,
            Err(problems) => return Ok((Validation { problems, ..validation }, None)),
        };
    app.rate_limits.spend(visitor)?;
    match content.take::<Authored<_>>(app, Client::Visitor(visitor), Step::Validate).await? {
        Ok(checks) => validation.checks = checks,
        Err(problems) => validation.problems = problems,
    }
    let content = validation.holds().then_some(content);
    Ok((validation, content))
}

/// Runs the publishing checks on a draft
#[utoipa::path(
    post,
    path = "/api/courses/{course}/exercises/{exercise}/validations",
    responses((status = 200, body = Validation))
)]
async fn validate_draft(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    seat: Seat,
    path: Parameters,
) -> Reply<Validation> {
    let draft = Draft::find(&mut app.store.db(), &path["exercise"]).await?;
    Ok(Json(validate(&app, visitor, &seat, &draft).await?.0))
}

/// Runs the publishing checks on a draft and, if all hold, freezes it as the next version
///
/// A draft that is the same as the latest version gives that version.
#[utoipa::path(
    post,
    path = "/api/courses/{course}/exercises/{exercise}/versions",
    request_body = DraftRevision,
    responses((status = 200, body = Validation))
)]
async fn publish_draft(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    seat: Seat,
    path: Parameters,
    Body(seen): Body<DraftRevision>,
) -> Reply<Validation> {
    let (db, id) = (&mut app.store.db(), &path["exercise"]);
    let draft = Draft::find(db, id).await?.expect_revision(&seen.revision)?;
    // The draft may be edited during the checks. What is published is what was checked.
    let files = draft.files(db).await?;
    let (validation, content) = validate(&app, visitor, &seat, &draft).await?;
    let Some(content) = content else { return Ok(Json(validation)) };

    let mut db = app.store.begin().await?;
    Draft::lock(&mut db, id).await?;
    let version = match versions::named(&mut db, id).await? {
        Some(same) if versions::manifest(&mut db, &same.key).await?.as_ref() == Some(&draft.manifest) => same,
        Some(last) if last.number >= MAX_VERSIONS => {
            let limit = format!("An exercise has at most {MAX_VERSIONS} versions. Go on with a copy of it.");
            return Err(Error::conflict(&limit));
        }
        _ => {
            let manifest = folders::store(&mut db, id, &files).await?;
            versions::add(&mut db, Some(&seat.course), &content.view.entry, &manifest).await?
        }
    };
    db.commit().await?;
    Ok(Json(Validation { version: Some(version), ..validation }))
}

/// An exercise's versions, the latest first
#[utoipa::path(
    get,
    path = "/api/courses/{course}/exercises/{exercise}/versions",
    responses((status = 200, body = Vec<ExerciseVersion>))
)]
async fn exercise_versions(State(app): State<Arc<App>>, path: Parameters) -> Reply<Vec<ExerciseVersion>> {
    Ok(Json(versions::of_exercise(&mut app.store.db(), &path["exercise"]).await?))
}

/// Replaces a draft's files with those of a version
#[utoipa::path(
    post,
    path = "/api/courses/{course}/exercises/{exercise}/versions/{number}/restorations",
    request_body = DraftRevision,
    responses((status = 200, body = ExerciseDraft))
)]
async fn restore_version(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
    Body(seen): Body<DraftRevision>,
) -> Reply<ExerciseDraft> {
    let files = files::of_version(&mut app.store.db(), &path).await?;
    let mut db = app.store.begin().await?;
    let draft = Draft::lock(&mut db, &path["exercise"]).await?.expect_revision(&seen.revision)?;
    Ok(Json(draft.replace(&app, db, &seat.course, files).await?))
}
