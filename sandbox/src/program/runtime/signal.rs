//! A crash of the host code, and what it says about the program's use of CUDA.

use warpschool_api::{Finding, FindingKind};
use warpschool_simulator::is_device_address;

use super::Runtime;
use super::arena::pages_around;
use super::error::{Answer, Error};
use super::memory::Place;
use super::wire::Words;
use crate::program::journal::{Cause, CrashSite, Record};

const PAGE_FAULT: u64 = 14;
/// How far from the stack pointer a fault is taken for an overflow.
const STACK_REACH: u64 = 64 << 10;

impl Runtime<'_> {
    /// Succeeds where the program may go on.
    pub(super) fn signal(
        &mut self,
        [number, address, trap, is_write, stack, freeing, registers @ ..]: Words,
    ) -> Answer {
        let is_memory_fault = [libc::SIGSEGV, libc::SIGBUS].contains(&(number as i32));
        let verb = if is_write == 0 { "reads" } else { "writes" };
        let (site, mut cause) = (self.caller.site.clone(), None);
        let is_wrong_free = self.report_wrong_free(freeing);
        match self.place(address) {
            _ if is_wrong_free || !is_memory_fault => {}
            Place::Block(block) if block.kind.is_on_host_too() => {
                let (kind, problem, advice) = match &block.freed {
                    None if pages_around(&block.range).contains(&address) => {
                        self.host_touched(address, is_write != 0);
                        return Ok(());
                    }
                    None => (
                        FindingKind::OutOfBounds,
                        format!("past the end of {}", block.describe(&site)),
                        "Check the index against the size.",
                    ),
                    Some(freed) => (
                        FindingKind::UseAfterFree,
                        format!("{}, which was freed{}", block.describe(&site), freed.seen_from(&site)),
                        "Free memory only after its last use.",
                    ),
                };
                self.report(Finding::error(kind, format!("The host {verb} {problem}.")).with_advice(advice));
            }
            // The processor tells no address for a device pointer, which is not canonical.
            _ if trap != PAGE_FAULT => self.report_device_pointer(&registers),
            _ if address < 4096 => cause = Some(Cause::NullPointer),
            _ if address.abs_diff(stack) < STACK_REACH => cause = Some(Cause::FullStack),
            _ => {}
        }
        self.recorder.record(&Record::Crash(CrashSite { file: site.file, line: site.line, cause }));
        Err(Error::Unknown)
    }

    fn report_device_pointer(&mut self, registers: &[u64]) {
        let mut pointers = registers.iter().copied().filter(|&value| is_device_address(value));
        let Some(Place::Block(block)) = pointers
            .find_map(|value| Some(self.place(value)).filter(|place| matches!(place, Place::Block(_))))
        else {
            return;
        };
        let memory = block.describe(&self.caller.site);
        let message = format!("The host uses a pointer to {memory}, which only kernels can reach.");
        let advice = "Move the data with `cudaMemcpy`, or allocate it with `cudaMallocManaged`. Free it with `cudaFree`.";
        self.report(Finding::error(FindingKind::InvalidPointer, message).with_advice(advice));
    }

    /// The call before this one was given host memory that is not there.
    pub(super) fn wild_pointer(&mut self, _: Words) -> Answer {
        let name = &self.previous_call;
        let (kind, advice) = match name.starts_with("cudaMemcpy") {
            true => (
                FindingKind::InvalidCopy,
                "Check that the host's buffer is allocated, and as large as the copy.",
            ),
            false => (
                FindingKind::InvalidPointer,
                "For a result, pass the address of a host variable, as in `&pointer`.",
            ),
        };
        let message = format!("`{name}` is given a pointer to memory that the host cannot use.");
        self.report(Finding::error(kind, message).with_advice(advice));
        Ok(())
    }
}
