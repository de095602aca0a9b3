//! Judges a submission. What a student is shown comes from a run that the hidden cases had no part in, so
//! no message, counter, time or printed line can carry their data.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use warpschool_api::{
    CaseReport, Counters, DeviceChoice, ErrorCode, ExerciseKind, Language, Report, TimeSource, Verdict,
};
use warpschool_classroom_rules::faults::{Fault, faults};
use warpschool_classroom_rules::grade::Outcome;
use warpschool_classroom_rules::score::{Score, is_unsupported, overload};
use warpschool_judge::{Content, Selection};
use warpschool_sandbox::jail::Cancel;
use warpschool_sandbox::{Sandbox, clean_source};

use super::task::Code;
use crate::judging::{self, Answer};
use crate::server::error::Error;

pub const OUR_FAULT: &str = "The server could not grade this, through no fault of yours. It cost no attempt, \
                             it keeps its time, and your course's staff can have it graded again.";

#[derive(Serialize, Deserialize)]
pub struct Judgement {
    pub outcome: Outcome,
    pub reports: Reports,
    /// The release and the compiler.
    pub graded_with: String,
    pub faults: BTreeSet<Fault>,
    /// Of a right answer.
    pub measures: Option<Measures>,
}

#[derive(Serialize, Deserialize)]
pub struct Reports {
    pub whole: Report,
    /// Absent where the whole one's visible cases say the same.
    pub visible: Option<Report>,
}

/// Summed over the visible cases, which are the same for everyone.
#[derive(Default, Serialize, Deserialize)]
pub struct Measures {
    pub counters: Counters,
    pub modelled_seconds: f64,
}

impl Reports {
    pub fn for_student(&self) -> Report {
        let mut report = self.visible.as_ref().unwrap_or(&self.whole).clone();
        report.cases.retain(|case| !case.hidden);
        if report.passed() {
            report.summary = "The visible cases pass.".into();
        }
        report
    }
}

impl Judgement {
    /// The reason may quote a hidden case, so it is for staff.
    pub fn our_fault(reason: &str) -> Self {
        let [whole, visible] = [reason, OUR_FAULT].map(|summary| Report::new(Verdict::NotJudged, summary));
        Self {
            outcome: Outcome::OurFault,
            reports: Reports { whole, visible: Some(visible) },
            graded_with: env!("CARGO_PKG_VERSION").into(),
            faults: BTreeSet::new(),
            measures: None,
        }
    }
}

/// An error is never the student's, and may pass.
pub(super) fn grade(
    sandbox: &Sandbox,
    content: &Content,
    Code { language, source, mut compiled }: Code,
    seed: u64,
    cancel: &Cancel,
) -> Result<Judgement, Error> {
    // Once, for both runs. WGSL has no build, and a program is built as it is judged.
    if compiled.is_none() && language != Language::Wgsl && content.entry().kind != ExerciseKind::Program {
        compiled = Some(sandbox.compile(language, &source, cancel)?);
    }
    let run = |secret| {
        let answer =
            Answer { language, source: &source, device: DeviceChoice::Simulator, compiled: compiled.clone() };
        let selection = Selection { secret, reveal_hidden: true, large: false };
        decided(judging::judge(sandbox, content, answer, selection, cancel)?)
    };
    let whole = run(Some(seed))?;
    let is_plain_pass = whole.passed()
        && whole.findings.is_empty()
        && whole.printed.is_empty()
        && whole.cases.is_sorted_by_key(|case| case.hidden);
    let visible = if is_plain_pass { None } else { Some(run(None)?) };
    // What only a hidden case brings about costs an attempt, or it would be a free way to ask about that case.
    let shown = visible.as_ref().unwrap_or(&whole);
    let outcome = if shown.verdict == Verdict::CompileError {
        Outcome::CompileError
    } else if is_unsupported(shown) {
        Outcome::OurFault
    } else {
        Outcome::Scored(Score::of(&whole))
    };
    let starter = content.view().starters.get(&language).map_or("", String::as_str);
    Ok(Judgement {
        outcome,
        graded_with: sandbox.compiler_id(language).unwrap_or_else(|_| env!("CARGO_PKG_VERSION").into()),
        faults: faults(&whole, language, &clean_source(&source), starter),
        measures: whole.has_right_output().then(|| measures(&whole)),
        reports: Reports { whole, visible },
    })
}

/// Refuses a report that says more of the machine than of the answer.
fn decided(report: Report) -> Result<Report, Error> {
    match overload(&report) {
        Some(diagnostic) => Err(Error::new(ErrorCode::Unavailable, &diagnostic.message)),
        None if report.verdict == Verdict::NotJudged => {
            Err(Error::new(ErrorCode::Unavailable, report.summary))
        }
        None => Ok(report),
    }
}

fn measures(report: &Report) -> Measures {
    let mut measures = Measures::default();
    for case in report.cases.iter().filter(|case| !case.hidden) {
        measures.counters += &case.counters;
        measures.modelled_seconds += case.time.as_ref().map_or(0.0, |time| time.seconds);
    }
    measures
}

/// The kernels' time on the named GPU over the visible cases, large ones too, if all are right there.
pub(super) fn time(
    sandbox: &Sandbox,
    content: &Content,
    Code { language, source, compiled }: Code,
    gpu: &str,
    cancel: &Cancel,
) -> Result<Option<f64>, Error> {
    let answer = Answer { language, source: &source, device: DeviceChoice::Gpu, compiled };
    let report = decided(judging::judge(sandbox, content, answer, Selection::default(), cancel)?)?;
    Ok(measured_seconds(&report, gpu))
}

fn measured_seconds(report: &Report, device: &str) -> Option<f64> {
    let seconds = |case: &CaseReport| {
        case.time
            .as_ref()
            .filter(|it| it.source == TimeSource::Gpu && it.device == device)
            .map(|it| it.seconds)
    };
    report.cases.iter().map(seconds).sum::<Option<f64>>().filter(|_| report.passed())
}

#[cfg(test)]
mod tests {
    use warpschool_api::Timing;
    use warpschool_sandbox::diagnostics::compiler_ended;
    use warpschool_sandbox::jail::{Ending, Limit};

    use super::*;

    #[test]
    fn a_compiler_that_a_busy_machine_held_up_is_our_fault() {
        let ended = |limit| decided(Report::compile_error(vec![compiler_ended(Ending::Limit(limit))]));
        assert!(ended(Limit::WallTime { seconds: 30 }).is_err());
        assert!(ended(Limit::Memory { bytes: 1 << 30 }).is_ok());
    }

    #[test]
    fn only_a_right_answer_on_the_named_gpu_has_a_measured_time() {
        let report = |verdict, source, device: &str| {
            let time = Some(Timing { seconds: 0.25, source, device: device.into() });
            Report {
                cases: vec![CaseReport { time, ..CaseReport::default() }; 2],
                ..Report::new(verdict, "")
            }
        };
        assert_eq!(measured_seconds(&report(Verdict::Passed, TimeSource::Gpu, "A"), "A"), Some(0.5));
        assert_eq!(measured_seconds(&report(Verdict::Passed, TimeSource::Gpu, "B"), "A"), None);
        assert_eq!(measured_seconds(&report(Verdict::Passed, TimeSource::Software, "A"), "A"), None);
        assert_eq!(measured_seconds(&report(Verdict::Failed, TimeSource::Gpu, "A"), "A"), None);
    }
}
