//! Tells a race as a teaching assistant would: what, who, where, and the usual mend.

use warpschool_api::{Finding, FindingKind, Language, Severity};

use super::order::{Author, View};
use super::shadow::Record;
use super::{Concurrent, Conflict, History, Touch, Transfer};
use crate::exec::{Action, Area, Executor, Request};
use crate::lanes::{WARP_SIZE, first_lane, lanes_where};
use crate::observe::findings::{Fault, Wording};
use crate::observe::names::{Line, capitalised};

const ORDER_THE_STREAMS: &str =
    "Put both in one stream, or order them with `cudaEventRecord` and `cudaStreamWaitEvent`.";

const FIRST_GUESS: &str = "This is harmless if the read only gives a compare-and-swap loop its first guess. \
    Otherwise make the read atomic too.";

const SECOND_LAUNCH: &str =
    "Read from one buffer and write to another, or do the second step in a second launch.";

impl Touch {
    fn action(self) -> Action {
        match self {
            Self::Read | Self::AtomicRead => Action::Load,
            Self::Write | Self::AtomicWrite => Action::Store,
            Self::AtomicUpdate | Self::CompareExchange => Action::Atomic,
        }
    }

    fn verb(self) -> &'static str {
        match self.action() {
            Action::Load => "reads",
            Action::Store => "writes",
            Action::Atomic => "updates",
        }
    }
}

/// A plain read is how CUDA's own guide begins a compare-and-swap loop.
fn is_first_guess(touch: Touch, conflict: &Conflict) -> bool {
    let touches = [touch, conflict.earlier.touch()];
    touches.contains(&Touch::CompareExchange) && touches.contains(&Touch::Read)
}

impl Record {
    fn line(self, files: &[String]) -> Line<'_> {
        Line::at(self.place(files.len()), files)
    }
}

impl Transfer {
    fn line(&self) -> Line<'_> {
        Line { file: self.file.as_deref(), number: self.line }
    }

    fn describe(&self, what: &str, own: Line) -> String {
        let verb = if self.is_write { "writes" } else { "reads" };
        format!("a copy{} {verb} {what}", self.line().seen_from(own))
    }
}

impl<'a> Executor<'_, 'a> {
    fn own_line(&self) -> Line<'a> {
        Line::at(self.place(), self.machine.files())
    }

    fn earlier_line(&self, conflict: &Conflict) -> Line<'a> {
        conflict.earlier.line(self.machine.files()).seen_from(self.own_line())
    }

    #[cold]
    pub(super) fn report_race(
        &mut self,
        request: &Request,
        piece_bytes: u32,
        touch: Touch,
        conflict: &Conflict,
    ) {
        let severity = if is_first_guess(touch, conflict) { Severity::Warning } else { Severity::Error };
        let fault = Fault {
            kind: FindingKind::Race,
            severity,
            place: self.place(),
            other_line: self.earlier_line(conflict).to_mark(),
        };
        if self.machine.log.probe.is_some()
            && let Author::Block(block) = self.author_of(request, conflict)
        {
            let position = request.position(first_lane(conflict.lanes)) + conflict.skip;
            self.probe_rival((block, conflict.earlier.thread()), request, position);
        }
        self.report(fault, conflict.lanes, |this| this.word_race(request, piece_bytes, touch, conflict));
    }

    fn author_of(&self, request: &Request, conflict: &Conflict) -> Author<'_> {
        let races = &self.machine.checks.as_ref().expect("only the check pass finds races").races;
        let is_shared = matches!(request.extent.area, Area::Shared(_));
        View::new(&races.grid, &self.block.order.times, is_shared).author(conflict.earlier)
    }

    fn word_race(&self, request: &Request, piece_bytes: u32, touch: Touch, conflict: &Conflict) -> Wording {
        let (machine, earlier, lane) = (&self.machine, conflict.earlier, first_lane(conflict.lanes));
        let is_shared = matches!(request.extent.area, Area::Shared(_));
        let position = i64::from(request.position(lane) + conflict.skip);
        let part = machine.subject(&request.extent, position).part(position, piece_bytes);
        let access = self.describe_access(&part, touch.action(), lane);
        let other = |who: String| {
            format!("{access} while {who} {} it{}.", earlier.touch().verb(), self.earlier_line(conflict))
        };

        let block = match self.author_of(request, conflict) {
            Author::Block(block) => block,
            Author::Kernel(name) => {
                let message = other(format!("the kernel `{name}`, in another stream,"));
                return Wording::new(format!("{message} Nothing orders the two streams."), ORDER_THE_STREAMS);
            }
            Author::Past => unreachable!("past work is ordered"),
        };

        if is_first_guess(touch, conflict) {
            let other_block = (block != self.block.number).then_some(block);
            return Wording::new(other(machine.name_thread(other_block, earlier.thread())), FIRST_GUESS);
        }

        let words = machine.words();
        let (thread, atomic_add) = (words.thread, words.atomic_add);
        let is_same_line = earlier.place(machine.files().len()) == self.place();
        let is_plain = !touch.is_atomic() && !earlier.touch().is_atomic();
        // Within a block, a line that reads its own earlier write is mostly a loop that lacks a barrier.
        let is_in_place = is_same_line && (touch.writes() || block != self.block.number);
        let is_update = is_plain && (is_in_place || touch.writes() && earlier.touch().writes());
        let is_cuda = machine.build.module.parts().language == Language::Cuda;
        let shared_element = format!(
            "Give each {thread} an element of its own or, where several must update one, use an atomic such as `{atomic_add}`."
        );
        if block != self.block.number {
            let message = other(machine.name_thread(Some(block), earlier.thread()));
            let advice = match (is_update, is_cuda) {
                (true, _) => {
                    format!("{shared_element} To use neighbours' old values, write to a second buffer.")
                }
                (false, true) => format!(
                    "{SECOND_LAUNCH} A hand-over through an atomic needs `__threadfence()` after the writes."
                ),
                (false, false) => SECOND_LAUNCH.to_owned(),
            };
            return Wording::new(
                format!("{message} Nothing orders one {} after another.", words.block),
                advice,
            );
        }

        let barrier = if is_shared { words.shared_barrier } else { words.global_barrier };
        let mut advice =
            format!("Put `{barrier}` between the two accesses, where every {thread} reaches it.");
        if is_update {
            advice = format!(
                "{shared_element} If one access is meant to follow the other, put `{barrier}` between them."
            );
        }
        let is_same_warp = earlier.thread() as usize / WARP_SIZE == self.warp.index;
        if is_same_warp && !is_update && is_cuda {
            advice += " The threads of a warp do not run in lockstep; among them `__syncwarp()` is enough.";
        }
        // Outside CUDA, a barrier for the other kind of memory may well lie between them.
        let lacking = if is_cuda { "barrier".to_owned() } else { format!("`{barrier}`") };
        let message = other(machine.name_thread(None, earlier.thread()));
        Wording::new(format!("{message} No {lacking} lies between them."), advice)
    }

    #[cold]
    pub(super) fn check_against_transfers(&mut self, request: &Request, lanes: u32, touch: Touch) {
        let (Area::Global(buffer), Some(checks)) = (request.extent.area, &self.machine.checks) else {
            return;
        };
        let range =
            |lane: usize| request.offsets[lane] as usize..(request.offsets[lane] + request.bytes) as usize;
        let concurrent = checks.races.grid.concurrent;
        for transfer in concurrent.transfers.iter().filter(|transfer| transfer.buffer == buffer) {
            let lanes =
                lanes & lanes_where(|lane| transfer.conflicts_with(buffer, &range(lane), touch.writes()));
            if lanes == 0 {
                continue;
            }
            let other_line = transfer.line().seen_from(self.own_line()).to_mark();
            let fault = Fault { other_line, ..Fault::error(FindingKind::Race, self.place()) };
            self.report(fault, lanes, |this| {
                let position = i64::from(request.position(first_lane(lanes)));
                let part = this.machine.subject(&request.extent, position).part(position, request.bytes);
                let access = this.describe_access(&part, touch.action(), first_lane(lanes));
                let message = format!(
                    "{access} while {} in another stream. Nothing orders the two streams.",
                    transfer.describe("it", this.own_line())
                );
                Wording::new(message, ORDER_THE_STREAMS)
            });
        }
    }
}

impl History {
    /// The race, if any, of a transfer with unordered work.
    pub fn check_transfer(
        &self,
        transfer: &Transfer,
        concurrent: &Concurrent,
        buffer_name: Option<&str>,
        files: &[String],
    ) -> Option<Finding> {
        let (mut transfers, own_line) = (concurrent.transfers.iter(), transfer.line());
        let (other, other_line) = match transfers
            .find(|other| other.conflicts_with(transfer.buffer, &transfer.range, transfer.is_write))
        {
            Some(other) => (other.describe("it", own_line), other.line().seen_from(own_line)),
            None => {
                let (record, kernel) = self.access_against(transfer, concurrent)?;
                let line = record.line(files).seen_from(own_line);
                (format!("the kernel `{kernel}` {} it{line}", record.touch().verb()), line)
            }
        };
        let what = buffer_name.map_or("a buffer".to_owned(), |name| format!("`{name}`"));
        let own = capitalised(&transfer.describe(&what, own_line));
        let message = format!("{own} while {other} in another stream. Nothing orders the two streams.");
        let finding = Finding::error(FindingKind::Race, message).with_advice(ORDER_THE_STREAMS);
        Some(Finding {
            file: transfer.file.clone(),
            line: transfer.line,
            other_line: other_line.to_mark(),
            ..finding
        })
    }
}
