//! Who last touched each word.

/// How an access takes part in races.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Touch {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
    AtomicUpdate,
    CompareExchange,
}

impl Touch {
    pub fn writes(self) -> bool {
        !matches!(self, Self::Read | Self::AtomicRead)
    }

    pub fn is_atomic(self) -> bool {
        !matches!(self, Self::Read | Self::Write)
    }

    #[inline(always)]
    pub fn conflicts_with(self, other: Self) -> bool {
        (self.writes() || other.writes()) && !(self.is_atomic() && other.is_atomic())
    }
}

/// An access: 32 bits of time, 19 of line, 3 of touch and 10 of thread. The time tells the block
/// and the launch. Zero is no access, and is before everything.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Record(u64);

impl Record {
    #[inline(always)]
    pub fn new(time: u32, line: Option<u32>, touch: Touch, thread: u32) -> Self {
        let line = line.filter(|&line| line < 1 << 19).unwrap_or(0);
        Self(u64::from(time) << 32 | u64::from(line << 13 | (touch as u32) << 10 | thread))
    }

    /// The same access, by a later lane of the warp.
    #[inline(always)]
    pub fn by_lane(self, lane: usize) -> Self {
        Self(self.0 + lane as u64)
    }

    #[inline(always)]
    pub fn time(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn line(self) -> Option<u32> {
        Some(self.0 as u32 >> 13).filter(|&line| line != 0)
    }

    #[inline(always)]
    pub fn touch(self) -> Touch {
        match self.0 >> 10 & 7 {
            0 => Touch::Read,
            1 => Touch::Write,
            2 => Touch::AtomicRead,
            3 => Touch::AtomicWrite,
            4 => Touch::AtomicUpdate,
            _ => Touch::CompareExchange,
        }
    }

    #[inline(always)]
    pub fn thread(self) -> u32 {
        self.0 as u32 & 1023
    }
}

pub const PAGE_BYTES: u32 = 4096;

/// The records of a page's cells. A cell is a word until something touches less than one.
pub struct Page {
    pub cell_shift: u32,
    /// When something last wrote here, plainly or atomically.
    pub last_change: u32,
    /// A cell holds its last plain write, if that can still race, and then two reads or atomics. The
    /// second is one that was not ordered after the first, so that any one thread's write meets
    /// another thread's access if there has been one. A plane is empty until it is first needed.
    pub planes: [Vec<Record>; 3],
}

impl Page {
    pub fn cell_count(&self) -> usize {
        (PAGE_BYTES >> self.cell_shift) as usize
    }

    #[inline(always)]
    pub fn plane(&mut self, index: usize) -> &mut [Record] {
        if self.planes[index].is_empty() {
            self.planes[index] = vec![Record::default(); self.cell_count()];
        }
        &mut self.planes[index]
    }

    #[cold]
    fn split_cells(&mut self, cell_shift: u32) {
        let parts = 1 << (self.cell_shift - cell_shift);
        for plane in &mut self.planes {
            *plane = plane.iter().flat_map(|&record| std::iter::repeat_n(record, parts)).collect();
        }
        self.cell_shift = cell_shift;
    }
}

/// The records of one buffer, or of a block's shared memory.
#[derive(Default)]
pub struct Shadow {
    pub pages: Vec<Option<Box<Page>>>,
}

impl Shadow {
    /// The page with this index, with cells no larger than `piece_bytes`.
    #[inline(always)]
    pub fn page(&mut self, index: usize, piece_bytes: u32) -> &mut Page {
        if index >= self.pages.len() {
            self.pages.resize_with(index + 1, || None);
        }
        let empty = || Box::new(Page { cell_shift: 2, last_change: 0, planes: Default::default() });
        let page = self.pages[index].get_or_insert_with(empty);
        if piece_bytes < 1 << page.cell_shift {
            page.split_cells(piece_bytes.ilog2());
        }
        page
    }
}
