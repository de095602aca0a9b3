//! Assignments, their items and their times. An item is one exercise of an assignment.
//!
//! A time is typed as the course's clock shows it: `2026-11-01T23:59`. One that the clocks skip is refused, and
//! one that they show twice means the later.

use serde::{Deserialize, Serialize};
use warpschool_api::{ExerciseEntry, Language};

use crate::{Grade, Metric};

/// A time, ready to show.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Moment {
    pub at: i64,
    /// As it is typed.
    pub local: String,
    /// Such as "Sun 1 Nov 2026, 23:59 America/New_York (UTC-05:00)".
    pub text: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AssignmentSettings {
    pub title: String,
    /// Plain text.
    #[serde(default)]
    pub instructions: String,
    /// Students see only published assignments.
    pub is_published: bool,
    pub opens: String,
    pub due: String,
    /// The end of late work. Absent where none is taken, as in an exam.
    pub closes: Option<String>,
    #[serde(default)]
    pub rules: AssignmentRules,
    pub items: Vec<ItemSettings>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct AssignmentRules {
    /// Added to the due time, to the end of each late day, and to the closing time.
    pub grace_minutes: u32,
    /// The share of the earned points, in percent, lost for each day begun that no late day covers.
    pub penalty_per_day: f64,
    /// How many of the course's late days a student may spend here.
    pub max_late_days: u32,
    /// For each item.
    pub attempts: Option<u32>,
    pub counts: Counting,
    /// Makes it a timed exam, which a student starts between the opening and the due time.
    pub exam_minutes: Option<u32>,
    pub hidden_feedback: HiddenFeedback,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Counting {
    #[default]
    Best,
    Last,
}

/// What a student learns of hidden cases before release.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum HiddenFeedback {
    Nothing,
    /// Which pass, and the kinds of fault.
    #[default]
    Verdicts,
    /// Those, and the automatic points.
    Points,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ItemSettings {
    /// Absent for a new item.
    pub id: Option<String>,
    /// The key of an exercise or of one of its versions. It is read back as a version's.
    pub exercise: String,
    /// None means all of the exercise's.
    #[serde(default)]
    pub languages: Vec<Language>,
    #[serde(default)]
    pub points: Points,
    #[serde(default)]
    pub rubric: Vec<Criterion>,
    pub leaderboard: Option<Metric>,
}

/// Automatic points, on offer or earned.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Points {
    pub correctness: f64,
    /// For having no finding, not even a warning.
    pub findings: f64,
    pub budgets: f64,
}

impl Default for Points {
    fn default() -> Self {
        Self { correctness: 6.0, findings: 2.0, budgets: 2.0 }
    }
}

impl Points {
    pub fn total(self) -> f64 {
        hundredths(self.correctness + self.findings + self.budgets)
    }
}

/// All points are rounded to two decimals.
pub fn hundredths(points: f64) -> f64 {
    // Adding zero turns the -0 of an empty sum into 0.
    (points * 100.0).round() / 100.0 + 0.0
}

/// A line of a rubric, which a marker gives points for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Criterion {
    /// Empty for a new one.
    #[serde(default)]
    pub id: String,
    pub title: String,
    pub points: f64,
}

/// An assignment as staff edit it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AssignmentSetup {
    pub id: String,
    pub revision: u32,
    pub settings: AssignmentSettings,
    /// One for each of the settings' items.
    pub exercises: Vec<ExerciseEntry>,
    pub is_released: bool,
    /// Sentences, such as that a built-in exercise's solutions are public.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AssignmentChange {
    /// The revision that was edited. Any but the latest is a conflict.
    pub revision: u32,
    pub settings: AssignmentSettings,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    Unpublished,
    Upcoming,
    /// An exam that can be started now.
    Ready,
    Open,
    /// Past the due time, and still taking work.
    Late,
    Closed,
}

impl Phase {
    pub fn takes_work(self) -> bool {
        matches!(self, Self::Open | Self::Late)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Unpublished => "Not published",
            Self::Upcoming => "Not open yet",
            Self::Ready => "Ready to start",
            Self::Open => "Open",
            Self::Late => "Past due",
            Self::Closed => "Closed",
        }
    }
}

/// An assignment as it stands for one person, with their extensions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AssignmentView {
    pub id: String,
    pub title: String,
    /// Empty, like `items`, until it opens or the exam is started.
    pub instructions: String,
    pub phase: Phase,
    pub opens: Moment,
    /// Once an exam is started, the end of this person's time.
    pub due: Moment,
    /// The last moment at which work is taken, grace included.
    pub closes: Moment,
    pub is_extended: bool,
    /// This person's time, for an exam.
    pub exam_minutes: Option<u32>,
    pub started: Option<Moment>,
    /// The rules, a sentence each.
    pub rules: Vec<String>,
    pub is_released: bool,
    pub grade: Grade,
    pub items: Vec<ItemEntry>,
    /// The server's clock, for a countdown.
    pub now: i64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ItemEntry {
    pub id: String,
    /// The key of the exercise's version.
    pub version: String,
    pub title: String,
    pub languages: Vec<Language>,
    pub points: Points,
    pub rubric: Vec<Criterion>,
    pub has_leaderboard: bool,
    pub grade: Grade,
    pub attempts_used: u32,
    /// Absent where there is no limit.
    pub attempts_allowed: Option<u32>,
}

/// One person's assignments, by due time, and their grades.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Coursework {
    pub assignments: Vec<AssignmentView>,
    /// Over the assignments whose points they may see.
    pub total: Grade,
    pub late_days: u32,
    pub late_days_left: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GradingPolicy {
    /// Each student's allowance for the whole course.
    pub late_days: u32,
}

/// It replaces any earlier extension of the same student or section.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ExtensionGrant {
    /// An id. Give this or `section`.
    pub person: Option<String>,
    pub section: Option<String>,
    #[serde(flatten)]
    pub terms: ExtensionTerms,
    #[serde(default)]
    pub reason: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct ExtensionTerms {
    /// Moves the due time by whole days, to the same clock time.
    pub days: u32,
    /// Or to this time. The closing time moves as far.
    pub due: Option<String>,
    /// Of an exam's minutes, from 1 to 10.
    pub time_multiplier: Option<f64>,
    pub extra_attempts: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GrantedExtension {
    pub id: String,
    /// The student's or the section's.
    pub name: String,
    pub grant: ExtensionGrant,
    pub due: Moment,
    pub closes: Moment,
}
