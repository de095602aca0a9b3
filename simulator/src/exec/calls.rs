//! Calls and returns.
//!
//! Each function has rows and local memory of its own in every warp, once for each level of
//! recursion. Lanes are columns, so lanes in different calls of one function share them safely.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use warpschool_api::FindingKind;

use super::warp::State;
use super::{Executor, Machine, Path, Stop, Warp};
use crate::code::{Code, Operation, Slot};
use crate::ir::{FunctionId, Local, Op, Place};
use crate::lanes::{Active, Row, WARP_SIZE, first_lane, lanes_in, lanes_where};
use crate::observe::Use;

const MAX_DEPTH: u32 = 1024;
/// For the registers and local memory of all the threads of a block.
const MAX_PRIVATE_BYTES: u64 = 512 << 20;

/// A function at one level of recursion.
pub struct Activation<'a> {
    pub code: &'a Code,
    base: usize,
    /// Where lane 0's frame lies in a warp's local memory. The other lanes' follow.
    pub local_start: u32,
    /// The index of its first local among those of all activations.
    pub first_local: usize,
}

#[derive(Default)]
pub struct Activations<'a> {
    list: Vec<Activation<'a>>,
    indices: FxHashMap<(FunctionId, u32), usize>,
    /// The activation that each local belongs to.
    local_owners: Vec<usize>,
    row_count: u64,
    local_bytes: u64,
}

impl<'a> Activations<'a> {
    pub fn local(&self, index: usize) -> Option<(&Activation<'a>, &'a Local)> {
        let activation = &self.list[*self.local_owners.get(index)?];
        Some((activation, &activation.code.locals[index - activation.first_local]))
    }

    pub fn private_bytes_per_warp(&self) -> u64 {
        self.row_count * size_of::<Row>() as u64 + self.local_bytes
    }

    fn index(&mut self, function: FunctionId, level: u32, code: &'a Code) -> usize {
        *self.indices.entry((function, level)).or_insert_with(|| {
            let (base, local_start) = (self.row_count as usize, self.local_bytes as u32);
            let first_local = self.local_owners.len();
            self.local_owners.resize(first_local + code.locals.len(), self.list.len());
            self.row_count += u64::from(code.row_count);
            self.local_bytes += u64::from(code.frame_bytes) * WARP_SIZE as u64;
            self.list.push(Activation { code, base, local_start, first_local });
            self.list.len() - 1
        })
    }
}

/// A call that is under way.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub code: &'a Code,
    pub base: usize,
    pub first_local: usize,
    function: FunctionId,
    level: u32,
    pub depth: u32,
    /// The calling frame and step.
    pub caller: (usize, u32),
    pub called_from: Option<Place>,
    /// A fingerprint of the calls in the student's code that led here.
    pub route: u64,
    /// Which of the tally's sheets counts its steps.
    pub sheet: usize,
    /// With none left, its place in the list is free.
    lanes: u32,
}

impl<'a> Machine<'a> {
    /// Opens a frame for the kernel, or for a function that `caller` calls.
    pub(super) fn enter(
        &mut self,
        warp: &mut Warp<'a>,
        function: FunctionId,
        caller: Option<&Path>,
        lanes: u32,
    ) -> Result<Path, Stop> {
        let code: &'a Code = self.build.module.code(function);
        let (mut level, mut depth, mut route) = (0, 0, 0);
        let called_from = caller.and_then(|path| warp.place_of(path));
        if let Some(path) = caller {
            let parent = &warp.frames[path.frame];
            let above = |frame: &&Frame| (frame.depth > 0).then(|| &warp.frames[frame.caller.0]);
            let same = std::iter::successors(Some(parent), above).find(|frame| frame.function == function);
            (level, depth) = (same.map_or(0, |frame| frame.level + 1), parent.depth + 1);
            route = parent.route_to(path.step);
        }
        let index = self.activations.index(function, level, code);
        self.check_room(depth, called_from)?;

        for activation in &self.activations.list[warp.prepared_activations..] {
            warp.registers.append(&activation.code.constants, activation.code.row_count);
        }
        warp.prepared_activations = self.activations.list.len();
        warp.local.data.resize(self.activations.local_bytes as usize, 0);
        warp.local.set.grow(warp.local.data.len());

        let Activation { base, first_local, local_start, .. } = self.activations.list[index];
        if let Some(checks) = &mut self.checks {
            let bytes = code.frame_bytes as usize;
            for start in
                lanes_in(if bytes > 0 { lanes } else { 0 }).map(|lane| local_start as usize + lane * bytes)
            {
                warp.local.set.mark(start..start + bytes, false);
            }
            for (slot, declaration) in &code.maybe_unset {
                let unset = checks.unset.variable((function, *slot), declaration, lanes);
                warp.registers.mark(base + *slot as usize, lanes, unset);
            }
        }
        self.log.budget.spend(u64::from(code.frame_bytes / 64));
        let sheet = self.tally.as_mut().map_or(0, |tally| tally.sheet(function, called_from, code));
        let caller = caller.map_or((0, 0), |path| (path.frame, path.step));
        let frame = Frame {
            code,
            base,
            first_local,
            function,
            level,
            depth,
            caller,
            called_from,
            route,
            sheet,
            lanes,
        };
        let free = warp.frames.iter().position(|frame| frame.lanes == 0);
        match free {
            Some(index) => warp.frames[index] = frame,
            None => warp.frames.push(frame),
        }
        Ok(Path { frame: free.unwrap_or(warp.frames.len() - 1), step: 0, lanes, state: State::Ready })
    }

    fn check_room(&mut self, depth: u32, place: Option<Place>) -> Result<(), Stop> {
        if depth > MAX_DEPTH {
            let message =
                format!("Calls are nested more than {MAX_DEPTH} deep, which overflows a GPU thread's stack.");
            let advice = "Check that the recursion reaches its base case, or turn it into a loop.";
            return Err(self.stop(FindingKind::EndlessLoop, place, message, Some(advice)));
        }
        if self.activations.private_bytes_per_warp() * self.geometry.warps() as u64 > MAX_PRIVATE_BYTES {
            let what = format!(
                "more than {} MB of registers and local arrays in one block",
                MAX_PRIVATE_BYTES >> 20
            );
            return Err(self.unsupported(place, &what));
        }
        Ok(())
    }
}

impl Frame<'_> {
    /// Extends the route by a step of this frame. Ways through library code are all one.
    pub fn route_to(&self, step: u32) -> u64 {
        match self.code.origins[step as usize] {
            origin if !origin.in_library => FxBuildHasher.hash_one((self.route, self.function, step)),
            origin => origin.place.map_or(self.route, |place| FxBuildHasher.hash_one((self.route, place))),
        }
    }
}

impl Executor<'_, '_> {
    /// Parks the running lanes at the start of the function, or functions, that they call.
    pub(super) fn call(&mut self, call: &Operation) -> Result<(), Stop> {
        if let Op::Call(function) = call.op {
            return self.call_function(function, call, &call.operands, self.path.lanes);
        }
        let (pointer, arguments) = call.operands.split_at(2);
        self.check_use(pointer, Use::Address);
        let mut rest = self.path.lanes;
        while rest != 0 {
            let address = self.wide(pointer, first_lane(rest));
            let lanes = rest & lanes_where(|lane| self.wide(pointer, lane) == address);
            let Some(function) = self.machine.build.module.parts().bodies.function_at(address) else {
                return Err(self.report_bad_function_pointer(first_lane(lanes)));
            };
            self.call_function(function, call, arguments, lanes)?;
            rest &= !lanes;
        }
        Ok(())
    }

    fn call_function(
        &mut self,
        function: FunctionId,
        call: &Operation,
        arguments: &[Slot],
        lanes: u32,
    ) -> Result<(), Stop> {
        let path = self.machine.enter(self.warp, function, Some(&self.path), lanes)?;
        let Frame { code, base, .. } = self.warp.frames[path.frame];
        if call.op == Op::CallIndirect && code.parameters.len() != arguments.len() {
            return Err(self.report_bad_function_pointer(first_lane(lanes)));
        }
        let active = Active::new(lanes);
        for (&parameter, &argument) in code.parameters.iter().zip(arguments) {
            self.warp.registers.copy(base + parameter as usize, self.base + argument as usize, &active);
        }
        self.warp.park(path);
        Ok(())
    }

    /// Parks the running lanes after their call, or ends them if they are in the kernel itself.
    pub(super) fn return_from_call(&mut self, values: &[Slot]) {
        let frame = &mut self.warp.frames[self.path.frame];
        if frame.depth == 0 {
            return self.end_threads();
        }
        frame.lanes &= !self.path.lanes;
        let caller = Path { frame: frame.caller.0, step: frame.caller.1, ..self.path };
        let (call, base) = self.warp.pending(&caller);
        for (&result, &value) in call.results.iter().zip(values) {
            self.warp.registers.copy(base + result as usize, self.base + value as usize, &self.active);
        }
        self.warp.park(Path { step: caller.step + 1, ..caller });
    }

    pub(super) fn end_threads(&mut self) {
        self.warp.alive &= !self.path.lanes;
        self.warp.frames.iter_mut().for_each(|frame| frame.lanes &= !self.path.lanes);
    }
}
