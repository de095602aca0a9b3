//! Makes each case's inputs, and the values that the reference expects from them.

use warpschool_kernels::Inputs;

use crate::exercise::evaluate::Evaluator;
use crate::exercise::format::{Buffer, Case, Comparator};
use crate::generate::{Generated, Seeds, checked, generate};
use crate::{
    Arrays, BufferPlan, Call, CasePlan, Execution, Exercise, ExerciseError, Fault, Plan, Purpose, Role,
};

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

    /// For each result in each case that ran to its end: its name, its largest error, and the reference's
    /// largest magnitude. An unwritten element's error is infinite.
    pub fn errors<'a>(&'a self, execution: &'a Execution) -> impl Iterator<Item = (&'a str, f64, f64)> {
        let cases = self.plan.cases.iter().zip(&self.cases).zip(&execution.cases);
        let buffers =
            cases.flat_map(|((plan, case), run)| plan.buffers.iter().zip(&case.buffers).zip(&run.buffers));
        buffers.filter(|((buffer, _), _)| buffer.role.is_result()).map(|((buffer, expectation), bytes)| {
            let (mut error, mut magnitude) = (0.0_f64, 0.0_f64);
            for (&word, expected) in
                bytes.as_chunks().0.iter().zip(&expectation.values).filter(|(_, it)| !it.is_nan())
            {
                let own = (buffer.scalar.decode(word) - expected).abs();
                error = error.max(if own.is_nan() { f64::INFINITY } else { own });
                magnitude = magnitude.max(expected.abs());
            }
            (buffer.name.as_str(), error, magnitude)
        })
    }
}

pub fn prepare(exercise: &Exercise, selection: Selection) -> Result<Prepared, ExerciseError> {
    let evaluator = Evaluator::new(&exercise.file);
    let (mut plan, mut cases) = (exercise.empty_plan(), Vec::new());
    for case in exercise.cases() {
        let secret = if case.hidden { selection.secret } else { Some(0) };
        let Some(secret) = secret.filter(|_| selection.large || !case.large) else { continue };
        let concealed = case.hidden && !selection.reveal_hidden;
        // Loading has run the author's functions on all other cases. A message about these may quote their data
        // or the reference.
        let is_private =
            concealed || case.large && !selection.reveal_hidden && !exercise.own_functions().is_empty();
        let generated = generate(exercise, &evaluator, case, Seeds { secret, varied: None });
        let (case_plan, case) = match generated.and_then(|generated| expect(exercise, case, generated)) {
            Err(error) if is_private && !error.is_unavailable() => {
                let message = format!("the case \"{}\" cannot be prepared", case.name.get_ref());
                return Err(ExerciseError { message, ..error });
            }
            outcome => outcome?,
        };
        plan.cases.push(case_plan);
        cases.push(PreparedCase { concealed, ..case });
    }
    Ok(Prepared { exercise: exercise.clone(), plan, cases })
}

pub(crate) fn expect(
    exercise: &Exercise,
    case: &Case,
    Generated { plan, shapes, inputs }: Generated,
) -> Result<(CasePlan, PreparedCase), ExerciseError> {
    let name = &exercise.definition.reference;
    let blame = |fault| exercise.blame(name, case.name.get_ref(), fault);
    let mut results = call_reference(exercise, &plan, &inputs).map_err(blame)?;
    let mut take = |buffer: &BufferPlan, is_masked| {
        checked("reference", buffer, results.remove(&buffer.name), is_masked)
            .map_err(Fault::Named)
            .map_err(blame)
    };
    let declared = exercise.definition.buffers.values().map(|buffer| buffer.get_ref());
    let mut buffers = Vec::new();
    for ((buffer, shape), declared) in plan.buffers.iter().zip(shapes).zip(declared.clone()) {
        let errors = standard_errors(buffer, declared).map(|errors| take(&errors, false)).transpose()?;
        let values = buffer.role.is_result().then(|| take(buffer, declared.masked)).transpose()?;
        buffers.push(Expectation {
            shape,
            values: values.unwrap_or_default(),
            standard_errors: errors.unwrap_or_default(),
        });
    }
    let is_measured = declared.clone().any(|it| matches!(it.compare, Some(Comparator::Residual { .. })));
    let inputs = is_measured.then_some(inputs);
    Ok((plan, PreparedCase { case: case.clone(), concealed: false, buffers, inputs }))
}

/// The further buffer that a statistical comparison needs of the reference.
fn standard_errors(buffer: &BufferPlan, declared: &Buffer) -> Option<BufferPlan> {
    let errors = || BufferPlan {
        name: format!("{}_error", buffer.name),
        role: Role::Output,
        contents: None,
        ..*buffer
    };
    matches!(declared.compare, Some(Comparator::StandardErrors(_))).then(errors)
}

fn call_reference(exercise: &Exercise, plan: &CasePlan, inputs: &Inputs) -> Result<Arrays, Fault> {
    let mut wanted = Vec::new();
    for (buffer, declared) in plan.buffers.iter().zip(exercise.definition.buffers.values()) {
        wanted.extend(buffer.role.is_result().then(|| buffer.without_contents()));
        wanted.extend(standard_errors(buffer, declared.get_ref()));
    }
    let function = exercise.definition.reference.get_ref();
    exercise.supplier.call(&Call { purpose: Purpose::Reference, function, inputs, wanted: &wanted })
}

/// An exercise's first case with no expected values: for timing it, or for running it only to look.
pub struct Workload {
    pub plan: Plan,
    exercise: Exercise,
    inputs: Inputs,
}

impl Workload {
    pub fn new(exercise: &Exercise) -> Result<Self, ExerciseError> {
        let generated =
            generate(exercise, &Evaluator::new(&exercise.file), &exercise.cases()[0], Seeds::default())?;
        let plan = Plan { cases: vec![generated.plan], ..exercise.empty_plan() };
        Ok(Self { plan, exercise: exercise.clone(), inputs: generated.inputs })
    }

    /// On the threads of the current rayon pool.
    pub fn run_reference(&self) -> Result<(), String> {
        let Self { plan, exercise, inputs } = self;
        let blame =
            |fault| exercise.blame(&exercise.definition.reference, exercise.cases()[0].name.get_ref(), fault);
        call_reference(exercise, &plan.cases[0], inputs).map(drop).map_err(|fault| blame(fault).message)
    }
}
