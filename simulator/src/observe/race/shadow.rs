//! Who last touched each word.

use std::borrow::Cow;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::ir::Place;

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

/// An access: 32 bits of time, 19 of place, 3 of touch and 10 of thread. The time tells the block
/// and the launch. Zero is no access, and is before everything.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Record(u64);

impl Record {
    /// `files` is how many the module has. The fewer they are, the more of the place's bits go to the line.
    #[inline(always)]
    pub fn new(time: u32, place: Option<Place>, files: usize, touch: Touch, thread: u32) -> Self {
        let packed = place.map(|place| u64::from(place.line) * files.max(1) as u64 + u64::from(place.file));
        let packed = packed.filter(|&packed| packed < 1 << 19).unwrap_or(0);
        Self(u64::from(time) << 32 | packed << 13 | u64::from((touch as u32) << 10 | thread))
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

    pub fn place(self, files: usize) -> Option<Place> {
        let (packed, files) = (self.0 as u32 >> 13, files.max(1) as u32);
        Some(Place { file: (packed % files) as u16, line: packed / files }).filter(|place| place.line != 0)
    }

    /// The same kind of access, from the same place.
    pub fn is_like(self, other: Self) -> bool {
        self.0 as u32 >> 10 == other.0 as u32 >> 10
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
#[derive(Clone)]
pub struct Page {
    pub cell_shift: u32,
    /// When something last wrote here, plainly or atomically.
    pub last_change: u32,
    /// A cell holds its last plain write, if that can still race, and then two reads or atomics. The
    /// second is one that was not ordered after the first, so that any one thread's write meets
    /// another thread's access if there has been one. A plane is empty until it is first needed.
    pub planes: [Vec<Record>; 3],
    /// Since it was opened.
    uses: u32,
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

/// A page that has not been used for a while. Neighbouring records differ by a lane or so, and their
/// differences take about a byte each.
struct PackedPage {
    cell_shift: u32,
    last_change: u32,
    planes: [Box<[u8]>; 3],
}

impl PackedPage {
    fn new(Page { cell_shift, last_change, planes, .. }: &Page) -> Self {
        let pack = |plane: &Vec<Record>| {
            let mut before = 0;
            let difference =
                |record: &Record| record.0.wrapping_sub(std::mem::replace(&mut before, record.0)) as i64;
            let differences: Vec<i64> = plane.iter().map(difference).collect();
            postcard::to_extend(&differences, Vec::with_capacity(2 * plane.len()))
                .expect("numbers pack")
                .into()
        };
        Self { cell_shift: *cell_shift, last_change: *last_change, planes: planes.each_ref().map(pack) }
    }

    fn unpack(&self) -> Page {
        let unpack = |bytes: &[u8]| {
            let (differences, mut record) =
                (postcard::from_bytes::<Vec<i64>>(bytes).expect("it was packed"), 0u64);
            let next = |difference| {
                record = record.wrapping_add_signed(difference);
                Record(record)
            };
            differences.into_iter().map(next).collect()
        };
        let planes = self.planes.each_ref().map(|bytes| unpack(bytes));
        Page { cell_shift: self.cell_shift, last_change: self.last_change, planes, uses: 0 }
    }
}

/// The records of one buffer, or of a block's shared memory.
#[derive(Default)]
pub struct Shadow {
    pages: Vec<Option<Box<Page>>>,
    packed: FxHashMap<usize, PackedPage>,
    /// The open pages, oldest first, and whether each has been packed before.
    opened: VecDeque<(usize, bool)>,
}

impl Shadow {
    const OPEN_PAGES: usize = 256;
    /// A page that comes back for fewer uses than this is not worth packing again.
    const WORTHWHILE_USES: u32 = 16;

    /// The page with this index, with cells no larger than `piece_bytes`.
    #[inline(always)]
    pub fn page(&mut self, index: usize, piece_bytes: u32) -> &mut Page {
        if !matches!(self.pages.get(index), Some(Some(_))) {
            self.open(index);
        }
        let page = self.pages[index].as_mut().expect("the page is open");
        page.uses = page.uses.saturating_add(1);
        if piece_bytes < 1 << page.cell_shift {
            page.split_cells(piece_bytes.ilog2());
        }
        page
    }

    /// The page with this index, if anything has touched it.
    pub fn peek(&self, index: usize) -> Option<Cow<'_, Page>> {
        let open = self.pages.get(index)?.as_deref().map(Cow::Borrowed);
        open.or_else(|| Some(Cow::Owned(self.packed.get(&index)?.unpack())))
    }

    #[cold]
    fn open(&mut self, index: usize) {
        if self.opened.len() == Self::OPEN_PAGES
            && let Some((oldest, has_been_packed)) = self.opened.pop_front()
            && let Some(page) =
                self.pages[oldest].take_if(|page| !has_been_packed || page.uses >= Self::WORTHWHILE_USES)
        {
            self.packed.insert(oldest, PackedPage::new(&page));
        }
        if index >= self.pages.len() {
            self.pages.resize_with(index + 1, || None);
        }
        let packed = self.packed.remove(&index);
        self.opened.push_back((index, packed.is_some()));
        let empty = || Page { cell_shift: 2, last_change: 0, planes: Default::default(), uses: 0 };
        self.pages[index] = Some(Box::new(packed.map_or_else(empty, |packed| packed.unpack())));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_that_was_packed_keeps_every_record() {
        let record = |page: usize, cell: usize| match cell % 3 {
            0 => Record::default(),
            1 => Record::new(u32::MAX - page as u32, Some(Place { file: 1, line: 12 }), 2, Touch::Write, 0)
                .by_lane(cell % 1024),
            _ => Record::new(page as u32, None, 2, Touch::AtomicRead, 7),
        };
        let (mut shadow, pages) = (Shadow::default(), 0..2 * Shadow::OPEN_PAGES);
        for index in pages.clone() {
            let page = shadow.page(index, 1 << (index % 3));
            page.last_change = index as u32;
            page.plane(index % 2).iter_mut().enumerate().for_each(|(cell, it)| *it = record(index, cell));
        }
        assert_eq!(shadow.packed.len(), Shadow::OPEN_PAGES);
        for index in pages {
            let expected: Vec<_> =
                (0..PAGE_BYTES as usize >> (index % 3)).map(|cell| record(index, cell)).collect();
            assert_eq!(shadow.peek(index).unwrap().planes[index % 2], expected);
            let page = shadow.page(index, 4);
            assert_eq!((&page.planes[index % 2], page.last_change), (&expected, index as u32));
            assert!(page.planes[2].is_empty());
        }
    }
}
