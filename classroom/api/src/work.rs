//! A signed-in student's practice. The browser reports it, so none of it is a grade.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use warpschool_api::Language;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Draft {
    pub language: Language,
    /// From 1.
    pub revision: u32,
    /// Absent where the answer is the starter.
    pub source: Option<String>,
    pub saved_at: i64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DraftSave {
    pub language: Language,
    /// The revision that was edited, or 0 for none.
    pub base: u32,
    pub source: Option<String>,
    /// The draft that this replaces goes into the history, however new it is.
    #[serde(default)]
    pub keeps_previous: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DraftSaved {
    pub current: Draft,
    /// The draft had changed since `base`, and stays as it was. What was sent is kept in its history.
    pub is_conflict: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Progress {
    pub passed: BTreeSet<Language>,
    /// How many hints are open.
    pub hints: usize,
}

impl Progress {
    /// Tells whether the other had anything new.
    pub fn add(&mut self, other: Self) -> bool {
        let is_new = other.hints > self.hints || !other.passed.is_subset(&self.passed);
        self.hints = self.hints.max(other.hints);
        self.passed.extend(other.passed);
        is_new
    }
}
