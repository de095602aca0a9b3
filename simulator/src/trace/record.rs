//! The record of one block: its state where the window opens, and the events in the window.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use warpschool_api::{Activity, Deed, Spot, Standing};

use super::region::Regions;
use crate::exec::{Area, Geometry};
use crate::ir::{Flow, Named};
use crate::lanes::{Row, WARP_SIZE, has_lane, lanes_in};

/// The ticks of a block's clock that one trace holds, which bounds its memory and the time of a step.
pub const WINDOW_TICKS: u32 = 120_000;

pub struct Trace {
    pub launch: u32,
    pub block: u32,
    pub geometry: Geometry,
    pub regions: Regions,
    pub window: Range<u32>,
    /// The block's last time.
    pub duration: u32,
    pub initial: State,
    pub events: Vec<Event>,
}

pub struct Event {
    pub time: u32,
    pub warp: usize,
    pub lanes: u32,
    pub what: What,
}

pub enum What {
    /// The lanes are about to run a line, while the warp's others stand so.
    Stop {
        scope: Scope,
        others: Vec<(u32, Standing)>,
    },
    /// No lane runs. With none left standing, the warp has just finished.
    Rest(Vec<(u32, Standing)>),
    Value {
        key: WordKey,
        row: Box<Row>,
        unset: u32,
    },
    Stretch {
        flows: Arc<[Flow]>,
        base: usize,
    },
    Access(Box<Access>),
}

#[derive(Clone)]
pub struct Scope {
    pub line: u32,
    pub visible: Arc<[Arc<Named>]>,
    /// Tells one call of a function from another that is under way.
    pub base: usize,
}

/// One word of a variable in one call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct WordKey {
    base: usize,
    variable: usize,
    word: u32,
}

impl WordKey {
    pub fn new(base: usize, named: &Arc<Named>, word: u32) -> Self {
        Self { base, variable: Arc::as_ptr(named).addr(), word }
    }
}

pub struct Access {
    pub area: Area,
    pub deed: Deed,
    pub line: Option<u32>,
    pub bytes: u32,
    /// Within the array; for a local, within the warp's local memory.
    pub positions: Row,
    /// What each lane's bytes hold afterwards.
    pub data: Vec<u8>,
    pub unset: u32,
    /// For a read of a buffer that kernels have written, each lane's writer.
    pub writers: Vec<Option<Spot>>,
}

impl Access {
    pub fn range(&self, lane: usize) -> Range<u32> {
        self.positions[lane]..self.positions[lane] + self.bytes
    }

    pub fn data_of(&self, lane: usize) -> &[u8] {
        &self.data[lane * self.bytes as usize..][..self.bytes as usize]
    }
}

impl Event {
    pub fn includes(&self, thread: u32) -> bool {
        self.warp == warp_of(thread) && has_lane(self.lanes, lane_of(thread))
    }

    pub fn thread(&self, lane: usize) -> u32 {
        (self.warp * WARP_SIZE + lane) as u32
    }

    pub fn stop_line(&self) -> Option<u32> {
        if let What::Stop { scope, .. } = &self.what { Some(scope.line) } else { None }
    }

    /// Stepping halts at a line, and where the warp finishes.
    pub fn is_halt(&self) -> bool {
        matches!(&self.what, What::Stop { .. }) || matches!(&self.what, What::Rest(rest) if rest.is_empty())
    }

    pub fn access(&self) -> Option<&Access> {
        if let What::Access(access) = &self.what { Some(access) } else { None }
    }
}

pub fn warp_of(thread: u32) -> usize {
    thread as usize / WARP_SIZE
}

pub fn lane_of(thread: u32) -> usize {
    thread as usize % WARP_SIZE
}

#[derive(Clone)]
pub struct State {
    /// Each array's bytes, where they are set.
    pub shared: Vec<Vec<Option<u8>>>,
    pub warps: Vec<WarpState>,
}

#[derive(Clone)]
pub struct WarpState {
    /// The lanes that have not finished.
    standings: Vec<(u32, Standing)>,
    /// Where each lane last stopped.
    scopes: Vec<(u32, Scope)>,
    pub words: FxHashMap<WordKey, Word>,
    /// The times of its last two halts, the later first.
    pub halts: [u32; 2],
}

#[derive(Clone, Default)]
pub struct Word {
    pub row: Row,
    pub set: u32,
    pub changed_at: u32,
}

impl WarpState {
    pub fn not_started() -> Self {
        let standings = vec![(u32::MAX, Standing { activity: Activity::NotStarted, line: None })];
        Self { standings, scopes: Vec::new(), words: FxHashMap::default(), halts: [0; 2] }
    }

    pub fn standing(&self, lane: usize) -> Standing {
        let standing = self.standings.iter().find(|(lanes, _)| has_lane(*lanes, lane));
        standing.map_or(Standing { activity: Activity::Finished, line: None }, |&(_, standing)| standing)
    }

    pub fn scope(&self, lane: usize) -> Option<&Scope> {
        self.scopes.iter().find(|(lanes, _)| has_lane(*lanes, lane)).map(|(_, scope)| scope)
    }
}

impl State {
    pub fn apply(&mut self, event: &Event) {
        let warp = &mut self.warps[event.warp];
        if event.is_halt() {
            warp.halts = [event.time, warp.halts[0]];
        }
        match &event.what {
            What::Stop { scope, others } => {
                warp.standings.clone_from(others);
                warp.standings
                    .push((event.lanes, Standing { activity: Activity::Active, line: Some(scope.line) }));
                warp.scopes.retain_mut(|(lanes, _)| {
                    *lanes &= !event.lanes;
                    *lanes != 0
                });
                warp.scopes.push((event.lanes, scope.clone()));
            }
            What::Rest(standings) => warp.standings.clone_from(standings),
            What::Value { key, row, unset } => {
                let word = warp.words.entry(*key).or_default();
                let before = (word.row, word.set);
                lanes_in(event.lanes).for_each(|lane| word.row[lane] = row[lane]);
                word.set = word.set & !event.lanes | event.lanes & !unset;
                if (word.row, word.set) != before {
                    word.changed_at = event.time;
                }
            }
            What::Access(access) if access.deed != Deed::Read => {
                let Area::Shared(array) = access.area else { return };
                for lane in lanes_in(event.lanes) {
                    let bytes = &mut self.shared[array][access.positions[lane] as usize..];
                    for (byte, &value) in bytes.iter_mut().zip(access.data_of(lane)) {
                        *byte = (!has_lane(access.unset, lane)).then_some(value);
                    }
                }
            }
            What::Access(_) | What::Stretch { .. } => {}
        }
    }
}

impl Trace {
    pub fn is_from_start(&self) -> bool {
        self.window.start == 0
    }

    pub fn is_to_end(&self) -> bool {
        self.window.end > self.duration
    }

    /// The events up to and at a time, and those after it.
    pub fn split_at(&self, time: u32) -> (&[Event], &[Event]) {
        self.events.split_at(self.events.partition_point(|event| event.time <= time))
    }

    pub fn state_at(&self, time: u32) -> State {
        let mut state = self.initial.clone();
        self.split_at(time).0.iter().for_each(|event| state.apply(event));
        state
    }

    pub fn spot(&self, thread: u32, time: u32) -> Spot {
        Spot { launch: self.launch, block: self.block, thread, time }
    }

    /// The last write of a byte, up to a time. Of lanes that write it together, the last prevails.
    pub fn last_write(&self, area: Area, position: u32, time: u32) -> Option<Spot> {
        self.split_at(time).0.iter().rev().find_map(|event| {
            let access = event.access().filter(|access| access.area == area && access.deed != Deed::Read)?;
            let lane = lanes_in(event.lanes).filter(|&lane| access.range(lane).contains(&position)).last()?;
            Some(self.spot(event.thread(lane), event.time))
        })
    }
}
