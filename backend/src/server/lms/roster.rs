//! Takes a course's students from the LMS, by the same plan as from a file.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use utoipa::IntoParams;
use warpschool_campus::lti;
use warpschool_classroom_api::{Role, Roster, RosterAction, RosterEntry, RosterPlan, SkippedRow};

use super::entrance::{Context, match_member};
use super::platforms;
use crate::server::App;
use crate::server::access::Seat;
use crate::server::campus::identities::Newcomer;
use crate::server::courses::roster::{self, Plan};
use crate::server::error::{Error, Reply};
use crate::server::extract::Query;
use crate::store::{Db, Word, now, row, sql};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Choices {
    /// Drops the students whom the LMS does not list. Their work is kept.
    #[serde(default)]
    drop_unlisted: bool,
}

/// A student in one of the LMS's courses.
struct Listing {
    row: usize,
    platform: String,
    context: String,
    subject: String,
}

/// All the linked courses' lists, each to its last page.
async fn read(app: &App, course: &str) -> Result<(Roster, Vec<Listing>), Error> {
    let db = &mut app.store.db();
    let contexts =
        sql!("SELECT id, platform, members_url FROM lti_contexts WHERE course = $1 ORDER BY id", course);
    let (mut roster, mut listings, mut rows) = (Roster::default(), Vec::new(), HashMap::new());
    for (context, platform, url) in contexts.all::<(String, String, Option<String>)>(db).await? {
        let url = url.ok_or_else(|| {
            Error::conflict(
                "The LMS offers no roster. Allow its Names and Roles service, then open Warpschool from it.",
            )
        })?;
        let sender = platforms::by_id(db, &platform).await?;
        let members =
            super::services(app, &sender.platform).await?.members(&url).await.map_err(|mut failure| {
                failure.message =
                    format!("The roster could not be read to its end, so nothing has changed. {failure}");
                failure
            })?;
        let mut seen = HashSet::new();
        for member in members {
            let Newcomer { name, email, .. } = Newcomer::new(&platform, &member.user);
            let next = roster.entries.len() + roster.skipped.len() + 1;
            if let Some(reason) = objection(&member) {
                roster.skipped.push(SkippedRow { row: next, text: name, reason: reason.into() });
                continue;
            }
            let lti::Member { user, student_number, .. } = member;
            let row = *rows.entry((platform.clone(), user.subject.clone())).or_insert(next);
            if row == next {
                roster.entries.push(RosterEntry {
                    row,
                    name,
                    email,
                    student_number,
                    ..RosterEntry::default()
                });
            }
            if seen.insert(row) {
                listings.push(Listing {
                    row,
                    platform: platform.clone(),
                    context: context.clone(),
                    subject: user.subject,
                });
            }
        }
    }
    Ok((roster, listings))
}

fn objection(member: &lti::Member) -> Option<&'static str> {
    match member.role {
        _ if member.is_test => Some("This is the LMS's test student."),
        _ if !member.is_active => Some("Not active in the LMS."),
        Some(lti::Role::Student) => None,
        Some(_) => Some("Staff join when they open Warpschool from the LMS."),
        None => Some("Not a student."),
    }
}

/// With the plan come the listings whose scores are to go to someone new, and who that is.
async fn plan(
    db: &mut Db,
    course: &str,
    (file, listings): (Roster, Vec<Listing>),
    choices: &Choices,
) -> Result<(Plan, Vec<(Listing, String)>), Error> {
    let by_pair = |rows: Vec<(String, String, String)>| -> HashMap<_, _> {
        rows.into_iter().map(|(place, subject, person)| ((place, subject), person)).collect()
    };
    let matched = by_pair(
        sql!("SELECT context, subject, person FROM lti_members WHERE course = $1", course).all(db).await?,
    );
    let connected = sql!(
        "SELECT issuer, subject, person FROM identities
         WHERE issuer IN (SELECT platform FROM lti_contexts WHERE course = $1)",
        course
    );
    let connected = by_pair(connected.all(db).await?);
    let matched_with = |it: &Listing| matched.get(&(it.context.clone(), it.subject.clone()));
    let known = listings.iter().filter_map(|it| {
        let person = connected.get(&(it.platform.clone(), it.subject.clone())).or(matched_with(it))?;
        Some((it.row, person.clone()))
    });
    let mut plan = roster::plan(db, course, file, &known.collect(), choices.drop_unlisted).await?;
    let placed = listings.into_iter().filter_map(|it| Some((plan.people.get(&it.row)?.clone(), it)));
    let new: Vec<_> = placed
        .filter(|(person, it)| matched_with(it) != Some(person))
        .map(|(person, it)| (it, person))
        .collect();
    let new_rows: HashSet<_> = new.iter().map(|(it, _)| Some(it.row)).collect();
    for change in &mut plan.shown.changes {
        change.reason = change.reason.replace("the file", "the LMS's list");
        if change.action == RosterAction::Unchanged && new_rows.contains(&change.row) {
            (change.action, change.reason) =
                (RosterAction::Update, "Their scores can now go to the LMS.".into());
        }
    }
    Ok((plan, new))
}

/// What taking the LMS's roster would do
#[utoipa::path(post, path = "/api/courses/{course}/lms/roster/preview", params(Choices), responses((status = 200, body = RosterPlan)))]
pub async fn preview(
    State(app): State<Arc<App>>,
    seat: Seat,
    Query(choices): Query<Choices>,
) -> Reply<RosterPlan> {
    let lists = read(&app, &seat.course).await?;
    Ok(Json(plan(&mut app.store.db(), &seat.course, lists, &choices).await?.0.shown))
}

/// Takes the LMS's roster, and tells what that did
#[utoipa::path(post, path = "/api/courses/{course}/lms/roster", params(Choices), responses((status = 200, body = RosterPlan)))]
pub async fn import(
    State(app): State<Arc<App>>,
    seat: Seat,
    Query(choices): Query<Choices>,
) -> Reply<RosterPlan> {
    let (lists, course) = (read(&app, &seat.course).await?, &seat.course);
    if lists.1.is_empty() {
        return Err(Error::conflict("No LMS lists a student for this course, so nothing has changed."));
    }
    let mut db = app.store.begin().await?;
    let (plan, new) = plan(&mut db, course, lists, &choices).await?;
    roster::apply(&mut db, course, &plan).await?;
    // Most of a first roster are new accounts, which can have no earlier match to undo.
    let fresh: HashSet<_> = plan.new_accounts.iter().map(|account| &account.id).collect();
    let (fresh, others): (Vec<_>, Vec<_>) = new.into_iter().partition(|(_, person)| fresh.contains(person));
    for (it, person) in others {
        let context = Context { id: it.context, course: course.clone() };
        match_member(&mut db, &context, &person, &it.subject, Role::Student).await?;
    }
    let rows = fresh
        .iter()
        .map(|(it, person)| row![it.context, course, person, it.subject, Word(Role::Student), now()]);
    db.insert("lti_members (context, course, person, subject, role, matched_at)", rows.collect()).await?;
    db.commit().await?;
    Ok(Json(plan.shown))
}
