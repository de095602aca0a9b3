//! Takes one request through the shadow: finds what it conflicts with, and records it.

use super::order::View;
use super::shadow::{PAGE_BYTES, Page, Record, Shadow, Touch};
use crate::lanes::{ALL_LANES, Row, WARP_SIZE, first_lane, has_lane, lanes_in, lanes_where};

/// What a warp did at a row of offsets.
#[derive(Clone, Copy)]
pub struct Access {
    pub lanes: u32,
    pub bytes: u32,
    pub piece_bytes: u32,
    /// All lanes take part, each with the word after its neighbour's.
    pub is_word_run: bool,
    /// Lane 0's.
    pub record: Record,
    /// Lanes that wrote what was there already.
    pub unchanged: u32,
}

/// Lanes whose accesses race with earlier ones from one line.
pub struct Conflict {
    pub lanes: u32,
    /// What the first of them met, and how far into its access.
    pub earlier: Record,
    pub skip: u32,
}

struct Visit<'v> {
    view: &'v View<'v>,
    access: &'v Access,
    offsets: &'v Row,
    /// How far into each lane's access the present piece lies.
    skip: u32,
    conflicts: Vec<Conflict>,
}

#[inline(always)]
pub fn visit(shadow: &mut Shadow, view: &View, access: &Access, offsets: &Row) -> Vec<Conflict> {
    if access.is_word_run && visit_word_run(shadow, view, access, offsets) {
        Vec::new()
    } else {
        visit_lanes(shadow, view, access, offsets)
    }
}

/// The commonest access, in vector code. False if it needs a closer look.
#[inline(always)]
fn visit_word_run(shadow: &mut Shadow, view: &View, access: &Access, offsets: &Row) -> bool {
    let (offset, record) = (offsets[0], access.record);
    let page = shadow.page((offset / PAGE_BYTES) as usize, 4);
    let first = (offset % PAGE_BYTES / 4) as usize;
    if page.cell_shift != 2 || first + WARP_SIZE > page.cell_count() {
        return false;
    }

    let ordered_in_first = ordered_lanes(&page.planes[0], first, view, record);
    let in_first_plane = match record.touch() {
        Touch::Write
            if ordered_in_first
                & ordered_lanes(&page.planes[1], first, view, record)
                & ordered_lanes(&page.planes[2], first, view, record)
                == ALL_LANES =>
        {
            page.last_change = record.time();
            access.lanes
        }
        Touch::Read if page.last_change < view.floor && !view.has_synced_lanes => ordered_in_first,
        _ => return false,
    };
    for (plane, lanes) in
        [(0, in_first_plane), (1, !in_first_plane)].into_iter().filter(|&(_, lanes)| lanes != 0)
    {
        for (lane, cell) in page.plane(plane)[first..first + WARP_SIZE].iter_mut().enumerate() {
            *cell = if has_lane(lanes, lane) { record.by_lane(lane) } else { *cell };
        }
    }
    true
}

/// The lanes of a run whose cells in this plane hold nothing that they could race with.
#[inline(always)]
fn ordered_lanes(plane: &[Record], first: usize, view: &View, record: Record) -> u32 {
    let Some(cells) = plane.get(first..).and_then(<[_]>::first_chunk::<WARP_SIZE>) else { return ALL_LANES };
    lanes_where(|lane| view.obviously_orders(cells[lane], record.thread() + lane as u32))
}

#[inline(never)]
fn visit_lanes(shadow: &mut Shadow, view: &View, access: &Access, offsets: &Row) -> Vec<Conflict> {
    let mut visit = Visit { view, access, offsets, skip: 0, conflicts: Vec::new() };
    while visit.skip < access.bytes {
        let mut rest = access.lanes;
        while rest != 0 {
            let index = (offsets[first_lane(rest)] + visit.skip) / PAGE_BYTES;
            rest = visit.page(shadow.page(index as usize, access.piece_bytes), index, rest);
        }
        visit.skip += access.piece_bytes;
    }
    visit.conflicts
}

impl Visit<'_> {
    /// Visits lanes, lowest first, while they lie in this page. Gives those that are left.
    #[inline(always)]
    fn page(&mut self, page: &mut Page, index: u32, lanes: u32) -> u32 {
        let record = self.access.record;
        let is_only_read = record.touch() == Touch::Read && page.last_change < self.view.floor;
        if record.touch().writes() {
            page.last_change = record.time();
        }
        page.plane(0);
        let (start, shift) = ((index * PAGE_BYTES).wrapping_sub(self.skip), page.cell_shift);
        let cells_per_piece = (self.access.piece_bytes >> shift) as usize;
        for lane in lanes_in(lanes) {
            let within = self.offsets[lane].wrapping_sub(start);
            if within >= PAGE_BYTES {
                return lanes >> lane << lane;
            }
            let (first, own) = ((within >> shift) as usize, record.by_lane(lane));
            for cell in first..first + cells_per_piece {
                if is_only_read {
                    self.record_beside_others(page, 0, cell, own);
                } else {
                    self.check_and_record(page, cell, own, lane);
                }
            }
        }
        0
    }

    #[inline(always)]
    fn check_and_record(&mut self, page: &mut Page, cell: usize, own: Record, lane: usize) {
        let is_same_value = has_lane(self.access.unchanged, lane);
        for &earlier in page.planes.iter().filter_map(|plane| plane.get(cell)) {
            let is_exempt = || is_same_value && matches!(earlier.touch(), Touch::Write | Touch::AtomicWrite);
            if earlier.time() >= self.view.floor
                && earlier.touch().conflicts_with(own.touch())
                && !is_exempt()
                && !self.view.orders(earlier, own.thread())
            {
                self.add_conflict(earlier, lane);
            }
        }
        let held = page.planes[0][cell];
        if own.touch() == Touch::Write {
            page.planes[0][cell] = own;
        } else {
            let must_keep_write = held.touch() == Touch::Write && held.time() >= self.view.floor;
            self.record_beside_others(page, must_keep_write.into(), cell, own);
        }
    }

    /// Records a read or an atomic in this plane, or in the next if this one's is still needed.
    #[inline(always)]
    fn record_beside_others(&self, page: &mut Page, plane: usize, cell: usize, own: Record) {
        let held = &mut page.plane(plane)[cell];
        if self.view.plainly_orders(*held, own.thread()) {
            *held = own;
        } else {
            page.plane(plane + 1)[cell] = own;
        }
    }

    #[cold]
    fn add_conflict(&mut self, earlier: Record, lane: usize) {
        match self.conflicts.iter_mut().find(|known| known.earlier.is_like(earlier)) {
            // The first lane stays the one that is described.
            Some(known) => known.lanes |= u32::from(lane > first_lane(known.lanes)) << lane,
            None => self.conflicts.push(Conflict { lanes: 1 << lane, earlier, skip: self.skip }),
        }
    }
}

/// The reads of a shared array since the last barrier, while nothing has written it. They can race
/// only with a write before the next barrier, and most never meet one, so they wait here unrecorded.
#[derive(Default)]
pub struct DeferredReads {
    reads: Vec<Access>,
    offsets: Vec<Row>,
    last_other_access: u32,
}

impl DeferredReads {
    const CAPACITY: usize = 1024;

    #[inline(always)]
    fn clear(&mut self) {
        self.reads.clear();
        self.offsets.clear();
    }

    /// False if the access has to be visited now. The shadow is then up to date.
    #[inline(always)]
    pub fn defer(&mut self, shadow: &mut Shadow, view: &View, access: &Access, offsets: &Row) -> bool {
        if self.reads.first().is_some_and(|read| read.record.time() < view.floor) {
            self.clear();
        }
        let is_read = access.record.touch() == Touch::Read;
        if is_read && self.last_other_access < view.floor && self.reads.len() < Self::CAPACITY {
            self.reads.push(*access);
            self.offsets.extend_from_slice(std::slice::from_ref(offsets));
            return true;
        }
        if !is_read {
            self.last_other_access = access.record.time();
        }
        for (read, offsets) in self.reads.iter().zip(&self.offsets) {
            visit(shadow, view, read, offsets);
        }
        self.clear();
        false
    }
}
