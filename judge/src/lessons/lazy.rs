//! Answers that do no work must fail. Their outputs are made up here: a kernel could not know every buffer's
//! length, nor remember an answer.

use std::collections::BTreeSet;

use serde_bytes::ByteBuf;
use warpschool_api::{DeviceInfo, DeviceKind, Language};

use super::Check;
use crate::exercise::evaluate::Evaluator;
use crate::exercise::format::Comparator;
use crate::exercise::{DEFINITION_FILE, Spanned};
use crate::generate::{Seeds, generate};
use crate::prepare::{PreparedCase, expect};
use crate::{BufferPlan, CasePlan, CaseRun, Execution, Plan, Prepared, compare};

/// `output` gives a result buffer's bytes, from its case and its index there.
fn passes(prepared: &Prepared, output: impl Fn(&CasePlan, usize) -> Vec<u8>) -> bool {
    let run = |case: &CasePlan| {
        let contents = |(index, buffer): (usize, &BufferPlan)| {
            ByteBuf::from(if buffer.role.is_result() { output(case, index) } else { buffer.initial_bytes() })
        };
        CaseRun { buffers: case.buffers.iter().enumerate().map(contents).collect(), ..CaseRun::default() }
    };
    let device = DeviceInfo { kind: DeviceKind::Software, name: String::new() };
    let execution = Execution { device, cases: prepared.plan.cases.iter().map(run).collect(), error: None };
    compare(prepared, Language::Cuda, &execution).passed()
}

/// As many of these values as the buffer holds, over and over.
fn repeated(values: impl Iterator<Item = f64> + Clone, buffer: &BufferPlan) -> Vec<u8> {
    values.cycle().take(buffer.elements as usize).flat_map(|value| buffer.scalar.encode(value)).collect()
}

fn passes_with_answer_of(prepared: &Prepared, other: &PreparedCase) -> bool {
    passes(prepared, |case, index| {
        repeated(other.buffers[index].values.iter().copied(), &case.buffers[index])
    })
}

fn check(name: impl Into<String>, is_broken: bool, problem: &str) -> Check {
    Check::new(name, DEFINITION_FILE, if is_broken { Err(problem.into()) } else { Ok(()) })
}

pub(super) fn checks(prepared: &Prepared) -> Vec<Check> {
    const PASSES: &str = "It passes. Tighten `compare`, or choose inputs that give a more telling result.";
    let zeros = passes(prepared, |case, index| vec![0; case.buffers[index].bytes() as usize]);
    let untouched = passes(prepared, |case, index| case.buffers[index].initial_bytes());
    let mut checks =
        vec![check("zeros fail", zeros, PASSES), check("untouched buffers fail", untouched, PASSES)];
    let buffers = prepared.plan.cases.first().into_iter().flat_map(|case| &case.buffers);
    for (source, input) in buffers.enumerate().filter(|(_, buffer)| buffer.role.is_generated()) {
        let copied = passes(prepared, |case, index| {
            let bytes = case.buffers[source].initial_bytes();
            repeated(bytes.as_chunks().0.iter().map(|&word| input.scalar.decode(word)), &case.buffers[index])
        });
        checks.push(check(format!("a copy of `{}` fails", input.name), copied, PASSES));
    }
    checks.extend(dependence(prepared));
    checks
}

/// Each input is drawn afresh in turn, and the answer from before must then fail. Where no input is random, as
/// in a fractal, the cases must differ in their answers instead.
fn dependence(prepared: &Prepared) -> Vec<Check> {
    const IGNORED: &str = "With other values there, the same answer still passes in every visible case. See \
        that the reference reads it, and that `compare` is tight enough to tell.";
    const CONSTANT: &str = "No input is random, and one case's answer passes in all, so a kernel could store \
        it. Give the cases different parameters, or an input a `fill` such as `{ uniform = [0, 1] }`.";
    let mut checks = Vec::new();
    for source in sources(prepared) {
        let mut outcomes =
            (0..prepared.cases.len()).filter_map(|case| matters(prepared, case, source)).peekable();
        if outcomes.peek().is_some() {
            checks.push(check(format!("the answer depends on `{source}`"), !outcomes.any(|it| it), IGNORED));
        }
    }
    if checks.is_empty() {
        let size = |case: &&PreparedCase| case.buffers.iter().map(|it| it.values.len()).sum::<usize>();
        let smallest = prepared.cases.iter().min_by_key(size);
        let is_constant = smallest.is_some_and(|case| passes_with_answer_of(prepared, case));
        checks.push(check("the answer depends on the case", is_constant, CONSTANT));
    }
    checks
}

/// The filled buffers and the generators.
fn sources(prepared: &Prepared) -> BTreeSet<&str> {
    let buffers = &prepared.exercise.definition.buffers;
    // An estimate is meant to agree, within its error, with one from other random numbers.
    let mut results = buffers.values().map(Spanned::get_ref).filter(|buffer| buffer.role.is_result());
    if results.all(|buffer| matches!(buffer.compare, Some(Comparator::StandardErrors(_)))) {
        return BTreeSet::new();
    }
    let sources = buffers.iter().filter(|(_, buffer)| buffer.get_ref().role.is_generated());
    sources
        .map(|(name, buffer)| buffer.get_ref().generator().map_or(name, Spanned::get_ref).as_str())
        .collect()
}

/// Gives nothing for a hidden case, or where the source has only one set of values to give.
fn matters(prepared: &Prepared, index: usize, source: &str) -> Option<bool> {
    let (exercise, known) = (&prepared.exercise, &prepared.cases[index]);
    if known.case.hidden {
        return None;
    }
    let seeds = Seeds { secret: 0, varied: Some(source) };
    // A function that refuses the other values has read them.
    let Ok(generated) = generate(exercise, &Evaluator::new(&exercise.file), &known.case, seeds) else {
        return Some(true);
    };
    if generated.plan == prepared.plan.cases[index] {
        return None;
    }
    let Ok((plan, case)) = expect(exercise, &known.case, generated) else { return Some(true) };
    let plan = Plan { cases: vec![plan], ..exercise.empty_plan() };
    Some(!passes_with_answer_of(&Prepared { exercise: exercise.clone(), plan, cases: vec![case] }, known))
}
