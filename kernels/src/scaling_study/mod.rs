//! Eight loads that scale in different ways, and a model of their times. Three loads are from Foundations.

mod bodies;
mod loads;
mod model;

use crate::Functions;

pub const FUNCTIONS: Functions = &[
    ("scaling_study_collatz", loads::collatz),
    ("scaling_study_costs", model::costs),
    ("scaling_study_galaxies", bodies::galaxies),
    ("scaling_study_mandelbrot", loads::mandelbrot),
    ("scaling_study_nbody", bodies::run),
    ("scaling_study_predict", model::predict),
    ("scaling_study_primes", loads::primes),
    ("scaling_study_quadrature", loads::quadrature),
];
