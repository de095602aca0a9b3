//! The host's own part in an exercise: the CPU work that its given routines declare, and its threads' deadlock.

use warpschool_api::{Finding, FindingKind, TraceEvent, TraceKind};

use super::Runtime;
use super::error::{Answer, require};
use super::wire::Words;
use crate::program::journal::Record;

const MAX_NAME_BYTES: u64 = 64;

impl Runtime<'_> {
    pub(super) fn cpu_work(&mut self, [name, name_bytes, cost, results, count, ..]: Words) -> Answer {
        if !self.lines.is_in_given_code(&self.caller.frames) {
            return self.unsupported("CPU work that is declared outside the exercise's own routines");
        }
        require(count <= self.job.simulation.memory_bytes / 4)?;
        let pieces = [(name, name_bytes.min(MAX_NAME_BYTES) as usize), (results, 4 * count as usize)];
        let loaded = self.load(&pieces)?;
        if let Some(witness) = &mut self.witness {
            self.recorder.record(&Record::Computed(witness.see(&loaded[1])));
        }
        let times = self.timeline.compute((f64::from_bits(cost) / self.setup.cpu_speed) as u64);
        let name = String::from_utf8_lossy(&loaded[0]).into();
        self.trace(TraceEvent { name, ..self.event(TraceKind::CpuWork, None, times) });
        Ok(())
    }

    pub(super) fn deadlock(&mut self, _: Words) -> Answer {
        let message = "Every host thread is waiting, so none can ever go on.";
        let advice = "Check that all threads of a team reach each barrier, and that each lock is released.";
        self.report(Finding::error(FindingKind::EndlessLoop, message).with_advice(advice));
        self.halt();
        Ok(())
    }
}
