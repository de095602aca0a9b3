//! Four loads that need no input: all their data comes from an index.

use std::ops::Range;

use crate::{Inputs, Results, parallel};

/// Cuts `0..count` into pieces that are worth a thread's while, and does `work` on each.
fn in_pieces<T: Send>(count: usize, work: impl Fn(Range<usize>) -> T + Sync + Send) -> Vec<T> {
    const PIECE: usize = 4096;
    parallel::map(count.div_ceil(PIECE), |piece| work(piece * PIECE..count.min((piece + 1) * PIECE)))
}

/// The integral of 4 / (1 + x²) from 0 to `end`, by the midpoints of `n` strips.
pub fn quadrature(inputs: &Inputs) -> Results {
    let n = inputs.size("n")?;
    let width = inputs.number("end")? / n as f64;
    let height = |strip: usize| {
        let x = (strip as f64 + 0.5) * width;
        4.0 / (1.0 + x * x)
    };
    let sum: f64 = in_pieces(n, |strips| strips.map(height).sum::<f64>()).iter().sum();
    Ok([("area", vec![sum * width])].into())
}

const MOST_STEPS: u32 = 256;
/// A generous bound on what rounding to `f32` adds to z in one step.
const ROUNDING: f64 = 2e-6;

/// The steps of z ← z² + c, from 0, until |z| > 2. None where rounding could change their number.
fn escape_steps(cx: f64, cy: f64) -> Option<u32> {
    let (mut x, mut y, mut error) = (0.0_f64, 0.0_f64, 0.0);
    for steps in 0..MOST_STEPS {
        let radius = (x * x + y * y).sqrt();
        if (radius - 2.0).abs() <= error + ROUNDING {
            return None;
        }
        if radius > 2.0 {
            return Some(steps);
        }
        error = (2.0 * radius + error) * error + ROUNDING;
        (x, y) = (x * x - y * y + cx, 2.0 * x * y + cy);
    }
    Some(MOST_STEPS)
}

/// A view of the plane that is `span` wide, with square pixels. Row 0 is at the bottom.
pub fn mandelbrot(inputs: &Inputs) -> Results {
    let (width, height) = (inputs.size("width")?, inputs.size("height")?);
    let (centre_x, centre_y) = (inputs.number("centre_x")?, inputs.number("centre_y")?);
    let pixel = inputs.number("span")? / width as f64;
    let offset = |index: usize, count: usize| (index as f64 + 0.5 - 0.5 * count as f64) * pixel;
    let steps = |i: usize| {
        let (cx, cy) = (centre_x + offset(i % width, width), centre_y + offset(i / width, height));
        escape_steps(cx, cy).map_or(f64::NAN, f64::from)
    };
    Ok([("steps", parallel::map(width * height, steps))].into())
}

fn is_prime(number: u32) -> bool {
    if number.is_multiple_of(2) {
        return number == 2;
    }
    let mut divisors = (3..).step_by(2).take_while(|divisor| divisor * divisor <= number);
    number > 1 && divisors.all(|divisor| !number.is_multiple_of(divisor))
}

/// How many primes below `n` lie in each of `bins` equal stretches.
pub fn primes(inputs: &Inputs) -> Results {
    let (n, bins) = (inputs.size("n")?, inputs.size("bins")?);
    let found = in_pieces(n, |numbers| numbers.filter(|&number| is_prime(number as u32)).collect::<Vec<_>>());
    let mut counts = vec![0.0; bins];
    for prime in found.into_iter().flatten() {
        counts[prime / n.div_ceil(bins)] += 1.0;
    }
    Ok([("counts", counts)].into())
}

/// The steps down to 1, halving an even number and taking an odd x to 3x + 1. None if a value needs 33 bits.
fn collatz_length(start: u32) -> Option<u32> {
    let mut steps = start.trailing_zeros();
    let mut odd = start >> steps;
    while odd != 1 {
        let even = odd.checked_mul(3)?.checked_add(1)?;
        steps += 1 + even.trailing_zeros();
        odd = even >> even.trailing_zeros();
    }
    Some(steps)
}

/// The length of each start from 1 to `n`.
pub fn collatz(inputs: &Inputs) -> Results {
    let lengths = parallel::map(inputs.size("n")?, |i| collatz_length(i as u32 + 1).map(f64::from));
    let lengths: Option<Vec<f64>> = lengths.into_iter().collect();
    Ok([("lengths", lengths.ok_or("from a start of 159,487 on, Collatz values need more than 32 bits")?)]
        .into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn midpoints_overshoot_pi_by_a_known_amount() {
        let area = quadrature(&Inputs::of(&[("n", 1024.0), ("end", 1.0)], &[])).unwrap()["area"][0];
        assert!((area - std::f64::consts::PI - 7.947e-8).abs() < 1e-11, "{area}");
    }

    #[test]
    fn minus_one_never_escapes_and_a_tie_is_left_out() {
        assert_eq!(escape_steps(-1.0, 0.0), Some(MOST_STEPS));
        assert_eq!(escape_steps(0.5, 0.0), Some(5));
        assert_eq!(escape_steps(-2.0, 0.0), None);
    }

    #[test]
    fn single_precision_agrees_wherever_the_reference_is_sure() {
        let in_single_precision = |cx: f32, cy: f32| {
            let (mut x, mut y, mut steps) = (0.0_f32, 0.0_f32, 0);
            while steps < MOST_STEPS && x * x + y * y <= 4.0 {
                (x, y, steps) = (x * x - y * y + cx, 2.0 * x * y + cy, steps + 1);
            }
            steps
        };
        let (mut random, mut sure) = (crate::Random::new(1), 0);
        for _ in 0..100_000 {
            let (cx, cy) = (3.0 * random.uniform() - 2.2, 2.4 * random.uniform() - 1.2);
            if let Some(steps) = escape_steps(cx, cy) {
                assert_eq!(in_single_precision(cx as f32, cy as f32), steps, "at {cx}, {cy}");
                sure += 1;
            }
        }
        assert!(sure > 98_000, "{sure}");
    }

    #[test]
    fn there_are_1229_primes_below_ten_thousand() {
        let counts = &primes(&Inputs::of(&[("n", 10_000.0), ("bins", 10.0)], &[])).unwrap()["counts"];
        assert_eq!((counts[0], counts.iter().sum()), (168.0, 1229.0));
    }

    #[test]
    fn twenty_seven_takes_111_steps_and_overflow_is_refused() {
        let lengths = |n: f64| collatz(&Inputs::of(&[("n", n)], &[]));
        let all = &lengths(159_486.0).unwrap()["lengths"];
        assert_eq!((all[0], all[26], all[53]), (0.0, 111.0, 112.0));
        assert!(lengths(159_487.0).unwrap_err().contains("32 bits"));
    }
}
