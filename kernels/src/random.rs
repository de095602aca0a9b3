/// The generator of all test data: x ← 1664525x + 1013904223 mod 2³². A kernel can repeat it in one line.
#[derive(Debug, Clone)]
pub struct Random {
    state: u32,
}

impl Random {
    pub fn new(seed: u32) -> Self {
        Self { state: seed }
    }

    /// The next state.
    pub fn step(&mut self) -> u32 {
        self.state = self.state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        self.state
    }

    /// Strictly between 0 and 1, and exact as an `f32`.
    pub fn uniform(&mut self) -> f64 {
        (f64::from(self.step() >> 9) + 0.5) / f64::from(1 << 23)
    }

    /// A standard normal value, by Box and Muller's method.
    pub fn normal(&mut self) -> f64 {
        let radius = (-2.0 * libm::log(self.uniform())).sqrt();
        radius * libm::cos(std::f64::consts::TAU * self.uniform())
    }

    /// Values between 0 and 1 in a shuffled order: one from the middle half of each of `count` equal slots.
    pub fn distinct(&mut self, count: usize) -> Vec<f64> {
        let mut values: Vec<f64> =
            (0..count).map(|slot| (slot as f64 + 0.25 + 0.5 * self.uniform()) / count as f64).collect();
        for last in (1..count).rev() {
            values.swap(last, ((u64::from(self.step()) * (last as u64 + 1)) >> 32) as usize);
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stream_from_one_is_the_published_one() {
        let mut random = Random::new(1);
        assert!((random.uniform() - 0.236_455_5).abs() < 1e-7);
        assert!((random.uniform() - 0.369_270_6).abs() < 1e-7);
        assert!((Random::new(1).normal() + 1.156_834).abs() < 1e-6);
        let mut random = Random::new(1);
        assert_eq!((0..10_000).fold(0, |_, _| random.step()), 4_089_345_937);
    }

    #[test]
    fn distinct_values_stay_distinct_as_f32() {
        let mut values: Vec<f32> =
            Random::new(7).distinct(100_000).iter().map(|&value| value as f32).collect();
        assert!(!values.is_sorted());
        values.sort_by(f32::total_cmp);
        assert!(values.windows(2).all(|pair| pair[0] < pair[1]));
    }
}
