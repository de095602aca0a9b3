//! What a report is worth, and what is said of its faults.

use warpschool_api::{BudgetReport, CaseReport, CaseStatus, Finding, FindingKind, Report, Severity, Verdict};
use warpschool_classroom_rules::faults::{faults, hidden_cases};

use super::*;

/// Cases worth 1, 1 and 2, of which the last is hidden.
fn report(passed: [bool; 3], budgets: &[bool]) -> Report {
    let case = |(passed, points)| CaseReport {
        status: if passed { CaseStatus::Passed } else { CaseStatus::Failed },
        points,
        hidden: points == 2,
        ..CaseReport::default()
    };
    let budget = |&met: &bool| BudgetReport {
        name: String::new(),
        case: String::new(),
        value: 0.0,
        at_least: None,
        at_most: None,
        met,
        line: None,
        message: String::new(),
        advice: None,
    };
    let cases = passed.into_iter().zip([1, 1, 2]).map(case).collect();
    Report { cases, budgets: budgets.iter().map(budget).collect(), ..Report::new(Verdict::Failed, "") }
}

fn points(report: &Report) -> [f64; 3] {
    let Points { correctness, findings, budgets } = Score::of(report).points(Points::default());
    [correctness, findings, budgets]
}

fn finding(kind: FindingKind, line: u32, count: u64) -> Finding {
    Finding { line: Some(line), count, ..Finding::error(kind, "It read 12345.") }
}

#[test]
fn each_kind_of_points_is_earned_by_itself() {
    assert_eq!(points(&report([true; 3], &[])), [6.0, 2.0, 2.0]);
    assert_eq!(points(&report([true; 3], &[true, false, false])), [6.0, 2.0, 0.67]);
    assert_eq!(points(&report([true, true, false], &[true])), [3.0, 1.0, 0.0]);
    let warning = Finding { severity: Severity::Warning, ..finding(FindingKind::Leak, 1, 1) };
    assert_eq!(points(&Report { findings: vec![warning], ..report([true; 3], &[true]) }), [6.0, 0.0, 2.0]);
}

#[test]
fn doing_nothing_is_neither_clean_nor_thrifty() {
    assert_eq!(points(&report([false; 3], &[])), [0.0; 3]);
    assert_eq!(points(&Report::compile_error(Vec::new())), [0.0; 3]);
}

#[test]
fn hidden_cases_tell_only_the_kinds_that_they_add() {
    let with = |findings, passed| Report { findings, ..report(passed, &[]) };
    let visible = with(vec![finding(FindingKind::Race, 3, 5), finding(FindingKind::Leak, 4, 1)], [true; 3]);
    let whole =
        with(vec![finding(FindingKind::Race, 3, 9), finding(FindingKind::Leak, 4, 1)], [true, true, false]);
    let told = hidden_cases(&whole, &visible).unwrap();
    assert_eq!((told.passed, told.total, told.faults), (0, 1, vec!["race".into()]));
}

#[test]
fn a_fault_is_placed_on_the_starter_s_line_however_the_student_moved_it() {
    let starter = "void k() {\n    // Load the tile.\n    sync();\n    // Write the result.\n}\n";
    let source = "// mine\n\nvoid k() {\n  tile[i] = a[i];\n  more();\n  sync();\n  // Write the result.\n  c[i] = 1;\n}\n";
    let place = |line| {
        let report = Report { findings: vec![finding(FindingKind::Race, line, 1)], ..report([true; 3], &[]) };
        faults(&report, Language::Cuda, source, starter).pop_first().unwrap().place.map(|it| it.line)
    };
    assert_eq!([1, 4, 5, 6, 8].map(place), [None, Some(2), Some(2), Some(3), Some(4)]);
}
