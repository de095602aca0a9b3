use std::ops::{Deref, DerefMut};

use crate::lanes::{Active, Row, WARP_SIZE};
use crate::observe::Unset;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct AlignedRow(Row);

/// Rows that start at cache lines. A vector that straddles two is slow to load just after its store.
#[derive(Default)]
pub struct Rows(Vec<AlignedRow>);

impl Deref for Rows {
    type Target = [Row];

    #[inline(always)]
    fn deref(&self) -> &[Row] {
        // SAFETY: an `AlignedRow` is a `Row` with no padding.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), self.0.len()) }
    }
}

impl DerefMut for Rows {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Row] {
        // SAFETY: as above.
        unsafe { std::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), self.0.len()) }
    }
}

/// A warp's rows, and which of their lanes hold no value.
#[derive(Default)]
pub struct Registers {
    pub rows: Rows,
    unset: Vec<Unset>,
    /// Most warps never meet an unset value, and skip all the tracking.
    pub any_unset: bool,
}

impl Registers {
    pub fn append(&mut self, constants: &[u32], row_count: u32) {
        let end = self.rows.len() + row_count as usize;
        self.rows.0.extend(constants.iter().map(|&word| AlignedRow([word; WARP_SIZE])));
        self.rows.0.resize(end, AlignedRow([0; WARP_SIZE]));
        self.unset.resize(end, Unset::NONE);
    }

    pub fn forget_unset(&mut self) {
        if std::mem::take(&mut self.any_unset) {
            self.unset.fill(Unset::NONE);
        }
    }

    #[inline(always)]
    pub fn write(&mut self, row: usize, values: &Row, active: &Active) {
        active.blend(&mut self.rows[row], values);
        if self.any_unset {
            self.unset[row].lanes &= !active.mask;
        }
    }

    #[inline(always)]
    pub fn copy(&mut self, to: usize, from: usize, active: &Active) {
        let values = self.rows[from];
        active.blend(&mut self.rows[to], &values);
        if self.any_unset {
            self.mark(to, active.mask, self.unset[from]);
        }
    }

    /// Which of these lanes are unset in a row.
    #[inline]
    pub fn unset_in(&self, row: usize, lanes: u32) -> Unset {
        if self.any_unset { self.unset[row].among(lanes) } else { Unset::NONE }
    }

    /// Says which of the `written` lanes of a row are now unset.
    pub fn mark(&mut self, row: usize, written: u32, unset: Unset) {
        self.unset[row] = unset.among(written).or(self.unset[row].among(!written));
        self.any_unset |= unset.lanes & written != 0;
    }
}
