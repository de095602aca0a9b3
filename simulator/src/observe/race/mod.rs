//! Races: two accesses to the same bytes, at least one a write and not both atomic, that nothing
//! orders. Writes of the same value are exempt.

mod handover;
mod history;
mod order;
mod shadow;
mod visit;
mod wording;

pub use history::{Concurrent, History, Transfer, Work};
use order::View;
pub use order::{BlockOrder, Detector};
use shadow::Record;
pub use shadow::Touch;
use visit::{Access, Conflict};

use crate::exec::{Area, Executor, Request};
use crate::lanes::{first_lane, has_lane, lanes_in};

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
            _ if touch.is_atomic() => self.check_atomic_races(request, piece_bytes, touch, unchanged),
            _ => self.visit(request, request.lanes, piece_bytes, touch, unchanged),
        }
    }

    #[inline(never)]
    fn check_atomic_races(&mut self, request: &Request, piece_bytes: u32, touch: Touch, unchanged: u32) {
        self.hand_over(request, if touch == Touch::CompareExchange { unchanged } else { 0 }, touch);
        // An update that changes nothing is as harmless as a read.
        let only_reading = if touch == Touch::AtomicWrite { 0 } else { unchanged };
        for (lanes, touch) in [(request.lanes & !only_reading, touch), (only_reading, Touch::AtomicRead)] {
            self.visit(request, lanes, piece_bytes, touch, unchanged & !only_reading);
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
        let (place, files, first_thread) = (self.place(), self.machine.files().len(), self.thread(0));
        let Some(checks) = self.machine.checks.as_mut().filter(|_| lanes != 0) else { return };
        let (Detector { history, grid }, BlockOrder { shadow, deferred, times }) =
            (&mut checks.races, &mut self.block.order);
        let access = Access {
            lanes,
            bytes: request.bytes,
            piece_bytes,
            is_word_run: request.is_word_run && piece_bytes == 4 && lanes == request.lanes,
            record: Record::new(history.now, place, files, touch, first_thread),
            unchanged,
        };
        let view = View::new(grid, times, matches!(request.extent.area, Area::Shared(_)));
        let shadow = match request.extent.area {
            Area::Global(id) => history.shadows.entry(id).or_default(),
            Area::Shared(array) if deferred[array].defer(shadow, &view, &access, &request.offsets) => return,
            _ => shadow,
        };
        let has_transfers = !grid.concurrent.transfers.is_empty();
        for conflict in visit::visit(shadow, &view, &access, &request.offsets) {
            self.report_race(request, piece_bytes, touch, &conflict);
        }
        if has_transfers {
            self.check_against_transfers(request, lanes, touch);
        }
    }
}
