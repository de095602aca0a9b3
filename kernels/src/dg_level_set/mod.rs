//! A conservative level set, carried and reinitialised by the discontinuous Galerkin method on a unit square that
//! wraps both ways. Each of n × n cells has (k + 1)² nodes, and a field holds all the nodes row by row.

pub(crate) mod basis;
#[cfg(test)]
mod tests;

use crate::{Functions, Inputs, Random, Results, parallel};
use basis::Basis;

pub const FUNCTIONS: Functions = &[("dg_level_set", run), ("dg_level_set_disc", disc)];

/// The velocity along axis 0 (x) or 1 (y), at a place along that axis and across it.
type Flow<'a> = &'a (dyn Fn(usize, f64, f64) -> f64 + Sync);

struct Grid {
    n: usize,
    /// Nodes along the side of a cell.
    m: usize,
    basis: Basis,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Grid {
    fn new(n: usize, k: usize) -> Self {
        Self { n, m: k + 1, basis: Basis::new(k) }
    }

    fn of(inputs: &Inputs) -> Result<Self, String> {
        match (inputs.size("n")?, inputs.size("k")?) {
            (n @ ..=1024, k @ ..=4) => Ok(Self::new(n, k)),
            _ => Err("the reference needs `n` of at most 1024, and `k` of at most 4".into()),
        }
    }

    fn side(&self) -> usize {
        self.n * self.m
    }

    fn place(&self, node: usize) -> f64 {
        ((node / self.m) as f64 + self.basis.nodes[node % self.m]) / self.n as f64
    }

    /// A row of nodes for axis 0, or a column for axis 1.
    fn line(&self, field: &[f64], axis: usize, index: usize) -> Vec<f64> {
        let strides = [1, self.side()];
        field[index * strides[1 - axis]..].iter().step_by(strides[axis]).take(self.side()).copied().collect()
    }

    /// The field with these lines.
    fn field(&self, axis: usize, line: impl Fn(usize) -> Vec<f64> + Sync + Send) -> Vec<f64> {
        let lines = parallel::map(self.side(), line).concat();
        if axis == 0 { lines } else { parallel::map(self.side(), |y| self.line(&lines, 1, y)).concat() }
    }

    /// What the cells below and above each cell's low face make of the value there. They need not agree.
    fn faces(&self, line: &[f64]) -> Vec<(f64, f64)> {
        let cell = |c: usize| &line[c % self.n * self.m..][..self.m];
        let face = |c| (dot(&self.basis.high, cell(c + self.n - 1)), dot(&self.basis.low, cell(c)));
        (0..self.n).map(face).collect()
    }

    /// Minus the derivative of a flux along a line, from its values at the nodes and one agreed value on each face.
    fn inflow(&self, flux: &[f64], on_faces: &[f64]) -> Vec<f64> {
        let Basis { weights, low, high, stiffness, .. } = &self.basis;
        let mut rates = Vec::with_capacity(flux.len());
        for (c, cell) in flux.chunks(self.m).enumerate() {
            let (entering, leaving) = (on_faces[c], on_faces[(c + 1) % self.n]);
            let rate =
                |i: usize| dot(&stiffness[i], cell) + (low[i] * entering - high[i] * leaving) / weights[i];
            rates.extend((0..self.m).map(|i| rate(i) * self.n as f64));
        }
        rates
    }

    /// −∇·(uφ), where each face takes φ from its upwind side.
    fn advection(&self, phi: &[f64], flow: Flow) -> Vec<f64> {
        let places: Vec<f64> = (0..self.side()).map(|node| self.place(node)).collect();
        let [x, y] = [0, 1].map(|axis| {
            self.field(axis, |index| {
                let (line, speed) = (self.line(phi, axis, index), |along| flow(axis, along, places[index]));
                let flux: Vec<f64> = line.iter().zip(&places).map(|(phi, &at)| speed(at) * phi).collect();
                let upwind = |(c, (below, above)): (usize, (f64, f64))| {
                    let speed = speed(c as f64 / self.n as f64);
                    speed * if speed > 0.0 { below } else { above }
                };
                self.inflow(&flux, &self.faces(&line).into_iter().enumerate().map(upwind).collect::<Vec<_>>())
            })
        });
        parallel::map(phi.len(), |i| x[i] + y[i])
    }

    /// Shu and Osher's Runge–Kutta step: three Euler steps, each blended with the start.
    fn advect(&self, start: &[f64], flow: Flow, dt: f64) -> Vec<f64> {
        [0.0, 0.75, 1.0 / 3.0].into_iter().fold(start.to_vec(), |phi, keep| {
            let rate = self.advection(&phi, flow);
            parallel::map(phi.len(), |i| keep * start[i] + (1.0 - keep) * (phi[i] + dt * rate[i]))
        })
    }

    /// Each face takes the mean of its two sides.
    fn gradient(&self, phi: &[f64]) -> [Vec<f64>; 2] {
        [0, 1].map(|axis| {
            self.field(axis, |index| {
                let line = self.line(phi, axis, index);
                let means: Vec<f64> = self.faces(&line).iter().map(|(a, b)| 0.5 * (a + b)).collect();
                self.inflow(&line, &means).iter().map(|rate| -rate).collect()
            })
        })
    }

    /// Euler steps of φ_τ + ∇·((φ(1 − φ) − ε ∇φ·n) n) = 0, with ε = h/2 and the normals n frozen.
    fn reinitialise(&self, start: Vec<f64>, sweeps: usize) -> Vec<f64> {
        if sweeps == 0 {
            return start;
        }
        let (h, count) = (1.0 / self.n as f64, start.len());
        let [x, y] = self.gradient(&start);
        // Where φ is flat, the normal fades out instead of following rounding errors.
        let length = |i: usize| (x[i] * x[i] + y[i] * y[i] + (0.001 / h).powi(2)).sqrt();
        let normal = [&x, &y].map(|slope| parallel::map(count, |i| slope[i] / length(i)));
        self.sharpen(start, &normal, 0.5, sweeps)
    }

    /// The same with given normals, and ε = `thickness`·h. A thicker step needs shorter steps of τ.
    fn sharpen(&self, start: Vec<f64>, normal: &[Vec<f64>; 2], thickness: f64, sweeps: usize) -> Vec<f64> {
        let (h, count) = (1.0 / self.n as f64, start.len());
        let (epsilon, dt) = (thickness * h, h / (4.0 * thickness * self.m.pow(3) as f64));
        (0..sweeps).fold(start, |phi, _| {
            let [x, y] = self.gradient(&phi);
            let push =
                |i: usize| phi[i] * (1.0 - phi[i]) - epsilon * (x[i] * normal[0][i] + y[i] * normal[1][i]);
            let [x, y] = [0, 1].map(|axis| {
                let flux = parallel::map(count, |i| push(i) * normal[axis][i]);
                self.field(axis, |index| {
                    let flux = self.line(&flux, axis, index);
                    let sides = self.faces(&flux).into_iter().zip(self.faces(&self.line(&phi, axis, index)));
                    // The mean flux, and a leak across any jump in φ, which keeps the cells in agreement.
                    let agreed = sides.map(|((a, b), (below, above))| 0.5 * (a + b + below - above));
                    self.inflow(&flux, &agreed.collect::<Vec<_>>())
                })
            });
            parallel::map(count, |i| phi[i] + dt * (x[i] + y[i]))
        })
    }
}

/// A rotation about the centre, and a vortex that is still at the edges. Each has |u| + |v| of at most its factor.
fn flow(axis: usize, along: f64, across: f64, spin: f64, swirl: f64) -> f64 {
    let vortex = 128.0 * (along * (1.0 - along)).powi(2) * across * (1.0 - across) * (1.0 - 2.0 * across);
    [-1.0, 1.0][axis] * (spin * (across - 0.5) - swirl * vortex)
}

/// Carries `phi` for `steps` steps, reversing the vortex halfway, and then reinitialises it for `sweeps` sweeps.
fn run(inputs: &Inputs) -> Results {
    let (grid, spin, swirl) = (Grid::of(inputs)?, inputs.number("spin")?, inputs.number("swirl")?);
    let count = |name| if inputs.number(name)? == 0.0 { Ok(0) } else { inputs.size(name) };
    let (steps, sweeps, top_speed) = (count("steps")?, count("sweeps")?, spin.abs() + swirl.abs());
    if top_speed == 0.0 {
        return Err("the reference needs some `spin` or `swirl`".into());
    }
    let dt = inputs.number("pace")? / (grid.n as f64 * (4 * grid.m - 2) as f64 * top_speed);
    let mut phi = inputs.buffer("phi", &[grid.side(), grid.side()])?.to_vec();
    for step in 0..steps {
        let swirl = if 2 * step < steps { swirl } else { -swirl };
        phi = grid.advect(&phi, &|axis, along, across| flow(axis, along, across, spin, swirl), dt);
    }
    Ok([("phi", grid.reinitialise(phi, sweeps))].into())
}

/// How far inside Zalesak's slotted disc a point is, measured from the disc's centre. Corners are not rounded.
fn depth_in_disc(x: f64, y: f64, radius: f64) -> f64 {
    let from_slot = (x.abs() - radius / 6.0).max(y - radius * 2.0 / 3.0);
    (radius - (x * x + y * y).sqrt()).min(from_slot)
}

/// The `basis`, and `phi` for a disc of this `radius` at (½, `centre`), with ε = `thickness`·h and some `noise`.
fn disc(inputs: &Inputs) -> Results {
    let (grid, radius, centre) = (Grid::of(inputs)?, inputs.number("radius")?, inputs.number("centre")?);
    let (epsilon, noise) = (inputs.number("thickness")? / grid.n as f64, inputs.number("noise")?);
    if epsilon <= 0.0 {
        return Err("the generator needs a `thickness` above 0".into());
    }
    let mut random = Random::new(inputs.seed);
    let node = |i: usize| {
        let (x, y) = (grid.place(i % grid.side()) - 0.5, grid.place(i / grid.side()) - centre);
        let depth = depth_in_disc(x, y - y.round(), radius);
        0.5 + 0.5 * libm::tanh(0.5 * depth / epsilon) + noise * (random.uniform() - 0.5)
    };
    Ok([("phi", (0..grid.side().pow(2)).map(node).collect()), ("basis", grid.basis.table())].into())
}
