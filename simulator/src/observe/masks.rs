//! Warp operations whose mask does not match the lanes that take part.

use warpschool_api::FindingKind;

use super::findings::{Fault, Wording};
use super::names::{capitalised, on_line};
use super::unset::{Site, Unset};
use crate::exec::Executor;
use crate::lanes::{Row, first_lane};

const MATCH_THE_MASK: &str = "The mask must name exactly the lanes that make the call. Let the whole warp call it with \
    `0xffffffff`, or make the mask with `__ballot_sync` before the branch.";

impl Executor<'_, '_> {
    pub fn report_unnamed_lanes(&mut self, mask: u32, lanes: u32) {
        let (place, lane) = (self.place(), first_lane(lanes));
        self.report(Fault::error(FindingKind::WarpMask, place), lanes, |this| {
            let (thread, line) = (capitalised(&this.name_lane(lane)), on_line(place));
            let message = format!("{thread} calls a warp operation{line} with the mask `{mask:#010x}`, which leaves out its own lane, {lane}.");
            Wording::new(message, MATCH_THE_MASK)
        });
    }

    pub fn report_absent_lanes(&mut self, mask: u32, lanes: u32) {
        let (place, lane) = (self.place(), first_lane(lanes));
        self.report(Fault::error(FindingKind::WarpMask, place), lanes, |this| {
            let (thread, line) = (this.name_lane(lane), on_line(place));
            let message = format!("The warp operation{line} waits for every lane in the mask `{mask:#010x}`, but {thread} never makes that call.");
            Wording::new(message, MATCH_THE_MASK)
        });
    }

    /// Shuffling from a lane that takes no part is a fault only if the value is then used.
    pub fn absent_source(&mut self, lanes: u32, sources: &Row) -> Unset {
        let (place, lane) = (self.place(), first_lane(lanes));
        self.unset_source(Site::Shuffle(place), FindingKind::WarpMask, lanes, |this| {
            let (thread, line, source) = (this.name_lane(lane), on_line(place), sources[lane]);
            let message = format!("The shuffle{line} gives {thread} the value of lane {source}, which takes no part in it.");
            Wording::new(message, "Keep every lane of the warp in the shuffle, and give those with no data a neutral value such as 0.")
        })
    }
}
