//! A buffer's elements with their shape, and the few sums that pictures do on them.

use base64::prelude::{BASE64_STANDARD, Engine};
use warpschool_api::{Flaws, Packed};

use crate::{BufferPlan, Scalar};

/// A NaN that stands for an element for which the reference asks nothing.
const NOT_COMPARED: u32 = 0x7fc0_0bad;

#[derive(Debug, Clone)]
pub(super) struct Array {
    pub name: String,
    pub shape: Vec<usize>,
    scalar: Scalar,
    words: Vec<u32>,
}

impl Array {
    pub fn from_bytes(buffer: &BufferPlan, shape: &[u64], bytes: &[u8]) -> Self {
        Self::new(buffer, shape, bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
    }

    pub fn from_reference(buffer: &BufferPlan, shape: &[u64], values: &[f64]) -> Self {
        let word = |&value: &f64| match value.is_nan() {
            true => NOT_COMPARED,
            false => u32::from_le_bytes(buffer.scalar.encode(value)),
        };
        Self::new(buffer, shape, values.iter().map(word).collect())
    }

    fn new(buffer: &BufferPlan, shape: &[u64], words: Vec<u32>) -> Self {
        let shape = shape.iter().map(|&length| length as usize).collect();
        Self { name: buffer.name.clone(), shape, scalar: buffer.scalar, words }
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// The length of the last axis.
    pub fn width(&self) -> usize {
        self.shape.last().copied().unwrap_or(1)
    }

    fn value(&self, word: u32) -> f64 {
        match word {
            BufferPlan::POISON | NOT_COMPARED => f64::NAN,
            _ => self.scalar.decode(word.to_le_bytes()),
        }
    }

    /// NaN for an element that was never written.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.words.iter().map(|&word| self.value(word))
    }

    pub fn count_flaws(&self, flaws: &mut Flaws) {
        for &word in &self.words {
            let value = self.value(word);
            flaws.unwritten += u64::from(word == BufferPlan::POISON);
            flaws.nan += u64::from(value.is_nan() && !matches!(word, BufferPlan::POISON | NOT_COMPARED));
            flaws.infinite += u64::from(value.is_infinite());
        }
    }

    /// Flaws outweigh every number.
    fn weight(&self, word: u32) -> f64 {
        match self.value(word) {
            _ if word == NOT_COMPARED => 0.0,
            value if value.is_nan() => f64::INFINITY,
            value => value.abs(),
        }
    }

    pub fn greatest_weight(&self) -> f64 {
        self.words.iter().map(|&word| self.weight(word)).fold(0.0, f64::max)
    }

    /// The elements at these flat indices. One beyond the end is unwritten.
    pub fn gathered(&self, shape: Vec<usize>, indices: impl Iterator<Item = usize>) -> Self {
        let words =
            indices.map(|index| self.words.get(index).copied().unwrap_or(BufferPlan::POISON)).collect();
        Self { name: self.name.clone(), shape, scalar: self.scalar, words }
    }

    /// 0, 1, 2 and so on, in this shape.
    pub fn counting(name: &str, shape: Vec<usize>) -> Self {
        let words = (0..shape.iter().product::<usize>() as u32).collect();
        Self { name: name.into(), shape, scalar: Scalar::U32, words }
    }

    /// One index of the last axis, which goes.
    pub fn component(&self, index: usize) -> Self {
        self.gathered(self.shape[..self.shape.len() - 1].into(), (index..self.len()).step_by(self.width()))
    }

    /// The weightiest along the last axis, which goes.
    pub fn weightiest_component(&self) -> Self {
        let mut steps = vec![1; self.shape.len() - 1];
        steps.push(self.width());
        self.sample(&steps, true).component(0)
    }

    /// From [points, coordinates] to [coordinates, points].
    pub fn transposed(&self) -> Self {
        let indices = (0..self.width()).flat_map(|column| (column..self.len()).step_by(self.width()));
        self.gathered(vec![self.width(), self.len() / self.width()], indices)
    }

    pub fn minus(&self, other: &Self) -> Self {
        let subtract = |(&word, &other_word): (&u32, &u32)| match (word, other_word) {
            (NOT_COMPARED, _) | (_, NOT_COMPARED) => NOT_COMPARED,
            (BufferPlan::POISON, _) | (_, BufferPlan::POISON) => BufferPlan::POISON,
            _ => ((self.value(word) - other.value(other_word)) as f32).to_bits(),
        };
        let words = self.words.iter().zip(&other.words).map(subtract).collect();
        Self { name: self.name.clone(), shape: self.shape.clone(), scalar: Scalar::F32, words }
    }

    /// One element of each block of `steps`: a flaw if there is one, else the first or, if asked, the largest.
    fn sample(&self, steps: &[usize], keeps_largest: bool) -> Self {
        let shape: Vec<_> =
            self.shape.iter().zip(steps).map(|(length, &step)| length.div_ceil(step)).collect();
        let mut best = vec![(-1.0, 0); shape.iter().product()];
        let last = shape.len() - 1;
        for (row, words) in self.words.chunks(self.width()).enumerate() {
            let (mut rest, mut start, mut stride) = (row, 0, shape[last]);
            for axis in (0..last).rev() {
                start += rest % self.shape[axis] / steps[axis] * stride;
                (rest, stride) = (rest / self.shape[axis], stride * shape[axis]);
            }
            for (block, best) in words.chunks(steps[last]).zip(&mut best[start..]) {
                for &word in block {
                    let weight = self.weight(word);
                    let weight = if keeps_largest || weight.is_infinite() { weight } else { 0.0 };
                    if weight > best.0 {
                        *best = (weight, word);
                    }
                }
            }
        }
        let words = best.into_iter().map(|(_, word)| word).collect();
        Self { name: self.name.clone(), shape, scalar: self.scalar, words }
    }

    /// `steps` has one for each axis.
    pub fn pack(&self, steps: Vec<usize>, keeps_largest: bool) -> Packed {
        let sample = steps.iter().any(|&step| step > 1).then(|| self.sample(&steps, keeps_largest));
        let Self { shape, words, .. } = sample.as_ref().unwrap_or(self);
        let bytes: Vec<[u8; 4]> = words.iter().map(|word| word.to_le_bytes()).collect();
        Packed {
            name: self.name.clone(),
            element: self.scalar.wgsl_name().into(),
            shape: shape.clone(),
            steps,
            whole_shape: self.shape.clone(),
            words: BASE64_STANDARD.encode(bytes.as_flattened()),
        }
    }
}
