//! Sees the host use pinned or managed memory that the GPU may still be working on.
//!
//! The pages of such work are protected in the program until the host has waited for it. A page is coarser
//! than the work, so a fault counts only if it is on the very bytes.

use std::collections::BTreeMap;
use std::ops::Range;

use warpschool_api::{Finding, FindingKind};
use warpschool_simulator::Turn;

use super::Runtime;
use super::arena::{PAGE, pages_around};
use super::lines::Site;
use super::timeline::Moment;
use super::wire::Access;

const MAX_GUARDS: usize = 64;
/// How much is compared behind each pointer to learn what a kernel wrote.
const SNAPSHOT_BYTES: u64 = 1 << 20;
/// While there are no more allocations than this, all are compared, since a kernel may follow pointers.
const FEW_BLOCKS: usize = 16;

pub struct Guard {
    /// The allocation.
    base: u64,
    bytes: Vec<Range<u64>>,
    pages: Vec<Range<u64>>,
    is_written: bool,
    turn: Turn,
    /// Such as "the kernel `scale`".
    worker: String,
    site: Site,
}

impl Guard {
    fn access(&self) -> Access {
        if self.is_written { Access::None } else { Access::Read }
    }
}

/// The runs of bytes that differ, in units of four.
pub fn changes(before: &[u8], after: &[u8]) -> Vec<Range<usize>> {
    if before == after {
        return Vec::new();
    }
    let words = before.chunks(4).zip(after.chunks(4)).enumerate().filter(|(_, (old, new))| old != new);
    joined(words.map(|(index, (old, _))| index * 4..index * 4 + old.len()))
}

/// Joins ranges that come in order and touch.
fn joined<T: Ord + Copy>(ranges: impl Iterator<Item = Range<T>>) -> Vec<Range<T>> {
    let mut runs: Vec<Range<T>> = Vec::new();
    for range in ranges.filter(|range| !range.is_empty()) {
        match runs.last_mut() {
            Some(last) if last.end >= range.start => last.end = range.end,
            _ => runs.push(range),
        }
    }
    runs
}

impl Runtime<'_> {
    pub(super) fn guard_transfer(
        &mut self,
        rows: impl Iterator<Item = Range<u64>>,
        is_written: bool,
        turn: &Turn,
    ) {
        let mut rows = rows.peekable();
        let block = rows.peek().and_then(|row| self.live_block(row.start));
        let Some(whole) = block.filter(|block| block.kind.is_on_host_too()).map(|block| block.range.clone())
        else {
            return;
        };
        let bytes = joined(rows);
        // A page that is only partly the copy's stays open: a system call on its other part would fail.
        let pages_within = |run: &Range<u64>| match run.end == whole.end {
            true => run.start.next_multiple_of(PAGE)..run.end.next_multiple_of(PAGE),
            false => run.start.next_multiple_of(PAGE)..run.end / PAGE * PAGE,
        };
        let (pages, worker) = (joined(bytes.iter().map(pages_within)), format!("the `{}`", self.caller.name));
        let (turn, site) = (turn.clone(), self.caller.site.clone());
        self.add_guard(Guard { base: whole.start, bytes, pages, is_written, turn, worker, site });
    }

    /// The contents of the host's memory that a kernel with these arguments is likely to write.
    pub(super) fn snapshots(&self, arguments: impl Iterator<Item = u64>) -> BTreeMap<u64, Vec<u8>> {
        let shared: Vec<_> = self.shared_blocks.iter().copied().take(FEW_BLOCKS + 1).collect();
        let others = if shared.len() <= FEW_BLOCKS { &shared } else { &self.code.managed_variables };
        let mut snapshots = BTreeMap::new();
        let starts = arguments
            .map(|start| (start, SNAPSHOT_BYTES))
            .chain(others.iter().map(|&start| (start, 16 * PAGE)));
        for (start, most) in starts {
            if let Some(block) = self.live_block(start).filter(|block| block.kind.is_on_host_too()) {
                snapshots
                    .entry(start)
                    .or_insert_with(|| self.contents(start, most.min(block.range.end - start) as usize));
            }
        }
        snapshots
    }

    fn contents(&self, address: u64, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.gpu.read(address, &mut bytes).map_or(Vec::new(), |()| bytes)
    }

    pub(super) fn guard_changes(&mut self, snapshots: BTreeMap<u64, Vec<u8>>, kernel: &str, turn: &Turn) {
        for (start, before) in snapshots {
            let runs = changes(&before, &self.contents(start, before.len()));
            let bytes: Vec<_> =
                runs.iter().map(|run| start + run.start as u64..start + run.end as u64).collect();
            let (pages, worker) =
                (joined(bytes.iter().map(pages_around)), format!("the kernel `{kernel}` launched"));
            let base = self.live_block(start).map_or(start, |block| block.range.start);
            let (turn, site) = (turn.clone(), self.caller.site.clone());
            self.add_guard(Guard { base, bytes, pages, is_written: true, turn, worker, site });
        }
    }

    fn add_guard(&mut self, guard: Guard) {
        if guard.pages.is_empty() {
            return;
        }
        // Later work of the same stream on the same bytes ends no sooner.
        self.guards.retain(|old| {
            (old.turn.stream, old.is_written, &old.bytes)
                != (guard.turn.stream, guard.is_written, &guard.bytes)
        });
        if self.guards.len() == MAX_GUARDS {
            let oldest = self.guards[0].base;
            self.lift(|guard| guard.base == oldest);
        }
        guard.pages.iter().for_each(|pages| self.wire.protect(pages, guard.access()));
        self.guards.push(guard);
    }

    /// Opens the pages of all work that lies before this moment.
    pub(super) fn lift_guards(&mut self, moment: &Moment) {
        self.lift(|guard| moment.is_after(&guard.turn));
    }

    /// Opens the allocation that holds this address.
    pub(super) fn lift_guards_at(&mut self, address: u64) {
        if let Some(base) = self.live_block(address).map(|block| block.range.start) {
            self.lift(|guard| guard.base == base);
        }
    }

    fn lift(&mut self, is_done: impl Fn(&Guard) -> bool) {
        let lifted: Vec<_> = self.guards.extract_if(.., |guard| is_done(guard)).collect();
        for pages in lifted.iter().flat_map(|guard| &guard.pages) {
            self.wire.protect(pages, Access::ReadWrite);
        }
        for guard in self.guards.iter().filter(|guard| lifted.iter().any(|other| other.base == guard.base)) {
            guard.pages.iter().for_each(|pages| self.wire.protect(pages, guard.access()));
        }
    }

    /// Judges the host's fault on memory that it may use, and lets it go on.
    pub(super) fn host_touched(&mut self, address: u64, is_write: bool) {
        let is_in_the_way = |guard: &&Guard| {
            (is_write || guard.is_written) && guard.bytes.iter().any(|bytes| bytes.contains(&address))
        };
        if let (Some(guard), Some(block)) =
            (self.guards.iter().rev().find(is_in_the_way), self.live_block(address))
        {
            let (verb, work) = (
                if is_write { "writes" } else { "reads" },
                if guard.is_written { "writing" } else { "reading" },
            );
            let Guard { worker, site, .. } = guard;
            let here = &self.caller.site;
            let (memory, there) = (block.describe(here), site.seen_from(here));
            let message = format!("The host {verb} {memory} while {worker}{there} may still be {work} it.");
            // It is marked in the finding's own file.
            let other_line = site.line.filter(|_| site.file == here.file);
            let advice = "That call returns before its work is done. Wait for it first, with `cudaDeviceSynchronize`, \
                `cudaStreamSynchronize` or an event.";
            let finding = Finding::error(FindingKind::Race, message).with_advice(advice);
            self.report(Finding { other_line, ..finding });
            self.lift_guards_at(address);
        }
        self.wire.protect(&pages_around(&(address..address + 1)), Access::ReadWrite);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_are_whole_words_joined_into_runs() {
        let (before, mut after) = ([0; 18], [0; 18]);
        for index in [1, 7, 17] {
            after[index] = 1;
        }
        assert_eq!(changes(&before, &after), [0..8, 16..18]);
    }
}
