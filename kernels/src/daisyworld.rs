//! Watson and Lovelock's Daisyworld (1983) on a map: white and black daisies compete for bare ground, and
//! their colour sets the temperature at which they grow.

use crate::{Functions, Inputs, Results, parallel};

pub const FUNCTIONS: Functions = &[
    ("daisyworld", run),
    ("daisyworld_break_even", run_and_break_even),
    ("daisyworld_planets", planets),
    ("daisyworld_suns", suns),
];

const SOLAR_FLUX: f64 = 917.0;
const STEFAN_BOLTZMANN: f64 = 5.670_374e-8;
const BARE_ALBEDO: f64 = 0.5;
/// Of white, then black daisies, like every pair here.
const ALBEDOS: [f64; 2] = [0.75, 0.25];
const DEATH_RATE: f64 = 0.3;
const SPREAD_RATE: f64 = 0.1;
const TIME_STEP: f64 = 0.1;

/// The share of a cell's ground that each species covers.
type Covers = [f64; 2];

fn bare([white, black]: Covers) -> f64 {
    1.0 - white - black
}

fn albedo(covers: Covers) -> f64 {
    BARE_ALBEDO * bare(covers) + ALBEDOS[0] * covers[0] + ALBEDOS[1] * covers[1]
}

/// In °C.
fn temperature(covers: Covers, luminosity: f64) -> f64 {
    (SOLAR_FLUX * luminosity * (1.0 - albedo(covers)) / STEFAN_BOLTZMANN).sqrt().sqrt() - 273.0
}

/// Births less deaths, per unit of time.
fn net_growth(covers: Covers, luminosity: f64) -> [f64; 2] {
    let ground_temperature = temperature(covers, luminosity);
    let growth = |species: usize| {
        let own_temperature = ground_temperature + 20.0 * (albedo(covers) - ALBEDOS[species]);
        let discomfort = 22.5 - own_temperature;
        let birth_rate = (1.0 - 0.003_265 * discomfort * discomfort).max(0.0);
        covers[species] * (bare(covers) * birth_rate - DEATH_RATE)
    };
    [growth(0), growth(1)]
}

/// The sun is 0.7 times as bright at the poles as `luminosity`, and 1.2 times at the equator.
fn luminosity_of_row(row: usize, height: usize, luminosity: f64) -> f64 {
    let latitude = (2 * row + 1) as f64 / height as f64 - 1.0;
    luminosity * (1.2 - 0.5 * latitude * latitude)
}

/// One Euler step. The map wraps from east to west; beyond a pole lies the polar cell itself.
fn step(map: &[Covers], width: usize, luminosity: f64) -> Vec<Covers> {
    let height = map.len() / width;
    let line = |row: usize| &map[row * width..][..width];
    let next_line = |row: usize| -> Vec<Covers> {
        let (north, here, south) = (line(row.saturating_sub(1)), line(row), line((row + 1).min(height - 1)));
        let sun = luminosity_of_row(row, height, luminosity);
        let cell = |column: usize| {
            let west = here[if column > 0 { column - 1 } else { width - 1 }];
            let east = here[if column + 1 < width { column + 1 } else { 0 }];
            let growth = net_growth(here[column], sun);
            let next = |species: usize| {
                let cover = here[column][species];
                let around = north[column][species] + south[column][species] + west[species] + east[species];
                cover + TIME_STEP * (growth[species] + SPREAD_RATE * (around - 4.0 * cover))
            };
            [next(0), next(1)]
        };
        (0..width).map(cell).collect()
    };
    parallel::map(height, next_line).concat()
}

/// Advances `white` and `black` in place by `steps` steps.
fn run(inputs: &Inputs) -> Results {
    let (width, height, luminosity) =
        (inputs.size("width")?, inputs.size("height")?, inputs.number("luminosity")?);
    let (white, black) =
        (inputs.buffer("white", &[height, width])?, inputs.buffer("black", &[height, width])?);
    let mut map: Vec<Covers> = white.iter().zip(black).map(|(&white, &black)| [white, black]).collect();
    for _ in 0..inputs.size("steps")? {
        map = step(&map, width, luminosity);
    }
    let species = |species: usize| map.iter().map(|covers| covers[species]).collect();
    Ok([("white", species(0)), ("black", species(1))].into())
}

/// Advances separate planets in place, each under its own `luminosity`, and gives their last `temperature`.
fn planets(inputs: &Inputs) -> Results {
    let (n, steps) = (inputs.size("n")?, inputs.size("steps")?);
    let (white, black) = (inputs.buffer("white", &[n])?, inputs.buffer("black", &[n])?);
    let luminosity = inputs.buffer("luminosity", &[n])?;
    let ends = parallel::map(n, |planet| {
        let mut covers = [white[planet], black[planet]];
        for _ in 0..steps {
            let growth = net_growth(covers, luminosity[planet]);
            covers = [covers[0] + TIME_STEP * growth[0], covers[1] + TIME_STEP * growth[1]];
        }
        [covers[0], covers[1], temperature(covers, luminosity[planet])]
    });
    let column = |column: usize| ends.iter().map(|end| end[column]).collect();
    Ok([("white", column(0)), ("black", column(1)), ("temperature", column(2))].into())
}

/// Spreads `n` suns evenly from `dimmest` to `brightest`, each with the temperature of a lifeless planet.
fn suns(inputs: &Inputs) -> Results {
    let (n, dimmest, brightest) = (inputs.size("n")?, inputs.number("dimmest")?, inputs.number("brightest")?);
    if dimmest.min(brightest) < 0.0 {
        return Err("a sun's luminosity cannot be negative".into());
    }
    let luminosity: Vec<f64> =
        (0..n).map(|sun| dimmest + (brightest - dimmest) * (sun as f64 + 0.5) / n as f64).collect();
    let lifeless = luminosity.iter().map(|&sun| temperature([0.0; 2], sun)).collect();
    Ok([("luminosity", luminosity), ("lifeless", lifeless)].into())
}

/// The steps after which the GPU has won back the time of its copies, or −1 if it never does.
fn break_even(copies: f64, cpu_step: f64, gpu_step: f64) -> f64 {
    if cpu_step > gpu_step { copies / (cpu_step - gpu_step) } else { -1.0 }
}

/// As `run`, and also `break_evens` for each row of `timings`: the copies, a CPU step and a GPU step.
fn run_and_break_even(inputs: &Inputs) -> Results {
    let timings = inputs.buffer("timings", &[inputs.size("machines")?, 3])?;
    let break_evens = timings.as_chunks().0.iter().map(|&[copies, cpu, gpu]| break_even(copies, cpu, gpu));
    let mut results = run(inputs)?;
    results.insert("break_evens", break_evens.collect());
    Ok(results)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A map of one cell lies on the equator, and has only itself for a neighbour.
    fn settled(luminosity: f64) -> Covers {
        (0..20_000).fold(vec![[0.2, 0.2]], |map, _| step(&map, 1, luminosity / 1.2))[0]
    }

    #[test]
    fn coexistence_fixes_the_bare_ground() {
        for luminosity in [0.8, 1.0, 1.2] {
            assert!((bare(settled(luminosity)) - 0.3 / (1.0 - 0.003_265 * 25.0)).abs() < 1e-9);
        }
    }

    #[test]
    fn the_steady_state_matches_an_independent_solution() {
        let [white, black] = settled(1.0);
        assert!((white - 0.402_000).abs() < 1e-6 && (black - 0.271_336).abs() < 1e-6);
        for (luminosity, expected) in [(0.8, 24.6309), (1.0, 21.8467), (1.2, 20.1067)] {
            assert!((temperature(settled(luminosity), luminosity) - expected).abs() < 1e-4);
        }
    }

    #[test]
    fn spreading_loses_nothing_at_the_edges() {
        // Under no sun nothing is born, so only deaths may change the total.
        let mut map = vec![[0.0; 2]; 12];
        map[0] = [0.5, 0.25];
        let next = step(&map, 4, 0.0);
        let white: f64 = next.iter().map(|covers| covers[0]).sum();
        assert!((white - 0.5 * (1.0 - TIME_STEP * DEATH_RATE)).abs() < 1e-15);
        assert!(next[3][0] > 0.0, "the map wraps to the east");
        assert_eq!(next[8][0], 0.0, "but not over the pole");
    }

    #[test]
    fn separate_planets_settle_at_the_independent_solution_too() {
        let start: &[f64] = &[0.2; 3];
        let buffers = [("white", start), ("black", start), ("luminosity", &[0.8, 1.0, 1.2])];
        let ends = planets(&Inputs::of(&[("n", 3.0), ("steps", 20_000.0)], &buffers)).unwrap();
        for (found, expected) in ends["temperature"].iter().zip([24.6309, 21.8467, 20.1067]) {
            assert!((found - expected).abs() < 1e-4);
        }
        assert!((ends["white"][1] - 0.402_000).abs() < 1e-6 && (ends["black"][1] - 0.271_336).abs() < 1e-6);
    }

    #[test]
    fn a_lifeless_planet_follows_its_sun() {
        let between =
            |dimmest| suns(&Inputs::of(&[("n", 2.0), ("dimmest", dimmest), ("brightest", 1.4)], &[]));
        let lifeless = &between(0.6).unwrap()["lifeless"];
        assert!((lifeless[0] - 10.6).abs() < 0.05 && (lifeless[1] - 40.85).abs() < 0.05, "{lifeless:?}");
        assert!(between(-0.1).is_err());
    }

    #[test]
    fn at_the_break_even_both_take_the_same_time() {
        let steps = break_even(90.0, 20.0, 5.0);
        assert_eq!(90.0 + steps * 5.0, steps * 20.0);
        assert_eq!([break_even(90.0, 5.0, 5.0), break_even(90.0, 4.0, 5.0)], [-1.0; 2]);
    }
}
