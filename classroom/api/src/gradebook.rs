//! Grades, and the views of a whole class.

use serde::{Deserialize, Serialize};
use warpschool_api::Language;

use crate::{Named, Passage};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum GradeState {
    /// Nothing is submitted, and it is not due yet.
    #[default]
    NotDue,
    /// Nothing is submitted, and it is past due. In a total it counts as 0.
    Missing,
    /// A submission that may change it is not graded yet.
    Pending,
    /// The rubric is not filled in yet.
    Unmarked,
    /// It counts neither in the points nor in those possible.
    Excused,
    /// A student's own, before release.
    Withheld,
    Scored,
}

/// Of an item, an assignment or a course.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Grade {
    pub state: GradeState,
    /// Present where it is scored. Where it is pending or unmarked, those so far.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points: Option<f64>,
    pub possible: f64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_late: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_overridden: bool,
}

impl Grade {
    /// Such as "7.5 / 10", or "Missing".
    pub fn text(&self) -> String {
        match self.state {
            GradeState::NotDue => "Not submitted".into(),
            GradeState::Missing => "Missing".into(),
            GradeState::Pending => "Pending".into(),
            GradeState::Unmarked => "Not marked yet".into(),
            GradeState::Excused => "Excused".into(),
            GradeState::Withheld => "Not released yet".into(),
            GradeState::Scored => format!("{} / {}", self.points.unwrap_or(0.0), self.possible),
        }
    }
}

/// The published assignments, by due time, and the students within the caller's reach, by name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Gradebook {
    pub assignments: Vec<GradebookAssignment>,
    pub rows: Vec<GradebookRow>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GradebookAssignment {
    pub id: String,
    pub title: String,
    pub possible: f64,
    pub is_released: bool,
    pub items: Vec<Named>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GradebookRow {
    pub person: Named,
    pub handle: String,
    /// Names.
    pub sections: Vec<String>,
    /// One for each assignment.
    pub assignments: Vec<Grade>,
    /// One for each item of each assignment, in order.
    pub items: Vec<Grade>,
    pub total: Grade,
    pub late_days_left: u32,
}

/// How the class fares on one item.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ItemInsight {
    pub item: Named,
    /// Numbers of students.
    pub passed: u32,
    pub trying: u32,
    pub not_started: u32,
    /// Who has not passed after three submissions, or has no attempt left. The most submissions first.
    pub stuck: Vec<StuckStudent>,
    /// Over all submissions, the commonest first.
    pub faults: Vec<CommonFault>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct StuckStudent {
    pub person: Named,
    pub submissions: u32,
    /// The last one's id, and its kinds of fault.
    pub submission: String,
    pub faults: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CommonFault {
    /// A finding's kind, `wrong-output`, `failed-run`, `budget` or `compile-error`.
    pub kind: String,
    pub place: Option<StarterLine>,
    /// How many met it, and how many still have it in their last submission.
    pub students: u32,
    pub still: u32,
    /// The id of a submission that has it.
    pub example: String,
}

/// The line of the starter that a student's line is, or takes the place of.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct StarterLine {
    pub language: Language,
    pub line: u32,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SimilarPair {
    pub first: SimilarAnswer,
    pub second: SimilarAnswer,
    /// From 0 to 1.
    pub share: f64,
    pub tokens: usize,
    pub passages: Vec<Passage>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SimilarAnswer {
    pub person: Named,
    /// An id.
    pub submission: String,
}

/// What a leaderboard ranks by. Less is better.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "by", rename_all = "kebab-case")]
pub enum Metric {
    /// Summed over the visible cases.
    Counter {
        name: String,
    },
    ModelledTime,
    /// `device` is a GPU's name in the server's capabilities.
    MeasuredTime {
        device: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Leaderboard {
    /// What is ranked, and where a time comes from.
    pub title: String,
    /// The caller's. Only those who chose one are listed.
    pub nickname: Option<String>,
    /// Why the caller sees no rows yet.
    pub note: Option<String>,
    pub rows: Vec<LeaderboardRow>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LeaderboardRow {
    /// From 1. Equal values share one.
    pub rank: u32,
    pub nickname: String,
    pub language: Language,
    pub value: f64,
    /// The value with its unit.
    pub text: String,
    pub is_own: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Nickname {
    /// Absent to leave the course's leaderboards.
    pub nickname: Option<String>,
}
