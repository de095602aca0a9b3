//! The functions and data files that an exercise names, and the rules for them.

use std::sync::Arc;

use super::format::{Case, Comparator, Fill};
use super::mend::did_you_mean;
use super::{Exercise, ExerciseError, Spanned};
use crate::{Data, Fault, Purpose};

impl Exercise {
    pub(crate) fn functions(&self) -> Vec<(Purpose, &Spanned<String>)> {
        let mut named = vec![(Purpose::Reference, &self.definition.reference)];
        for buffer in self.definition.buffers.values().map(Spanned::get_ref) {
            named.extend(buffer.generator().map(|name| (Purpose::Generator, name)));
            if let Some(Comparator::Residual { measure, .. }) = &buffer.compare {
                named.push((Purpose::Measure, measure));
            }
        }
        named
    }

    /// The data file that fills this buffer in this case.
    pub(crate) fn data_file<'a>(&'a self, case: &'a Case, buffer: &str) -> Option<&'a Spanned<String>> {
        match (case.files.get(buffer), &self.definition.buffers.get(buffer)?.get_ref().fill) {
            (Some(file), _) | (None, Some(Fill::File(file))) => Some(file),
            _ => None,
        }
    }

    /// The file's numbers, if they fit the buffer. Axes of length 1 do not count, and a list fits any shape.
    pub(crate) fn data(
        &self,
        case: &Case,
        file: &Spanned<String>,
        buffer: &str,
        shape: &[u64],
    ) -> Result<Arc<Data>, ExerciseError> {
        let (name, case) = (file.get_ref(), case.name.get_ref());
        let data = self.supplier.data(name).map_err(|fault| match fault {
            Fault::Named(problem) => self.file.error(file, problem),
            Fault::Elsewhere(error) => error,
            fault => self.blame(file, case, fault),
        })?;
        let [given, wanted] = [&data.shape[..], shape]
            .map(|axes| axes.iter().copied().filter(|&length| length != 1).collect::<Vec<_>>());
        let is_as_long = data.values.len() as u64 == shape.iter().copied().fold(1, u64::saturating_mul);
        if given == wanted || is_as_long && given.len().min(wanted.len()) == 1 {
            return Ok(data);
        }
        let path = name.split('#').next().unwrap_or_default().trim();
        let other_mend = match path.to_ascii_lowercase().rsplit('.').next() {
            Some("npy") => String::new(),
            Some("png") => format!(", the height first, or choose the channels, as in `{path}#grey`"),
            _ => format!(", or pick columns by heading or number, as in `{path}#2`"),
        };
        let problem = format!(
            "{name} has the shape {:?}, but `{buffer}` has {shape:?}. Set the case's parameters to match{other_mend}",
            data.shape
        );
        Err(self.blame(file, case, Fault::Named(problem)))
    }
}

pub(super) fn check(exercise: &Exercise) -> Result<(), ExerciseError> {
    check_functions(exercise)?;
    check_what_tabs_run(exercise)?;
    for (name, file) in exercise.cases().iter().flat_map(|case| &case.files) {
        let problem = match exercise.definition.buffers.get(name) {
            None => exercise.no_buffer(name),
            Some(buffer) if buffer.get_ref().role.is_generated() => continue,
            Some(_) => format!("`{name}` is no `input` or `in-place` buffer, so no file fills it"),
        };
        return Err(exercise.file.error(file, problem));
    }
    Ok(())
}

fn check_functions(exercise: &Exercise) -> Result<(), ExerciseError> {
    let (own, built_in, named) =
        (exercise.supplier.own_functions(), warpschool_kernels::names(), exercise.functions());
    let unknown =
        named.iter().find(|(_, it)| !exercise.is_own(it) && !built_in.contains(&it.get_ref().as_str()));
    // Else a fork would go on using its built-in reference, whatever its author writes.
    let is_unused = !own.is_empty() && !named.iter().any(|(_, name)| exercise.is_own(name));
    let Some((purpose, key)) = unknown.or(named.first().filter(|_| is_unused)) else { return Ok(()) };
    let (purpose, name) = (purpose.name(), key.get_ref());
    let problem = match did_you_mean(name, &built_in) {
        _ if !own.is_empty() => {
            let mend = did_you_mean(name, &own);
            format!("the reference file defines `{}`, but no `{name}`{mend}", own.join("`, `"))
        }
        mend if mend.is_empty() => {
            format!("there is no such {purpose}; define `{name}` in reference.cpp, or name a built-in one")
        }
        mend => format!("there is no such {purpose} built in, and no reference.cpp{mend}"),
    };
    Err(exercise.file.error(key, problem))
}

/// Sweeps and applications run in a tab with parameters that the server has not prepared.
fn check_what_tabs_run(exercise: &Exercise) -> Result<(), ExerciseError> {
    let (file, definition) = (&exercise.file, &exercise.definition);
    for (purpose, key) in exercise.functions().into_iter().filter(|(_, name)| exercise.is_own(name)) {
        let problem = |what: &str, mend: &str| {
            format!(
                "{what} would run `{}` in the student's tab, and your reference file never leaves the server. {mend}",
                key.get_ref()
            )
        };
        if let Some(sweep) = definition.sweeps.first() {
            return Err(file.error(&sweep.parameter, problem("a sweep", "Remove [[sweeps]]")));
        }
        if let (Some(application), Purpose::Generator) = (&definition.application, purpose) {
            let mend = "Fill the inputs in another way, or remove [application]";
            return Err(file.error(application, problem("the application", mend)));
        }
    }
    Ok(())
}
