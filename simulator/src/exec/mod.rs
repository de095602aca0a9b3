//! Runs a grid. Blocks take turns ([`grid`]), so do the warps of a block ([`block`]), and so do the
//! paths into which a warp's lanes have split ([`warp`]). An [`Executor`] runs one warp's turn.

mod access;
mod block;
mod builtins;
mod calls;
mod collective;
mod grid;
mod matrix;
mod printf;
mod registers;
mod request;
mod shared_layout;
mod step;
mod texture;
mod warp;

pub use block::{Block, Waiting};
pub use calls::Activations;
pub use grid::{Geometry, Grid};
pub use request::{Action, Area, Extent, Request};
use rustc_hash::FxHashMap;
pub use shared_layout::SharedLayout;
pub use warp::{Path, State as PathState, Warp};
use warpschool_api::FindingKind;

use crate::code::{Code, Origin, Slot};
use crate::ir::Place;
use crate::lanes::{Active, Row, WARP_SIZE, row_from};
use crate::memory::{BufferId, Memory};
use crate::observe::{Budget, Checks, Findings, Tally};
use crate::{Kernel, Module, Probe};

/// The launch ends here. A finding says why.
#[derive(Debug, Clone, Copy)]
pub struct Stop(pub FindingKind);

/// One build of a program, as it lies on a device.
pub struct Build {
    pub module: Module,
    /// Of each global and constant variable.
    pub addresses: Vec<u64>,
}

/// What a pass gathers over a launch and its children.
pub struct Log {
    pub findings: Findings,
    pub printed: String,
    pub printed_limit: usize,
    pub budget: Budget,
    pub probe: Option<Probe>,
}

/// The state of one grid in one pass.
pub struct Machine<'a> {
    pub build: &'a Build,
    pub kernel: &'a Kernel,
    pub geometry: Geometry,
    pub arguments: Vec<u8>,
    pub shared: SharedLayout,
    pub memory: &'a mut Memory,
    pub log: &'a mut Log,
    pub checks: Option<Checks<'a>>,
    pub tally: Option<Tally<'a>>,
    pub activations: Activations<'a>,
    /// Counts writes that changed memory, to tell waiting from working.
    changes: u64,
    /// Buffers that are made when first asked for, and last as long as the grid.
    argument_buffer: Option<BufferId>,
    grid_workspace: Option<BufferId>,
    prepared_children: FxHashMap<u64, Grid>,
    children: Vec<Grid>,
}

pub struct Executor<'e, 'a> {
    pub machine: &'e mut Machine<'a>,
    pub block: &'e mut Block,
    pub warp: &'e mut Warp<'a>,
    /// The lanes that run now. Its step is the one under way.
    pub path: Path,
    code: &'a Code,
    /// Where the rows of the path's function begin.
    base: usize,
    active: Active,
}

impl Executor<'_, '_> {
    /// The student's line that the running step belongs to.
    #[inline(always)]
    pub fn place(&self) -> Option<Place> {
        self.warp.place_of(&self.path)
    }

    pub fn origin(&self) -> Origin {
        self.code.origins[self.path.step as usize]
    }

    /// A lane's thread number within its block.
    #[inline(always)]
    pub fn thread(&self, lane: usize) -> u32 {
        (self.warp.index * WARP_SIZE + lane) as u32
    }

    #[inline(always)]
    pub fn row_index(&self, slot: Slot) -> usize {
        self.base + slot as usize
    }

    #[inline(always)]
    fn row(&self, slot: Slot) -> &Row {
        &self.warp.registers.rows[self.row_index(slot)]
    }

    /// One lane's value in a pair of rows.
    #[inline(always)]
    fn wide(&self, slots: &[Slot], lane: usize) -> u64 {
        u64::from(self.row(slots[1])[lane]) << 32 | u64::from(self.row(slots[0])[lane])
    }

    /// Gives the running lanes new, set values.
    #[inline(always)]
    fn write(&mut self, slot: Slot, row: &Row) {
        self.warp.registers.write(self.base + slot as usize, row, &self.active);
    }

    #[inline(always)]
    fn write_uniform(&mut self, slots: &[Slot], value: u64) {
        for (&slot, word) in slots.iter().zip([value as u32, (value >> 32) as u32]) {
            self.write(slot, &[word; WARP_SIZE]);
        }
    }

    #[inline(always)]
    fn write_wide(&mut self, slots: &[Slot], values: &[u64; WARP_SIZE]) {
        for (&slot, shift) in slots.iter().zip([0, 32]) {
            self.write(slot, &row_from(|lane| (values[lane] >> shift) as u32));
        }
    }
}
