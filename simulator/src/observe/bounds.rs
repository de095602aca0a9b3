//! Accesses that miss their variable, are misaligned, or point at nothing.
//!
//! A stray access is dropped and the launch goes on, as it usually would on a GPU. One that would
//! make a GPU fault ends the launch.

use rustc_hash::FxHashMap;
use warpschool_api::FindingKind;

use super::findings::{Fault, Wording};
use super::names::{counted, on_line};
use crate::exec::{Action, Area, Executor, Extent, Stop};
use crate::ir::{Place, Space};
use crate::lanes::first_lane;
use crate::memory::address::{self, MAX_BUFFER_BYTES, Window};

const NULL_PAGE_BYTES: u64 = 1 << 20;

/// Indices that were out of range, kept until their addresses are used.
#[derive(Default)]
pub struct Strays {
    list: Vec<Stray>,
    indices: FxHashMap<(Option<Place>, u32), usize>,
}

struct Stray {
    array: String,
    index: i64,
    length: u32,
    thread: String,
}

fn range_of(array: &str, length: u64) -> String {
    match length {
        0 => format!("{array} is empty"),
        1 => format!("{array} has only one element"),
        _ => format!("{array} has only {}, 0 to {}", counted(length, "element"), length - 1),
    }
}

fn index_advice(is_negative: bool) -> &'static str {
    match is_negative {
        true => "Check the index at the low edge: the first element has no neighbour before it.",
        false => {
            "Guard the access with a test of the index, such as `i < n`, and check that the array is as large as the code expects."
        }
    }
}

impl Executor<'_, '_> {
    pub fn stray_address(&mut self, base: u64, index: i64, stride: u32, length: u32, lane: usize) -> u64 {
        let site = (self.place(), self.path.step);
        let Some(checks) = &self.machine.checks else { return address::stray(0) };
        if let Some(&known) = checks.strays.indices.get(&site) {
            return address::stray(known);
        }
        let first_element = self.extent_in(Window::of(base)).and_then(|extent| {
            let position = base.wrapping_sub(extent.address) as i64;
            self.machine.subject(&extent, position).expression(position, stride)
        });
        let array = first_element
            .map_or("array".to_owned(), |first| first.strip_suffix("[0]").unwrap_or(&first).to_owned());
        let stray = Stray { array, index, length, thread: self.name_lane(lane) };
        let strays = &mut self.machine.checks.as_mut().expect("checks are on").strays;
        strays.indices.insert(site, strays.list.len());
        strays.list.push(stray);
        address::stray(strays.list.len() - 1)
    }

    /// For addresses that lie in no variable's window.
    #[cold]
    pub fn report_no_target(&mut self, address: u64, lanes: u32, action: Action) -> Result<(), Stop> {
        let Some(checks) = &self.machine.checks else { return Ok(()) };
        let (place, done) = (self.place(), action.participle());
        let stray =
            if let Window::Stray(index) = Window::of(address) { checks.strays.list.get(index) } else { None };
        if let Some(Stray { array, index, length, thread }) = stray {
            let range = range_of(&format!("`{array}`"), (*length).into());
            let message = format!(
                "`{array}[{index}]` is {done}{} by {thread}, but {range}. WebGPU would quietly use another element, or none.",
                on_line(place)
            );
            // An unsigned index that went below zero shows as a huge one.
            let wording = Wording::new(message, index_advice((*index as i32) < 0));
            self.report(Fault::error(FindingKind::OutOfBounds, place), lanes, |_| wording);
            return Ok(());
        }

        let access = self.describe_access("memory", action, first_lane(lanes));
        let reaching = self
            .machine
            .pointer_arguments()
            .filter(|&(_, value)| address.wrapping_sub(value) < MAX_BUFFER_BYTES);
        let name = reaching.max_by_key(|&(_, value)| value).and_then(|(param, _)| param.name.as_ref());
        let pointer = name.map_or("a pointer".to_owned(), |name| format!("`{name}`"));
        let (message, advice) = match address < NULL_PAGE_BYTES {
            true => (
                format!("{access} through {pointer} that is null.").replace("` that is", "`, which is"),
                "Allocate the memory before the launch, and check that the allocation succeeded.",
            ),
            false => (
                format!("{access} through {pointer} that does not point to device memory.")
                    .replace("` that does", "`, which does"),
                "A kernel cannot reach the host's arrays. Allocate with `cudaMalloc`, copy the data there, and pass that pointer.",
            ),
        };
        self.probe_culprit(first_lane(lanes));
        Err(self.machine.stop(FindingKind::InvalidPointer, place, message, Some(advice)))
    }

    #[cold]
    pub fn report_bad_access(
        &mut self,
        extent: Extent,
        address: u64,
        lanes: u32,
        bytes: u32,
        action: Action,
    ) -> Result<(), Stop> {
        if self.machine.checks.is_none() {
            return Ok(());
        }
        let (place, lane) = (self.place(), first_lane(lanes));
        let position = address.wrapping_sub(extent.address) as i64;
        let is_freed = matches!(extent.area, Area::Global(id) if self.machine.memory[id].is_freed);
        if is_freed {
            self.report(Fault::error(FindingKind::UseAfterFree, place), lanes, |this| {
                let access = this.describe_access(
                    &this.machine.subject(&extent, position).part(position, bytes),
                    action,
                    lane,
                );
                let advice = "Free a buffer only after the last kernel or copy that uses it.";
                Wording::new(format!("{access}, but that memory has been freed."), advice)
            });
        } else if position < 0 || position + i64::from(bytes) > i64::from(extent.bytes) {
            let fault = Fault::error(FindingKind::OutOfBounds, place);
            self.report(fault, lanes, |this| this.word_overrun(&extent, position, bytes, action, lane));
        } else {
            let part = self.machine.subject(&extent, position).part(position, 1);
            let access = self.describe_access(&format!("a value of {bytes} bytes at {part}"), action, lane);
            let message = format!(
                "{access}, but its address is not a multiple of {bytes}. A GPU stops the kernel here."
            );
            let advice = "Cast a pointer to a wider type only where it is aligned for that type, and handle the odd elements one by one.";
            self.probe_culprit(lane);
            return Err(self.machine.stop(FindingKind::Misaligned, place, message, Some(advice)));
        }
        Ok(())
    }

    fn word_overrun(
        &self,
        extent: &Extent,
        position: i64,
        bytes: u32,
        action: Action,
        lane: usize,
    ) -> Wording {
        let subject = self.machine.subject(extent, position);
        let whole = if subject.is_named() { subject.whole() } else { "it".to_owned() };
        // A wide access that starts inside is blamed on its first byte outside.
        let outside = if position < 0 { position } else { position.max(extent.bytes.into()) };
        let message = match subject.is_array() {
            true => {
                let access = self.describe_access(&subject.part(outside, bytes), action, lane);
                format!("{access}, but {}.", range_of(&whole, subject.length(bytes).0))
            }
            false => {
                let side = if position < 0 { "before" } else { "past the end of" };
                format!(
                    "{}.",
                    self.describe_access(&format!("memory {side} {}", subject.whole()), action, lane)
                )
            }
        };
        let is_dynamic = matches!(extent.area, Area::Shared(index) if self.machine.shared.arrays[index].space == Space::DynamicShared);
        match is_dynamic && position >= 0 {
            true => Wording::new(
                message,
                format!(
                    "The launch sizes this array, in bytes and not in elements: it gave {}.",
                    extent.bytes
                ),
            ),
            false => Wording::new(message, index_advice(position < 0 || position > MAX_BUFFER_BYTES as i64)),
        }
    }

    pub fn report_bad_function_pointer(&mut self, lane: usize) -> Stop {
        let (place, thread) = (self.place(), self.name_lane(lane));
        let message = format!(
            "A call{} by {thread} goes through a pointer to no fitting device function.",
            on_line(place)
        );
        let advice =
            "Take a function's address, and construct objects with virtual functions, in device code.";
        self.machine.stop(FindingKind::InvalidPointer, place, message, Some(advice))
    }
}
