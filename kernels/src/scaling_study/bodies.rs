//! Stars in a plane, each pulled by all the others.

use crate::{Inputs, Random, Results, parallel};

/// Added to each squared distance. It bounds the pull of a close star, and makes a star's pull on itself zero.
const SOFTENING: f64 = 0.01;

type Vector = [f64; 2];

fn accelerations(positions: &[Vector], masses: &[f64]) -> Vec<Vector> {
    parallel::map(positions.len(), |i| {
        let ([x, y], mut sum) = (positions[i], [0.0; 2]);
        for ([other_x, other_y], mass) in positions.iter().zip(masses) {
            let (dx, dy) = (other_x - x, other_y - y);
            let square = dx * dx + dy * dy + SOFTENING;
            let pull = mass / (square * square.sqrt());
            sum = [sum[0] + pull * dx, sum[1] + pull * dy];
        }
        sum
    })
}

/// `steps` steps of `dt`: the velocities change first, and the stars move at the new ones.
pub fn run(inputs: &Inputs) -> Results {
    let (n, dt) = (inputs.size("n")?, inputs.number("dt")?);
    let masses = inputs.buffer("masses", &[n])?;
    let mut positions = inputs.buffer("positions", &[n, 2])?.to_vec();
    let mut velocities = inputs.buffer("velocities", &[n, 2])?.to_vec();
    let mut pulls = Vec::new();
    for _ in 0..inputs.size("steps")? {
        pulls = accelerations(positions.as_chunks().0, masses).into_flattened();
        for i in 0..2 * n {
            velocities[i] += dt * pulls[i];
            positions[i] += dt * velocities[i];
        }
    }
    Ok([("accelerations", pulls), ("positions", positions), ("velocities", velocities)].into())
}

/// Two discs of light stars, each circling a heavy one, on a course that brings them close. The mass is about 1.
pub fn galaxies(inputs: &Inputs) -> Results {
    const CORE_MASS: f64 = 0.45;
    let n = inputs.size("n")?;
    let mut random = Random::new(inputs.seed);
    let (mut positions, mut velocities, mut masses) = (Vec::new(), Vec::new(), Vec::new());
    for star in 0..n {
        // The heavy stars come last: an `f32` sum that began with them would lose the faintest pulls.
        let (is_core, side) = (star + 2 >= n, if star % 2 == 0 { 1.0 } else { -1.0 });
        let radius = if is_core { 0.0 } else { 0.12 + 0.33 * random.uniform() };
        let (sin, cos) = libm::sincos(std::f64::consts::TAU * random.uniform());
        let speed = radius * (CORE_MASS / libm::pow(radius * radius + SOFTENING, 1.5)).sqrt();
        positions.extend([side + radius * cos, 0.3 * side + radius * sin]);
        velocities.extend([-0.28 * side - speed * sin, 0.17 * side + speed * cos]);
        masses.push(if is_core { CORE_MASS } else { 0.05 * (0.5 + random.uniform()) / n as f64 });
    }
    Ok([("positions", positions), ("velocities", velocities), ("masses", masses)].into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_attracts_by_the_softened_law() {
        let pulls = accelerations(&[[0.0, 0.0], [0.0, 0.24_f64.sqrt()]], &[1.0, 3.0]);
        assert!((pulls[0][1] - 24.0 * 0.24_f64.sqrt()).abs() < 1e-12 && pulls[0][0] == 0.0, "{pulls:?}");
    }

    #[test]
    fn the_forces_cancel() {
        let mut inputs = Inputs::of(&[("n", 101.0), ("steps", 3.0), ("dt", 0.04)], &[]);
        let start = galaxies(&inputs).unwrap();
        inputs.buffers.extend(start.iter().map(|(&name, values)| (name.into(), values.clone())));
        let pulls = &run(&inputs).unwrap()["accelerations"];
        for axis in 0..2 {
            let force: f64 =
                start["masses"].iter().enumerate().map(|(i, mass)| mass * pulls[2 * i + axis]).sum();
            assert!(force.abs() < 1e-14, "{force}");
        }
    }
}
