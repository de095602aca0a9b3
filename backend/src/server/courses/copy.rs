//! Copies a course for the next term: what its staff made, and nothing of its students.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use warpschool_classroom_api::{CourseCopy, CourseEntry, CourseSettings};

use super::sections;
use crate::server::access::{Person, Seat};
use crate::server::error::{Error, Reply};
use crate::server::extract::Body;
use crate::server::{App, grading, library};

const MAX_SHIFT_DAYS: u32 = 3660;

/// Copies a course's sections, exercises, lessons and assignments into a new one, with the dates moved
#[utoipa::path(post, path = "/api/courses/{course}/copies", request_body = CourseCopy, responses((status = 200, body = CourseEntry)))]
pub async fn copy(
    State(app): State<Arc<App>>,
    person: Person,
    seat: Seat,
    Body(CourseCopy { title, shift_days }): Body<CourseCopy>,
) -> Reply<CourseEntry> {
    if shift_days.unsigned_abs() > MAX_SHIFT_DAYS {
        return Err(Error::bad_request(&format!("Dates can move by at most {MAX_SHIFT_DAYS} days.")));
    }
    let mut db = app.store.begin().await?;
    let copy =
        super::found(&mut db, person, &CourseSettings { title, time_zone: seat.time_zone.clone() }).await?;
    for section in sections::all(&mut db, &seat.course).await? {
        sections::insert(&mut db, &copy.id, &section.name).await?;
    }
    let renamed = library::copy(&mut db, &seat.course, &copy.id).await?;
    grading::copy(&mut db, &seat.course, &copy.id, shift_days, &renamed).await?;
    db.commit().await?;
    Ok(Json(copy))
}
