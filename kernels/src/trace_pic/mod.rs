//! Electrons on a ring, among ions that stand still. Time is in units of 1/ω_p, and the mean density is 1.

#[cfg(test)]
mod tests;

use std::f64::consts::TAU;

use crate::{Functions, Inputs, Random, Results, parallel};

pub const FUNCTIONS: Functions = &[("trace_pic", run), ("trace_pic_beams", beams)];

const CELLS: usize = 32;
/// 2π/√(3/8): the wavelength that grows fastest between beams at speeds of ±1.
const LENGTH: f64 = 10.260_398_641_294_913;
const DT: f64 = 0.2;
/// Particles that one thread deposits at a time.
const BATCH: usize = 4096;

/// The two nodes round a place, and the share of each.
fn weights(x: f64) -> [(usize, f64); 2] {
    let place = x * (CELLS as f64 / LENGTH);
    let (cell, right) = (place as usize, place - place as usize as f64);
    [(cell % CELLS, 1.0 - right), ((cell + 1) % CELLS, right)]
}

/// Each batch has a grid of its own, so that no two threads add to the same node.
fn deposit(particles: &[[f64; 2]]) -> Vec<f64> {
    let grids = parallel::map(particles.len().div_ceil(BATCH), |batch| {
        let mut grid = [0.0; CELLS];
        for &[x, _] in particles[batch * BATCH..].iter().take(BATCH) {
            weights(x).into_iter().for_each(|(node, share)| grid[node] += share);
        }
        grid
    });
    let charge = CELLS as f64 / particles.len() as f64;
    (0..CELLS).map(|node| charge * grids.iter().map(|grid| grid[node]).sum::<f64>()).collect()
}

/// Gauss's law, E′ = 1 − n, summed from face to face. A node takes the mean of its two faces.
fn field(density: &[f64]) -> Vec<f64> {
    let mut faces = [0.0; CELLS];
    let mut sum = 0.0;
    for (face, density) in faces.iter_mut().zip(density) {
        sum += (1.0 - density) * LENGTH / CELLS as f64;
        *face = sum;
    }
    let mean = faces.iter().sum::<f64>() / CELLS as f64;
    (0..CELLS).map(|node| 0.5 * (faces[(node + CELLS - 1) % CELLS] + faces[node]) - mean).collect()
}

fn wrapped(x: f64) -> f64 {
    if (0.0..LENGTH).contains(&x) { x } else { x.rem_euclid(LENGTH) }
}

/// Gathers with the weights of the deposit, so that no particle pushes itself, and makes a leapfrog step.
fn push(particles: &[[f64; 2]], field: &[f64]) -> Vec<[f64; 2]> {
    parallel::map(particles.len(), |i| {
        let [x, v] = particles[i];
        let v = v - DT * weights(x).iter().map(|&(node, share)| share * field[node]).sum::<f64>();
        [wrapped(x + DT * v), v]
    })
}

/// `x` and `v` after `steps` steps, and the `density` from which the last step began.
fn run(inputs: &Inputs) -> Results {
    let n = inputs.size("n")?;
    let (x, v) = (inputs.buffer("x", &[n])?, inputs.buffer("v", &[n])?);
    let (mut particles, mut density) = (parallel::map(n, |i| [wrapped(x[i]), v[i]]), Vec::new());
    for _ in 0..inputs.size("steps")? {
        density = deposit(&particles);
        particles = push(&particles, &field(&density));
    }
    // Rounding may put a particle at the ring's seam on either side of it, so its place is not compared.
    let clear = |x: f64| if (0.001..LENGTH - 0.001).contains(&x) { x } else { f64::NAN };
    let (x, v) = particles.iter().map(|&[x, v]| (clear(x), v)).unzip();
    Ok([("x", x), ("v", v), ("density", density)].into())
}

/// `beam` 0 moves right and beam 1 left, with a spread of `warmth` in speed. The particles start evenly spaced, and
/// are shifted by a sine wave of height `ripple`. Up to a ripple of 1.6 they stay in the order of their places.
fn beams(inputs: &Inputs) -> Results {
    let (n, ripple, warmth) = (inputs.size("n")?, inputs.number("ripple")?, inputs.number("warmth")?);
    let mut random = Random::new(inputs.seed);
    let particle = |i: usize| {
        let turn = ((i / 2) as f64 + 0.5) / n.div_ceil(2) as f64;
        (
            wrapped(LENGTH * turn + ripple * libm::sin(TAU * turn)),
            [1.0, -1.0][i % 2] + warmth * random.normal(),
        )
    };
    let (x, v) = (0..n).map(particle).unzip();
    Ok([("x", x), ("v", v), ("beam", (0..n).map(|i| (i % 2) as f64).collect())].into())
}
