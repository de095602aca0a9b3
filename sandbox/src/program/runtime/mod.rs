//! The CUDA runtime, as the runner plays it for one program. Nothing that the program sends is trusted.

mod arena;
mod calls;
mod copy;
mod device;
mod error;
mod graph;
mod guard;
mod host;
mod kernels;
mod launch;
pub mod lines;
mod measured;
mod memory;
mod pins;
mod signal;
mod stream;
mod texture;
mod timeline;
mod transfer;
mod wire;
mod witness;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::net::UnixStream;

use serde::Deserialize;
use warpschool_api::{Finding, FindingKind, Setup, Severity, TraceEvent, TraceKind};
use warpschool_simulator::{Gpu, Limits};

use self::arena::Arena;
pub use self::calls::forwarding_code;
pub use self::device::properties_code;
use self::error::{Answer, Error};
use self::lines::{Lines, Site};
use self::timeline::{Moment, Timeline};
use self::wire::{Call, Wire};
use super::journal::{Record, Recorder};
use super::{Executable, Simulation};
use warpschool_api::cost::Machine;

/// What the runner needs to play the runtime.
#[derive(Deserialize)]
pub struct Job {
    pub executable: Executable,
    pub simulation: Simulation,
}

/// Answers a program's calls until it has gone.
pub fn serve(job: &Job, socket: UnixStream, shared_pages: File, records: Box<dyn Write>) -> io::Result<()> {
    let Simulation { ref setup, memory_bytes, warp_instructions, .. } = job.simulation;
    let (machine, devices) = (Machine::of_device(setup, 0), setup.devices.len());
    let mut runtime = Runtime {
        job,
        setup,
        wire: Wire::new(socket)?,
        recorder: Recorder::new(records),
        lines: Lines::new(&job.executable),
        // Each device's own limit is kept here. One more share is for pinned and managed memory.
        gpu: Gpu::new(Limits {
            memory_bytes: memory_bytes.saturating_mul(devices as u64 + 1),
            warp_instructions,
            ..Limits::default()
        }),
        arena: Arena::new(shared_pages),
        timeline: Timeline::new(setup),
        machine,
        devices: (0..devices).map(|_| device::Device::default()).collect(),
        threads: HashMap::new(),
        code: kernels::Code::default(),
        blocks: BTreeMap::new(),
        shared_blocks: BTreeSet::new(),
        pins: BTreeMap::new(),
        objects: HashMap::new(),
        objects_made: 0,
        guards: Vec::new(),
        captures: Vec::new(),
        unprinted: Vec::new(),
        caller: Caller::default(),
        previous_call: String::new(),
        is_in_host_function: false,
        witness: job.simulation.is_witnessed.then(witness::Witness::default),
    };
    runtime.load_modules();
    runtime.answer_calls();
    Ok(())
}

struct Runtime<'a> {
    job: &'a Job,
    setup: &'a Setup,
    /// Any of the devices, which differ only in their speed.
    machine: Machine,
    wire: Wire,
    recorder: Recorder,
    lines: Lines<'a>,
    /// All devices share one, as they share one address space.
    gpu: Gpu,
    arena: Arena,
    timeline: Timeline,
    devices: Vec<device::Device>,
    threads: HashMap<u64, Thread>,
    code: kernels::Code,
    /// By address, the freed ones too.
    blocks: BTreeMap<u64, memory::Block>,
    /// The addresses of the live blocks that the host has too.
    shared_blocks: BTreeSet<u64>,
    pins: BTreeMap<u64, pins::Pin>,
    objects: HashMap<u64, Object>,
    objects_made: u64,
    guards: Vec<guard::Guard>,
    captures: Vec<graph::Capture>,
    unprinted: Vec<launch::Printout>,
    caller: Caller,
    previous_call: String,
    is_in_host_function: bool,
    witness: Option<witness::Witness>,
}

/// The call that is being answered.
#[derive(Clone, Default)]
struct Caller {
    thread: u64,
    name: String,
    site: Site,
    frames: Vec<u64>,
    issued_ns: u64,
}

#[derive(Default)]
struct Thread {
    device: usize,
    last_error: Option<Error>,
    /// The handle of its own default stream on each device.
    streams: HashMap<usize, u64>,
}

/// What a handle stands for.
enum Object {
    Stream(usize),
    Event(stream::Event),
    Array(texture::Array),
    Graph(graph::Graph),
}

impl Runtime<'_> {
    fn answer_calls(&mut self) {
        while let Some(Call { thread, time_ns, name, words, frames }) = self.wire.next_call() {
            let Some(entry) = calls::find(&name) else { return self.wire.end_program() };
            if self.job.executable.is_exercise && !self.is_in_host_function {
                self.timeline.resume(thread, time_ns);
            }
            let issued_ns = self.timeline.host.ns;
            let caller =
                Caller { thread, name, site: self.lines.site(&frames), frames: frames.into(), issued_ns };
            self.previous_call = std::mem::replace(&mut self.caller, caller).name;
            let answer = self.admit(entry.kind).and_then(|()| (entry.handler)(self, words));
            if entry.kind != calls::Kind::Internal && answer.is_err_and(|error| error != Error::NotReady) {
                self.thread().last_error = answer.err();
            }
            self.lift_guards(&self.timeline.host.clone());
            self.recorder.flush();
            self.wire.reply(answer.err().map_or(0, |error| error as u32), self.timeline.host.ns - issued_ns);
        }
    }

    fn admit(&mut self, kind: calls::Kind) -> Answer {
        match kind {
            calls::Kind::Internal => Ok(()),
            _ if self.is_in_host_function => Err(Error::NotPermitted),
            calls::Kind::Query => Ok(()),
            calls::Kind::Work => self.sticky_error(self.device()),
        }
    }

    fn thread(&mut self) -> &mut Thread {
        self.threads.entry(self.caller.thread).or_default()
    }

    /// The calling thread's current device.
    fn device(&self) -> usize {
        self.threads.get(&self.caller.thread).map_or(0, |thread| thread.device)
    }

    fn spend(&mut self, nanoseconds: u64) {
        self.timeline.host.ns = self.timeline.host.ns.saturating_add(nanoseconds);
    }

    /// Makes the host wait. It then learns of any fault, and prints what the kernels printed.
    fn wait_until(&mut self, end: &Moment, device: usize) -> Answer {
        let start = self.timeline.host.ns;
        self.timeline.host.join(end);
        if end.ns > start {
            self.trace(TraceEvent {
                device: device as u32,
                ..self.event(TraceKind::Wait, None, (start, end.ns))
            });
        }
        self.print_until(self.timeline.host.ns);
        self.sticky_error(device)
    }

    fn event(&self, kind: TraceKind, stream: Option<usize>, (start_ns, end_ns): (u64, u64)) -> TraceEvent {
        let Caller { thread, name, site, issued_ns, .. } = self.caller.clone();
        let stream = stream.map(|index| &self.timeline.streams[index]);
        TraceEvent {
            kind,
            name,
            thread: thread as u32,
            device: stream.map_or(0, |stream| stream.device as u32),
            stream: stream.map(|stream| stream.number),
            issued_ns,
            returned_ns: self.timeline.host.ns,
            start_ns,
            end_ns,
            bytes: 0,
            launch: None,
            file: site.file,
            line: site.line,
        }
    }

    fn trace(&mut self, event: TraceEvent) {
        self.recorder.record(&Record::Trace(event));
    }

    /// Stores a new handle. Like CUDA's, it is an address that the program cannot use.
    fn add_object(&mut self, object: Object) -> u64 {
        self.objects_made += 1;
        let handle = 0x6000_0000_0000 + self.objects_made * 16;
        self.objects.insert(handle, object);
        handle
    }

    /// Reports a finding at the line of the current call.
    fn report(&mut self, finding: Finding) {
        let Site { file, line } = self.caller.site.clone();
        self.recorder.record(&Record::Finding(Finding { file, line, ..finding }));
    }

    fn warn_at(&mut self, site: &Site, finding: Finding) {
        let Site { file, line } = site.clone();
        self.recorder.record(&Record::Finding(Finding {
            file,
            line,
            severity: Severity::Warning,
            ..finding
        }));
    }

    /// Reports why the current call fails, since programs seldom look at the error.
    fn refuse<T>(&mut self, error: Error, kind: FindingKind, message: String, advice: &str) -> Answer<T> {
        self.report(Finding::error(kind, message).with_advice(advice));
        Err(error)
    }

    /// Ends the program at something that cannot be simulated, so that it gives no wrong answer.
    fn unsupported<T>(&mut self, what: &str) -> Answer<T> {
        self.report(super::unsupported(what));
        self.halt();
        Err(Error::NotSupported)
    }

    fn halt(&mut self) {
        self.recorder.record(&Record::Halted);
        self.recorder.flush();
        self.print_until(u64::MAX);
        self.wire.end_program();
    }
}

/// "1 byte", "4096 bytes".
fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
