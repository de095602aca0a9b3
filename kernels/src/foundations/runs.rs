//! Work that threads must share: on runs of `block` elements, of which the last may be shorter, or on totals.

use super::result;
use crate::{Inputs, Results, parallel};

/// Applies `change` to each run of the named buffer, and joins what it gives.
fn each_run(
    inputs: &Inputs,
    name: &str,
    change: impl Fn(&[f64]) -> Vec<f64> + Sync + Send,
) -> Result<Vec<f64>, String> {
    let runs: Vec<&[f64]> =
        inputs.buffer(name, &[inputs.size("n")?])?.chunks(inputs.size("block")?).collect();
    Ok(parallel::map(runs.len(), |index| change(runs[index])).concat())
}

pub fn reverse(inputs: &Inputs) -> Results {
    result("data", each_run(inputs, "data", |run| run.iter().rev().copied().collect())?)
}

/// A run keeps its first sample. Each later one becomes its difference from the one before.
pub fn deltas(inputs: &Inputs) -> Results {
    let encode =
        |run: &[f64]| (0..run.len()).map(|i| if i == 0 { run[0] } else { run[i] - run[i - 1] }).collect();
    result("y", each_run(inputs, "x", encode)?)
}

/// Each run is a rod whose ends keep their temperatures, while heat spreads along it for `rounds` rounds.
pub fn rods(inputs: &Inputs) -> Results {
    let rounds = inputs.size("rounds")?;
    let spread = |start: &[f64]| {
        let (mut rod, mut next) = (start.to_vec(), start.to_vec());
        for _ in 0..rounds {
            for i in 1..rod.len() - 1 {
                next[i] = 0.25 * rod[i - 1] + 0.5 * rod[i] + 0.25 * rod[i + 1];
            }
            std::mem::swap(&mut rod, &mut next);
        }
        rod
    };
    result("y", each_run(inputs, "x", spread)?)
}

pub fn sums(inputs: &Inputs) -> Results {
    result("sums", each_run(inputs, "x", |run| vec![run.iter().sum()])?)
}

pub fn sort(inputs: &Inputs) -> Results {
    let sorted = |run: &[f64]| {
        let mut keys = run.to_vec();
        keys.sort_unstable_by(f64::total_cmp);
        keys
    };
    result("keys", each_run(inputs, "keys", sorted)?)
}

/// The sum of all the elements before each one.
pub fn scan(inputs: &Inputs) -> Results {
    let x = inputs.buffer("x", &[inputs.size("n")?])?;
    let mut y = vec![0.0; x.len()];
    for i in 1..x.len() {
        y[i] = y[i - 1] + x[i - 1];
    }
    result("y", y)
}

/// Counts the points that lie less than 1000 from the origin.
pub fn darts(inputs: &Inputs) -> Results {
    let (darts, _) = inputs.buffer("darts", &[inputs.size("n")?, 2])?.as_chunks();
    result("hits", vec![darts.iter().filter(|[x, y]| x * x + y * y < 1e6).count() as f64])
}

/// Counts values from 0 to 255 in 64 bins, each four wide.
pub fn histogram(inputs: &Inputs) -> Results {
    let mut bins = vec![0.0; 64];
    for &value in inputs.buffer("values", &[inputs.size("n")?])? {
        if !(0.0..256.0).contains(&value) {
            return Err(format!("the reference needs values from 0 to 255, not {value}"));
        }
        bins[value as usize / 4] += 1.0;
    }
    result("bins", bins)
}

#[cfg(test)]
mod tests {
    use super::super::{FIVE, run};
    use super::*;

    #[test]
    fn the_last_run_may_be_short() {
        let blocks = [("n", 5.0), ("block", 3.0), ("rounds", 2.0)];
        assert_eq!(run(reverse, &blocks, &[("data", FIVE)]), [4.0, 2.0, 1.0, 16.0, 8.0]);
        assert_eq!(run(deltas, &blocks, &[("x", FIVE)]), [1.0, 1.0, 2.0, 8.0, 8.0]);
        assert_eq!(run(rods, &blocks, &[("x", FIVE)]), [1.0, 2.375, 4.0, 8.0, 16.0]);
        assert_eq!(run(sums, &blocks, &[("x", FIVE)]), [7.0, 24.0]);
        assert_eq!(run(sort, &blocks, &[("keys", &[9.0, 5.0, 7.0, 2.0, 1.0])]), [5.0, 7.0, 9.0, 1.0, 2.0]);
    }

    #[test]
    fn a_rod_settles_on_the_line_between_its_ends() {
        let rod = run(rods, &[("n", 5.0), ("block", 5.0), ("rounds", 300.0)], &[("x", FIVE)]);
        assert!(rod.iter().zip([1.0, 4.75, 8.5, 12.25, 16.0]).all(|(a, b)| (a - b).abs() < 1e-12), "{rod:?}");
    }

    #[test]
    fn a_scan_leaves_out_the_element_itself() {
        assert_eq!(run(scan, &[("n", 5.0)], &[("x", FIVE)]), [0.0, 1.0, 3.0, 7.0, 15.0]);
    }

    #[test]
    fn a_dart_on_the_circle_misses() {
        assert_eq!(run(darts, &[("n", 3.0)], &[("darts", &[600.0, 800.0, 600.0, 799.0, 0.0, 0.0])]), [2.0]);
    }

    #[test]
    fn bins_are_four_wide() {
        let bins = run(histogram, &[("n", 4.0)], &[("values", &[0.0, 3.0, 4.0, 255.0])]);
        assert_eq!((bins[0], bins[1], bins[63], bins.iter().sum()), (2.0, 1.0, 1.0, 4.0));
    }
}
