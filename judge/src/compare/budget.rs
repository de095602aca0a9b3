//! Holds a run's counters to the exercise's budgets.

use warpschool_api::{BudgetReport, Counters};

use crate::exercise::evaluate::{Evaluator, Variables};
use crate::exercise::format::{Budget, Expression};
use crate::{CaseRun, ExerciseError, Value};

/// All that a budget can count. They are floats, so that `/` does not round.
pub(crate) fn measures(run: &CaseRun) -> Variables {
    let (totals, traffic) = (&run.totals, &run.traffic);
    let others = [
        ("blocks", totals.blocks),
        ("warps", totals.warps),
        ("threads", totals.threads),
        ("launches", traffic.launches),
        ("uploads", traffic.uploads),
        ("uploaded_bytes", traffic.uploaded_bytes),
        ("downloads", traffic.downloads),
        ("downloaded_bytes", traffic.downloaded_bytes),
    ];
    counted(&totals.counters).chain(others.into_iter().map(variable)).collect()
}

fn counted(counters: &Counters) -> impl Iterator<Item = (String, Value)> {
    Counters::NAMES.iter().filter_map(|&name| Some((name, counters.get(name)?))).map(variable)
}

fn variable((name, count): (&str, u64)) -> (String, Value) {
    (name.into(), Value::Float(count as f64))
}

/// A budget's figures in one case.
pub(crate) struct Measurement {
    variables: Variables,
    value: f64,
    at_least: Option<f64>,
    at_most: Option<f64>,
}

/// Gives nothing where the budget's `when` leaves the case out.
pub(crate) fn measure(
    budget: &Budget,
    evaluator: &Evaluator,
    parameters: &Variables,
    run: &CaseRun,
) -> Result<Option<Measurement>, ExerciseError> {
    if let Some(when) = &budget.when
        && !evaluator.truth(when, parameters)?
    {
        return Ok(None);
    }
    let mut variables = measures(run);
    variables.extend(parameters.clone());
    let number = |expression: &Option<Expression>| {
        expression.as_ref().map(|expression| evaluator.number(expression, &variables)).transpose()
    };
    let count = evaluator.number(&budget.count, &variables)?;
    let per = number(&budget.per)?.filter(|&per| per != 0.0).unwrap_or(1.0);
    let (at_least, at_most) = (number(&budget.at_least)?, number(&budget.at_most)?);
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
        let costs =
            run.totals.lines.iter().rev().filter_map(|(&line, counters)| Some((line, cost(counters)?)));
        costs.filter(|&(_, cost)| cost > idle).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(line, _)| line)
    }
}

fn figure(value: f64) -> String {
    ((value * 1000.0).round() / 1000.0).to_string()
}
