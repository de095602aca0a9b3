//! A landscape of triangles inside the unit cube, with z upwards, and the rays that look at it.

use std::f64::consts::TAU;

use super::geometry::{Ray, Triangle, Vector, cross, minus, unit};
use crate::{Inputs, Random, Results};

pub struct Scene {
    pub triangles: Vec<Triangle>,
    pub rays: Vec<Ray>,
}

fn ground(x: f64, y: f64) -> Vector {
    let hill = |at_x: f64, at_y: f64, width: f64| {
        libm::exp(-((x - at_x) * (x - at_x) + (y - at_y) * (y - at_y)) / (width * width))
    };
    let ripple = libm::sin(17.0 * x) * libm::sin(13.0 * y);
    [x, y, 0.06 + 0.5 * hill(0.32, 0.35, 0.2) + 0.3 * hill(0.7, 0.68, 0.16) + 0.025 * ripple]
}

/// Two triangles for each square of an uneven mesh, and `cells` leaning sails that stand on it.
fn landscape(cells: usize, random: &mut Random) -> Vec<Triangle> {
    let mut place = |index: usize| {
        let shift = if index == 0 || index == cells { 0.0 } else { 0.4 * (random.uniform() - 0.5) };
        0.02 + 0.96 * (index as f64 + shift) / cells as f64
    };
    let row = cells + 1;
    let points: Vec<Vector> = (0..row * row).map(|i| ground(place(i % row), place(i / row))).collect();
    let mut triangles = Vec::new();
    for corner in (0..cells * cells).map(|square| square / cells * row + square % cells) {
        let [a, b, c, d] = [0, 1, row, row + 1].map(|offset| points[corner + offset]);
        triangles.extend([[a, b, d], [a, d, c]]);
    }
    let size = (1.2 / cells as f64).min(0.15);
    for _ in 0..cells {
        let (x, y) = (0.2 + 0.6 * random.uniform(), 0.2 + 0.6 * random.uniform());
        let (sin, cos) = libm::sincos(TAU * random.uniform());
        let (dx, dy) = (size * cos, size * sin);
        triangles.push([
            ground(x - dx, y - dy),
            ground(x + dx, y + dy),
            [x - dy, y + dx, ground(x, y)[2] + 2.0 * size],
        ]);
    }
    triangles
}

impl Scene {
    /// `camera` 1 circles the scene by `turn` degrees, 2 looks straight down, and 3 scatters rays within it.
    pub fn new(inputs: &Inputs) -> Result<Self, String> {
        let (width, height) = (inputs.size("width")?, inputs.size("height")?);
        let mut random = Random::new(inputs.seed);
        let triangles = landscape(inputs.size("cells")?, &mut random);

        let (sin, cos) = libm::sincos(inputs.number("turn")?.to_radians());
        let eye = [0.5 + 1.5 * sin, 0.5 - 1.5 * cos, 1.15];
        let ahead = unit(minus([0.5, 0.5, 0.14], eye));
        let right = [cos, sin, 0.0];
        let up = cross(right, ahead);
        let camera = inputs.size("camera")?;
        let ray = |pixel: usize| {
            let x = ((pixel % width) as f64 + 0.5 - 0.5 * width as f64) / width as f64;
            let y = (0.5 * height as f64 - (pixel / width) as f64 - 0.5) / width as f64;
            match camera {
                1 => [eye, unit([0, 1, 2].map(|axis| ahead[axis] + 0.8 * (x * right[axis] + y * up[axis])))],
                2 => [[0.5 + 1.1 * x, 0.5 + 1.1 * y, 1.5], [0.0, 0.0, -1.0]],
                _ => {
                    let origin = [1.0, 1.0, 0.5].map(|size| size * random.uniform());
                    // Three rays in four have a direction with a zero in it.
                    [
                        origin,
                        unit([0, 1, 2].map(|axis| if axis == pixel % 4 { 0.0 } else { random.normal() })),
                    ]
                }
            }
        };
        Ok(Self { triangles, rays: (0..width * height).map(ray).collect() })
    }

    /// The scene's buffers, and those of a structure.
    pub fn with<const N: usize>(self, structure: [(&'static str, Vec<f64>); N]) -> Results {
        let own = [
            ("triangles", self.triangles.into_flattened().into_flattened()),
            ("rays", self.rays.into_flattened().into_flattened()),
        ];
        Ok(own.into_iter().chain(structure).collect())
    }
}

pub fn plain(inputs: &Inputs) -> Results {
    Scene::new(inputs)?.with([])
}
