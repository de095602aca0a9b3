//! Images and matrices, all stored row by row.

use super::result;
use crate::{Inputs, Results, parallel};

/// Sobel's filter for upright edges is the product of these two: it smooths down and differences across.
const SMOOTH: [f64; 5] = [1.0, 4.0, 6.0, 4.0, 1.0];
const SLOPE: [f64; 5] = [-1.0, -2.0, 0.0, 2.0, 1.0];

/// The buffer `image`, with its width and height.
fn image(inputs: &Inputs) -> Result<(&[f64], usize, usize), String> {
    let (width, height) = (inputs.size("width")?, inputs.size("height")?);
    Ok((inputs.buffer("image", &[height, width])?, width, height))
}

/// In place. Rows lie `pitch` apart, and the padding after each stays as it is.
pub fn invert(inputs: &Inputs) -> Results {
    let (width, height, pitch) = (inputs.size("width")?, inputs.size("height")?, inputs.size("pitch")?);
    let image = inputs.buffer("image", &[height, pitch])?;
    result("image", parallel::map(image.len(), |i| if i % pitch < width { 1.0 - image[i] } else { image[i] }))
}

pub fn brighten(inputs: &Inputs) -> Results {
    let (image, ..) = image(inputs)?;
    result("brighter", parallel::map(image.len(), |i| image[i].sqrt()))
}

pub fn transpose(inputs: &Inputs) -> Results {
    let (image, width, height) = image(inputs)?;
    result("transposed", parallel::map(image.len(), |i| image[i % height * width + i / height]))
}

/// Beyond an edge lies the nearest pixel of the image.
pub fn convolution(inputs: &Inputs) -> Results {
    let (image, width, height) = image(inputs)?;
    let pixel = |index: usize| {
        let mut sum = 0.0;
        for (j, smooth) in SMOOTH.iter().enumerate() {
            let row = (index / width + j).saturating_sub(2).min(height - 1);
            for (i, slope) in SLOPE.iter().enumerate() {
                let column = (index % width + i).saturating_sub(2).min(width - 1);
                sum += smooth * slope * image[row * width + column];
            }
        }
        sum
    };
    result("edges", parallel::map(image.len(), pixel))
}

/// C (m × n) = A (m × k) times B (k × n).
pub fn matmul(inputs: &Inputs) -> Results {
    let (m, n, k) = (inputs.size("m")?, inputs.size("n")?, inputs.size("k")?);
    let (a, b) = (inputs.buffer("a", &[m, k])?, inputs.buffer("b", &[k, n])?);
    // A row of C is a weighted sum of the rows of B. This order reads memory in sequence.
    let row_of_c = |row: usize| {
        let mut sums = vec![0.0; n];
        for (weight, row_of_b) in a[row * k..][..k].iter().zip(b.chunks(n)) {
            for (sum, value) in sums.iter_mut().zip(row_of_b) {
                *sum += weight * value;
            }
        }
        sums
    };
    result("c", parallel::map(m, row_of_c).concat())
}

/// A sparse matrix in compressed rows, times `x`. The exercise finds the product twice, in two layouts.
pub fn spmv(inputs: &Inputs) -> Results {
    let n = inputs.size("n")?;
    let (starts, x) = (inputs.buffer("starts", &[n + 1])?, inputs.buffer("x", &[n])?);
    let entries = [starts[n] as usize];
    let (columns, values) = (inputs.buffer("columns", &entries)?, inputs.buffer("values", &entries)?);
    if !starts.is_sorted() || columns.iter().any(|&column| column as usize >= n) {
        return Err("the reference needs rising `starts`, and `columns` below `n`".into());
    }
    let y: Vec<f64> = parallel::map(n, |row| {
        let entries = starts[row] as usize..starts[row + 1] as usize;
        entries.map(|entry| values[entry] * x[columns[entry] as usize]).sum()
    });
    Ok([("y_csr", y.clone()), ("y_ell", y)].into())
}

/// Of each row.
pub fn softmax(inputs: &Inputs) -> Results {
    let (rows, columns) = (inputs.size("rows")?, inputs.size("columns")?);
    let x = inputs.buffer("x", &[rows, columns])?;
    let shares = |row: usize| -> Vec<f64> {
        let scores = &x[row * columns..][..columns];
        let largest = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let weights: Vec<f64> = scores.iter().map(|score| libm::exp(score - largest)).collect();
        let total: f64 = weights.iter().sum();
        weights.iter().map(|weight| weight / total).collect()
    };
    result("y", parallel::map(rows, shares).concat())
}

#[cfg(test)]
mod tests {
    use super::super::run;
    use super::*;

    const SIX: &[f64] = &[5.0, 6.0, 7.0, 8.0, 9.0, 10.0];

    #[test]
    fn inverting_spares_the_padding() {
        let shape = [("width", 1.0), ("height", 2.0), ("pitch", 2.0)];
        assert_eq!(run(invert, &shape, &[("image", &[0.25, 0.25, 1.0, 1.0])]), [0.75, 0.25, 0.0, 1.0]);
    }

    #[test]
    fn brightening_keeps_black_and_white() {
        let shape = [("width", 3.0), ("height", 1.0)];
        assert_eq!(run(brighten, &shape, &[("image", &[0.0, 0.25, 1.0])]), [0.0, 0.5, 1.0]);
    }

    #[test]
    fn matrices_need_not_be_square() {
        let c =
            run(matmul, &[("m", 2.0), ("n", 3.0), ("k", 2.0)], &[("a", &[1.0, 2.0, 3.0, 4.0]), ("b", SIX)]);
        assert_eq!(c, [21.0, 24.0, 27.0, 47.0, 54.0, 61.0]);
        let transposed = run(transpose, &[("width", 3.0), ("height", 2.0)], &[("image", SIX)]);
        assert_eq!(transposed, [5.0, 8.0, 6.0, 9.0, 7.0, 10.0]);
    }

    #[test]
    fn the_filter_sees_a_slope_across_and_none_down() {
        let across = run(convolution, &[("width", 6.0), ("height", 1.0)], &[("image", SIX)]);
        assert_eq!(across, [64.0, 112.0, 128.0, 128.0, 112.0, 64.0]);
        assert_eq!(run(convolution, &[("width", 1.0), ("height", 6.0)], &[("image", SIX)]), [0.0; 6]);
    }

    #[test]
    fn a_sparse_row_may_be_empty_but_no_column_may_stray() {
        let product = |columns: &[f64]| {
            let starts: &[f64] = &[0.0, 2.0, 2.0, 3.0];
            let buffers = [("starts", starts), ("columns", columns), ("values", &SIX[..3]), ("x", &SIX[3..])];
            spmv(&Inputs::of(&[("n", 3.0)], &buffers))
        };
        assert_eq!(product(&[0.0, 2.0, 1.0]).unwrap()["y_ell"], [100.0, 0.0, 63.0]);
        assert!(product(&[0.0, 3.0, 1.0]).unwrap_err().contains("`columns` below `n`"));
    }

    #[test]
    fn softmax_survives_large_scores() {
        let y = run(softmax, &[("rows", 1.0), ("columns", 3.0)], &[("x", &[1000.0, 1001.0, 1002.0])]);
        assert!(y.iter().zip([0.09003, 0.24473, 0.66524]).all(|(a, b)| (a - b).abs() < 5e-6), "{y:?}");
    }
}
