//! Four ways to solve −∇²u + wind·uₓ = load on the unit square, with u = 0 on its edge. The n × n inner nodes lie
//! row by row, and every equation is multiplied by h², so that its coefficients are near 1.

#[cfg(test)]
mod tests;

use crate::{Functions, Inputs, Random, Results, parallel};

pub const FUNCTIONS: Functions = &[
    ("iterative_solvers_cg", run_cg),
    ("iterative_solvers_gmres", run_gmres),
    ("iterative_solvers_richardson", |inputs| relax(inputs, Grid::richardson)),
    ("iterative_solvers_lines", |inputs| relax(inputs, Grid::relax_lines)),
    ("iterative_solvers_problem", problem),
    ("iterative_solvers_residual", residual),
    ("iterative_solvers_obstacle_residual", obstacle_residual),
];

struct Grid {
    n: usize,
    /// The wind times h.
    drift: f64,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    let part = |i: usize| a[i * 4096..].iter().zip(&b[i * 4096..]).take(4096).map(|(a, b)| a * b).sum();
    parallel::map::<f64>(a.len().div_ceil(4096), part).iter().sum()
}

fn add_scaled(x: &[f64], scale: f64, y: &[f64]) -> Vec<f64> {
    parallel::map(x.len(), |i| x[i] + scale * y[i])
}

/// A solver that has found the exact answer divides zero by zero, and should then stand still.
fn ratio(a: f64, b: f64) -> f64 {
    if b == 0.0 { 0.0 } else { a / b }
}

/// Conjugate gradients, from zero.
fn cg(multiply: &dyn Fn(&[f64]) -> Vec<f64>, b: &[f64], steps: usize) -> Vec<f64> {
    let (mut x, mut r, mut p, mut squares) = (vec![0.0; b.len()], b.to_vec(), b.to_vec(), dot(b, b));
    for _ in 0..steps {
        let s = multiply(&p);
        let alpha = ratio(squares, dot(&p, &s));
        (x, r) = (add_scaled(&x, alpha, &p), add_scaled(&r, -alpha, &s));
        let before = std::mem::replace(&mut squares, dot(&r, &r));
        p = add_scaled(&r, ratio(squares, before), &p);
    }
    x
}

/// One cycle of GMRES: the x of least residual that `steps` products can reach from this one.
fn gmres(multiply: &dyn Fn(&[f64]) -> Vec<f64>, b: &[f64], x: Vec<f64>, steps: usize) -> Vec<f64> {
    let normalised = |w: &[f64]| {
        let norm = dot(w, w).sqrt();
        (parallel::map(w.len(), |i| ratio(w[i], norm)), norm)
    };
    let (first, norm) = normalised(&add_scaled(b, -1.0, &multiply(&x)));
    let (mut basis, mut target) = (vec![first], vec![norm]);
    let (mut columns, mut rotations) = (Vec::new(), Vec::<(f64, f64)>::new());
    for j in 0..steps {
        let (mut w, mut column) = (multiply(&basis[j]), vec![0.0; j + 1]);
        // Gram and Schmidt, twice: the second pass removes what rounding left of the first.
        for _ in 0..2 {
            let shares: Vec<f64> = basis.iter().map(|v| dot(v, &w)).collect();
            w = parallel::map(w.len(), |i| basis.iter().zip(&shares).fold(w[i], |w, (v, h)| w - h * v[i]));
            column = add_scaled(&column, 1.0, &shares);
        }
        let (next, below) = normalised(&w);
        basis.push(next);
        // Givens rotations keep the small least-squares problem triangular.
        for (k, (cos, sin)) in rotations.iter().enumerate() {
            (column[k], column[k + 1]) =
                (cos * column[k] + sin * column[k + 1], cos * column[k + 1] - sin * column[k]);
        }
        let length = (column[j] * column[j] + below * below).sqrt();
        let (cos, sin) = (ratio(column[j], length), ratio(below, length));
        column[j] = length;
        target.push(-sin * target[j]);
        target[j] *= cos;
        rotations.push((cos, sin));
        columns.push(column);
    }
    (0..steps).rev().fold(x, |x, j| {
        let weight = ratio(target[j], columns[j][j]);
        (0..j).for_each(|k| target[k] -= weight * columns[j][k]);
        add_scaled(&x, weight, &basis[j])
    })
}

impl Grid {
    fn of(inputs: &Inputs) -> Result<Self, String> {
        let wind = if inputs.parameters.contains_key("wind") { inputs.number("wind")? } else { 0.0 };
        match inputs.size("n")? {
            n @ ..=4096 if wind >= 0.0 => Ok(Self { n, drift: wind / (n + 1) as f64 }),
            _ => Err("the reference needs `n` of at most 4096, and no negative `wind`".into()),
        }
    }

    fn input<'a>(&self, inputs: &'a Inputs, name: &str) -> Result<&'a [f64], String> {
        inputs.buffer(name, &[self.n, self.n])
    }

    fn field(&self, value: impl Fn(usize, usize) -> f64 + Sync) -> Vec<f64> {
        parallel::map(self.n, |y| (0..self.n).map(|x| value(x, y)).collect::<Vec<_>>()).concat()
    }

    /// The values to the west, east, south and north of a node.
    fn around(&self, u: &[f64], x: usize, y: usize) -> [f64; 4] {
        let at = |x: usize, y: usize| if x < self.n && y < self.n { u[y * self.n + x] } else { 0.0 };
        [at(x.wrapping_sub(1), y), at(x + 1, y), at(x, y.wrapping_sub(1)), at(x, y + 1)]
    }

    /// The five-point stencil, with the wind's slope taken from the west, where it comes from.
    fn multiply(&self, u: &[f64]) -> Vec<f64> {
        self.field(|x, y| {
            let (own, [west, east, south, north]) = (u[y * self.n + x], self.around(u, x, y));
            4.0 * own - west - east - south - north + self.drift * (own - west)
        })
    }

    /// The height at which a node's own equation holds, with no wind: u + (b − Au) / 4.
    fn balanced(&self, u: &[f64], b: &[f64], x: usize, y: usize) -> f64 {
        (b[y * self.n + x] + self.around(u, x, y).iter().sum::<f64>()) / 4.0
    }

    fn richardson(&self, u: &[f64], b: &[f64], obstacle: &[f64]) -> Vec<f64> {
        self.field(|x, y| self.balanced(u, b, x, y).max(obstacle[y * self.n + x]))
    }

    /// Solves each column by Thomas's algorithm, with the columns beside it held still. A node that would not
    /// rise above the obstacle by itself is pinned there.
    fn relax_lines(&self, u: &[f64], b: &[f64], obstacle: &[f64]) -> Vec<f64> {
        let n = self.n;
        let columns = parallel::map(n, |x| {
            // Going up, each node becomes `value + factor × the next node`.
            let (mut line, mut value, mut factor) = (Vec::with_capacity(n), 0.0, 0.0);
            for y in 0..n {
                let (at, [west, east, ..]) = (y * n + x, self.around(u, x, y));
                (value, factor) = if self.balanced(u, b, x, y) <= obstacle[at] {
                    (obstacle[at], 0.0)
                } else {
                    ((b[at] + west + east + value) / (4.0 - factor), 1.0 / (4.0 - factor))
                };
                line.push((value, factor));
            }
            (1..n).rev().for_each(|y| line[y - 1].0 += line[y - 1].1 * line[y].0);
            line
        });
        self.field(|x, y| columns[x][y].0.max(obstacle[y * n + x]))
    }
}

fn run_cg(inputs: &Inputs) -> Results {
    let grid = Grid::of(inputs)?;
    Ok([("x", cg(&|v| grid.multiply(v), grid.input(inputs, "b")?, inputs.size("steps")?))].into())
}

/// `cycles` cycles of `restart` steps, from zero.
fn run_gmres(inputs: &Inputs) -> Results {
    let (grid, restart) = (Grid::of(inputs)?, inputs.size("restart")?);
    if restart > 16 {
        return Err("the reference needs a `restart` of at most 16".into());
    }
    let b = grid.input(inputs, "b")?;
    let cycle = |x, _| gmres(&|v| grid.multiply(v), b, x, restart);
    Ok([("x", (0..inputs.size("cycles")?).fold(vec![0.0; b.len()], cycle))].into())
}

type Sweep = fn(&Grid, &[f64], &[f64], &[f64]) -> Vec<f64>;

fn relax(inputs: &Inputs, sweep: Sweep) -> Results {
    let grid = Grid::of(inputs)?;
    let (b, obstacle) = (grid.input(inputs, "b")?, grid.input(inputs, "obstacle")?);
    let start = grid.input(inputs, "u")?.to_vec();
    Ok([("u", (0..inputs.size("sweeps")?).fold(start, |u, _| sweep(&grid, &u, b, obstacle)))].into())
}

/// `b` for an even `load`; an `obstacle`, which is a dome on a floor; and a flat start `u` that is lifted over it.
/// `noise` roughens `b` and `u`.
fn problem(inputs: &Inputs) -> Results {
    let (grid, load, noise) = (Grid::of(inputs)?, inputs.number("load")?, inputs.number("noise")?);
    let (h, mut random) = (1.0 / (grid.n + 1) as f64, Random::new(inputs.seed));
    let obstacle = grid.field(|x, y| {
        let (x, y) = ((x + 1) as f64 * h - 0.35, (y + 1) as f64 * h - 0.4);
        (0.01 - 1.5 * (x * x + y * y)).max(-0.06)
    });
    let mut rough = || noise * (2.0 * random.uniform() - 1.0);
    let b = obstacle.iter().map(|_| load * h * h * (1.0 + rough())).collect();
    let u = obstacle.iter().map(|floor| floor.max(0.1 * rough())).collect();
    Ok([("b", b), ("u", u), ("obstacle", obstacle)].into())
}

/// ‖b − Ax‖ / ‖b‖ for the student's `x`.
fn residual(inputs: &Inputs) -> Results {
    let grid = Grid::of(inputs)?;
    let b = grid.input(inputs, "b")?;
    let r = add_scaled(b, -1.0, &grid.multiply(grid.input(inputs, "student_x")?));
    Ok([("x", vec![(dot(&r, &r) / dot(b, b)).sqrt()])].into())
}

/// Four times the most that one more sweep would move the student's `u`, over the largest magnitude in `b`.
fn obstacle_residual(inputs: &Inputs) -> Results {
    let grid = Grid::of(inputs)?;
    let (u, b) = (grid.input(inputs, "student_u")?, grid.input(inputs, "b")?);
    let moves = add_scaled(&grid.richardson(u, b, grid.input(inputs, "obstacle")?), -1.0, u);
    Ok([("u", vec![4.0 * largest(&moves) / largest(b)])].into())
}

fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, value| value.abs().max(most))
}
