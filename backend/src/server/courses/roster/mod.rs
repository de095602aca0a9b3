//! Imports a class list, all at once or not at all.

mod plan;

use std::collections::HashMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use utoipa::IntoParams;
use warpschool_classroom_api::{Account, Role, Roster, RosterColumns, RosterPlan};
use warpschool_classroom_rules::roster;

pub use self::plan::Plan;
use super::{members, sections};
use crate::server::access::Seat;
use crate::server::accounts::account_columns;
use crate::server::error::{Error, Reply};
use crate::server::extract::{Query, Upload};
use crate::server::{App, grading};
use crate::store::{Db, Word, now, row, sql};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Choices {
    /// `RosterColumns` as JSON, in place of those that the headings suggest.
    columns: Option<String>,
    /// Drops the students whom the file does not list. Their work is kept.
    #[serde(default)]
    drop_unlisted: bool,
}

/// What importing a roster would do. The body is the file, or pasted text
#[utoipa::path(
    post,
    path = "/api/courses/{course}/roster/preview",
    params(Choices),
    request_body(content = Vec<u8>, content_type = "application/octet-stream"),
    responses((status = 200, body = RosterPlan))
)]
pub async fn preview(
    State(app): State<Arc<App>>,
    seat: Seat,
    Query(choices): Query<Choices>,
    file: Upload,
) -> Reply<RosterPlan> {
    let file = read(file, &choices).await?;
    Ok(Json(
        plan(&mut app.store.db(), &seat.course, file, &HashMap::new(), choices.drop_unlisted).await?.shown,
    ))
}

/// Imports a roster, and tells what that did
#[utoipa::path(
    post,
    path = "/api/courses/{course}/roster",
    params(Choices),
    request_body(content = Vec<u8>, content_type = "application/octet-stream"),
    responses((status = 200, body = RosterPlan))
)]
pub async fn import(
    State(app): State<Arc<App>>,
    seat: Seat,
    Query(choices): Query<Choices>,
    file: Upload,
) -> Reply<RosterPlan> {
    let file = read(file, &choices).await?;
    if file.entries.is_empty() {
        return Err(Error::bad_request("The file lists nobody. Choose the column of addresses or logins."));
    }
    let mut db = app.store.begin().await?;
    let plan = plan(&mut db, &seat.course, file, &HashMap::new(), choices.drop_unlisted).await?;
    apply(&mut db, &seat.course, &plan).await?;
    db.commit().await?;
    Ok(Json(plan.shown))
}

async fn read(Upload(bytes): Upload, choices: &Choices) -> Result<Roster, Error> {
    let columns = choices.columns.as_deref().map(serde_json::from_str::<RosterColumns>).transpose();
    let columns =
        columns.map_err(|error| Error::bad_request(&format!("`columns` cannot be read: {error}.")))?;
    let read = tokio::task::spawn_blocking(move || roster::read(&bytes, columns.as_ref())).await;
    read.map_err(anyhow::Error::from)?.map_err(|error| Error::bad_request(&error.to_string()))
}

/// `known` has the ids of the people whom rows are already known to mean.
pub async fn plan(
    db: &mut Db,
    course: &str,
    file: Roster,
    known: &HashMap<usize, String>,
    drops: bool,
) -> Result<Plan, Error> {
    let accounts: Vec<Account> = sql!(concat!("SELECT ", account_columns!(), " FROM people")).all(db).await?;
    let (members, sections) = (members::all(db, course).await?, sections::all(db, course).await?);
    let plan = Plan::new(file, known, &accounts, &members, &sections, drops);
    if sections.len() + plan.sections.len() > sections::MAX_SECTIONS {
        let limit = sections::MAX_SECTIONS;
        return Err(Error::bad_request(&format!(
            "A course has at most {limit} sections. Is the right column chosen for them?"
        )));
    }
    Ok(plan)
}

pub async fn apply(db: &mut Db, course: &str, plan: &Plan) -> Result<(), Error> {
    db.insert(
        "sections (id, course, name)",
        plan.sections.iter().map(|it| row![it.id, course, it.name]).collect(),
    )
    .await?;
    let people = plan.new_accounts.iter().map(|it| row![it.id, it.name, it.email, it.login, now()]);
    db.insert("people (id, name, email, login, created_at)", people.collect()).await?;
    for it in &plan.completed_accounts {
        let update = "UPDATE people SET name = $1, email = $2, login = $3 WHERE id = $4";
        sql!(update, it.name, it.email, it.login, it.id).run(db).await?;
    }
    let members = plan.new_members.iter();
    let members = members
        .map(|it| row![course, it.account.id, Word(Role::Student), it.login, it.lms_id, it.student_number]);
    db.insert("members (course, person, role, login, lms_id, student_number)", members.collect()).await?;
    let moved: HashMap<_, _> =
        plan.changed_members.iter().map(|it| (it.account.id.as_str(), it.sections.as_slice())).collect();
    grading::keep_extensions(db, course, &moved).await?;
    for it in &plan.changed_members {
        let update = "UPDATE members SET login = $1, lms_id = $2, student_number = $3, is_dropped = $4
                      WHERE course = $5 AND person = $6";
        sql!(update, it.login, it.lms_id, it.student_number, it.is_dropped, course, it.account.id)
            .run(db)
            .await?;
        sql!("DELETE FROM member_sections WHERE course = $1 AND person = $2", course, it.account.id)
            .run(db)
            .await?;
    }
    let placed = plan.new_members.iter().chain(&plan.changed_members);
    let places = placed.flat_map(|it| it.sections.iter().map(|section| row![course, it.account.id, section]));
    let places = places.collect();
    Ok(db.insert("member_sections (course, person, section)", places).await?)
}
