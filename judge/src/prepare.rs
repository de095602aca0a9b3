//! Makes each case's inputs, and the values that the reference expects from them.

use serde_bytes::ByteBuf;
use warpschool_kernels::{Inputs, Random};

use crate::exercise::evaluate::{Evaluator, Variables};
use crate::exercise::format::{Buffer, Case, Fill};
use crate::{BufferPlan, CasePlan, Exercise, ExerciseError, Plan, Scalar};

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
}

#[derive(Debug, Clone)]
pub(crate) struct Expectation {
    pub shape: Vec<u64>,
    /// Empty for a buffer that is no result.
    pub values: Vec<f64>,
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
        let (case_plan, buffers) = prepare_case(exercise, &evaluator, case, secret)?;
        plan.cases.push(case_plan);
        let concealed = case.hidden && !selection.reveal_hidden;
        cases.push(PreparedCase { case: case.clone(), concealed, buffers });
    }
    Ok(Prepared { exercise: exercise.clone(), plan, cases })
}

fn prepare_case(
    exercise: &Exercise,
    evaluator: &Evaluator,
    case: &Case,
    secret: u64,
) -> Result<(CasePlan, Vec<Expectation>), ExerciseError> {
    let mut plan = CasePlan { parameters: exercise.parameters(case), buffers: Vec::new() };
    let mut expectations = Vec::new();
    let mut inputs = Inputs::default();
    inputs.parameters.extend(plan.parameters.iter().map(|(name, value)| (name.clone(), value.to_f64())));
    for (name, buffer) in &exercise.definition.buffers {
        let Buffer { scalar, role, ref shape, ref fill, .. } = *buffer.get_ref();
        let shape = evaluator.shape(shape, &plan.parameters)?;
        let elements: u64 = shape.iter().product();
        let mut contents = None;
        if let Some(fill) = fill {
            let mut random = Random::new(seed(secret, case.name.get_ref(), name));
            let values = generate(fill, elements as usize, scalar, &mut random, evaluator, &plan.parameters)?;
            let words: Vec<[u8; 4]> = values.into_iter().map(|value| scalar.encode(value)).collect();
            // The reference sees exactly what the kernel will.
            inputs.buffers.insert(name.clone(), words.iter().map(|&word| scalar.decode(word)).collect());
            contents = Some(ByteBuf::from(words.into_flattened()));
        }
        plan.buffers.push(BufferPlan { name: name.clone(), scalar, role, elements, contents });
        expectations.push(Expectation { shape, values: Vec::new() });
    }

    let name = &exercise.definition.reference;
    let error =
        |problem: String| exercise.file.error(name, format!("for \"{}\", {problem}", case.name.get_ref()));
    let mut results = warpschool_kernels::call(name.get_ref(), &inputs).map_err(error)?;
    for (buffer, expectation) in plan.buffers.iter().zip(&mut expectations) {
        if buffer.role.is_result() {
            expectation.values = expected(buffer, results.remove(buffer.name.as_str())).map_err(error)?;
        }
    }
    Ok((plan, expectations))
}

fn expected(buffer: &BufferPlan, values: Option<Vec<f64>>) -> Result<Vec<f64>, String> {
    let BufferPlan { name, elements, .. } = buffer;
    let values = values.ok_or_else(|| format!("the reference gives no `{name}`"))?;
    if values.len() as u64 != *elements {
        return Err(format!("the reference gives {} elements of `{name}`, not {elements}", values.len()));
    }
    match values.iter().position(|value| !value.is_finite()) {
        Some(index) => Err(format!("the reference gives {} for `{name}[{index}]`", values[index])),
        None => Ok(values),
    }
}

/// FNV-1a. Regrading depends on it, so it can never change.
fn seed(secret: u64, case: &str, buffer: &str) -> u32 {
    let bytes = secret.to_le_bytes().into_iter().chain(case.bytes()).chain([0]).chain(buffer.bytes());
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325, step);
    (hash ^ (hash >> 32)) as u32
}

fn generate(
    fill: &Fill,
    count: usize,
    scalar: Scalar,
    random: &mut Random,
    evaluator: &Evaluator,
    parameters: &Variables,
) -> Result<Vec<f64>, ExerciseError> {
    let number = |expression| evaluator.number(expression, parameters);
    let scale =
        |units: Vec<f64>, start: f64, span: f64| units.into_iter().map(|unit| start + span * unit).collect();
    Ok(match fill {
        Fill::Constant(value) => vec![number(value)?; count],
        Fill::Normal([mean, deviation]) => {
            scale((0..count).map(|_| random.normal()).collect(), number(mean)?, number(deviation)?)
        }
        Fill::Uniform([low, high]) => {
            scale((0..count).map(|_| random.uniform()).collect(), number(low)?, number(high)? - number(low)?)
        }
        Fill::Distinct([low, high]) => {
            let (low, span) = (number(low)?, number(high)? - number(low)?);
            // Whole slots keep integers apart after they are rounded down.
            let slot = (span / count as f64).floor();
            let span = if scalar == Scalar::F32 || slot < 1.0 { span } else { slot * count as f64 };
            scale(random.distinct(count), low, span)
        }
    })
}
