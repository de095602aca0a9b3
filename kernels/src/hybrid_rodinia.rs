//! Three jobs to share between a CPU and a GPU: a stream of random numbers, the temperature of a chip (Hotspot),
//! and the removal of speckle from an ultrasound image (SRAD).

use crate::{Functions, Inputs, Random, Results, parallel};

pub const FUNCTIONS: Functions = &[
    ("hybrid_rodinia_stream", stream),
    ("hybrid_rodinia_hotspot", hotspot),
    ("hybrid_rodinia_floorplan", floorplan),
    ("hybrid_rodinia_srad", srad),
    ("hybrid_rodinia_phantom", phantom),
];

/// The map x ↦ ax + c, modulo 2³².
#[derive(Clone, Copy)]
struct Jump {
    a: u32,
    c: u32,
}

impl Jump {
    const ONE_STEP: Self = Self { a: 1_664_525, c: 1_013_904_223 };

    fn from(self, state: u32) -> u32 {
        self.a.wrapping_mul(state).wrapping_add(self.c)
    }

    fn twice(self) -> Self {
        Self { a: self.a.wrapping_mul(self.a), c: self.from(self.c) }
    }
}

/// The state so many steps on, from one jump for each bit of `steps`.
fn skip(mut state: u32, mut steps: usize) -> u32 {
    let mut jump = Jump::ONE_STEP;
    while steps > 0 {
        if steps % 2 == 1 {
            state = jump.from(state);
        }
        (jump, steps) = (jump.twice(), steps / 2);
    }
    state
}

/// The `n` `states` that follow the one in `seed`.
fn stream(inputs: &Inputs) -> Results {
    const RUN: usize = 4096;
    let (n, seed) = (inputs.size("n")?, inputs.buffer("seed", &[1])?[0] as u32);
    let run = |index: usize| -> Vec<f64> {
        let mut random = Random::new(skip(seed, index * RUN));
        (0..RUN.min(n - index * RUN)).map(|_| f64::from(random.step())).collect()
    };
    Ok([("states", parallel::map(n.div_ceil(RUN), run).concat())].into())
}

/// A map of cells. Beyond an edge lies the edge's own cell.
#[derive(Clone, Copy)]
struct Grid {
    width: usize,
    height: usize,
}

impl Grid {
    fn of(inputs: &Inputs) -> Result<Self, String> {
        Ok(Self { width: inputs.size("width")?, height: inputs.size("height")? })
    }

    fn read<'a>(self, inputs: &'a Inputs, name: &str) -> Result<&'a [f64], String> {
        inputs.buffer(name, &[self.height, self.width])
    }

    /// A new map, from each cell's index and those of its neighbours to the north, south, west and east.
    fn map(self, cell: impl Fn(usize, [usize; 4]) -> f64 + Sync) -> Vec<f64> {
        let Self { width, height } = self;
        let line = |row: usize| -> Vec<f64> {
            let (north, here, south) =
                (row.saturating_sub(1) * width, row * width, (row + 1).min(height - 1) * width);
            let around =
                |x: usize| [north + x, south + x, here + x.saturating_sub(1), here + (x + 1).min(width - 1)];
            (0..width).map(|x| cell(here + x, around(x))).collect()
        };
        parallel::map(height, line).concat()
    }

    /// The centre of each cell, from 0 to 1 across and down.
    fn centres(self) -> impl Iterator<Item = (f64, f64)> {
        let centre = |index: usize, count: usize| (index as f64 + 0.5) / count as f64;
        (0..self.height)
            .flat_map(move |y| (0..self.width).map(move |x| (centre(x, self.width), centre(y, self.height))))
    }
}

/// In °C.
const AMBIENT: f64 = 80.0;
/// Between two neighbouring cells, in W/K.
const CONDUCTANCE: f64 = 0.1;

/// Advances `temperature` by `steps` steps. `gain` is the time step over a cell's heat capacity, and `leak` the
/// conductance from a cell to the heat sink.
fn hotspot(inputs: &Inputs) -> Results {
    let (grid, gain, leak) = (Grid::of(inputs)?, inputs.number("gain")?, inputs.number("leak")?);
    let (power, mut now) = (grid.read(inputs, "power")?, grid.read(inputs, "temperature")?.to_vec());
    for _ in 0..inputs.size("steps")? {
        now = grid.map(|i, around| {
            let sideways = around.iter().map(|&j| now[j] - now[i]).sum::<f64>();
            now[i] + gain * (power[i] + CONDUCTANCE * sideways + leak * (AMBIENT - now[i]))
        });
    }
    Ok([("temperature", now)].into())
}

/// The `power` of each cell of a chip with four cores over a cache. Each core has a small, hot arithmetic unit,
/// and the second core is the busiest.
fn floorplan(inputs: &Inputs) -> Results {
    const LOADS: [f64; 4] = [0.5, 1.0, 0.2, 0.7];
    let (grid, leak, mut random) = (Grid::of(inputs)?, inputs.number("leak")?, Random::new(inputs.seed));
    // The rise at which a cell would settle if no heat went sideways.
    let rise = |(x, y): (f64, f64)| {
        let (load, across) = (LOADS[(4.0 * x) as usize], (4.0 * x).fract());
        match (across, y) {
            (0.3..0.7, 0.15..0.3) => 90.0 * load,
            (0.1..0.9, 0.08..0.55) => 30.0 * load,
            (_, 0.68..0.92) => 6.0,
            _ => 1.0,
        }
    };
    let power = grid.centres().map(|centre| leak * rise(centre) * (0.8 + 0.4 * random.uniform()));
    Ok([("power", power.collect())].into())
}

/// The side of the square, at the image's top left, that is known to show one kind of tissue.
const FLAT: usize = 8;
const LAMBDA: f64 = 0.5;

fn mean_and_variance(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (mean, values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / values.len() as f64)
}

/// How freely a pixel diffuses: 1 where it varies no more than speckle does, and near 0 at an edge.
fn coefficient(pixel: f64, differences: [f64; 4], speckle: f64) -> f64 {
    let gradient = differences.iter().map(|d| d * d).sum::<f64>() / (pixel * pixel);
    let laplacian = differences.iter().sum::<f64>() / pixel;
    let q = (gradient / 2.0 - laplacian * laplacian / 16.0) / (1.0 + laplacian / 4.0).powi(2);
    (1.0 / (1.0 + (q - speckle) / (speckle * (1.0 + speckle)))).clamp(0.0, 1.0)
}

/// Smooths `image` for `steps` steps.
fn srad(inputs: &Inputs) -> Results {
    let grid = Grid::of(inputs)?;
    let mut image = grid.read(inputs, "image")?.to_vec();
    if grid.width.min(grid.height) < FLAT {
        return Err(format!("the reference needs an image of at least {FLAT} × {FLAT} pixels"));
    }
    for _ in 0..inputs.size("steps")? {
        let flat: Vec<f64> =
            image.chunks(grid.width).take(FLAT).flat_map(|row| &row[..FLAT]).copied().collect();
        let (mean, variance) = mean_and_variance(&flat);
        let differences = |i: usize, around: [usize; 4]| around.map(|j| image[j] - image[i]);
        let c = grid.map(|i, around| coefficient(image[i], differences(i, around), variance / (mean * mean)));
        image = grid.map(|i, around @ [_, south, _, east]| {
            let [d_north, d_south, d_west, d_east] = differences(i, around);
            image[i] + LAMBDA / 4.0 * (c[i] * (d_north + d_west) + c[south] * d_south + c[east] * d_east)
        });
    }
    Ok([("image", image)].into())
}

/// A speckled `image` of a bright organ that holds a dark cyst and a brighter stone, and a copy as `noisy`.
fn phantom(inputs: &Inputs) -> Results {
    let mut random = Random::new(inputs.seed);
    let echo = |(x, y): (f64, f64)| {
        let is_within = |(cx, cy): (f64, f64), radius: f64| libm::hypot(x - cx, y - cy) < radius;
        let discs = [((0.68, 0.7), 0.08, 4.0), ((0.5, 0.48), 0.13, 0.5), ((0.58, 0.58), 0.35, 2.2)];
        discs.into_iter().find(|&(centre, radius, _)| is_within(centre, radius)).map_or(1.0, |disc| disc.2)
    };
    let speckled = Grid::of(inputs)?.centres().map(|centre| echo(centre) * libm::exp(random.uniform() - 0.5));
    let image: Vec<f64> = speckled.collect();
    Ok([("noisy", image.clone()), ("image", image)].into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jumping_ahead_gives_the_stepped_stream() {
        assert_eq!(skip(1, 10_000), 4_089_345_937);
        let states = stream(&Inputs::of(&[("n", 10_000.0)], &[("seed", &[1.0])])).unwrap();
        let mut random = Random::new(1);
        assert_eq!(states["states"], Vec::from_iter((0..10_000).map(|_| f64::from(random.step()))));
    }

    /// A corner of a chip of n × n cells, with Rodinia's constants and an even 3 W/mm².
    fn corner(n: f64, time_step: f64, start: &[f64; 16]) -> Vec<f64> {
        let area = (0.016 / n) * (0.016 / n);
        let (gain, leak) = (time_step / (437.5 * area), area / 5e-6);
        let parameters = [("width", 4.0), ("height", 4.0), ("steps", 200.0), ("gain", gain), ("leak", leak)];
        let inputs = Inputs::of(&parameters, &[("power", &[3e6 * area; 16]), ("temperature", start)]);
        hotspot(&inputs).unwrap().remove("temperature").unwrap()
    }

    #[test]
    fn even_power_settles_at_ninety_five() {
        assert!(corner(32.0, 2e-4, &[80.0; 16]).iter().all(|cell| (cell - 95.0).abs() < 1e-5));
    }

    #[test]
    fn rodinias_step_is_stable_at_1024_cells_and_not_at_2048() {
        let start = std::array::from_fn(|i| if i == 5 { 96.0 } else { 95.0 });
        let [stable, unstable] = [1024.0, 2048.0].map(|n| (corner(n, 1.45833e-7, &start)[5] - 95.0).abs());
        assert!(stable < 0.1 && unstable > 1e6, "{stable} {unstable}");
    }

    fn smoothed(side: f64, steps: f64, image: &[f64]) -> Results {
        srad(&Inputs::of(&[("width", side), ("height", side), ("steps", steps)], &[("image", image)]))
    }

    #[test]
    fn ten_steps_keep_the_mean_and_cut_the_variance() {
        let mut random = Random::new(1);
        let image: Vec<f64> = (0..32 * 32).map(|_| libm::exp(random.uniform())).collect();
        let after = smoothed(32.0, 10.0, &image).unwrap();
        for (image, expected) in [(&image, 0.247_368), (&after["image"], 0.029_916)] {
            let (mean, variance) = mean_and_variance(image);
            assert!(
                (mean - 1.735_647).abs() < 1e-6 && (variance - expected).abs() < 1e-6,
                "{mean} {variance}"
            );
        }
        assert!(smoothed(4.0, 1.0, &[1.0; 16]).is_err());
    }
}
