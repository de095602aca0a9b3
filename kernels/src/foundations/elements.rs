//! Arrays in which each result can be computed by itself.

use super::result;
use crate::{Inputs, Results, parallel};

pub fn vector_add(inputs: &Inputs) -> Results {
    let n = inputs.size("n")?;
    let (a, b) = (inputs.buffer("a", &[n])?, inputs.buffer("b", &[n])?);
    result("c", parallel::map(n, |i| a[i] + b[i]))
}

pub fn saxpy(inputs: &Inputs) -> Results {
    let (n, a) = (inputs.size("n")?, inputs.number("a")?);
    let (x, y) = (inputs.buffer("x", &[n])?, inputs.buffer("y", &[n])?);
    result("y", parallel::map(n, |i| a * x[i] + y[i]))
}

/// The `n` steps between `n + 1` samples.
pub fn difference(inputs: &Inputs) -> Results {
    let n = inputs.size("n")?;
    let samples = inputs.buffer("samples", &[n + 1])?;
    result("steps", parallel::map(n, |i| samples[i + 1] - samples[i]))
}

pub fn relu(inputs: &Inputs) -> Results {
    let x = inputs.buffer("x", &[inputs.size("n")?])?;
    result("y", parallel::map(x.len(), |i| x[i].max(0.0)))
}

/// Pass p adds field p mod 4 of each record, divided by p + 1, to that record's score.
pub fn scores(inputs: &Inputs) -> Results {
    let (n, passes) = (inputs.size("n")?, inputs.size("passes")?);
    let records = inputs.buffer("records", &[n, 4])?;
    let score = |i: usize| (0..passes).map(|pass| records[4 * i + pass % 4] / (pass + 1) as f64).sum();
    result("scores", parallel::map(n, score))
}

/// The exponential of each even element and the sine of each odd one, by `terms` steps of Horner's rule.
pub fn series(inputs: &Inputs) -> Results {
    let (n, terms) = (inputs.size("n")?, inputs.size("terms")?);
    let x = inputs.buffer("x", &[n])?;
    let steps = || (1..=terms).rev().map(|k| k as f64);
    let exponential = |x: f64| steps().fold(1.0, |sum, k| 1.0 + sum * x / k);
    let sine = |x: f64| x * steps().fold(1.0, |sum, k| 1.0 - sum * x * x / (2.0 * k * (2.0 * k + 1.0)));
    result("y", parallel::map(n, |i| if i % 2 == 0 { exponential(x[i]) } else { sine(x[i]) }))
}

/// Each element's sum with the `radius` elements on either side. Beyond the ends lie zeros.
pub fn window_sum(inputs: &Inputs) -> Results {
    let (n, radius) = (inputs.size("n")?, inputs.size("radius")?);
    let x = inputs.buffer("x", &[n])?;
    result("y", parallel::map(n, |i| x[i.saturating_sub(radius)..n.min(i + radius + 1)].iter().sum()))
}

#[cfg(test)]
mod tests {
    use super::super::{FIVE, run};
    use super::*;

    #[test]
    fn maps_work_element_by_element() {
        let (x, y): (&[f64], &[f64]) = (&[1.0, -2.0], &[10.0, 20.0]);
        assert_eq!(run(vector_add, &[("n", 2.0)], &[("a", x), ("b", y)]), [11.0, 18.0]);
        assert_eq!(run(saxpy, &[("n", 2.0), ("a", 0.5)], &[("x", x), ("y", y)]), [10.5, 19.0]);
        assert_eq!(run(relu, &[("n", 2.0)], &[("x", x)]), [1.0, 0.0]);
        assert_eq!(run(difference, &[("n", 4.0)], &[("samples", FIVE)]), FIVE[..4]);
    }

    #[test]
    fn the_fifth_pass_returns_to_the_first_field() {
        let records: &[f64] = &[5.0, 2.0, 3.0, 4.0, 0.0, 20.0, 0.0, 0.0];
        assert_eq!(run(scores, &[("n", 2.0), ("passes", 5.0)], &[("records", records)]), [9.0, 10.0]);
    }

    #[test]
    fn the_series_reach_their_functions() {
        let y = run(series, &[("n", 2.0), ("terms", 24.0)], &[("x", &[1.5, -2.0])]);
        assert!((y[0] - libm::exp(1.5)).abs() < 1e-14 && (y[1] - libm::sin(-2.0)).abs() < 1e-14, "{y:?}");
    }

    #[test]
    fn a_window_ends_with_the_array() {
        assert_eq!(
            run(window_sum, &[("n", 5.0), ("radius", 3.0)], &[("x", FIVE)]),
            [15.0, 31.0, 31.0, 31.0, 30.0]
        );
    }

    #[test]
    fn an_input_of_another_size_is_named() {
        let error = relu(&Inputs::of(&[("n", 4.0)], &[("x", FIVE)])).unwrap_err();
        assert_eq!(error, "the reference needs an input `x` of shape [4]");
    }
}
