//! The instruction budget, which ends endless loops, and deadlocks.

use std::cmp::Reverse;

use warpschool_api::FindingKind;

use super::names::{capitalised, on_line};
use crate::exec::{Block, Executor, Machine, Stop};
use crate::ir::Place;
use crate::lanes::first_lane;

/// One block may spend this part of the budget, so that an endless loop ends well before a job
/// that is merely large.
const BLOCK_SHARE: u64 = 4;
/// How long a launch runs on past its budget, to see which loop it is caught in.
const WATCH_INSTRUCTIONS: u64 = 1 << 18;

pub struct Budget {
    limit: u64,
    /// Warp instructions so far.
    pub spent: u64,
    pub is_watching_loops: bool,
    watch_end: u64,
    outermost: Option<Loop>,
}

struct Loop {
    /// The least is the outermost.
    nesting: (u32, Reverse<u32>),
    place: Option<Place>,
    thread: String,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self { limit, spent: 0, is_watching_loops: false, watch_end: 0, outermost: None }
    }

    #[inline(always)]
    pub fn spend(&mut self, instructions: u64) {
        self.spent += instructions;
    }
}

impl Executor<'_, '_> {
    /// The outermost loop that still repeats is the one that does not end.
    #[cold]
    pub fn note_loop(&mut self) {
        let nesting = (self.warp.frames[self.path.frame].depth, Reverse(self.path.step));
        if self.machine.log.budget.outermost.as_ref().is_none_or(|known| nesting < known.nesting) {
            let thread = self.name_lane(first_lane(self.path.lanes));
            self.machine.log.budget.outermost = Some(Loop { nesting, place: self.place(), thread });
        }
    }
}

impl Machine<'_> {
    #[inline]
    pub fn check_budget(&mut self, block: &Block) -> Result<(), Stop> {
        let budget = &mut self.log.budget;
        let was_watching = budget.is_watching_loops;
        budget.is_watching_loops = budget.spent > budget.limit || block.spent > budget.limit / BLOCK_SHARE;
        if !budget.is_watching_loops {
            return Ok(());
        }
        if !was_watching {
            (budget.watch_end, budget.outermost) = (budget.spent + WATCH_INSTRUCTIONS, None);
        }
        if budget.spent < budget.watch_end { Ok(()) } else { Err(self.report_spent_budget(block)) }
    }

    #[cold]
    fn report_spent_budget(&mut self, block: &Block) -> Stop {
        let limit = self.log.budget.limit;
        let caught_in = self.log.budget.outermost.take();
        let place = caught_in.as_ref().and_then(|caught_in| caught_in.place);
        let (message, advice) = match caught_in {
            Some(Loop { thread, .. }) if block.spent > limit / BLOCK_SHARE => (
                format!(
                    "{} is still in the loop{} after its {} has run {} warp instructions, the most that one may.",
                    capitalised(&thread),
                    on_line(place),
                    self.words().block,
                    limit / BLOCK_SHARE
                ),
                "Check that the loop's condition can become false, and that each round moves towards that.",
            ),
            _ => (
                format!(
                    "`{}` used up the budget of {limit} warp instructions with {} of its {} {}s done.",
                    self.kernel.name,
                    block.number,
                    self.geometry.blocks(),
                    self.words().block
                ),
                "If no loop runs longer than it should, the job is too large for the simulator: try a smaller size.",
            ),
        };
        let place = place.or(self.kernel.line.map(|line| Place { file: 0, line }));
        self.stop(FindingKind::EndlessLoop, place, message, Some(advice))
    }

    pub fn report_deadlock(&mut self, block: &Block, has_unstarted_blocks: bool) -> Stop {
        let (place, thread) = block.last_spin.unwrap_or_default();
        let thread = capitalised(&self.name_thread(Some(block.number), thread));
        let message = format!(
            "{thread} waits in the loop{} for a value that no running {} will write: a deadlock.",
            on_line(place),
            self.words().thread
        );
        let advice = match has_unstarted_blocks {
            true => {
                "A GPU runs only some blocks at a time, so one must not wait for a later one. End the kernel, and go on in a second launch."
            }
            false => {
                "Check that every way through the code releases the lock or sets the flag, and that no barrier lies before that."
            }
        };
        self.stop(FindingKind::EndlessLoop, place, message, Some(advice))
    }
}
