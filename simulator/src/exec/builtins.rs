//! CUDA's device runtime: printing, assertions, the heap and child launches.

use warpschool_api::FindingKind;

use super::{Executor, Geometry, Grid, Stop, printf};
use crate::Argument;
use crate::code::Slot;
use crate::ir::Builtin;
use crate::lanes::{WARP_SIZE, lanes_in};
use crate::memory::MemoryError;
use crate::observe::Use;

const CUDA_ERROR_INVALID_CONFIGURATION: u64 = 9;
/// What a call of the runtime counts against the budget, in warp instructions.
const CALL_COST: u64 = 50;
const MAX_PRINTF_ARGUMENT_BYTES: usize = 32 * 8;

impl Executor<'_, '_> {
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        operands: &[Slot],
        results: &[Slot],
    ) -> Result<(), Stop> {
        let mut values = [0; WARP_SIZE];
        self.check_use(operands, Use::Address);
        for lane in lanes_in(self.path.lanes) {
            self.machine.log.budget.spend(CALL_COST);
            let words: Vec<u32> = operands.iter().map(|&slot| self.row(slot)[lane]).collect();
            let word = |index: usize| words.get(index).copied().unwrap_or(0);
            let wide = |index: usize| u64::from(word(index + 1)) << 32 | u64::from(word(index));
            values[lane] = match builtin {
                Builtin::Printf => self.print(wide(0), wide(2), lane),
                Builtin::AssertFailed => {
                    let (condition, thread) = (self.string_at(wide(0), lane), self.name_lane(lane));
                    self.probe_culprit(lane);
                    let message = format!("The assertion `{condition}` failed in {thread}.");
                    return Err(self.machine.stop(FindingKind::Assertion, self.place(), message, None));
                }
                Builtin::Trap => {
                    let message = format!("The kernel was aborted by a trap in {}.", self.name_lane(lane));
                    return Err(self.machine.stop(FindingKind::Assertion, self.place(), message, None));
                }
                Builtin::Malloc => {
                    let memory = &mut self.machine.memory;
                    memory.allocate(wide(0), false).map_or(0, |buffer| memory[buffer].base)
                }
                Builtin::Free => self.free(wide(0), lane)?,
                Builtin::PrepareLaunch => {
                    let geometry = Geometry { grid: [2, 3, 4].map(word), block: [5, 6, 7].map(word) };
                    self.prepare_launch(wide(0), geometry, word(8), lane)?
                }
                Builtin::Launch => self.launch(wide(0), lane),
            };
        }
        self.write_wide(results, &values);
        Ok(())
    }

    fn string_at(&mut self, address: u64, lane: usize) -> String {
        let Some(bytes) = self.peek(address, lane) else { return "(null)".to_owned() };
        let text =
            String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned();
        self.machine.log.budget.spend(text.len() as u64 / 16);
        text
    }

    fn print(&mut self, format: u64, arguments: u64, lane: usize) -> u64 {
        if self.machine.log.printed.len() >= self.machine.log.printed_limit {
            return 0;
        }
        let format = self.string_at(format, lane);
        let arguments: Vec<u8> = self
            .peek(arguments, lane)
            .unwrap_or_default()
            .iter()
            .take(MAX_PRINTF_ARGUMENT_BYTES)
            .copied()
            .collect();
        let (text, taken) = printf::format(&format, &arguments, |address| self.string_at(address, lane));
        let log = &mut self.machine.log;
        log.printed += &text[..text.floor_char_boundary(log.printed_limit - log.printed.len())];
        if log.printed.len() + 4 > log.printed_limit && !log.printed.ends_with(&text) {
            log.printed += &format!("\n[The kernel's output was cut at {} bytes.]\n", log.printed_limit);
        }
        taken.into()
    }

    fn free(&mut self, address: u64, lane: usize) -> Result<u64, Stop> {
        let (kind, fault) =
            match if address == 0 { Ok(()) } else { self.machine.memory.free(address).map(drop) } {
                Ok(()) => return Ok(0),
                Err(MemoryError::Freed) => (FindingKind::UseAfterFree, "memory that has already been freed"),
                Err(_) => (FindingKind::InvalidPointer, "a pointer that `malloc` did not return"),
            };
        let message = format!("`free` is called by {} on {fault}.", self.name_lane(lane));
        Err(self.machine.stop(kind, self.place(), message, None))
    }

    fn prepare_launch(
        &mut self,
        address: u64,
        geometry: Geometry,
        dynamic_shared_bytes: u32,
        lane: usize,
    ) -> Result<u64, Stop> {
        let module = &self.machine.build.module;
        let function = module.parts().bodies.function_at(address);
        let Some(kernel) = module.kernels().iter().position(|kernel| Some(kernel.function) == function)
        else {
            return Err(self.report_bad_function_pointer(lane));
        };
        let bytes = module.kernels()[kernel].params.last().map_or(0, |param| param.offset + param.bytes);
        let buffer = self.machine.hidden_buffer(vec![0; bytes.next_multiple_of(16) as usize])?;
        let address = self.machine.memory[buffer].base;
        self.machine
            .prepared_children
            .insert(address, Grid { kernel, geometry, dynamic_shared_bytes, arguments: Vec::new() });
        Ok(address)
    }

    /// The child runs once its parent's grid has ended, which is one of the orders that CUDA allows.
    fn launch(&mut self, buffer: u64, lane: usize) -> u64 {
        let Some(mut child) = self.machine.prepared_children.remove(&buffer) else {
            return CUDA_ERROR_INVALID_CONFIGURATION;
        };
        let params = &self.machine.build.module.kernels()[child.kernel].params;
        let packed = self.peek(buffer, lane).unwrap_or_default();
        let argument = |param: &crate::Param| {
            packed.iter().skip(param.offset as usize).take(param.bytes as usize).copied().collect()
        };
        child.arguments = params.iter().map(argument).map(Argument::Bytes).collect();
        // Fails only if the kernel freed it itself.
        let _ = self.machine.memory.free(buffer);
        match child.refusal(&self.machine.build.module) {
            None => self.machine.children.push(child),
            Some(refusal) => {
                self.machine.add_finding(self.place(), refusal);
                return CUDA_ERROR_INVALID_CONFIGURATION;
            }
        }
        0
    }
}
