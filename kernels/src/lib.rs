//! The CPU references of the built-in lessons, in `f64` and written to be read, and the generator of their
//! test data. Transcendental functions come from `libm`, so every platform gives the same bits.

mod daisyworld;
mod foundations;
mod inputs;
mod random;

use std::collections::BTreeMap;

pub use inputs::Inputs;
pub use random::Random;

/// Each result buffer by name, or what is wrong with the inputs.
pub type Results = Result<BTreeMap<&'static str, Vec<f64>>, String>;

pub type Reference = fn(&Inputs) -> Results;

/// Exercise folders name these, so a name stays for good.
const REFERENCES: &[(&str, Reference)] = &[
    ("block_reverse", foundations::block_reverse),
    ("block_sums", foundations::block_sums),
    ("daisyworld", daisyworld::run),
    ("difference", foundations::difference),
    ("histogram", foundations::histogram),
    ("image_invert", foundations::image_invert),
    ("matmul", foundations::matmul),
    ("relu", foundations::relu),
    ("saxpy", foundations::saxpy),
    ("vector_add", foundations::vector_add),
    ("window_sum", foundations::window_sum),
];

pub fn reference(name: &str) -> Option<Reference> {
    REFERENCES.iter().find(|(known, _)| *known == name).map(|&(_, reference)| reference)
}

pub fn reference_names() -> impl Iterator<Item = &'static str> {
    REFERENCES.iter().map(|&(name, _)| name)
}
