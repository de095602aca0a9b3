//! The lessons that an exercise stands among: the built-in ones, or a course's own.

use warpschool_api::{Catalogue, ExerciseView};
use warpschool_classroom_api::CourseCatalogue;

use crate::server;

#[derive(Clone)]
pub struct Trail {
    pub catalogue: Catalogue,
    pub course: Option<Course>,
}

#[derive(Clone)]
pub struct Course {
    pub id: String,
    pub title: String,
}

impl Course {
    pub fn address(&self) -> String {
        format!("courses/{}", self.id)
    }
}

/// `course` is the one from which the page was opened.
pub async fn load(key: &str, course: Option<String>) -> server::Result<(ExerciseView, Trail)> {
    let (exercise, catalogue) = futures::future::try_join(server::exercise(key), server::catalogue()).await?;
    // An instructor's exercise has its course where a built-in one has its lesson.
    let is_built_in = catalogue.exercises().any(|other| other.id == exercise.entry.id);
    let mut trail = Trail { catalogue, course: None };
    if let Some(course) = course.or_else(|| (!is_built_in).then(|| exercise.entry.lesson.clone()))
        && let Ok(CourseCatalogue { id, title, catalogue }) = server::course_catalogue(&course).await
    {
        trail = Trail { catalogue, course: Some(Course { id, title }) };
    }
    Ok((exercise, trail))
}
