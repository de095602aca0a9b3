//! A made-up scene, and four ways to spoil it by the same mean squared error.

use std::f64::consts::TAU;

use super::{Plane, sizes};
use crate::{Inputs, Random, Results};

fn draw(width: usize, height: usize, mut pixel: impl FnMut(usize, usize) -> f64) -> Plane {
    Plane { width, height, values: (0..width * height).map(|i| pixel(i % width, i / width)).collect() }
}

fn to_byte(value: f64) -> f64 {
    value.round().clamp(0.0, 255.0)
}

/// A sky, a sun, hills and a fence: smooth areas, sharp edges and fine texture. `contrast` 0 makes it all grey.
fn scene(width: usize, height: usize, contrast: f64, random: &mut Random) -> Plane {
    let (sun, phase) = (0.25 + 0.5 * random.uniform(), TAU * random.uniform());
    draw(width, height, |column, row| {
        let (x, y) = (column as f64 / width as f64, row as f64 / height as f64);
        let shade = if y > 0.72 && y < 0.92 && column % 9 < 3 {
            45.0
        } else if y > 0.55 + 0.08 * libm::sin(7.0 * x + phase) {
            -95.0 + 50.0 * y + 16.0 * random.uniform()
        } else if (x - sun).powi(2) + (y - 0.24).powi(2) < 0.015 {
            90.0
        } else {
            70.0 * y
        };
        to_byte(128.0 + contrast * shade)
    })
}

/// The mean of the `side` × `side` pixels from (left, top), as far as they lie in the picture.
fn square_mean(picture: &Plane, left: usize, top: usize, side: usize) -> f64 {
    let (right, bottom) = ((left + side).min(picture.width), (top + side).min(picture.height));
    let sum: f64 = (top..bottom).flat_map(|y| &picture.row(y)[left..right]).sum();
    sum / ((right - left) * (bottom - top)) as f64
}

/// Noise, blur, blocks or blotches, by `kind`, scaled to a root mean square of `strength`.
fn distort(picture: &Plane, kind: usize, strength: f64, random: &mut Random) -> Plane {
    let error = draw(picture.width, picture.height, |x, y| match kind % 4 {
        0 => random.normal(),
        1 => square_mean(picture, x.saturating_sub(2), y.saturating_sub(2), 5) - picture.row(y)[x],
        2 => square_mean(picture, x / 8 * 8, y / 8 * 8, 8) - picture.row(y)[x],
        _ => libm::sin(TAU * x as f64 / 23.0) * libm::sin(TAU * y as f64 / 29.0),
    });
    let mean_square = error.values.iter().map(|error| error * error).sum::<f64>() / error.values.len() as f64;
    let scale = if mean_square > 0.0 { strength / mean_square.sqrt() } else { 0.0 };
    draw(picture.width, picture.height, |x, y| to_byte(picture.row(y)[x] + scale * error.row(y)[x]))
}

/// The peak signal-to-noise ratio in dB, or 100 for equal pictures.
fn psnr(a: &Plane, b: &Plane) -> f64 {
    let squares: f64 = a.values.iter().zip(&b.values).map(|(a, b)| (a - b).powi(2)).sum();
    (10.0 * libm::log10(255.0 * 255.0 * a.values.len() as f64 / squares)).min(100.0)
}

/// One `original`, its `frames` distortions side by side in `distorted`, and the `psnr` of each.
pub fn distortions(inputs: &Inputs) -> Results {
    let (width, height, frames) = sizes(inputs)?;
    let (strength, mut random) = (inputs.number("strength")?, Random::new(inputs.seed));
    let original = scene(width, height, inputs.number("contrast")?, &mut random);
    let spoilt: Vec<Plane> =
        (0..frames).map(|kind| distort(&original, kind, strength, &mut random)).collect();
    let strip = draw(frames * width, height, |x, y| spoilt[x / width].row(y)[x % width]);
    let psnr = spoilt.iter().map(|picture| psnr(&original, picture)).collect();
    Ok([("original", original.values), ("distorted", strip.values), ("psnr", psnr)].into())
}

/// `frames` different scenes in `originals`, and a distortion of each in `distorted`.
pub fn videos(inputs: &Inputs) -> Results {
    let (width, height, frames) = sizes(inputs)?;
    let (strength, mut random) = (inputs.number("strength")?, Random::new(inputs.seed));
    let (mut originals, mut distorted) = (Vec::new(), Vec::new());
    for kind in 0..frames {
        let original = scene(width, height, 1.0, &mut random);
        distorted.extend(distort(&original, kind, strength, &mut random).values);
        originals.extend(original.values);
    }
    Ok([("originals", originals), ("distorted", distorted)].into())
}
