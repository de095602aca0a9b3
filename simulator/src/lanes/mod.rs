//! The 32 lanes of a warp, as rows of words and as bit masks.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod portable;

pub const WARP_SIZE: usize = 32;
pub const ALL_LANES: u32 = u32::MAX;

/// One word for each lane.
pub type Row = [u32; WARP_SIZE];

/// Whether this is an x86-64 processor with AVX2 and what came with it, which the baseline lacks.
#[inline]
pub fn has_wide_vectors() -> bool {
    #[cfg(target_arch = "x86_64")]
    {
        use std::is_x86_feature_detected as has;
        has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt")
    }
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// The lanes in a mask, lowest first.
#[inline(always)]
pub fn lanes_in(mask: u32) -> impl Iterator<Item = usize> {
    let mut rest = mask;
    std::iter::from_fn(move || {
        (rest != 0).then(|| {
            let lane = first_lane(rest);
            rest &= rest - 1;
            lane
        })
    })
}

/// The lowest lane of a mask that has one.
#[inline(always)]
pub fn first_lane(mask: u32) -> usize {
    mask.trailing_zeros() as usize % WARP_SIZE
}

#[inline(always)]
pub fn has_lane(mask: u32, lane: usize) -> bool {
    mask >> lane & 1 != 0
}

/// Each lane's own bit. Going through this table, not a shift, lets loops over lanes vectorise.
const LANE_BITS: Row = {
    let mut bits = [0; WARP_SIZE];
    let mut lane = 0;
    while lane < WARP_SIZE {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

#[inline(always)]
pub fn row_from(word: impl Fn(usize) -> u32) -> Row {
    let mut row = [0; WARP_SIZE];
    for (lane, slot) in row.iter_mut().enumerate() {
        *slot = word(lane);
    }
    row
}

#[inline(always)]
pub fn lanes_where(test: impl Fn(usize) -> bool) -> u32 {
    top_bits(&row_from(|lane| u32::from(test(lane)).wrapping_neg()))
}

macro_rules! by_processor {
    ($($(#[$doc:meta])* fn $name:ident($($row:ident),*) -> $result:ty;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name($($row: &Row),*) -> $result {
            #[cfg(target_arch = "x86_64")]
            if avx2::is_present() {
                // SAFETY: the processor has the feature.
                return unsafe { avx2::$name($($row),*) };
            }
            portable::$name($($row),*)
        }
    )*};
}

by_processor! {
    /// The lanes that hold all ones, where the others hold zero.
    fn top_bits(truths) -> u32;
    /// The least and the greatest word.
    fn bounds(words) -> (u32, u32);
    /// Each lane's word of the 32 in `window`. Only the low five bits of an index count.
    fn pick(window, indices) -> Row;
}

/// The bits that any lane has.
#[inline(always)]
pub fn union(word: impl Fn(usize) -> u32) -> u32 {
    let mut bits = 0;
    for lane in 0..WARP_SIZE {
        bits |= word(lane);
    }
    // Seeing this compared with zero, Rust 1.96's LLVM makes a vector test that it cannot emit for wasm.
    if cfg!(target_arch = "wasm32") { std::hint::black_box(bits) } else { bits }
}

/// A set of lanes in both forms: as bits, and as a row of all ones or all zeros.
#[repr(C, align(32))]
pub struct Active {
    pub row: Row,
    pub mask: u32,
}

impl Active {
    #[inline(always)]
    pub fn new(mask: u32) -> Self {
        Self { mask, row: row_from(|lane| u32::from(mask & LANE_BITS[lane] != 0).wrapping_neg()) }
    }

    /// Copies these lanes of a row.
    #[inline(always)]
    pub fn blend(&self, to: &mut Row, from: &Row) {
        if self.mask == ALL_LANES {
            *to = *from;
            return;
        }
        // In place: assigning a blended row would take it by way of the stack.
        for lane in 0..WARP_SIZE {
            to[lane] ^= (to[lane] ^ from[lane]) & self.row[lane];
        }
    }
}
