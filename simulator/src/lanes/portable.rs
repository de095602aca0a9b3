//! The steps across lanes, for any processor. On x86-64 only old ones need them, so they stay out of line.

use wide::u32x4;

use super::{Row, WARP_SIZE, row_from};

#[inline(always)]
fn fours(row: &Row) -> impl Iterator<Item = u32x4> {
    row.as_chunks().0.iter().map(|&four| u32x4::from_array(four))
}

#[cfg_attr(target_arch = "x86_64", cold, inline(never))]
#[cfg_attr(not(target_arch = "x86_64"), inline(always))]
pub fn top_bits(truths: &Row) -> u32 {
    fours(truths).enumerate().fold(0, |mask, (index, four)| mask | four.to_bitmask() << (4 * index))
}

#[cfg_attr(target_arch = "x86_64", cold, inline(never))]
#[cfg_attr(not(target_arch = "x86_64"), inline(always))]
pub fn bounds(words: &Row) -> (u32, u32) {
    let least = fours(words).fold(u32x4::splat(u32::MAX), u32x4::min).to_array();
    let most = fours(words).fold(u32x4::splat(0), u32x4::max).to_array();
    (least.into_iter().fold(u32::MAX, u32::min), most.into_iter().fold(0, u32::max))
}

#[cfg_attr(target_arch = "x86_64", cold, inline(never))]
#[cfg_attr(not(target_arch = "x86_64"), inline(always))]
pub fn pick(window: &Row, indices: &Row) -> Row {
    row_from(|lane| window[indices[lane] as usize % WARP_SIZE])
}
