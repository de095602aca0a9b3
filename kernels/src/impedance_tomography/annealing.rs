//! The inverse problem: simulated annealing of the conductivities, from the rim inwards.

use super::mesh::{ELECTRODES, Mesh};
use super::solver::{Matrix, currents, dot};
use crate::{Inputs, parallel};

/// Each pattern is read at the pairs of electrodes 2 to 8 places further round.
pub const READINGS: usize = 7 * ELECTRODES;
const COOLING: f64 = 0.95;

/// The pattern that drives a reading, and the one whose two electrodes measure it.
fn patterns_of(reading: usize) -> (usize, usize) {
    (reading % ELECTRODES, (reading + 2 + reading / ELECTRODES) % ELECTRODES)
}

/// Improves the potentials of all 16 patterns.
pub fn solve_all(mesh: &Mesh, sigma: &[f64], guesses: &[Vec<f64>], iterations: usize) -> Vec<Vec<f64>> {
    let matrix = Matrix::assemble(mesh, sigma);
    parallel::map(ELECTRODES, |pattern| {
        matrix.solve(
            &currents(mesh, pattern),
            guesses[pattern].clone(),
            iterations,
            Matrix::symmetric_gauss_seidel,
        )
    })
}

pub fn voltages(mesh: &Mesh, potentials: &[Vec<f64>]) -> Vec<f64> {
    let voltage = |(driven, read): (usize, usize)| {
        potentials[driven][mesh.electrodes[read]]
            - potentials[driven][mesh.electrodes[(read + 1) % ELECTRODES]]
    };
    (0..READINGS).map(patterns_of).map(voltage).collect()
}

/// The derivative of each voltage by one triangle's σ. By reciprocity it needs no further solve: it is minus
/// the product, within the triangle, of the driving pattern's field and the reading pattern's.
pub fn sensitivity(mesh: &Mesh, potentials: &[Vec<f64>], triangle: usize) -> impl Iterator<Item = f64> {
    (0..READINGS).map(patterns_of).map(move |(driven, read)| {
        let along_side = |k: usize| {
            let [a, b] = [1, 2].map(|step| mesh.triangles[triangle][(k + step) % 3]);
            let drop = |pattern: usize| potentials[pattern][a] - potentials[pattern][b];
            mesh.couplings[3 * triangle + k] * drop(driven) * drop(read)
        };
        -(0..3).map(along_side).sum::<f64>()
    })
}

pub struct Schedule {
    pub rings: usize,
    /// Each round solves afresh, with `iterations` iterations, and then makes `sweeps` sweeps.
    pub rounds: usize,
    pub iterations: usize,
    pub sweeps: usize,
    /// The sweeps between the opening of one ring of triangles and of the next.
    pub patience: usize,
    pub first_temperature: f64,
    /// The largest change of σ, at the first temperature.
    pub reach: f64,
    pub lambda: f64,
}

impl Schedule {
    pub fn of(inputs: &Inputs) -> Result<Self, String> {
        let schedule = Self {
            rings: inputs.size("rings")?,
            rounds: inputs.size("rounds")?,
            iterations: inputs.size("iterations")?,
            sweeps: inputs.size("sweeps")?,
            patience: inputs.size("patience")?,
            first_temperature: inputs.number("first_temperature")?,
            reach: inputs.number("reach")?,
            lambda: inputs.number("lambda")?,
        };
        if schedule.first_temperature <= 0.0 || schedule.rounds.saturating_mul(schedule.sweeps) > 500 {
            return Err("annealing needs a `first_temperature` above 0, and at most 500 sweeps in all".into());
        }
        Ok(schedule)
    }
}

/// The random numbers of one proposal.
#[derive(Debug, Clone, Copy)]
pub struct Draw {
    pub pick: usize,
    /// From −1 to 1.
    pub change: f64,
    /// From 0 to 1.
    pub chance: f64,
}

/// Gives the conductivities, and the cost after each sweep. Every sweep has a draw for each triangle, and uses
/// as many as are open. `review` sees each draw, and its proposal's Δ/T, just before the decision.
pub fn anneal(
    mesh: &Mesh,
    measured: &[f64],
    schedule: &Schedule,
    draws: &mut [Draw],
    review: impl Fn(&mut Draw, f64),
) -> (Vec<f64>, Vec<f64>) {
    let cells = mesh.triangles.len();
    let (mut sigma, mut costs) = (vec![1.0; cells], Vec::new());
    let mut potentials = vec![vec![0.0; mesh.places.len()]; ELECTRODES];
    let mut temperature = schedule.first_temperature;
    for round in draws.chunks_mut(schedule.sweeps * cells) {
        potentials = solve_all(mesh, &sigma, &potentials, schedule.iterations);
        let relative = |(value, measured): (f64, &f64)| value / measured;
        let mut misfit: Vec<f64> =
            voltages(mesh, &potentials).into_iter().zip(measured).map(|pair| relative(pair) - 1.0).collect();
        let slopes: Vec<Vec<f64>> = parallel::map(cells, |cell| {
            sensitivity(mesh, &potentials, cell).zip(measured).map(relative).collect()
        });

        for sweep in round.chunks_mut(cells) {
            let closed_rings = (schedule.rings - 1).saturating_sub(costs.len() / schedule.patience);
            let closed = 8 * closed_rings * closed_rings;
            let reach = schedule.reach * (temperature / schedule.first_temperature).sqrt();
            for draw in &mut sweep[..cells - closed] {
                let cell = closed + draw.pick % (cells - closed);
                let (old, slope) = (sigma[cell], &slopes[cell]);
                let new = (old + reach * draw.change).clamp(0.1, 10.0);
                let step = new - old;
                let others = mesh.neighbours[3 * cell..][..3].iter().filter(|&&other| other != cell);
                let roughening: f64 = others.map(|&other| step * (new + old - 2.0 * sigma[other])).sum();
                let rise = step * (2.0 * dot(slope, &misfit) + step * dot(slope, slope))
                    + schedule.lambda * roughening;
                review(draw, rise / temperature);
                if draw.chance < libm::exp(-rise / temperature) {
                    sigma[cell] = new;
                    misfit.iter_mut().zip(slope).for_each(|(misfit, slope)| *misfit += step * slope);
                }
            }
            // Each edge is met from both of its triangles.
            let jumps =
                mesh.neighbours.iter().enumerate().map(|(side, &other)| sigma[side / 3] - sigma[other]);
            costs.push(
                dot(&misfit, &misfit) + 0.5 * schedule.lambda * jumps.map(|jump| jump * jump).sum::<f64>(),
            );
            temperature *= COOLING;
        }
    }
    (sigma, costs)
}
