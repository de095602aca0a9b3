//! Lays a trace out in lanes: one for each host thread and one for each stream.

use std::collections::BTreeMap;
use std::fmt;

use warpschool_api::{TraceEvent, TraceKind};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Thread(u32),
    Stream { device: u32, stream: u32 },
}

impl Place {
    /// Where an event's work is done. A wait and CPU work are the host's.
    pub fn of(event: &TraceEvent) -> Self {
        event
            .stream
            .map_or(Self::Thread(event.thread), |stream| Self::Stream { device: event.device, stream })
    }

    /// "Host" or "Device 1".
    pub fn owner(self) -> String {
        match self {
            Self::Thread(_) => "Host".into(),
            Self::Stream { device, .. } => format!("Device {device}"),
        }
    }
}

/// Its name within its [owner](Place::owner).
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Thread(thread) => write!(f, "Thread {thread}"),
            Self::Stream { stream: 0, .. } => f.write_str("Default stream"),
            Self::Stream { stream, .. } => write!(f, "Stream {stream}"),
        }
    }
}

/// A stream's work, or a thread's call or wait.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bar {
    pub start_ns: u64,
    pub end_ns: u64,
    /// Its index in the trace. One call may ask for much work, as a graph's launch does: this is then the first.
    pub event: usize,
    /// The `event` of the host's bar that asked for this one, or of this one itself.
    pub call: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Lane {
    pub place: Place,
    /// In the order of time, and no two overlap.
    pub bars: Vec<Bar>,
}

/// The threads come first, and then each device's streams.
pub fn lanes(trace: &[TraceEvent]) -> Vec<Lane> {
    let mut all = BTreeMap::<Place, Vec<Bar>>::new();
    for (index, event) in trace.iter().enumerate() {
        let work = Bar { start_ns: event.start_ns, end_ns: event.end_ns, event: index, call: index };
        let place = Place::of(event);
        let call = match place {
            Place::Thread(_) => index,
            Place::Stream { .. } => {
                add_call(all.entry(Place::Thread(event.thread)).or_default(), trace, index)
            }
        };
        all.entry(place).or_default().push(Bar { call, ..work });
    }
    all.into_iter().map(|(place, bars)| Lane { place, bars: separated(bars) }).collect()
}

/// Gives the event that stands for the call.
fn add_call(thread: &mut Vec<Bar>, trace: &[TraceEvent], index: usize) -> usize {
    let TraceEvent { issued_ns, returned_ns, .. } = trace[index];
    let is_same_call =
        |bar: &&mut Bar| trace[bar.event].issued_ns == issued_ns && trace[bar.event].kind != TraceKind::Wait;
    if let Some(bar) = thread.last_mut().filter(is_same_call) {
        bar.end_ns = bar.end_ns.max(returned_ns);
        return bar.event;
    }
    // A blocking copy first waits for its stream, and that wait has a bar of its own.
    let start_ns = thread.last().map_or(issued_ns, |last| last.end_ns.max(issued_ns));
    thread.push(Bar { start_ns, end_ns: returned_ns, event: index, call: index });
    index
}

/// A GPU's clock may let one kernel's end pass the next one's start.
fn separated(mut bars: Vec<Bar>) -> Vec<Bar> {
    if !bars.is_sorted_by_key(|bar| bar.start_ns) {
        bars.sort_by_key(|bar| bar.start_ns);
    }
    let mut next_start = u64::MAX;
    for bar in bars.iter_mut().rev() {
        bar.end_ns = bar.end_ns.clamp(bar.start_ns, next_start);
        next_start = bar.start_ns;
    }
    bars
}
