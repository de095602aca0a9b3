//! Pennes's bioheat equation, ρc·∂T/∂t = ∇·(k∇T) + 4200 ω (37 − T) + Qm + Qr, in a cube of skin, fat and muscle
//! with a heated tumour. Units are SI, with temperatures in °C. For teaching, and not for clinical use.

use crate::{Functions, Inputs, Random, Results, parallel};

pub const FUNCTIONS: Functions = &[
    ("pennes_bioheat_body", body),
    ("pennes_bioheat_euler", |inputs| run(inputs, constant_perfusion, euler_step)),
    ("pennes_bioheat_corrector", |inputs| run(inputs, variable_perfusion, corrected_step)),
];

const SIDE: f64 = 0.08;
const BLOOD_TEMPERATURE: f64 = 37.0;
const BLOOD_SPECIFIC_HEAT: f64 = 4200.0;

const SKIN: usize = 0;
const FAT: usize = 1;
const MUSCLE: usize = 2;
const TUMOUR: usize = 3;

// Each table is in the order of the tissues above.
const CONDUCTIVITY: [f64; 4] = [0.40, 0.21, 0.45, 0.55];
const HEAT_CAPACITY: [f64; 4] = [4.32e6, 2.5e6, 3.8e6, 4.2e6];
const METABOLISM: [f64; 4] = [420.0, 420.0, 420.0, 4200.0];

/// The flow of blood through a tissue at a temperature, in kg/(m³·s).
type Perfusion = fn(usize, f64) -> f64;
/// Advances the temperatures by a time step.
type Step = fn(&Body, &[f64], f64) -> Vec<f64>;

fn constant_perfusion(tissue: usize, _temperature: f64) -> f64 {
    [0.5, 0.505, 1.879, 0.758][tissue]
}

/// Healthy vessels widen as they warm. Those of a tumour collapse.
fn variable_perfusion(tissue: usize, temperature: f64) -> f64 {
    let widening = || libm::exp(-(temperature - 45.0).min(0.0).powi(2) / 12.0);
    match tissue {
        SKIN => 0.5,
        FAT => 0.36 * (1.0 + widening()),
        MUSCLE => 0.45 + 3.55 * widening(),
        _ if temperature > 42.0 => 0.416,
        _ => 0.833 - libm::pow((temperature - 37.0).max(0.0), 4.8) / 5438.0,
    }
}

/// n × n × n cells. Cell (x, y, z) has the index (z·n + y)·n + x.
struct Body<'a> {
    n: usize,
    tissue: Vec<usize>,
    heating: &'a [f64],
    perfusion: Perfusion,
}

impl Body<'_> {
    /// How fast a cell warms, in degrees a second.
    fn warming(&self, temperature: &[f64], [x, y, z]: [usize; 3]) -> f64 {
        let (n, h) = (self.n, SIDE / self.n as f64);
        let i = (z * n + y) * n + x;
        let (tissue, here) = (self.tissue[i], temperature[i]);
        let k = CONDUCTIVITY[tissue];
        let inflow_from = |j: usize| {
            let other = CONDUCTIVITY[self.tissue[j]];
            2.0 * k * other / (k + other) * (temperature[j] - here)
        };
        // Beyond x = 0 lies more of the same tissue, at the body's temperature. No heat crosses other faces.
        let mut inflow = if x == 0 { k * (BLOOD_TEMPERATURE - here) } else { 0.0 };
        for (place, stride) in [(x, 1), (y, n), (z, n * n)] {
            if place > 0 {
                inflow += inflow_from(i - stride);
            }
            if place + 1 < n {
                inflow += inflow_from(i + stride);
            }
        }
        let blood = BLOOD_SPECIFIC_HEAT * (self.perfusion)(tissue, here) * (BLOOD_TEMPERATURE - here);
        (inflow / (h * h) + blood + METABOLISM[tissue] + self.heating[i]) / HEAT_CAPACITY[tissue]
    }
}

fn euler_step(body: &Body, temperature: &[f64], dt: f64) -> Vec<f64> {
    let n = body.n;
    let row = |row: usize| {
        let cell =
            |x: usize| temperature[row * n + x] + dt * body.warming(temperature, [x, row % n, row / n]);
        (0..n).map(cell).collect::<Vec<_>>()
    };
    parallel::map(n * n, row).concat()
}

/// T + dt·(f(T) + f(guess))/2, which is the mean of T and of two Euler steps from it.
fn corrected_step(body: &Body, temperature: &[f64], dt: f64) -> Vec<f64> {
    let guess = euler_step(body, temperature, dt);
    let further = euler_step(body, &guess, dt);
    parallel::map(temperature.len(), |i| 0.5 * (temperature[i] + further[i]))
}

/// Advances `temperature` by `steps` steps of `dt`.
fn run(inputs: &Inputs, perfusion: Perfusion, step: Step) -> Results {
    let (n, dt) = (inputs.size("n")?, inputs.number("dt")?);
    let field = |name| inputs.buffer(name, &[n, n, n]);
    if field("tissue")?.iter().any(|tissue| !(0.0..=TUMOUR as f64).contains(tissue)) {
        return Err("the reference needs each `tissue` to be 0, 1, 2 or 3".into());
    }
    let tissue = field("tissue")?.iter().map(|&tissue| tissue as usize).collect();
    let body = Body { n, tissue, heating: field("heating")?, perfusion };
    let mut temperature = field("temperature")?.to_vec();
    for _ in 0..inputs.size("steps")? {
        temperature = step(&body, &temperature, dt);
    }
    Ok([("temperature", temperature)].into())
}

/// The `tissue`, the `heating` with its peak of `power`, and a first `temperature`. That is 37 °C, plus a random
/// amount between −0.2 and 0.8 times `spread`. A share `mixing` of the cells get a random tissue.
fn body(inputs: &Inputs) -> Results {
    let (n, power) = (inputs.size("n")?, inputs.number("power")?);
    let (spread, mixing) = (inputs.number("spread")?, inputs.number("mixing")?);
    if n > 256 {
        return Err("the generator needs `n` of at most 256".into());
    }
    let mut random = Random::new(inputs.seed);
    let (mut tissue, mut heating, mut temperature) = (Vec::new(), Vec::new(), Vec::new());
    for i in 0..n * n * n {
        // In millimetres.
        let [x, y, z] = [i % n, i / n % n, i / (n * n)].map(|cell| (cell as f64 + 0.5) * 80.0 / n as f64);
        let distance = ((x - 50.0).powi(2) + (y - 40.0).powi(2) + (z - 40.0).powi(2)).sqrt();
        tissue.push(match x {
            _ if random.uniform() < mixing => (4.0 * random.uniform()) as usize,
            _ if distance <= 10.0 => TUMOUR,
            75.0.. => SKIN,
            65.0.. => FAT,
            _ => MUSCLE,
        } as f64);
        heating.push(power * libm::exp(-(distance / 6.0).powi(2)));
        temperature.push(BLOOD_TEMPERATURE + spread * (random.uniform() - 0.2));
    }
    Ok([("tissue", tissue), ("heating", heating), ("temperature", temperature)].into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The error at 1000 s in uniform tissue with ρc = 4.2e6, ω = 0.5 and Q = 20,420.
    fn error_in_uniform_tissue(step: Step, dt: f64) -> f64 {
        let exact = 37.0 + 20_420.0 / 2100.0 * (1.0 - libm::exp(-0.5));
        assert!((exact - 40.826_02).abs() < 1e-5);
        // The same equation, scaled to fat, which conducts too little for the last cell to feel the cooled face.
        const SCALE: f64 = HEAT_CAPACITY[FAT] / 4.2e6;
        let heating = &[SCALE * 20_420.0 - METABOLISM[FAT]; 4096];
        let body = Body { n: 16, tissue: vec![FAT; 4096], heating, perfusion: |_, _| SCALE * 0.5 };
        let end = (0..(1000.0 / dt) as usize).fold(vec![37.0; 4096], |now, _| step(&body, &now, dt));
        (end[4095] - exact).abs()
    }

    #[test]
    fn euler_is_of_first_order_and_the_corrector_of_second() {
        for (step, dt, expected) in [
            (euler_step as Step, 20.0, 1.48e-2),
            (euler_step, 10.0, 7.39e-3),
            (corrected_step, 20.0, 4.95e-5),
            (corrected_step, 10.0, 1.23e-5),
        ] {
            let error = error_in_uniform_tissue(step, dt);
            assert!((error / expected - 1.0).abs() < 0.005, "{error} for {expected}");
        }
    }

    fn treatment() -> Inputs {
        let parameters =
            [("n", 16.0), ("dt", 10.0), ("steps", 300.0), ("power", 5e5), ("spread", 0.0), ("mixing", 0.0)];
        let mut inputs = Inputs::of(&parameters, &[]);
        inputs.buffers.extend(body(&inputs).unwrap().into_iter().map(|(name, values)| (name.into(), values)));
        inputs
    }

    #[test]
    fn the_peaks_match_an_independent_solution() {
        for (perfusion, expected) in [(constant_perfusion as Perfusion, 46.610), (variable_perfusion, 47.990)]
        {
            let results = run(&treatment(), perfusion, euler_step).unwrap();
            let peak = results["temperature"].iter().copied().fold(0.0, f64::max);
            assert!((peak - expected).abs() < 1e-3, "{peak}");
        }
    }

    #[test]
    fn conduction_between_tissues_loses_no_heat() {
        let tissue: Vec<usize> = (0..27).map(|i| i % 4).collect();
        let heating: &Vec<f64> = &tissue.iter().map(|&tissue| -METABOLISM[tissue]).collect();
        let body = Body { n: 3, tissue, heating, perfusion: |_, _| 0.0 };
        let before: Vec<f64> = (0..27).map(|i| 37.0 + f64::from(i % 3 * i)).collect();
        let after = euler_step(&body, &before, 100.0);
        let gained: f64 = (0..27).map(|i| HEAT_CAPACITY[body.tissue[i]] * (after[i] - before[i])).sum();
        assert!(gained.abs() < 1e-5 && after != before);
    }

    #[test]
    fn an_unknown_tissue_is_refused() {
        let mut inputs = treatment();
        inputs.buffers.get_mut("tissue").unwrap()[5] = 4.0;
        assert!(run(&inputs, constant_perfusion, euler_step).is_err());
    }
}
