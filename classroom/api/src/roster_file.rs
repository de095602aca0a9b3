//! A class list, as read from a file or from pasted text.

use serde::{Deserialize, Serialize};

/// Which column holds what. Columns count from 0.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct RosterColumns {
    /// "Given Family" or "Family, Given".
    pub name: Option<usize>,
    pub given_name: Option<usize>,
    pub family_name: Option<usize>,
    pub email: Option<usize>,
    pub login: Option<usize>,
    /// The LMS's own key for a person, such as Canvas's `ID`.
    pub lms_id: Option<usize>,
    pub student_number: Option<usize>,
    pub section: Option<usize>,
}

/// One student, who has an address, a login or both.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RosterEntry {
    /// Counts from 1, as a spreadsheet does.
    pub row: usize,
    /// "Given Family". Empty where the file gives none.
    pub name: String,
    /// In lower case.
    pub email: Option<String>,
    pub login: Option<String>,
    pub lms_id: Option<String>,
    pub student_number: Option<String>,
    pub sections: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SkippedRow {
    pub row: usize,
    /// The start of what the row holds.
    pub text: String,
    pub reason: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Roster {
    /// One for each column. Pasted addresses have no columns.
    pub headings: Vec<String>,
    /// The first few rows, to choose columns by.
    pub sample: Vec<Vec<String>>,
    pub columns: RosterColumns,
    pub entries: Vec<RosterEntry>,
    pub skipped: Vec<SkippedRow>,
}
