//! How a trace's time divides among kernels, transfers and idleness.

use std::ops::Range;

use warpschool_api::{TraceEvent, TraceKind};

/// Times on the clock, in nanoseconds, over all devices: a moment counts once, however much runs in it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Shares {
    /// From the start of the first kernel, copy, memset or CPU work to the end of the last.
    pub span: u64,
    /// Some such work runs.
    pub busy: u64,
    pub transfers: u64,
    pub kernels: u64,
    /// A transfer runs while a kernel does.
    pub hidden_transfers: u64,
    /// What all the work would take, one piece after another.
    pub serial: u64,
    pub most_at_once: u64,
    /// The stretches in which two or more pieces of work run.
    pub overlaps: Vec<Range<u64>>,
}

const KERNEL: usize = 0;
const TRANSFER: usize = 1;
const OTHER: usize = 2;

impl Shares {
    pub fn of<'a>(trace: impl IntoIterator<Item = &'a TraceEvent>) -> Self {
        let mut changes = Vec::new();
        for event in trace.into_iter().filter(|event| event.start_ns < event.end_ns) {
            let sort = match event.kind {
                TraceKind::Kernel => KERNEL,
                TraceKind::Upload | TraceKind::Download | TraceKind::Copy => TRANSFER,
                TraceKind::Memset | TraceKind::CpuWork => OTHER,
                TraceKind::Event | TraceKind::HostFunction | TraceKind::Wait => continue,
            };
            changes.extend([(event.start_ns, sort, 1), (event.end_ns, sort, -1)]);
        }
        changes.sort_unstable_by_key(|change| change.0);
        let (mut shares, mut running) = (Self::default(), [0_i64; 3]);
        for pair in changes.windows(2) {
            let ((from, sort, change), to) = (pair[0], pair[1].0);
            running[sort] += change;
            if from < to {
                shares.add(from..to, running.map(|count| count as u64));
            }
        }
        shares
    }

    fn add(&mut self, stretch: Range<u64>, running: [u64; 3]) {
        let (length, count) = (stretch.end - stretch.start, running.iter().sum::<u64>());
        let when = |holds: bool| if holds { length } else { 0 };
        self.span += length;
        self.most_at_once = self.most_at_once.max(count);
        self.busy += when(count > 0);
        self.kernels += when(running[KERNEL] > 0);
        self.transfers += when(running[TRANSFER] > 0);
        self.hidden_transfers += when(running[KERNEL] > 0 && running[TRANSFER] > 0);
        self.serial = self.serial.saturating_add(length.saturating_mul(count));
        match self.overlaps.last_mut() {
            _ if count < 2 => {}
            Some(last) if last.end == stretch.start => last.end = stretch.end,
            _ => self.overlaps.push(stretch),
        }
    }

    pub fn overlap(&self) -> u64 {
        self.overlaps.iter().map(|stretch| stretch.end - stretch.start).sum()
    }
}
