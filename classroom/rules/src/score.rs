//! What a report is worth.

use serde::{Deserialize, Serialize};
use warpschool_api::{CaseStatus, Diagnostic, FindingKind, Report};
use warpschool_classroom_api::{Points, hundredths};

/// The share earned, from 0 to 1, of each kind of points. So points can change with no regrade.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub correctness: f64,
    pub findings: f64,
    pub budgets: f64,
}

impl Score {
    pub const FULL: Self = Self { correctness: 1.0, findings: 1.0, budgets: 1.0 };

    /// A kernel that does nothing is clean and thrifty, so those points depend on right output.
    pub fn of(report: &Report) -> Self {
        let is_right = report.has_right_output();
        let worth = |only_passed: bool| -> f64 {
            let cases = report.cases.iter().filter(|case| !only_passed || case.status == CaseStatus::Passed);
            cases.map(|case| f64::from(case.points)).sum()
        };
        let share =
            |part: f64, whole: f64| if whole > 0.0 { part / whole + 0.0 } else { f64::from(is_right) };
        let correctness = share(worth(true), worth(false));
        let met = report.budgets.iter().filter(|budget| budget.met).count();
        Self {
            correctness,
            findings: if report.findings.is_empty() { correctness } else { 0.0 },
            budgets: if is_right { share(met as f64, report.budgets.len() as f64) } else { 0.0 },
        }
    }

    pub fn points(self, on_offer: Points) -> Points {
        Points {
            correctness: hundredths(self.correctness * on_offer.correctness),
            findings: hundredths(self.findings * on_offer.findings),
            budgets: hundredths(self.budgets * on_offer.budgets),
        }
    }

    /// Every case passes, within every budget.
    pub fn is_pass(self) -> bool {
        self.budgets == 1.0
    }
}

/// The simulator lacks something that the code uses, so the report earns no score, not even zero. What only a
/// hidden case reaches fails that case.
pub fn is_unsupported(report: &Report) -> bool {
    let mut shown = report.findings.iter().filter(|it| !it.is_concealed());
    shown.any(|it| it.is_error() && it.kind == FindingKind::Unsupported)
}

/// The complaint that a busy machine held the compiler up, which earns no score either.
pub fn overload(report: &Report) -> Option<&Diagnostic> {
    let mut unplaced = report.diagnostics.iter().filter(|it| it.span.is_none());
    unplaced.find(|it| it.message.contains("The server may be overloaded"))
}
