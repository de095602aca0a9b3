//! Barriers that not all the threads of a block reach together.

use warpschool_api::{FindingKind, Language, Severity};

use super::findings::{Fault, Wording};
use super::names::{Line, capitalised, on_line};
use crate::exec::{Block, Machine, Stop, Waiting, Warp};
use crate::lanes::{WARP_SIZE, first_lane};

fn first_thread(warp: usize, lanes: u32) -> u32 {
    (warp * WARP_SIZE + first_lane(lanes)) as u32
}

impl Machine<'_> {
    /// To be called as a whole block's barrier opens.
    pub fn check_barrier(&mut self, block: &Block, warps: &[Warp], waiting: &[Waiting]) {
        let route =
            |Waiting { warp, path, .. }: &Waiting| warps[*warp].frames[path.frame].route_to(path.step);
        let place = |Waiting { warp, path, .. }: &Waiting| warps[*warp].place_of(path);
        let name = |machine: &Self, thread: u32| machine.name_thread(None, thread);
        let (first, first_route) = (&waiting[0], route(&waiting[0]));
        let words = self.words();

        if let Some(second) = waiting.iter().find(|other| route(other) != first_route) {
            // The earlier barrier is the one that some threads skipped.
            let (skipped, later) =
                if place(first) <= place(second) { (first, second) } else { (second, first) };
            let [own_line, later_line] = [skipped, later].map(|at| Line::at(place(at), self.files()));
            let later_line = later_line.seen_from(own_line);
            let other_line = later_line.to_mark();
            let fault = Fault { other_line, ..Fault::error(FindingKind::BarrierDivergence, place(skipped)) };
            return self.report(fault, 1, |this| {
                let [one, other] = [skipped, later].map(|at| name(this, first_thread(at.warp, at.path.lanes)));
                let (block, here) = (this.name_block(block.number), on_line(place(skipped)));
                let there = match place(later) == place(skipped) {
                    true => "reaches it by another call".to_owned(),
                    false => format!("is at the one{later_line}"),
                };
                let advice = format!("Every {} of a {} must reach the same barrier. Move it out of the branch, and guard only the work around it.", words.thread, words.block);
                Wording::new(format!("In {block}, {one} waits at the barrier{here} while {other} {there}."), advice)
            });
        }

        let ended = warps.iter().find(|warp| warp.alive != warp.present);
        if let (Some(warp), Some(_)) = (ended, place(first)) {
            // CUDA's barriers do not wait for threads that have ended. Other languages promise no such thing.
            let is_cuda = self.build.module.parts().language == Language::Cuda;
            let severity = if is_cuda { Severity::Warning } else { Severity::Error };
            self.report(
                Fault { severity, ..Fault::error(FindingKind::BarrierDivergence, place(first)) },
                1,
                |this| {
                    let thread = this.name_thread(
                        Some(block.number),
                        first_thread(warp.index, warp.present & !warp.alive),
                    );
                    let message = format!(
                        "{} ends without reaching the barrier{}, where others wait.",
                        capitalised(&thread),
                        on_line(place(first))
                    );
                    let tolerance =
                        if is_cuda { "NVIDIA GPUs allow this, but others may hang. " } else { "" };
                    Wording::new(
                        message,
                        format!(
                            "{tolerance}Let every {} reach the barrier, and guard only its reads and writes.",
                            words.thread
                        ),
                    )
                },
            );
        }
    }

    /// For when every thread waits, and no barrier can open.
    pub fn report_barrier_deadlock(&mut self, block: &Block, warps: &[Warp], waiting: &[Waiting]) -> Stop {
        let place = waiting.first().and_then(|first| warps[first.warp].place_of(&first.path));
        let (block, line) = (self.name_block(block.number), on_line(place));
        let message = format!("In {block}, the barrier{line} waits for threads that never come to it.");
        self.stop(
            FindingKind::BarrierDivergence,
            place,
            message,
            Some("Check each barrier's number and thread count."),
        )
    }
}
