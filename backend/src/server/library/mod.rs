//! Every exercise that the server can judge: the built-in ones, frozen versions, and instructors' drafts.
//! [`ExerciseKey`] says how each is named.

mod access;

mod copy;
pub mod folders;
pub mod ids;
mod opened;
pub mod versions;

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::Context;
use axum::Json;
use axum::extract::State;
use utoipa_axum::routes;

use warpschool_classroom_api::{Assignable, ExerciseKey, ExerciseVersion, exercise_of};
use warpschool_judge::Course;

pub use self::access::{Found, find};
pub use self::copy::{Renamed, copy};
use self::folders::Manifest;
pub use self::opened::Opened;
pub use self::versions::{files, version};
use super::App;
use super::access::{Access, Caller, Routes, Seat};
use super::cache::Cache;
use super::error::{Error, Reply};
use super::runner::{Authored, Client, Length, cannot_load};
use super::visitors::Visitor;
use crate::embedded;

const CACHE_BYTES: usize = 32 << 20;

/// Who waits in the queue for what a whole class needs.
const SERVER: Visitor = Visitor { network: std::net::IpAddr::V4(Ipv4Addr::UNSPECIFIED), cookie: None };

pub struct Library {
    built_in: HashMap<String, Arc<Opened>>,
    loaded: Cache<Opened>,
}

impl Library {
    pub fn new(course: &Course) -> Self {
        let built_in =
            course.iter().map(|it| (it.entry().id.clone(), Arc::new(Opened::built_in(it.view())))).collect();
        Self { built_in, loaded: Cache::new(CACHE_BYTES) }
    }
}

pub fn routes(routes: Routes) -> Routes {
    routes.route(Access::Staff, routes!(assignable))
}

/// The exercises that the course can assign: its own latest versions, then the built-in ones
#[utoipa::path(get, path = "/api/courses/{course}/assignable", responses((status = 200, body = Vec<Assignable>)))]
async fn assignable(State(app): State<Arc<App>>, seat: Seat) -> Reply<Vec<Assignable>> {
    let own = versions::latest_in(&mut app.store.db(), &seat.course).await?.into_iter();
    let own = own.map(|it| Assignable {
        key: it.key,
        entry: it.entry,
        group: "This course".into(),
        number: Some(it.number),
    });
    let built_in = app.course.catalogue().lessons.iter().flat_map(|lesson| {
        lesson.exercises.iter().map(|entry| Assignable {
            key: entry.id.clone(),
            entry: entry.clone(),
            group: lesson.title.clone(),
            number: None,
        })
    });
    Ok(Json(own.chain(built_in).collect()))
}

/// What the key names, if the caller may see it. Like [`content`], it may wait in the queue.
pub async fn open(app: &Arc<App>, caller: &Caller, key: &str) -> Result<Arc<Opened>, Error> {
    match find(app, caller, key).await? {
        Found::BuiltIn(opened) => Ok(opened),
        Found::Version(version) => content(app, &version.key).await,
        Found::Draft(seat, manifest) => {
            let author = Visitor { cookie: seat.account.id.parse().ok(), ..SERVER };
            let loaded = draft(app, author, &seat.course, exercise_of(key), &manifest).await?;
            loaded.map_err(|problems| Error::conflict(&format!("The draft has a problem. {}", problems[0])))
        }
    }
}

/// A frozen version, whoever asks. Loading it takes a place in the queue, so hold none meanwhile.
pub async fn content(app: &Arc<App>, key: &str) -> Result<Arc<Opened>, Error> {
    let loading = async {
        let db = &mut app.store.db();
        let ExerciseVersion { entry, course, .. } =
            version(db, key).await?.ok_or_else(access::no_such_exercise)?;
        let manifest = versions::manifest(db, key).await?.ok_or_else(access::no_such_exercise)?;
        if let Some(same) = app.library.built_in.get(&entry.id)
            && course.is_none()
            && folders::manifest(&embedded::exercise_files(&entry.lesson, &entry.id)) == manifest
        {
            return Ok((same.clone(), 0));
        }
        let name = (&*entry.lesson, &*entry.id);
        let loaded = Opened::load(app, Client::Visitor(SERVER), Length::Short, name, manifest).await?;
        let refusal =
            |problems: Vec<_>| cannot_load(format!("the exercise {key} does not load: {}", problems[0]));
        loaded.map(with_size).map_err(refusal)
    };
    app.library.loaded.get(key, loading).await
}

pub async fn draft(
    app: &Arc<App>,
    author: Visitor,
    course: &str,
    id: &str,
    manifest: &Manifest,
) -> Result<Authored<Arc<Opened>>, Error> {
    let loading = async {
        app.rate_limits.spend(author).map_err(Err)?;
        let loading =
            Opened::load(app, Client::Visitor(author), Length::Long, (course, id), manifest.clone());
        loading.await.map_err(Err)?.map(with_size).map_err(Ok)
    };
    let name = format!("{}#{}", ExerciseKey::Draft(id), folders::revision(manifest));
    match app.library.loaded.get(&name, loading).await {
        Ok(opened) => Ok(Ok(opened)),
        Err(problems) => problems.map(Err),
    }
}

fn with_size(opened: Opened) -> (Arc<Opened>, usize) {
    let bytes = opened.bytes();
    (Arc::new(opened), bytes)
}

/// The version that an assignment of this course is to hold. A built-in exercise's files are stored now, so
/// that an upgrade cannot change them. It may write, so hold no transaction.
pub async fn freeze(app: &App, course: &str, key: &str) -> Result<ExerciseVersion, Error> {
    if let Some(content) = app.course.get(key) {
        let entry = content.entry();
        let mut db = app.store.begin().await?;
        let version =
            versions::add_built_in(&mut db, entry, &embedded::exercise_files(&entry.lesson, key)).await;
        let version = version.context("cannot freeze a built-in exercise")?;
        db.commit().await?;
        return Ok(version);
    }
    let version = versions::named(&mut app.store.db(), key).await?;
    let version = version.filter(|it| it.course.as_ref().is_none_or(|own| own == course));
    version.ok_or_else(|| Error::not_found("This course has no such published exercise."))
}
