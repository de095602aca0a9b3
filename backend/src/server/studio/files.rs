//! Reads and changes a draft's files. Each change names the revision that it rests on, so none undoes another.

use std::sync::Arc;

use axum::extract::State;
use axum::{Extension, Json};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;
use warpschool_authoring::{self as authoring, Files};
use warpschool_classroom_api::{ExerciseDraft, ExerciseKey, FileChange, FileEdit, FileEdits};

use super::aside;
use super::drafts::Draft;
use super::exercises::unpack;
use crate::server::App;
use crate::server::access::{Access, Routes, Seat};
use crate::server::download::Download;
use crate::server::error::{Error, Reply};
use crate::server::extract::{Body, Parameters, Query, Upload};
use crate::server::library::{folders, ids, versions};
use crate::server::visitors::Visitor;
use crate::store::Db;

pub fn routes(routes: Routes) -> Routes {
    routes
        .route(Access::Instructor, routes!(edit_files))
        .route(Access::Staff, routes!(download_file))
        .route(Access::Instructor, routes!(upload_file))
        .route(Access::Staff, routes!(export_draft))
        .route(Access::Staff, routes!(export_version))
        .route(Access::Instructor, routes!(replace_draft))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct WhichFile {
    path: String,
    /// For an upload: the revision of the file that it replaces.
    base: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct SeenDraft {
    /// The revision of the draft that is replaced.
    revision: String,
}

/// Takes the file out, if it is as its editor saw it.
fn take(files: &mut Files, path: &str, base: Option<&str>) -> Result<Option<Vec<u8>>, Error> {
    let old = files.remove(path);
    let fault = match (&old, base) {
        (None, None) => return Ok(None),
        (Some(bytes), Some(base)) if folders::hash(bytes) == base => return Ok(old),
        (Some(_), Some(_)) => "has been changed elsewhere since you opened it",
        (Some(_), None) => "exists already",
        (None, Some(_)) => "has been deleted or renamed elsewhere",
    };
    Err(Error::conflict(&format!("{path} {fault}.")))
}

/// Writing what is there already is no conflict: it is a save whose reply was lost.
fn write(files: &mut Files, path: String, base: Option<&str>, bytes: Vec<u8>) -> Result<(), Error> {
    if files.get(&path) != Some(&bytes) {
        take(files, &path, base)?;
        files.insert(path, bytes);
    }
    Ok(())
}

fn apply(files: &mut Files, FileEdit { path, base, change }: FileEdit) -> Result<(), Error> {
    let missing = || Error::not_found(&format!("The draft has no file {path}."));
    match change {
        FileChange::Write(text) => write(files, path, base.as_deref(), text.into()),
        FileChange::Delete => take(files, &path, base.as_deref())?.map(drop).ok_or_else(missing),
        FileChange::Rename(to) => {
            let bytes = take(files, &path, base.as_deref())?.ok_or_else(missing)?;
            write(files, to, None, bytes)
        }
    }
}

async fn change(
    app: &App,
    path: &Parameters,
    change: impl FnOnce(&mut Files) -> Result<(), Error>,
) -> Reply<ExerciseDraft> {
    let mut db = app.store.begin().await?;
    let draft = Draft::lock(&mut db, &path["exercise"]).await?;
    let mut files = draft.files(&mut db).await?;
    change(&mut files)?;
    Ok(Json(draft.replace(app, db, &path["course"], files).await?))
}

/// Writes, renames and deletes files of a draft
///
/// A draft with problems is stored all the same. The reply lists them.
#[utoipa::path(
    post,
    path = "/api/courses/{course}/exercises/{exercise}/edits",
    request_body = FileEdits,
    responses((status = 200, body = ExerciseDraft))
)]
async fn edit_files(
    State(app): State<Arc<App>>,
    path: Parameters,
    Body(FileEdits { edits }): Body<FileEdits>,
) -> Reply<ExerciseDraft> {
    if edits.len() > authoring::MAX_FILES {
        return Err(Error::bad_request(&format!("Send at most {} edits at once.", authoring::MAX_FILES)));
    }
    change(&app, &path, |files| edits.into_iter().try_for_each(|edit| apply(files, edit))).await
}

/// Adds or replaces one file of a draft
#[utoipa::path(
    put,
    path = "/api/courses/{course}/exercises/{exercise}/file",
    params(WhichFile),
    request_body(content = Vec<u8>, content_type = "application/octet-stream"),
    responses((status = 200, body = ExerciseDraft))
)]
async fn upload_file(
    State(app): State<Arc<App>>,
    path: Parameters,
    Query(file): Query<WhichFile>,
    Upload(bytes): Upload,
) -> Reply<ExerciseDraft> {
    change(&app, &path, |files| write(files, file.path, file.base.as_deref(), bytes)).await
}

/// One file of a draft
#[utoipa::path(
    get,
    path = "/api/courses/{course}/exercises/{exercise}/file",
    params(WhichFile),
    responses((status = 200, body = Vec<u8>, content_type = "application/octet-stream"))
)]
async fn download_file(
    State(app): State<Arc<App>>,
    path: Parameters,
    Query(file): Query<WhichFile>,
) -> Result<Download, Error> {
    let (db, id) = (&mut app.store.db(), &path["exercise"]);
    let hash = Draft::find(db, id).await?.manifest.remove(&file.path);
    let hash = hash.ok_or_else(|| Error::not_found("The draft has no such file."))?;
    let name = file.path.rsplit('/').next().unwrap_or_default().into();
    Ok(Download { name, bytes: folders::read_one(db, id, &hash).await? })
}

/// A draft's folder as a zip
#[utoipa::path(
    get,
    path = "/api/courses/{course}/exercises/{exercise}/archive",
    responses((status = 200, body = Vec<u8>, content_type = "application/zip"))
)]
async fn export_draft(State(app): State<Arc<App>>, path: Parameters) -> Result<Download, Error> {
    let (db, id) = (&mut app.store.db(), &path["exercise"]);
    pack(id, Draft::find(db, id).await?.files(db).await?).await
}

/// A version's folder as a zip
#[utoipa::path(
    get,
    path = "/api/courses/{course}/exercises/{exercise}/versions/{number}/archive",
    responses((status = 200, body = Vec<u8>, content_type = "application/zip"))
)]
async fn export_version(State(app): State<Arc<App>>, path: Parameters) -> Result<Download, Error> {
    pack(&path["exercise"], of_version(&mut app.store.db(), &path).await?).await
}

/// The files of the `{number}` of the `{exercise}`.
pub async fn of_version(db: &mut Db, path: &Parameters) -> Result<Files, Error> {
    let (id, missing) = (&path["exercise"], || Error::not_found("The exercise has no such version."));
    let key = ExerciseKey::Version(id, path["number"].parse().map_err(|_| missing())?).to_string();
    let manifest = versions::manifest(db, &key).await?.ok_or_else(missing)?;
    folders::read(db, id, &manifest).await
}

async fn pack(id: &str, files: Files) -> Result<Download, Error> {
    let folder = ids::name_of(id).to_owned();
    let name = format!("{folder}.zip");
    let bytes = aside(move || authoring::export_zip(&folder, &files)).await?;
    Ok(Download { name, bytes: bytes.map_err(anyhow::Error::from)? })
}

/// Replaces all of a draft's files with those of a zip
#[utoipa::path(
    put,
    path = "/api/courses/{course}/exercises/{exercise}/archive",
    params(SeenDraft),
    request_body(content = Vec<u8>, content_type = "application/zip"),
    responses((status = 200, body = ExerciseDraft))
)]
async fn replace_draft(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    seat: Seat,
    path: Parameters,
    Query(seen): Query<SeenDraft>,
    Upload(zip): Upload,
) -> Reply<ExerciseDraft> {
    let files = unpack(&app, visitor, zip).await?.files;
    let mut db = app.store.begin().await?;
    let draft = Draft::lock(&mut db, &path["exercise"]).await?.expect_revision(&seen.revision)?;
    Ok(Json(draft.replace(&app, db, &seat.course, files).await?))
}
