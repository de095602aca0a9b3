//! The CPU references of the built-in lessons, in `f64` and written to be read, and the generators of their
//! test data. Transcendental functions come from `libm`, so every platform gives the same bits.

mod adaptive_distance_fields;
mod daisyworld;
mod dg_level_set;
mod foundations;
mod fuzzy_minimals;
mod gauss_transform;
mod gene_networks;
mod helmholtz_fmm;
mod hybrid_rodinia;
mod impedance_tomography;
mod inputs;
mod inverse_heat;
mod iterative_solvers;
mod mesh_refinement;
mod monte_carlo_options;
mod non_local_means;
mod parallel;
mod pennes_bioheat;
mod random;
mod ray_traversal;
mod reverse_time_migration;
mod scaling_study;
mod stable_fluids;
mod streams_and_nesting;
mod trace_pic;
mod vsnr_wavelet;

use std::collections::BTreeMap;

pub use inputs::Inputs;
pub use parallel::on_threads;
pub use random::Random;

/// Buffers or figures by name, or what is wrong with the inputs.
pub type Results = Result<BTreeMap<&'static str, Vec<f64>>, String>;

/// A lesson's references, generators and measures. Exercise folders name them, so a name stays for good.
type Functions = &'static [(&'static str, fn(&Inputs) -> Results)];

#[rustfmt::skip]
const LESSONS: &[Functions] = &[
    adaptive_distance_fields::FUNCTIONS,
    daisyworld::FUNCTIONS,
    dg_level_set::FUNCTIONS,
    foundations::FUNCTIONS,
    fuzzy_minimals::FUNCTIONS,
    gauss_transform::FUNCTIONS,
    gene_networks::FUNCTIONS,
    helmholtz_fmm::FUNCTIONS,
    hybrid_rodinia::FUNCTIONS,
    impedance_tomography::FUNCTIONS,
    inverse_heat::FUNCTIONS,
    iterative_solvers::FUNCTIONS,
    mesh_refinement::FUNCTIONS,
    monte_carlo_options::FUNCTIONS,
    non_local_means::FUNCTIONS,
    pennes_bioheat::FUNCTIONS,
    ray_traversal::FUNCTIONS,
    reverse_time_migration::FUNCTIONS,
    scaling_study::FUNCTIONS,
    stable_fluids::FUNCTIONS,
    streams_and_nesting::FUNCTIONS,
    trace_pic::FUNCTIONS,
    vsnr_wavelet::FUNCTIONS,
];

pub fn call(name: &str, inputs: &Inputs) -> Results {
    let found = LESSONS.iter().copied().flatten().find(|(known, _)| *known == name);
    found.ok_or_else(|| format!("no built-in function is named `{name}`"))?.1(inputs)
}

pub fn names() -> Vec<&'static str> {
    LESSONS.iter().copied().flatten().map(|&(name, _)| name).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_two_functions_share_a_name() {
        let mut names = super::names();
        names.sort_unstable();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    }
}
