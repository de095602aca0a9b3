//! The publishing checks: an exercise must pass what is right, and fail what is wrong or lazy.

use warpschool_api::{ExerciseKind, Language, Report, Verdict};

use super::{Content, lazy};
use crate::exercise::Spanned;
use crate::exercise::evaluate::Evaluator;
use crate::exercise::format::Comparator;
use crate::exercise::{DEFINITION_FILE, display};
use crate::{Exercise, Plan, Selection, Signature, prepare};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Check {
    /// What should hold, such as "the CUDA solution passes".
    pub name: String,
    /// Absent where it does.
    pub problem: Option<String>,
    /// The file to look at.
    pub file: Option<String>,
}

impl Check {
    pub(super) fn new(name: impl Into<String>, file: &str, outcome: Result<(), String>) -> Self {
        Self { name: name.into(), problem: outcome.err(), file: Some(file.into()) }
    }
}

/// `judge` runs a source on the simulator, with hidden cases revealed.
pub async fn validate(
    content: &Content,
    mut judge: impl AsyncFnMut(&Content, Language, &str) -> Report,
) -> Vec<Check> {
    let exercise = content.exercise();
    let mut checks = match prepare(exercise, Selection { secret: Some(2), reveal_hidden: true, large: false })
    {
        Ok(prepared) => lazy::checks(&prepared),
        Err(error) => {
            return vec![Check::new("the reference gives every result", &error.file, Err(error.to_string()))];
        }
    };
    for (language, file, solution) in content.marked_solutions() {
        let report = judge(content, language, solution).await;
        let outcome = passes_cleanly(exercise, language, &report);
        checks.push(Check::new(format!("the {language} solution passes"), file, outcome));
        // Where the bug to find is one that a compiler refuses, the starter need not compile.
        let may_not_compile = exercise.kind() == ExerciseKind::FindTheBug;
        let outcome =
            fails(&judge(content, language, &content.view().starters[&language]).await, may_not_compile);
        checks.push(Check::new(format!("the {language} starter fails"), file, outcome));
        // The empty shader is made from the solution, and would repeat its faults.
        if language != Language::Wgsl || report.verdict != Verdict::CompileError {
            let outcome =
                fails(&judge(content, language, &empty_kernels(exercise, language, solution)).await, false);
            checks.push(Check::new(format!("an empty {language} kernel fails"), DEFINITION_FILE, outcome));
        }
        if language == Language::Wgsl {
            checks.push(Check::new(
                "WebGPU's default limits suffice",
                DEFINITION_FILE,
                fits_webgpu(exercise),
            ));
        }
    }
    for answer in &content.wrong_answers {
        let report = judge(content, answer.language, &answer.file.text).await;
        let is_shown = answer.reason.is_shown_by(&report);
        let outcome = fails(&report, is_shown).and_then(|()| {
            if is_shown { Ok(()) } else { Err(format!("It fails otherwise. {}", report.summary)) }
        });
        checks.push(Check::new(
            format!("{} fails with {}", answer.file.name, answer.reason),
            &answer.path,
            outcome,
        ));
    }
    // WGSL is simulated in one pass, so where there is a choice it is the quickest.
    if let (Some(application), Some((language, _, solution))) =
        (application(exercise), content.marked_solutions().last())
    {
        let content = content.with_exercise(application);
        let outcome =
            passes_cleanly(content.exercise(), language, &judge(&content, language, solution).await);
        checks.push(Check::new("the application runs", DEFINITION_FILE, outcome));
    }
    checks
}

/// Over a long run rounding errors may grow without bound, so any finite result passes.
fn application(exercise: &Exercise) -> Option<Exercise> {
    let settings = display::values(&exercise.definition.application.as_ref()?.get_ref().set);
    let mut application = exercise.with_one_case("the application", settings).ok()?;
    for buffer in application.definition.buffers.values_mut().map(Spanned::get_mut) {
        buffer.compare = buffer.role.is_result().then_some(Comparator::Absolute(f64::MAX));
    }
    Some(application)
}

fn passes_cleanly(exercise: &Exercise, language: Language, report: &Report) -> Result<(), String> {
    if !report.passed() {
        return Err(reason(report));
    }
    if let Some(finding) = report.findings.first() {
        return Err(format!("It has a warning. {}", finding.message));
    }
    let is_measured = |name: &String| report.budgets.iter().any(|budget| budget.name == *name);
    let mut budgets = exercise.definition.budgets.iter().filter(|budget| budget.holds_for(language));
    match budgets.find(|budget| !is_measured(budget.name.get_ref())) {
        Some(budget) => Err(format!("The budget \"{}\" applies to no visible case.", budget.name.get_ref())),
        None => Ok(()),
    }
}

fn fails(report: &Report, may_not_compile: bool) -> Result<(), String> {
    match report.verdict {
        Verdict::Failed => Ok(()),
        Verdict::CompileError if may_not_compile => Ok(()),
        Verdict::Passed => Err("It passes.".into()),
        Verdict::CompileError | Verdict::NotJudged => Err(reason(report)),
    }
}

fn reason(report: &Report) -> String {
    match report.diagnostics.first().filter(|_| report.verdict == Verdict::CompileError) {
        Some(first) => {
            let place = first.span.map(|span| format!("Line {}: ", span.line)).unwrap_or_default();
            format!("It does not compile. {place}{}", first.message)
        }
        None => report.summary.clone(),
    }
}

fn empty_kernels(exercise: &Exercise, language: Language, solution: &str) -> String {
    if language == Language::Wgsl {
        return exercise
            .kernels()
            .iter()
            .fold(solution.into(), |shader, kernel| hollow(&shader, &kernel.name));
    }
    let empty = |kernel: &Signature| match exercise.kind() {
        ExerciseKind::Program => format!("void {} {{}}\n", kernel.prototype(language)),
        _ => format!("{} {{}}\n", kernel.heading(language)),
    };
    let kernels: String = exercise.kernels().iter().map(empty).collect();
    if !exercise.has_students_script() {
        return kernels;
    }
    format!("{kernels}{}{}*/", Plan::SCRIPT_OPENING, exercise.empty_plan().for_answer(solution).script)
}

/// Makes an entry point return at once. It keeps its workgroup size, which only naga could work out, and naga
/// reads an author's code only in the jail.
fn hollow(shader: &str, kernel: &str) -> String {
    let is_heading = |&(start, _): &(usize, &str)| {
        let (before, after) = (shader[..start].trim_end(), shader[start + kernel.len()..].trim_start());
        before.ends_with("fn")
            && after.starts_with('(')
            && !before.rsplit('\n').take(1).any(|it| it.contains("//"))
    };
    let (head, rest) =
        shader.split_at(shader.match_indices(kernel).find(is_heading).map_or(shader.len(), |it| it.0));
    format!("{head}{}", rest.replacen('{', "{ if true { return; }", 1))
}

/// Loading the WGSL solution has checked its own limits. These are the ones that the exercise sets, in large
/// cases too.
fn fits_webgpu(exercise: &Exercise) -> Result<(), String> {
    const STORAGE_BUFFERS: usize = 8;
    const BUFFER_ELEMENTS: u64 = (128 << 20) / 4;
    const WORKGROUPS_PER_AXIS: u64 = 65_535;

    if let Some(kernel) = exercise.kernels().iter().find(|kernel| kernel.buffers().count() > STORAGE_BUFFERS)
    {
        return Err(format!("`{}` takes more than {STORAGE_BUFFERS} buffers.", kernel.name));
    }
    let (definition, evaluator) = (&exercise.definition, Evaluator::new(&exercise.file));
    for case in exercise.cases() {
        let (name, parameters) = (case.name.get_ref(), exercise.parameters(case));
        let shape = |axes| evaluator.shape(axes, &parameters).map_err(|error| error.to_string());
        for (buffer, declared) in &definition.buffers {
            if shape(&declared.get_ref().shape)?.into_iter().product::<u64>() > BUFFER_ELEMENTS {
                return Err(format!("In \"{name}\", `{buffer}` is larger than 128 MiB."));
            }
        }
        for launch in definition.kernels.get_ref().iter().filter_map(|kernel| kernel.launch.as_ref()) {
            if shape(&launch.get_ref().grid)?.into_iter().any(|length| length > WORKGROUPS_PER_AXIS) {
                return Err(format!(
                    "In \"{name}\", a grid is longer than {WORKGROUPS_PER_AXIS} workgroups."
                ));
            }
        }
    }
    Ok(())
}
