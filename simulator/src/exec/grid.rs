//! Blocks run one after another. One that waits for a later block is set aside until that has run.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use warpschool_api::LaunchReport;

use super::block::{Progress, Resident};
use super::{Activations, Build, Log, Machine, SharedLayout, Stop};
use crate::Argument;
use crate::lanes::WARP_SIZE;
use crate::memory::{BufferId, Memory};
use crate::observe::{Checks, Tally};

/// As many as a large GPU holds at once, if their state fits the memory below.
const MAX_RESIDENT_THREADS: usize = 1 << 18;
const MAX_RESIDENT_BYTES: u64 = 512 << 20;
/// Threads that spin this long with no change in memory will never stop.
const DEADLOCK_INSTRUCTIONS: u64 = 10_000_000;

#[derive(Debug, Clone, Copy)]
pub struct Geometry {
    pub grid: [u32; 3],
    pub block: [u32; 3],
}

impl Geometry {
    pub fn threads(&self) -> u32 {
        self.block.iter().product()
    }

    pub fn warps(&self) -> usize {
        (self.threads() as usize).div_ceil(WARP_SIZE)
    }

    pub fn blocks(&self) -> u64 {
        self.grid.iter().map(|&size| u64::from(size)).product()
    }

    pub fn thread_id(&self, thread: u32) -> [u32; 3] {
        coordinates(thread.into(), self.block)
    }

    pub fn block_id(&self, block: u64) -> [u32; 3] {
        coordinates(block, self.grid)
    }
}

fn coordinates(number: u64, size: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = size.map(u64::from);
    [number % width, number / width % height, number / width / height].map(|coordinate| coordinate as u32)
}

/// A kernel with its shape and arguments, from the host or from another kernel.
pub struct Grid {
    /// Its index among the module's kernels.
    pub kernel: usize,
    pub geometry: Geometry,
    pub dynamic_shared_bytes: u32,
    pub arguments: Vec<Argument>,
}

pub struct Ran {
    pub report: LaunchReport,
    pub children: Vec<Grid>,
    pub stop: Option<Stop>,
}

impl Grid {
    /// Runs a grid that [`Self::refusal`] has nothing against.
    pub fn run(
        &self,
        build: &Build,
        memory: &mut Memory,
        log: &mut Log,
        checks: Option<Checks<'_>>,
        counts: bool,
    ) -> Ran {
        let (shared, arguments) = SharedLayout::with_arguments(&build.module, self);
        let mut machine = Machine {
            build,
            kernel: &build.module.kernels()[self.kernel],
            geometry: self.geometry,
            arguments,
            shared,
            memory,
            log,
            checks,
            tally: counts.then(Tally::default),
            activations: Activations::default(),
            changes: 0,
            argument_buffer: None,
            grid_workspace: None,
            prepared_children: FxHashMap::default(),
            children: Vec::new(),
        };
        machine.name_buffers();
        machine.probe_grid();
        let stop = machine.run_blocks().err();
        for buffer in [machine.argument_buffer, machine.grid_workspace].into_iter().flatten() {
            // A kernel that freed it itself has had its finding.
            let _ = machine.memory.free(machine.memory[buffer].base);
        }
        let report = machine.launch_report();
        Ran { report, children: machine.children, stop }
    }
}

impl<'a> Machine<'a> {
    fn run_blocks(&mut self) -> Result<(), Stop> {
        let mut unstarted = 0..self.geometry.blocks();
        let mut stalled: VecDeque<Resident<'a>> = VecDeque::new();
        let mut spare = None;
        // The memory's count of changes, and the instructions spent, when something last happened.
        let mut last_progress = (self.changes, self.log.budget.spent);
        loop {
            let fresh = if self.has_room_beside(stalled.len()) { unstarted.next() } else { None };
            let mut resident = match fresh {
                Some(number) => self.start_block(number, spare.take())?,
                None if stalled.is_empty() => return Ok(()),
                None => stalled.pop_front().expect("some block is stalled"),
            };
            let progress = self.run_block(&mut resident)?;
            if fresh.is_some() || matches!(progress, Progress::Ended) || self.changes != last_progress.0 {
                last_progress = (self.changes, self.log.budget.spent);
            } else if self.log.budget.spent - last_progress.1 > DEADLOCK_INSTRUCTIONS {
                return Err(self.report_deadlock(&resident.block, !unstarted.is_empty()));
            }
            match progress {
                Progress::Ended => spare = Some(resident),
                Progress::Stalled => stalled.push_back(resident),
            }
        }
    }

    fn has_room_beside(&self, resident_blocks: usize) -> bool {
        let warps = self.geometry.warps();
        // Shared memory is shadowed by up to six times its size.
        let block_bytes =
            self.activations.private_bytes_per_warp() * warps as u64 + 7 * u64::from(self.shared.bytes);
        resident_blocks * warps * WARP_SIZE < MAX_RESIDENT_THREADS
            && resident_blocks as u64 * block_bytes < MAX_RESIDENT_BYTES
    }

    pub(super) fn address_of_arguments(&mut self) -> Result<u64, Stop> {
        let buffer = self.argument_buffer.map_or_else(|| self.hidden_buffer(self.arguments.clone()), Ok)?;
        self.argument_buffer = Some(buffer);
        self.memory[buffer].is_constant = true;
        Ok(self.memory[buffer].base)
    }

    pub(super) fn address_of_grid_workspace(&mut self) -> Result<u64, Stop> {
        let buffer = self.grid_workspace.map_or_else(|| self.hidden_buffer(vec![0; 64]), Ok)?;
        self.grid_workspace = Some(buffer);
        Ok(self.memory[buffer].base)
    }

    pub(super) fn hidden_buffer(&mut self, bytes: Vec<u8>) -> Result<BufferId, Stop> {
        self.memory.adopt(Box::new(bytes), false).map_err(|_| self.unsupported(None, "this many allocations"))
    }
}
