//! The publishing checks: an exercise must pass what is right, and fail what is wrong or lazy.

use serde_bytes::ByteBuf;
use warpschool_api::{DeviceInfo, DeviceKind, ExerciseKind, Language, Report, Verdict};
use warpschool_simulator::Module;

use super::Content;
use crate::exercise::display;
use crate::exercise::evaluate::Evaluator;
use crate::exercise::format::Comparator;
use crate::{
    BufferPlan, CasePlan, CaseRun, Execution, Exercise, Plan, Prepared, Selection, Signature, compare,
    prepare,
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Check {
    /// What should hold, such as "the CUDA solution passes".
    pub name: String,
    /// Absent where it does.
    pub problem: Option<String>,
}

impl Check {
    fn new(name: impl Into<String>, outcome: Result<(), String>) -> Self {
        Self { name: name.into(), problem: outcome.err() }
    }
}

/// `judge` runs a source on the simulator, with hidden cases revealed.
pub async fn validate(
    content: &Content,
    mut judge: impl AsyncFnMut(&Content, Language, &str) -> Report,
) -> Vec<Check> {
    let exercise = content.exercise();
    let mut checks = match prepare(exercise, Selection::default()) {
        Ok(prepared) => check_lazy_outputs(&prepared),
        Err(error) => return vec![Check::new("the reference gives every result", Err(error.to_string()))],
    };
    for (&language, starter) in &content.view().starters {
        let solution = content.solution(language).unwrap_or_default();
        let report = judge(content, language, solution).await;
        checks.push(Check::new(
            format!("the {language} solution passes"),
            passes_cleanly(exercise, language, &report),
        ));
        let mut empty = empty_kernels(exercise, language, solution);
        if exercise.has_students_script() {
            empty +=
                &format!("{}{}*/", Plan::SCRIPT_OPENING, exercise.empty_plan().for_answer(solution).script);
        }
        // Where the bug to find is one that a compiler refuses, the starter need not compile.
        let may_not_compile = exercise.kind() == ExerciseKind::FindTheBug;
        let outcome = fails(&judge(content, language, starter).await, may_not_compile);
        checks.push(Check::new(format!("the {language} starter fails"), outcome));
        let outcome = fails(&judge(content, language, &empty).await, false);
        checks.push(Check::new(format!("an empty {language} kernel fails"), outcome));
        if language == Language::Wgsl {
            checks.push(Check::new("WebGPU's default limits suffice", fits_webgpu(exercise)));
        }
    }
    for answer in &content.wrong_answers {
        let report = judge(content, answer.language, &answer.file.text).await;
        let is_shown = answer.reason.is_shown_by(&report);
        let outcome = fails(&report, is_shown).and_then(|()| {
            if is_shown { Ok(()) } else { Err(format!("It fails otherwise. {}", report.summary)) }
        });
        checks.push(Check::new(format!("{} fails with {}", answer.file.name, answer.reason), outcome));
    }
    // WGSL is simulated in one pass, so where there is a choice it is the quickest.
    if let (Some(application), Some(&language)) = (application(exercise), content.entry().languages.last()) {
        let (content, solution) = (content.with_exercise(application), content.solution(language));
        let report = judge(&content, language, solution.unwrap_or_default()).await;
        checks
            .push(Check::new("the application runs", passes_cleanly(content.exercise(), language, &report)));
    }
    checks
}

/// Over a long run rounding errors may grow without bound, so any finite result passes.
fn application(exercise: &Exercise) -> Option<Exercise> {
    let settings = display::values(&exercise.definition.application.as_ref()?.get_ref().set);
    let mut application = exercise.with_one_case("the application", settings).ok()?;
    for buffer in application.definition.buffers.values_mut().map(toml::Spanned::get_mut) {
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

/// These outputs are made up here: a kernel could not know every buffer's length.
fn check_lazy_outputs(prepared: &Prepared) -> Vec<Check> {
    let check = |name: String, output: &dyn Fn(&CasePlan, &BufferPlan) -> Vec<u8>| {
        let run = |case: &CasePlan| {
            let contents = |buffer: &BufferPlan| {
                ByteBuf::from(if buffer.role.is_result() {
                    output(case, buffer)
                } else {
                    buffer.initial_bytes()
                })
            };
            CaseRun { buffers: case.buffers.iter().map(contents).collect(), ..CaseRun::default() }
        };
        let device = DeviceInfo { kind: DeviceKind::Software, name: name.clone() };
        let execution =
            Execution { device, cases: prepared.plan.cases.iter().map(run).collect(), error: None };
        Check::new(name, fails(&compare(prepared, Language::Cuda, &execution), false))
    };
    let mut checks = vec![check("zeros fail".into(), &|_, buffer| vec![0; buffer.bytes() as usize])];
    let buffers = prepared.plan.cases.first().into_iter().flat_map(|case| &case.buffers);
    for (index, input) in buffers.enumerate().filter(|(_, buffer)| buffer.role.is_generated()) {
        checks.push(check(format!("a copy of `{}` fails", input.name), &|case, buffer| {
            let bytes = case.buffers[index].initial_bytes();
            let values = bytes.as_chunks().0.iter().map(|&word| input.scalar.decode(word));
            values
                .cycle()
                .take(buffer.elements as usize)
                .flat_map(|value| buffer.scalar.encode(value))
                .collect()
        }));
    }
    checks
}

fn empty_kernels(exercise: &Exercise, language: Language, solution: &str) -> String {
    let shader = (language == Language::Wgsl).then(|| Module::from_wgsl(solution).ok()).flatten();
    let empty = |kernel: &Signature| match language {
        _ if exercise.kind() == ExerciseKind::Program => {
            format!("void {} {{}}\n", kernel.prototype(language))
        }
        Language::Wgsl => {
            let declared = shader.as_ref().and_then(|shader| shader.kernel(&kernel.name)?.workgroup_size);
            let [x, y, z] = declared.unwrap_or([1; 3]);
            format!("@compute @workgroup_size({x}, {y}, {z}) {}() {{}}\n", kernel.heading(language))
        }
        Language::Cuda | Language::OpenCl => format!("{} {{}}\n", kernel.heading(language)),
    };
    exercise.kernels().iter().map(empty).collect()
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
