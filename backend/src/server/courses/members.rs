//! A course's people, one at a time. [`super::roster`] changes many at once.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use warpschool_classroom_api::{Account, Member, MemberChange, NewMember, Role};

use super::sections;
use crate::server::access::Seat;
use crate::server::accounts::{self, account_columns};
use crate::server::error::{Error, Reply};
use crate::server::extract::{Body, Parameters};
use crate::server::{App, grading, text};
use crate::store::{Cursor, Db, Read, Word, sql};

macro_rules! members_where {
    ($condition:literal) => {
        concat!(
            "SELECT ",
            account_columns!(),
            ", role, members.login, lms_id, student_number, is_dropped
             FROM members JOIN people ON people.id = person WHERE ",
            $condition
        )
    };
}

/// Without the sections.
impl Read for Member {
    fn read(row: &mut Cursor) -> anyhow::Result<Self> {
        let (account, Word(role), login, lms_id, student_number, is_dropped) = row.read()?;
        Ok(Self { account, role, sections: Vec::new(), login, lms_id, student_number, is_dropped })
    }
}

pub async fn sections_of(db: &mut Db, course: &str, person: &str) -> anyhow::Result<Vec<String>> {
    let find = "SELECT section FROM member_sections WHERE course = $1 AND person = $2 ORDER BY section";
    sql!(find, course, person).all(db).await
}

pub async fn find(db: &mut Db, course: &str, person: &str) -> Result<Option<Member>, Error> {
    let find = sql!(members_where!("course = $1 AND person = $2"), course, person);
    let Some(member) = find.maybe(db).await? else { return Ok(None) };
    Ok(Some(Member { sections: sections_of(db, course, person).await?, ..member }))
}

/// By name, the dropped too.
pub async fn all(db: &mut Db, course: &str) -> Result<Vec<Member>, Error> {
    let mut members: Vec<Member> = sql!(members_where!("course = $1"), course).all(db).await?;
    let mut sections = HashMap::<String, Vec<String>>::new();
    let find = sql!(
        "SELECT person, section FROM member_sections WHERE course = $1 ORDER BY person, section",
        course
    );
    for (person, section) in find.all(db).await? {
        sections.entry(person).or_default().push(section);
    }
    for member in &mut members {
        member.sections = sections.remove(&member.account.id).unwrap_or_default();
    }
    members.sort_by_cached_key(|member| (member.account.name.to_lowercase(), member.account.id.clone()));
    Ok(members)
}

pub async fn enrol(db: &mut Db, course: &str, person: &str, role: Role) -> Result<(), Error> {
    let insert = "INSERT INTO members (course, person, role) VALUES ($1, $2, $3)
                  ON CONFLICT (course, person) DO UPDATE SET role = $3, is_dropped = 0";
    sql!(insert, course, person, Word(role)).run(db).await?;
    Ok(())
}

async fn set_sections(db: &mut Db, course: &str, person: &str, chosen: &[String]) -> Result<(), Error> {
    let known = sections::all(db, course).await?;
    if !chosen.iter().all(|id| known.iter().any(|section| section.id == *id)) {
        return Err(Error::bad_request("The course has no such section. Reload the page."));
    }
    sql!("DELETE FROM member_sections WHERE course = $1 AND person = $2", course, person).run(db).await?;
    for section in known.iter().filter(|section| chosen.contains(&section.id)) {
        let insert = "INSERT INTO member_sections (course, person, section) VALUES ($1, $2, $3)";
        sql!(insert, course, person, section.id).run(db).await?;
    }
    Ok(())
}

/// The course's people who are within the caller's reach
#[utoipa::path(get, path = "/api/courses/{course}/members", responses((status = 200, body = Vec<Member>)))]
pub async fn list(State(app): State<Arc<App>>, seat: Seat) -> Reply<Vec<Member>> {
    Ok(Json(seat.members(&mut app.store.db()).await?))
}

/// Adds one person, and makes their account if they have none
#[utoipa::path(post, path = "/api/courses/{course}/members", request_body = NewMember, responses((status = 200, body = Account)))]
pub async fn add(State(app): State<Arc<App>>, seat: Seat, Body(new): Body<NewMember>) -> Reply<Account> {
    let handle = text::line("The address or login", &new.handle)?;
    let (email, login) = match handle.contains(['@', ' ']) {
        true => (Some(text::address(&handle)?), None),
        false => (None, Some(handle.to_lowercase())),
    };
    let name = text::line("The name", if new.name.trim().is_empty() { &handle } else { &new.name })?;
    let wanted = Account { name, email, login, ..Account::default() };
    let mut db = app.store.begin().await?;
    let account = match accounts::by_handle(&mut db, wanted.handle()).await? {
        Some(account) => account,
        None => accounts::create(&mut db, wanted).await?,
    };
    if find(&mut db, &seat.course, &account.id).await?.is_some() {
        return Err(Error::conflict(&format!(
            "{handle} is in this course already. Change them in the list."
        )));
    }
    if account.is_self_made && new.role.is_staff() {
        return Err(Error::conflict(&format!(
            "Someone made the account {handle} with a join code, and nobody has checked that the address is theirs. \
             Add it as a student, make sure with the person that it is theirs, and then change its role."
        )));
    }
    enrol(&mut db, &seat.course, &account.id, new.role).await?;
    set_sections(&mut db, &seat.course, &account.id, &new.sections).await?;
    db.commit().await?;
    Ok(Json(account))
}

/// Changes a person's role and sections, drops them, or takes them back
#[utoipa::path(put, path = "/api/courses/{course}/members/{person}", request_body = MemberChange, responses((status = 200)))]
pub async fn change(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
    Body(change): Body<MemberChange>,
) -> Reply<()> {
    let mut db = app.store.begin().await?;
    let update = "UPDATE members SET role = $1, is_dropped = $2 WHERE course = $3 AND person = $4";
    sql!(update, Word(change.role), change.is_dropped, seat.course, &path["person"]).run(&mut db).await?;
    let moved = HashMap::from([(&path["person"], change.sections.as_slice())]);
    grading::keep_extensions(&mut db, &seat.course, &moved).await?;
    set_sections(&mut db, &seat.course, &path["person"], &change.sections).await?;
    let instructors =
        "SELECT COUNT(*) FROM members WHERE course = $1 AND role = 'instructor' AND is_dropped = 0";
    if sql!(instructors, seat.course).one::<u32>(&mut db).await? == 0 {
        return Err(Error::conflict("A course needs an instructor. Add another first."));
    }
    Ok(Json(db.commit().await?))
}
