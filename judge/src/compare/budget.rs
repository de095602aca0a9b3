//! Holds a run's counters to the exercise's budgets.

use std::sync::LazyLock;

use warpschool_api::{BudgetReport, Counters, Language};

use crate::exercise::Spanned;
use crate::exercise::evaluate::{Evaluator, Variables};
use crate::exercise::format::{Budget, Expression};
use crate::{CaseRun, ExerciseError, Totals, Value};

/// What a budget can count in any exercise. They are floats, so that `/` does not round.
pub(crate) fn measures(run: &CaseRun, kernel: Option<&str>, buffer: Option<&str>) -> Variables {
    /// Where ptxas gave no count, no budget on registers or occupancy is met.
    const MOST_REGISTERS: u32 = 255;
    let (totals, traffic, none) = (totals(run, kernel), &run.traffic, Counters::default());
    let others = [
        ("blocks", totals.blocks),
        ("warps", totals.warps),
        ("threads", totals.threads),
        ("shared_bytes", totals.shared_bytes.into()),
        ("registers", totals.registers.unwrap_or(MOST_REGISTERS).into()),
        ("launches", if kernel.is_some() { totals.launches } else { traffic.launches }),
        ("uploads", traffic.uploads),
        ("uploaded_bytes", traffic.uploaded_bytes),
        ("downloads", traffic.downloads),
        ("downloaded_bytes", traffic.downloaded_bytes),
        ("allocations", traffic.allocations),
        ("peak_allocated_bytes", traffic.peak_allocated_bytes),
    ];
    let shares =
        [("occupancy", totals.occupancy.unwrap_or(0.0)), ("modelled_seconds", totals.modelled_seconds)];
    let counters = buffer.map_or(&totals.counters, |name| totals.buffers.get(name).unwrap_or(&none));
    let shares = shares.map(|(name, value)| (name.into(), Value::Float(value)));
    counted(counters).chain(others.into_iter().map(variable)).chain(shares).collect()
}

fn totals<'a>(run: &'a CaseRun, kernel: Option<&str>) -> &'a Totals {
    static NONE: LazyLock<Totals> = LazyLock::new(Totals::default);
    kernel.map_or(&run.totals, |name| run.kernels.get(name).unwrap_or(&NONE))
}

fn name(key: &Option<Spanned<String>>) -> Option<&str> {
    key.as_ref().map(|key| key.get_ref().as_str())
}

fn counted(counters: &Counters) -> impl Iterator<Item = (String, Value)> {
    Counters::NAMES.iter().filter_map(|&name| Some((name, counters.get(name)?))).map(variable)
}

fn variable((name, count): (&str, u64)) -> (String, Value) {
    (name.into(), Value::Float(count as f64))
}

/// In a budget's limits, what the model solution measures in the same case and language.
const SOLUTION: &str = "solution";

pub(crate) fn solution_key(language: Language, budget: usize, case: &str) -> String {
    format!("{}/{budget}/{case}", language.id())
}

#[cfg(feature = "lessons")]
impl crate::Exercise {
    pub(crate) fn is_relative(&self, budget: &Budget) -> bool {
        let names_it = |limit: &Expression| {
            let source = limit.get_ref().source();
            source.split(|each: char| !each.is_alphanumeric() && each != '_').any(|word| word == SOLUTION)
        };
        !self.definition.parameters.contains_key(SOLUTION)
            && budget.at_least.iter().chain(&budget.at_most).any(names_it)
    }
}

/// A budget's figures in one case.
pub(crate) struct Measurement {
    variables: Variables,
    pub value: f64,
    at_least: Option<f64>,
    at_most: Option<f64>,
}

/// Gives nothing where the budget's `when` leaves the case out.
pub(crate) fn measure(
    budget: &Budget,
    evaluator: &Evaluator,
    parameters: &Variables,
    run: &CaseRun,
    solution: Option<f64>,
) -> Result<Option<Measurement>, ExerciseError> {
    if let Some(when) = &budget.when
        && !evaluator.truth(when, parameters)?
    {
        return Ok(None);
    }
    let mut variables = measures(run, name(&budget.kernel), name(&budget.buffer));
    // These names are not reserved: a parameter may take one over.
    variables.extend(run.schedule.counts().map(|(name, count)| (name.into(), Value::Float(count))));
    variables.extend(parameters.clone());
    let number = |expression: &Option<Expression>, variables: &Variables| {
        expression.as_ref().map(|expression| evaluator.number(expression, variables)).transpose()
    };
    let count = evaluator.number(&budget.count, &variables)?;
    let per = number(&budget.per, &variables)?.filter(|&per| per != 0.0).unwrap_or(1.0);
    if let Some(figure) = solution {
        variables.entry(SOLUTION.into()).or_insert(Value::Float(figure));
    }
    let (at_least, at_most) = (number(&budget.at_least, &variables)?, number(&budget.at_most, &variables)?);
    Ok(Some(Measurement { variables, value: count / per, at_least, at_most }))
}

impl Measurement {
    /// How far past its limit the value is, as a share of the limit. It is not positive for a met budget.
    pub fn excess(&self) -> f64 {
        let over = self.at_most.map(|limit| (self.value - limit) / limit.abs().max(1.0));
        let under = self.at_least.map(|limit| (limit - self.value) / limit.abs().max(1.0));
        over.into_iter().chain(under).fold(f64::MIN, f64::max)
    }

    pub fn report(&self, budget: &Budget, evaluator: &Evaluator, case: &str, run: &CaseRun) -> BudgetReport {
        let met = self.excess() <= 0.0;
        let line = self.at_most.filter(|&limit| self.value > limit);
        let line = line.and_then(|limit| self.costliest_line(budget, evaluator, run, limit));
        let limits = match (self.at_least.map(figure), self.at_most.map(figure)) {
            (Some(least), Some(most)) => format!("{least} to {most}"),
            (Some(least), None) => format!("at least {least}"),
            (None, most) => format!("at most {}", most.unwrap_or_default()),
        };
        let name = budget.name.get_ref().clone();
        let blame = line.map(|line| format!(" Line {line} costs most.")).unwrap_or_default();
        BudgetReport {
            message: format!("{name}: {}, where the budget is {limits}.{blame}", figure(self.value)),
            name,
            case: case.into(),
            value: self.value,
            at_least: self.at_least,
            at_most: self.at_most,
            met,
            line,
            advice: budget.advice.clone().filter(|_| !met),
        }
    }

    /// The line that spends most beyond its own allowance, so that a busy but thrifty line is not blamed.
    fn costliest_line(
        &self,
        budget: &Budget,
        evaluator: &Evaluator,
        run: &CaseRun,
        limit: f64,
    ) -> Option<u32> {
        let mut variables = self.variables.clone();
        let mut cost = |counters: &Counters| {
            variables.extend(counted(counters));
            let per = budget.per.as_ref().map_or(Ok(0.0), |per| evaluator.number(per, &variables));
            Some(evaluator.number(&budget.count, &variables).ok()? - limit * per.ok()?)
        };
        let idle = cost(&Counters::default())?;
        let costs = totals(run, name(&budget.kernel))
            .lines
            .iter()
            .rev()
            .filter_map(|(&line, counters)| Some((line, cost(counters)?)));
        costs.filter(|&(_, cost)| cost > idle).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(line, _)| line)
    }
}

fn figure(value: f64) -> String {
    // Three decimals, or three digits of a small figure.
    let scale =
        if value == 0.0 { 1.0 } else { 10_f64.powf((2.0 - value.abs().log10().floor()).clamp(3.0, 15.0)) };
    ((value * scale).round() / scale).to_string()
}
