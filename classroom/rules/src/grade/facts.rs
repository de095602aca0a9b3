//! All that a grade depends on. Nothing here is worked out from anything else.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use warpschool_api::{ExerciseEntry, Language};
use warpschool_classroom_api::{AssignmentRules, Criterion, Marks, Metric, Points, hundredths};

use crate::clock::Clock;
use crate::score::Score;

/// What holds for the whole class.
#[derive(Debug, Clone)]
pub struct Syllabus {
    pub clock: Clock,
    pub late_days: u32,
    pub assignments: Vec<Assignment>,
}

#[derive(Debug, Clone, Default)]
pub struct Assignment {
    pub id: String,
    pub revision: u32,
    pub title: String,
    pub instructions: String,
    pub is_published: bool,
    pub is_released: bool,
    pub opens: i64,
    pub due: i64,
    pub closes: Option<i64>,
    pub rules: AssignmentRules,
    pub items: Vec<Item>,
}

impl Assignment {
    pub fn possible(&self) -> f64 {
        hundredths(self.items.iter().map(Item::possible).sum())
    }
}

#[derive(Debug, Clone)]
pub struct Item {
    pub id: String,
    pub version: String,
    pub exercise: ExerciseEntry,
    pub terms: ItemTerms,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ItemTerms {
    pub languages: Vec<Language>,
    pub points: Points,
    pub rubric: Vec<Criterion>,
    pub leaderboard: Option<Metric>,
}

impl Item {
    pub fn possible(&self) -> f64 {
        let rubric: f64 = self.terms.rubric.iter().map(|criterion| criterion.points).sum();
        hundredths(self.terms.points.total() + rubric)
    }
}

/// What holds for one student.
#[derive(Debug, Clone, Default)]
pub struct Record {
    /// By assignment: their own, and their sections'.
    pub extensions: HashMap<String, Vec<Extension>>,
    /// By assignment: when they started an exam.
    pub starts: HashMap<String, i64>,
    /// By item, in the order of their numbers.
    pub attempts: HashMap<String, Vec<Attempt>>,
    /// By item.
    pub marks: HashMap<String, Marks>,
}

impl Record {
    pub fn attempts_at(&self, item: &str) -> &[Attempt] {
        self.attempts.get(item).map_or(&[], Vec::as_slice)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Extension {
    pub days: u32,
    pub due: Option<i64>,
    pub time_multiplier: Option<f64>,
    pub extra_attempts: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Attempt {
    pub at: i64,
    pub outcome: Outcome,
    /// It once failed to compile or met a fault of ours. It costs no attempt, whatever a regrade makes of it.
    pub is_free: bool,
    /// An exam's draft, which the server submitted.
    pub is_automatic: bool,
}

impl Attempt {
    pub fn costs_attempt(&self) -> bool {
        !self.is_free && self.outcome.may_score()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    #[default]
    Waiting,
    Scored(Score),
    CompileError,
    OurFault,
}

impl Outcome {
    pub fn may_score(self) -> bool {
        matches!(self, Self::Waiting | Self::Scored(_))
    }

    pub fn is_pass(self) -> bool {
        matches!(self, Self::Scored(score) if score.is_pass())
    }
}
