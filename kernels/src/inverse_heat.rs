//! An inverse heat problem: find the powers of four heaters in a plate from what nine sensors read. Each time
//! step of the plate is a linear system, solved by preconditioned conjugate gradients.

use crate::{Functions, Inputs, Random, Results, parallel};

pub const FUNCTIONS: Functions = &[("inverse_heat", run), ("inverse_heat_readings", generate)];

const TIME_STEP: f64 = 0.01;
const HEATERS: [[f64; 2]; 4] = [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]];
/// Sensors stand at these sixteenths of the side, along both axes.
const SENSORS: [usize; 3] = [3, 8, 13];

/// Four copies of the plate, one for each heater, stacked into one vector. Each has n × n inner nodes.
struct Plates {
    n: usize,
    /// The heat capacity c of each column.
    capacity: Vec<f64>,
    /// The time step over the squared spacing of the nodes.
    coupling: f64,
}

impl Plates {
    fn new(n: usize) -> Self {
        let capacity = (1..=n).map(|column| if 2 * column > n + 1 { 100.0 } else { 1.0 }).collect();
        Self { n, capacity, coupling: TIME_STEP * (n as f64 + 1.0).powi(2) }
    }

    /// A vector with `value(row, column)` at each node. Rows count on through all four plates.
    fn field(&self, value: impl Fn(usize, usize) -> f64 + Sync) -> Vec<f64> {
        let row = |row| (0..self.n).map(|column| value(row, column)).collect::<Vec<_>>();
        parallel::map(HEATERS.len() * self.n, row).concat()
    }

    /// What each plate's own heater gives at unit power.
    fn heating(&self) -> Vec<f64> {
        let place = |node: usize| (node + 1) as f64 / (self.n + 1) as f64;
        self.field(|row, column| {
            let [x, y] = HEATERS[row / self.n];
            libm::exp(-100.0 * ((place(column) - x).powi(2) + (place(row % self.n) - y).powi(2)))
        })
    }

    /// (C + dt·L) v, where L is the five-point −∇², with zero beyond a plate's edges.
    fn multiply(&self, v: &[f64]) -> Vec<f64> {
        let n = self.n;
        self.field(|row, column| {
            let i = row * n + column;
            let west = if column > 0 { v[i - 1] } else { 0.0 };
            let east = if column + 1 < n { v[i + 1] } else { 0.0 };
            let south = if row % n > 0 { v[i - n] } else { 0.0 };
            let north = if row % n + 1 < n { v[i + n] } else { 0.0 };
            self.capacity[column] * v[i] + self.coupling * (4.0 * v[i] - west - east - south - north)
        })
    }

    /// Divides by the matrix's diagonal.
    fn precondition(&self, r: &[f64]) -> Vec<f64> {
        self.field(|row, column| r[row * self.n + column] / (self.capacity[column] + 4.0 * self.coupling))
    }

    /// x + scale · y.
    fn add_scaled(&self, x: &[f64], scale: f64, y: &[f64]) -> Vec<f64> {
        self.field(|row, column| x[row * self.n + column] + scale * y[row * self.n + column])
    }

    fn dot(&self, a: &[f64], b: &[f64]) -> f64 {
        let row = |row: usize| (row * self.n..(row + 1) * self.n).map(|i| a[i] * b[i]).sum::<f64>();
        parallel::map(HEATERS.len() * self.n, row).iter().sum()
    }

    /// Improves the guess `x` at the solution of (C + dt·L) x = b, by conjugate gradients.
    fn solve(
        &self,
        b: &[f64],
        mut x: Vec<f64>,
        iterations: usize,
        precondition: impl Fn(&[f64]) -> Vec<f64>,
    ) -> Vec<f64> {
        // Once the residual has vanished, both scalars would be 0/0.
        let ratio = |above: f64, below: f64| if below > 1e-30 { above / below } else { 0.0 };
        let mut r = self.add_scaled(b, -1.0, &self.multiply(&x));
        let mut p = precondition(&r);
        let mut rz = self.dot(&r, &p);
        for _ in 0..iterations {
            let q = self.multiply(&p);
            let alpha = ratio(rz, self.dot(&p, &q));
            x = self.add_scaled(&x, alpha, &p);
            r = self.add_scaled(&r, -alpha, &q);
            let z = precondition(&r);
            let next_rz = self.dot(&r, &z);
            p = self.add_scaled(&z, ratio(next_rz, rz), &p);
            rz = next_rz;
        }
        x
    }

    /// One implicit Euler step: (C + dt·L) T⁺ = C T + dt·f, starting from the guess T⁺ = T.
    fn step(&self, temperature: Vec<f64>, heating: &[f64], iterations: usize) -> Vec<f64> {
        let b = self.field(|row, column| {
            let i = row * self.n + column;
            self.capacity[column] * temperature[i] + TIME_STEP * heating[i]
        });
        self.solve(&b, temperature, iterations, |r| self.precondition(r))
    }

    /// For each sensor, the temperature at its nearest node in each plate.
    fn sense(&self, temperature: &[f64]) -> impl Iterator<Item = [f64; 4]> {
        let n = self.n;
        let nodes = SENSORS.map(|sixteenths| ((sixteenths * (n + 1) + 8) / 16).clamp(1, n) - 1);
        (0..9).map(move |sensor| {
            [0, 1, 2, 3].map(|plate| temperature[(plate * n + nodes[sensor / 3]) * n + nodes[sensor % 3]])
        })
    }
}

/// The plates' last temperatures, and the matrix J: a row for each reading, and a column for each heater.
fn simulate(inputs: &Inputs) -> Result<(Vec<f64>, Vec<[f64; 4]>), String> {
    let (n, steps, iterations) = (inputs.size("n")?, inputs.size("steps")?, inputs.size("iterations")?);
    if !(3..=2047).contains(&n) {
        return Err("the plate needs `n` from 3 to 2047".into());
    }
    let plates = Plates::new(n);
    let heating = plates.heating();
    let (mut temperature, mut responses) = (vec![0.0; heating.len()], Vec::new());
    for _ in 0..steps {
        temperature = plates.step(temperature, &heating, iterations);
        responses.extend(plates.sense(&temperature));
    }
    Ok((temperature, responses))
}

/// Solves (JᵀJ + λI) a = Jᵀy by Gauss and Jordan's elimination. The matrix is positive definite, so no rows
/// need swapping.
fn recover(responses: &[[f64; 4]], readings: &[f64], lambda: f64) -> Result<[f64; 4], String> {
    let mut system = [[0.0; 5]; 4];
    for (i, equation) in system.iter_mut().enumerate() {
        equation[i] = lambda;
        for (row, reading) in responses.iter().zip(readings) {
            equation
                .iter_mut()
                .zip(row.iter().chain([reading]))
                .for_each(|(sum, term)| *sum += row[i] * term);
        }
    }
    for i in 0..4 {
        if system[i][i] <= 0.0 {
            return Err("these readings cannot tell the heaters apart; raise `lambda`".into());
        }
        let pivot = system[i].map(|entry| entry / system[i][i]);
        system = system.map(|equation| std::array::from_fn(|j| equation[j] - equation[i] * pivot[j]));
        system[i] = pivot;
    }
    Ok(system.map(|equation| equation[4]))
}

/// Takes `steps` time steps of `iterations` iterations each, and recovers the powers from `readings`.
fn run(inputs: &Inputs) -> Results {
    let readings = inputs.buffer("readings", &[inputs.size("steps")?, 9])?;
    let (temperature, responses) = simulate(inputs)?;
    let powers = recover(&responses, readings, inputs.number("lambda")?)?;
    Ok([("temperature", temperature), ("responses", responses.into_flattened()), ("powers", powers.into())]
        .into())
}

/// `true_powers` near 1, 2, 3 and 4, and the `readings` that they give, with errors of deviation `noise`.
fn generate(inputs: &Inputs) -> Results {
    let (noise, mut random) = (inputs.number("noise")?, Random::new(inputs.seed));
    let powers = [1.0, 2.0, 3.0, 4.0].map(|power| power + 0.5 * (random.uniform() - 0.5));
    let read =
        |row: &[f64; 4]| row.iter().zip(powers).map(|(j, a)| j * a).sum::<f64>() + noise * random.normal();
    Ok([("readings", simulate(inputs)?.1.iter().map(read).collect()), ("true_powers", powers.into())].into())
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    fn experiment(n: f64) -> Inputs {
        Inputs::of(&[("n", n), ("steps", 10.0), ("iterations", 30.0), ("noise", 0.0), ("lambda", 0.0)], &[])
    }

    #[test]
    fn the_slowest_mode_decays_at_its_exact_rate() {
        let plates = Plates { capacity: vec![1.0; 15], ..Plates::new(15) };
        let wave = |node: usize| libm::sin(PI * (node % 15 + 1) as f64 / 16.0);
        let start = plates.field(|row, column| wave(row) * wave(column));
        let end = (0..10).fold(start.clone(), |now, _| plates.step(now, &[0.0; 900], 5));
        assert!(end.iter().zip(&start).all(|(end, start)| (end - 0.165_933 * start).abs() < 1e-6));
    }

    #[test]
    fn preconditioning_halves_the_iterations_as_in_scipy() {
        let (plates, ones) = (Plates::new(15), vec![1.0; 900]);
        let needed = |precondition: &dyn Fn(&[f64]) -> Vec<f64>| {
            (1..40).find(|&iterations| {
                let x = plates.solve(&ones, vec![0.0; 900], iterations, precondition);
                let r = plates.add_scaled(&ones, -1.0, &plates.multiply(&x));
                plates.dot(&r, &r) <= 1e-10 * 900.0
            })
        };
        assert!(matches!(needed(&<[f64]>::to_vec), Some(28..=30)));
        assert!(matches!(needed(&|r| plates.precondition(r)), Some(14..=16)));
    }

    #[test]
    fn the_responses_have_the_known_condition_number() {
        let (_, responses) = simulate(&experiment(15.0)).unwrap();
        // The plate is symmetric about y = ½, so JᵀJ splits into an even and an odd 2 × 2 matrix.
        let eigenvalues = [1.0, -1.0].map(|sign| {
            let entry = |a: usize, b: usize| -> f64 {
                responses.iter().map(|row| row[a] * (row[b] + sign * row[b + 2])).sum()
            };
            let middle = 0.5 * (entry(0, 0) + entry(1, 1));
            let radius = libm::hypot(entry(0, 0) - middle, entry(0, 1));
            [middle - radius, middle + radius]
        });
        let [[a, b], [c, d]] = eigenvalues;
        assert!(((b.max(d) / a.min(c)).sqrt() - 19.9).abs() < 0.05);
    }

    #[test]
    fn clean_readings_give_the_true_powers_back_unless_damped() {
        let (_, responses) = simulate(&experiment(15.0)).unwrap();
        let readings: Vec<f64> =
            responses.iter().map(|[a, b, c, d]| a + 2.0 * b + 3.0 * c + 4.0 * d).collect();
        let powers = recover(&responses, &readings, 0.0).unwrap();
        assert!(powers.iter().zip([1.0, 2.0, 3.0, 4.0]).all(|(found, truth)| (found - truth).abs() < 1e-9));
        assert!(recover(&responses, &readings, 1e-6).unwrap()[3] < 3.0);
    }

    #[test]
    fn the_generator_and_the_reference_agree() {
        let mut inputs = experiment(9.0);
        let made = generate(&inputs).unwrap();
        inputs.buffers.insert("readings".into(), made["readings"].clone());
        let powers = &run(&inputs).unwrap()["powers"];
        assert!(powers.iter().zip(&made["true_powers"]).all(|(found, truth)| (found - truth).abs() < 1e-9));
    }

    #[test]
    fn bad_inputs_are_refused() {
        assert!(generate(&experiment(2.0)).is_err() && generate(&experiment(5000.0)).is_err());
        assert!(recover(&[[1.0; 4]], &[1.0], 0.0).unwrap_err().contains("tell the heaters apart"));
    }
}
