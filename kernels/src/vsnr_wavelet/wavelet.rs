//! The 9/7 wavelet transform of Cohen, Daubechies and Feauveau, by lifting.

use std::ops::Range;

use crate::parallel;

pub const LEVELS: usize = 5;
/// The steps change the odd, even, odd and even samples, in turn.
const LIFTING_STEPS: [f64; 4] = [-1.586_134_342, -0.052_980_119, 0.882_911_076, 0.443_506_852];
const SCALE: f64 = 1.149_604_399;

/// A picture, row by row.
#[derive(Debug, Clone)]
pub struct Plane {
    pub width: usize,
    pub height: usize,
    pub values: Vec<f64>,
}

impl Plane {
    pub fn new(width: usize, values: &[f64]) -> Self {
        Self { width, height: values.len() / width, values: values.into() }
    }

    pub fn row(&self, y: usize) -> &[f64] {
        &self.values[y * self.width..][..self.width]
    }

    pub fn crop(&self, columns: Range<usize>, rows: Range<usize>) -> Self {
        let parts: Vec<&[f64]> = rows.map(|y| &self.row(y)[columns.clone()]).collect();
        Self { width: columns.len(), height: parts.len(), values: parts.concat() }
    }
}

/// Turns two or more samples into their smooth half, followed by their detail half.
fn lift(mut line: Vec<f64>) -> Vec<f64> {
    let last = line.len() - 1;
    for (step, weight) in LIFTING_STEPS.into_iter().enumerate() {
        for i in (1 - step % 2..=last).step_by(2) {
            // Beyond an end lies the mirror image, in which the end itself is not repeated.
            let (left, right) = (i.abs_diff(1), if i < last { i + 1 } else { last - 1 });
            line[i] += weight * (line[left] + line[right]);
        }
    }
    let smooth = line.iter().step_by(2).map(|even| even * SCALE);
    smooth.chain(line[1..].iter().step_by(2).map(|odd| -odd / SCALE)).collect()
}

/// Each level splits the top left corner into four bands, along rows and then columns. The smooth band stays
/// in the corner, for the next level.
pub fn transform(picture: &Plane) -> Plane {
    let mut bands = picture.clone();
    for level in 0..LEVELS {
        let (width, height) = (picture.width.div_ceil(1 << level), picture.height.div_ceil(1 << level));
        let rows = parallel::map(height, |y| lift(bands.row(y)[..width].into()));
        let columns = parallel::map(width, |x| lift(rows.iter().map(|row| row[x]).collect()));
        for (y, row) in bands.values.chunks_mut(picture.width).take(height).enumerate() {
            row.iter_mut().zip(&columns).for_each(|(value, column)| *value = column[y]);
        }
    }
    bands
}

/// Band 0 lies right of the level's smooth band, band 1 below it, and band 2 diagonally. Level 0 is the finest.
pub fn detail_band(bands: &Plane, level: usize, band: usize) -> Plane {
    let half = |length: usize, is_detail: bool| {
        let (middle, end) = (length.div_ceil(2 << level), length.div_ceil(1 << level));
        if is_detail { middle..end } else { 0..middle }
    };
    bands.crop(half(bands.width, band != 1), half(bands.height, band != 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values are those of `pywt.dwt(x, "bior4.4", "reflect")`, from index 2.
    #[test]
    fn lifting_matches_pywavelets() {
        let smooth = [2.758_492_14, 3.269_081_27, 7.509_456_91, 6.505_254_39, 6.977_839_24, 5.286_786_73];
        let detail = [1.638_689_19, 3.058_544_61, -4.465_748_66, -1.961_383_6, 1.729_898_46];
        let lifted = lift(vec![3.0, 1.0, 4.0, 1.0, 5.0, 9.0, 2.0, 6.0, 5.0, 3.0, 5.0]);
        assert_eq!(lifted.len(), 11);
        assert!(lifted.iter().zip(smooth.iter().chain(&detail)).all(|(a, b)| (a - b).abs() < 5e-8));
    }

    #[test]
    fn an_impulse_gives_the_centre_tap() {
        let impulse = (0..32).map(|i| f64::from(i == 16)).collect();
        assert!((lift(impulse)[8] - 0.852_698_68).abs() < 1e-8);
    }

    #[test]
    fn a_flat_picture_has_no_detail_and_the_bands_cover_the_rest() {
        let bands = transform(&Plane::new(37, &[1.0; 37 * 18]));
        let details: Vec<f64> = (0..15).flat_map(|k| detail_band(&bands, k / 3, k % 3).values).collect();
        assert_eq!(details.len(), 37 * 18 - 2);
        assert!(details.iter().all(|detail| detail.abs() < 1e-6));
        assert!((bands.values[0] - 32.0).abs() < 1e-5, "each level doubles the smooth band");
    }
}
