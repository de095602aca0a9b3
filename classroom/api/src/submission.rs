//! Submitting an answer, and what comes of it.

use serde::{Deserialize, Serialize};
use warpschool_api::{Language, Report};

use crate::{AssignmentView, ItemEntry, LineComment, Marks, Moment, Points, RegradeRequest};

/// One person's work on one item.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ItemWork {
    pub person: Named,
    pub assignment: AssignmentView,
    pub item: ItemEntry,
    /// How the grade came about, a sentence each.
    pub explanation: Vec<String>,
    /// Why a submission would be refused now.
    pub refusal: Option<String>,
    /// What submitting now would cost, if it would be late.
    pub late_cost: Option<LateCost>,
    /// The newest first.
    pub submissions: Vec<SubmissionEntry>,
    /// An exam's last saved answer.
    pub draft: Option<ExamAnswer>,
    /// For a student, absent until release.
    pub marks: Option<Marks>,
    pub requests: Vec<RegradeRequest>,
    pub may_request_regrade: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Named {
    pub id: String,
    pub name: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LateCost {
    pub days_late: u32,
    /// In a sentence or two.
    pub text: String,
}

/// Saved as the student types. When the time is up, the server submits it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ExamAnswer {
    pub language: Language,
    pub source: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewSubmission {
    /// Up to 100 characters, new for each submission. Sending it again gives the same receipt.
    pub key: String,
    pub language: Language,
    pub source: String,
    /// The lateness that the student agreed to, 0 for none. Any more is a conflict. Absent agrees to any.
    pub accepts_days_late: Option<u32>,
}

/// Proof that an answer is stored. It never changes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Receipt {
    /// The submission's.
    pub id: String,
    /// Among this person's submissions to the item, from 1.
    pub number: u32,
    pub submitted: Moment,
    pub language: Language,
    /// Of the source, in hexadecimal.
    pub sha256: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum SubmissionState {
    Queued,
    Running,
    Passed,
    Failed,
    /// The visible cases pass, and the hidden ones tell nothing before release.
    Graded,
    CompileError,
    /// It could not be graded. Staff can try again.
    OurFault,
}

impl SubmissionState {
    pub fn is_waiting(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Queued => "Queued",
            Self::Running => "Grading",
            Self::Passed => "Passed",
            Self::Failed => "Failed",
            Self::Graded => "Graded",
            Self::CompileError => "Does not compile",
            Self::OurFault => "Not graded: our fault",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SubmissionEntry {
    pub receipt: Receipt,
    pub state: SubmissionState,
    /// The automatic points before any penalty. Absent until graded, and where they are withheld.
    pub points: Option<Points>,
    /// It is the one that the grade comes from. False where points are withheld.
    pub counts: bool,
    pub costs_attempt: bool,
    /// The server submitted it, when an exam's time was up.
    pub is_automatic: bool,
    /// Absent where it was on time.
    pub late: Option<LateCost>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SubmissionStatus {
    pub state: SubmissionState,
    /// While queued: about how far from the front, from 1.
    pub position: Option<u32>,
    /// Code stands between backticks.
    pub summary: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Submission {
    pub entry: SubmissionEntry,
    pub person: Named,
    /// Ids.
    pub assignment: String,
    pub item: String,
    /// The key of the version that grades it.
    pub version: String,
    pub source: String,
    /// Of all that the caller may know. Code stands between backticks.
    pub summary: String,
    /// A student's has the visible cases alone. Staff's has the hidden ones too, in full.
    pub report: Option<Report>,
    /// Absent where there are none, or they are withheld.
    pub hidden: Option<HiddenCases>,
    /// For a student, empty until release.
    pub comments: Vec<LineComment>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HiddenCases {
    pub passed: u32,
    pub total: u32,
    /// Kinds of finding, `wrong-output`, and `failed-run` for all else.
    pub faults: Vec<String>,
}

/// A submission judged again from what was stored. It changes nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GradeReplay {
    /// The score is the stored one.
    pub is_same: bool,
    pub report: Report,
    /// The release and the compiler that gave the stored score.
    pub graded_with: String,
}
