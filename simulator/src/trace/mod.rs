//! The debugger, and the profile's pictures of single requests.
//!
//! The simulator is deterministic, so nothing is recorded in an ordinary run. An [`Inspector`] has its host
//! run a case again with a [`Probe`] on the device, which hears of all that happens and records one block.
//! Stepping, either way, is then reading that record.

mod hooks;
mod inspector;
mod moves;
mod provenance;
mod record;
mod recorder;
mod region;
mod samples;
mod scene;
mod watcher;

pub use inspector::{HostBuffer, Inspector, Replay, Replayed};

use self::samples::Sampler;
use self::watcher::Watcher;
use crate::Gpu;

/// Notes count as instructions, and keep some alive that an ordinary build drops.
const WATCHED_BUDGET_FACTOR: u64 = 4;

/// What an [`Inspector`] wants to learn from a run.
pub struct Probe(Task);

enum Task {
    Watch(Box<Watcher>),
    Sample(Box<Sampler>),
}

impl Probe {
    fn watcher(&mut self) -> Option<&mut Watcher> {
        if let Task::Watch(watcher) = &mut self.0 { Some(watcher) } else { None }
    }

    pub(crate) fn needs_watched_build(&self) -> bool {
        matches!(self.0, Task::Watch(_))
    }

    /// Later launches are of no interest.
    pub(crate) fn has_seen_enough(&self) -> bool {
        matches!(&self.0, Task::Watch(watcher) if watcher.has_seen_enough())
    }
}

impl Gpu {
    /// To be called before any program is loaded.
    pub fn attach_probe(&mut self, probe: Probe) {
        if probe.needs_watched_build() {
            self.limits.warp_instructions =
                self.limits.warp_instructions.saturating_mul(WATCHED_BUDGET_FACTOR);
        }
        self.probe = Some(probe);
    }
}
