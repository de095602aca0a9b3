//! The forward problem: from conductivities and currents to the potential of every node.

use super::mesh::{ELECTRODES, Mesh};

/// In compressed sparse rows, with the diagonal apart.
pub struct Matrix {
    pub row_starts: Vec<usize>,
    pub columns: Vec<usize>,
    pub values: Vec<f64>,
    pub diagonal: Vec<f64>,
}

pub type Preconditioner = fn(&Matrix, &[f64]) -> Vec<f64>;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Pattern k drives a unit current in at electrode k, and out at the next.
pub fn currents(mesh: &Mesh, pattern: usize) -> Vec<f64> {
    let mut currents = vec![0.0; mesh.places.len()];
    currents[mesh.electrodes[pattern]] = 1.0;
    currents[mesh.electrodes[(pattern + 1) % ELECTRODES]] = -1.0;
    currents
}

impl Matrix {
    pub fn assemble(mesh: &Mesh, sigma: &[f64]) -> Self {
        let mut matrix = Self { row_starts: vec![0], columns: vec![], values: vec![], diagonal: vec![] };
        for links in &mesh.links {
            let mut total = 0.0;
            for link in links {
                let conductance: f64 =
                    link.sides.iter().map(|&side| sigma[side / 3] * mesh.couplings[side]).sum();
                matrix.columns.push(link.to);
                matrix.values.push(-conductance);
                total += conductance;
            }
            matrix.row_starts.push(matrix.columns.len());
            // The centre's row says only that its potential is zero.
            matrix.diagonal.push(if links.is_empty() { 1.0 } else { total });
        }
        matrix
    }

    fn off_diagonal(&self, row: usize, v: &[f64]) -> f64 {
        (self.row_starts[row]..self.row_starts[row + 1]).map(|k| self.values[k] * v[self.columns[k]]).sum()
    }

    pub fn multiply(&self, v: &[f64]) -> Vec<f64> {
        (0..v.len()).map(|row| self.diagonal[row] * v[row] + self.off_diagonal(row, v)).collect()
    }

    pub fn jacobi(&self, r: &[f64]) -> Vec<f64> {
        r.iter().zip(&self.diagonal).map(|(r, diagonal)| r / diagonal).collect()
    }

    /// Solves each row for its own unknown, from the first to the last and back. It knows nothing of colours:
    /// the order of the rows is what lets a GPU do the same in parallel.
    pub fn symmetric_gauss_seidel(&self, r: &[f64]) -> Vec<f64> {
        let mut z = vec![0.0; r.len()];
        for row in (0..r.len()).chain((0..r.len()).rev()) {
            z[row] = (r[row] - self.off_diagonal(row, &z)) / self.diagonal[row];
        }
        z
    }

    /// Improves the guess `x` at the solution of K x = b, by preconditioned conjugate gradients.
    pub fn solve(
        &self,
        b: &[f64],
        mut x: Vec<f64>,
        iterations: usize,
        precondition: Preconditioner,
    ) -> Vec<f64> {
        // Once the residual has vanished, both scalars would be 0/0.
        let ratio = |above: f64, below: f64| if below > 1e-30 { above / below } else { 0.0 };
        let mut r: Vec<f64> = b.iter().zip(self.multiply(&x)).map(|(b, product)| b - product).collect();
        let (mut p, mut rz) = (vec![0.0; x.len()], 0.0);
        for _ in 0..iterations {
            let z = precondition(self, &r);
            let next_rz = dot(&r, &z);
            let beta = ratio(next_rz, rz);
            rz = next_rz;
            p.iter_mut().zip(z).for_each(|(p, z)| *p = z + beta * *p);
            let q = self.multiply(&p);
            let alpha = ratio(rz, dot(&p, &q));
            x.iter_mut().zip(&p).for_each(|(x, p)| *x += alpha * p);
            r.iter_mut().zip(q).for_each(|(r, q)| *r -= alpha * q);
        }
        x
    }
}
