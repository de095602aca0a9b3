//! Who changed what that bears on a grade. An entry is written in the transaction of its change.

use std::collections::HashSet;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use warpschool_classroom_api::{AuditEntry, AuditLog};
use warpschool_classroom_rules::clock::Clock;

use crate::server::App;
use crate::server::access::Seat;
use crate::server::error::Reply;
use crate::server::extract::Query;
use crate::store::{Db, now, sql};

const PAGE: u32 = 200;

/// In place of a name.
pub const ERASED: &str = "An erased account";

pub async fn write(
    db: &mut Db,
    seat: &Seat,
    assignment: Option<&str>,
    person: Option<&str>,
    text: &str,
) -> anyhow::Result<()> {
    let add = "INSERT INTO audit_entries (course, number, written_at, actor, assignment, person, text)
               SELECT $1, COALESCE(MAX(number), 0) + 1, $2, $3, $4, $5, $6 FROM audit_entries WHERE course = $1";
    sql!(add, seat.course, now(), seat.account.id, assignment, person, text).run(db).await.map(drop)
}

#[derive(Deserialize)]
pub struct Filter {
    before: Option<i64>,
    assignment: Option<String>,
    person: Option<String>,
}

/// The audit log, a page at a time
#[utoipa::path(
    get,
    path = "/api/courses/{course}/audit",
    params(("before" = Option<i64>, Query), ("assignment" = Option<String>, Query), ("person" = Option<String>, Query)),
    responses((status = 200, body = AuditLog))
)]
pub async fn audit_log(
    State(app): State<Arc<App>>,
    seat: Seat,
    Query(filter): Query<Filter>,
) -> Reply<AuditLog> {
    let db = &mut app.store.db();
    let find = sql!(
        "SELECT number, person, written_at, COALESCE(actors.name, $6), students.name, text FROM audit_entries
         LEFT JOIN people AS actors ON actors.id = actor LEFT JOIN people AS students ON students.id = person
         WHERE course = $1 AND number < $2 AND ($3 = '' OR assignment = $3) AND ($4 = '' OR person = $4)
         ORDER BY number DESC LIMIT $5",
        seat.course,
        filter.before.unwrap_or(i64::MAX),
        filter.assignment.unwrap_or_default(),
        filter.person.unwrap_or_default(),
        PAGE,
        ERASED
    );
    let rows: Vec<(i64, Option<String>, _, _, _, _)> = find.all(db).await?;
    let older = rows.get(PAGE as usize - 1).map(|row| row.0);
    let reach: HashSet<_> = seat.members(db).await?.into_iter().map(|member| member.account.id).collect();
    let clock = Clock::new(&seat.time_zone).map_err(anyhow::Error::from)?;
    let rows = rows.into_iter().filter(|(_, person, ..)| person.as_ref().is_none_or(|it| reach.contains(it)));
    let entries = rows.map(|(_, _, at, actor, student, text)| AuditEntry {
        when: clock.moment(at),
        actor,
        student,
        text,
    });
    Ok(Json(AuditLog { entries: entries.collect(), older }))
}
