//! What staff add to the automatic points, and regrades.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Grade, Moment, Named, SubmissionState};

/// Of one person on one item. They outlast new submissions and regrades.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Marks {
    /// From 1, or 0 where there are none yet. Send the one that was edited: any but the latest is a conflict.
    pub revision: u32,
    /// Points by criterion's id. An absent one is not marked yet.
    pub rubric: BTreeMap<String, f64>,
    pub comment: String,
    /// Takes the place of all the item's points, and of the late penalty.
    pub override_points: Option<f64>,
    /// An override needs one.
    pub reason: String,
    pub is_excused: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewLineComment {
    /// From 1.
    pub line: u32,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LineComment {
    pub id: String,
    pub line: u32,
    pub text: String,
    /// A name.
    pub author: String,
    pub written: Moment,
}

/// A regrade request's text, or its answer's.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Remark {
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RegradeRequest {
    pub id: String,
    pub person: Named,
    /// An id.
    pub item: String,
    /// The assignment's and the exercise's.
    pub title: String,
    pub text: String,
    pub asked: Moment,
    /// Absent while it is open.
    pub answer: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AuditEntry {
    pub when: Moment,
    /// Names.
    pub actor: String,
    pub student: Option<String>,
    pub text: String,
}

/// The newest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AuditLog {
    pub entries: Vec<AuditEntry>,
    /// Ask with this as `before` for older entries.
    pub older: Option<i64>,
}

/// The students of one item, for marking.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MarkingList {
    pub assignment: Named,
    pub title: String,
    pub version: String,
    pub rows: Vec<MarkingRow>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MarkingRow {
    pub person: Named,
    pub grade: Grade,
    pub submissions: u32,
    /// The id of the one that counts, or else of the last.
    pub submission: Option<String>,
    pub state: Option<SubmissionState>,
    pub has_open_request: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Retried {
    /// How many went back into the queue.
    pub submissions: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewRegrade {
    /// The key of a version of the item's exercise, or the exercise's for its latest.
    pub exercise: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum RegradeState {
    Running,
    /// It can be applied.
    Ready,
    Applied,
    Undone,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Regrade {
    pub id: String,
    /// An id.
    pub item: String,
    /// Keys of versions.
    pub old_version: String,
    pub new_version: String,
    pub state: RegradeState,
    pub asked: Moment,
    /// Numbers of submissions.
    pub done: u32,
    pub total: u32,
    pub our_faults: u32,
    /// Every student with a submission, those whose points change first. Empty in a list of regrades.
    pub rows: Vec<RegradeRow>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RegradeRow {
    pub person: Named,
    pub old: Grade,
    pub new: Grade,
}
