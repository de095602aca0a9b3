use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{ApplicationView, Language};

/// Every lesson, in the order of study.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Catalogue {
    pub lessons: Vec<LessonEntry>,
}

impl Catalogue {
    pub fn exercises(&self) -> impl Iterator<Item = &ExerciseEntry> {
        self.lessons.iter().flat_map(|lesson| &lesson.exercises)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LessonEntry {
    pub id: String,
    pub title: String,
    /// Plain text.
    pub summary: String,
    pub exercises: Vec<ExerciseEntry>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ExerciseEntry {
    pub id: String,
    /// The lesson's id.
    pub lesson: String,
    pub title: String,
    /// What it teaches, in a few words of plain text.
    pub idea: String,
    pub kind: ExerciseKind,
    pub difficulty: Difficulty,
    /// The ids of exercises to do first.
    pub prerequisites: Vec<String>,
    pub languages: Vec<Language>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum ExerciseKind {
    /// The student writes kernels, and the exercise launches them.
    #[default]
    Kernel,
    /// Like `Kernel`, but the starter is whole and has a fault.
    FindTheBug,
    /// The student writes CUDA host code too. Only the server and the command line can run it.
    Program,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Difficulty {
    Easy,
    #[default]
    Medium,
    Hard,
}

impl fmt::Display for Difficulty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Easy => "Easy",
            Self::Medium => "Medium",
            Self::Hard => "Hard",
        })
    }
}

/// What anyone may see of an exercise: no solution and no hidden case.
///
/// The HTML is safe to insert. It comes from Markdown whose raw HTML stays text, with maths as MathML and
/// figures as `<figure>` with inline SVG drawn in `currentColor`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ExerciseView {
    pub entry: ExerciseEntry,
    pub statement_markdown: String,
    pub statement_html: String,
    /// From the gentlest to the plainest.
    pub hints_html: Vec<String>,
    /// To be shown after passing.
    pub explanation_html: Option<String>,
    pub starters: BTreeMap<Language, String>,
    #[serde(default)]
    pub sweeps: Vec<crate::SweepView>,
    /// `exercise.toml` and the host script by file name, from which the judge loads the visible cases.
    pub definition: BTreeMap<String, String>,
    /// Its cases have pictures.
    #[serde(default)]
    pub has_pictures: bool,
    #[serde(default)]
    pub application: Option<ApplicationView>,
}
