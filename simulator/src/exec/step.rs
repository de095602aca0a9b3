//! The interpreter's loop.

use super::warp::State;
use super::{Block, Executor, Machine, Path, Stop, Warp};
use crate::code::{Control, Operation, Step};
use crate::ir::{Op, Scope, Special};
use crate::lanes::{Active, WARP_SIZE, first_lane, lanes_where, row_from};
use crate::memory::address;
use crate::observe::Use;

/// Instructions in a warp's turn. Turns end so that no warp can starve the others.
const TURN_LENGTH: u64 = 1 << 16;

impl<'e, 'a> Executor<'e, 'a> {
    /// Runs a warp until its turn is over or all its lanes wait, spin or have ended.
    pub(super) fn take_turn(
        machine: &'e mut Machine<'a>,
        block: &'e mut Block,
        warp: &'e mut Warp<'a>,
    ) -> Result<(), Stop> {
        warp.paths
            .iter_mut()
            .filter(|path| path.state == State::Yielded)
            .for_each(|path| path.state = State::Ready);
        let Some(path) = warp.take_next() else { return Ok(()) };
        let frame = warp.frames[path.frame];
        let mut executor = Self {
            machine,
            block,
            warp,
            path,
            code: frame.code,
            base: frame.base,
            active: Active::new(path.lanes),
        };
        #[cfg(target_arch = "x86_64")]
        if crate::lanes::has_wide_vectors() {
            // SAFETY: the processor has the features.
            return unsafe { executor.run_with_wide_vectors() };
        }
        executor.run()
    }

    /// The same loop, and all that is inlined in it, compiled for newer processors.
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
    fn run_with_wide_vectors(&mut self) -> Result<(), Stop> {
        self.run()
    }

    #[inline(always)]
    fn run(&mut self) -> Result<(), Stop> {
        let turn_end = self.machine.log.budget.spent + TURN_LENGTH;
        loop {
            let control = self.run_straight()?;
            let next_step = self.transfer(control)?;
            let is_turn_over = self.machine.log.budget.spent >= turn_end;
            if let Some(step) = next_step {
                self.path.step = step;
                if self.warp.is_furthest_behind(&self.path) && !is_turn_over {
                    continue;
                }
                self.warp.park(self.path);
            } else if !self.warp.has_path_in(State::Ready) {
                self.settle_collectives();
            }
            match if is_turn_over { None } else { self.warp.take_next() } {
                Some(path) => self.switch_to(path),
                None => return Ok(()),
            }
        }
    }

    #[inline(always)]
    pub(super) fn switch_to(&mut self, path: Path) {
        let frame = &self.warp.frames[path.frame];
        (self.path, self.code, self.base) = (path, frame.code, frame.base);
        if self.active.mask != path.lanes {
            self.active = Active::new(path.lanes);
        }
    }

    /// Runs steps up to the next one that transfers control.
    #[inline(always)]
    fn run_straight(&mut self) -> Result<&'a Control, Stop> {
        let (code, first) = (self.code, self.path.step);
        let mut steps = code.steps[first as usize..].iter();
        let control = loop {
            match steps.next().expect("every block ends in a control step") {
                Step::Compute { handler, slots, alu } => {
                    if self.warp.registers.any_unset {
                        self.propagate_unset(*alu, slots);
                    }
                    handler(&mut self.warp.registers.rows[self.base..], slots, &self.active);
                }
                Step::Move { to, from } => {
                    self.warp.registers.copy(
                        self.base + *to as usize,
                        self.base + *from as usize,
                        &self.active,
                    );
                }
                Step::Operation(operation) => self.operate(operation)?,
                Step::Control(control) => break control,
            }
            self.path.step += 1;
        };
        let steps = first..self.path.step + 1;
        self.machine.log.budget.spend(steps.len() as u64);
        let is_only_a_jump = steps.len() == 1 && matches!(control, Control::Jump(_) | Control::Repeat(_));
        if let Some(tally) = self.machine.tally.as_mut().filter(|_| !is_only_a_jump) {
            tally.count_steps(self.warp.frames[self.path.frame].sheet, steps, self.path.lanes);
        }
        Ok(control)
    }

    /// Gives the step at which the running lanes go on, unless they have been parked or have ended.
    #[inline(always)]
    fn transfer(&mut self, control: &'a Control) -> Result<Option<u32>, Stop> {
        match control {
            Control::Jump(step) => return Ok(Some(*step)),
            Control::Repeat(step) => {
                if self.machine.log.budget.is_watching_loops {
                    self.note_loop();
                }
                if !self.warp.polls.take_spinning() {
                    return Ok(Some(*step));
                }
                self.block.last_spin = Some((self.place(), self.thread(first_lane(self.path.lanes))));
                self.warp.park(Path { step: *step, state: State::Yielded, ..self.path });
            }
            &Control::Branch { condition, then, otherwise, counted } => {
                self.check_use(&[condition], Use::Branch);
                let truths = self.row(condition);
                let taken = self.path.lanes & lanes_where(|lane| truths[lane] != 0);
                if taken == 0 || taken == self.path.lanes {
                    return Ok(Some(if taken == 0 { otherwise } else { then }));
                }
                if counted {
                    self.count(None, |counters| counters.divergent_branches += 1);
                }
                let behind = if then < otherwise { taken } else { self.path.lanes & !taken };
                let ahead = self.path.lanes & !behind;
                self.warp.park(Path { step: then.max(otherwise), lanes: ahead, ..self.path });
                (self.path.lanes, self.active) = (behind, Active::new(behind));
                return Ok(Some(then.min(otherwise)));
            }
            Control::Return(values) => self.return_from_call(values),
            Control::EndThread => self.end_threads(),
            Control::Call(call) => self.call(call)?,
            Control::Wait(operation @ Operation { op: Op::Barrier(barrier), .. }) => {
                return Ok(self.arrive_at_barrier(*barrier, operation));
            }
            Control::Wait(_) => self.arrive_at_collective(),
        }
        Ok(None)
    }

    #[inline(always)]
    fn operate(&mut self, operation: &Operation) -> Result<(), Stop> {
        let Operation { op, results, operands } = operation;
        match op {
            Op::Load(access) => self.load(access, operands, results)?,
            Op::Store(access) => self.store(access, operands)?,
            Op::Atomic(atomic) => self.atomic(atomic, operands, results)?,
            Op::Element { stride, signed } => self.element(*stride, *signed, operands, results),
            Op::BytesFrom => self.bytes_from(operands, results[0]),
            Op::Special(special) => self.special(*special, operation)?,
            Op::Argument { offset, bytes } => {
                let bytes = self.machine.arguments.iter().skip(*offset as usize).take(usize::from(*bytes));
                self.write_uniform(results, bytes.rev().fold(0, |word, &byte| word << 8 | u64::from(byte)));
            }
            Op::AddressOfArguments => {
                let address = self.machine.address_of_arguments()?;
                self.write_uniform(results, address);
            }
            Op::AddressOf(variable) => {
                let shared = self.machine.shared.address_of(*variable);
                self.write_uniform(
                    results,
                    shared.unwrap_or(self.machine.build.addresses[variable.0 as usize]),
                );
            }
            Op::AddressOfLocal(local) => {
                let index = self.warp.frames[self.path.frame].first_local + local.0 as usize;
                self.write_uniform(results, address::local(index, self.code.locals[local.0 as usize].offset));
            }
            Op::Fence(scope) => self.fence(*scope),
            Op::Builtin(builtin) => self.builtin(*builtin, operands, results)?,
            Op::Texture(op) => self.texture(*op, operands, results)?,
            Op::Note(note) => self.probe_note(note, operands),
            Op::Unsupported(what) => return Err(self.machine.unsupported(self.place(), what)),
            Op::Move
            | Op::Compute(_)
            | Op::Barrier(_)
            | Op::Collective(_)
            | Op::Call(_)
            | Op::CallIndirect => {
                unreachable!("{op:?} is a step of its own kind")
            }
        }
        Ok(())
    }

    fn fence(&mut self, scope: Scope) {
        if let Some(checks) = &mut self.machine.checks {
            checks.races.fence(&mut self.block.order, self.warp.index * WARP_SIZE, self.path.lanes, scope);
        }
    }

    #[inline(always)]
    fn special(&mut self, special: Special, operation: &Operation) -> Result<(), Stop> {
        let geometry = &self.machine.geometry;
        let value = match special {
            Special::Thread(_) | Special::Lane => {
                let row = match special {
                    Special::Thread(axis) => self.warp.thread_ids[usize::from(axis)],
                    _ => row_from(|lane| lane as u32),
                };
                self.write(operation.results[0], &row);
                return Ok(());
            }
            Special::BlockSize(axis) => geometry.block[usize::from(axis)].into(),
            Special::Block(axis) => self.block.id[usize::from(axis)].into(),
            Special::GridSize(axis) => geometry.grid[usize::from(axis)].into(),
            Special::Warp => self.warp.index as u64,
            Special::ActiveMask => self.path.lanes.into(),
            Special::Clock => self.machine.log.budget.spent * CYCLES_PER_INSTRUCTION,
            Special::DynamicSharedBytes => self.machine.shared.dynamic_bytes.into(),
            Special::GridWorkspace => self.machine.address_of_grid_workspace()?,
        };
        self.write_uniform(&operation.results, value);
        Ok(())
    }
}

/// A dependent chain of instructions runs at about this pace on hardware.
const CYCLES_PER_INSTRUCTION: u64 = 8;
