//! Judges one answer, for the server and the command line alike: prepare, execute in the jail, compare.

use warpschool_api::{
    CasePictures, Compiled, DeviceChoice, Diagnostic, ExerciseKind, GpuMeasurement, Language, Report,
    refuse_long_source,
};
use warpschool_judge::{
    Code, Content, Execution, Exercise, ExerciseError, Prepared, Selection, Workload, compare, confirm,
    pictures, prepare,
};
use warpschool_sandbox::jail::{Cancel, JailError};
use warpschool_sandbox::{Sandbox, clean_source, program};

/// The most elements that the pictures of one run hold.
const PICTURE_ROOM: usize = 1 << 19;

/// Whoever has the binary or the folder has the hidden cases too, so they run, and hide nothing.
pub const EVERY_CASE: Selection = Selection { secret: Some(1), reveal_hidden: true, large: false };

pub struct Answer<'a> {
    pub language: Language,
    pub source: &'a str,
    pub device: DeviceChoice,
    /// The source's build, where the caller has it already.
    pub compiled: Option<Compiled>,
}

/// Why an answer was not judged. It is never that the answer is wrong.
#[derive(Debug, thiserror::Error)]
pub enum JudgingError {
    #[error("The exercise `{exercise}` cannot be answered in {language}.")]
    Language { exercise: String, language: Language },
    #[error("{0}")]
    NoHardware(String),
    #[error("The exercise is broken: {0}")]
    Exercise(ExerciseError),
    #[error(transparent)]
    Jail(#[from] JailError),
}

impl From<ExerciseError> for JudgingError {
    fn from(error: ExerciseError) -> Self {
        if error.is_unavailable() {
            Self::Jail(std::io::Error::other(error.message).into())
        } else {
            Self::Exercise(error)
        }
    }
}

pub fn check_language(content: &Content, language: Language) -> Result<(), JudgingError> {
    let entry = content.entry();
    let refusal = || JudgingError::Language { exercise: entry.id.clone(), language };
    entry.languages.contains(&language).then_some(()).ok_or_else(refusal)
}

pub fn too_long(bytes: usize) -> Option<Report> {
    let summary = refuse_long_source(bytes)?;
    Some(Report { summary: summary.clone(), ..Report::compile_error(vec![Diagnostic::error(summary)]) })
}

/// It blocks. Hardware runs only what has passed on the simulator, which alone can see a stray access.
pub fn judge(
    sandbox: &Sandbox,
    content: &Content,
    answer: Answer,
    selection: Selection,
    cancel: &Cancel,
) -> Result<Report, JudgingError> {
    judge_and_observe(sandbox, content, answer, selection, cancel, &mut |_, _| {})
}

/// `drawn` gets the pictures of a program exercise, which the tab cannot run for itself.
pub fn judge_and_draw(
    sandbox: &Sandbox,
    content: &Content,
    answer: Answer,
    selection: Selection,
    cancel: &Cancel,
    drawn: &mut Vec<CasePictures>,
) -> Result<Report, JudgingError> {
    judge_and_observe(sandbox, content, answer, selection, cancel, &mut |prepared, execution| {
        if content.entry().kind == ExerciseKind::Program {
            *drawn = pictures(prepared, execution, PICTURE_ROOM);
        }
    })
}

/// `observe` sees the run on the simulator, if the answer builds.
pub(crate) fn judge_and_observe(
    sandbox: &Sandbox,
    content: &Content,
    answer: Answer,
    selection: Selection,
    cancel: &Cancel,
    observe: &mut dyn FnMut(&Prepared, &Execution),
) -> Result<Report, JudgingError> {
    let Answer { language, source, device, compiled } = answer;
    check_language(content, language)?;
    if let Some(refusal) = too_long(source.len()) {
        return Ok(refusal);
    }
    let hardware = sandbox.chosen_hardware(device, language).map_err(JudgingError::NoHardware)?;

    let source = clean_source(source);
    if content.entry().kind == ExerciseKind::Program {
        return judge_program(sandbox, content, &source, device, selection, cancel, observe);
    }
    let (code, warnings) = match language {
        Language::Wgsl => (Code::Wgsl(source.clone()), Vec::new()),
        Language::Cuda | Language::OpenCl => {
            match compiled.map_or_else(|| sandbox.compile(language, &source, cancel), Ok)? {
                Compiled { diagnostics, ptx: None } => return Ok(Report::compile_error(diagnostics)),
                Compiled { diagnostics, ptx: Some(ptx) } => (Code::compiled(language, ptx), diagnostics),
            }
        }
    };
    let prepared = prepare(content.exercise(), selection)?;
    let plan = prepared.plan().for_answer(&source);
    let execution = sandbox.simulate(&code, &plan, cancel)?;
    observe(&prepared, &execution);
    let mut report = compare(&prepared, language, &execution);
    report.diagnostics.extend(warnings);

    let Some(hardware) = hardware.filter(|_| report.passed()) else { return Ok(report) };
    let prepared = prepare(content.exercise(), Selection { large: true, ..selection })?;
    let execution = sandbox.run_on(hardware, &source, &code, &prepared.plan().for_answer(&source), cancel)?;
    Ok(confirm(report, compare(&prepared, language, &execution)))
}

/// Times an answer at one `point` of a sweep, if it passes the visible cases on the simulator. It blocks.
pub fn time_on_gpu(
    sandbox: &Sandbox,
    content: &Content,
    point: &Exercise,
    language: Language,
    source: &str,
    cancel: &Cancel,
) -> Result<GpuMeasurement, JudgingError> {
    let (hardware, source) =
        (sandbox.hardware(language).map_err(JudgingError::NoHardware)?, &clean_source(source));
    let compiled =
        (language != Language::Wgsl).then(|| sandbox.compile(language, source, cancel)).transpose()?;
    let answer = Answer { language, source, device: DeviceChoice::Simulator, compiled: compiled.clone() };
    let report = judge(sandbox, content, answer, Selection::default(), cancel)?;
    if !report.has_right_output() {
        return Ok(GpuMeasurement::Problem(report.summary));
    }
    let code = compiled
        .and_then(|compiled| compiled.ptx)
        .map_or_else(|| Code::Wgsl(source.clone()), |ptx| Code::compiled(language, ptx));
    let plan = Workload::new(point)?.plan;
    Ok(sandbox.measure_on(hardware, source, &code, &plan.for_answer(source), cancel)?)
}

fn judge_program(
    sandbox: &Sandbox,
    content: &Content,
    source: &str,
    device: DeviceChoice,
    selection: Selection,
    cancel: &Cancel,
    observe: &mut dyn FnMut(&Prepared, &Execution),
) -> Result<Report, JudgingError> {
    let mut run = |device, large| -> Result<Report, JudgingError> {
        let prepared = prepare(content.exercise(), Selection { large, ..selection })?;
        Ok(match program::execute_plan(sandbox, source, prepared.plan(), device, cancel)? {
            Ok((execution, warnings)) => {
                if !large {
                    observe(&prepared, &execution);
                }
                let mut report = compare(&prepared, Language::Cuda, &execution);
                report.diagnostics.extend(warnings);
                report
            }
            Err(failed_build) => *failed_build,
        })
    };
    let report = run(DeviceChoice::Simulator, false)?;
    Ok(if device == DeviceChoice::Gpu && report.passed() {
        confirm(report, run(device, true)?)
    } else {
        report
    })
}
