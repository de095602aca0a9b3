//! What outlives a launch: the clock, the buffers' shadows, and which stream did what when.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::shadow::{PAGE_BYTES, Record, Shadow};
use crate::Turn;
use crate::memory::BufferId;

/// Of a stream's unordered work, only the latest is compared, to keep the cost linear.
const MAX_CONCURRENT_PER_STREAM: usize = 64;

#[derive(Default)]
pub struct History {
    /// Ticks at every event that orders accesses.
    pub(super) now: u32,
    pub(super) shadows: FxHashMap<BufferId, Shadow>,
    /// In the order in which it ran, each with its starting time.
    work: Vec<(u32, Work)>,
    /// For each stream, its work's numbers in the stream and indices in `work`.
    streams: FxHashMap<usize, Vec<(u64, usize)>>,
}

#[derive(Debug, Clone)]
pub enum Work {
    Kernel(String),
    Transfer(Transfer),
}

#[derive(Debug, Clone)]
pub struct Transfer {
    pub buffer: BufferId,
    pub range: Range<usize>,
    pub is_write: bool,
    pub file: Option<String>,
    pub line: Option<u32>,
}

/// Earlier work in other streams that nothing orders before the present work.
#[derive(Default)]
pub struct Concurrent {
    /// When each ran, and its name; earliest first.
    pub(super) kernels: Vec<(Range<u32>, String)>,
    pub(super) transfers: Vec<Transfer>,
}

impl History {
    pub(super) fn tick(&mut self) -> u32 {
        self.now = self.now.saturating_add(1);
        self.now
    }

    /// With no turn, the work comes after all before it.
    pub fn begin(&mut self, work: Work, turn: Option<&Turn>) -> Concurrent {
        if self.now > u32::MAX / 2 {
            *self = Self::default();
        }
        let (start, mut concurrent) = (self.tick(), Concurrent::default());
        let Some(Turn { stream, clock }) = turn else {
            self.work.clear();
            self.streams.clear();
            return concurrent;
        };
        let seen = |stream: usize| clock.get(stream).copied().unwrap_or(0);
        let mut unordered: Vec<usize> = (self.streams.iter().filter(|&(other, _)| other != stream))
            .flat_map(|(&other, work)| {
                work.iter().rev().take(MAX_CONCURRENT_PER_STREAM).take_while(move |work| work.0 > seen(other))
            })
            .map(|&(_, index)| index)
            .collect();
        unordered.sort_unstable();
        for index in unordered {
            let end = self.work.get(index + 1).map_or(start, |next| next.0);
            match &self.work[index] {
                (start, Work::Kernel(name)) => concurrent.kernels.push((*start..end, name.clone())),
                (_, Work::Transfer(transfer)) => concurrent.transfers.push(transfer.clone()),
            }
        }
        self.streams.entry(*stream).or_default().push((seen(*stream), self.work.len()));
        self.work.push((start, work));
        concurrent
    }

    pub fn forget(&mut self, buffer: BufferId) {
        self.shadows.remove(&buffer);
    }

    /// An unordered kernel's access that a transfer conflicts with, and that kernel's name.
    pub(super) fn access_against<'c>(
        &self,
        transfer: &Transfer,
        concurrent: &'c Concurrent,
    ) -> Option<(Record, &'c str)> {
        let shadow = self.shadows.get(&transfer.buffer).filter(|_| !concurrent.kernels.is_empty())?;
        let page_bytes = PAGE_BYTES as usize;
        (transfer.range.start / page_bytes..transfer.range.end.div_ceil(page_bytes)).find_map(|index| {
            let page = shadow.peek(index)?;
            let within = |offset: usize| offset.saturating_sub(index * page_bytes).min(page_bytes);
            let cells = within(transfer.range.start) >> page.cell_shift
                ..within(transfer.range.end) >> page.cell_shift;
            let records = page.planes.iter().filter_map(|plane| plane.get(cells.clone())).flatten();
            let mut conflicting = records.filter(|record| transfer.is_write || record.touch().writes());
            conflicting.find_map(|&record| Some((record, concurrent.kernel_at(record.time())?)))
        })
    }
}

impl Concurrent {
    pub(super) fn kernel_at(&self, time: u32) -> Option<&str> {
        let (ran, name) = self.kernels.get(self.kernels.partition_point(|(ran, _)| ran.end <= time))?;
        ran.contains(&time).then_some(name)
    }
}

impl Transfer {
    pub(super) fn conflicts_with(&self, buffer: BufferId, range: &Range<usize>, is_write: bool) -> bool {
        self.buffer == buffer
            && (self.is_write || is_write)
            && self.range.start < range.end
            && range.start < self.range.end
    }
}
