use serde::{Deserialize, Serialize};

use crate::LessonEntry;

/// A lesson's own page. Its HTML is as safe as an [`ExerciseView`](crate::ExerciseView)'s.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Chapter {
    pub entry: LessonEntry,
    pub text_html: String,
    pub references: Vec<ReferenceFile>,
    /// The id of the exercise whose application stands for the lesson.
    pub application: Option<String>,
    pub speed: Option<LessonSpeed>,
}

/// Rust source of the CPU reference.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ReferenceFile {
    pub name: String,
    pub text: String,
}

/// What a lesson's tuning was worth on one real machine.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LessonSpeed {
    pub gpu: String,
    pub cpu: String,
    pub cpu_threads: u32,
    pub rows: Vec<SpeedRow>,
}

/// Measured times, in seconds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SpeedRow {
    pub name: String,
    /// The `f64` reference.
    pub one_thread: f64,
    pub all_threads: f64,
    /// The kernels alone.
    pub naive: f64,
    pub tuned: f64,
    pub naive_with_transfers: f64,
    pub tuned_with_transfers: f64,
    /// Plain text.
    #[serde(default)]
    pub note: Option<String>,
}
