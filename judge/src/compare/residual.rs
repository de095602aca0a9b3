//! Judges a result by how well it solves the problem, where many results would do.

use crate::exercise::format::Comparator;
use crate::{CaseRun, Prepared};

pub(crate) const TOO_LARGE: &str = "The residual of";

/// Why the case fails, if it does. The run's results are whole and finite.
pub(super) fn failure(prepared: &Prepared, index: usize, run: &CaseRun) -> Option<String> {
    let mut inputs = prepared.cases[index].inputs.clone()?;
    for (buffer, bytes) in prepared.plan.cases[index].buffers.iter().zip(&run.buffers) {
        if buffer.role.is_result() {
            let values = bytes.as_chunks().0.iter().map(|&word| buffer.scalar.decode(word));
            inputs.buffers.insert(format!("student_{}", buffer.name), values.collect());
        }
    }
    prepared.exercise.definition.buffers.iter().find_map(|(name, buffer)| {
        let Some(Comparator::Residual { measure, at_most }) = &buffer.get_ref().compare else { return None };
        let figures = warpschool_kernels::call(measure.get_ref(), &inputs);
        let figure = figures.and_then(|figures| {
            let figure = figures.get(name.as_str()).and_then(|figure| figure.first().copied());
            figure.ok_or_else(|| "the measure gives no figure for it".into())
        });
        match figure {
            Ok(figure) if figure <= *at_most => None,
            Ok(figure) => {
                Some(format!("{TOO_LARGE} `{name}` is {figure:.3e}, and at most {at_most:e} passes."))
            }
            Err(problem) => Some(format!("{TOO_LARGE} `{name}` cannot be measured: {problem}.")),
        }
    })
}
