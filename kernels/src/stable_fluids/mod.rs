//! Stam's stable fluids on a staggered grid that covers [0, 2π]² and wraps both ways.
//!
//! Positions are in cells. Dye and pressure lie at (x, y), `u` at (x − ½, y) and `v` at (x, y − ½).

mod field;
#[cfg(test)]
mod tests;

use std::f64::consts::TAU;

use crate::{Functions, Inputs, Random, Results};
use field::Field;

pub const FUNCTIONS: Functions = &[
    ("stable_fluids_start", start),
    ("stable_fluids_jacobi", |inputs| run(inputs, jacobi)),
    ("stable_fluids_red_black", |inputs| run(inputs, red_black)),
];

/// Without damping, Jacobi's method only flips the sign of a checkerboard.
const JACOBI_WEIGHT: f64 = 0.8;
const RED_BLACK_WEIGHT: f64 = 1.5;
const DIFFUSION_SWEEPS: usize = 4;
/// As a share of the side.
const JET_RADIUS: f64 = 0.04;
const JETS: [Jet; 2] = [
    Jet { at: [0.2, 0.47], velocity: [2.0, 0.0], colour: [1.0, 0.45, 0.1] },
    Jet { at: [0.8, 0.53], velocity: [-2.0, 0.0], colour: [0.1, 0.8, 1.0] },
];

struct Jet {
    /// As shares of the side.
    at: [f64; 2],
    velocity: [f64; 2],
    colour: [f64; 3],
}

/// `u` and `v`.
type Velocity = [Field; 2];
/// Improves a pressure, given the divergence and a number of sweeps.
type Solver = fn(Field, &Field, usize) -> Field;

/// The force: near a jet, the fluid is drawn towards its velocity and its colour.
fn stir(velocity: &mut Velocity, dye: &mut [Field; 3], jet: &Jet) {
    let n = dye[0].n;
    let grip = Field::new(n, |x, y| {
        let (dx, dy) = ((x as f64 + 0.5) / n as f64 - jet.at[0], (y as f64 + 0.5) / n as f64 - jet.at[1]);
        let (dx, dy) = (dx - dx.round(), dy - dy.round());
        0.5 * libm::exp(-(dx * dx + dy * dy) / (JET_RADIUS * JET_RADIUS))
    });
    for (field, target) in velocity.iter_mut().zip(jet.velocity).chain(dye.iter_mut().zip(jet.colour)) {
        *field = Field::new(n, |x, y| field.at(x, y) + grip.at(x, y) * (target - field.at(x, y)));
    }
}

/// Each value becomes the one that lay upstream, `dt` ago. The field's values lie at `offset` in their cells.
fn advect(field: &Field, offset: [f64; 2], [u, v]: &Velocity, dt: f64) -> Field {
    let reach = dt / field.spacing();
    Field::new(field.n, |x, y| {
        let (place_x, place_y) = (x as f64 + offset[0], y as f64 + offset[1]);
        let (flow_x, flow_y) = (u.sample(place_x + 0.5, place_y), v.sample(place_x, place_y + 0.5));
        field.sample(x as f64 - reach * flow_x, y as f64 - reach * flow_y)
    })
}

/// Jacobi sweeps on (I − ν·dt·∇²) result = start.
fn diffuse(start: &Field, viscosity: f64, dt: f64, sweeps: usize) -> Field {
    let rate = viscosity * dt / (start.spacing() * start.spacing());
    (0..sweeps).fold(start.clone(), |guess, _| {
        Field::new(start.n, |x, y| (start.at(x, y) + rate * guess.neighbour_sum(x, y)) / (1.0 + 4.0 * rate))
    })
}

/// What leaves each cell through its four faces, per unit of area.
fn divergence([u, v]: &Velocity) -> Field {
    let h = u.spacing();
    Field::new(u.n, |x, y| (u.at(u.after(x), y) - u.at(x, y) + v.at(x, v.after(y)) - v.at(x, y)) / h)
}

/// Moves a cell's pressure by `weight` of the way to the value that satisfies ∇²p = ∇·u there.
fn relax(pressure: &Field, divergence: &Field, x: usize, y: usize, weight: f64) -> f64 {
    let h = pressure.spacing();
    let target = (pressure.neighbour_sum(x, y) - h * h * divergence.at(x, y)) / 4.0;
    pressure.at(x, y) + weight * (target - pressure.at(x, y))
}

fn jacobi(pressure: Field, divergence: &Field, sweeps: usize) -> Field {
    (0..sweeps)
        .fold(pressure, |old, _| Field::new(old.n, |x, y| relax(&old, divergence, x, y, JACOBI_WEIGHT)))
}

/// A sweep relaxes the red cells, where x + y is even, and then the black ones, which see the new red values.
fn red_black(pressure: Field, divergence: &Field, sweeps: usize) -> Field {
    (0..2 * sweeps).fold(pressure, |old, pass| {
        // The colours leapfrog. Half a leap at the end brings them level, and leaves no checkerboard.
        let weight = if pass + 1 == 2 * sweeps { RED_BLACK_WEIGHT / 2.0 } else { RED_BLACK_WEIGHT };
        Field::new(old.n, |x, y| {
            if (x + y) % 2 == pass % 2 { relax(&old, divergence, x, y, weight) } else { old.at(x, y) }
        })
    })
}

fn subtract_gradient([u, v]: &Velocity, p: &Field) -> Velocity {
    let h = p.spacing();
    [
        Field::new(p.n, |x, y| u.at(x, y) - (p.at(x, y) - p.at(p.before(x), y)) / h),
        Field::new(p.n, |x, y| v.at(x, y) - (p.at(x, y) - p.at(x, p.before(y))) / h),
    ]
}

/// Advances `u`, `v` and `dye` by `steps` steps. Each step's `sweeps` start from the last step's `pressure`.
fn run(inputs: &Inputs, solve: Solver) -> Results {
    let (n, dt, viscosity) = (inputs.size("n")?, inputs.number("dt")?, inputs.number("viscosity")?);
    let sweeps = if inputs.number("sweeps")? == 0.0 { 0 } else { inputs.size("sweeps")? };
    if viscosity < 0.0 || dt <= 0.0 {
        return Err("the reference needs `dt` above 0, and `viscosity` of at least 0".into());
    }
    let mut velocity = [inputs.buffer("u", &[n, n])?, inputs.buffer("v", &[n, n])?]
        .map(|values| Field::new(n, |x, y| values[y * n + x]));
    let colours = inputs.buffer("dye", &[n, n, 3])?;
    let mut dye = [0, 1, 2].map(|channel| Field::new(n, |x, y| colours[3 * (y * n + x) + channel]));
    let mut pressure = Field::new(n, |_, _| 0.0);

    for _ in 0..inputs.size("steps")? {
        for jet in &JETS {
            stir(&mut velocity, &mut dye, jet);
        }
        velocity = [
            advect(&velocity[0], [-0.5, 0.0], &velocity, dt),
            advect(&velocity[1], [0.0, -0.5], &velocity, dt),
        ];
        if viscosity > 0.0 {
            velocity = velocity.map(|component| diffuse(&component, viscosity, dt, DIFFUSION_SWEEPS));
        }
        pressure = solve(pressure, &divergence(&velocity), sweeps);
        velocity = subtract_gradient(&velocity, &pressure);
        dye = dye.map(|channel| advect(&channel, [0.0, 0.0], &velocity, dt));
    }

    let [u, v] = velocity.map(|component| component.values);
    Ok([("u", u), ("v", v), ("dye", interleave(&dye)), ("pressure", pressure.values)].into())
}

fn interleave([red, green, blue]: &[Field; 3]) -> Vec<f64> {
    (0..red.values.len()).flat_map(|i| [red.values[i], green.values[i], blue.values[i]]).collect()
}

/// Two bands of dye on the edges of a wavy stream, which roll up into eddies. All has up to `noise` added.
fn start(inputs: &Inputs) -> Results {
    let (n, noise) = (inputs.size("n")?, inputs.number("noise")?);
    if n > 4096 {
        return Err("the generator needs `n` of at most 4096".into());
    }
    let angle = |cell: usize| (cell as f64 + 0.5) * TAU / n as f64;
    let u = Field::new(n, |_, y| -0.8 * libm::tanh(5.0 * libm::cos(angle(y))));
    let v = Field::new(n, |x, _| 0.25 * libm::sin(2.0 * angle(x)));
    let dye = [[0.02, 0.95, 0.55], [0.03, 0.2, 0.95], [0.1, 0.6, 0.25]].map(|[water, upper, lower]| {
        Field::new(n, |_, y| {
            let band = libm::exp(-(libm::cos(angle(y)) / 0.3).powi(2));
            water + band * (if 2 * y < n { upper } else { lower } - water)
        })
    });
    let mut random = Random::new(inputs.seed);
    let mut roughen = |values: Vec<f64>, centre: f64| {
        values.into_iter().map(|value| value + noise * (random.uniform() - centre)).collect()
    };
    let (u, v, dye) = (roughen(u.values, 0.5), roughen(v.values, 0.5), roughen(interleave(&dye), 0.0));
    Ok([("u", u), ("v", v), ("dye", dye)].into())
}
