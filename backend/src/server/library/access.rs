//! Who may open which exercise. What a caller may not open is not found.

use std::sync::Arc;

use warpschool_classroom_api::{ExerciseKey, ExerciseVersion};

use super::folders::Manifest;
use super::{Opened, versions};
use crate::server::App;
use crate::server::access::{Caller, Seat};
use crate::server::error::Error;
use crate::server::grading::Sight;
use crate::store::{Db, Json, sql};

pub enum Found {
    BuiltIn(Arc<Opened>),
    Version(Box<ExerciseVersion>),
    Draft(Box<Seat>, Manifest),
}

pub fn no_such_exercise() -> Error {
    Error::not_found("There is no such exercise. If it belongs to a course, sign in as one of its members.")
}

pub async fn find(app: &App, caller: &Caller, key: &str) -> Result<Found, Error> {
    if let Some(content) = app.library.built_in.get(key) {
        return Ok(Found::BuiltIn(content.clone()));
    }
    let db = &mut app.store.db();
    if let Some(ExerciseKey::Draft(id)) = ExerciseKey::parse(key) {
        let find = sql!("SELECT course, draft FROM exercises WHERE id = $1 AND course IS NOT NULL", id);
        let (course, Json(manifest)): (String, _) = find.maybe(db).await?.ok_or_else(no_such_exercise)?;
        let seat = Seat::find(db, caller, &course).await?.filter(|seat| seat.role.is_staff());
        return Ok(Found::Draft(seat.ok_or_else(no_such_exercise)?.into(), manifest));
    }
    let version = versions::named(db, key).await?.ok_or_else(no_such_exercise)?;
    if let Some(course) = &version.course {
        let seat = Seat::find(db, caller, course).await?.ok_or_else(no_such_exercise)?;
        if !may_practise(db, &seat, &version).await? {
            return Err(no_such_exercise());
        }
    }
    Ok(Found::Version(version.into()))
}

async fn may_practise(db: &mut Db, seat: &Seat, version: &ExerciseVersion) -> Result<bool, Error> {
    if seat.role.is_staff() {
        return Ok(true);
    }
    let sight = Sight::of(db, seat).await?;
    Ok(sight.shows(&version.key)
        || (!sight.conceals(&version.entry.id) && is_in_shown_lesson(db, version).await?))
}

/// A lesson shows the latest version alone: an earlier one may have been replaced for what it gave away.
async fn is_in_shown_lesson(db: &mut Db, version: &ExerciseVersion) -> anyhow::Result<bool> {
    let find = sql!(
        "SELECT lesson FROM lesson_exercises JOIN lessons ON lessons.id = lesson
         WHERE exercise = $1 AND course = $2 AND is_shown = 1
           AND $3 = (SELECT MAX(number) FROM exercise_versions WHERE exercise = $1)
         LIMIT 1",
        version.entry.id,
        version.course,
        version.number
    );
    Ok(find.maybe::<String>(db).await?.is_some())
}
