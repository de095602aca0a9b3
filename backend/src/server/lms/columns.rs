//! Which columns of an LMS's gradebook belong to which assignment. A launch names its link's own, and the others are
//! found in the LMS's list by the assignment's key.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use warpschool_campus::lti::{LineItem, Resource};

use super::platforms;
use crate::server::access::Seat;
use crate::server::error::{Error, Reply};
use crate::server::extract::Parameters;
use crate::server::{App, grading};
use crate::store::{Db, new_id, now, sql};

const MAX_URL_BYTES: usize = 2000;
const SEEK_EVERY: i64 = 3600 * 1000;
/// The LMS makes a new link's column once the instructor has saved its form.
const SEEK_AFTER_LINKING: i64 = 300 * 1000;

pub fn is_storable(url: &str) -> bool {
    url.len() <= MAX_URL_BYTES && !url.contains(char::is_control)
}

/// An assignment as an LMS knows it. A copy of a course keeps the keys.
pub async fn resource(db: &mut Db, course: &str, assignment: &str) -> Result<Resource, Error> {
    let (title, maximum) = grading::title_and_maximum(db, course, assignment).await?;
    let key = sql!("SELECT COALESCE(origin, id) FROM assignments WHERE id = $1", assignment).one(db).await?;
    Ok(Resource { key, title, maximum })
}

pub async fn assignment_of(db: &mut Db, course: &str, key: Option<&str>) -> anyhow::Result<Option<String>> {
    let find = "SELECT id FROM assignments WHERE course = $1 AND COALESCE(origin, id) = $2";
    sql!(find, course, key.filter(|key| is_storable(key))).maybe(db).await
}

pub async fn note(db: &mut Db, context: &str, url: &str, assignment: &str) -> anyhow::Result<()> {
    if is_storable(url) {
        let save =
            "INSERT INTO lti_columns (id, context, url, assignment, matched_at) VALUES ($1, $2, $3, $4, $5)
                    ON CONFLICT (context, url) DO UPDATE SET assignment = $4, matched_at = $5
                    WHERE lti_columns.assignment <> $4";
        sql!(save, new_id(), context, url, assignment, now()).run(db).await?;
    }
    Ok(())
}

pub async fn seek_soon(db: &mut Db, context: &str) -> anyhow::Result<()> {
    let update = "UPDATE lti_contexts SET seek_columns_at = $2 WHERE id = $1 AND seek_columns_at > $2";
    sql!(update, context, now() + SEEK_AFTER_LINKING).run(db).await.map(drop)
}

/// Never ends.
pub async fn keep_seeking(app: Arc<App>) {
    loop {
        tokio::time::sleep(Duration::from_secs(60)).await;
        // A fault of the database is in the log by now.
        _ = seek_all(&app).await;
    }
}

/// For links that nobody has followed yet.
async fn seek_all(app: &App) -> Result<(), Error> {
    let db = &mut app.store.db();
    let due = sql!(
        "SELECT own.id, course, platform, columns_url, may_add_columns
         FROM lti_contexts AS own JOIN courses ON courses.id = course
         WHERE is_archived = 0 AND columns_url IS NOT NULL AND seek_columns_at < $1 AND EXISTS
             (SELECT 1 FROM assignments WHERE course = own.course AND is_published = 1 AND NOT EXISTS
                 (SELECT 1 FROM lti_columns WHERE context = own.id AND assignment = assignments.id))",
        now()
    );
    for (context, course, platform, url, may_add) in
        due.all::<(String, String, String, String, bool)>(db).await?
    {
        let claim = "UPDATE lti_contexts SET seek_columns_at = $3 WHERE id = $1 AND seek_columns_at < $2";
        if sql!(claim, context, now(), now() + SEEK_EVERY).run(db).await? == 0 {
            continue;
        }
        let platform = platforms::by_id(db, &platform).await?.platform;
        let listed = super::services(app, &platform).await?.line_items(&url, may_add).await;
        let listed =
            listed.inspect_err(|failure| tracing::warn!(cause = failure.message, "an LMS lists no columns"));
        for LineItem { url, resource } in listed.unwrap_or_default() {
            if let Some(assignment) = assignment_of(db, &course, resource.as_deref()).await? {
                add_if_new(db, &context, &url, &assignment).await?;
            }
        }
    }
    Ok(())
}

/// A link that was pointed at another assignment may keep its column's old key, so a launch's word comes first.
async fn add_if_new(db: &mut Db, context: &str, url: &str, assignment: &str) -> anyhow::Result<()> {
    let known = sql!("SELECT url FROM lti_columns WHERE context = $1", context).all::<String>(db).await?;
    if known.iter().any(|it| it == url) { Ok(()) } else { note(db, context, url, assignment).await }
}

/// Finds an assignment's column in each linked LMS course, or adds one. Columns that are gone there are forgotten
#[utoipa::path(post, path = "/api/courses/{course}/assignments/{assignment}/lms-column", responses((status = 200)))]
pub async fn connect(State(app): State<Arc<App>>, seat: Seat, path: Parameters) -> Reply<()> {
    let (db, assignment) = (&mut app.store.db(), &path["assignment"]);
    let resource = resource(db, &seat.course, assignment).await?;
    let contexts = sql!(
        "SELECT id, platform, columns_url, may_add_columns FROM lti_contexts
         WHERE course = $1 AND columns_url IS NOT NULL",
        seat.course
    );
    let contexts: Vec<(String, String, String, bool)> = contexts.all(db).await?;
    let not_allowed = || {
        Error::conflict("The LMS does not let Warpschool add a column. Add a link to the assignment there.")
    };
    if contexts.is_empty() {
        return Err(not_allowed());
    }
    for (context, platform, url, may_add) in contexts {
        let platform = platforms::by_id(db, &platform).await?.platform;
        let services = super::services(&app, &platform).await?;
        let listed = services.line_items(&url, may_add).await?;
        let known =
            sql!("SELECT url FROM lti_columns WHERE context = $1 AND assignment = $2", context, assignment);
        let (kept, gone): (Vec<String>, Vec<String>) =
            known.all(db).await?.into_iter().partition(|url| listed.iter().any(|it| it.url == *url));
        let found = listed.into_iter().find(|it| it.resource.as_ref() == Some(&resource.key));
        let column = match kept.into_iter().next().or(found.map(|it| it.url)) {
            Some(column) => column,
            None if !may_add => return Err(not_allowed()),
            None if resource.maximum <= 0.0 => return Err(Error::conflict("This assignment has no points.")),
            None => services.add_line_item(&url, &resource).await?.url,
        };
        note(db, &context, &column, assignment).await?;
        for url in gone.into_iter().filter(|url| *url != column) {
            sql!("DELETE FROM lti_columns WHERE context = $1 AND url = $2", context, url).run(db).await?;
        }
    }
    Ok(Json(()))
}
