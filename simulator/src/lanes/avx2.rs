//! What compilers make poor vector code of, spelled out for AVX2. A test holds each to its portable twin.

use std::arch::x86_64::*;

use super::Row;

type Vectors = [__m256i; 4];

#[inline(always)]
pub fn is_present() -> bool {
    std::is_x86_feature_detected!("avx2")
}

#[inline(always)]
fn vectors(row: Row) -> Vectors {
    // SAFETY: both are 128 bytes of plain integers.
    unsafe { std::mem::transmute(row) }
}

#[inline(always)]
fn row(vectors: Vectors) -> Row {
    // SAFETY: as above.
    unsafe { std::mem::transmute(vectors) }
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn top_bits(truths: &Row) -> u32 {
    let [a, b, c, d] = vectors(*truths);
    let bytes = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
    // Packing works within each half of a vector, which leaves the groups of four lanes out of order.
    _mm256_movemask_epi8(_mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))) as u32
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn bounds(words: &Row) -> (u32, u32) {
    let [a, b, c, d] = vectors(*words);
    let least = _mm256_min_epu32(_mm256_min_epu32(a, b), _mm256_min_epu32(c, d));
    let most = _mm256_max_epu32(_mm256_max_epu32(a, b), _mm256_max_epu32(c, d));
    // The greatest is the least of the complements, so one half of a vector can seek each.
    let most = _mm256_xor_si256(most, _mm256_set1_epi32(-1));
    let (lower, upper) =
        (_mm256_permute2x128_si256::<0x20>(least, most), _mm256_permute2x128_si256::<0x31>(least, most));
    let both = _mm256_min_epu32(lower, upper);
    let both = _mm256_min_epu32(both, _mm256_shuffle_epi32::<0b01_00_11_10>(both));
    let both = _mm256_min_epu32(both, _mm256_shuffle_epi32::<0b10_11_00_01>(both));
    (_mm256_extract_epi32::<0>(both) as u32, !_mm256_extract_epi32::<4>(both) as u32)
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn pick(window: &Row, indices: &Row) -> Row {
    let (parts, mut picked) = (vectors(*window), vectors(*indices));
    for index in &mut picked {
        let from = |part: usize| _mm256_castsi256_ps(_mm256_permutevar8x32_epi32(parts[part], *index));
        let is_odd_part = _mm256_castsi256_ps(_mm256_slli_epi32::<28>(*index));
        let is_upper_half = _mm256_castsi256_ps(_mm256_slli_epi32::<27>(*index));
        let (lower, upper) = (
            _mm256_blendv_ps(from(0), from(1), is_odd_part),
            _mm256_blendv_ps(from(2), from(3), is_odd_part),
        );
        *index = _mm256_castps_si256(_mm256_blendv_ps(lower, upper, is_upper_half));
    }
    row(picked)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::{Row, portable, row_from};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn each_equals_its_portable_twin(words: Row, indices: Row) {
            let truths = row_from(|lane| (words[lane] as i32 >> 31) as u32);
            prop_assert_eq!(super::super::top_bits(&truths), portable::top_bits(&truths));
            prop_assert_eq!(super::super::bounds(&words), portable::bounds(&words));
            prop_assert_eq!(super::super::pick(&words, &indices), portable::pick(&words, &indices));
            prop_assert_eq!(portable::bounds(&words), (*words.iter().min().unwrap(), *words.iter().max().unwrap()));
        }
    }
}
