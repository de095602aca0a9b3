//! What an exercise must satisfy beyond its syntax.

use std::collections::BTreeSet;

use warpschool_api::ExerciseKind;

use super::evaluate::Evaluator;
use super::format::{Budget, Buffer, Case, Comparator, Transfers};
use super::mend::did_you_mean;
use super::{DEFINITION_FILE, Exercise, ExerciseError, SCRIPT_FILE, display, supplies};
use crate::compare::budget;
use crate::{CaseRun, Scalar, Signature};

const MAX_CASES: usize = 64;
const MAX_BUFFERS: usize = 32;
const MAX_PARAMETERS: usize = 64;
const MAX_BUDGETS: usize = 32;
const MAX_KERNELS: usize = 32;
const MAX_HINTS: usize = 16;
const MAX_SWEEPS: usize = 8;
/// Over all buffers of all cases: 256 MiB.
const MAX_ELEMENTS: u64 = 1 << 26;
pub(super) const MAX_INSTRUCTION_BUDGET: u64 = 200_000_000;

pub(super) fn check(exercise: &Exercise) -> Result<(), ExerciseError> {
    let (file, definition) = (&exercise.file, &exercise.definition);
    let evaluator = Evaluator::new(file);
    // Lists link to an exercise by its title.
    if definition.title.trim().is_empty() {
        let line = (1..).zip(file.text.lines()).find(|(_, line)| line.trim_start().starts_with("title"));
        return Err(ExerciseError::new(&file.name, line.map(|(number, _)| number), "the title is empty"));
    }
    check_counts(exercise)?;
    check_names(exercise, &evaluator)?;
    supplies::check(exercise)?;
    for buffer in definition.buffers.values() {
        check_buffer(buffer.get_ref()).map_err(|problem| file.error(buffer, problem))?;
    }
    check_launches(exercise)?;
    check_budget_filters(exercise)?;
    check_cases(exercise)?;
    display::check(exercise, &evaluator)
}

pub(super) fn check_cases(exercise: &Exercise) -> Result<(), ExerciseError> {
    let (evaluator, mut elements) = (Evaluator::new(&exercise.file), 0);
    for case in exercise.cases() {
        elements = check_case(exercise, case, &evaluator)?.saturating_add(elements);
        if elements > MAX_ELEMENTS {
            let problem = format!("with this case the buffers hold more than {MAX_ELEMENTS} elements in all");
            return Err(exercise.file.error(&case.name, problem));
        }
    }
    Ok(())
}

fn check_budget_filters(exercise: &Exercise) -> Result<(), ExerciseError> {
    let file = &exercise.file;
    for Budget { kernel, buffer, .. } in &exercise.definition.budgets {
        if let (Some(key), ExerciseKind::Program) = (kernel.as_ref().or(buffer.as_ref()), exercise.kind()) {
            return Err(file.error(key, "a program names its own kernels and buffers, so a budget cannot"));
        }
        let is_counted = |it: &&Signature| kernel.as_ref().is_none_or(|name| *name.get_ref() == it.name);
        let counted: Vec<_> = exercise.kernels.iter().filter(is_counted).collect();
        if let (Some(kernel), []) = (kernel, &counted[..]) {
            let mend = did_you_mean(kernel.get_ref(), exercise.kernels.iter().map(|it| &it.name));
            return Err(file.error(kernel, format!("no kernel has this name{mend}")));
        }
        let names: Vec<_> = counted.iter().flat_map(|kernel| kernel.buffers()).map(|it| &it.name).collect();
        if let Some(buffer) = buffer.as_ref().filter(|buffer| !names.contains(&buffer.get_ref())) {
            let mend = did_you_mean(buffer.get_ref(), names);
            return Err(
                file.error(buffer, format!("no counted kernel has a buffer parameter of this name{mend}"))
            );
        }
    }
    Ok(())
}

fn check_counts(exercise: &Exercise) -> Result<(), ExerciseError> {
    let (file, definition) = (&exercise.file, &exercise.definition);
    for (what, count, most) in [
        ("cases", exercise.cases().len(), MAX_CASES),
        ("buffers", definition.buffers.len(), MAX_BUFFERS),
        ("parameters", definition.parameters.len(), MAX_PARAMETERS),
        ("budgets", definition.budgets.len(), MAX_BUDGETS),
        ("kernels", exercise.kernels.len(), MAX_KERNELS),
        ("hints", definition.hints.len(), MAX_HINTS),
        ("sweeps", definition.sweeps.len(), MAX_SWEEPS),
    ] {
        if count > most {
            let problem = format!("an exercise has at most {most} {what}, and this one has {count}");
            return Err(ExerciseError::new(DEFINITION_FILE, None, problem));
        }
    }
    if let Some(budget) = &definition.instruction_budget
        && !(1..=MAX_INSTRUCTION_BUDGET).contains(budget.get_ref())
    {
        return Err(file.error(budget, format!("the budget must lie between 1 and {MAX_INSTRUCTION_BUDGET}")));
    }
    if exercise.cases().iter().all(|case| case.hidden || case.large) {
        return Err(file.error(&definition.cases, "at least one case must be neither hidden nor large"));
    }
    if !definition.buffers.values().any(|buffer| buffer.get_ref().role.is_result()) {
        let problem = "no buffer is compared: give one the role `output`, `accumulator` or `in-place`";
        return Err(ExerciseError::new(DEFINITION_FILE, None, problem));
    }
    Ok(())
}

fn check_names(exercise: &Exercise, evaluator: &Evaluator) -> Result<(), ExerciseError> {
    let (file, definition) = (&exercise.file, &exercise.definition);
    let mut taken: BTreeSet<String> = budget::measures(&CaseRun::default(), None, None).into_keys().collect();
    let parameters = definition.parameters.iter().map(|(name, value)| (name, value.span()));
    for (name, span) in parameters.chain(definition.buffers.iter().map(|(name, value)| (name, value.span())))
    {
        if !evaluator.accepts_name(name) {
            return Err(file.error_at(span.start, format!("`{name}` is a reserved word or not a name")));
        }
        if !taken.insert(name.clone()) {
            return Err(file.error_at(span.start, format!("`{name}` already names a parameter or a counter")));
        }
    }
    let mut cases = BTreeSet::new();
    if let Some(case) = exercise.cases().iter().find(|case| !cases.insert(case.name.get_ref())) {
        return Err(file.error(&case.name, "an earlier case has this name"));
    }
    let mut kernels = BTreeSet::new();
    if let Some(index) = exercise.kernels.iter().position(|kernel| !kernels.insert(&kernel.name)) {
        return Err(
            file.error(&definition.kernels.get_ref()[index].signature, "an earlier kernel has this name")
        );
    }
    Ok(())
}

fn check_buffer(buffer: &Buffer) -> Result<(), &'static str> {
    let is_float = buffer.scalar == Scalar::F32;
    match (buffer.role.is_generated(), &buffer.fill) {
        (true, None) => return Err("this buffer needs a `fill`, such as `{ distinct = [-1, 1] }`"),
        (false, Some(_)) => return Err("only an `input` or `in-place` buffer has a `fill`"),
        _ => {}
    }
    match (buffer.role.is_result(), &buffer.compare) {
        _ if !(1..=4).contains(&buffer.shape.len()) => Err("a shape has one to four axes"),
        (true, None) if is_float => {
            Err("this buffer needs `compare = { tolerance = 1e-5 }` or `compare = \"exact\"`")
        }
        (false, Some(_)) => Err("an `input` or `scratch` buffer has no `compare`"),
        (false, _) if buffer.masked => Err("an `input` or `scratch` buffer is not `masked`"),
        (_, Some(Comparator::Tolerance(_) | Comparator::StandardErrors(_))) if !is_float => {
            Err("integers are compared exactly")
        }
        (
            _,
            Some(
                Comparator::Absolute(bound)
                | Comparator::StandardErrors(bound)
                | Comparator::Residual { at_most: bound, .. },
            ),
        ) if !(bound.is_finite() && *bound >= 0.0) => Err("the bound must be finite, and not negative"),
        (_, Some(Comparator::Tolerance(share))) if !(*share > 0.0 && *share < 1.0) => {
            Err("a tolerance lies between 0 and 1")
        }
        _ => Ok(()),
    }
}

fn check_launches(exercise: &Exercise) -> Result<(), ExerciseError> {
    let (file, definition) = (&exercise.file, &exercise.definition);
    let is_program = definition.kind == ExerciseKind::Program;
    let declared = definition.kernels.get_ref();
    if exercise.has_students_script() && exercise.script.is_some() {
        return Err(ExerciseError::new(SCRIPT_FILE, None, "the student writes the script; remove this file"));
    }
    let has_script = exercise.script.is_some() || exercise.has_students_script();
    if declared.is_empty() || (is_program && (declared.len() > 1 || has_script)) {
        let problem = "declare at least one kernel; a program exercise has one function and no host script";
        return Err(file.error(&definition.kernels, problem));
    }
    if let Some(given) = exercise.given.as_ref().filter(|_| !is_program) {
        return Err(ExerciseError::new(&given.name, None, "only a program exercise has this file"));
    }
    if definition.transfers == Transfers::Manual && !has_script {
        return Err(ExerciseError::new(SCRIPT_FILE, None, "manual transfers need this file"));
    }
    for (declared, kernel) in declared.iter().zip(&exercise.kernels) {
        match (&declared.launch, has_script || is_program) {
            (Some(launch), true) => return Err(file.error(launch, "the host code launches; remove `launch`")),
            (None, false) => {
                return Err(file.error(&declared.signature, format!("add a `launch`, or a {SCRIPT_FILE}")));
            }
            _ if has_script => continue,
            _ => {}
        }
        let is_passed = |name: &&String| kernel.buffers().any(|buffer| buffer.name == **name);
        if let Some(name) = definition.buffers.keys().find(|name| is_program && !is_passed(name)) {
            return Err(
                file.error(&declared.signature, format!("the function must take the buffer `{name}`"))
            );
        }
        for parameter in &kernel.parameters {
            let (name, scalar) = (&parameter.name, parameter.scalar);
            let problem = if parameter.is_buffer() {
                let fits =
                    definition.buffers.get(name).is_some_and(|buffer| buffer.get_ref().scalar == scalar);
                let mend = || did_you_mean(name, definition.buffers.keys().filter(|it| !is_passed(it)));
                (!fits).then(|| format!("no buffer of `{}` is named `{name}`{}", scalar.wgsl_name(), mend()))
            } else {
                (!definition.parameters.contains_key(name)).then(|| exercise.no_parameter(name))
            };
            if let Some(problem) = problem {
                return Err(file.error(&declared.signature, problem));
            }
        }
    }
    Ok(())
}

/// Evaluates all that depends on the case's parameters, and counts its elements.
fn check_case(exercise: &Exercise, case: &Case, evaluator: &Evaluator) -> Result<u64, ExerciseError> {
    let (file, definition) = (&exercise.file, &exercise.definition);
    exercise.check_settings(&case.set)?;
    let parameters = exercise.parameters(case);
    exercise.setup(evaluator, &parameters)?;
    for launch in definition.kernels.get_ref().iter().filter_map(|kernel| kernel.launch.as_ref()) {
        for axes in [&launch.get_ref().grid, &launch.get_ref().block] {
            if !(1..=3).contains(&axes.len()) {
                return Err(file.error(launch, "a grid or a block has one to three axes"));
            }
            evaluator.shape(axes, &parameters)?;
        }
    }
    for budget in &definition.budgets {
        if budget.at_least.is_none() && budget.at_most.is_none() {
            return Err(file.error(&budget.name, "a budget needs `at_most` or `at_least`"));
        }
        budget::measure(budget, evaluator, &parameters, &CaseRun::default(), Some(1.0))?;
    }
    definition.buffers.iter().try_fold(0, |elements: u64, (name, buffer)| {
        let shape = evaluator.shape(&buffer.get_ref().shape, &parameters)?;
        exercise.data_file(case, name).map(|file| exercise.data(case, file, name, &shape)).transpose()?;
        Ok(elements.saturating_add(shape.into_iter().fold(1, u64::saturating_mul)))
    })
}
