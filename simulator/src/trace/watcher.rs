//! Follows a whole case: its launches, where each finding first happens, and who last wrote each word. It keeps
//! every block's clock, so that these moments can be found again in a trace of that block.

use std::ops::Range;

use rustc_hash::FxHashMap;
use warpschool_api::{Finding, Language, Spot};

use super::record::Trace;
use super::recorder::{Recorder, deed};
use crate::code::Slot;
use crate::exec::{Action, Area, Executor, Geometry, Machine, Request, Warp};
use crate::ir::Note;
use crate::lanes::lanes_in;
use crate::memory::BufferId;

pub struct Watcher {
    /// The block to trace, and the time from which.
    traced: Spot,
    ends_with_trace: bool,
    recorder: Option<Recorder>,
    pub launches: Vec<Launched>,
    pub sites: Vec<Site>,
    pub writers: Writers,
    /// Of each block of this launch.
    clocks: Vec<u32>,
    now: Spot,
    /// The parties of the next finding.
    pub culprit: Option<u32>,
    pub rival: Option<Rival>,
}

pub struct Launched {
    pub kernel: String,
    pub geometry: Geometry,
    pub language: Language,
}

#[derive(Clone)]
pub struct Site {
    pub finding: Finding,
    pub spot: Spot,
    /// Otherwise the fault is the whole block's, and the spot's thread means nothing.
    pub has_thread: bool,
    pub rival: Option<Rival>,
}

/// The earlier access of a race.
#[derive(Clone, Copy)]
pub struct Rival {
    pub block: u32,
    pub thread: u32,
    pub area: Area,
    pub position: u32,
}

/// For each word of each buffer that a kernel has written.
#[derive(Default)]
pub struct Writers(FxHashMap<BufferId, Vec<Option<Spot>>>);

impl Writers {
    pub fn of(&self, buffer: BufferId, offset: u32) -> Option<Spot> {
        *self.0.get(&buffer)?.get(offset as usize / 4)?
    }

    fn set(&mut self, buffer: BufferId, bytes: Range<usize>, writer: Option<Spot>) {
        let (writers, words) = (self.0.entry(buffer).or_default(), bytes.start / 4..bytes.end.div_ceil(4));
        writers.resize(writers.len().max(words.end), None);
        writers[words].fill(writer);
    }

    /// A copy carries its words' writers with it.
    pub fn overwrite(&mut self, to: BufferId, range: Range<usize>, from: Option<(BufferId, usize)>) {
        let from = from.filter(|(source, _)| self.0.contains_key(source));
        if from.is_none() && !self.0.contains_key(&to) {
            return;
        }
        let writer = |skip: usize| from.and_then(|(source, start)| self.of(source, (start + skip) as u32));
        let copied: Vec<_> = (0..range.len()).step_by(4).map(writer).collect();
        range.step_by(4).zip(copied).for_each(|(at, writer)| self.set(to, at..at + 1, writer));
    }
}

impl Watcher {
    pub fn new(traced: Spot, ends_with_trace: bool) -> Self {
        Self {
            traced,
            ends_with_trace,
            recorder: None,
            launches: Vec::new(),
            sites: Vec::new(),
            writers: Writers::default(),
            clocks: Vec::new(),
            now: Spot::default(),
            culprit: None,
            rival: None,
        }
    }

    pub fn has_seen_enough(&self) -> bool {
        self.ends_with_trace && self.recorder.is_some()
    }

    pub fn take_trace(&mut self) -> Option<Trace> {
        self.recorder.take().map(|recorder| recorder.trace)
    }

    pub fn begin_launch(&mut self, machine: &Machine) {
        self.now = Spot { launch: self.launches.len() as u32, ..Spot::default() };
        self.clocks.clear();
        let (kernel, language) = (machine.kernel.name.clone(), machine.build.module.parts().language);
        self.launches.push(Launched { kernel, geometry: machine.geometry, language });
        if self.now.launch == self.traced.launch {
            self.recorder = Some(Recorder::new(machine, self.traced));
        }
    }

    /// Moves a block's clock on, and gives the recorder if this moment concerns it.
    fn tick(&mut self, block: u64) -> Option<&mut Recorder> {
        // Blocks start in order.
        self.clocks.resize(self.clocks.len().max(block as usize + 1), 0);
        let clock = &mut self.clocks[block as usize];
        *clock = clock.saturating_add(1);
        (self.now.block, self.now.time, self.rival) = (block as u32, *clock, None);
        let is_traced = (self.now.launch, self.now.block) == (self.traced.launch, self.traced.block);
        let recorder = self.recorder.as_mut().filter(|_| is_traced)?;
        recorder.advance(self.now.time).then_some(recorder)
    }

    pub fn rest(&mut self, block: u64, warp: &Warp) {
        if let Some(recorder) = self.tick(block) {
            recorder.rest(warp);
        }
    }

    pub fn note(&mut self, executor: &Executor, note: &Note, operands: &[Slot]) {
        if let Some(recorder) = self.tick(executor.block.number) {
            recorder.note(executor, note, operands);
        }
    }

    pub fn request(&mut self, executor: &mut Executor, request: &Request, action: Action) {
        let is_recorded = self.tick(executor.block.number).is_some();
        let mut seen = Vec::new();
        match request.extent.area {
            Area::Global(buffer) if action != Action::Load => {
                for lane in lanes_in(request.lanes) {
                    let (at, thread) = (request.offsets[lane] as usize, executor.thread(lane));
                    self.writers.set(
                        buffer,
                        at..at + request.bytes as usize,
                        Some(Spot { thread, ..self.now }),
                    );
                }
            }
            Area::Global(buffer) if is_recorded && self.writers.0.contains_key(&buffer) => {
                seen.extend(request.offsets.iter().map(|&offset| self.writers.of(buffer, offset)));
            }
            _ => {}
        }
        if let Some(recorder) = self.recorder.as_mut().filter(|_| is_recorded) {
            recorder.request(executor, request, deed(action), seen);
        }
    }

    pub fn note_finding(&mut self, finding: &Finding) {
        let (culprit, rival) = (self.culprit.take(), self.rival.take());
        if self.site_of(finding).is_none() {
            let spot = Spot { thread: culprit.unwrap_or(0), ..self.now };
            self.sites.push(Site { finding: finding.clone(), spot, has_thread: culprit.is_some(), rival });
        }
    }

    pub fn site_of(&self, wanted: &Finding) -> Option<&Site> {
        let key = |finding: &Finding| (finding.kind, finding.severity, finding.line, finding.other_line);
        self.sites.iter().find(|site| key(&site.finding) == key(wanted))
    }
}
