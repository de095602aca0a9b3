//! Turns what the warps of one block do into its trace.

use std::ops::Range;
use std::sync::Arc;

use warpschool_api::{Activity, Deed, Spot, Standing};

use super::record::{Access, Event, Scope, State, Trace, WINDOW_TICKS, WarpState, What, WordKey};
use super::region::Regions;
use crate::code::Slot;
use crate::exec::{Action, Area, Executor, Machine, PathState, Request, Warp};
use crate::ir::{Named, Note, Space};
use crate::lanes::{WARP_SIZE, first_lane, lanes_in, lanes_where};
use crate::memory::address::Window;

pub struct Recorder {
    pub trace: Trace,
    warps: Vec<Followed>,
}

#[derive(Clone, Default)]
struct Followed {
    visits: [Visit; WARP_SIZE],
    homes: Vec<Home>,
    has_finished: bool,
}

/// A lane's stay on one line of one call.
#[derive(Clone, Copy, Default)]
struct Visit {
    line: u32,
    base: usize,
    lowest_step: u32,
    last_step: u32,
}

impl Visit {
    /// Whether this is a new stay. Going back to code that has run during this one begins a loop's next round.
    fn arrive(&mut self, line: u32, base: usize, step: u32) -> bool {
        let is_new =
            (self.line, self.base) != (line, base) || (self.lowest_step..=self.last_step).contains(&step);
        let lowest_step = if is_new { step } else { step.min(self.lowest_step) };
        *self = Self { line, base, lowest_step, last_step: step };
        is_new
    }
}

/// A variable in a warp's local memory.
#[derive(Clone)]
struct Home {
    named: Arc<Named>,
    base: usize,
    start: u32,
    lane_stride: u32,
}

impl Home {
    fn range(&self, lane: usize) -> Range<u32> {
        let start = self.start + lane as u32 * self.lane_stride;
        start..start + self.named.bytes()
    }
}

pub fn deed(action: Action) -> Deed {
    match action {
        Action::Load => Deed::Read,
        Action::Store => Deed::Write,
        Action::Atomic => Deed::Update,
    }
}

fn parked(warp: &Warp) -> Vec<(u32, Standing)> {
    let standing = |path: &crate::exec::Path| {
        let activity =
            if path.state == PathState::AtBarrier { Activity::AtBarrier } else { Activity::Waiting };
        (path.lanes, Standing { activity, line: warp.place_of(path).map(|place| place.line) })
    };
    warp.paths.iter().map(standing).collect()
}

impl Recorder {
    /// The window opens at the spot's time.
    pub fn new(machine: &Machine, from: Spot) -> Self {
        let geometry = machine.geometry;
        let shared = (machine.shared.arrays.iter())
            .map(|array| vec![(array.space == Space::ZeroedShared).then_some(0); array.bytes as usize])
            .collect();
        let trace = Trace {
            launch: from.launch,
            block: from.block,
            geometry,
            regions: Regions::of_launch(machine),
            window: from.time..from.time.saturating_add(WINDOW_TICKS),
            duration: 0,
            initial: State { shared, warps: vec![WarpState::not_started(); geometry.warps()] },
            events: Vec::new(),
        };
        Self { trace, warps: vec![Followed::default(); geometry.warps()] }
    }

    /// False once the window has closed.
    pub fn advance(&mut self, time: u32) -> bool {
        self.trace.duration = time;
        time < self.trace.window.end
    }

    fn add(&mut self, warp: usize, lanes: u32, what: What) {
        let event = Event { time: self.trace.duration, warp, lanes, what };
        if event.time < self.trace.window.start {
            self.trace.initial.apply(&event);
        } else {
            self.trace.events.push(event);
        }
    }

    pub fn rest(&mut self, warp: &Warp) {
        if !std::mem::replace(&mut self.warps[warp.index].has_finished, warp.alive == 0) {
            self.add(warp.index, 0, What::Rest(parked(warp)));
        }
    }

    pub fn note(&mut self, executor: &Executor, note: &Note, operands: &[Slot]) {
        let (warp, path, base) = (&*executor.warp, executor.path, executor.row_index(0));
        let row = |slot: Slot| &warp.registers.rows[executor.row_index(slot)];
        match note {
            Note::Line(visible) => {
                let (line, visits) =
                    (executor.place().map_or(0, |at| at.line), &mut self.warps[warp.index].visits);
                if lanes_in(path.lanes).filter(|&lane| visits[lane].arrive(line, base, path.step)).count() > 0
                {
                    let scope = Scope { line, visible: visible.clone(), base };
                    self.add(warp.index, path.lanes, What::Stop { scope, others: parked(warp) });
                }
            }
            Note::Value(named) => {
                for (word, &slot) in (0..).zip(operands) {
                    let unset = warp.registers.unset_in(executor.row_index(slot), path.lanes).lanes;
                    let key = WordKey::new(base, named, word);
                    self.add(warp.index, path.lanes, What::Value { key, row: Box::new(*row(slot)), unset });
                }
            }
            Note::Home(named) => {
                let window = Window::of(u64::from(row(operands[1])[first_lane(path.lanes)]) << 32);
                let Some(extent) = executor.extent_in(window).filter(|extent| extent.bytes >= named.bytes())
                else {
                    return;
                };
                let home =
                    Home { named: named.clone(), base, start: extent.start, lane_stride: extent.lane_stride };
                self.read_home(warp, path.lanes, &home);
                let homes = &mut self.warps[warp.index].homes;
                homes.retain(|known| !(known.base == base && Arc::ptr_eq(&known.named, named)));
                homes.push(home);
            }
            Note::Stretch(flows) => {
                self.add(warp.index, path.lanes, What::Stretch { flows: flows.clone(), base })
            }
        }
    }

    fn read_home(&mut self, warp: &Warp, lanes: u32, home: &Home) {
        for word in 0..home.named.bytes().div_ceil(4) {
            let bytes = |lane: usize| home.range(lane).skip(4 * word as usize).take(4).map(|at| at as usize);
            let value =
                |lane| bytes(lane).rev().fold(0, |bits, at| bits << 8 | u32::from(warp.local.data[at]));
            let unset = lanes_where(|lane| bytes(lane).all(|at| !warp.local.set.has_any(at, 1)));
            let (key, row) =
                (WordKey::new(home.base, &home.named, word), Box::new(std::array::from_fn(value)));
            self.add(warp.index, lanes, What::Value { key, row, unset });
        }
    }

    pub fn request(
        &mut self,
        executor: &mut Executor,
        request: &Request,
        deed: Deed,
        writers: Vec<Option<Spot>>,
    ) {
        let (area, bytes, warp) = (request.extent.area, request.bytes, executor.warp.index);
        let line = executor.place().map(|place| place.line);
        let mut access = Access {
            area,
            deed,
            line,
            bytes,
            positions: request.offsets,
            data: Vec::new(),
            unset: 0,
            writers,
        };
        if !matches!(area, Area::Local(_)) {
            self.trace.regions.learn(executor.machine, area);
            let (data, set) = executor.storage(area);
            for (lane, &offset) in request.offsets.iter().enumerate() {
                let range = offset as usize..(offset + bytes) as usize;
                access.unset |= u32::from(range.clone().all(|at| !set.has_any(at, 1))) << lane;
                access.data.extend(&data[range]);
                access.positions[lane] = request.position(lane);
            }
        } else if deed != Deed::Read {
            let homes = std::mem::take(&mut self.warps[warp].homes);
            for home in &homes {
                if lanes_in(request.lanes).any(|lane| home.range(lane).contains(&request.offsets[lane])) {
                    self.read_home(executor.warp, request.lanes, home);
                }
            }
            self.warps[warp].homes = homes;
        }
        self.add(warp, request.lanes, What::Access(Box::new(access)));
    }
}
