//! The Foundations exercises.

mod data;
mod elements;
mod grids;
mod runs;

use crate::{Functions, Results};

pub const FUNCTIONS: Functions = &[
    ("block_reverse", runs::reverse),
    ("block_sums", runs::sums),
    ("difference", elements::difference),
    ("foundations_brighten", grids::brighten),
    ("foundations_convolution", grids::convolution),
    ("foundations_darts", runs::darts),
    ("foundations_deltas", runs::deltas),
    ("foundations_padded_test_card", data::padded_test_card),
    ("foundations_ramp", data::ramp),
    ("foundations_rods", runs::rods),
    ("foundations_scan", runs::scan),
    ("foundations_scores", elements::scores),
    ("foundations_series", elements::series),
    ("foundations_signal", data::signal),
    ("foundations_softmax", grids::softmax),
    ("foundations_sort", runs::sort),
    ("foundations_sparse_matrix", data::sparse_matrix),
    ("foundations_spmv", grids::spmv),
    ("foundations_test_card", data::test_card),
    ("foundations_transpose", grids::transpose),
    ("histogram", runs::histogram),
    ("image_invert", grids::invert),
    ("matmul", grids::matmul),
    ("relu", elements::relu),
    ("saxpy", elements::saxpy),
    ("vector_add", elements::vector_add),
    ("window_sum", elements::window_sum),
];

fn result(name: &'static str, values: Vec<f64>) -> Results {
    Ok([(name, values)].into())
}

/// The first result of a function.
#[cfg(test)]
fn run(
    function: fn(&crate::Inputs) -> Results,
    parameters: &[(&str, f64)],
    buffers: &[(&str, &[f64])],
) -> Vec<f64> {
    function(&crate::Inputs::of(parameters, buffers)).unwrap().into_values().next().unwrap()
}

#[cfg(test)]
const FIVE: &[f64] = &[1.0, 2.0, 4.0, 8.0, 16.0];
