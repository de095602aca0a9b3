//! The trace of a program on a real GPU, as `standin/cupti.cpp` tells it. It comes from the program's own
//! process, so it is only ever shown.

use warpschool_api::{TraceEvent, TraceKind};

use super::Runtime;
use super::error::{Answer, Error, require};
use super::wire::Words;
use crate::program::journal::Record;

const KINDS: [TraceKind; 6] = {
    use TraceKind::*;
    [Kernel, Upload, Download, Copy, Memset, Wait]
};
/// Thrust's kernels have names of many kilobytes.
const NAME_BYTES: u64 = 120;

impl Runtime<'_> {
    pub(super) fn measured_event(&mut self, words: Words) -> Answer {
        let [kind, name, length, device, stream, thread, bytes, issued_ns, returned_ns, start_ns, end_ns, ..] =
            words;
        require(self.job.executable.hardware.is_some() && start_ns <= end_ns)?;
        let kind = *KINDS.get(kind as usize).ok_or(Error::InvalidValue)?;
        let name =
            self.wire.read(&[(name, length.min(NAME_BYTES) as usize)]).ok_or(Error::InvalidValue)?.concat();
        self.recorder.record(&Record::Measured(TraceEvent {
            name: String::from_utf8_lossy(&name).into(),
            thread: thread as u32,
            device: device as u32,
            stream: (kind != TraceKind::Wait).then_some(stream as u32),
            issued_ns,
            returned_ns,
            bytes,
            ..self.event(kind, None, (start_ns, end_ns))
        }));
        Ok(())
    }

    pub(super) fn omitted_events(&mut self, [count, ..]: Words) -> Answer {
        require(self.job.executable.hardware.is_some())?;
        self.recorder.record(&Record::Omitted(count));
        Ok(())
    }
}
