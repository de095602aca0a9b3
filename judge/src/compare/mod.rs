//! Turns what a device did into a verdict.

pub(crate) mod budget;
pub(crate) mod buffer;
pub(crate) mod residual;

use std::borrow::Cow;

use warpschool_api::{
    BudgetReport, CaseReport, CaseStatus, DeviceInfo, DeviceKind, Language, Report, Severity, TimeSource,
    Timing, Verdict,
};

use crate::exercise::evaluate::Evaluator;
use crate::exercise::format::Comparator;
use crate::prepare::PreparedCase;
use crate::{CasePlan, CaseRun, DeviceError, Execution, ExerciseError, Prepared, Role};
use residual::Unmeasured;

pub(crate) const NOT_ON_DEVICE: &str = "The results are right, but no kernel computed them. \
    The host code may allocate, copy and launch; the arithmetic must happen on the device.";

pub fn compare(prepared: &Prepared, language: Language, execution: &Execution) -> Report {
    if let Some(DeviceError::Rejected(diagnostics)) = &execution.error {
        let mut report = Report::compile_error(diagnostics.clone());
        if let [only] = &diagnostics[..] {
            report.summary.clone_from(&only.message);
        }
        return report;
    }
    let mut report = Report { device: Some(execution.device.clone()), ..Report::default() };
    let mut unmeasured = Vec::new();
    for (index, (case, plan)) in prepared.cases.iter().zip(&prepared.plan.cases).enumerate() {
        let mut result = skipped(case, plan);
        match (execution.cases.get(index), &execution.error) {
            (Some(run), _) => {
                let run = with_forbidden_as_errors(prepared, run);
                let obstacle = judge_case(prepared, index, &run, &execution.device, &mut result);
                unmeasured.extend(obstacle.map(|obstacle| (index, obstacle)));
                add_remarks(case, &run, &mut report);
            }
            (None, Some(DeviceError::Fault(fault))) if index == execution.cases.len() => {
                (result.status, result.message) = (CaseStatus::Failed, Some(fault.clone()));
            }
            (None, _) => {}
        }
        report.cases.push(if case.concealed { conceal(result) } else { result });
    }
    feature_a_case(prepared, execution, &mut report);

    let budgets = judge_budgets(prepared, language, execution, &report.cases);
    (report.verdict, report.summary) = match (budgets, &execution.error) {
        (_, Some(DeviceError::Unavailable(reason))) => (Verdict::NotJudged, reason.clone()),
        (Err(error), _) => (Verdict::NotJudged, format!("The exercise is broken: {error}.")),
        (Ok(budgets), _) => {
            report.budgets = budgets;
            conclude(&report)
        }
    };
    for (index, obstacle) in unmeasured {
        withhold(&mut report, index, obstacle);
    }
    report
}

/// A case whose residual is unknown has counted as passed so far, so that its budgets are measured.
fn withhold(report: &mut Report, index: usize, obstacle: Unmeasured) {
    const IN_TAB: &str = "The kernels ran with no error and wrote every result. Only the server can measure \
        whether the results are good enough: submit to learn that.";
    report.cases[index].status = CaseStatus::Skipped;
    (report.verdict, report.summary) = match obstacle {
        Unmeasured::Unavailable(error) => (Verdict::NotJudged, error.message),
        Unmeasured::InTab if report.passed() => (Verdict::NotJudged, IN_TAB.into()),
        Unmeasured::InTab => return,
    };
}

/// Joins the simulator's report to that of hardware, which adds times and large cases but sees no faults.
pub fn confirm(simulated: Report, mut hardware: Report) -> Report {
    if !simulated.passed() {
        return simulated;
    }
    for case in &mut hardware.cases {
        if let Some(twin) = simulated.cases.iter().find(|twin| twin.name == case.name) {
            case.counters = twin.counters.clone();
        }
    }
    let Report { findings, launches, featured_case, budgets, printed, diagnostics, program, .. } = simulated;
    hardware.program = hardware.program.filter(|measured| !measured.trace.is_empty()).or(program);
    hardware.diagnostics.extend(diagnostics);
    hardware.diagnostics.dedup();
    let mut report = Report { findings, launches, featured_case, budgets, printed, ..hardware };
    if report.passed() {
        report.summary = conclude(&report).1;
    }
    report
}

fn with_forbidden_as_errors<'a>(prepared: &Prepared, run: &'a CaseRun) -> Cow<'a, CaseRun> {
    let mut promoted = Cow::Borrowed(run);
    for (index, finding) in run.findings.iter().enumerate() {
        if prepared.exercise.definition.forbid.contains(&finding.kind) {
            promoted.to_mut().findings[index].severity = Severity::Error;
        }
    }
    promoted
}

fn skipped(PreparedCase { case, .. }: &PreparedCase, plan: &CasePlan) -> CaseReport {
    let parameters: Vec<_> =
        plan.parameters.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    CaseReport {
        name: case.name.get_ref().clone(),
        parameters: parameters.join(", "),
        hidden: case.hidden,
        points: case.points.unwrap_or(1),
        ..CaseReport::default()
    }
}

fn judge_case(
    prepared: &Prepared,
    index: usize,
    run: &CaseRun,
    device: &DeviceInfo,
    result: &mut CaseReport,
) -> Option<Unmeasured> {
    let mut unmeasured = None;
    let (case, plan) = (&prepared.cases[index], &prepared.plan.cases[index]);
    let is_whole = run.buffers.len() == plan.buffers.len()
        && (plan.buffers.iter().zip(&run.buffers))
            .all(|(buffer, bytes)| buffer.role == Role::Scratch || bytes.len() as u64 == buffer.bytes());
    if is_whole {
        let declared = prepared.exercise.definition.buffers.values();
        for (index, declared) in
            declared.enumerate().filter(|(_, buffer)| buffer.get_ref().role != Role::Scratch)
        {
            let comparator = declared.get_ref().compare.as_ref().unwrap_or(&Comparator::Exact);
            let (buffer, expectation) = (&plan.buffers[index], &case.buffers[index]);
            result.mismatches.extend(buffer::mismatch(buffer, expectation, comparator, &run.buffers[index]));
        }
    }
    result.message = match (run.findings.iter().find(|finding| finding.is_error()), result.mismatches.first())
    {
        (Some(finding), None) if is_whole => {
            Some(format!("The output is right, but only by luck. {}", finding.message))
        }
        (Some(finding), _) => Some(finding.message.clone()),
        _ if run.failure.is_some() => run.failure.clone(),
        (None, Some(mismatch)) => Some(buffer::describe(mismatch)),
        (None, None) if run.is_from_host => Some(NOT_ON_DEVICE.into()),
        (None, None) if is_whole => residual::failure(prepared, index, run).unwrap_or_else(|obstacle| {
            unmeasured = Some(obstacle);
            None
        }),
        (None, None) => Some("The run ended before it gave its results.".into()),
    };
    result.status = if result.message.is_none() { CaseStatus::Passed } else { CaseStatus::Failed };
    result.counters = run.totals.counters.clone();
    result.traffic = run.traffic;
    let source = match device.kind {
        DeviceKind::Simulator => TimeSource::Modelled,
        DeviceKind::Gpu => TimeSource::Gpu,
        DeviceKind::Software => TimeSource::Software,
    };
    // A wrong answer's time means nothing.
    let seconds = run.seconds.filter(|seconds| seconds.is_finite() && result.message.is_none());
    result.time = seconds.map(|seconds| Timing { seconds, source, device: device.name.clone() });
    unmeasured
}

/// A kernel could spell out a hidden case's inputs in what it prints, or in the index of a stray access.
fn add_remarks(case: &PreparedCase, run: &CaseRun, report: &mut Report) {
    for finding in &run.findings {
        let mut finding = finding.clone();
        if case.concealed {
            finding = finding.concealed();
        }
        finding.merge_into(&mut report.findings);
    }
    // Each line bears its case's name, so none can pose as the judge's own.
    for line in run.printed.lines().filter(|_| !case.concealed) {
        report.printed += &format!("[{}] {line}\n", case.case.name.get_ref());
    }
}

fn conceal(CaseReport { name, status, points, time, .. }: CaseReport) -> CaseReport {
    let message = (status == CaseStatus::Failed).then(|| "This case is hidden, and tells no more.".into());
    CaseReport { name, hidden: true, status, points, time, message, ..CaseReport::default() }
}

/// The first case is the one that a lesson's text works through.
fn feature_a_case(prepared: &Prepared, execution: &Execution, report: &mut Report) {
    if let Some((case, run)) = prepared.cases.iter().zip(&execution.cases).find(|(case, _)| !case.case.hidden)
    {
        report.featured_case = Some(case.case.name.get_ref().clone());
        report.launches.clone_from(&run.launches);
        report.program.clone_from(&run.program);
    }
}

/// Only right answers are measured, and only by the simulator.
fn judge_budgets(
    prepared: &Prepared,
    language: Language,
    execution: &Execution,
    results: &[CaseReport],
) -> Result<Vec<BudgetReport>, ExerciseError> {
    if execution.device.kind != DeviceKind::Simulator {
        return Ok(Vec::new());
    }
    let evaluator = Evaluator::new(&prepared.exercise.file);
    let mut reports = Vec::new();
    let budgets = prepared.exercise.definition.budgets.iter().enumerate();
    for (index, budget) in budgets.filter(|(_, budget)| budget.holds_for(language)) {
        let mut measured = Vec::new();
        for ((result, plan), run) in results.iter().zip(&prepared.plan.cases).zip(&execution.cases) {
            // Budgets leave hidden cases alone, so that a student can always see what a missed one counted.
            if result.status == CaseStatus::Passed && !result.hidden {
                let solution = prepared.exercise.solution_figures.get(&budget::solution_key(
                    language,
                    index,
                    &result.name,
                ));
                let measurement =
                    budget::measure(budget, &evaluator, &plan.parameters, run, solution.copied())?;
                measured.extend(measurement.map(|measurement| (measurement, &result.name, run)));
            }
        }
        let worst = measured.into_iter().rev().max_by(|a, b| a.0.excess().total_cmp(&b.0.excess()));
        reports
            .extend(worst.map(|(measurement, case, run)| measurement.report(budget, &evaluator, case, run)));
    }
    Ok(reports)
}

fn conclude(report: &Report) -> (Verdict, String) {
    let total = report.cases.len();
    let passed = report.cases.iter().filter(|case| case.status == CaseStatus::Passed).count();
    let failure = report.cases.iter().find(|case| case.status == CaseStatus::Failed);
    match (failure, report.budgets.iter().find(|budget| !budget.met)) {
        (Some(CaseReport { name, message, .. }), _) => {
            let reason = message.as_deref().unwrap_or_default();
            (Verdict::Failed, format!("{passed} of {total} cases pass. In \"{name}\": {reason}"))
        }
        _ if passed < total => (Verdict::NotJudged, "The run ended before its last case.".into()),
        (None, Some(missed)) => {
            (Verdict::Failed, format!("The output is right, but a budget is missed. {}", missed.message))
        }
        (None, None) => {
            let cases = if total == 1 { "The case passes".into() } else { format!("All {total} cases pass") };
            let budgets = if report.budgets.is_empty() { "" } else { ", within budget" };
            (Verdict::Passed, format!("{cases}{budgets}."))
        }
    }
}
