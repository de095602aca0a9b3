//! Courses, their sections and their people.

mod copy;
pub mod joining;
pub mod members;
pub mod roster;
mod sections;

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use utoipa_axum::routes;
use warpschool_classroom_api::{Course, CourseEntry, CourseSettings, Role, Switch};

use super::access::{Access, Caller, Person, Routes, Seat};
use super::error::{Error, Reply};
use super::extract::Body;
use super::{App, grading, text};
use crate::store::{Db, Word, new_id, now, sql};

pub fn routes(routes: Routes) -> Routes {
    routes
        .route(Access::SignedIn, routes!(list, create))
        .route(Access::SignedIn, routes!(joining::join))
        .route(Access::Member, routes!(course))
        .route(Access::Member, routes!(view_as_student))
        .route(Access::Staff, routes!(members::list))
        .route(Access::Instructor, routes!(change))
        .route(Access::Instructor, routes!(archive))
        .route(Access::Instructor, routes!(copy::copy))
        .route(Access::Instructor, routes!(joining::switch))
        .route(Access::Instructor, routes!(joining::link))
        .route(Access::Instructor, routes!(joining::invitations))
        .route(Access::Instructor, routes!(members::add))
        .route(Access::Instructor, routes!(members::change))
        .route(Access::Instructor, routes!(roster::preview))
        .route(Access::Instructor, routes!(roster::import))
        .route(Access::Instructor, routes!(sections::add))
        .route(Access::Instructor, routes!(sections::rename, sections::remove))
}

/// The caller's courses, the latest first
#[utoipa::path(get, path = "/api/courses", responses((status = 200, body = Vec<CourseEntry>)))]
async fn list(State(app): State<Arc<App>>, Person(account): Person) -> Reply<Vec<CourseEntry>> {
    let find = sql!(
        "SELECT id, title, is_archived, role FROM courses JOIN members ON course = id
         WHERE person = $1 AND is_dropped = 0 ORDER BY is_archived, created_at DESC",
        account.id
    );
    let entry =
        |(id, title, is_archived, Word(role))| CourseEntry { id, title, is_archived, role: Some(role) };
    Ok(Json(find.all(&mut app.store.db()).await?.into_iter().map(entry).collect()))
}

/// Makes a course, with the caller as its instructor
#[utoipa::path(post, path = "/api/courses", request_body = CourseSettings, responses((status = 200, body = CourseEntry)))]
async fn create(
    State(app): State<Arc<App>>,
    person: Person,
    Body(settings): Body<CourseSettings>,
) -> Reply<CourseEntry> {
    let mut db = app.store.begin().await?;
    let course = found(&mut db, person, &settings).await?;
    db.commit().await?;
    Ok(Json(course))
}

pub async fn found(
    db: &mut Db,
    Person(founder): Person,
    settings: &CourseSettings,
) -> Result<CourseEntry, Error> {
    if !founder.may_teach {
        return Err(Error::forbidden("An administrator must first allow you to create courses."));
    }
    let (id, CourseSettings { title, time_zone }) = (new_id(), checked(settings)?);
    let insert = "INSERT INTO courses (id, title, time_zone, created_at) VALUES ($1, $2, $3, $4)";
    sql!(insert, id, title, time_zone, now()).run(db).await?;
    members::enrol(db, &id, &founder.id, Role::Instructor).await?;
    Ok(CourseEntry { id, title, is_archived: false, role: Some(Role::Instructor) })
}

fn checked(settings: &CourseSettings) -> Result<CourseSettings, Error> {
    let typed = text::line("The time zone", &settings.time_zone)?;
    let zone = jiff::tz::TimeZone::get(&typed.replace(' ', "_")).ok();
    // An abbreviation such as EST or CST names several zones, or one that never changes its clocks.
    let name =
        zone.as_ref().and_then(|zone| zone.iana_name()).filter(|name| name.contains('/') || *name == "UTC");
    let unknown = || {
        Error::bad_request(&format!(
            "\"{typed}\" is no time zone. Name one by a city, as in America/Chicago."
        ))
    };
    Ok(CourseSettings {
        title: text::line("The title", &settings.title)?,
        time_zone: name.ok_or_else(unknown)?.into(),
    })
}

/// A course, and the caller's role in it
#[utoipa::path(get, path = "/api/courses/{course}", responses((status = 200, body = Course)))]
async fn course(State(app): State<Arc<App>>, seat: Seat) -> Reply<Course> {
    let db = &mut app.store.db();
    let find = sql!("SELECT title, join_code FROM courses WHERE id = $1", seat.course);
    let (title, join_code): (_, Option<String>) = find.one(db).await?;
    Ok(Json(Course {
        sections: sections::all(db, &seat.course).await?,
        join_code: join_code.filter(|_| seat.role.is_staff()),
        id: seat.course,
        title,
        time_zone: seat.time_zone,
        is_archived: seat.is_archived,
        role: seat.role,
        is_student_view: seat.is_student_view,
    }))
}

/// Changes a course's title and time zone. Deadlines stay at the same instants
#[utoipa::path(put, path = "/api/courses/{course}", request_body = CourseSettings, responses((status = 200)))]
async fn change(State(app): State<Arc<App>>, seat: Seat, Body(settings): Body<CourseSettings>) -> Reply<()> {
    let CourseSettings { title, time_zone } = checked(&settings)?;
    let update =
        sql!("UPDATE courses SET title = $1, time_zone = $2 WHERE id = $3", title, time_zone, seat.course);
    let mut db = app.store.begin().await?;
    update.run(&mut db).await?;
    // Late days end by the course's clock.
    if time_zone != seat.time_zone {
        let text = format!("Changed the time zone from {} to {time_zone}.", seat.time_zone);
        grading::audit::write(&mut db, &seat, None, None, &text).await?;
    }
    Ok(Json(db.commit().await?))
}

/// Archives a course, or brings it back
#[utoipa::path(put, path = "/api/courses/{course}/archived", request_body = Switch, responses((status = 200)))]
async fn archive(State(app): State<Arc<App>>, seat: Seat, Body(Switch { on }): Body<Switch>) -> Reply<()> {
    sql!("UPDATE courses SET is_archived = $1 WHERE id = $2", on, seat.course)
        .run(&mut app.store.db())
        .await?;
    Ok(Json(()))
}

/// Gives this session of a member of staff a student's rights in the course, or its own again
#[utoipa::path(put, path = "/api/courses/{course}/student-view", request_body = Switch, responses((status = 200)))]
async fn view_as_student(
    State(app): State<Arc<App>>,
    caller: Caller,
    seat: Seat,
    Body(Switch { on }): Body<Switch>,
) -> Reply<()> {
    let update = "UPDATE sessions SET student_view = $1 WHERE secret = $2";
    sql!(update, on.then_some(&seat.course), caller.require_session()?).run(&mut app.store.db()).await?;
    Ok(Json(()))
}
