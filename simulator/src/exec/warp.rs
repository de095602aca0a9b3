//! A warp's paths: sets of lanes that are at the same step of the same call.

use std::cmp::Ordering;

use super::Geometry;
use super::calls::Frame;
use super::registers::Registers;
use crate::code::Operation;
use crate::ir::Place;
use crate::lanes::{ALL_LANES, Row, WARP_SIZE, row_from};
use crate::memory::Scratch;

#[derive(Debug, Clone, Copy)]
pub struct Path {
    pub frame: usize,
    pub step: u32,
    pub lanes: u32,
    pub state: State,
}

/// As wide as leaves a [`Path`] no padding, whose piecemeal copy would stall.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u64)]
pub enum State {
    Ready,
    /// Spinning on memory, so the others go first.
    Yielded,
    AtBarrier,
    AtCollective,
}

pub struct Warp<'a> {
    pub index: usize,
    pub thread_ids: [Row; 3],
    /// The lanes that hold a thread of the block.
    pub present: u32,
    /// Those that have not ended.
    pub alive: u32,
    pub registers: Registers,
    pub local: Scratch,
    /// How many activations have their rows and local memory here.
    pub prepared_activations: usize,
    pub frames: Vec<Frame<'a>>,
    /// All but the one that runs.
    pub paths: Vec<Path>,
    pub polls: Polls,
}

impl<'a> Warp<'a> {
    pub fn new(index: usize, geometry: &Geometry) -> Self {
        let first = (index * WARP_SIZE) as u32;
        let count = (geometry.threads() - first).min(WARP_SIZE as u32);
        Self {
            index,
            thread_ids: [0, 1, 2].map(|axis| row_from(|lane| geometry.thread_id(first + lane as u32)[axis])),
            present: ALL_LANES >> (WARP_SIZE as u32 - count),
            alive: 0,
            registers: Registers::default(),
            local: Scratch::default(),
            prepared_activations: 0,
            frames: Vec::new(),
            paths: Vec::new(),
            polls: Polls::default(),
        }
    }

    /// Sets a path aside. Lanes that have come to the same step join up.
    #[inline(always)]
    pub fn park(&mut self, path: Path) {
        let can_run = |state| matches!(state, State::Ready | State::Yielded);
        let same = self.paths.iter_mut().find(|other| {
            (other.frame, other.step, can_run(other.state)) == (path.frame, path.step, can_run(path.state))
        });
        match same {
            Some(other) => *other = Path { lanes: other.lanes | path.lanes, ..path },
            None => self.paths.push(path),
        }
    }

    /// Takes the ready path that is furthest behind, which lets it catch up with the others.
    #[inline(always)]
    pub fn take_next(&mut self) -> Option<Path> {
        let mut furthest: Option<(usize, &Path)> = None;
        for (index, path) in self.paths.iter().enumerate() {
            if path.state == State::Ready
                && furthest.is_none_or(|(_, other)| self.compare(path, other).is_lt())
            {
                furthest = Some((index, path));
            }
        }
        let (index, _) = furthest?;
        Some(self.paths.swap_remove(index))
    }

    /// A quick test, which says no for paths in other calls.
    #[inline(always)]
    pub fn is_furthest_behind(&self, path: &Path) -> bool {
        self.paths
            .iter()
            .all(|other| other.state == State::Ready && other.frame == path.frame && other.step > path.step)
    }

    /// A path in a call stands where the call does.
    #[inline(always)]
    fn compare(&self, a: &Path, b: &Path) -> Ordering {
        let (mut a, mut b) = ((a.frame, a.step), (b.frame, b.step));
        while a.0 != b.0 {
            let deeper = if self.frames[a.0].depth >= self.frames[b.0].depth { &mut a } else { &mut b };
            *deeper = self.frames[deeper.0].caller;
        }
        a.1.cmp(&b.1)
    }

    pub fn paths_in(&self, state: State) -> impl Iterator<Item = &Path> {
        self.paths.iter().filter(move |path| path.state == state)
    }

    #[inline(always)]
    pub fn has_path_in(&self, state: State) -> bool {
        self.paths_in(state).next().is_some()
    }

    #[inline(always)]
    pub fn place_of(&self, path: &Path) -> Option<Place> {
        let frame = &self.frames[path.frame];
        frame.code.origins[path.step as usize].place.or(frame.called_from)
    }

    /// What a path waits at, and where that function's rows begin.
    pub fn pending(&self, path: &Path) -> (&'a Operation, usize) {
        let frame = &self.frames[path.frame];
        (frame.code.pending_operation(path.step), frame.base)
    }
}

/// Tells a loop that waits for another thread from one that works: it reads the same values from
/// the same places again and again.
#[derive(Default)]
pub struct Polls {
    recent: [u64; 8],
    next: usize,
    repeats: u32,
}

impl Polls {
    const SPINNING: u32 = 4;

    pub fn note(&mut self, fingerprint: u64) {
        if self.recent.contains(&fingerprint) {
            self.repeats += 1;
        } else {
            self.repeats = 0;
            self.recent[self.next] = fingerprint;
            self.next = (self.next + 1) % self.recent.len();
        }
    }

    /// Whether the warp has been spinning since this last said so.
    #[inline]
    pub fn take_spinning(&mut self) -> bool {
        let is_spinning = self.repeats >= Self::SPINNING;
        if is_spinning {
            self.repeats = 0;
        }
        is_spinning
    }
}
