//! A course's own exercises and lessons.

mod checks;
mod desk;
pub mod editor;
pub mod exercises;
mod file_list;
mod file_tools;
pub mod lesson_form;
pub mod lessons;
mod preview;
mod purposes;
mod snippets;
mod suggestions;
mod versions;

use warpschool_api::ExerciseEntry;
use warpschool_classroom_api::OwnExercise;

use crate::shell::*;

/// Whether students have the exercise as its author last left it.
fn standing(exercise: &OwnExercise) -> AnyView {
    match (exercise.published, exercise.has_changes) {
        (None, _) => tag(Tone::Plain, "Not published"),
        (Some(number), false) => tag(Tone::Passed, &format!("Version {number}")),
        (Some(number), true) => tag(Tone::Warning, &format!("Changed since version {number}")),
    }
}

fn entry_tags(entry: &ExerciseEntry) -> Vec<AnyView> {
    let words =
        [entry.difficulty.to_string()].into_iter().chain(entry.languages.iter().map(ToString::to_string));
    words.map(|word| tag(Tone::Plain, &word)).collect()
}

/// The name of this author's unsaved edits in the browser's storage. Ask once: they may be signed out later.
fn storage_name(subject: &str) -> String {
    format!("{}/{subject}", untrack(account).unwrap_or_default().id)
}

/// The practice page of an exercise's key, with this course as its way back.
fn practice_link(key: &str) -> String {
    format!("/exercises/{key}?course={}", untrack(course).id)
}
