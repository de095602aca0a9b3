//! What the runner tells of a program as it runs. Nothing that was told is lost if the runner is then killed.

use std::io::{BufWriter, Write};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use warpschool_api::{Finding, LaunchReport, PeerTraffic, ProgramReport, TraceEvent, TraceKind};

const MAX_LAUNCHES: u32 = 1000;
pub const MAX_EVENTS: usize = 100_000;
const MAX_FINDINGS: usize = 200;

#[derive(Debug, Serialize, Deserialize)]
pub enum Record {
    Finding(Finding),
    Launch(Box<LaunchReport>),
    Trace(TraceEvent),
    /// An allocation, and the device and managed memory that the program holds with it.
    Allocated(u64),
    /// A copy from one device to another.
    PeerCopy {
        bytes: u64,
        is_between_nodes: bool,
    },
    /// An event on a real GPU. It counts towards nothing that a budget limits.
    Measured(TraceEvent),
    /// So many such events were not told.
    Omitted(u64),
    /// A kernel starts or ends.
    Simulating(bool),
    Crash(CrashSite),
    /// The values that the last kernel or CPU work was the first to hold in memory.
    Computed(Vec<u32>),
    /// The runner ends the program, for the reason in its last finding.
    Halted,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct CrashSite {
    pub file: Option<String>,
    pub line: Option<u32>,
    pub cause: Option<Cause>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Cause {
    NullPointer,
    FullStack,
}

/// Writes each record after its length. Writing fails only once no one is left to tell.
pub struct Recorder {
    out: BufWriter<Box<dyn Write>>,
    launches: u32,
}

impl Recorder {
    pub fn new(out: Box<dyn Write>) -> Self {
        Self { out: BufWriter::new(out), launches: 0 }
    }

    pub fn record(&mut self, record: &Record) {
        let bytes = postcard::to_stdvec(record).expect("a record is plain data");
        let _ = self.out.write_all(&[&(bytes.len() as u32).to_le_bytes(), &bytes[..]].concat());
    }

    /// Returns its index in the report, if that has room for it.
    pub fn record_launch(&mut self, launch: LaunchReport) -> Option<u32> {
        let index = (self.launches < MAX_LAUNCHES).then_some(self.launches);
        self.launches = self.launches.saturating_add(1);
        let launch = if index.is_some() {
            launch
        } else {
            LaunchReport { counters: launch.counters, ..Default::default() }
        };
        self.record(&Record::Launch(launch.into()));
        index
    }

    pub fn flush(&mut self) {
        let _ = self.out.flush();
    }
}

/// The records so far, gathered.
#[derive(Default)]
pub struct Journal {
    unread: Vec<u8>,
    pub findings: Vec<Finding>,
    pub launches: Vec<LaunchReport>,
    pub program: ProgramReport,
    pub crash: CrashSite,
    pub is_halted: bool,
    pub computed: Vec<u32>,
    pub peers: PeerTraffic,
    /// When the last piece of work ends.
    pub end_ns: u64,
    simulating_since: Option<Instant>,
    simulated: Duration,
}

impl Journal {
    pub fn read(&mut self, bytes: &[u8]) {
        let mut unread = std::mem::take(&mut self.unread);
        unread.extend_from_slice(bytes);
        let mut rest = &unread[..];
        while let Some((record, after)) = rest
            .split_first_chunk()
            .and_then(|(length, after)| after.split_at_checked(u32::from_le_bytes(*length) as usize))
        {
            postcard::from_bytes(record).into_iter().for_each(|record| self.add(record));
            rest = after;
        }
        unread.drain(..unread.len() - rest.len());
        self.unread = unread;
    }

    pub fn is_simulating(&self) -> bool {
        self.simulating_since.is_some()
    }

    /// The real time that kernels have taken so far.
    pub fn simulated(&self) -> Duration {
        self.simulated + self.simulating_since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    fn add(&mut self, record: Record) {
        match record {
            Record::Finding(finding) => {
                finding.merge_into(&mut self.findings);
                if self.findings.len() > MAX_FINDINGS {
                    self.findings.sort_by_key(|finding| finding.severity);
                    self.findings.pop();
                }
            }
            Record::Launch(launch) => {
                self.program.counters += &launch.counters;
                self.program.traffic.launches += 1;
                if self.launches.len() < MAX_LAUNCHES as usize {
                    self.launches.push(*launch);
                }
            }
            Record::Allocated(held_bytes) => {
                let traffic = &mut self.program.traffic;
                traffic.allocations += 1;
                traffic.peak_allocated_bytes = traffic.peak_allocated_bytes.max(held_bytes);
            }
            Record::Trace(event) => {
                self.count_traffic(&event);
                self.add_event(event);
            }
            Record::PeerCopy { bytes, is_between_nodes } => {
                self.peers.copies += 1;
                self.peers.bytes += bytes;
                if is_between_nodes {
                    self.peers.node_copies += 1;
                    self.peers.node_bytes += bytes;
                }
            }
            Record::Measured(event) => self.add_event(event),
            Record::Omitted(count) => self.omit_events(count),
            Record::Simulating(is_simulating) => {
                (self.simulated, self.simulating_since) =
                    (self.simulated(), is_simulating.then(Instant::now));
            }
            Record::Crash(site) => self.crash = site,
            Record::Computed(words) => self.computed.extend(words),
            Record::Halted => self.is_halted = true,
        }
    }

    fn count_traffic(&mut self, event: &TraceEvent) {
        let traffic = &mut self.program.traffic;
        let totals = match event.kind {
            TraceKind::Upload => Some((&mut traffic.uploads, &mut traffic.uploaded_bytes)),
            TraceKind::Download => Some((&mut traffic.downloads, &mut traffic.downloaded_bytes)),
            _ => None,
        };
        if let Some((count, bytes)) = totals {
            (*count, *bytes) = (*count + 1, bytes.saturating_add(event.bytes));
        }
    }

    fn add_event(&mut self, event: TraceEvent) {
        self.end_ns = self.end_ns.max(event.end_ns);
        if self.program.trace.len() < MAX_EVENTS {
            self.program.trace.push(event)
        } else {
            self.omit_events(1)
        }
    }

    fn omit_events(&mut self, count: u64) {
        self.program.omitted_events = self.program.omitted_events.saturating_add(count);
    }
}
