//! The two ways into a course: its join code, and a personal link.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::{Extension, Json};
use warpschool_classroom_api::{Join, Link, Role, Switch};
use warpschool_classroom_rules::sheet;

use super::members;
use crate::server::App;
use crate::server::access::{Person, Seat};
use crate::server::accounts::{self, links, secrets};
use crate::server::download::Download;
use crate::server::error::{Error, Reply};
use crate::server::extract::{Body, Parameters};
use crate::server::site::Site;
use crate::server::visitors::Visitor;
use crate::store::{Db, sql};

/// Without 0, O, 1 and I, since a code is read from a slide.
const CODE_LETTERS: &[u8; 32] = b"23456789ABCDEFGHJKLMNPQRSTUVWXYZ";

/// The code may be typed in any letter case, with spaces and dashes.
pub async fn course_of(db: &mut Db, code: &str) -> Result<String, Error> {
    let code: String = code.chars().filter(char::is_ascii_alphanumeric).collect();
    let find = sql!("SELECT id FROM courses WHERE join_code = $1 AND is_archived = 0", code.to_uppercase());
    find.maybe(db)
        .await?
        .ok_or_else(|| Error::not_found("No course takes this code. Check it, or ask your instructor."))
}

/// Joins a course as a student, and gives its id
#[utoipa::path(post, path = "/api/enrolments", request_body = Join, responses((status = 200, body = String, content_type = "application/json")))]
pub async fn join(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    Person(account): Person,
    Body(Join { join_code }): Body<Join>,
) -> Reply<String> {
    app.passwords.note_try(visitor.network)?;
    let mut db = app.store.begin().await?;
    let course = course_of(&mut db, &join_code).await?;
    match members::find(&mut db, &course, &account.id).await? {
        None => members::enrol(&mut db, &course, &account.id, Role::Student).await?,
        Some(member) if member.is_dropped => {
            return Err(Error::forbidden(
                "You were dropped from this course. Its instructor can take you back.",
            ));
        }
        Some(_) => {}
    }
    db.commit().await?;
    Ok(Json(course))
}

/// Opens joining with a new code, which voids the old one, or closes it
#[utoipa::path(put, path = "/api/courses/{course}/joining", request_body = Switch, responses((status = 200)))]
pub async fn switch(State(app): State<Arc<App>>, seat: Seat, Body(Switch { on }): Body<Switch>) -> Reply<()> {
    let letters = secrets::random::<10>().map(|byte| char::from(CODE_LETTERS[usize::from(byte % 32)]));
    let code = on.then(|| String::from_iter(letters));
    sql!("UPDATE courses SET join_code = $1 WHERE id = $2", code, seat.course)
        .run(&mut app.store.db())
        .await?;
    Ok(Json(()))
}

/// A link that invites a member, or resets their password
#[utoipa::path(post, path = "/api/courses/{course}/members/{person}/link", responses((status = 200, body = Link)))]
pub async fn link(State(app): State<Arc<App>>, seat: Seat, path: Parameters) -> Reply<Link> {
    let db = &mut app.store.db();
    let account = accounts::by_id(db, &path["person"]).await?;
    if !links::instructor_may_issue(db, &seat.account.id, &account).await? {
        return Err(Error::forbidden(
            "This account opens more than your courses, so an administrator must give its link.",
        ));
    }
    links::require_handle(&account)?;
    Ok(Json(links::issue(db, &account, Some(&seat.account.id)).await?))
}

/// New invitations for all who have no password yet, as CSV for a mail merge. Earlier links stay valid
#[utoipa::path(post, path = "/api/courses/{course}/invitations", responses((status = 200, body = str, content_type = "text/csv")))]
pub async fn invitations(
    State(app): State<Arc<App>>,
    seat: Seat,
    Site(site): Site,
    headers: HeaderMap,
) -> Result<Download, Error> {
    // Where the server was not told its address, the browser knows whether it is HTTPS.
    let origin =
        headers.get(header::ORIGIN).and_then(|it| it.to_str().ok()).filter(|_| app.public_url.is_none());
    let site = origin.map_or_else(|| site.origin().ascii_serialization(), Into::into);
    let mut rows = vec![["name", "email", "login", "link"].map(String::from).to_vec()];
    let mut members = members::all(&mut app.store.db(), &seat.course).await?;
    members.retain(|member| !member.account.is_active && !member.is_dropped);
    // In batches, so that submissions do not wait behind a large class.
    for batch in members.chunks(100) {
        let mut db = app.store.begin().await?;
        for account in batch.iter().map(|member| member.account.clone()) {
            let link = match links::instructor_may_issue(&mut db, &seat.account.id, &account).await? {
                _ if account.handle().is_empty() => "Signs in through the LMS".into(),
                true => {
                    format!("{site}{}", links::issue(&mut db, &account, Some(&seat.account.id)).await?.path)
                }
                false => "Ask an administrator".into(),
            };
            rows.push(vec![
                account.name,
                account.email.unwrap_or_default(),
                account.login.unwrap_or_default(),
                link,
            ]);
        }
        db.commit().await?;
    }
    Ok(Download { name: "invitations.csv".into(), bytes: sheet::write_csv(rows) })
}
