use std::ops::Range;

/// Which bytes of some memory have been given a value.
#[derive(Default)]
pub struct SetBytes {
    bits: Vec<u64>,
    len: usize,
    unset_count: usize,
}

impl SetBytes {
    pub fn new(len: usize, is_set: bool) -> Self {
        // Memory that is all set gets its bits only if some byte is later unset.
        match is_set {
            true => Self { bits: Vec::new(), len, unset_count: 0 },
            false => Self { bits: vec![0; len.div_ceil(64)], len, unset_count: len },
        }
    }

    #[inline]
    pub fn is_all_set(&self) -> bool {
        self.unset_count == 0
    }

    /// Lengthens the memory by bytes that are set.
    pub fn grow(&mut self, len: usize) {
        let old = std::mem::replace(&mut self.len, len);
        if len > old && !self.bits.is_empty() {
            self.bits.resize(len.div_ceil(64), 0);
            words_of(old..len).for_each(|(index, mask)| self.bits[index] |= mask);
        }
    }

    /// Whether any byte of an aligned piece of up to 8 is set.
    #[inline]
    pub fn has_any(&self, offset: usize, bytes: usize) -> bool {
        self.is_all_set() || self.bits[offset / 64] >> (offset % 64) & ((1 << bytes) - 1) != 0
    }

    /// Sets an aligned piece of up to 8 bytes.
    #[inline]
    pub fn set_piece(&mut self, offset: usize, bytes: usize) {
        let (word, piece) = (&mut self.bits[offset / 64], ((1 << bytes) - 1) << (offset % 64));
        if *word & piece != piece {
            self.unset_count -= (piece & !*word).count_ones() as usize;
            *word |= piece;
        }
    }

    #[inline]
    pub fn has_all(&self, range: Range<usize>) -> bool {
        self.is_all_set() || words_of(range).all(|(index, mask)| self.bits[index] & mask == mask)
    }

    #[inline]
    pub fn mark(&mut self, range: Range<usize>, is_set: bool) {
        if range.is_empty() || is_set && self.is_all_set() {
            return;
        }
        if self.bits.is_empty() {
            self.bits = vec![u64::MAX; self.len.div_ceil(64)];
        }
        for (index, mask) in words_of(range) {
            let word = &mut self.bits[index];
            if is_set {
                self.unset_count -= (mask & !*word).count_ones() as usize;
                *word |= mask;
            } else {
                self.unset_count += (mask & *word).count_ones() as usize;
                *word &= !mask;
            }
        }
    }

    /// The stretches of a range that are unset.
    pub fn unset_runs(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        let mut offset = if self.is_all_set() { range.end } else { range.start };
        while offset < range.end {
            let word = self.bits[offset / 64] >> (offset % 64);
            let length = (if word & 1 != 0 { word.trailing_ones() } else { word.trailing_zeros() }) as usize;
            let end = (offset + length.min(64 - offset % 64)).min(range.end);
            match runs.last_mut() {
                _ if word & 1 != 0 => {}
                Some(run) if run.end == offset => run.end = end,
                _ => runs.push(offset..end),
            }
            offset = end;
        }
        runs
    }
}

/// The words that a range which is not empty falls in, each with its part of it.
#[inline(always)]
fn words_of(range: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    (range.start / 64..range.end.div_ceil(64)).map(move |index| {
        let (from, to) = (range.start.saturating_sub(64 * index), (range.end - 64 * index).min(64));
        (index, u64::MAX >> (64 - (to - from)) << from)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn agrees_with_a_flag_for_each_byte(
            starts_set: bool,
            marks in proptest::collection::vec((0..200usize, 0..100usize, any::<bool>()), 0..8),
        ) {
            let (mut bytes, mut flags) = (SetBytes::new(300, starts_set), vec![starts_set; 300]);
            for (start, length, is_set) in marks {
                bytes.mark(start..start + length, is_set);
                flags[start..start + length].fill(is_set);
            }
            bytes.grow(333);
            flags.resize(333, true);
            let unset: Vec<usize> = bytes.unset_runs(3..333).into_iter().flatten().collect();
            prop_assert_eq!(unset, (3..333).filter(|&offset| !flags[offset]).collect::<Vec<_>>());
            prop_assert_eq!(bytes.is_all_set(), flags.iter().all(|&is_set| is_set));
        }
    }
}
