//! What went wrong in a report, in a form that can be counted over a class and that holds no case's data.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use warpschool_api::{CaseReport, CaseStatus, FindingKind, Language, Report, Verdict};
use warpschool_classroom_api::{HiddenCases, StarterLine};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fault {
    pub kind: String,
    pub place: Option<StarterLine>,
}

pub fn faults(report: &Report, language: Language, source: &str, starter: &str) -> BTreeSet<Fault> {
    let fault = |kind: &str, line: Option<u32>| Fault {
        kind: kind.into(),
        place: line.and_then(|line| starter_line(language, source, starter, line)),
    };
    let findings = report.findings.iter().map(|finding| fault(finding.kind.id(), finding.line));
    let budgets =
        report.budgets.iter().filter(|budget| !budget.met).map(|budget| fault("budget", budget.line));
    let mut all: BTreeSet<_> = findings.chain(budgets).collect();
    let has_error = report.findings.iter().any(|finding| finding.is_error());
    all.extend(report.cases.iter().filter_map(|case| failure(case, has_error)).map(|kind| fault(kind, None)));
    all.extend((report.verdict == Verdict::CompileError).then(|| fault("compile-error", None)));
    all
}

/// The kind of a case's failure, unless a finding accounts for it.
fn failure(case: &CaseReport, has_finding: bool) -> Option<&'static str> {
    match case.status {
        CaseStatus::Failed if !case.mismatches.is_empty() => Some("wrong-output"),
        CaseStatus::Failed if !has_finding => Some("failed-run"),
        _ => None,
    }
}

/// All that a student is told of hidden cases. `visible` is a run without them.
pub fn hidden_cases(whole: &Report, visible: &Report) -> Option<HiddenCases> {
    let cases: Vec<_> = whole.cases.iter().filter(|case| case.hidden).collect();
    let count = |report: &Report, kind: FindingKind| -> u128 {
        report.findings.iter().filter(|it| it.kind == kind).map(|it| u128::from(it.count)).sum()
    };
    let kinds = whole.findings.iter().map(|finding| finding.kind);
    let mut faults: BTreeSet<_> =
        kinds.filter(|&kind| count(whole, kind) > count(visible, kind)).map(FindingKind::id).collect();
    let has_finding = !faults.is_empty();
    faults.extend(cases.iter().filter_map(|case| failure(case, has_finding)));
    (!cases.is_empty()).then(|| HiddenCases {
        passed: cases.iter().filter(|case| case.status == CaseStatus::Passed).count() as u32,
        total: cases.len() as u32,
        faults: faults.into_iter().map(String::from).collect(),
    })
}

/// A line that the starter has once is itself. Any other is the student's own, and stands for the comment
/// that says what to write, or for whatever else follows the last such line.
fn starter_line(language: Language, source: &str, starter: &str, line: u32) -> Option<StarterLine> {
    let given: Vec<_> = starter.lines().map(str::trim).collect();
    let place_of = |text: &str| {
        let mut places = given.iter().enumerate().filter(|&(_, &own)| own == text).map(|(index, _)| index);
        places.next().filter(|_| places.next().is_none() && text.chars().any(char::is_alphanumeric))
    };
    let written: Vec<_> = source.lines().take(line as usize).map(str::trim).collect();
    let (distance, anchor) =
        written.iter().rev().enumerate().find_map(|(distance, text)| Some((distance, place_of(text)?)))?;
    let is_in_place = distance == 0 || given[anchor].starts_with("//");
    let index = if is_in_place { anchor } else { (anchor + 1).min(given.len() - 1) };
    Some(StarterLine { language, line: index as u32 + 1, text: given[index].chars().take(200).collect() })
}
