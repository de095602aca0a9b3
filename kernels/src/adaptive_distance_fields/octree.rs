//! An adaptively sampled distance field: an octree that is fine only where the surface needs it.

use super::shapes::{Shape, Vector, gradient};

const TOLERANCE: f64 = 0.001;

pub struct Cell {
    pub level: usize,
    /// Its position among the 2^level cells along each axis.
    pub place: [usize; 3],
    /// The first of its eight children, or 0 in a leaf. Child x + 2y + 4z lies at (x, y, z), as corners do.
    pub children: usize,
    pub corners: [f64; 8],
}

fn corner(k: usize) -> [usize; 3] {
    [k & 1, k >> 1 & 1, k >> 2]
}

/// Point x + 3y + 9z of the 3 × 3 × 3 lattice, in a cell's own coordinates, which run from 0 to 1.
fn lattice_point(k: usize) -> Vector {
    [k % 3, k / 3 % 3, k / 9].map(|step| step as f64 / 2.0)
}

pub fn trilinear(values: &[f64; 8], [x, y, z]: Vector) -> f64 {
    let mix = |a: f64, b: f64, t: f64| a + t * (b - a);
    let face = |k: usize| mix(mix(values[k], values[k + 1], x), mix(values[k + 2], values[k + 3], x), y);
    mix(face(0), face(4), z)
}

pub fn triquadratic(values: &[f64; 27], local: Vector) -> f64 {
    let [x, y, z] = local.map(|t| [(1.0 - t) * (1.0 - 2.0 * t), 4.0 * t * (1.0 - t), t * (2.0 * t - 1.0)]);
    (0..27).map(|k| values[k] * x[k % 3] * y[k / 3 % 3] * z[k / 9]).sum()
}

impl Cell {
    fn new(shape: Shape, level: usize, place: [usize; 3]) -> Self {
        let cell = Self { level, place, children: 0, corners: [0.0; 8] };
        Self { corners: std::array::from_fn(|k| shape(cell.corner(k))), ..cell }
    }

    pub fn size(&self) -> f64 {
        1.0 / (1 << self.level) as f64
    }

    pub fn point(&self, local: Vector) -> Vector {
        [0, 1, 2].map(|axis| (self.place[axis] as f64 + local[axis]) * self.size())
    }

    fn corner(&self, k: usize) -> Vector {
        self.point(corner(k).map(|bit| bit as f64))
    }

    pub fn lattice(&self, shape: Shape) -> [f64; 27] {
        std::array::from_fn(|k| shape(self.point(lattice_point(k))))
    }

    pub fn corner_normals(&self, shape: Shape) -> [Vector; 8] {
        std::array::from_fn(|k| gradient(shape, self.corner(k)))
    }

    pub fn is_near_surface(&self, shape: Shape) -> bool {
        shape(self.point([0.5; 3])).abs() < 0.75_f64.sqrt() * self.size()
    }

    fn is_too_coarse(&self, shape: Shape) -> bool {
        let is_off = |local| (shape(self.point(local)) - trilinear(&self.corners, local)).abs() > TOLERANCE;
        self.is_near_surface(shape) && (0..27).map(lattice_point).any(is_off)
    }
}

/// The cells, level by level, down to `depth` at most.
pub fn build(shape: Shape, depth: usize) -> Vec<Cell> {
    let mut cells = vec![Cell::new(shape, 0, [0; 3])];
    let mut next = 0;
    while let Some(cell @ &Cell { level, place, .. }) = cells.get(next) {
        if level < depth && cell.is_too_coarse(shape) {
            cells[next].children = cells.len();
            let child =
                |k| Cell::new(shape, level + 1, [0, 1, 2].map(|axis| 2 * place[axis] + corner(k)[axis]));
            cells.extend((0..8).map(child));
        }
        next += 1;
    }
    cells
}

/// The leaf that holds a point of the unit cube, and the point in that leaf's coordinates.
pub fn find(cells: &[Cell], mut local: Vector) -> (usize, Vector) {
    let mut index = 0;
    while cells[index].children != 0 {
        let half = local.map(|x| usize::from(x >= 0.5));
        index = cells[index].children + half[0] + 2 * half[1] + 4 * half[2];
        local = [0, 1, 2].map(|axis| 2.0 * local[axis] - half[axis] as f64);
    }
    (index, local)
}
