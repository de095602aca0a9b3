//! Gathers findings. A fault that repeats is worded once, and then only counted.

use rustc_hash::FxHashMap;
use warpschool_api::{Finding, FindingKind, Severity};

use crate::exec::{Executor, Machine, Stop};
use crate::ir::Place;
use crate::lanes::first_lane;

/// Later faults mostly follow from the first ones.
const MAX_FINDINGS: usize = 50;

/// What makes two faults the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fault {
    pub kind: FindingKind,
    pub severity: Severity,
    pub place: Option<Place>,
    pub other_line: Option<u32>,
}

#[derive(Debug, Clone)]
pub struct Wording {
    pub message: String,
    pub advice: Option<String>,
}

#[derive(Default)]
pub struct Findings {
    pub list: Vec<Finding>,
    indices: FxHashMap<Fault, usize>,
}

impl Fault {
    pub fn error(kind: FindingKind, place: Option<Place>) -> Self {
        Self { kind, severity: Severity::Error, place, other_line: None }
    }

    /// The same two lines, met in the other order.
    fn mirrored(self) -> Option<Self> {
        let (place, line) = (self.place?, self.other_line?);
        Some(Self { place: Some(Place { line, ..place }), other_line: Some(place.line), ..self })
    }
}

impl Wording {
    pub fn new(message: String, advice: impl Into<String>) -> Self {
        Self { message, advice: Some(advice.into()) }
    }
}

impl Findings {
    /// Counts a known fault. False if it is new, and there is room for it.
    fn count_repeat(&mut self, fault: Fault, count: u64) -> bool {
        let known = self.indices.get(&fault).or_else(|| self.indices.get(&fault.mirrored()?));
        if let Some(&index) = known {
            self.list[index].count += count;
        }
        known.is_some() || self.list.len() >= MAX_FINDINGS
    }
}

impl<'a> Machine<'a> {
    pub fn report(&mut self, fault: Fault, count: u64, wording: impl FnOnce(&Self) -> Wording) {
        if !self.log.findings.count_repeat(fault, count) {
            self.record(fault, count, wording(self));
        }
    }

    fn record(&mut self, fault: Fault, count: u64, Wording { message, advice }: Wording) {
        let Fault { kind, severity, place, other_line } = fault;
        let (file, line) = (place.and_then(|place| self.file_of(place)), place.map(|place| place.line));
        let finding = Finding { kind, severity, file, line, other_line, message, advice, count };
        self.probe_finding(&finding);
        let findings = &mut self.log.findings;
        findings.indices.insert(fault, findings.list.len());
        findings.list.push(finding);
    }

    pub fn files(&self) -> &'a [String] {
        &self.build.module.parts().files
    }

    pub fn file_of(&self, place: Place) -> Option<String> {
        self.files().get(usize::from(place.file)).cloned()
    }

    pub fn add_finding(&mut self, place: Option<Place>, Finding { kind, message, advice, .. }: Finding) {
        self.report(Fault::error(kind, place), 1, |_| Wording { message, advice });
    }

    /// Records why the launch cannot go on.
    pub fn stop(
        &mut self,
        kind: FindingKind,
        place: Option<Place>,
        message: String,
        advice: Option<&str>,
    ) -> Stop {
        self.record(Fault::error(kind, place), 1, Wording { message, advice: advice.map(str::to_owned) });
        Stop(kind)
    }

    pub fn unsupported(&mut self, place: Option<Place>, what: &str) -> Stop {
        let message = format!("The simulator does not support {what}.");
        let advice = "This is a limit of the simulator, and the code may be fine on a GPU.";
        self.stop(FindingKind::Unsupported, place, message, Some(advice))
    }
}

impl Executor<'_, '_> {
    /// Reports a fault of some lanes, unless this is a profile pass: optimised code invents faults.
    pub fn report(&mut self, fault: Fault, lanes: u32, wording: impl FnOnce(&Self) -> Wording) {
        let count = lanes.count_ones().into();
        if self.machine.checks.is_some() && !self.machine.log.findings.count_repeat(fault, count) {
            let wording = wording(self);
            self.probe_culprit(first_lane(lanes));
            self.machine.record(fault, count, wording);
        }
    }
}
