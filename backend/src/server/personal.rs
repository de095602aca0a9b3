//! Exports and erases one person's data: an instructor what their course holds, an administrator all of it.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde_json::{Map, json};
use utoipa_axum::routes;

use super::access::{Access, Person, Routes, Seat};
use super::download::Download;
use super::error::{Error, Reply};
use super::extract::{Id, Parameters};
use super::{App, accounts};
use crate::store::{Db, now, sql};

/// What a course holds of a person, who is `$1`. The course is `$2`.
const IN_COURSE: &[(&str, &str)] = &[
    ("members", "SELECT * FROM members WHERE person = $1 AND course = $2"),
    (
        "member_sections",
        "SELECT name FROM member_sections AS own JOIN sections ON id = section WHERE person = $1 AND own.course = $2",
    ),
    (
        "submissions",
        "SELECT item, number, submitted_at, language, source FROM submissions JOIN submission_sources ON submission = id
         WHERE person = $1 AND course = $2",
    ),
    (
        "scores",
        "SELECT item, number, version, outcome FROM submissions JOIN scores ON submission = id
         WHERE person = $1 AND course = $2",
    ),
    (
        "reports",
        "SELECT item, number, version, faults, measures FROM submissions JOIN reports ON submission = id
         WHERE person = $1 AND course = $2",
    ),
    (
        "measured_times",
        "SELECT item, number, version, device, seconds FROM submissions JOIN measured_times ON submission = id
         WHERE person = $1 AND course = $2",
    ),
    (
        "line_comments",
        "SELECT item, number, line, text FROM submissions JOIN line_comments ON submission = submissions.id
         WHERE person = $1 AND course = $2",
    ),
    ("marks", "SELECT item, marks FROM marks WHERE person = $1 AND course = $2"),
    ("extensions", "SELECT assignment, terms, reason FROM extensions WHERE person = $1 AND course = $2"),
    ("exam_starts", "SELECT assignment, started_at FROM exam_starts WHERE person = $1 AND course = $2"),
    ("exam_drafts", "SELECT item, saved_at, language, source FROM exam_drafts WHERE person = $1 AND course = $2"),
    ("regrade_requests", "SELECT item, asked_at, text, answer FROM regrade_requests WHERE person = $1 AND course = $2"),
    ("audit_entries", "SELECT written_at, text FROM audit_entries WHERE person = $1 AND course = $2"),
    ("lti_members", "SELECT subject, role, matched_at FROM lti_members WHERE person = $1 AND course = $2"),
    ("lti_scores", "SELECT points, maximum, state, problem, tried_at FROM lti_scores WHERE person = $1 AND course = $2"),
    ("nicknames", "SELECT nickname FROM nicknames WHERE person = $1 AND course = $2"),
];

/// What belongs to no course.
const ON_SERVER: &[(&str, &str)] = &[
    ("api_tokens", "SELECT name, created_at FROM api_tokens WHERE person = $1"),
    (
        "drafts",
        "SELECT exercise, language, revision, is_current, source, saved_at FROM drafts WHERE person = $1",
    ),
    ("identities", "SELECT issuer, subject, email, connected_at FROM identities WHERE person = $1"),
    ("links", "SELECT expires_at FROM links WHERE person = $1"),
    ("progress", "SELECT exercise, progress FROM progress WHERE person = $1"),
    ("runs", "SELECT created_at, exercise, language, source, report FROM runs WHERE person = $1"),
    ("sessions", "SELECT expires_at FROM sessions WHERE person = $1"),
    ("sign_ins", "SELECT expires_at FROM sign_ins WHERE person = $1"),
];

pub fn routes(routes: Routes) -> Routes {
    routes
        .route(Access::Instructor, routes!(export_from_course))
        .route(Access::Instructor, routes!(erase_from_course))
        .route(Access::Administrator, routes!(export))
        .route(Access::Administrator, routes!(erase))
}

async fn gather(db: &mut Db, person: &str, only_course: Option<&str>) -> Result<Download, Error> {
    let account = accounts::by_id(db, person).await?;
    let mut document = json!({ "version": 1, "exported_at": now(), "account": account });
    let find = sql!("SELECT id, title FROM courses JOIN members ON course = id WHERE person = $1", person);
    let mut courses = Vec::new();
    for (course, title) in find.all::<(String, String)>(db).await? {
        if only_course.is_none_or(|only| only == course) {
            let mut tables = Map::from_iter([("title".into(), title.into())]);
            for &(table, query) in IN_COURSE {
                tables.insert(table.into(), sql!(query, person, course).objects(db).await?.into());
            }
            courses.push(tables);
        }
    }
    document["courses"] = courses.into();
    for &(table, query) in ON_SERVER.iter().filter(|_| only_course.is_none()) {
        document[table] = sql!(query, person).objects(db).await?.into();
    }
    Ok(Download {
        name: format!("{}.json", Some(account.handle()).filter(|it| !it.is_empty()).unwrap_or(person)),
        bytes: format!("{document:#}").into(),
    })
}

/// All that the course holds of one person, as JSON
#[utoipa::path(get, path = "/api/courses/{course}/members/{person}/export", responses((status = 200, body = Object)))]
async fn export_from_course(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
) -> Result<Download, Error> {
    gather(&mut app.store.db(), &path["person"], Some(&seat.course)).await
}

/// Erases a person from the course, with their submissions and marks. Their account stays
#[utoipa::path(post, path = "/api/courses/{course}/members/{person}/erasure", responses((status = 200)))]
async fn erase_from_course(State(app): State<Arc<App>>, seat: Seat, path: Parameters) -> Reply<()> {
    let person = &path["person"];
    if person == seat.account.id {
        return Err(Error::bad_request("Another instructor must erase you, so that one remains."));
    }
    let mut db = app.store.begin().await?;
    sql!("DELETE FROM members WHERE course = $1 AND person = $2", seat.course, person).run(&mut db).await?;
    // An account that only this course's roster made, and that nobody took up, is this course's data too.
    let unused = sql!(
        "DELETE FROM people WHERE id = $1 AND password_hash IS NULL AND may_teach = 0 AND is_administrator = 0
         AND NOT EXISTS (SELECT 1 FROM members WHERE person = $1)
         AND NOT EXISTS (SELECT 1 FROM identities WHERE person = $1)",
        person
    );
    unused.run(&mut db).await?;
    Ok(Json(db.commit().await?))
}

/// All that the server holds of one person, as JSON
#[utoipa::path(get, path = "/api/administration/people/{id}/export", responses((status = 200, body = Object)))]
async fn export(State(app): State<Arc<App>>, Id(id): Id) -> Result<Download, Error> {
    gather(&mut app.store.db(), &id, None).await
}

/// Erases an account and all its work. Marks that it gave stay, without its name
#[utoipa::path(post, path = "/api/administration/people/{id}/erasure", responses((status = 200)))]
async fn erase(State(app): State<Arc<App>>, Person(caller): Person, Id(id): Id) -> Reply<()> {
    if id == caller.id {
        return Err(Error::bad_request("Another administrator must erase you, so that one remains."));
    }
    let db = &mut app.store.db();
    sql!("DELETE FROM people WHERE id = $1", accounts::by_id(db, &id).await?.id).run(db).await?;
    Ok(Json(()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::{Location, Store};

    #[tokio::test]
    async fn every_table_of_personal_rows_is_exported_and_erased() -> anyhow::Result<()> {
        let folder = tempfile::tempdir()?;
        let db = &mut Store::open(&Location::folder(folder.path())).await?.db();
        let personal = "SELECT own.name FROM sqlite_master AS own JOIN pragma_table_info(own.name) AS columns
                        WHERE own.type = 'table' AND columns.name = 'person'";
        let tables: Vec<String> = sql!(personal).all(db).await?;
        assert!(tables.contains(&"drafts".into()));
        for table in tables {
            assert!(
                IN_COURSE.iter().chain(ON_SERVER).any(|&(own, _)| own == table),
                "{table} is not exported"
            );
            let rules =
                sql!("SELECT on_delete FROM pragma_foreign_key_list($1) WHERE \"from\" = 'person'", table);
            assert!(rules.all::<String>(db).await?.contains(&"CASCADE".into()), "{table} is not erased");
        }
        Ok(())
    }
}
