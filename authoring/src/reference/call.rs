//! One call of an author's function: binds its arguments by name, and checks what it leaves in them.

use warpschool_judge::{Arrays, BufferPlan, Call, Fault, Purpose, Role, did_you_mean};
use warpschool_sandbox::reference::{self, Crash, Guard, Returned};

use super::element::Unset;
use super::signature::{Argument, Passing};
use super::{Built, Function};
use crate::Problem;
use crate::supplier::unavailable;

const SEED: &str = "seed";

impl Built {
    /// Gives nothing where the function is not the author's.
    pub fn call(&self, call: &Call, guard: Guard) -> Option<Result<Arrays, Fault>> {
        let index = self.functions.iter().position(|function| function.definition.name == call.function)?;
        Some(self.call_function(index, call, guard))
    }

    fn call_function(&self, index: usize, call: &Call, guard: Guard) -> Result<Arrays, Fault> {
        let function = &self.functions[index];
        let at_heading =
            |problem| Fault::Elsewhere(Problem::new(&self.path, Some(function.definition.line), problem));
        let bound: Result<Vec<_>, _> =
            function.arguments.iter().map(|argument| bind(argument, call)).collect();
        let bound = bound.and_then(|bound| function.check_fit(call).map(|()| bound)).map_err(at_heading)?;
        let lengths: Vec<_> = bound.iter().map(|argument| argument.bytes.len()).collect();
        match self
            .executable
            .call(index, &format!("`{}`", call.function), bound, guard)
            .map_err(unavailable)?
        {
            Ok(returned) => function.results(call, &returned).map_err(at_heading),
            Err(Crash { message, stray, file, line }) => {
                let message = stray.map_or(message, |(argument, offset)| {
                    let Argument { name, element, .. } = &function.arguments[argument];
                    let (index, length) =
                        (offset.div_euclid(element.bytes() as i64), lengths[argument] / element.bytes());
                    format!("`{}` uses `{name}[{index}]`, but `{name}` has {length} elements", call.function)
                });
                let line = line.map_or(function.definition.line, |line| line as usize);
                Err(Fault::Elsewhere(Problem::new(file.as_ref().unwrap_or(&self.path), Some(line), message)))
            }
        }
    }
}

fn results<'a>(call: &Call<'a>) -> &'a [BufferPlan] {
    if call.purpose == Purpose::Measure { &[] } else { call.wanted }
}

fn bind(argument: &Argument, call: &Call) -> Result<reference::Argument, String> {
    let (Argument { name, spelling, element, passing, .. }, inputs) = (argument, call.inputs);
    let named = |name: &str| results(call).iter().find(|buffer| buffer.name == name);
    let result = named(name);
    let is_generator = call.purpose == Purpose::Generator;
    // Within 31 bits, a seed fits any integer type.
    let seed = (is_generator && name == SEED).then_some(f64::from(inputs.seed >> 1));
    // A kernel gets a float parameter as an `f32`, and so must its reference.
    let rounded = |&value: &f64| if value.fract() == 0.0 { value } else { f64::from(value as f32) };
    let number = seed.or(inputs.parameters.get(name).map(rounded));
    // A run that only looks at the results asks for no standard errors.
    let unwanted = || name.strip_suffix("_error").and_then(named);

    let encoded =
        match (number, inputs.buffers.get(name), result.or_else(unwanted), *passing == Passing::Value) {
            (Some(number), _, _, true) => element.encode(&[number]),
            (Some(_), _, _, false) => {
                return Err(format!("`{name}` is one number: take it as `{spelling} {name}`"));
            }
            (None, None, None, _) => {
                let mut known: Vec<_> =
                    inputs.parameters.keys().chain(inputs.buffers.keys()).map(String::as_str).collect();
                known.extend(
                    results(call).iter().map(|it| it.name.as_str()).chain(is_generator.then_some(SEED)),
                );
                known.sort_unstable();
                known.dedup();
                let (purpose, mend) = (call.purpose.name(), did_you_mean(name, &known));
                return Err(format!(
                    "the {purpose} can take `{}`, but no `{name}`{mend}",
                    known.join("`, `")
                ));
            }
            (None, _, _, true) => {
                return Err(format!("`{name}` is a buffer: take it as `{spelling}* {name}`"));
            }
            (None, Some(values), _, false) => element.encode(values),
            (None, None, Some(buffer), false) if buffer.role == Role::Accumulator => {
                Ok(vec![0; buffer.elements as usize * element.bytes()])
            }
            (None, None, Some(buffer), false) => Ok(element.unset(buffer.elements as usize)),
        };
    let bytes = encoded
        .map_err(|value| format!("`{name}` holds {value}, which is no `{spelling}`; take `double`"))?;
    Ok(reference::Argument { bytes, is_result: result.is_some() })
}

impl Function {
    fn check_fit(&self, call: &Call) -> Result<(), String> {
        let function = call.function;
        if call.purpose == Purpose::Measure && self.definition.returns_no_number {
            return Err(format!("`{function}` is a measure, and must return a `double`"));
        }
        let is_given = |name: &String| self.arguments.iter().any(|it| it.name == *name && it.is_writable);
        match results(call).iter().find(|buffer| !is_given(&buffer.name)) {
            Some(BufferPlan { name, .. }) => {
                Err(format!("`{function}` must give `{name}`: take it as `double* {name}`, with no `const`"))
            }
            None => Ok(()),
        }
    }

    fn results(&self, call: &Call, returned: &Returned) -> Result<Arrays, String> {
        if call.purpose == Purpose::Measure {
            return Ok(call
                .wanted
                .iter()
                .map(|buffer| (buffer.name.clone(), vec![returned.figure]))
                .collect());
        }
        let (function, mut arrays) = (call.function, Arrays::new());
        for (Argument { name, element, .. }, bytes) in self.arguments.iter().zip(&returned.arguments) {
            let Some(&BufferPlan { elements, role, .. }) = call.wanted.iter().find(|it| it.name == *name)
            else {
                continue;
            };
            let values = element.decode(bytes);
            if values.len() as u64 != elements {
                return Err(format!(
                    "`{function}` leaves {} elements in `{name}`, not {elements}. A vector arrives with its full \
                     size: assign to its elements",
                    values.len()
                ));
            }
            let started_unset = role != Role::Accumulator && !call.inputs.buffers.contains_key(name);
            match element.find_unset(bytes).filter(|_| started_unset) {
                Some(Unset::NeverWritten(index)) => {
                    return Err(format!(
                        "`{function}` never writes `{name}[{index}]`, and `{name}` has {elements} elements"
                    ));
                }
                Some(Unset::AddedTo(index)) => {
                    return Err(format!(
                        "`{function}` uses `{name}[{index}]` before it is set. Start it at zero"
                    ));
                }
                None => arrays.insert(name.clone(), values),
            };
        }
        Ok(arrays)
    }
}
