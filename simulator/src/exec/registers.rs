use crate::lanes::{Active, Row, WARP_SIZE};
use crate::observe::Unset;

/// A warp's rows, and which of their lanes hold no value.
#[derive(Default)]
pub struct Registers {
    pub rows: Vec<Row>,
    unset: Vec<Unset>,
    /// Most warps never meet an unset value, and skip all the tracking.
    pub any_unset: bool,
}

impl Registers {
    pub fn append(&mut self, constants: &[u32], row_count: u32) {
        let end = self.rows.len() + row_count as usize;
        self.rows.extend(constants.iter().map(|&word| [word; WARP_SIZE]));
        self.rows.resize(end, [0; WARP_SIZE]);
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
