//! Exercises as a course holds them.

use std::fmt;

use serde::{Deserialize, Serialize};
use warpschool_api::ExerciseEntry;

/// What `/exercises/KEY` names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExerciseKey<'a> {
    /// `ID`: a built-in exercise, or the latest version of an instructor's.
    Latest(&'a str),
    /// `ID@3`
    Version(&'a str, u32),
    /// `ID@draft`
    Draft(&'a str),
}

impl<'a> ExerciseKey<'a> {
    pub fn parse(key: &'a str) -> Option<Self> {
        match key.split_once('@') {
            None => Some(Self::Latest(key)),
            Some((id, "draft")) => Some(Self::Draft(id)),
            Some((id, number)) => Some(Self::Version(id, number.parse().ok()?)),
        }
    }
}

impl fmt::Display for ExerciseKey<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Latest(id) => f.write_str(id),
            Self::Version(id, number) => write!(f, "{id}@{number}"),
            Self::Draft(id) => write!(f, "{id}@draft"),
        }
    }
}

/// The id that all keys of one exercise share.
pub fn exercise_of(key: &str) -> &str {
    key.split_once('@').map_or(key, |(id, _)| id)
}

/// An exercise's files as they were at one time. It never changes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ExerciseVersion {
    /// `ID@NUMBER`
    pub key: String,
    /// From 1.
    pub number: u32,
    pub entry: ExerciseEntry,
    /// Absent for a built-in exercise.
    pub course: Option<String>,
    pub published_at: i64,
}

/// An exercise that a course can put in an assignment or a lesson.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Assignable {
    pub key: String,
    pub entry: ExerciseEntry,
    /// The title of a built-in exercise's lesson, or "This course".
    pub group: String,
    /// The latest version's. Absent for a built-in exercise.
    pub number: Option<u32>,
}
