//! The Foundations exercises.

use crate::{Functions, Inputs, Results};

pub const FUNCTIONS: Functions = &[
    ("block_reverse", block_reverse),
    ("block_sums", block_sums),
    ("difference", difference),
    ("histogram", histogram),
    ("image_invert", image_invert),
    ("matmul", matmul),
    ("relu", relu),
    ("saxpy", saxpy),
    ("vector_add", vector_add),
    ("window_sum", window_sum),
];

fn result(name: &'static str, values: impl IntoIterator<Item = f64>) -> Results {
    Ok([(name, values.into_iter().collect())].into())
}

fn vector_add(inputs: &Inputs) -> Results {
    let n = inputs.size("n")?;
    let (a, b) = (inputs.buffer("a", &[n])?, inputs.buffer("b", &[n])?);
    result("c", (0..n).map(|i| a[i] + b[i]))
}

fn saxpy(inputs: &Inputs) -> Results {
    let (n, a) = (inputs.size("n")?, inputs.number("a")?);
    let (x, y) = (inputs.buffer("x", &[n])?, inputs.buffer("y", &[n])?);
    result("y", (0..n).map(|i| a * x[i] + y[i]))
}

/// The `n` steps between `n + 1` samples.
fn difference(inputs: &Inputs) -> Results {
    let n = inputs.size("n")?;
    let samples = inputs.buffer("samples", &[n + 1])?;
    result("steps", (0..n).map(|i| samples[i + 1] - samples[i]))
}

/// In place. Rows lie `pitch` apart, and the padding after each stays as it is.
fn image_invert(inputs: &Inputs) -> Results {
    let (width, height, pitch) = (inputs.size("width")?, inputs.size("height")?, inputs.size("pitch")?);
    let image = inputs.buffer("image", &[height, pitch])?;
    result("image", (0..height * pitch).map(|i| if i % pitch < width { 1.0 - image[i] } else { image[i] }))
}

fn relu(inputs: &Inputs) -> Results {
    let x = inputs.buffer("x", &[inputs.size("n")?])?;
    result("y", x.iter().map(|x| x.max(0.0)))
}

/// In place: each run of `block` elements, and the shorter one at the end, is reversed.
fn block_reverse(inputs: &Inputs) -> Results {
    let data = inputs.buffer("data", &[inputs.size("n")?])?;
    result("data", data.chunks(inputs.size("block")?).flat_map(|run| run.iter().rev().copied()))
}

/// Each element's sum with the `radius` elements on either side. Beyond the ends lie zeros.
fn window_sum(inputs: &Inputs) -> Results {
    let (n, radius) = (inputs.size("n")?, inputs.size("radius")?);
    let x = inputs.buffer("x", &[n])?;
    result("y", (0..n).map(|i| x[i.saturating_sub(radius)..n.min(i + radius + 1)].iter().sum()))
}

fn block_sums(inputs: &Inputs) -> Results {
    let x = inputs.buffer("x", &[inputs.size("n")?])?;
    result("sums", x.chunks(inputs.size("block")?).map(|run| run.iter().sum()))
}

/// Counts values from 0 to 255 in 64 bins, each four wide.
fn histogram(inputs: &Inputs) -> Results {
    let mut bins = [0.0; 64];
    for &value in inputs.buffer("values", &[inputs.size("n")?])? {
        if !(0.0..256.0).contains(&value) {
            return Err(format!("the reference needs values from 0 to 255, not {value}"));
        }
        bins[value as usize / 4] += 1.0;
    }
    result("bins", bins)
}

/// C (m × n) = A (m × k) times B (k × n), each stored row by row.
fn matmul(inputs: &Inputs) -> Results {
    let (m, n, k) = (inputs.size("m")?, inputs.size("n")?, inputs.size("k")?);
    let (a, b) = (inputs.buffer("a", &[m, k])?, inputs.buffer("b", &[k, n])?);
    // A row of C is a weighted sum of the rows of B. This order reads memory in sequence.
    let row_of_c = |row_of_a: &[f64]| {
        let mut sums = vec![0.0; n];
        for (weight, row_of_b) in row_of_a.iter().zip(b.chunks(n)) {
            for (sum, value) in sums.iter_mut().zip(row_of_b) {
                *sum += weight * value;
            }
        }
        sums
    };
    result("c", a.chunks(k).flat_map(row_of_c))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Reference;

    fn run(reference: Reference, parameters: &[(&str, f64)], buffers: &[(&str, &[f64])]) -> Vec<f64> {
        reference(&Inputs::of(parameters, buffers)).unwrap().into_values().next().unwrap()
    }

    const FIVE: &[f64] = &[1.0, 2.0, 4.0, 8.0, 16.0];

    #[test]
    fn maps_work_element_by_element() {
        let (x, y): (&[f64], &[f64]) = (&[1.0, -2.0], &[10.0, 20.0]);
        assert_eq!(run(vector_add, &[("n", 2.0)], &[("a", x), ("b", y)]), [11.0, 18.0]);
        assert_eq!(run(saxpy, &[("n", 2.0), ("a", 0.5)], &[("x", x), ("y", y)]), [10.5, 19.0]);
        assert_eq!(run(relu, &[("n", 2.0)], &[("x", x)]), [1.0, 0.0]);
        assert_eq!(run(difference, &[("n", 4.0)], &[("samples", FIVE)]), FIVE[..4]);
    }

    #[test]
    fn inverting_spares_the_padding() {
        let shape = [("width", 1.0), ("height", 2.0), ("pitch", 2.0)];
        assert_eq!(run(image_invert, &shape, &[("image", &[0.25, 0.25, 1.0, 1.0])]), [0.75, 0.25, 0.0, 1.0]);
    }

    #[test]
    fn the_last_block_may_be_short() {
        let blocks = [("n", 5.0), ("block", 3.0)];
        assert_eq!(run(block_reverse, &blocks, &[("data", FIVE)]), [4.0, 2.0, 1.0, 16.0, 8.0]);
        assert_eq!(run(block_sums, &blocks, &[("x", FIVE)]), [7.0, 24.0]);
    }

    #[test]
    fn a_window_ends_with_the_array() {
        assert_eq!(
            run(window_sum, &[("n", 5.0), ("radius", 3.0)], &[("x", FIVE)]),
            [15.0, 31.0, 31.0, 31.0, 30.0]
        );
    }

    #[test]
    fn bins_are_four_wide() {
        let bins = run(histogram, &[("n", 4.0)], &[("values", &[0.0, 3.0, 4.0, 255.0])]);
        assert_eq!((bins[0], bins[1], bins[63], bins.iter().sum()), (2.0, 1.0, 1.0, 4.0));
    }

    #[test]
    fn matrices_need_not_be_square() {
        let (a, b): (&[f64], &[f64]) = (&[1.0, 2.0, 3.0, 4.0], &[5.0, 6.0, 7.0, 8.0, 9.0, 10.0]);
        let c = run(matmul, &[("m", 2.0), ("n", 3.0), ("k", 2.0)], &[("a", a), ("b", b)]);
        assert_eq!(c, [21.0, 24.0, 27.0, 47.0, 54.0, 61.0]);
    }

    #[test]
    fn an_input_of_another_size_is_named() {
        let error = relu(&Inputs::of(&[("n", 4.0)], &[("x", FIVE)])).unwrap_err();
        assert_eq!(error, "the reference needs an input `x` of shape [4]");
    }
}
