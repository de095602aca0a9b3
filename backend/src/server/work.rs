//! A signed-in student's drafts, with their history, and progress.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use utoipa_axum::routes;
use warpschool_api::ErrorCode;
use warpschool_classroom_api::{Draft, DraftSave, DraftSaved, Progress};

use super::access::{Access, Person, Routes};
use super::error::{Error, Reply};
use super::extract::{Body, Id};
use super::{App, jobs, text};
use crate::store::{self, Cursor, Db, Read, Word, new_id, now, sql};

/// Typing overwrites the latest draft for so long, and then it goes into the history.
const SNAPSHOT_MILLISECONDS: i64 = 3 * 60 * 1000;
/// For each exercise and language.
const HISTORY: u32 = 30;
/// For each person. The history makes room first.
const MAX_BYTES: i64 = 16 << 20;
/// What a row counts for beyond its text.
const ROW_BYTES: i64 = 512;
const MAX_EXERCISES: u32 = 5000;

pub fn routes(routes: Routes) -> Routes {
    routes
        .route(Access::SignedIn, routes!(drafts, save))
        .route(Access::SignedIn, routes!(history))
        .route(Access::SignedIn, routes!(progress, add_progress))
}

impl Read for Draft {
    fn read(row: &mut Cursor) -> anyhow::Result<Self> {
        let (Word(language), revision, source, saved_at) = row.read()?;
        Ok(Self { language, revision, source, saved_at })
    }
}

async fn find(db: &mut Db, person: &str, exercise: &str, is_current: bool) -> Reply<Vec<Draft>> {
    let find = "SELECT language, revision, source, saved_at FROM drafts
                WHERE person = $1 AND exercise = $2 AND is_current = $3 ORDER BY saved_at DESC, revision DESC";
    Ok(Json(sql!(find, person, exercise, is_current).all(db).await?))
}

/// The caller's drafts of an exercise, one for each language
#[utoipa::path(get, path = "/api/drafts/{id}", responses((status = 200, body = Vec<Draft>)))]
async fn drafts(State(app): State<Arc<App>>, Person(account): Person, Id(exercise): Id) -> Reply<Vec<Draft>> {
    find(&mut app.store.db(), &account.id, &exercise, true).await
}

/// The caller's earlier drafts of an exercise, the latest first
#[utoipa::path(get, path = "/api/drafts/{id}/history", responses((status = 200, body = Vec<Draft>)))]
async fn history(
    State(app): State<Arc<App>>,
    Person(account): Person,
    Id(exercise): Id,
) -> Reply<Vec<Draft>> {
    find(&mut app.store.db(), &account.id, &exercise, false).await
}

/// Saves a draft, unless another was saved since the one that it was edited from
#[utoipa::path(put, path = "/api/drafts/{id}", request_body = DraftSave, responses((status = 200, body = DraftSaved)))]
async fn save(
    State(app): State<Arc<App>>,
    Person(account): Person,
    Id(exercise): Id,
    Body(DraftSave { language, base, source, keeps_previous }): Body<DraftSave>,
) -> Reply<DraftSaved> {
    jobs::check_size(source.as_deref().unwrap_or_default())?;
    let (person, exercise) = (account.id, text::line("The exercise's id", &exercise)?);
    let mut db = app.store.begin().await?;
    let find = "SELECT id, begun_at, language, revision, source, saved_at FROM drafts
                WHERE person = $1 AND exercise = $2 AND language = $3 AND is_current = 1";
    let held: Option<(String, i64, Draft)> =
        sql!(find, person, exercise, Word(language)).maybe(&mut db).await?;
    let (mut begun_at, mut winner) = (now(), None);
    let mut sent = Draft { language, revision: 1, source, saved_at: now() };
    if let Some((id, held_since, held)) = held {
        sent.revision = held.revision + 1;
        if held.source == sent.source {
            return Ok(Json(DraftSaved { current: held, is_conflict: false }));
        } else if held.revision != base {
            // A draft in conflict comes again at each visit, and its copies must not crowd out the history.
            let copies = "DELETE FROM drafts WHERE person = $1 AND exercise = $2 AND language = $3
                          AND is_current = 0 AND source IS NOT DISTINCT FROM $4";
            sql!(copies, person, exercise, Word(language), sent.source).run(&mut db).await?;
            winner = Some(held);
        } else if now() - held_since < SNAPSHOT_MILLISECONDS && !keeps_previous {
            sql!("DELETE FROM drafts WHERE id = $1", id).run(&mut db).await?;
            begun_at = held_since;
        } else {
            sql!("UPDATE drafts SET is_current = 0 WHERE id = $1", id).run(&mut db).await?;
        }
    }
    let bytes = sent.source.as_ref().map_or(0, String::len) as i64 + ROW_BYTES;
    let insert = sql!(
        "INSERT INTO drafts (id, person, exercise, language, revision, is_current, source, bytes, begun_at, saved_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
        new_id(), person, exercise, Word(language), sent.revision, winner.is_none(), sent.source, bytes, begun_at, sent.saved_at
    );
    insert.run(&mut db).await?;
    let shorten_history = "DELETE FROM drafts WHERE id IN (SELECT id FROM (
        SELECT id, ROW_NUMBER() OVER (ORDER BY saved_at DESC, revision DESC) AS age FROM drafts
        WHERE person = $1 AND exercise = $2 AND language = $3 AND is_current = 0) AS ages WHERE age > $4)";
    sql!(shorten_history, person, exercise, Word(language), HISTORY).run(&mut db).await?;
    make_room(&mut db, &person).await?;
    db.commit().await?;
    Ok(Json(DraftSaved { is_conflict: winner.is_some(), current: winner.unwrap_or(sent) }))
}

async fn make_room(db: &mut Db, person: &str) -> Result<(), Error> {
    let total = || sql!("SELECT CAST(SUM(bytes) AS BIGINT) FROM drafts WHERE person = $1", person);
    if total().one::<i64>(db).await? <= MAX_BYTES {
        return Ok(());
    }
    let drop_oldest = "DELETE FROM drafts WHERE is_current = 0 AND id IN (SELECT id FROM (
        SELECT id, SUM(bytes) OVER (ORDER BY is_current DESC, saved_at DESC, id) AS kept FROM drafts
        WHERE person = $1) AS sums WHERE kept > $2)";
    sql!(drop_oldest, person, MAX_BYTES).run(db).await?;
    if total().one::<i64>(db).await? > MAX_BYTES {
        let message =
            format!("Your drafts on the server have reached their limit of {} MB.", MAX_BYTES >> 20);
        return Err(Error::new(ErrorCode::TooLarge, message));
    }
    Ok(())
}

async fn all_progress(db: &mut Db, person: &str) -> Result<BTreeMap<String, Progress>, Error> {
    let rows = sql!("SELECT exercise, progress FROM progress WHERE person = $1", person).all(db).await?;
    Ok(rows.into_iter().map(|(exercise, store::Json(progress))| (exercise, progress)).collect())
}

/// The caller's progress, by exercise
#[utoipa::path(get, path = "/api/progress", responses((status = 200, body = BTreeMap<String, Progress>)))]
async fn progress(State(app): State<Arc<App>>, Person(account): Person) -> Reply<BTreeMap<String, Progress>> {
    Ok(Json(all_progress(&mut app.store.db(), &account.id).await?))
}

/// Adds to the caller's progress, which never goes back, and gives all of it
#[utoipa::path(
    post,
    path = "/api/progress",
    request_body = BTreeMap<String, Progress>,
    responses((status = 200, body = BTreeMap<String, Progress>))
)]
async fn add_progress(
    State(app): State<Arc<App>>,
    Person(account): Person,
    Body(news): Body<BTreeMap<String, Progress>>,
) -> Reply<BTreeMap<String, Progress>> {
    let mut db = app.store.begin().await?;
    let mut all = all_progress(&mut db, &account.id).await?;
    if all.len() + news.keys().filter(|id| !all.contains_key(*id)).count() > MAX_EXERCISES as usize {
        return Err(Error::new(
            ErrorCode::TooLarge,
            format!("Progress is kept for at most {MAX_EXERCISES} exercises."),
        ));
    }
    for (exercise, new) in news {
        let exercise = text::line("The exercise's id", &exercise)?;
        let held = all.entry(exercise.clone()).or_default();
        if held.add(new) {
            let set = "INSERT INTO progress (person, exercise, progress) VALUES ($1, $2, $3)
                       ON CONFLICT (person, exercise) DO UPDATE SET progress = $3";
            sql!(set, account.id, exercise, store::Json(&*held)).run(&mut db).await?;
        }
    }
    db.commit().await?;
    Ok(Json(all))
}
