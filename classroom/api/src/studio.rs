//! An instructor's own exercises and lessons.

use std::fmt;

use serde::{Deserialize, Serialize};
use warpschool_api::{Catalogue, ExerciseEntry, ExerciseView};

use crate::ExerciseVersion;

/// A larger file is uploaded and downloaded, and never edited in the page.
pub const MAX_EDITED_BYTES: usize = 256 << 10;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OwnExercise {
    pub id: String,
    pub title: String,
    pub changed_at: i64,
    /// The latest version's number.
    pub published: Option<u32>,
    /// The draft is not what was last published.
    pub has_changes: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ExerciseTemplate {
    pub id: String,
    pub title: String,
    pub summary: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewExercise {
    pub title: String,
    pub origin: ExerciseOrigin,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum ExerciseOrigin {
    /// A template's id.
    Template(String),
    /// The key of a built-in exercise, or of one in a course where the caller is staff.
    Fork(String),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ExerciseDraft {
    pub exercise: OwnExercise,
    /// Of all its files together.
    pub revision: String,
    pub files: Vec<DraftFile>,
    /// Those that show without building or running anything.
    pub problems: Vec<FileProblem>,
    /// For reading alone: it has no `definition`. Absent where there is a problem.
    pub preview: Option<ExerciseView>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DraftFile {
    pub path: String,
    /// The same for the same bytes.
    pub revision: String,
    pub bytes: usize,
    /// Absent where the file is not text, or is too large to edit.
    pub text: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FileProblem {
    pub file: String,
    pub line: Option<u32>,
    pub message: String,
}

impl fmt::Display for FileProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}: {}", self.file, self.message),
            None if self.file.is_empty() => f.write_str(&self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

/// All are made, or none.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FileEdits {
    pub edits: Vec<FileEdit>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FileEdit {
    pub path: String,
    /// The file's revision that was edited. Absent for a new file.
    pub base: Option<String>,
    pub change: FileChange,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum FileChange {
    Write(String),
    /// To this path.
    Rename(String),
    Delete,
}

/// The draft as the caller last saw it. Should it have changed since, the request is refused.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DraftRevision {
    pub revision: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Validation {
    /// The draft's.
    pub revision: String,
    /// What kept the checks from starting.
    pub problems: Vec<FileProblem>,
    pub checks: Vec<PublishingCheck>,
    /// Where it was to be published, and has been.
    pub version: Option<ExerciseVersion>,
}

impl Validation {
    pub fn holds(&self) -> bool {
        self.problems.is_empty() && self.checks.iter().all(|check| check.problem.is_none())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PublishingCheck {
    pub name: String,
    /// Absent where the check holds.
    pub problem: Option<String>,
    pub file: Option<String>,
}

/// Nothing changes until `edit` is sent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ExerciseSuggestions {
    /// What kept the solution from being measured.
    pub problems: Vec<FileProblem>,
    /// A sentence each.
    pub changes: Vec<String>,
    pub edit: Option<FileEdit>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CourseLesson {
    pub id: String,
    pub revision: u32,
    pub title: String,
    pub markdown: String,
    /// Safe to insert.
    pub html: String,
    pub is_shown: bool,
    pub exercises: Vec<LessonExercise>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LessonExercise {
    pub id: String,
    pub title: String,
    /// Absent until it is published, and then only staff are told of the exercise.
    pub entry: Option<ExerciseEntry>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LessonChange {
    /// The revision that was edited. A new lesson has none.
    #[serde(default)]
    pub base: u32,
    pub title: String,
    #[serde(default)]
    pub markdown: String,
    #[serde(default)]
    pub is_shown: bool,
    /// Ids of the course's own exercises and of built-in ones, in order.
    #[serde(default)]
    pub exercises: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LessonOrder {
    /// The id of each of the course's lessons.
    pub lessons: Vec<String>,
}

/// The lessons that a course shows to its students, for finding the way from one exercise to the next.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CourseCatalogue {
    pub id: String,
    pub title: String,
    pub catalogue: Catalogue,
}
