//! More time or attempts for a student or a section.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use warpschool_classroom_api::{ExtensionGrant, ExtensionTerms, GrantedExtension};
use warpschool_classroom_rules::clock::Clock;
use warpschool_classroom_rules::grade::{Assignment, Extension, Record, Window};

use super::settings::{self, MAX_ATTEMPTS, MAX_DAYS};
use super::{audit, exams, facts, prose, within};
use crate::server::App;
use crate::server::access::Seat;
use crate::server::error::{Error, Reply};
use crate::server::extract::{Body, Parameters};
use crate::store::{Db, Json as Stored, new_id, sql};

/// By name. An assistant gets the sections', and those of students within reach.
async fn all(db: &mut Db, seat: &Seat, assignment: &str) -> Result<Vec<GrantedExtension>, Error> {
    let (syllabus, members) = (facts::syllabus(db, &seat.course).await?, seat.members(db).await?);
    let (clock, assignment) = (&syllabus.clock, facts::assignment(&syllabus, assignment)?);
    let find = sql!(
        "SELECT own.id, COALESCE(people.name, sections.name), person, section, terms, reason,
                (SELECT started_at FROM exam_starts
                 WHERE course = own.course AND person = own.person AND assignment = own.assignment)
         FROM extensions AS own
         LEFT JOIN people ON people.id = person LEFT JOIN sections ON sections.id = section
         WHERE assignment = $1 ORDER BY 2",
        assignment.id
    );
    let granted = |(id, name, person, section, Stored(extension), reason, started)| {
        let Extension { days, due, time_multiplier, extra_attempts } = extension;
        let due = due.map(|at| clock.moment(at).local);
        let terms = ExtensionTerms { days, due, time_multiplier, extra_attempts };
        let window = Window::new(clock, assignment, &[extension], started);
        let grant = ExtensionGrant { person, section, terms, reason };
        GrantedExtension {
            id,
            name,
            grant,
            due: clock.moment(window.due),
            closes: clock.moment(window.closes),
        }
    };
    let is_within_reach = |person: &String| members.iter().any(|member| member.account.id == *person);
    let all = find.all(db).await?.into_iter().map(granted);
    Ok(all.filter(|it| it.grant.person.as_ref().is_none_or(is_within_reach)).collect())
}

/// An assignment's extensions
#[utoipa::path(get, path = "/api/courses/{course}/assignments/{assignment}/extensions", responses((status = 200, body = Vec<GrantedExtension>)))]
pub async fn list_extensions(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
) -> Reply<Vec<GrantedExtension>> {
    Ok(Json(all(&mut app.store.db(), &seat, &path["assignment"]).await?))
}

/// Grants an extension, or replaces one. It may come after the fact
#[utoipa::path(post, path = "/api/courses/{course}/assignments/{assignment}/extensions", request_body = ExtensionGrant, responses((status = 200, body = Vec<GrantedExtension>)))]
pub async fn grant_extension(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
    Body(ExtensionGrant { person, section, terms, reason }): Body<ExtensionGrant>,
) -> Reply<Vec<GrantedExtension>> {
    let mut db = app.store.begin().await?;
    let syllabus = facts::syllabus(&mut db, &seat.course).await?;
    let (clock, assignment) = (&syllabus.clock, facts::assignment(&syllabus, &path["assignment"])?);
    let due = terms.due.filter(|due| !due.trim().is_empty());
    let extension = Extension {
        days: within("The number of days", terms.days, 0, MAX_DAYS)?,
        due: due.map(|due| settings::time(clock, "The new due time", &due)).transpose()?,
        time_multiplier: terms
            .time_multiplier
            .map(|it| within("The time multiplier", it, 1.0, 10.0))
            .transpose()?,
        extra_attempts: within("The number of extra attempts", terms.extra_attempts, 0, MAX_ATTEMPTS)?,
    };
    if extension.due.is_some_and(|due| due < assignment.due) {
        return Err(Error::bad_request("The new due time is before the assignment's own."));
    }
    if extension == Extension::default() {
        return Err(Error::bad_request("Give days, a new due time, a time multiplier or extra attempts."));
    }
    let target = match (&person, &section) {
        (Some(id), None) => {
            sql!("SELECT person FROM members WHERE course = $1 AND person = $2", seat.course, id)
        }
        (None, Some(id)) => sql!("SELECT id FROM sections WHERE course = $1 AND id = $2", seat.course, id),
        _ => return Err(Error::bad_request("Choose either a student or a section.")),
    };
    if target.maybe::<String>(&mut db).await?.is_none() {
        return Err(Error::bad_request("The course has no such student or section."));
    }
    if let Some(person) = &person {
        let record = facts::record(&mut db, &seat.course, person).await?;
        if comes_too_late(clock, assignment, &record, extension) {
            return Err(Error::conflict(
                "This student has started the exam, and their minutes end before it is due, so a later due time \
                 would give them nothing. Raise their time multiplier instead.",
            ));
        }
    }
    let earlier = "DELETE FROM extensions WHERE assignment = $1 AND (person = $2 OR section = $3)";
    sql!(earlier, assignment.id, person, section).run(&mut db).await?;
    let (id, reason) = (new_id(), prose("The reason", &reason)?);
    let add = "INSERT INTO extensions (id, course, assignment, person, section, terms, reason)
               VALUES ($1, $2, $3, $4, $5, $6, $7)";
    sql!(add, id, seat.course, assignment.id, person, section, Stored(extension), reason)
        .run(&mut db)
        .await?;
    let all = note_change(&mut db, &seat, &assignment.id, &id, "Granted").await?;
    db.commit().await?;
    Ok(Json(all))
}

/// It would give the student more time, but that they have started the exam.
fn comes_too_late(clock: &Clock, assignment: &Assignment, record: &Record, new: Extension) -> bool {
    let held = record.extensions.get(&assignment.id).cloned().unwrap_or_default();
    let mut with_new = held.clone();
    with_new.push(new);
    let gives_time = |started: Option<i64>| {
        Window::new(clock, assignment, &with_new, started).due
            > Window::new(clock, assignment, &held, started).due
    };
    gives_time(None) && !gives_time(record.starts.get(&assignment.id).copied())
}

/// Takes an extension back. Work that it let in stays, and is late
#[utoipa::path(delete, path = "/api/courses/{course}/extensions/{extension}", responses((status = 200)))]
pub async fn revoke_extension(State(app): State<Arc<App>>, seat: Seat, path: Parameters) -> Reply<()> {
    let (mut db, id) = (app.store.begin().await?, &path["extension"]);
    if let Some(assignment) =
        sql!("SELECT assignment FROM extensions WHERE id = $1", id).maybe::<String>(&mut db).await?
    {
        note_change(&mut db, &seat, &assignment, id, "Took back").await?;
        sql!("DELETE FROM extensions WHERE id = $1", id).run(&mut db).await?;
    }
    Ok(Json(db.commit().await?))
}

/// For when people are about to get these sections, by person. Whoever leaves a section keeps, as their own, its
/// extension of each assignment that they have worked on: or work that was on time would turn late.
pub async fn keep_extensions(
    db: &mut Db,
    course: &str,
    sections: &HashMap<&str, &[String]>,
) -> anyhow::Result<()> {
    let find = sql!(
        "SELECT own.person, own.section, name, assignment, terms FROM member_sections AS own
         JOIN extensions ON extensions.section = own.section JOIN sections ON sections.id = own.section
         WHERE own.course = $1",
        course
    );
    let held: Vec<(String, String, String, String, Stored<Extension>)> = find.all(db).await?;
    for (person, section, name, assignment, Stored(lost)) in held {
        if sections.get(person.as_str()).is_none_or(|new| new.contains(&section)) {
            continue;
        }
        let work = sql!(
            "SELECT person FROM submissions JOIN items ON items.id = item
             WHERE submissions.course = $1 AND person = $2 AND assignment = $3
             UNION SELECT person FROM exam_starts WHERE course = $1 AND person = $2 AND assignment = $3",
            course,
            person,
            assignment
        );
        if work.maybe::<String>(db).await?.is_none() {
            continue;
        }
        let own = sql!(
            "SELECT terms, reason FROM extensions WHERE assignment = $1 AND person = $2",
            assignment,
            person
        );
        let own = own.maybe::<(Stored<Extension>, String)>(db).await?;
        let (own, reason) = own.map(|(Stored(own), reason)| (own, reason)).unwrap_or_default();
        let kept = Extension {
            days: own.days.max(lost.days),
            due: own.due.max(lost.due),
            time_multiplier: own.time_multiplier.into_iter().chain(lost.time_multiplier).reduce(f64::max),
            extra_attempts: own.extra_attempts.max(lost.extra_attempts),
        };
        if kept != own {
            let reason = format!("{reason}\nKept on leaving the section \"{name}\".");
            let save = "INSERT INTO extensions (id, course, assignment, person, terms, reason) VALUES ($1, $2, $3, $4, $5, $6)
                        ON CONFLICT (assignment, person) DO UPDATE SET terms = $5, reason = $6";
            sql!(save, new_id(), course, assignment, person, Stored(kept), reason.trim_start())
                .run(db)
                .await?;
        }
    }
    Ok(())
}

/// Follows up an extension that comes or goes, and gives all the assignment's.
async fn note_change(
    db: &mut Db,
    seat: &Seat,
    assignment: &str,
    id: &str,
    verb: &str,
) -> Result<Vec<GrantedExtension>, Error> {
    let all = all(db, seat, assignment).await?;
    exams::look_again(db, assignment).await?;
    let title: String = sql!("SELECT title FROM assignments WHERE id = $1", assignment).one(db).await?;
    if let Some(GrantedExtension { name, grant, due, .. }) = all.iter().find(|it| it.id == id) {
        let mut text = format!("{verb} an extension of \"{title}\" for {name}: due {}", due.text);
        text.extend(grant.terms.time_multiplier.map(|factor| format!(", {factor} times the minutes")));
        text.extend(
            (grant.terms.extra_attempts > 0).then(|| format!(", attempts +{}", grant.terms.extra_attempts)),
        );
        let text = format!("{text}. {}", grant.reason);
        audit::write(db, seat, Some(assignment), grant.person.as_deref(), text.trim_end()).await?;
    }
    Ok(all)
}
