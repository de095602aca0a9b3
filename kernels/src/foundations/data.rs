//! Test data that is worth looking at. A little noise keeps neighbouring values apart.

use super::result;
use crate::{Inputs, Random, Results};

/// Rises all the way, so that any change of order shows.
pub fn ramp(inputs: &Inputs) -> Results {
    let mut random = Random::new(inputs.seed);
    result("data", (0..inputs.size("n")?).map(|i| i as f64 + 0.9 * random.uniform()).collect())
}

/// Two waves, as from a microphone.
pub fn signal(inputs: &Inputs) -> Results {
    let mut random = Random::new(inputs.seed);
    let sample = |i: usize| {
        let time = i as f64;
        3.0 + 4.0 * libm::sin(time / 70.0) + 1.5 * libm::sin(time / 13.0) + 2.0 * random.uniform()
    };
    result("x", (0..inputs.size("n")?).map(sample).collect())
}

/// The brightness at a point of the unit square: a letter F, which no turn or flip leaves alone, and a disc.
fn card(x: f64, y: f64) -> f64 {
    let strokes = [(0.15..0.27, 0.15..0.85), (0.15..0.62, 0.15..0.28), (0.15..0.5, 0.42..0.55)];
    if strokes.iter().any(|(across, down)| across.contains(&x) && down.contains(&y)) {
        0.88
    } else if (x - 0.7) * (x - 0.7) + (y - 0.7) * (y - 0.7) < 0.03 {
        0.6
    } else {
        0.03 + 0.25 * x
    }
}

fn draw_card(inputs: &Inputs, pitch: usize) -> Results {
    let (width, height) = (inputs.size("width")?, inputs.size("height")?);
    let mut random = Random::new(inputs.seed);
    let pixel = |index: usize| {
        let (row, column) = (index / pitch, index % pitch);
        let (x, y) = ((column as f64 + 0.5) / width as f64, (row as f64 + 0.5) / height as f64);
        0.08 * random.uniform() + if column < width { card(x, y) } else { 0.0 }
    };
    result("image", (0..height * pitch).map(pixel).collect())
}

pub fn test_card(inputs: &Inputs) -> Results {
    draw_card(inputs, inputs.size("width")?)
}

/// Rows lie `pitch` apart, with dark padding.
pub fn padded_test_card(inputs: &Inputs) -> Results {
    draw_card(inputs, inputs.size("pitch")?)
}

/// An n × n matrix in compressed rows. A row has up to `2 * mean` entries near the diagonal, and all the rows
/// have `n * mean`.
pub fn sparse_matrix(inputs: &Inputs) -> Results {
    let (n, mean) = (inputs.size("n")?, inputs.size("mean")?);
    if 2 * mean > n {
        return Err("the generator needs `n` to be at least twice `mean`".into());
    }
    let mut random = Random::new(inputs.seed);
    let (mut starts, mut columns, mut values) = (vec![0.0], Vec::new(), Vec::new());
    let widest_gap = (n / (2 * mean)).min(4) as f64;
    for row in 0..n {
        // The second row of each pair has what the first left over.
        let is_free = row % 2 == 0 && row + 1 < n;
        let length = if is_free {
            (random.uniform() * (2 * mean + 1) as f64) as usize
        } else {
            (row + 1) * mean - columns.len()
        };
        let mut column = row + n - mean;
        for _ in 0..length {
            column += 1 + (random.uniform() * widest_gap) as usize;
            columns.push((column % n) as f64);
            values.push(3.0 * random.uniform() - 1.0);
        }
        starts.push(columns.len() as f64);
    }
    Ok([("starts", starts), ("columns", columns), ("values", values)].into())
}

#[cfg(test)]
mod tests {
    use super::super::run;
    use super::*;

    #[test]
    fn the_card_is_grey_and_differs_from_its_transpose() {
        let image = run(test_card, &[("width", 20.0), ("height", 20.0)], &[]);
        assert!(image.iter().all(|&pixel| 0.0 < pixel && pixel < 1.0));
        assert!(image[15 * 20 + 4] - image[4 * 20 + 15] > 0.5);
    }

    #[test]
    fn sparse_rows_vary_but_their_total_does_not() {
        let matrix = sparse_matrix(&Inputs::of(&[("n", 101.0), ("mean", 4.0)], &[])).unwrap();
        let mut lengths = std::collections::BTreeSet::new();
        for pair in matrix["starts"].windows(2) {
            let row = &matrix["columns"][pair[0] as usize..pair[1] as usize];
            assert!((1..row.len()).all(|i| !row[..i].contains(&row[i])), "{row:?}");
            lengths.insert(row.len());
        }
        assert!(lengths.into_iter().eq(0..=8));
        assert_eq!(matrix["values"].len(), 404);
        assert!(sparse_matrix(&Inputs::of(&[("n", 7.0), ("mean", 4.0)], &[])).is_err());
    }
}
