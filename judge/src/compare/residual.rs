//! Judges a result by how well it solves the problem, where many results would do.

use crate::exercise::format::Comparator;
use crate::{BufferPlan, Call, CaseRun, ExerciseError, Fault, Prepared, Purpose};

pub(crate) const TOO_LARGE: &str = "The residual of";

struct Residual<'a> {
    buffer: &'a str,
    #[cfg(feature = "lessons")]
    measure: &'a crate::exercise::Spanned<String>,
    at_most: f64,
    figure: Result<f64, Fault>,
}

/// `result` gives a result buffer's values, from its index.
fn residuals(
    prepared: &Prepared,
    case: usize,
    result: impl Fn(usize, &BufferPlan) -> Vec<f64>,
) -> Vec<Residual<'_>> {
    let Some(mut inputs) = prepared.cases[case].inputs.clone() else { return Vec::new() };
    let (exercise, buffers) = (&prepared.exercise, &prepared.plan.cases[case].buffers);
    for (index, buffer) in buffers.iter().enumerate().filter(|(_, buffer)| buffer.role.is_result()) {
        inputs.buffers.insert(format!("student_{}", buffer.name), result(index, buffer));
    }
    let residuals =
        buffers.iter().zip(exercise.definition.buffers.values()).filter_map(|(buffer, declared)| {
            let Some(Comparator::Residual { measure, at_most }) = &declared.get_ref().compare else {
                return None;
            };
            let wanted = &[buffer.without_contents()];
            let call =
                Call { purpose: Purpose::Measure, function: measure.get_ref(), inputs: &inputs, wanted };
            let figure = exercise.supplier.call(&call).and_then(|figures| {
                let figure = figures.get(&buffer.name).and_then(|figure| figure.first().copied());
                figure.ok_or_else(|| Fault::Named("the measure gives no figure for it".into()))
            });
            Some(Residual {
                buffer: &buffer.name,
                #[cfg(feature = "lessons")]
                measure,
                at_most: *at_most,
                figure,
            })
        });
    residuals.collect()
}

/// Why a case is neither passed nor failed.
pub(super) enum Unmeasured {
    InTab,
    Unavailable(ExerciseError),
}

/// Why the case fails, if it does. The run's results are whole and finite.
pub(super) fn failure(prepared: &Prepared, case: usize, run: &CaseRun) -> Result<Option<String>, Unmeasured> {
    let decoded = |index: usize, buffer: &BufferPlan| {
        run.buffers[index].as_chunks().0.iter().map(|&word| buffer.scalar.decode(word)).collect()
    };
    for Residual { buffer, at_most, figure, .. } in residuals(prepared, case, decoded) {
        let problem = match figure {
            Ok(figure) if figure <= at_most => continue,
            Ok(figure) => format!("is {figure:.3e}, and at most {at_most:e} passes"),
            Err(Fault::ServerOnly) => return Err(Unmeasured::InTab),
            Err(Fault::Elsewhere(error)) if error.is_unavailable() => {
                return Err(Unmeasured::Unavailable(error));
            }
            Err(Fault::Elsewhere(_)) => "cannot be measured for these results".into(),
            Err(Fault::Named(problem)) => format!("cannot be measured: {problem}"),
        };
        return Ok(Some(format!("{TOO_LARGE} `{buffer}` {problem}.")));
    }
    Ok(None)
}

/// Gives each of the author's measures the reference's own results, to show its faults in full.
#[cfg(feature = "lessons")]
pub(crate) fn try_measures(prepared: &Prepared) -> Result<(), ExerciseError> {
    let exercise = &prepared.exercise;
    if !exercise
        .functions()
        .iter()
        .any(|(purpose, name)| *purpose == Purpose::Measure && exercise.is_own(name))
    {
        return Ok(());
    }
    for (index, case) in prepared.cases.iter().enumerate() {
        for residual in residuals(prepared, index, |buffer, _| case.buffers[buffer].values.clone()) {
            residual
                .figure
                .map_err(|fault| exercise.blame(residual.measure, case.case.name.get_ref(), fault))?;
        }
    }
    Ok(())
}
