use serde::{Deserialize, Serialize};

use crate::Severity;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    OutOfBounds,
    Race,
    Uninitialized,
    BarrierDivergence,
    Misaligned,
    InvalidPointer,
    UseAfterFree,
    InvalidLaunch,
    InvalidCopy,
    WarpMask,
    EndlessLoop,
    Unsupported,
    /// A failed `assert` or a trap in a kernel.
    Assertion,
    Leak,
}

impl FindingKind {
    /// The spelling in JSON and `exercise.toml`.
    pub fn id(self) -> &'static str {
        match self {
            Self::OutOfBounds => "out-of-bounds",
            Self::Race => "race",
            Self::Uninitialized => "uninitialized",
            Self::BarrierDivergence => "barrier-divergence",
            Self::Misaligned => "misaligned",
            Self::InvalidPointer => "invalid-pointer",
            Self::UseAfterFree => "use-after-free",
            Self::InvalidLaunch => "invalid-launch",
            Self::InvalidCopy => "invalid-copy",
            Self::WarpMask => "warp-mask",
            Self::EndlessLoop => "endless-loop",
            Self::Unsupported => "unsupported",
            Self::Assertion => "assertion",
            Self::Leak => "leak",
        }
    }
}

/// A fault seen while the student's code ran.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Finding {
    pub kind: FindingKind,
    pub severity: Severity,
    /// The student's file that holds `line`.
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The second line of a fault that takes two, such as a race. One in another file is told in `message` alone.
    pub other_line: Option<u32>,
    /// What went wrong. Code stands between backticks; all else is plain text.
    pub message: String,
    /// The usual mend, in the same form.
    pub advice: Option<String>,
    /// How often it happened. The message describes the first time.
    pub count: u64,
}

const CONCEALED: &str = "A hidden case has a finding of kind";

impl Finding {
    pub fn error(kind: FindingKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            severity: Severity::Error,
            file: None,
            line: None,
            other_line: None,
            message: message.into(),
            advice: None,
            count: 1,
        }
    }

    pub fn with_advice(self, advice: impl Into<String>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// A hidden case's finding, with its kind and place alone.
    pub fn concealed(self) -> Self {
        Self { message: format!("{CONCEALED} `{}`.", self.kind.id()), advice: None, count: 1, ..self }
    }

    pub fn is_concealed(&self) -> bool {
        self.message.starts_with(CONCEALED)
    }

    /// Adds this finding to a list, as a repeat where the list has the same fault at the same place.
    pub fn merge_into(self, findings: &mut Vec<Finding>) {
        match findings.iter_mut().find(|known| known.is_repeated_by(&self)) {
            Some(known) => known.count = known.count.saturating_add(self.count),
            None => findings.push(self),
        }
    }

    fn is_repeated_by(&self, other: &Self) -> bool {
        (self.kind, self.severity, &self.file, self.line, self.other_line)
            == (other.kind, other.severity, &other.file, other.line, other.other_line)
            && (self.line.is_some() || self.message == other.message)
    }
}
