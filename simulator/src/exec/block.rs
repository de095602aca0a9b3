//! A block's warps take turns, and meet at barriers.

use super::warp::State;
use super::{Executor, Machine, Path, Stop, Warp};
use crate::code::Operation;
use crate::ir::{Barrier, BarrierKind, Op, Place};
use crate::lanes::{Active, WARP_SIZE, first_lane, lanes_in};
use crate::memory::Scratch;
use crate::observe::{BlockOrder, Use};

const BARRIER_COUNT: usize = 16;

/// What the warps of a block share.
#[derive(Default)]
pub struct Block {
    pub id: [u32; 3],
    /// Its position in the grid, x fastest.
    pub number: u64,
    pub shared: Scratch,
    pub order: BlockOrder,
    /// The loop in which a thread last waited for memory to change, and that thread.
    pub last_spin: Option<(Option<Place>, u32)>,
    /// Warp instructions so far.
    pub spent: u64,
    /// For each barrier, the warps that arrived without waiting.
    arrived: [u32; BARRIER_COUNT],
}

/// A block that has started and not ended. An ended one's memory is used for the next.
pub struct Resident<'a> {
    pub block: Block,
    warps: Vec<Warp<'a>>,
}

pub enum Progress {
    Ended,
    /// Its threads wait for memory that only another block can change.
    Stalled,
}

/// Lanes that wait at a barrier.
pub struct Waiting {
    pub warp: usize,
    pub path: Path,
    barrier: Barrier,
    number: usize,
    thread_count: u32,
}

impl<'a> Machine<'a> {
    pub(super) fn start_block(
        &mut self,
        number: u64,
        spare: Option<Resident<'a>>,
    ) -> Result<Resident<'a>, Stop> {
        let mut resident = spare.unwrap_or_else(|| Resident {
            block: Block::default(),
            warps: (0..self.geometry.warps()).map(|index| Warp::new(index, &self.geometry)).collect(),
        });
        let Resident { block, warps } = &mut resident;
        (block.number, block.id) = (number, self.geometry.block_id(number));
        (block.last_spin, block.spent, block.arrived) = (None, 0, [0; BARRIER_COUNT]);
        self.shared.reset(&mut block.shared, self.checks.is_some());
        self.log.budget.spend(u64::from(self.shared.bytes / 1024));
        if let Some(checks) = &mut self.checks {
            checks.races.start_block(&mut block.order, number, warps.len(), self.shared.arrays.len());
            checks.unset.start_block();
        }
        for warp in warps {
            warp.alive = warp.present;
            warp.frames.clear();
            warp.polls = Default::default();
            warp.registers.forget_unset();
            let path = self.enter(warp, self.kernel.function, None, warp.present)?;
            warp.park(path);
        }
        Ok(resident)
    }

    pub(super) fn run_block(
        &mut self,
        Resident { block, warps }: &mut Resident<'a>,
    ) -> Result<Progress, Stop> {
        if let Some(checks) = &mut self.checks {
            checks.races.resume_block(&mut block.order);
        }
        let mut waiting = Vec::new();
        loop {
            let changes = self.changes;
            for warp in warps.iter_mut() {
                let spent = self.log.budget.spent;
                Executor::take_turn(self, block, warp)?;
                self.probe_rest(block, std::slice::from_ref(warp));
                block.spent += self.log.budget.spent - spent;
                self.check_budget(block)?;
            }
            if warps.iter().all(|warp| warp.alive == 0) {
                return Ok(Progress::Ended);
            }
            list_waiting(warps, &mut waiting);
            let any_in = |warps: &[Warp], state| warps.iter().any(|warp| warp.has_path_in(state));
            if self.open_barrier(block, warps, &mut waiting) || any_in(warps, State::Ready) {
                continue;
            }
            if !any_in(warps, State::Yielded) {
                return Err(self.report_barrier_deadlock(block, warps, &waiting));
            }
            if self.changes == changes {
                return Ok(Progress::Stalled);
            }
        }
    }

    /// Lets the threads at one barrier go on, if all that it waits for have come.
    fn open_barrier(
        &mut self,
        block: &mut Block,
        warps: &mut [Warp<'a>],
        waiting: &mut Vec<Waiting>,
    ) -> bool {
        let is_complete = |first: &Waiting| {
            let mut lanes = [0; 32];
            waiting
                .iter()
                .filter(|other| other.number == first.number)
                .for_each(|other| lanes[other.warp] |= other.path.lanes);
            let has_come = |warp: &Warp| {
                lanes[warp.index] == warp.alive || block.arrived[first.number] >> warp.index & 1 != 0
            };
            match first.thread_count {
                0 => warps.iter().all(has_come),
                // Hardware counts whole warps.
                count => {
                    let took_part =
                        |warp: &&Warp| warp.alive != 0 || block.arrived[first.number] >> warp.index & 1 != 0;
                    warps.iter().filter(took_part).filter(|warp| has_come(warp)).count() * WARP_SIZE
                        >= count as usize
                }
            }
        };
        let firsts =
            (0..BARRIER_COUNT).filter_map(|number| waiting.iter().find(|waiting| waiting.number == number));
        let Some(&Waiting { number, barrier, thread_count, .. }) =
            firsts.into_iter().find(|first| is_complete(first))
        else {
            return false;
        };
        waiting.retain(|waiting| waiting.number == number);
        block.arrived[number] = 0;

        if thread_count == 0 && self.checks.is_some() {
            self.check_barrier(block, warps, waiting);
        }
        if let Some(checks) = &mut self.checks {
            checks.races.barrier(&mut block.order, barrier);
        }
        if let Some(tally) = &mut self.tally {
            tally.of_line(warps[waiting[0].warp].place_of(&waiting[0].path)).barriers += 1;
        }
        let reduction = reduce(barrier.kind, warps, waiting);
        for Waiting { warp, path, .. } in waiting.iter() {
            let warp = &mut warps[*warp];
            let (operation, base) = warp.pending(path);
            if let Some(&result) = operation.results.first() {
                warp.registers.write(
                    base + result as usize,
                    &[reduction; WARP_SIZE],
                    &Active::new(path.lanes),
                );
            }
            warp.paths.retain(|other| other.lanes != path.lanes);
            warp.park(Path { step: path.step + 1, state: State::Ready, ..*path });
        }
        self.probe_rest(block, warps);
        true
    }
}

fn list_waiting(warps: &[Warp], waiting: &mut Vec<Waiting>) {
    waiting.clear();
    for warp in warps {
        for &path in warp.paths_in(State::AtBarrier) {
            let (operation, base) = warp.pending(&path);
            let Op::Barrier(barrier) = operation.op else { unreachable!("the path waits at a barrier") };
            let operand = |index: usize| {
                warp.registers.rows[base + operation.operands[index] as usize][first_lane(path.lanes)]
            };
            let number = operand(0) as usize % BARRIER_COUNT;
            waiting.push(Waiting { warp: warp.index, path, barrier, number, thread_count: operand(1) });
        }
    }
}

fn reduce(kind: BarrierKind, warps: &[Warp], waiting: &[Waiting]) -> u32 {
    let truths = || {
        waiting.iter().flat_map(|Waiting { warp, path, .. }| {
            let (operation, base) = warps[*warp].pending(path);
            let row = &warps[*warp].registers.rows[base + operation.operands[2] as usize];
            lanes_in(path.lanes).map(|lane| row[lane] != 0)
        })
    };
    match kind {
        BarrierKind::Count => truths().filter(|&truth| truth).count() as u32,
        BarrierKind::All => truths().all(|truth| truth).into(),
        BarrierKind::Any => truths().any(|truth| truth).into(),
        BarrierKind::Wait | BarrierKind::Arrive => 0,
    }
}

impl Executor<'_, '_> {
    /// Gives the next step if the lanes need not wait.
    pub(super) fn arrive_at_barrier(&mut self, barrier: Barrier, operation: &Operation) -> Option<u32> {
        self.check_use(&operation.operands, Use::Branch);
        if barrier.kind == BarrierKind::Arrive {
            let number =
                self.row(operation.operands[0])[first_lane(self.path.lanes)] as usize % BARRIER_COUNT;
            self.block.arrived[number] |= 1 << self.warp.index;
            return Some(self.path.step + 1);
        }
        self.warp.park(Path { state: State::AtBarrier, ..self.path });
        None
    }
}
