//! Makes an author's exercise ready for tabs: see [`crate::pack`].

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use warpschool_api::Language;

use super::Content;
use crate::compare::{budget, residual};
use crate::exercise::evaluate::Evaluator;
use crate::exercise::format::Fill;
use crate::pack::{self, Pack, fingerprint};
use crate::{
    Arrays, Call, Data, Execution, ExerciseError, Fault, Prepared, Purpose, Selection, Supplier, prepare,
};

/// The most that a view holds of inputs and expected values.
const MAX_PACKED_BYTES: usize = 4 << 20;

/// Notes what the visible cases ask for, and so nothing that only hidden ones do.
#[derive(Debug)]
struct Recorder {
    rest: Arc<dyn Supplier>,
    pack: Mutex<Pack>,
    /// A tab makes these for itself. The server keeps them, to save a jail for each case of each answer.
    built_in: Mutex<BTreeMap<String, Arrays>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn bytes<'a>(arrays: impl Iterator<Item = &'a Vec<f64>>) -> usize {
    arrays.map(|values| values.len() * pack::width(values)).sum()
}

impl Recorder {
    fn check_size(&self) -> Result<(), Fault> {
        let pack = locked(&self.pack);
        let bytes = bytes(
            pack.calls.values().flat_map(Arrays::values).chain(pack.data.values().map(|it| &it.values)),
        );
        if bytes <= MAX_PACKED_BYTES {
            return Ok(());
        }
        Err(Fault::Named(format!(
            "the data and expected values of the visible cases come to {:.1} MiB, and a student's tab is sent at \
             most {} MiB. Make the case smaller, or mark it hidden or large",
            bytes as f64 / f64::from(1 << 20),
            MAX_PACKED_BYTES >> 20
        )))
    }
}

impl Supplier for Recorder {
    fn own_functions(&self) -> Vec<String> {
        self.rest.own_functions()
    }

    fn call(&self, call: &Call) -> Result<Arrays, Fault> {
        let arrays = self.rest.call(call)?;
        if call.purpose == Purpose::Measure {
            return Ok(arrays);
        }
        if !self.own_functions().iter().any(|own| own == call.function) {
            let mut kept = locked(&self.built_in);
            if bytes(kept.values().chain([&arrays]).flat_map(Arrays::values)) <= MAX_PACKED_BYTES {
                kept.insert(fingerprint(call), arrays.clone());
            }
            return Ok(arrays);
        }
        let bits = |arrays: &Arrays| arrays.values().flatten().map(|it| it.to_bits()).collect::<Vec<_>>();
        if bits(&self.rest.call_again(call)?) != bits(&arrays) {
            return Err(Fault::Named(format!(
                "two runs of `{}` give different values, so grades would not repeat. Look for a variable \
                 that is never set, and take random numbers from a generator's `seed`",
                call.function
            )));
        }
        locked(&self.pack).calls.insert(fingerprint(call), arrays.clone());
        self.check_size()?;
        Ok(arrays)
    }

    fn data(&self, name: &str) -> Result<Arc<Data>, Fault> {
        let data = self.rest.data(name)?;
        locked(&self.pack).data.insert(name.into(), data.clone());
        self.check_size()?;
        Ok(data)
    }
}

impl Content {
    /// Runs the author's functions on the visible cases, and puts what a tab needs of that into the view.
    pub fn packed(mut self) -> Result<Self, ExerciseError> {
        let rest = self.exercise.supplier.clone();
        let recorder =
            Arc::new(Recorder { rest: rest.clone(), pack: Mutex::default(), built_in: Mutex::default() });
        self.exercise.supplier = recorder.clone();
        let (exercise, definition) = (&self.exercise, &self.exercise.definition);
        residual::try_measures(&prepare(exercise, Selection::default())?)?;
        // These vary the parameters, and leave each buffer its own fill.
        if definition.application.is_some() || !exercise.sweeps().is_empty() {
            for buffer in definition.buffers.values() {
                if let Some(Fill::File(name)) = &buffer.get_ref().fill {
                    recorder
                        .data(name.get_ref())
                        .map_err(|fault| exercise.blame(name, "the application", fault))?;
                }
            }
        }
        let mut pack = std::mem::take(&mut *locked(&recorder.pack));
        pack.functions = exercise.own_functions();
        pack.write(&mut self.view.definition);
        pack.calls.append(&mut locked(&recorder.built_in));
        self.exercise.supplier = Arc::new(Pack { rest: Some(rest), ..pack });
        Ok(self)
    }

    /// Whether a budget of this language is relative to its solution.
    pub fn needs_solution_figures(&self, language: Language) -> bool {
        let budgets = self.exercise.definition.budgets.iter();
        budgets.filter(|it| it.holds_for(language)).any(|it| self.exercise.is_relative(it))
    }

    /// Gives relative budgets their figures, from a run of the solution on the simulator.
    pub fn set_solution_figures(
        &mut self,
        language: Language,
        prepared: &Prepared,
        execution: &Execution,
    ) -> Result<(), ExerciseError> {
        let (exercise, mut figures) = (&self.exercise, Vec::new());
        let evaluator = Evaluator::new(&exercise.file);
        let cases = prepared.cases.iter().zip(&prepared.plan.cases).zip(&execution.cases);
        for ((case, plan), run) in cases.filter(|((case, _), _)| !case.case.hidden) {
            for (index, declared) in exercise.definition.budgets.iter().enumerate() {
                if declared.holds_for(language) && exercise.is_relative(declared) {
                    let key = budget::solution_key(language, index, case.case.name.get_ref());
                    let measured = budget::measure(declared, &evaluator, &plan.parameters, run, Some(1.0))?;
                    figures.extend(measured.map(|measured| (key, measured.value)));
                }
            }
        }
        for (key, figure) in figures {
            self.view.definition.insert(format!("{}{key}", pack::SOLUTION), pack::encode(&[figure]));
            self.exercise.solution_figures.insert(key, figure);
        }
        Ok(())
    }
}
