//! Where each move of the debugger leads.

use warpschool_api::{ArrayId, Direction, Finding, FindingKind, Look, Move, Scene, Spot};

use super::inspector::{Inspector, Reach, Survey, Told};
use super::record::{Event, Trace, WINDOW_TICKS, warp_of};
use super::watcher::{Rival, Site};
use crate::exec::Area;
use crate::lanes::first_lane;
use crate::memory::BufferId;

/// Where a move has ended.
pub struct Arrival {
    pub case: usize,
    pub spot: Spot,
    pub note: Option<String>,
    /// The spot is that of a write, which the user has asked about.
    pub is_write: bool,
}

impl Arrival {
    fn to(self, spot: Spot) -> Self {
        Self { spot, ..self }
    }

    fn noting(self, note: &str) -> Self {
        Self { note: Some(note.to_owned()), ..self }
    }
}

impl Trace {
    /// The first such event after a time, or the last before it.
    fn seek(&self, time: u32, direction: Direction, wanted: impl Fn(&Event) -> bool) -> Option<&Event> {
        match direction {
            Direction::Forwards => self.split_at(time).1.iter().find(|event| wanted(event)),
            Direction::Backwards => self.split_at(time.checked_sub(1)?).0.iter().rfind(|event| wanted(event)),
        }
    }

    fn has_more(&self, direction: Direction) -> bool {
        !if direction == Direction::Forwards { self.is_to_end() } else { self.is_from_start() }
    }

    /// A spot at an event, with this thread if it takes part.
    fn at(&self, event: &Event, thread: u32) -> Spot {
        let thread = if event.includes(thread) { thread } else { event.thread(first_lane(event.lanes)) };
        self.spot(thread, event.time)
    }
}

impl Survey {
    /// The nearest spot that the case has.
    fn clamp(&self, spot: Spot) -> Spot {
        let launch = spot.launch.min(self.watcher.launches.len() as u32 - 1);
        let geometry = self.watcher.launches[launch as usize].geometry;
        let block = u64::from(spot.block).min(geometry.blocks() - 1) as u32;
        Spot { launch, block, thread: spot.thread.min(geometry.threads() - 1), time: spot.time }
    }

    pub fn buffer_named(&self, name: &str) -> Option<BufferId> {
        let buffer = self.end.buffers.iter().find(|buffer| buffer.name == name)?;
        self.end.gpu.memory.live_buffer(buffer.address).ok()
    }
}

impl Inspector {
    pub(super) fn look(&mut self, look: &Look) -> Told<Scene> {
        let case = self.case_named(&look.case);
        let spot = self.survey(case)?.clamp(look.from);
        let here = Arrival { case, spot, note: None, is_write: false };
        let arrival = match &look.to {
            Move::Stay => here,
            Move::Write => Arrival { is_write: true, ..here },
            Move::Start => self.start(here)?,
            Move::Scrub => self.scrub(here)?,
            Move::Step(direction) => self.step(here, *direction)?,
            Move::Continue(direction, lines) => self.run_to(here, *direction, lines)?,
            Move::Writer { array, offset } => self.writer(here, array, *offset)?,
            Move::Finding { finding, to_other } => self.finding(here, finding, *to_other)?,
        };
        let (survey, trace) =
            (self.survey(arrival.case)?, self.trace(arrival.case, arrival.spot, Reach::Any)?);
        Ok(super::scene::draw(&self.cases, &survey, &trace, arrival, look))
    }

    /// Looks from a spot, in a new window if the present one ends first. The error is the trace that was searched.
    fn seek(
        &mut self,
        from: &Arrival,
        direction: Direction,
        wanted: &dyn Fn(&Event) -> bool,
    ) -> Told<Result<Spot, std::rc::Rc<Trace>>> {
        let further = if direction == Direction::Forwards { Reach::Ahead } else { Reach::Behind };
        let mut trace = self.trace(from.case, from.spot, Reach::Any)?;
        if trace.seek(from.spot.time, direction, wanted).is_none() && trace.has_more(direction) {
            trace = self.trace(from.case, from.spot, further)?;
        }
        let time = trace.seek(from.spot.time, direction, wanted).map(|event| event.time);
        Ok(time.map(|time| Spot { time, ..from.spot }).ok_or(trace))
    }

    fn at_edge(here: Arrival, trace: &Trace, direction: Direction) -> Arrival {
        let time = if direction == Direction::Forwards { trace.window.end - 1 } else { trace.window.start };
        let spot = Spot { time, ..here.spot };
        here.to(spot).noting("This is as far as one recording reaches. Go on, and more is recorded.")
    }

    fn start(&mut self, here: Arrival) -> Told<Arrival> {
        let spot = Spot { time: 0, ..here.spot };
        let arrival = self.step(here.to(spot), Direction::Forwards)?;
        let has_run = self.trace(arrival.case, arrival.spot, Reach::Any)?.duration > 0;
        Ok(if has_run { arrival } else { arrival.noting("A fault ends the launch before this one starts.") })
    }

    fn scrub(&mut self, here: Arrival) -> Told<Arrival> {
        let trace = self.trace(here.case, here.spot, Reach::Any)?;
        let (before, after) = trace.split_at(here.spot.time);
        let halt = before
            .iter()
            .rfind(|event| event.is_halt())
            .or_else(|| after.iter().find(|event| event.is_halt()));
        let spot = Spot { time: halt.map_or(here.spot.time, |event| event.time), ..here.spot };
        Ok(here.to(spot))
    }

    fn step(&mut self, here: Arrival, direction: Direction) -> Told<Arrival> {
        let warp = warp_of(here.spot.thread);
        Ok(match (self.seek(&here, direction, &|event| event.warp == warp && event.is_halt())?, direction) {
            (Ok(spot), _) => here.to(spot),
            (Err(trace), _) if trace.has_more(direction) => Self::at_edge(here, &trace, direction),
            (Err(_), Direction::Forwards) => here.noting("This warp runs no further line."),
            (Err(_), Direction::Backwards) => here.noting("This warp has run no earlier line."),
        })
    }

    /// Keeps to the thread's warp, unless that never comes to any of the lines.
    fn run_to(&mut self, here: Arrival, direction: Direction, lines: &[u32]) -> Told<Arrival> {
        let warp = warp_of(here.spot.thread);
        let is_hit = |event: &Event| event.stop_line().is_some_and(|line| lines.contains(&line));
        let trace = match self.seek(&here, direction, &|event| event.warp == warp && is_hit(event))? {
            Ok(spot) => return Ok(here.to(spot)),
            Err(trace) => trace,
        };
        let is_others_only = !trace.events.iter().any(|event| event.warp == warp && is_hit(event));
        if let Some(event) = trace.seek(here.spot.time, direction, is_hit).filter(|_| is_others_only) {
            let note =
                format!("Warp {warp} does not come to a breakpoint here, so this is warp {}.", event.warp);
            return Ok(here.to(trace.at(event, u32::MAX)).noting(&note));
        }
        if trace.has_more(direction) {
            return Ok(Self::at_edge(here, &trace, direction));
        }
        let (spot, note) = (here.spot, "No breakpoint is reached on the way.");
        let arrival = match direction {
            Direction::Forwards => here.to(Spot { time: trace.duration, ..spot }),
            Direction::Backwards => self.start(here)?,
        };
        Ok(if lines.is_empty() { arrival } else { arrival.noting(note) })
    }

    /// The last thing that `find` gives in any window, going back from a spot. It is told the time to look up to.
    fn look_back<T>(
        &mut self,
        case: usize,
        from: Spot,
        find: impl Fn(&Trace, u32) -> Option<T>,
    ) -> Told<Option<T>> {
        /// Each costs a run of the case.
        const MAX_WINDOWS: usize = 16;
        let mut trace = self.trace(case, from, Reach::Any)?;
        for _ in 0..MAX_WINDOWS {
            let found = find(&trace, from.time);
            if found.is_some() || trace.is_from_start() {
                return Ok(found);
            }
            trace = self.trace(case, Spot { time: trace.window.start - 1, ..from }, Reach::Behind)?;
        }
        Err(format!(
            "That moment lies more than {} steps back, which is too far to search.",
            MAX_WINDOWS as u32 * WINDOW_TICKS
        ))
    }

    fn writer(&mut self, here: Arrival, array: &ArrayId, offset: u32) -> Told<Arrival> {
        let (writer, none) = match array {
            ArrayId::Shared(index) => {
                let find =
                    |trace: &Trace, time| trace.last_write(Area::Shared(*index as usize), offset, time);
                (
                    self.look_back(here.case, here.spot, find)?,
                    "Nothing has written that element yet.".to_owned(),
                )
            }
            ArrayId::Buffer(name) => {
                let survey = self.survey(here.case)?;
                let writer = survey.buffer_named(name).and_then(|id| survey.watcher.writers.of(id, offset));
                (
                    writer,
                    format!("No kernel writes `{name}[{}]`: it holds what the host put there.", offset / 4),
                )
            }
        };
        match writer {
            Some(spot) => Ok(Arrival { spot, is_write: true, ..here }),
            None if here.spot.time == 0 => Ok(self.start(here)?.noting(&none)),
            None => Ok(here.noting(&none)),
        }
    }

    fn finding(&mut self, here: Arrival, finding: &Finding, to_other: bool) -> Told<Arrival> {
        for case in 0..self.cases.len() {
            if let Some(site) = self.survey(case)?.watcher.site_of(finding) {
                return Ok(Arrival { case, spot: self.party(case, site, to_other)?, ..here });
            }
        }
        Ok(self.start(here)?.noting("That fault does not happen in any case that the debugger can run."))
    }

    fn party(&mut self, case: usize, site: &Site, is_other: bool) -> Told<Spot> {
        let Site { finding, mut spot, mut has_thread, .. } = site.clone();
        let line = if is_other { finding.other_line } else { finding.line };
        match site.rival {
            _ if !is_other => {}
            Some(rival) => (spot, has_thread) = (self.rival_access(case, site, rival)?, true),
            None => has_thread = false,
        }
        let stop = self.look_back(case, spot, |trace, time| {
            let is_wanted = |event: &&Event| {
                line.is_some() && event.stop_line() == line && (!has_thread || event.includes(spot.thread))
            };
            let event = trace.split_at(time).0.iter().rfind(is_wanted)?;
            Some(trace.at(event, if has_thread { spot.thread } else { u32::MAX }))
        })?;
        // At a barrier, what matters is where all the threads have come to stand.
        Ok(match stop {
            Some(stop) if finding.kind == FindingKind::BarrierDivergence => Spot { time: spot.time, ..stop },
            stop => stop.unwrap_or(spot),
        })
    }

    fn rival_access(&mut self, case: usize, site: &Site, rival: Rival) -> Told<Spot> {
        // Lanes of one request can race with each other, and that is recorded just after its finding.
        let time = if rival.block == site.spot.block { site.spot.time + 1 } else { u32::MAX };
        let from = Spot { block: rival.block, thread: rival.thread, time, ..site.spot };
        let access = self.look_back(case, from, |trace, time| {
            let is_wanted = |event: &&Event| {
                event.access().filter(|_| event.includes(rival.thread)).is_some_and(|access| {
                    (access.area, access.line) == (rival.area, site.finding.other_line)
                        && access.range(super::record::lane_of(rival.thread)).contains(&rival.position)
                })
            };
            trace.split_at(time).0.iter().rfind(is_wanted).map(|event| event.time)
        })?;
        Ok(Spot { time: access.unwrap_or(time), ..from })
    }
}
