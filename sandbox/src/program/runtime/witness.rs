//! Tells which values were born in a kernel, so that an exercise can refuse results that the host computed.

use std::collections::HashSet;

use super::Runtime;
use super::launch::KernelCall;
use crate::program::journal::Record;

/// Every 32-bit word that a kernel could have read so far.
#[derive(Default)]
pub struct Witness {
    seen: HashSet<u32>,
}

impl Witness {
    /// Returns those not seen before.
    pub fn see(&mut self, bytes: &[u8]) -> Vec<u32> {
        // Most of an oversized allocation is one word over and over.
        let runs = bytes.as_chunks().0.chunk_by(|one, next| one == next);
        runs.map(|run| u32::from_le_bytes(run[0])).filter(|&word| self.seen.insert(word)).collect()
    }
}

impl Runtime<'_> {
    /// What is there before a kernel runs is the host's doing, however it came.
    pub(super) fn witness_before(&mut self, call: &KernelCall) {
        // Half of a pointer reads as an everyday float, which a kernel may well compute.
        let is_pointer = |bytes: &&[u8]| {
            <[u8; 8]>::try_from(*bytes).is_ok_and(|word| self.live_block(u64::from_le_bytes(word)).is_some())
        };
        let values: Vec<_> = call
            .arguments
            .iter()
            .flat_map(|argument| argument.chunks(8))
            .filter(|it| !is_pointer(it))
            .collect();
        if let Some(witness) = &mut self.witness {
            values.into_iter().for_each(|value| _ = witness.see(value));
        }
        self.new_words();
    }

    pub(super) fn witness_after(&mut self) {
        let words = self.new_words();
        if !words.is_empty() {
            self.recorder.record(&Record::Computed(words));
        }
    }

    fn new_words(&mut self) -> Vec<u32> {
        let Some(witness) = &mut self.witness else { return Vec::new() };
        let mut words = Vec::new();
        for block in self.blocks.values().filter(|block| block.freed.is_none()) {
            let mut bytes = vec![0; block.bytes() as usize];
            if self.gpu.read(block.range.start, &mut bytes).is_ok() {
                words.extend(witness.see(&bytes));
            }
        }
        words
    }
}
