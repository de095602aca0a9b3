//! Where the executor tells a probe what happens. With no probe, each costs one test.

use std::ops::Range;

use warpschool_api::Finding;

use super::watcher::{Rival, Watcher};
use super::{Probe, Task};
use crate::code::Slot;
use crate::exec::{Action, Block, Executor, Machine, Request, Warp};
use crate::ir::Note;
use crate::memory::BufferId;

impl Probe {
    /// The host has filled these bytes, from the start of these others if it is a copy.
    pub(crate) fn note_host_write(
        &mut self,
        to: BufferId,
        range: Range<usize>,
        from: Option<(BufferId, usize)>,
    ) {
        if let Some(watcher) = self.watcher() {
            watcher.writers.overwrite(to, range, from);
        }
    }
}

impl Machine<'_> {
    /// A watcher follows the check pass alone.
    fn watcher(&mut self) -> Option<&mut Watcher> {
        self.log.probe.as_mut().filter(|_| self.checks.is_some())?.watcher()
    }

    pub fn probe_grid(&mut self) {
        let Some(mut probe) = self.log.probe.take_if(|_| self.checks.is_some()) else { return };
        match &mut probe.0 {
            Task::Watch(watcher) => watcher.begin_launch(self),
            Task::Sample(sampler) => sampler.begin_launch(self),
        }
        self.log.probe = Some(probe);
    }

    /// These warps have ended a turn, or a barrier has let them go.
    #[inline(always)]
    pub fn probe_rest(&mut self, block: &Block, warps: &[Warp]) {
        if self.log.probe.is_some() {
            self.tell_rest(block, warps);
        }
    }

    #[cold]
    fn tell_rest(&mut self, block: &Block, warps: &[Warp]) {
        if let Some(watcher) = self.watcher() {
            warps.iter().for_each(|warp| watcher.rest(block.number, warp));
        }
    }

    pub fn probe_finding(&mut self, finding: &Finding) {
        if let Some(watcher) = self.watcher() {
            watcher.note_finding(finding);
        }
    }
}

impl Executor<'_, '_> {
    #[cold]
    #[inline(never)]
    pub fn probe_note(&mut self, note: &Note, operands: &[Slot]) {
        let Some(mut probe) = self.machine.log.probe.take() else { return };
        if let Some(watcher) = probe.watcher() {
            watcher.note(self, note, operands);
        }
        self.machine.log.probe = Some(probe);
    }

    /// To be called once a request has been served.
    #[inline(always)]
    pub fn probe_request(&mut self, request: &Request, action: Action) {
        if self.machine.log.probe.is_some() {
            self.tell_request(request, action);
        }
    }

    #[cold]
    #[inline(never)]
    fn tell_request(&mut self, request: &Request, action: Action) {
        let Some(mut probe) = self.machine.log.probe.take() else { return };
        match &mut probe.0 {
            Task::Watch(watcher) if self.machine.checks.is_some() => watcher.request(self, request, action),
            Task::Sample(sampler) if self.machine.tally.is_some() => sampler.request(self, request, action),
            _ => {}
        }
        self.machine.log.probe = Some(probe);
    }

    /// The finding that is about to be recorded describes this lane.
    pub fn probe_culprit(&mut self, lane: usize) {
        let thread = self.thread(lane);
        if let Some(watcher) = self.machine.watcher() {
            watcher.culprit = Some(thread);
        }
    }

    /// The race that is about to be reported, if it is new, is with this thread over this byte of the request.
    pub fn probe_rival(&mut self, (block, thread): (u64, u32), request: &Request, position: u32) {
        if let Some(watcher) = self.machine.watcher() {
            watcher.rival = Some(Rival { block: block as u32, thread, area: request.extent.area, position });
        }
    }
}
