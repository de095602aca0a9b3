//! Makes a case's inputs.

use std::collections::BTreeMap;

use serde_bytes::ByteBuf;
use warpschool_kernels::{Inputs, Random};

use crate::exercise::evaluate::{Evaluator, Variables};
use crate::exercise::format::{Buffer, Case, Fill};
use crate::{BufferPlan, Call, CasePlan, Data, Exercise, ExerciseError, Fault, Purpose, Scalar};

/// What a case's inputs follow from, beside its name.
#[derive(Clone, Copy, Default)]
pub(crate) struct Seeds<'a> {
    pub secret: u64,
    /// A buffer or a generator that is to give other values than it would.
    pub varied: Option<&'a str>,
}

impl Seeds<'_> {
    fn of(self, case: &str, source: &str) -> u32 {
        let secret = if self.varied == Some(source) { !self.secret } else { self.secret };
        let hash = fnv(secret.to_le_bytes().into_iter().chain(case.bytes()).chain([0]).chain(source.bytes()));
        (hash ^ (hash >> 32)) as u32
    }
}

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
    seeds: Seeds,
) -> Result<Generated, ExerciseError> {
    let (case_name, declared) = (case.name.get_ref(), &exercise.definition.buffers);
    let parameters = exercise.parameters(case);
    let mut plan =
        CasePlan { setup: exercise.setup(evaluator, &parameters)?, parameters, buffers: Vec::new() };
    let (mut shapes, mut inputs) = (Vec::new(), Inputs::default());
    inputs.parameters.extend(plan.parameters.iter().map(|(name, value)| (name.clone(), value.to_f64())));
    for (name, buffer) in declared {
        let Buffer { scalar, role, ref shape, ref fill, .. } = *buffer.get_ref();
        let shape = evaluator.shape(shape, &plan.parameters)?;
        let elements = shape.iter().product();
        let mut buffer = BufferPlan { name: name.clone(), scalar, role, elements, contents: None };
        let mut random = Random::new(seeds.of(case_name, name));
        if let Some(file) = exercise.data_file(case, name) {
            let values = converted(&*exercise.data(case, file, name, &shape)?, scalar);
            let mut values =
                values.map_err(|why| exercise.file.error(file, format!("in {}, {why}", file.get_ref())))?;
            if seeds.varied == Some(name) {
                let pick = |_| values[(random.uniform() * values.len() as f64) as usize];
                values = (0..values.len()).map(pick).collect();
            }
            store(values, &mut buffer, &mut inputs);
        } else if let Some(fill) = fill
            && let Some(values) = draw(fill, &buffer, &mut random, evaluator, &plan.parameters)?
        {
            store(values, &mut buffer, &mut inputs);
        }
        plan.buffers.push(buffer);
        shapes.push(shape);
    }

    let mut made = BTreeMap::new();
    let mut filled = Vec::new();
    let generators: Vec<_> = declared.values().map(|buffer| buffer.get_ref().generator()).collect();
    for (index, generator) in generators.iter().enumerate() {
        let Some(generator) = generator.filter(|_| plan.buffers[index].contents.is_none()) else { continue };
        let (name, blame) = (generator.get_ref(), |fault| exercise.blame(generator, case_name, fault));
        let error = |problem| blame(Fault::Named(problem));
        if !made.contains_key(name) {
            inputs.seed = seeds.of(case_name, name);
            let own = plan
                .buffers
                .iter()
                .zip(&generators)
                .filter(|(_, it)| it.is_some_and(|it| it.get_ref() == name));
            let wanted: Vec<_> = own.map(|(buffer, _)| buffer.without_contents()).collect();
            let call = Call { purpose: Purpose::Generator, function: name, inputs: &inputs, wanted: &wanted };
            made.insert(name, exercise.supplier.call(&call).map_err(blame)?);
        }
        let values = made.get_mut(name).and_then(|all| all.remove(plan.buffers[index].name.as_str()));
        filled.push((index, checked("generator", &plan.buffers[index], values, false).map_err(error)?));
    }
    for (index, values) in filled {
        store(values, &mut plan.buffers[index], &mut inputs);
    }
    Ok(Generated { plan, shapes, inputs })
}

fn converted(data: &Data, scalar: Scalar) -> Result<Vec<f64>, String> {
    let convert = |(index, &value): (usize, &f64)| match scalar {
        Scalar::F32 if (value as f32).is_finite() => Ok(value / data.unit),
        Scalar::I32 | Scalar::U32 if scalar.try_encode(value).is_ok() => Ok(value),
        _ => Err(format!(
            "element {index} is {value:?}, which a buffer of `{}` cannot hold",
            scalar.wgsl_name()
        )),
    };
    data.values.iter().enumerate().map(convert).collect()
}

fn store(values: Vec<f64>, buffer: &mut BufferPlan, inputs: &mut Inputs) {
    let words: Vec<[u8; 4]> = values.into_iter().map(|value| buffer.scalar.encode(value)).collect();
    inputs
        .buffers
        .insert(buffer.name.clone(), words.iter().map(|&word| buffer.scalar.decode(word)).collect());
    buffer.contents = Some(ByteBuf::from(words.into_flattened()));
}

/// What a function gave for a buffer, if it fits.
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
        Some(index) if giver == "reference" && values[index].is_nan() => Err(format!(
            "the reference gives NaN for `{name}[{index}]`. If anything may stand there, set `masked = true`"
        )),
        Some(index) => Err(format!("the {giver} gives {} for `{name}[{index}]`", values[index])),
        None => Ok(values),
    }
}

/// FNV-1a. Regrading depends on it, so it can never change.
pub(crate) fn fnv(bytes: impl Iterator<Item = u8>) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    bytes.fold(0xcbf2_9ce4_8422_2325, step)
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
        Fill::MadeBy(_) | Fill::File(_) => return Ok(None),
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
