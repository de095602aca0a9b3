//! From a folder's files to a `Content`, and the checks before it is published.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use warpschool_api::{DeviceChoice, Language, Report, Verdict};
use warpschool_judge::{Execution, Prepared, Selection};
use warpschool_sandbox::Sandbox;
use warpschool_sandbox::jail::{Cancel, JailError};

use crate::judging::{self, Answer, EVERY_CASE, JudgingError};
use crate::supplier::Folder;
use crate::{Check, Content, Files, Problem, check_files, data, is_text, text};

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The author's to mend. It is never empty.
    #[error("{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
    Problems(Vec<Problem>),
    /// The machine's fault. The same files may load later.
    #[error("{0}")]
    Unavailable(String),
}

impl From<Problem> for LoadError {
    fn from(problem: Problem) -> Self {
        if problem.is_unavailable() {
            Self::Unavailable(problem.message)
        } else {
            Self::Problems(vec![problem])
        }
    }
}

impl From<JailError> for LoadError {
    fn from(error: JailError) -> Self {
        Self::Unavailable(error.to_string())
    }
}

impl From<JudgingError> for LoadError {
    fn from(error: JudgingError) -> Self {
        match error {
            JudgingError::Exercise(problem) => problem.into(),
            other => Self::Unavailable(other.to_string()),
        }
    }
}

/// Checks all that needs no jail. The result shows the exercise's text, but can neither be judged nor run in a tab.
pub fn read(lesson: &str, id: &str, files: &Files) -> Result<Content, Problem> {
    read_with_folder(lesson, id, files).map(|(content, _)| content)
}

fn read_with_folder(lesson: &str, id: &str, files: &Files) -> Result<(Content, Arc<Folder>), Problem> {
    check_files(files)?;
    // The judge takes what it is given for text, and refuses a stray file among the wrong answers.
    let is_for_judge = |path: &str| is_text(path) || path.to_ascii_lowercase().starts_with("wrong/");
    let (data, rest): (Files, Files) =
        files.clone().into_iter().partition(|(path, _)| data::is_data(path) || !is_for_judge(path));
    let decoded = |(path, bytes): (String, Vec<u8>)| {
        let bytes = if is_text(&path) { text(&bytes).into_bytes() } else { bytes };
        (path, bytes)
    };
    let rest: Files = rest.into_iter().map(decoded).collect();
    let folder = Arc::new(Folder::new(data.into_iter().chain(rest.clone()).collect())?);
    Ok((Content::load_with(lesson, id, rest, folder.clone())?, folder))
}

/// The result can be judged with any secret. Its view is all that a tab needs, and holds nothing of the solutions,
/// the reference or the hidden cases.
pub fn load(
    sandbox: &Sandbox,
    lesson: &str,
    id: &str,
    files: &Files,
    cancel: &Cancel,
) -> Result<Content, LoadError> {
    let (content, folder) = read_with_folder(lesson, id, files)?;
    let named = content.exercise().own_functions();
    let built = folder.reference.as_ref().map(|file| file.build(sandbox, &folder.files, &named, cancel));
    let tools = (sandbox.toolchain().clone(), built.transpose()?);
    folder.tools.get_or_init(|| tools);

    let packed = content.packed()?;
    let mut content = packed.clone();
    for solution in
        packed.marked_solutions().filter(|&(language, ..)| packed.needs_solution_figures(language))
    {
        let mut outcome = Ok(());
        let mut observe = |prepared: &Prepared, execution: &Execution| {
            outcome = content.set_solution_figures(solution.0, prepared, execution);
        };
        run_solution(sandbox, &packed, solution, Selection::default(), cancel, &mut observe)?;
        outcome?;
    }
    Ok(content)
}

/// Runs one of [`Content::marked_solutions`], which must reach the end of each case. Its output may be wrong.
pub(crate) fn run_solution(
    sandbox: &Sandbox,
    content: &Content,
    (language, file, source): (Language, &str, &str),
    selection: Selection,
    cancel: &Cancel,
    observe: &mut dyn FnMut(&Prepared, &Execution),
) -> Result<Report, LoadError> {
    let mut is_whole = false;
    let mut observe = |prepared: &Prepared, execution: &Execution| {
        is_whole = execution.cases.len() == prepared.plan().cases.len()
            && execution.cases.iter().all(|run| !run.buffers.is_empty());
        observe(prepared, execution);
    };
    let answer = Answer { language, source, device: DeviceChoice::Simulator, compiled: None };
    let report = judging::judge_and_observe(sandbox, content, answer, selection, cancel, &mut observe)?;
    let finding = report.findings.iter().find(|finding| finding.is_error());
    let (line, problem) = match (report.verdict, report.diagnostics.first(), finding) {
        (Verdict::CompileError, Some(first), _) => (first.span.map(|span| span.line), &first.message),
        (_, _, Some(finding)) => (finding.line, &finding.message),
        _ if is_whole => return Ok(report),
        (Verdict::NotJudged, ..) => return Err(LoadError::Unavailable(report.summary)),
        _ => (None, &report.summary),
    };
    let problem = format!("the solution must run before it can be measured: {problem}");
    Err(Problem::new(file, line.map(|line| line as usize), problem).into())
}

/// The publishing checks. An error is the machine's, and says nothing of the exercise.
pub fn validate(sandbox: &Sandbox, content: &Content, cancel: &Cancel) -> Result<Vec<Check>, JudgingError> {
    validate_on(sandbox, content, DeviceChoice::Simulator, cancel, &mut |_, _| {})
}

/// The solutions must also pass on `device`, where it runs their language. `on_report` sees each answer's report.
pub fn validate_on(
    sandbox: &Sandbox,
    content: &Content,
    device: DeviceChoice,
    cancel: &Cancel,
    on_report: &mut dyn FnMut(Language, &Report),
) -> Result<Vec<Check>, JudgingError> {
    let mut obstacle = None;
    let judge = async |content: &Content, language: Language, source: &str| {
        if obstacle.is_some() {
            return Report::new(Verdict::NotJudged, "");
        }
        let is_solution = content.marked_solutions().any(|(own, _, text)| own == language && text == source);
        let can_run_it = device != DeviceChoice::OpenCl || language == Language::OpenCl;
        let device = if is_solution && can_run_it { device } else { DeviceChoice::Simulator };
        let answer = Answer { language, source, device, compiled: None };
        let report = judging::judge(sandbox, content, answer, EVERY_CASE, cancel).unwrap_or_else(|error| {
            let report = Report::new(Verdict::NotJudged, error.to_string());
            if matches!(error, JudgingError::Jail(_) | JudgingError::NoHardware(_)) {
                obstacle = Some(error);
            }
            report
        });
        on_report(language, &report);
        report
    };
    let polled =
        pin!(warpschool_judge::validate(content, judge)).poll(&mut Context::from_waker(Waker::noop()));
    let Poll::Ready(checks) = polled else { unreachable!("judging blocks, and never waits") };
    obstacle.map_or(Ok(checks), Err)
}
