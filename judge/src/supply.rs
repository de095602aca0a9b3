//! Where an exercise's functions and data files come from: this binary, an author's folder, or a tab's pack.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

pub use warpschool_kernels::Inputs;

use crate::exercise::Spanned;
use crate::{BufferPlan, Exercise, ExerciseError};

/// Buffers by name.
pub type Arrays = BTreeMap<String, Vec<f64>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Reference,
    Generator,
    Measure,
}

impl Purpose {
    pub fn name(self) -> &'static str {
        match self {
            Self::Reference => "reference",
            Self::Generator => "generator",
            Self::Measure => "measure",
        }
    }
}

pub struct Call<'a> {
    pub purpose: Purpose,
    pub function: &'a str,
    pub inputs: &'a Inputs,
    /// The buffers to give. A measure gives one figure instead, under its buffer's name.
    pub wanted: &'a [BufferPlan],
}

/// The numbers in a data file, the slowest axis first.
#[derive(Debug, Clone, PartialEq)]
pub struct Data {
    pub shape: Vec<u64>,
    pub values: Vec<f64>,
    /// The value that is 1 in a buffer of floats: white in an image, and otherwise 1.
    pub unit: f64,
}

#[derive(Debug, Clone)]
pub enum Fault {
    /// It belongs to the key of `exercise.toml` that names the function or file.
    Named(String),
    /// It lies in another file, or in the machine.
    Elsewhere(ExerciseError),
    /// A tab has no copy of the author's code.
    ServerOnly,
}

pub trait Supplier: Debug + Send + Sync {
    /// The author's own functions. They go before built-in ones of the same name, and never leave the server.
    fn own_functions(&self) -> Vec<String> {
        Vec::new()
    }

    fn call(&self, call: &Call) -> Result<Arrays, Fault> {
        call_built_in(call.function, call.inputs).map_err(Fault::Named)
    }

    /// The same call under other conditions, to show faults that one call may hide.
    fn call_again(&self, call: &Call) -> Result<Arrays, Fault> {
        self.call(call)
    }

    fn data(&self, _name: &str) -> Result<Arc<Data>, Fault> {
        Err(Fault::Named("a built-in exercise has no data files".into()))
    }
}

#[derive(Debug)]
pub(crate) struct BuiltIn;

impl Supplier for BuiltIn {}

pub fn call_built_in(function: &str, inputs: &Inputs) -> Result<Arrays, String> {
    let results = warpschool_kernels::call(function, inputs)?;
    Ok(results.into_iter().map(|(name, values)| (name.into(), values)).collect())
}

impl Exercise {
    /// Those of the author's functions that `exercise.toml` names.
    pub fn own_functions(&self) -> Vec<String> {
        let named = self.functions().into_iter().filter(|(_, name)| self.is_own(name));
        named.map(|(_, name)| name.get_ref().clone()).collect()
    }

    pub(crate) fn is_own(&self, function: &Spanned<String>) -> bool {
        self.supplier.own_functions().contains(function.get_ref())
    }

    /// `key` names the function or the file.
    pub(crate) fn blame(&self, key: &Spanned<String>, case: &str, fault: Fault) -> ExerciseError {
        let in_case = |problem: &str| format!("for \"{case}\", {problem}");
        match fault {
            Fault::Named(problem) => self.file.error(key, in_case(&problem)),
            Fault::Elsewhere(error) if error.is_unavailable() => error,
            Fault::Elsewhere(error) => ExerciseError { message: in_case(&error.message), ..error },
            Fault::ServerOnly => self.file.error(key, in_case("only the server has this")),
        }
    }
}
