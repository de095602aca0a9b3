//! Tensor-core products.
//!
//! PTX leaves open which lane holds which element of a fragment. Here lane 0 holds the first few
//! of the row-major order, lane 1 the next, and so on; a fragment with room to spare starts again.

use crate::alu::{self, Format};
use crate::ir::{MatrixProduct, Rounding, Type};
use crate::lanes::{Row, WARP_SIZE};

pub fn multiply(product: MatrixProduct, operands: &[Row]) -> Vec<Row> {
    let (m, n, k) = (usize::from(product.m), usize::from(product.n), usize::from(product.k));
    let [a_words, b_words, _, d_words] = product.fragment_words();
    let (a, rest) = operands.split_at(a_words);
    let (b, c) = rest.split_at(b_words);
    let (a, b, c) = (elements(product.a, a), elements(product.b, b), elements(product.c, c));

    let mut d = vec![[0; WARP_SIZE]; d_words];
    let (bits, per_lane) = (product.d.bits() as usize, m * n / WARP_SIZE);
    for index in 0..m * n {
        let sum =
            (0..k).fold(c[index], |sum, inner| sum + a[index / n * k + inner] * b[inner * n + index % n]);
        let position = index % per_lane * bits;
        let encoded = encode(product, sum) << (position % 32);
        for (word, part) in d[position / 32..]
            .iter_mut()
            .zip([encoded as u32, (encoded >> 32) as u32])
            .take(bits.div_ceil(32))
        {
            word[index / per_lane] |= part;
        }
    }
    d
}

fn elements(ty: Type, rows: &[Row]) -> Vec<f64> {
    let bits = ty.bits() as usize;
    let element = |lane: usize, position: usize| {
        let word = |index: usize| rows.get(index).map_or(0, |row| u64::from(row[lane]));
        let raw = (word(position / 32) | word(position / 32 + 1) << 32) >> (position % 32);
        match ty {
            Type::S8 => f64::from(raw as i8),
            Type::U8 => f64::from(raw as u8),
            Type::S32 => f64::from(raw as i32),
            Type::Tf32 => alu::decode(ty, raw >> 13 << 13),
            _ => alu::decode(ty, raw),
        }
    };
    (0..WARP_SIZE)
        .flat_map(|lane| (0..rows.len() * 32).step_by(bits).map(move |position| element(lane, position)))
        .collect()
}

fn encode(product: MatrixProduct, sum: f64) -> u64 {
    match (product.d, Format::narrow(product.d)) {
        (Type::S32, _) if product.saturate => u64::from(sum as i32 as u32),
        (Type::S32, _) => u64::from(sum as i64 as u32),
        // Tensor cores truncate their single-precision sums.
        (Type::F32, Some(format)) => format.encode(sum, Rounding::Zero),
        (_, Some(format)) => format.encode(sum, Rounding::NearestEven),
        (_, None) if sum.is_nan() => u64::MAX >> 1,
        (_, None) => sum.to_bits(),
    }
}

impl MatrixProduct {
    /// The words of A, B, C and D that each lane holds.
    pub fn fragment_words(self) -> [usize; 4] {
        let (m, n, k) = (usize::from(self.m), usize::from(self.n), usize::from(self.k));
        let words = |ty: Type, elements: usize| elements * ty.bits() as usize / (32 * WARP_SIZE);
        let input = |ty: Type, elements: usize| if ty == Type::F16 { 8 } else { words(ty, elements) };
        [input(self.a, m * k), input(self.b, k * n), words(self.c, m * n), words(self.d, m * n)]
    }
}
