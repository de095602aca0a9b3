//! Races: two accesses to the same bytes, at least one a write and not both atomic, that nothing
//! orders. Writes of the same value are exempt.

mod handover;
mod history;
mod order;
mod shadow;
mod wording;

pub use history::{Concurrent, History, Transfer, Work};
use order::View;
pub use order::{BlockOrder, Detector};
pub use shadow::Touch;
use shadow::{PAGE_BYTES, Page, Record, Shadow};

use crate::exec::{Area, Executor, Request};
use crate::lanes::{Row, first_lane, has_lane, lanes_in, lanes_where};

/// Lanes whose accesses race with earlier ones from one line.
struct Conflict {
    lanes: u32,
    /// What the first of them met, and how far into its access.
    earlier: Record,
    skip: u32,
}

/// One piece of one request, on its way through the shadow.
struct Visit<'v> {
    view: View<'v>,
    offsets: &'v Row,
    skip: u32,
    piece_bytes: u32,
    /// Lane 0's.
    record: Record,
    /// Lanes that wrote what was there already.
    unchanged: u32,
    conflicts: Vec<Conflict>,
}

impl Executor<'_, '_> {
    /// A volatile store is half of a hand-over if a fence came before it. Otherwise it is a plain
    /// one, as in a reduction that counts on lockstep. Libraries pack their flag and data in one word.
    pub fn is_volatile_store_a_signal(&self, lanes: u32) -> bool {
        self.origin().in_library || self.block.order.times.has_fenced(self.thread(first_lane(lanes)))
    }

    #[inline(always)]
    pub fn check_races(&mut self, request: &Request, piece_bytes: u32, touch: Touch, unchanged: u32) {
        match request.extent.area {
            _ if self.machine.checks.is_none() => {}
            Area::Local(_) => {}
            Area::Global(id) if self.machine.memory[id].is_constant => {}
            // An atomic that changes nothing is as harmless as a read.
            _ if matches!(touch, Touch::AtomicUpdate | Touch::CompareExchange) => {
                self.hand_over(request, if touch == Touch::CompareExchange { unchanged } else { 0 }, touch);
                self.visit(request, request.lanes & !unchanged, piece_bytes, touch, 0);
                self.visit(request, unchanged, piece_bytes, Touch::AtomicRead, 0);
            }
            _ => {
                if touch.is_atomic() {
                    self.hand_over(request, 0, touch);
                }
                self.visit(request, request.lanes, piece_bytes, touch, unchanged);
            }
        }
    }

    fn hand_over(&mut self, request: &Request, only_reading: u32, touch: Touch) {
        let (first_thread, times, area) = (self.thread(0), &mut self.block.order.times, request.extent.area);
        let Some(checks) = self.machine.checks.as_mut().filter(|checks| checks.races.has_handovers(times))
        else {
            return;
        };
        let block = if let Area::Shared(_) = area { times.number } else { 0 };
        for lane in lanes_in(request.lanes) {
            let touch = if has_lane(only_reading, lane) { Touch::AtomicRead } else { touch };
            checks.races.hand_over(
                times,
                first_thread + lane as u32,
                (area, request.offsets[lane], block),
                touch,
            );
        }
    }

    #[inline(always)]
    fn visit(&mut self, request: &Request, lanes: u32, piece_bytes: u32, touch: Touch, unchanged: u32) {
        let (line, first_thread) = (self.place().map(|place| place.line), self.thread(0));
        let Some(checks) = self.machine.checks.as_mut().filter(|_| lanes != 0) else { return };
        let (Detector { history, grid }, BlockOrder { shadow, times }) =
            (&mut checks.races, &mut self.block.order);
        let record = Record::new(history.now, line, touch, first_thread);
        let (shadow, is_shared) = match request.extent.area {
            Area::Global(id) => (history.shadows.entry(id).or_default(), false),
            _ => (shadow, true),
        };
        let view = View::new(grid, times, is_shared);
        let mut visit = Visit {
            view,
            offsets: &request.offsets,
            skip: 0,
            piece_bytes,
            record,
            unchanged,
            conflicts: Vec::new(),
        };
        while visit.skip < request.bytes {
            visit.pages(shadow, lanes);
            visit.skip += piece_bytes;
        }
        let (conflicts, has_transfers) = (visit.conflicts, !grid.concurrent.transfers.is_empty());
        for conflict in conflicts {
            self.report_race(request, piece_bytes, touch, &conflict);
        }
        if has_transfers {
            self.check_against_transfers(request, lanes, touch);
        }
    }
}

impl Visit<'_> {
    #[inline(always)]
    fn pages(&mut self, shadow: &mut Shadow, mut rest: u32) {
        while rest != 0 {
            let page_of = |lane: usize| (self.offsets[lane] + self.skip) / PAGE_BYTES;
            let index = page_of(first_lane(rest));
            let lanes = rest & lanes_where(|lane| page_of(lane) == index);
            rest &= !lanes;
            let page = shadow.page(index as usize, self.piece_bytes);
            for part in 0..self.piece_bytes >> page.cell_shift {
                match self.record.touch() {
                    Touch::Write => self.write(page, lanes, part),
                    _ => self.read_or_atomic(page, lanes, part),
                }
            }
        }
    }

    #[inline(always)]
    fn cell(&self, cell_shift: u32, lane: usize, part: u32) -> usize {
        ((((self.offsets[lane] + self.skip) % PAGE_BYTES) >> cell_shift) + part) as usize
    }

    #[inline(always)]
    fn write(&mut self, page: &mut Page, lanes: u32, part: u32) {
        page.writes.resize(page.cell_count(), Record::default());
        for lane in lanes_in(lanes) {
            let (cell, own) = (self.cell(page.cell_shift, lane, part), self.record.by_lane(lane));
            let is_same_value = has_lane(self.unchanged, lane);
            if !is_same_value {
                self.meet(page.writes[cell], lane);
            }
            for &other in page.others.iter().filter_map(|plane| plane.get(cell)) {
                if !(is_same_value && other.touch() == Touch::AtomicWrite) {
                    self.meet(other, lane);
                }
            }
            page.writes[cell] = own;
        }
    }

    #[inline(always)]
    fn read_or_atomic(&mut self, page: &mut Page, lanes: u32, part: u32) {
        let (touch, cell_count) = (self.record.touch(), page.cell_count());
        page.has_atomics |= touch.is_atomic();
        let [first, second] = &mut page.others;
        first.resize(cell_count, Record::default());
        for lane in lanes_in(lanes) {
            let (cell, own) = (self.cell(page.cell_shift, lane, part), self.record.by_lane(lane));
            if let Some(&write) = page.writes.get(cell).filter(|_| !has_lane(self.unchanged, lane)) {
                self.meet(write, lane);
            }
            if page.has_atomics {
                for &other in [&first[cell]].into_iter().chain(second.get(cell)) {
                    if other.touch().conflicts_with(touch) {
                        self.meet(other, lane);
                    }
                }
            }
            if self.view.plainly_orders(first[cell], own.thread()) {
                first[cell] = own;
            } else {
                if second.is_empty() {
                    second.resize(cell_count, Record::default());
                }
                second[cell] = own;
            }
        }
    }

    #[inline(always)]
    fn meet(&mut self, earlier: Record, lane: usize) {
        if !self.view.orders(earlier, self.record.by_lane(lane).thread()) {
            self.add_conflict(earlier, lane);
        }
    }

    #[cold]
    fn add_conflict(&mut self, earlier: Record, lane: usize) {
        let is_alike = |known: &&mut Conflict| {
            (known.earlier.line(), known.earlier.touch()) == (earlier.line(), earlier.touch())
        };
        match self.conflicts.iter_mut().find(is_alike) {
            // The first lane stays the one that is described.
            Some(known) => known.lanes |= u32::from(lane > first_lane(known.lanes)) << lane,
            None => self.conflicts.push(Conflict { lanes: 1 << lane, earlier, skip: self.skip }),
        }
    }
}
