//! What being assigned does to an exercise's own routes.

use std::collections::HashSet;

use warpschool_classroom_rules::grade::{Extension, Window};

use super::book::Book;
use super::facts;
use crate::server::access::{Caller, Seat};
use crate::server::error::Error;
use crate::store::{Db, Json, now, sql};

/// What the course's assignments show to one member, and what they keep from them.
#[derive(Default)]
pub struct Sight {
    versions_shown: HashSet<String>,
    exercises_concealed: HashSet<String>,
}

impl Sight {
    pub async fn of(db: &mut Db, seat: &Seat) -> Result<Self, Error> {
        let (book, mut sight) = (Book::own(db, seat).await?, Self::default());
        for (place, assignment) in book.syllabus.assignments.iter().enumerate() {
            let items = assignment.items.iter();
            if book.shows_items(place) {
                sight.versions_shown.extend(items.map(|item| item.version.clone()));
            } else {
                sight.exercises_concealed.extend(items.map(|item| item.exercise.id.clone()));
            }
        }
        Ok(sight)
    }

    /// An assignment that they can open holds this version.
    pub fn shows(&self, version: &str) -> bool {
        self.versions_shown.contains(version)
    }

    /// An assignment that they cannot open yet holds this exercise, so no lesson may show it to them.
    pub fn conceals(&self, exercise: &str) -> bool {
        self.exercises_concealed.contains(exercise)
    }
}

/// From publication until the grades are released and the last extension is over. It holds for visitors too,
/// since a student can sign out, and for all but the staff of a course that assigns it.
pub async fn withholds_explanation(db: &mut Db, caller: &Caller, exercise: &str) -> Result<bool, Error> {
    let find = sql!(
        "SELECT DISTINCT items.course, assignment, is_released FROM exercise_versions
         JOIN items ON version = exercise_versions.id JOIN assignments ON assignments.id = assignment
         JOIN courses ON courses.id = items.course
         WHERE exercise = $1 AND is_published = 1 AND is_archived = 0",
        exercise
    );
    let mut is_withheld = false;
    for (course, assignment, is_released) in find.all::<(String, String, bool)>(db).await? {
        if Seat::find(db, caller, &course).await?.is_some_and(|seat| seat.role.is_staff()) {
            return Ok(false);
        }
        is_withheld = is_withheld || !is_released || now() <= last_close(db, &course, &assignment).await?;
    }
    Ok(is_withheld)
}

async fn last_close(db: &mut Db, course: &str, assignment: &str) -> Result<i64, Error> {
    let syllabus = facts::syllabus(db, course).await?;
    let find = sql!("SELECT terms FROM extensions WHERE assignment = $1", assignment);
    let extensions: Vec<Extension> = find.all(db).await?.into_iter().map(|Json(terms)| terms).collect();
    Ok(Window::new(&syllabus.clock, facts::assignment(&syllabus, assignment)?, &extensions, None).closes)
}
