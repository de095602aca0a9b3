//! Makes a case's inputs.

use std::collections::BTreeMap;

use serde_bytes::ByteBuf;
use warpschool_kernels::{Inputs, Random};

use crate::exercise::evaluate::{Evaluator, Variables};
use crate::exercise::format::{Buffer, Case, Fill};
use crate::{BufferPlan, CasePlan, Exercise, ExerciseError, Scalar};

pub(crate) struct Generated {
    pub plan: CasePlan,
    /// In the plan's order.
    pub shapes: Vec<Vec<u64>>,
    /// Exactly what the kernel will see.
    pub inputs: Inputs,
}

pub(crate) fn generate(
    exercise: &Exercise,
    evaluator: &Evaluator,
    case: &Case,
    secret: u64,
) -> Result<Generated, ExerciseError> {
    let (case_name, declared) = (case.name.get_ref(), &exercise.definition.buffers);
    let mut plan = CasePlan { parameters: exercise.parameters(case), buffers: Vec::new() };
    let (mut shapes, mut inputs) = (Vec::new(), Inputs::default());
    inputs.parameters.extend(plan.parameters.iter().map(|(name, value)| (name.clone(), value.to_f64())));
    for (name, buffer) in declared {
        let Buffer { scalar, role, ref shape, ref fill, .. } = *buffer.get_ref();
        let shape = evaluator.shape(shape, &plan.parameters)?;
        let elements = shape.iter().product();
        let mut buffer = BufferPlan { name: name.clone(), scalar, role, elements, contents: None };
        if let Some(fill) = fill {
            let mut random = Random::new(seed(secret, case_name, name));
            if let Some(values) = draw(fill, &buffer, &mut random, evaluator, &plan.parameters)? {
                store(values, &mut buffer, &mut inputs);
            }
        }
        plan.buffers.push(buffer);
        shapes.push(shape);
    }

    let mut made = BTreeMap::new();
    let mut filled = Vec::new();
    for (index, buffer) in declared.values().enumerate() {
        let Some(Fill::MadeBy(generator)) = &buffer.get_ref().fill else { continue };
        let error = |problem| exercise.file.error(generator, format!("for \"{case_name}\", {problem}"));
        let name = generator.get_ref();
        if !made.contains_key(name) {
            inputs.seed = seed(secret, case_name, name);
            made.insert(name, warpschool_kernels::call(name, &inputs).map_err(error)?);
        }
        let values = made.get_mut(name).and_then(|all| all.remove(plan.buffers[index].name.as_str()));
        filled.push((index, checked("generator", &plan.buffers[index], values, false).map_err(error)?));
    }
    for (index, values) in filled {
        store(values, &mut plan.buffers[index], &mut inputs);
    }
    Ok(Generated { plan, shapes, inputs })
}

fn store(values: Vec<f64>, buffer: &mut BufferPlan, inputs: &mut Inputs) {
    let words: Vec<[u8; 4]> = values.into_iter().map(|value| buffer.scalar.encode(value)).collect();
    inputs
        .buffers
        .insert(buffer.name.clone(), words.iter().map(|&word| buffer.scalar.decode(word)).collect());
    buffer.contents = Some(ByteBuf::from(words.into_flattened()));
}

/// What a built-in function gave for a buffer, if it fits.
pub(crate) fn checked(
    giver: &str,
    BufferPlan { name, elements, .. }: &BufferPlan,
    values: Option<Vec<f64>>,
    is_masked: bool,
) -> Result<Vec<f64>, String> {
    let values = values.ok_or_else(|| format!("the {giver} gives no `{name}`"))?;
    if values.len() as u64 != *elements {
        return Err(format!("the {giver} gives {} elements of `{name}`, not {elements}", values.len()));
    }
    match values.iter().position(|value| !(value.is_finite() || is_masked && value.is_nan())) {
        Some(index) => Err(format!("the {giver} gives {} for `{name}[{index}]`", values[index])),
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

/// Gives nothing for a generator's buffer, which has to wait for the others.
fn draw(
    fill: &Fill,
    buffer: &BufferPlan,
    random: &mut Random,
    evaluator: &Evaluator,
    parameters: &Variables,
) -> Result<Option<Vec<f64>>, ExerciseError> {
    let count = buffer.elements as usize;
    let number = |expression| evaluator.number(expression, parameters);
    let scale =
        |units: Vec<f64>, start: f64, span: f64| units.into_iter().map(|unit| start + span * unit).collect();
    Ok(Some(match fill {
        Fill::MadeBy(_) => return Ok(None),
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
            let span = if buffer.scalar == Scalar::F32 || slot < 1.0 { span } else { slot * count as f64 };
            scale(random.distinct(count), low, span)
        }
    }))
}
