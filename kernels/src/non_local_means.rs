//! Non-local means: each pixel becomes an average of the pixels around it, weighted by how much their
//! surroundings look like its own.

use crate::{Functions, Inputs, Random, Results, parallel};

pub const FUNCTIONS: Functions = &[("non_local_means", run), ("non_local_means_scene", scene)];

const MAX_RADIUS: usize = 32;

#[derive(Clone, Copy)]
struct Filter {
    patch_radius: usize,
    window_radius: usize,
    /// The standard deviation of the noise.
    sigma: f64,
    /// How fast a weight falls as two patches differ.
    h: f64,
}

impl Filter {
    /// From the sum of the squared differences of two patches.
    fn weight(&self, sum: f64) -> f64 {
        let side = (2 * self.patch_radius + 1) as f64;
        let excess = sum / (side * side) - 2.0 * self.sigma * self.sigma;
        if excess > 0.0 { libm::exp(-excess / (self.h * self.h)) } else { 1.0 }
    }
}

/// The image's rows, with a border of `halo` pixels all round that repeats the nearest edge.
fn pad(image: &[f64], width: usize, halo: usize) -> Vec<Vec<f64>> {
    let height = image.len() / width;
    let inside = |padded: usize, length: usize| padded.saturating_sub(halo).min(length - 1);
    let row =
        |y| (0..width + 2 * halo).map(|x| image[inside(y, height) * width + inside(x, width)]).collect();
    (0..height + 2 * halo).map(row).collect()
}

/// Takes one offset within the window at a time, for a whole row of pixels. Their patches overlap, so each
/// column of squared differences is summed once, and serves every patch that holds it.
fn restore_row(padded: &[Vec<f64>], row: usize, width: usize, filter: Filter) -> Vec<f64> {
    let Filter { patch_radius, window_radius, .. } = filter;
    let (patch_side, window_side) = (2 * patch_radius + 1, 2 * window_radius + 1);
    let (mut weighted, mut weights) = (vec![0.0; width], vec![0.0; width]);
    let mut columns = vec![0.0; width + 2 * patch_radius];
    for down in 0..window_side {
        for across in 0..window_side {
            columns.fill(0.0);
            for y in row..row + patch_side {
                let (own, other) = (&padded[y + window_radius][window_radius..], &padded[y + down][across..]);
                for ((sum, own), other) in columns.iter_mut().zip(own).zip(other) {
                    *sum += (own - other) * (own - other);
                }
            }
            let candidates = &padded[row + down + patch_radius][across + patch_radius..];
            for (x, patch) in columns.windows(patch_side).enumerate() {
                let weight = filter.weight(patch.iter().sum());
                weighted[x] += weight * candidates[x];
                weights[x] += weight;
            }
        }
    }
    weighted.iter().zip(weights).map(|(weighted, weights)| weighted / weights).collect()
}

fn restore(noisy: &[f64], width: usize, filter: Filter) -> Vec<f64> {
    let padded = pad(noisy, width, filter.patch_radius + filter.window_radius);
    parallel::map(noisy.len() / width, |row| restore_row(&padded, row, width, filter)).concat()
}

/// Gives `restored` from `noisy`.
fn run(inputs: &Inputs) -> Results {
    let (width, height) = (inputs.size("width")?, inputs.size("height")?);
    let filter = Filter {
        patch_radius: inputs.size("patch_radius")?,
        window_radius: inputs.size("window_radius")?,
        sigma: inputs.number("sigma")?,
        h: inputs.number("h")?,
    };
    if filter.h <= 0.0 || filter.patch_radius.max(filter.window_radius) > MAX_RADIUS {
        return Err(format!("the reference needs a positive `h`, and radii of at most {MAX_RADIUS}"));
    }
    Ok([("restored", restore(inputs.buffer("noisy", &[height, width])?, width, filter))].into())
}

/// A striped tower, a house with windows and a sun, in a shaded sky. `x` and `y` run from 0 to 1.
fn brightness(x: f64, y: f64) -> f64 {
    let is_in = |left: f64, right: f64, top: f64| (left..right).contains(&x) && y >= top;
    let is_odd = |position: f64, stripes: f64| (position * stripes) as usize % 2 == 1;
    if y >= 0.875 {
        0.1
    } else if is_in(0.125, 0.375, 0.1875) {
        if is_odd(y, 16.0) { 0.9 } else { 0.2 }
    } else if is_in(0.5, 0.9375, 0.5) {
        if is_odd(x, 16.0) && is_odd(y, 16.0) && y < 0.8 { 0.85 } else { 0.25 }
    } else if libm::hypot(x - 0.72, y - 0.23) < 0.14 {
        0.95
    } else {
        0.4 + 0.35 * y
    }
}

/// Gives `noisy`: the scene, with normal noise of deviation `sigma`.
fn scene(inputs: &Inputs) -> Results {
    let (width, height, sigma) = (inputs.size("width")?, inputs.size("height")?, inputs.number("sigma")?);
    let mut random = Random::new(inputs.seed);
    let centre = |index: usize, length: usize| (index as f64 + 0.5) / length as f64;
    let pixel = |i| brightness(centre(i % width, width), centre(i / width, height)) + sigma * random.normal();
    Ok([("noisy", (0..width * height).map(pixel).collect())].into())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SMALL: Filter = Filter { patch_radius: 1, window_radius: 3, sigma: 0.1, h: 0.1 };

    /// 32 × 32, dark on the left and bright on the right.
    fn edge() -> Vec<f64> {
        (0..32 * 32).map(|i| f64::from(i % 32 >= 16)).collect()
    }

    fn square(radius: i32) -> impl Iterator<Item = (i32, i32)> {
        (-radius..=radius).flat_map(move |y| (-radius..=radius).map(move |x| (x, y)))
    }

    /// A random image of 7 × 5, and a way to read it at any coordinates.
    fn speckles() -> (Vec<f64>, impl Fn(i32, i32) -> f64) {
        let image = Random::new(3).distinct(35);
        (image.clone(), move |x: i32, y: i32| image[(y.clamp(0, 4) * 7 + x.clamp(0, 6)) as usize])
    }

    #[test]
    fn beside_a_clean_edge_the_closed_form_holds() {
        let found = restore(&edge(), 32, Filter { sigma: 0.0, h: 0.5, ..SMALL })[16 * 32 + 15];
        let a = libm::exp(-4.0 / 3.0);
        assert!((found - (a + 2.0 * a * a) / (1.0 + 4.0 * a + 2.0 * a * a)).abs() < 1e-12);
        assert!((found - 0.183_538).abs() < 1e-6);
    }

    #[test]
    fn with_a_huge_h_it_is_the_mean_of_the_window() {
        let (image, at) = speckles();
        for (i, found) in (0..).zip(restore(&image, 7, Filter { h: 1e9, ..SMALL })) {
            let sum: f64 = square(3).map(|(x, y)| at(i % 7 + x, i / 7 + y)).sum();
            assert!((found - sum / 49.0).abs() < 1e-12);
        }
    }

    #[test]
    fn sharing_the_sums_changes_nothing() {
        let (image, at) = speckles();
        let filter = Filter { patch_radius: 2, h: 0.3, ..SMALL };
        for (i, found) in (0..).zip(restore(&image, 7, filter)) {
            let (x, y) = (i % 7, i / 7);
            let (mut weighted, mut weights) = (0.0, 0.0);
            for (dx, dy) in square(3) {
                let difference = |(u, v)| at(x + u, y + v) - at(x + dx + u, y + dy + v);
                let weight = filter.weight(square(2).map(difference).map(|d| d * d).sum());
                weighted += weight * at(x + dx, y + dy);
                weights += weight;
            }
            assert!((found - weighted / weights).abs() < 1e-12);
        }
    }

    #[test]
    fn a_noisy_edge_gains_ten_decibels() {
        let mut random = Random::new(1);
        let noisy: Vec<f64> = edge().iter().map(|clean| clean + 0.1 * random.normal()).collect();
        let psnr = |image: &[f64]| {
            let squares: f64 = image.iter().zip(edge()).map(|(found, clean)| (found - clean).powi(2)).sum();
            -10.0 * libm::log10(squares / 1024.0)
        };
        assert!((psnr(&noisy) - 19.93).abs() < 0.005);
        assert!((psnr(&restore(&noisy, 32, SMALL)) - 30.40).abs() < 0.005);
    }

    #[test]
    fn a_zero_h_and_a_huge_window_are_refused() {
        let with = |h, window_radius| {
            let sizes = [("width", 1.0), ("height", 1.0), ("patch_radius", 1.0)];
            let rest = [("window_radius", window_radius), ("sigma", 0.1), ("h", h)];
            run(&Inputs::of(&[sizes, rest].concat(), &[("noisy", &[0.5])]))
        };
        assert_eq!(with(0.1, 3.0).unwrap()["restored"], [0.5]);
        assert!(with(0.0, 3.0).is_err() && with(0.1, 1e6).is_err());
    }
}
