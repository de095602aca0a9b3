//! Makes each case's inputs, and the values that the reference expects from them.

use warpschool_kernels::Inputs;

use crate::exercise::evaluate::Evaluator;
use crate::exercise::format::{Case, Comparator};
use crate::generate::{Generated, checked, generate};
use crate::{BufferPlan, CasePlan, Exercise, ExerciseError, Plan};

/// Which cases to run. The visible ones always do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Selection {
    /// Hidden cases run only with a secret, from which their inputs follow.
    pub secret: Option<u64>,
    /// Reports hidden cases in full, for someone who holds the exercise's files anyway.
    pub reveal_hidden: bool,
    /// Adds the cases that only hardware is fast enough for.
    pub large: bool,
}

/// A plan and its expected values. It does not depend on the student's code, so it can be kept.
#[derive(Debug, Clone)]
pub struct Prepared {
    pub(crate) exercise: Exercise,
    pub(crate) plan: Plan,
    pub(crate) cases: Vec<PreparedCase>,
}

#[derive(Debug, Clone)]
pub(crate) struct PreparedCase {
    pub case: Case,
    pub concealed: bool,
    pub buffers: Vec<Expectation>,
    /// Kept where a residual needs them.
    pub inputs: Option<Inputs>,
}

#[derive(Debug, Clone)]
pub(crate) struct Expectation {
    pub shape: Vec<u64>,
    /// Empty for a buffer that is no result.
    pub values: Vec<f64>,
    /// Empty but for a statistical comparison.
    pub standard_errors: Vec<f64>,
}

impl Prepared {
    pub fn plan(&self) -> &Plan {
        &self.plan
    }
}

pub fn prepare(exercise: &Exercise, selection: Selection) -> Result<Prepared, ExerciseError> {
    let evaluator = Evaluator::new(&exercise.file);
    let (mut plan, mut cases) = (exercise.empty_plan(), Vec::new());
    for case in exercise.cases() {
        let secret = if case.hidden { selection.secret } else { Some(0) };
        let Some(secret) = secret.filter(|_| selection.large || !case.large) else { continue };
        let (case_plan, buffers, inputs) = prepare_case(exercise, &evaluator, case, secret)?;
        plan.cases.push(case_plan);
        let concealed = case.hidden && !selection.reveal_hidden;
        cases.push(PreparedCase { case: case.clone(), concealed, buffers, inputs });
    }
    Ok(Prepared { exercise: exercise.clone(), plan, cases })
}

fn prepare_case(
    exercise: &Exercise,
    evaluator: &Evaluator,
    case: &Case,
    secret: u64,
) -> Result<(CasePlan, Vec<Expectation>, Option<Inputs>), ExerciseError> {
    let Generated { plan, shapes, inputs } = generate(exercise, evaluator, case, secret)?;
    let name = &exercise.definition.reference;
    let error =
        |problem: String| exercise.file.error(name, format!("for \"{}\", {problem}", case.name.get_ref()));
    let results = warpschool_kernels::call(name.get_ref(), &inputs).map_err(error)?;
    let declared = exercise.definition.buffers.values().map(|buffer| buffer.get_ref());
    let mut expectations = Vec::new();
    for ((buffer, shape), declared) in plan.buffers.iter().zip(shapes).zip(declared.clone()) {
        let mut expectation = Expectation { shape, values: Vec::new(), standard_errors: Vec::new() };
        if let Some(Comparator::StandardErrors(_)) = declared.compare {
            let errors = BufferPlan { name: format!("{}_error", buffer.name), contents: None, ..*buffer };
            let values = results.get(errors.name.as_str()).cloned();
            expectation.standard_errors = checked("reference", &errors, values, false).map_err(error)?;
        }
        if buffer.role.is_result() {
            let values = results.get(buffer.name.as_str()).cloned();
            expectation.values = checked("reference", buffer, values, declared.masked).map_err(error)?;
        }
        expectations.push(expectation);
    }
    let is_measured = declared.clone().any(|it| matches!(it.compare, Some(Comparator::Residual { .. })));
    Ok((plan, expectations, is_measured.then_some(inputs)))
}

/// An exercise's first case with no expected values: for timing it, or for running it only to look.
pub struct Workload {
    pub plan: Plan,
    reference: String,
    inputs: Inputs,
}

impl Workload {
    pub fn new(exercise: &Exercise) -> Result<Self, ExerciseError> {
        let generated = generate(exercise, &Evaluator::new(&exercise.file), &exercise.cases()[0], 0)?;
        let plan = Plan { cases: vec![generated.plan], ..exercise.empty_plan() };
        Ok(Self {
            plan,
            reference: exercise.definition.reference.get_ref().clone(),
            inputs: generated.inputs,
        })
    }

    /// On the threads of the current rayon pool.
    pub fn run_reference(&self) -> Result<(), String> {
        warpschool_kernels::call(&self.reference, &self.inputs).map(drop)
    }
}
