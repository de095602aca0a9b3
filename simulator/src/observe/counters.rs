//! Counts what a grid does, by source line and by buffer.

use std::collections::BTreeMap;

use std::ops::Range;

use rustc_hash::FxHashMap;
use warpschool_api::{BufferCounters, Counters, LaunchReport, LineCounters};

use super::transactions;
use crate::code::{Code, Control, Operation, Step};
use crate::exec::{Action, Area, Executor, Machine, Request};
use crate::ir::{Collective, FunctionId, Op, Place};
use crate::lanes::{first_lane, has_lane};

#[derive(Default)]
pub struct Tally<'a> {
    sheets: Vec<Sheet<'a>>,
    sheet_indices: FxHashMap<(FunctionId, Option<Place>), usize>,
    accounts: Vec<Account>,
    account_indices: FxHashMap<(Option<Place>, Option<Area>), usize>,
}

/// What one line did to one memory, or to none.
struct Account {
    place: Option<Place>,
    area: Option<Area>,
    counters: Counters,
}

/// How often each step of a function ran, for one line that calls it.
struct Sheet<'a> {
    code: &'a Code,
    called_from: Option<Place>,
    /// Warps and lanes, as differences from the step before: a run of steps is two updates.
    changes: Vec<(i64, i64)>,
    /// The account that each step last counted in, which is nearly always its next.
    last_accounts: Vec<usize>,
}

impl<'a> Tally<'a> {
    pub fn sheet(&mut self, function: FunctionId, called_from: Option<Place>, code: &'a Code) -> usize {
        *self.sheet_indices.entry((function, called_from)).or_insert_with(|| {
            self.sheets.push(Sheet {
                code,
                called_from,
                changes: vec![(0, 0); code.steps.len() + 1],
                last_accounts: vec![usize::MAX; code.steps.len()],
            });
            self.sheets.len() - 1
        })
    }

    #[inline(always)]
    pub fn count_steps(&mut self, sheet: usize, steps: Range<u32>, lanes: u32) {
        let (changes, lanes) = (&mut self.sheets[sheet].changes, i64::from(lanes.count_ones()));
        for (step, sign) in [(steps.start, 1), (steps.end, -1)] {
            let change = &mut changes[step as usize];
            *change = (change.0 + sign, change.1 + sign * lanes);
        }
    }

    pub fn of_line(&mut self, place: Option<Place>) -> &mut Counters {
        let index = self.account_index(place, None);
        &mut self.accounts[index].counters
    }

    #[inline(always)]
    fn of_step(&mut self, sheet: usize, step: u32, area: Option<Area>) -> &mut Counters {
        let Sheet { code, called_from, last_accounts, .. } = &self.sheets[sheet];
        let mut index = last_accounts[step as usize];
        if self.accounts.get(index).is_none_or(|account| account.area != area) {
            index = self.account_index(code.origins[step as usize].place.or(*called_from), area);
            self.sheets[sheet].last_accounts[step as usize] = index;
        }
        &mut self.accounts[index].counters
    }

    #[inline(never)]
    fn account_index(&mut self, place: Option<Place>, area: Option<Area>) -> usize {
        *self.account_indices.entry((place, area)).or_insert_with(|| {
            self.accounts.push(Account { place, area, counters: Counters::default() });
            self.accounts.len() - 1
        })
    }

    fn add_sheets_to_lines(&mut self) {
        for Sheet { code, called_from, changes, .. } in std::mem::take(&mut self.sheets) {
            let (mut warps, mut lanes) = (0, 0);
            for ((step, origin), change) in code.steps.iter().zip(&code.origins).zip(changes) {
                (warps, lanes) = (warps + change.0, lanes + change.1);
                if warps > 0 {
                    count_step(self.of_line(origin.place.or(called_from)), step, warps as u64, lanes as u64);
                }
            }
        }
    }
}

fn count_step(counters: &mut Counters, step: &Step, warps: u64, lanes: u64) {
    match step {
        // Hardware falls through most jumps.
        Step::Control(Control::Jump(_) | Control::Repeat(_)) => return,
        Step::Control(Control::Branch { counted: true, .. }) => counters.branches += warps,
        Step::Control(Control::Wait(Operation { op: Op::Collective(collective), .. })) => match collective {
            Collective::Shuffle(_) => counters.shuffles += warps,
            Collective::MatrixProduct(product) => {
                counters.flops +=
                    warps * 2 * [product.m, product.n, product.k].map(u64::from).iter().product::<u64>();
            }
            _ => {}
        },
        Step::Compute { alu, .. } => counters.flops += lanes * alu.flops(),
        _ => {}
    }
    counters.warp_instructions += warps;
    counters.thread_instructions += lanes;
}

impl Executor<'_, '_> {
    #[inline(always)]
    pub fn count(&mut self, area: Option<Area>, add: impl Fn(&mut Counters)) {
        if let Some(tally) = &mut self.machine.tally {
            add(tally.of_step(self.warp.frames[self.path.frame].sheet, self.path.step, area));
        }
    }

    #[inline(always)]
    pub fn count_request(&mut self, request: &Request, action: Action) {
        self.probe_request(request, action);
        let area = request.extent.area;
        let is_global = match area {
            _ if self.machine.tally.is_none() => return,
            Area::Global(id) if self.machine.memory[id].is_constant => return,
            Area::Local(_) => return,
            Area::Global(_) => true,
            Area::Shared(_) => false,
        };
        // An instruction whose lanes point into several buffers is still one request.
        let requests = u64::from(has_lane(request.lanes, first_lane(self.path.lanes)));
        let threads = u64::from(request.lanes.count_ones());
        if action == Action::Atomic {
            let conflicts = threads - transactions::distinct_units(request, request.bytes.ilog2());
            self.count(Some(area), |counters| {
                *(if is_global { &mut counters.global_atomics } else { &mut counters.shared_atomics }) +=
                    threads;
                counters.atomic_conflicts += conflicts;
            });
        } else if is_global {
            let (sectors, bytes) = (transactions::sectors(request), transactions::bytes_used(request));
            self.count(Some(area), |c| {
                let totals = match action {
                    Action::Load => [
                        &mut c.global_load_requests,
                        &mut c.global_load_sectors,
                        &mut c.global_loads,
                        &mut c.global_load_bytes_used,
                    ],
                    _ => [
                        &mut c.global_store_requests,
                        &mut c.global_store_sectors,
                        &mut c.global_stores,
                        &mut c.global_store_bytes_used,
                    ],
                };
                totals
                    .into_iter()
                    .zip([requests, sectors, threads, bytes])
                    .for_each(|(total, amount)| *total += amount);
            });
        } else {
            let conflicts = transactions::bank_conflicts(request);
            self.count(Some(area), |c| {
                *(if action == Action::Load {
                    &mut c.shared_load_requests
                } else {
                    &mut c.shared_store_requests
                }) += requests;
                c.shared_bank_conflicts += conflicts;
            });
        }
    }
}

impl Machine<'_> {
    pub fn launch_report(&mut self) -> LaunchReport {
        let mut tally = self.tally.take().unwrap_or_default();
        tally.add_sheets_to_lines();
        let mut report = LaunchReport {
            kernel: self.kernel.name.clone(),
            grid: self.geometry.grid,
            block: self.geometry.block,
            shared_bytes: self.shared.bytes,
            ..Default::default()
        };
        let (mut lines, mut areas) = (BTreeMap::<_, Counters>::new(), BTreeMap::<_, Counters>::new());
        for Account { place, area, counters } in &tally.accounts {
            *lines.entry(*place).or_default() += counters;
            if let Some(area) = area {
                *areas.entry(*area).or_default() += counters;
            }
        }
        for (place, counters) in lines {
            report.counters += &counters;
            if let Some(place) = place.filter(|_| counters != Counters::default()) {
                report.lines.push(LineCounters { file: self.file_of(place), line: place.line, counters });
            }
        }
        for (area, counters) in areas {
            let name = self.name_area(area).unwrap_or("other buffers");
            match report.buffers.iter_mut().find(|buffer| buffer.name == name) {
                Some(buffer) => buffer.counters += &counters,
                None => report.buffers.push(BufferCounters { name: name.to_owned(), counters }),
            }
        }
        report
    }
}
