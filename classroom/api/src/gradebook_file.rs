//! Filling scores into the file that an LMS exported.

use serde::{Deserialize, Serialize};

use crate::SkippedRow;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Lms {
    Canvas,
    /// Also any other table with a column of addresses or logins.
    Moodle,
    Blackboard,
    Brightspace,
}

impl Lms {
    pub fn name(self) -> &'static str {
        match self {
            Self::Canvas => "Canvas",
            Self::Moodle => "Moodle",
            Self::Blackboard => "Blackboard",
            Self::Brightspace => "Brightspace",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct FillOptions {
    /// An assignment that is not named here goes to the column that bears its title.
    pub choices: Vec<ColumnChoice>,
    /// Otherwise missing work leaves the LMS's cell as it is.
    pub missing_as_zero: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ColumnChoice {
    /// Its place in the gradebook, from 0.
    pub assignment: usize,
    /// One of the offered columns. Absent to leave the assignment out.
    pub column: Option<usize>,
}

/// A column of the uploaded file that can take scores.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LmsColumn {
    pub column: usize,
    pub heading: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ColumnMatch {
    /// Its place in the gradebook, from 0.
    pub assignment: usize,
    pub title: String,
    /// Absent where the assignment is left out.
    pub column: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FilledGradebook {
    pub lms: Lms,
    pub file_name: String,
    /// The file to import, to be saved as UTF-8.
    pub csv: String,
    pub offered: Vec<LmsColumn>,
    /// One for each assignment.
    pub matches: Vec<ColumnMatch>,
    pub scores_written: usize,
    /// People in the file who are not in the course.
    pub unmatched_rows: Vec<SkippedRow>,
    /// The course's students who are not in the file.
    pub unmatched_students: Vec<String>,
    /// What to know before importing, a sentence each.
    pub notes: Vec<String>,
}
