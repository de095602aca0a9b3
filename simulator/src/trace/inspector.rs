//! Answers the page's questions about one program, running it again where what is kept does not tell.

use std::rc::Rc;

use warpschool_api::{Answer, Question, Spot};

use super::record::{Trace, WINDOW_TICKS};
use super::watcher::Watcher;
use super::{Probe, Task};
use crate::Gpu;

/// A host that does the same each time that it runs a case.
pub trait Replay {
    /// Their names. There is at least one.
    fn cases(&self) -> Vec<String>;

    /// Runs a case on a new device, to which the probe is attached first. An error is a sentence.
    fn run(&mut self, case: usize, probe: Probe) -> Result<Replayed, String>;
}

/// The device as a case left it.
pub struct Replayed {
    pub gpu: Gpu,
    /// The results first.
    pub buffers: Vec<HostBuffer>,
}

pub struct HostBuffer {
    pub name: String,
    pub address: u64,
    /// The length of its rows, if it has any.
    pub columns: Option<u32>,
}

pub struct Inspector {
    host: Box<dyn Replay>,
    pub(super) cases: Vec<String>,
    /// By case.
    surveys: Vec<Option<Rc<Survey>>>,
    /// The last one, with its case.
    trace: Option<(usize, Rc<Trace>)>,
}

/// What one run of a whole case tells.
pub(super) struct Survey {
    pub watcher: Box<Watcher>,
    pub end: Replayed,
}

/// Where a new window lies round a time.
#[derive(Clone, Copy)]
pub(super) enum Reach {
    /// Any that holds the time will do.
    Any,
    Ahead,
    Behind,
}

pub(super) type Told<T> = Result<T, String>;

impl Inspector {
    pub fn new(host: impl Replay + 'static) -> Self {
        let cases = host.cases();
        Self { host: Box::new(host), surveys: vec![None; cases.len()], cases, trace: None }
    }

    pub fn answer(&mut self, question: &Question) -> Answer {
        let answer = match question {
            Question::Look(look) => self.look(look).map(|scene| Answer::Scene(scene.into())),
            Question::Accesses(case) => self.accesses(self.case_named(case)),
        };
        answer.unwrap_or_else(Answer::Refused)
    }

    pub(super) fn case_named(&self, name: &str) -> usize {
        self.cases.iter().position(|case| case == name).unwrap_or(0)
    }

    fn run(&mut self, case: usize, task: Task) -> Told<(Task, Replayed)> {
        let mut end = self.host.run(case, Probe(task))?;
        let probe = end.gpu.probe.take().ok_or("The code could not be run again.")?;
        Ok((probe.0, end))
    }

    fn accesses(&mut self, case: usize) -> Told<Answer> {
        let (Task::Sample(sampler), _) = self.run(case, Task::Sample(Box::default()))? else {
            unreachable!("a probe keeps its task")
        };
        Ok(Answer::Accesses(sampler.into_accesses()))
    }

    fn watch(&mut self, case: usize, traced: Spot, ends_with_trace: bool) -> Told<(Survey, Rc<Trace>)> {
        self.trace = None;
        let task = Task::Watch(Watcher::new(traced, ends_with_trace).into());
        let (Task::Watch(mut watcher), end) = self.run(case, task)? else {
            unreachable!("a probe keeps its task")
        };
        let trace =
            Rc::new(watcher.take_trace().ok_or("No kernel starts, so there is nothing to step through.")?);
        self.trace = Some((case, trace.clone()));
        Ok((Survey { watcher, end }, trace))
    }

    pub(super) fn survey(&mut self, case: usize) -> Told<Rc<Survey>> {
        if let Some(survey) = &self.surveys[case] {
            return Ok(survey.clone());
        }
        let (survey, _) = self.watch(case, Spot::default(), false)?;
        Ok(self.surveys[case].insert(Rc::new(survey)).clone())
    }

    /// A trace of the spot's block that holds its time, or the block's end if that comes sooner.
    pub(super) fn trace(&mut self, case: usize, spot: Spot, reach: Reach) -> Told<Rc<Trace>> {
        /// What is kept on the other side, so that turning round needs no new run.
        const MARGIN: u32 = WINDOW_TICKS / 8;
        let start = spot.time.saturating_sub(match reach {
            Reach::Any => WINDOW_TICKS / 2,
            Reach::Ahead => MARGIN,
            Reach::Behind => WINDOW_TICKS - MARGIN,
        });
        let is_of_block = |(of_case, trace): &&(usize, Rc<Trace>)| {
            (*of_case, trace.launch, trace.block) == (case, spot.launch, spot.block)
        };
        if let Some((_, trace)) = self.trace.as_ref().filter(is_of_block) {
            let reaches = match reach {
                Reach::Any => true,
                Reach::Ahead => trace.is_to_end() || trace.window.start >= start,
                Reach::Behind => trace.window.start <= start,
            };
            if reaches && trace.window.contains(&spot.time.min(trace.duration)) {
                return Ok(trace.clone());
            }
        }
        let (_, trace) = self.watch(case, Spot { time: start, ..spot }, true)?;
        if start > trace.duration {
            return self.trace(case, Spot { time: trace.duration, ..spot }, Reach::Behind);
        }
        Ok(trace)
    }
}
