//! Judges an answer to an exercise, in three steps that the tab, the command line and the grader share:
//!
//! 1. `prepare` makes each case's inputs and expected values;
//! 2. [`execute`] runs the student's code on a [`Device`], knowing no expected value;
//! 3. `compare` gives the report.

#[cfg(feature = "grading")]
mod compare;
mod device;
mod devices;
mod engine;
mod execute;
#[cfg(feature = "grading")]
mod exercise;
#[cfg(feature = "grading")]
mod generate;
#[cfg(feature = "lessons")]
mod lessons;
#[cfg(feature = "grading")]
mod pack;
#[cfg(feature = "grading")]
mod picture;
mod plan;
#[cfg(feature = "grading")]
mod prepare;
#[cfg(feature = "grading")]
mod replay;
mod signature;
#[cfg(feature = "grading")]
mod standalone;
#[cfg(feature = "grading")]
mod supply;
#[cfg(feature = "grading")]
mod sweep;
mod totals;
mod value;

#[cfg(feature = "grading")]
pub use compare::{compare, confirm};
pub use device::*;
pub use devices::*;
pub use execute::{execute, measure};
#[cfg(feature = "lessons")]
pub use exercise::schema::schema;
#[cfg(feature = "grading")]
pub use exercise::{Exercise, ExerciseError, Files, mend::did_you_mean};
#[cfg(feature = "lessons")]
pub use lessons::{
    Benchmark, Check, Contender, Content, Course, Lesson, is_litter, markdown, read_folder, validate,
};
#[cfg(feature = "grading")]
pub use picture::{Application, pictures};
pub use plan::*;
#[cfg(feature = "grading")]
pub use prepare::{Prepared, Selection, Workload, prepare};
#[cfg(feature = "grading")]
pub use replay::inspector;
pub use signature::{Parameter, Passing, Signature};
#[cfg(feature = "grading")]
pub use standalone::standalone;
#[cfg(feature = "grading")]
pub use supply::{Arrays, Call, Data, Fault, Inputs, Purpose, Supplier, call_built_in};
#[cfg(feature = "grading")]
pub use sweep::simulate_point;
pub use totals::Totals;
pub use value::*;
