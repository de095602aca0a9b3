//! When work happens and what it is ordered after: virtual time and vector clocks, for the host and each stream.
//!
//! Work is simulated as soon as it is asked for. That is one of the orders that streams allow, since an event
//! is recorded before anything waits for it. The times and clocks kept here tell all the other orders.

use std::collections::HashMap;

use warpschool_api::Setup;
use warpschool_api::cost::Machine;
use warpschool_simulator::Turn;

/// A time, and how many operations of each stream are known to lie before it.
#[derive(Debug, Clone, Default)]
pub struct Moment {
    clock: Vec<u64>,
    pub ns: u64,
}

impl Moment {
    pub fn join(&mut self, other: &Self) {
        self.ns = self.ns.max(other.ns);
        self.clock.resize(self.clock.len().max(other.clock.len()), 0);
        for (own, &theirs) in self.clock.iter_mut().zip(&other.clock) {
            *own = theirs.max(*own);
        }
    }

    pub fn is_after(&self, turn: &Turn) -> bool {
        self.count(turn.stream) >= turn.clock[turn.stream]
    }

    fn count(&self, stream: usize) -> u64 {
        self.clock.get(stream).copied().unwrap_or(0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StreamKind {
    /// A device's default stream, which waits for its blocking streams as they wait for it.
    Legacy,
    Blocking,
    NonBlocking,
}

pub struct Stream {
    pub device: usize,
    pub kind: StreamKind,
    /// What the trace calls it.
    pub number: u32,
    pub priority: i32,
    pub is_destroyed: bool,
    /// When its last operation ends.
    pub at: Moment,
}

/// What an operation needs to itself.
#[derive(Debug, Clone, Copy)]
pub enum Engine {
    Multiprocessors(u32),
    Upload,
    Download,
    /// The link from one node to another. It is free again while a message is still on its way.
    Network {
        nodes: [u32; 2],
        latency_ns: u64,
    },
    None,
}

/// When each part of a device is next free.
#[derive(Clone)]
struct Engines {
    multiprocessors: Vec<u64>,
    copiers: Vec<u64>,
    /// When the last kernel of each queue starts. There are none where each stream has its own.
    queues: Vec<u64>,
}

/// A stream is its index. The first ones are the devices' default streams.
pub struct Timeline {
    /// Of the calling thread. Unless it is [resumed](Self::resume), all threads are one.
    pub host: Moment,
    thread: u64,
    /// Where the last call began. What a thread has waited for by then, all have.
    present: Moment,
    /// The ends of the calls that other threads are still in.
    pending: HashMap<u64, Moment>,
    cores: Vec<u64>,
    network: HashMap<[u32; 2], u64>,
    pub streams: Vec<Stream>,
    engines: Vec<Engines>,
    streams_made: u32,
}

impl Timeline {
    pub const MAX_STREAMS: usize = 1024;

    pub fn new(setup: &Setup) -> Self {
        let (machine, devices) = (Machine::of_device(setup, 0), setup.devices.len());
        let engines = Engines {
            multiprocessors: vec![0; machine.multiprocessors as usize],
            copiers: vec![0; machine.copy_engines as usize],
            queues: vec![0; setup.queues.unwrap_or(0) as usize],
        };
        let legacy = |device| Stream {
            device,
            kind: StreamKind::Legacy,
            number: 0,
            priority: 0,
            is_destroyed: false,
            at: Moment::default(),
        };
        let streams = (0..devices).map(legacy).collect();
        Self {
            host: Moment::default(),
            thread: 0,
            present: Moment::default(),
            pending: HashMap::new(),
            cores: vec![0; setup.cores as usize],
            network: HashMap::new(),
            streams,
            engines: vec![engines; devices],
            streams_made: 0,
        }
    }

    /// Turns to a thread with a clock of its own. Calls come in the order of time, so whatever a program says of
    /// its clocks, a call begins neither before the last one began nor before its thread's last one ended.
    pub fn resume(&mut self, thread: u64, ns: u64) {
        self.pending.insert(std::mem::replace(&mut self.thread, thread), std::mem::take(&mut self.host));
        let now = self.present.ns.max(ns).max(self.pending.get(&thread).map_or(0, |own| own.ns));
        self.present.ns = now;
        self.pending.extract_if(|_, end| end.ns <= now).for_each(|(_, end)| self.present.join(&end));
        self.host = self.present.clone();
    }

    /// Gives the calling thread the core that is free first, and returns the start and end of its work there.
    pub fn compute(&mut self, nanoseconds: u64) -> (u64, u64) {
        self.cores.sort_unstable();
        let start = self.host.ns.max(self.cores[0]);
        self.host.ns = start.saturating_add(nanoseconds);
        self.cores[0] = self.host.ns;
        (start, self.host.ns)
    }

    pub fn add_stream(&mut self, device: usize, kind: StreamKind, priority: i32) -> Option<usize> {
        // The place of a stream that the host has seen to its end is free, which keeps the clocks short.
        let is_over = |(index, stream): (usize, &Stream)| {
            stream.is_destroyed && self.host.count(index) >= stream.at.count(index)
        };
        let index = self.streams.iter().enumerate().position(is_over).unwrap_or(self.streams.len());
        if index == Self::MAX_STREAMS {
            return None;
        }
        self.streams_made += 1;
        let (number, at) = (self.streams_made, self.host.clone());
        let stream = Stream { device, kind, number, priority, is_destroyed: false, at };
        match self.streams.get_mut(index) {
            Some(old) => *old = stream,
            None => self.streams.push(stream),
        }
        Some(index)
    }

    /// When all that a stream's next operation would wait for has ended.
    pub fn end_of_stream(&self, index: usize) -> Moment {
        let Stream { device, kind, .. } = self.streams[index];
        self.end_of(|other_index, other| {
            other_index == index
                || other.device == device
                    && matches!(
                        (kind, other.kind),
                        (StreamKind::Legacy, StreamKind::Blocking)
                            | (StreamKind::Blocking, StreamKind::Legacy)
                    )
        })
    }

    pub fn end_of_device(&self, device: usize) -> Moment {
        self.end_of(|_, stream| stream.device == device)
    }

    fn end_of(&self, counts: impl Fn(usize, &Stream) -> bool) -> Moment {
        let mut end = self.host.clone();
        for (_, stream) in self.streams.iter().enumerate().filter(|&(index, stream)| counts(index, stream)) {
            end.join(&stream.at);
        }
        end
    }

    /// Puts the stream's next operation after all that it must follow.
    pub fn begin(&mut self, stream: usize) -> Turn {
        let mut at = self.end_of_stream(stream);
        at.clock.resize(at.clock.len().max(stream + 1), 0);
        at.clock[stream] += 1;
        let turn = Turn { stream, clock: at.clock.clone() };
        self.streams[stream].at = at;
        turn
    }

    /// Gives the operation just begun its start and end. Each engine serves in the order of asking.
    pub fn finish(&mut self, stream: usize, engine: Engine, nanoseconds: u64) -> (u64, u64) {
        let Stream { device, number, at, .. } = &mut self.streams[stream];
        let Engines { multiprocessors, copiers, queues } = &mut self.engines[*device];
        let last_copier = copiers.len() - 1;
        let (mut queue, mut underway_ns) = (None, 0);
        let taken = match engine {
            Engine::Multiprocessors(count) => {
                // A kernel cannot pass the one before it in its queue, whichever stream that is in.
                queue = (*number as usize).checked_rem(queues.len()).map(|index| &mut queues[index]);
                at.ns = at.ns.max(queue.as_deref().copied().unwrap_or(0));
                // Of those that are free in time, take the ones that became free last.
                multiprocessors.sort_unstable();
                let count = multiprocessors.len().min(count as usize);
                let end = multiprocessors.partition_point(|&free| free <= at.ns).max(count);
                &mut multiprocessors[end - count..end]
            }
            Engine::Upload => &mut copiers[..1],
            Engine::Download => &mut copiers[last_copier..],
            Engine::Network { nodes, latency_ns } => {
                underway_ns = latency_ns;
                std::slice::from_mut(self.network.entry(nodes).or_default())
            }
            Engine::None => &mut [],
        };
        let start = taken.iter().fold(at.ns, |start, &free| start.max(free));
        at.ns = start.saturating_add(nanoseconds);
        taken.fill(at.ns - underway_ns);
        if let Some(queue) = queue {
            *queue = start;
        }
        (start, at.ns)
    }
}

#[cfg(test)]
mod tests {
    use warpschool_api::Preset;

    use super::*;

    fn with_streams(preset: Preset, kinds: &[StreamKind]) -> Timeline {
        let mut timeline = Timeline::new(&Setup::new(preset, 1));
        for &kind in kinds {
            timeline.add_stream(0, kind, 0);
        }
        timeline
    }

    fn work(timeline: &mut Timeline, stream: usize, engine: Engine, nanoseconds: u64) -> Turn {
        let turn = timeline.begin(stream);
        timeline.finish(stream, engine, nanoseconds);
        turn
    }

    fn pipeline_ns(preset: Preset) -> u64 {
        let mut timeline = with_streams(preset, &[StreamKind::Blocking; 4]);
        for stream in 1..=4 {
            for (engine, ns) in
                [(Engine::Upload, 30), (Engine::Multiprocessors(999), 50), (Engine::Download, 20)]
            {
                work(&mut timeline, stream, engine, ns);
            }
        }
        timeline.end_of_device(0).ns
    }

    #[test]
    fn two_copy_engines_make_a_pipeline_as_fast_as_its_slowest_stage() {
        assert_eq!(pipeline_ns(Preset::DataCentre), 30 + 50 + 20 + 3 * 50);
    }

    #[test]
    fn one_copy_engine_gives_that_order_no_overlap() {
        assert_eq!(pipeline_ns(Preset::Laptop), 4 * (30 + 50 + 20));
    }

    #[test]
    fn small_kernels_run_side_by_side() {
        let mut timeline = with_streams(Preset::Laptop, &[StreamKind::Blocking; 3]);
        for stream in 1..=3 {
            work(&mut timeline, stream, Engine::Multiprocessors(10), 100);
        }
        assert_eq!([1, 2, 3].map(|stream| timeline.streams[stream].at.ns), [100, 100, 200]);
    }

    #[test]
    fn the_default_stream_orders_only_blocking_streams() {
        use StreamKind::{Blocking, NonBlocking};
        let mut timeline = with_streams(Preset::Laptop, &[Blocking, NonBlocking, Blocking]);
        let [blocking, free] = [1, 2].map(|stream| work(&mut timeline, stream, Engine::None, 1));
        assert!(!timeline.end_of_stream(3).is_after(&blocking));
        let default = work(&mut timeline, 0, Engine::None, 1);
        assert!(timeline.end_of_stream(3).is_after(&blocking));
        assert!(!timeline.end_of_stream(3).is_after(&free));
        assert!(!timeline.end_of_stream(2).is_after(&default));
    }

    #[test]
    fn a_destroyed_stream_keeps_its_place_until_the_host_has_waited_for_it() {
        let mut timeline = with_streams(Preset::Laptop, &[StreamKind::Blocking]);
        let old = work(&mut timeline, 1, Engine::None, 1);
        timeline.streams[1].is_destroyed = true;
        assert_eq!(timeline.add_stream(0, StreamKind::Blocking, 0), Some(2));
        timeline.host = timeline.end_of_device(0);
        assert_eq!(timeline.add_stream(0, StreamKind::Blocking, 0), Some(1));
        assert!(timeline.begin(1).clock[1] > old.clock[1]);
    }
}
