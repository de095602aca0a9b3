//! Kernel launches, and what they print.

use std::collections::BTreeMap;
use std::rc::Rc;

use warpschool_api::{Finding, FindingKind, LaunchReport, TraceEvent, TraceKind};
use warpschool_simulator::{Argument, Launch, Outcome, Turn};

use super::error::{Answer, Error, require};
use super::graph::Work;
use super::guard::changes;
use super::kernels::Function;
use super::lines::Site;
use super::memory::Kind;
use super::pins::Pin;
use super::timeline::Engine;
use super::wire::Words;
use super::{Runtime, counted};
use crate::program::journal::Record;
use warpschool_api::cost::{LAUNCH_CALL_NS, MAX_BLOCK_THREADS, Machine};

const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
const AXES: [char; 3] = ['x', 'y', 'z'];

#[derive(Clone, Copy)]
struct Shape {
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: u64,
    is_cooperative: bool,
}

impl Shape {
    fn new(sizes: &[u64], shared_bytes: u64, is_cooperative: bool) -> Self {
        let three = |from: usize| [0, 1, 2].map(|axis| sizes[from + axis] as u32);
        Self { grid: three(0), block: three(3), shared_bytes, is_cooperative }
    }
}

fn product(sizes: [u32; 3]) -> u64 {
    sizes.into_iter().fold(1, |all, size| all.saturating_mul(size.into()))
}

pub struct KernelCall {
    function: Rc<Function>,
    shape: Shape,
    pub(super) arguments: Vec<Vec<u8>>,
}

impl KernelCall {
    /// All that could be a pointer, also within a structure.
    fn words(&self) -> impl Iterator<Item = u64> {
        self.arguments
            .iter()
            .flat_map(|argument| argument.as_chunks().0)
            .map(|&word| u64::from_le_bytes(word))
    }
}

/// What a kernel printed, which comes out when the host next waits.
pub struct Printout {
    text: String,
    end_ns: u64,
    site: Site,
}

impl Runtime<'_> {
    pub(super) fn launch(&mut self, words: Words) -> Answer {
        self.launch_plainly(words, false)
    }

    pub(super) fn launch_cooperative(&mut self, words: Words) -> Answer {
        self.launch_plainly(words, true)
    }

    fn launch_plainly(&mut self, words: Words, is_cooperative: bool) -> Answer {
        let [stub, _, _, _, _, _, _, arguments, shared_bytes, stream, ..] = words;
        self.ask_for_kernel(stub, Shape::new(&words[1..], shared_bytes, is_cooperative), arguments, stream)
    }

    pub(super) fn launch_configured(&mut self, words: Words) -> Answer {
        let [_, _, _, _, _, _, shared_bytes, stream, is_cooperative, has_clusters, stub, arguments, ..] =
            words;
        if has_clusters != 0 {
            return self.unsupported("A thread block cluster");
        }
        self.ask_for_kernel(stub, Shape::new(&words, shared_bytes, is_cooperative != 0), arguments, stream)
    }

    fn ask_for_kernel(&mut self, stub: u64, shape: Shape, arguments: u64, stream: u64) -> Answer {
        let Ok(function) = self.function(stub) else {
            let message = "What is launched here is no `__global__` function, so nothing runs.".into();
            return self.refuse(
                Error::InvalidResourceHandle,
                FindingKind::InvalidLaunch,
                message,
                "Pass a kernel.",
            );
        };
        let stream = self.stream(stream)?;
        if let Some((error, problem, advice)) = self.objection(stub, &function, shape, stream) {
            let message =
                format!("`{}` is launched {problem}. The kernel does not run.", function.kernel.name);
            return self.refuse(error, FindingKind::InvalidLaunch, message, advice);
        }
        let params = &function.kernel.params;
        require(arguments != 0 || params.is_empty())?;
        let pointers = self.load(&[(arguments, 8 * params.len())])?.remove(0);
        let pointers = pointers.as_chunks().0.iter().map(|&pointer| u64::from_le_bytes(pointer));
        let pieces: Vec<_> =
            pointers.zip(params).map(|(pointer, param)| (pointer, param.bytes as usize)).collect();
        let mut arguments = self.load(&pieces)?;
        for word in
            arguments.iter_mut().filter_map(|argument| <&mut [u8; 8]>::try_from(&mut argument[..]).ok())
        {
            *word = self.alias_of(u64::from_le_bytes(*word)).map_or(*word, u64::to_le_bytes);
        }
        self.spend(LAUNCH_CALL_NS);
        self.submit(stream, Work::Kernel(KernelCall { function, shape, arguments }))
    }

    /// Why CUDA would refuse this launch, and the mend.
    fn objection(
        &self,
        stub: u64,
        function: &Function,
        shape: Shape,
        stream: usize,
    ) -> Option<(Error, String, &'static str)> {
        let invalid = |problem, advice| Some((Error::InvalidValue, problem, advice));
        let (blocks, threads) = (product(shape.grid), product(shape.block));
        let too_long = |sizes: [u32; 3], most: [u32; 3]| (0..3).find(|&axis| sizes[axis] > most[axis]);
        let allowed_bytes = self.max_dynamic_shared_bytes(stub, function);
        if blocks == 0 || threads == 0 {
            let advice = "Round a block count up, as in `(n + threads - 1) / threads`, and launch nothing for no work.";
            return invalid(
                format!("with no {}", if blocks == 0 { "blocks" } else { "threads in a block" }),
                advice,
            );
        }
        if threads > MAX_BLOCK_THREADS.into() {
            let problem = format!("with {threads} threads in a block, and the limit is {MAX_BLOCK_THREADS}");
            return invalid(
                problem,
                "Use smaller blocks and more of them. The order is `<<<blocks, threads>>>`.",
            );
        }
        for (noun, sizes, most) in [("block", shape.block, MAX_BLOCK), ("grid", shape.grid, MAX_GRID)] {
            if let Some(axis) = too_long(sizes, most) {
                let (size, most, axis) = (sizes[axis], most[axis], AXES[axis]);
                let problem = format!("with a {noun} of {size} along {axis}, and the limit is {most}");
                return invalid(problem, "Put the longest side along x, or let each thread do more.");
            }
        }
        if let Some(bound) = function.kernel.max_threads.filter(|&bound| threads > bound.into()) {
            let problem =
                format!("with {threads} threads in a block, and its `__launch_bounds__` allow {bound}");
            return invalid(problem, "Use smaller blocks, or raise the bound.");
        }
        if shape.shared_bytes > allowed_bytes.into() {
            let asked = counted(shape.shared_bytes, "byte");
            let problem = format!("with {asked} of dynamic shared memory, and its limit is {allowed_bytes}");
            let advice = "Use less, or raise the limit with `cudaFuncSetAttribute` and \
                `cudaFuncAttributeMaxDynamicSharedMemorySize`.";
            return invalid(problem, advice);
        }
        if threads > function.max_threads().into() {
            let (registers, most) = (function.resources.registers, function.max_threads());
            let problem = format!(
                "with {threads} threads in a block, but at {registers} registers each only {most} fit"
            );
            return Some((
                Error::LaunchOutOfResources,
                problem,
                "Use smaller blocks, or add `__launch_bounds__`.",
            ));
        }
        let resident = self.occupancy(function, threads as u32, shape.shared_bytes).resident_blocks;
        let room = resident * self.machine.multiprocessors;
        if shape.is_cooperative && blocks > room.into() {
            let problem =
                format!("as a cooperative grid of {blocks} blocks, but only {room} can run at once");
            let advice =
                "Size the grid with `cudaOccupancyMaxActiveBlocksPerMultiprocessor`, and loop over the rest.";
            return Some((Error::CooperativeLaunchTooLarge, problem, advice));
        }
        let (owner, current) = (self.timeline.streams[stream].device, self.device());
        (owner != current).then(|| {
            let problem = format!("on device {current}, in a stream that belongs to device {owner}");
            (Error::InvalidResourceHandle, problem, "Call `cudaSetDevice` for the stream's device first.")
        })
    }

    pub(super) fn perform_kernel(&mut self, stream: usize, call: &KernelCall) -> Answer {
        let turn = self.timeline.begin(stream);
        let device = self.timeline.streams[stream].device;
        if self.devices[device].fault.is_some() {
            return Ok(());
        }
        if self.reaches_foreign_memory(call, device) {
            self.devices[device].fault =
                Some((Error::IllegalAddress, self.timeline.streams[stream].at.ns + 1));
            return Ok(());
        }
        let Outcome { mut report, findings, printed, stopped_by, children } =
            self.simulate(call, device, &turn)?;
        let occupancy =
            self.occupancy(&call.function, product(call.shape.block) as u32, call.shape.shared_bytes);
        report.occupancy = Some(occupancy);

        let footprint = self.footprint(call);
        let machine = Machine::of_device(self.setup, device);
        let time = |launch: &LaunchReport| machine.kernel_ns(launch, occupancy.resident_blocks, footprint);
        let launches = || children.iter().chain([&report]);
        let moved = launches().map(|launch| launch.counters.global_bytes_moved()).sum();
        let nanoseconds = launches().map(time).fold(self.remote_ns(call, device, moved), u64::saturating_add);
        let blocks = product(call.shape.grid).min(u32::MAX.into()) as u32;
        let (start_ns, end_ns) = self.timeline.finish(stream, Engine::Multiprocessors(blocks), nanoseconds);
        let event = self.event(TraceKind::Kernel, Some(stream), (start_ns, end_ns));
        let launch = self.recorder.record_launch(report);
        self.trace(TraceEvent { name: call.function.kernel.name.clone(), launch, ..event });
        children.into_iter().for_each(|child| _ = self.recorder.record_launch(child));

        let site = self.caller.site.clone();
        if !printed.is_empty() {
            self.unprinted.push(Printout { text: printed, end_ns, site });
        }
        for finding in findings {
            match finding.line {
                Some(_) => self.recorder.record(&Record::Finding(finding)),
                None => self.report(finding),
            }
        }
        match stopped_by {
            Some(FindingKind::EndlessLoop | FindingKind::Unsupported) => self.halt(),
            Some(kind) => self.devices[device].fault = Some((Error::of_fault(kind), end_ns)),
            None => {}
        }
        Ok(())
    }

    /// The size of the allocations that the arguments point into or, with none, of all.
    fn footprint(&self, call: &KernelCall) -> u64 {
        let blocks = call.words().filter_map(|word| self.live_block(word));
        let sizes: BTreeMap<_, _> = blocks.map(|block| (block.range.start, block.bytes())).collect();
        if sizes.is_empty() { self.gpu.used_bytes() } else { sizes.values().sum() }
    }

    /// What it costs to use memory beyond a declared link in place, which would otherwise get round the link.
    fn remote_ns(&self, call: &KernelCall, device: usize, moved_bytes: u64) -> u64 {
        let beyond_link = |word| {
            if let Some(pin) = self.pin_at(self.behind_alias(word)) {
                return Some((&pin.range, self.setup.host_link?));
            }
            let block = self.live_block(word)?;
            let link = match block.device {
                _ if block.kind.is_on_host_too() => self.setup.host_link,
                owner if owner == device => None,
                owner if self.setup.share_a_node(owner, device) => self.setup.device_link,
                _ => self.setup.node_link,
            };
            Some((&block.range, link?))
        };
        let costs = call.words().filter_map(beyond_link);
        let costs =
            costs.map(|(range, link)| (range.start, link.copy_ns(moved_bytes.min(range.end - range.start))));
        costs.collect::<BTreeMap<_, _>>().into_values().fold(0, u64::saturating_add)
    }

    fn simulate(&mut self, call: &KernelCall, device: usize, turn: &Turn) -> Answer<Outcome> {
        let program = self.program(call.function.module, device)?;
        let mirrored = self.fill_aliases()?;
        let snapshots = self.snapshots(call.words());
        let arguments: Vec<_> = call.arguments.iter().cloned().map(Argument::Bytes).collect();
        self.recorder.record(&Record::Simulating(true));
        self.recorder.flush();
        self.witness_before(call);
        let outcome = self.gpu.launch(&Launch {
            program,
            kernel: &call.function.kernel.symbol,
            grid: call.shape.grid,
            block: call.shape.block,
            dynamic_shared_bytes: call.shape.shared_bytes as u32,
            arguments: &arguments,
            turn: Some(turn),
        });
        self.witness_after();
        self.recorder.record(&Record::Simulating(false));
        self.guard_changes(snapshots, &call.function.kernel.name, turn);
        for (host, alias, before) in mirrored {
            let mut after = vec![0; before.len()];
            require(self.gpu.read(alias, &mut after).is_ok())?;
            for run in changes(&before, &after) {
                self.wire.write(host + run.start as u64, &after[run]);
            }
        }
        Ok(outcome)
    }

    /// Copies registered memory to its aliases. Returns each one's host address, alias and contents.
    fn fill_aliases(&mut self) -> Answer<Vec<(u64, u64, Vec<u8>)>> {
        let pins: Vec<_> =
            self.pins.values().filter_map(|Pin { range, alias }| Some((range.clone(), (*alias)?))).collect();
        let fill = |(range, alias): (std::ops::Range<u64>, u64)| {
            let contents = self.load(&[(range.start, (range.end - range.start) as usize)])?.remove(0);
            require(self.gpu.write(alias, &contents).is_ok())?;
            Ok((range.start, alias, contents))
        };
        pins.into_iter().map(fill).collect()
    }

    /// Reports an argument that points into a device that is no peer of this one.
    fn reaches_foreign_memory(&mut self, call: &KernelCall, device: usize) -> bool {
        let pointers = call
            .arguments
            .iter()
            .filter_map(|argument| Some(u64::from_le_bytes(argument[..].try_into().ok()?)));
        let foreign = pointers.filter_map(|pointer| self.live_block(pointer)).find(|block| {
            block.kind == Kind::Device
                && block.device != device
                && !self.devices[device].peers.contains(&block.device)
        });
        let Some(block) = foreign else { return false };
        let (name, memory, owner) =
            (&call.function.kernel.name, block.describe(&self.caller.site), block.device);
        let message =
            format!("`{name}` runs on device {device}, but is given {memory}, which is on device {owner}.");
        let advice =
            "Call `cudaSetDevice` before the launch, or allow this with `cudaDeviceEnablePeerAccess`.";
        self.report(Finding::error(FindingKind::InvalidPointer, message).with_advice(advice));
        true
    }

    /// Prints for the kernels that have ended by then.
    pub(super) fn print_until(&mut self, ns: u64) {
        for printout in self.unprinted.extract_if(.., |printout| printout.end_ns <= ns) {
            self.wire.print(&printout.text);
        }
    }

    pub(super) fn exit(&mut self, _: Words) -> Answer {
        self.print_until(self.timeline.host.ns);
        for Printout { site, .. } in std::mem::take(&mut self.unprinted) {
            let message =
                "The program ends without waiting for this kernel, so what the kernel prints is lost.";
            let advice = "Call `cudaDeviceSynchronize()` before `main` returns.";
            self.warn_at(&site, Finding::error(FindingKind::Race, message).with_advice(advice));
        }
        // After a fault `cudaFree` fails, through no fault of its own.
        if self.devices.iter().all(|device| device.fault.is_none()) {
            self.report_leaks();
        }
        Ok(())
    }
}
