//! Electrical impedance tomography: an image of the conductivity within a disc, from currents and voltages at
//! its rim.

mod annealing;
mod mesh;
mod solver;
mod tables;
#[cfg(test)]
mod tests;

use crate::{Functions, Inputs, Results, parallel};
use annealing::{Draw, READINGS, Schedule};
use mesh::{ELECTRODES, Mesh};
use solver::{Matrix, Preconditioner};

pub const FUNCTIONS: Functions = &[
    ("impedance_tomography_jacobi", |inputs| potentials(inputs, Matrix::jacobi)),
    ("impedance_tomography_gauss_seidel", |inputs| potentials(inputs, Matrix::symmetric_gauss_seidel)),
    ("impedance_tomography_image", image),
    ("impedance_tomography_system", tables::system),
    ("impedance_tomography_survey", tables::survey),
];

/// The `potentials` of the first `patterns` patterns, in a body of conductivity `true_sigma`.
fn potentials(inputs: &Inputs, precondition: Preconditioner) -> Results {
    let mesh = Mesh::new(inputs.size("rings")?)?;
    let (patterns, iterations) = (inputs.size("patterns")?, inputs.size("iterations")?);
    if patterns > ELECTRODES {
        return Err("there are only 16 patterns".into());
    }
    let matrix = Matrix::assemble(&mesh, inputs.buffer("true_sigma", &[mesh.triangles.len()])?);
    let solve = |pattern| {
        matrix.solve(
            &solver::currents(&mesh, pattern),
            vec![0.0; mesh.places.len()],
            iterations,
            precondition,
        )
    };
    Ok([("potentials", parallel::map(patterns, solve).concat())].into())
}

/// The `sigma` that annealing finds from the `measured` voltages, and the `costs` on the way.
fn image(inputs: &Inputs) -> Results {
    let schedule = Schedule::of(inputs)?;
    let mesh = Mesh::new(schedule.rings)?;
    let count = schedule.rounds * schedule.sweeps * mesh.triangles.len();
    let (picks, numbers) = (inputs.buffer("picks", &[count])?, inputs.buffer("draws", &[count, 2])?);
    let draw = |(&pick, &[change, chance]): (&f64, &[f64; 2])| Draw { pick: pick as usize, change, chance };
    let mut draws: Vec<Draw> = picks.iter().zip(numbers.as_chunks().0).map(draw).collect();
    let measured = inputs.buffer("measured", &[READINGS])?;
    let (sigma, costs) = annealing::anneal(&mesh, measured, &schedule, &mut draws, |_, _| {});
    Ok([("sigma", sigma), ("costs", costs)].into())
}
