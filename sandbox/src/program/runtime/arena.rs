//! The file whose pages both the runner and the program map: pinned and managed memory.

use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;

use memmap2::{MmapMut, MmapOptions};
use rustix::fs::FallocateFlags;

pub const PAGE: u64 = 4096;

/// The whole pages that hold these bytes.
pub fn pages_around(bytes: &Range<u64>) -> Range<u64> {
    bytes.start / PAGE * PAGE..bytes.end.next_multiple_of(PAGE)
}

pub struct Arena {
    file: File,
    /// The start and end of each part in use.
    taken: BTreeMap<u64, u64>,
}

impl Arena {
    /// The file's size is sealed, so the program cannot pull pages away from under the runner.
    pub fn new(file: File) -> Self {
        Self { file, taken: BTreeMap::new() }
    }

    /// Zeroed bytes, and their offset in the file.
    pub fn take(&mut self, bytes: u64) -> Option<(u64, MmapMut)> {
        let length = bytes.checked_next_multiple_of(PAGE)?;
        let size = self.file.metadata().ok()?.len();
        let gap_starts = [0].into_iter().chain(self.taken.values().copied());
        let gap_ends = self.taken.keys().copied().chain([size]);
        let (offset, _) = gap_starts.zip(gap_ends).find(|(start, end)| end - start >= length)?;
        // SAFETY: the program may change these bytes at any time, but they are only ever data.
        let pages =
            unsafe { MmapOptions::new().offset(offset).len(bytes as usize).map_mut(&self.file) }.ok()?;
        self.taken.insert(offset, offset + length);
        Some((offset, pages))
    }

    pub fn give_back(&mut self, offset: u64) {
        let flags = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
        // A part that cannot be zeroed stays taken.
        if self
            .taken
            .get(&offset)
            .is_some_and(|end| rustix::fs::fallocate(&self.file, flags, offset, end - offset).is_ok())
        {
            self.taken.remove(&offset);
        }
    }
}
