//! Copies and memsets: checking them, doing them, and pricing them.

use std::ops::Range;

use warpschool_api::{Finding, FindingKind, TraceEvent, TraceKind};
use warpschool_simulator::{Turn, is_device_address};

use super::error::{Answer, Error, require};
use super::graph::Work;
use super::memory::{Kind, Place};
use super::timeline::Engine;
use super::transfer::{Extent, Region, Source, Transfer};
use super::wire::{Wire, Words};
use super::{Runtime, counted};
use crate::program::journal::Record;
use warpschool_api::cost::{COPY_CALL_NS, Machine, Route};

/// Values of `cudaMemcpyKind`.
const TO_DEVICE: u64 = 1;
const TO_HOST: u64 = 2;
const WITHIN_DEVICES: u64 = 3;
const INFERRED: u64 = 4;
const DIRECTIONS: [&str; 4] = ["HostToHost", "HostToDevice", "DeviceToHost", "DeviceToDevice"];

const SIZE_ADVICE: &str =
    "Compare this size with the allocation's. Both count bytes: elements times `sizeof`.";
const PIECE_BYTES: u64 = 128 << 10;

impl Runtime<'_> {
    pub(super) fn memcpy(&mut self, [to, from, bytes, direction, stream, ..]: Words) -> Answer {
        self.copy(Region::flat(to), Region::flat(from), [bytes, 1, 1], direction, stream)
    }

    pub(super) fn memcpy_peer(
        &mut self,
        [to, to_device, from, from_device, bytes, stream, ..]: Words,
    ) -> Answer {
        let devices = [self.device_numbered(to_device)?, self.device_numbered(from_device)?];
        // The blocking form takes its turn on both devices.
        let others: Vec<_> = devices.into_iter().filter(|_| !self.is_async()).collect();
        let own = self.stream(stream)?;
        for &device in &others {
            let end = self.timeline.end_of_stream(device);
            self.timeline.streams[own].at.join(&end);
        }
        self.copy(Region::flat(to), Region::flat(from), [bytes, 1, 1], WITHIN_DEVICES, stream)?;
        let end = self.timeline.streams[own].at.clone();
        others.into_iter().for_each(|device| self.timeline.streams[device].at.join(&end));
        Ok(())
    }

    pub(super) fn memcpy_2d(&mut self, words: Words) -> Answer {
        let [to, to_pitch, from, from_pitch, width, height, direction, stream, ..] = words;
        let (to, from) = (Region::pitched(to, to_pitch), Region::pitched(from, from_pitch));
        self.copy(to, from, [width, height, 1], direction, stream)
    }

    pub(super) fn memcpy_to_symbol(
        &mut self,
        [symbol, from, bytes, offset, direction, stream, ..]: Words,
    ) -> Answer {
        let to = self.symbol_region(symbol, offset, direction, TO_DEVICE)?;
        self.copy(to, Region::flat(from), [bytes, 1, 1], direction, stream)
    }

    pub(super) fn memcpy_from_symbol(
        &mut self,
        [to, symbol, bytes, offset, direction, stream, ..]: Words,
    ) -> Answer {
        let from = self.symbol_region(symbol, offset, direction, TO_HOST)?;
        self.copy(Region::flat(to), from, [bytes, 1, 1], direction, stream)
    }

    fn symbol_region(&mut self, symbol: u64, offset: u64, direction: u64, usual: u64) -> Answer<Region> {
        let variable = self.variable(symbol)?;
        if ![usual, WITHIN_DEVICES, INFERRED].contains(&direction) {
            let message =
                format!("`{}` cannot copy in this direction, so nothing is copied.", self.caller.name);
            let advice = format!("Use `cudaMemcpy{}`.", DIRECTIONS[usual as usize]);
            return self.refuse(Error::InvalidMemcpyDirection, FindingKind::InvalidCopy, message, &advice);
        }
        Ok(Region::flat(variable.start.saturating_add(offset)))
    }

    pub(super) fn memset(&mut self, [address, value, bytes, stream, ..]: Words) -> Answer {
        self.fill(Region::flat(address), value, [bytes, 1, 1], stream)
    }

    pub(super) fn memset_2d(&mut self, [address, pitch, value, width, height, stream, ..]: Words) -> Answer {
        self.fill(Region::pitched(address, pitch), value, [width, height, 1], stream)
    }

    pub(super) fn memset_3d(
        &mut self,
        [address, pitch, rows, value, width, height, depth, stream, ..]: Words,
    ) -> Answer {
        self.fill(Region { address, pitch, rows }, value, [width, height, depth], stream)
    }

    fn is_async(&self) -> bool {
        self.caller.name.ends_with("Async")
    }

    pub(super) fn copy(
        &mut self,
        to: Region,
        from: Region,
        extent: Extent,
        direction: u64,
        stream: u64,
    ) -> Answer {
        if direction > INFERRED {
            let message =
                format!("`{}` is given no valid direction, so nothing is copied.", self.caller.name);
            let advice = "The order of the arguments is destination, source, bytes, direction.";
            return self.refuse(Error::InvalidMemcpyDirection, FindingKind::InvalidCopy, message, advice);
        }
        self.ask_for(Transfer { to, source: Source::Memory(from), extent }, direction, stream)
    }

    fn fill(&mut self, to: Region, value: u64, extent: Extent, stream: u64) -> Answer {
        self.ask_for(Transfer { to, source: Source::Byte(value as u8), extent }, TO_DEVICE, stream)
    }

    fn ask_for(&mut self, mut transfer: Transfer, direction: u64, stream: u64) -> Answer {
        let stream = self.stream(stream)?;
        if transfer.bytes() == 0 {
            return Ok(());
        }
        let is_copy = matches!(transfer.source, Source::Memory(_));
        for (region, is_destination) in transfer.ends() {
            let needs_device =
                direction == WITHIN_DEVICES || direction == if is_destination { TO_DEVICE } else { TO_HOST };
            self.check_end(&transfer, region, is_destination, needs_device)?;
        }
        transfer.to.address = self.behind_alias(transfer.to.address);
        if let Source::Memory(from) = &mut transfer.source {
            from.address = self.behind_alias(from.address);
        }
        self.spend(COPY_CALL_NS);
        self.submit(stream, Work::Transfer(transfer.joined()))?;

        let touches_host = transfer.ends().any(|(region, _)| !is_device_address(region.address));
        let must_wait = match self.is_async() {
            // Only then is the result known to be in place, which the runtime cannot watch.
            true => matches!(self.place(transfer.to.address), Place::Pageable),
            false => touches_host && (is_copy || self.live_block(transfer.to.address).is_some()),
        };
        if must_wait && !self.is_captured(stream) {
            let (end, device) =
                (self.timeline.streams[stream].at.clone(), self.timeline.streams[stream].device);
            return self.wait_until(&end, device);
        }
        Ok(())
    }

    fn check_end(
        &mut self,
        transfer: &Transfer,
        region: Region,
        is_destination: bool,
        needs_device: bool,
    ) -> Answer {
        let is_copy = matches!(transfer.source, Source::Memory(_));
        let (name, extent) = (self.caller.name.clone(), transfer.extent);
        let (role, verb) = if is_destination { ("destination", "writes") } else { ("source", "reads") };
        let (mut error, mut kind) = (Error::InvalidValue, FindingKind::InvalidCopy);
        let (problem, advice) = match self.place(self.behind_alias(region.address)) {
            _ if region.pitch < extent[0] && extent[1..] != [1, 1] => {
                error = if is_copy { Error::InvalidPitchValue } else { error };
                let widths = format!(
                    "{} wide, but the {role}'s pitch is {}",
                    counted(extent[0], "byte"),
                    region.pitch
                );
                (
                    format!("The rows of this `{name}` are {widths}."),
                    "Both count bytes. A pitch is the distance from one row to the next.",
                )
            }
            _ if region.rows < extent[1] && extent[2] > 1 => (
                format!(
                    "This `{name}` takes {} rows of each slice, but the {role}'s have {}.",
                    extent[1], region.rows
                ),
                "Check the height that `make_cudaPitchedPtr` is given.",
            ),
            _ if region.address == 0 => (
                format!("The {role} of this `{name}` is a null pointer."),
                "Allocate it first, and check that the allocation succeeded.",
            ),
            Place::Pageable if needs_device => {
                let is_swapped = transfer.ends().any(|(other, _)| is_device_address(other.address));
                let advice = match is_swapped && is_copy {
                    true => {
                        "The destination comes first and the source second. Check them against the direction."
                    }
                    false => {
                        "Pass the pointer that `cudaMalloc` returned, not its address and not the host's copy."
                    }
                };
                (format!("The {role} of this `{name}` must be on the device, but it is host memory."), advice)
            }
            Place::Pageable | Place::Registered => {
                let span = region.span(extent);
                let Some(size) = self.wire.heap_bytes_at(region.address).filter(|&size| size < span) else {
                    return Ok(());
                };
                (
                    format!(
                        "`{name}` {verb} {} of a host buffer that holds only {size}.",
                        counted(span, "byte")
                    ),
                    SIZE_ADVICE,
                )
            }
            Place::Stray => (
                format!("The {role} of this `{name}` lies in no allocation."),
                "An offset that is added to a pointer counts elements, not bytes.",
            ),
            Place::Block(block) => {
                let (start, span) = (region.address - block.range.start, region.span(extent));
                if let Some(freed) = &block.freed {
                    kind = FindingKind::UseAfterFree;
                    let here = &self.caller.site;
                    let (memory, freed) = (block.describe(here), freed.seen_from(here));
                    let problem = format!("`{name}` {verb} {memory}, which was freed{freed}.");
                    (problem, "Free memory only after its last use.")
                } else if start.saturating_add(span) > block.bytes() {
                    let place = if start == 0 { "of".into() } else { format!("from byte {start} of") };
                    let (span, size) = (counted(span, "byte"), block.bytes());
                    (
                        format!(
                            "`{name}` {verb} {span} {place} {}, which holds only {size}.",
                            block.describe(&self.caller.site)
                        ),
                        SIZE_ADVICE,
                    )
                } else {
                    return Ok(());
                }
            }
        };
        let outcome = if is_copy { "Nothing is copied." } else { "Nothing is set." };
        self.refuse(error, kind, format!("{problem} {outcome}"), advice)
    }

    pub(super) fn perform_transfer(&mut self, stream: usize, transfer: &Transfer) -> Answer {
        // A graph may be launched after its memory was freed.
        for (region, is_destination) in transfer.ends() {
            self.check_end(transfer, region, is_destination, false)?;
        }
        let turn = self.timeline.begin(stream);
        let device = self.timeline.streams[stream].device;
        if self.devices[device].fault.is_none() {
            self.move_bytes(transfer)?;
            for (region, is_write) in transfer.ends() {
                if self.live_block(region.address).is_some() {
                    region.rows(transfer.extent).for_each(|row| self.note_access(&row, is_write, &turn));
                    self.guard_transfer(region.rows(transfer.extent), is_write, &turn);
                }
            }
        }
        let (kind, engine, nanoseconds) = self.price(transfer);
        if kind == TraceKind::Download && self.devices[device].fault.is_none() {
            self.check_for_unset_end(transfer);
        }
        let times = self.timeline.finish(stream, engine, nanoseconds);
        // The host itself stages pageable memory.
        if transfer.ends().any(|(region, _)| matches!(self.place(region.address), Place::Pageable)) {
            self.spend(nanoseconds);
        }
        self.trace(TraceEvent { bytes: transfer.bytes(), ..self.event(kind, Some(stream), times) });
        Ok(())
    }

    /// Results that stop short of the end tell of too small a grid. Gaps elsewhere may be a structure's padding.
    fn check_for_unset_end(&mut self, transfer: &Transfer) {
        let (Source::Memory(Region { address, .. }), [bytes, 1, 1]) = (transfer.source, transfer.extent)
        else {
            return;
        };
        let (end, unset) =
            (bytes.min(8), |from, count| self.gpu.unset_bytes(address + from, count).unwrap_or(0));
        if let Some(block) = self.live_block(address).filter(|_| unset(bytes - end, end) == end) {
            let (name, copied, unset) = (&self.caller.name, counted(bytes, "byte"), unset(0, bytes));
            let message = format!(
                "`{name}` copies {copied} of {}, but nothing has written {unset} of them.",
                block.describe(&self.caller.site)
            );
            let advice =
                "If the host uses those, check that the kernel ran, and that its grid covers every element.";
            self.warn_at(
                &self.caller.site.clone(),
                Finding::error(FindingKind::Uninitialized, message).with_advice(advice),
            );
        }
    }

    fn price(&mut self, transfer: &Transfer) -> (TraceKind, Engine, u64) {
        let Source::Memory(from) = transfer.source else {
            return (TraceKind::Memset, Engine::None, self.machine.memset_ns(transfer.bytes()));
        };
        let ends = [transfer.to.address, from.address];
        let device_of = |address| {
            self.live_block(address).filter(|block| block.kind != Kind::Pinned).map(|block| block.device)
        };
        let is_pageable = ends.iter().any(|&address| matches!(self.place(address), Place::Pageable));
        let bus = if is_pageable { Route::Pageable } else { Route::Pinned };
        let (kind, engine, route) = match ends.map(device_of) {
            [Some(to), Some(from)] if to == from => (TraceKind::Copy, Engine::None, Route::WithinDevice),
            [Some(to), Some(from)] => return self.price_between_devices(to, from, transfer.bytes()),
            [Some(_), None] => (TraceKind::Upload, Engine::Upload, bus),
            [None, Some(_)] => (TraceKind::Download, Engine::Download, bus),
            [None, None] => (TraceKind::Copy, Engine::None, Route::Pageable),
        };
        (kind, engine, self.machine.copy_ns(route, transfer.bytes()))
    }

    fn price_between_devices(&mut self, to: usize, from: usize, bytes: u64) -> (TraceKind, Engine, u64) {
        let is_between_nodes = !self.setup.share_a_node(to, from);
        self.recorder.record(&Record::PeerCopy { bytes, is_between_nodes });
        let declared = if is_between_nodes { self.setup.node_link } else { self.setup.device_link };
        let link = declared.unwrap_or(Machine::of(self.setup.preset).bus());
        let nodes = [from, to].map(|device| self.setup.devices[device].node);
        let network = Engine::Network { nodes, latency_ns: link.latency_ns as u64 };
        (TraceKind::Copy, if is_between_nodes { network } else { Engine::Download }, link.copy_ns(bytes))
    }

    /// Tells the check for races between streams.
    pub(super) fn note_access(&mut self, range: &Range<u64>, is_write: bool, turn: &Turn) {
        let site = self.caller.site.clone();
        let bytes = range.end - range.start;
        if let Some(race) = self.gpu.note_transfer(range.start, bytes, is_write, turn, site.file, site.line) {
            self.recorder.record(&Record::Finding(race));
        }
    }

    fn move_bytes(&mut self, transfer: &Transfer) -> Answer {
        let pieces = |region: Region| {
            let split = |row: Range<u64>| {
                let starts = row.clone().step_by(PIECE_BYTES as usize);
                starts.map(move |start| (start, PIECE_BYTES.min(row.end - start) as usize))
            };
            region.rows(transfer.extent).flat_map(split)
        };
        let is_on_gpu = |region: Region| self.live_block(region.address).is_some();
        let to_gpu = is_on_gpu(transfer.to);
        let mut targets = pieces(transfer.to);
        match transfer.source {
            Source::Byte(value) => {
                targets.try_for_each(|(to, bytes)| self.put(to_gpu, to, &vec![value; bytes]))
            }
            Source::Memory(from) if is_on_gpu(from) => {
                pieces(from).zip(targets).try_for_each(|((from, bytes), (to, _))| {
                    if to_gpu {
                        return require(self.gpu.copy(to, from, bytes as u64).is_ok());
                    }
                    let mut data = vec![0; bytes];
                    require(self.gpu.read(from, &mut data).is_ok())?;
                    self.put(false, to, &data)
                })
            }
            Source::Memory(from) => {
                let mut sources = pieces(from).peekable();
                while sources.peek().is_some() {
                    let batch: Vec<_> = sources.by_ref().take(Wire::MAX_READS).collect();
                    for (data, (to, _)) in self.load(&batch)?.into_iter().zip(targets.by_ref()) {
                        self.put(to_gpu, to, &data)?;
                    }
                }
                Ok(())
            }
        }
    }

    fn put(&mut self, to_gpu: bool, address: u64, bytes: &[u8]) -> Answer {
        if !to_gpu {
            self.wire.write(address, bytes);
        }
        require(!to_gpu || self.gpu.write(address, bytes).is_ok())
    }
}
