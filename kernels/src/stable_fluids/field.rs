use std::f64::consts::TAU;

use crate::parallel;

/// One number for each of n × n cells, row by row. The grid wraps both ways.
#[derive(Clone)]
pub struct Field {
    pub n: usize,
    pub values: Vec<f64>,
}

impl Field {
    /// Every pass is a gather: each cell works out its own value, from fields that do not change meanwhile.
    pub fn new(n: usize, cell: impl Fn(usize, usize) -> f64 + Sync) -> Self {
        Self { n, values: parallel::map(n, |y| (0..n).map(|x| cell(x, y)).collect::<Vec<_>>()).concat() }
    }

    pub fn spacing(&self) -> f64 {
        TAU / self.n as f64
    }

    pub fn before(&self, index: usize) -> usize {
        if index == 0 { self.n - 1 } else { index - 1 }
    }

    pub fn after(&self, index: usize) -> usize {
        if index + 1 == self.n { 0 } else { index + 1 }
    }

    pub fn at(&self, x: usize, y: usize) -> f64 {
        self.values[y * self.n + x]
    }

    pub fn neighbour_sum(&self, x: usize, y: usize) -> f64 {
        self.at(self.before(x), y)
            + self.at(self.after(x), y)
            + self.at(x, self.before(y))
            + self.at(x, self.after(y))
    }

    /// Bilinear interpolation, at indices that need be neither whole nor on the grid.
    pub fn sample(&self, x: f64, y: f64) -> f64 {
        let split = |place: f64| {
            let whole = place.floor();
            ((whole as i32).rem_euclid(self.n as i32) as usize, place - whole)
        };
        let ((x, right), (y, down)) = (split(x), split(y));
        let row = |y: usize| (1.0 - right) * self.at(x, y) + right * self.at(self.after(x), y);
        (1.0 - down) * row(y) + down * row(self.after(y))
    }
}
