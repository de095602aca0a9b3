//! The programs of `tests/cuda-corpus`, against what a real GPU made of them.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;
use warpschool_api::{DeviceChoice, FindingKind, Language, Report};

use super::run_on;
use crate::SANDBOX;

const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cuda-corpus");

#[derive(Deserialize, Default)]
#[serde(default)]
struct Expected {
    stdout: Option<String>,
    allowed_findings: Vec<FindingKind>,
    counters: BTreeMap<String, u64>,
    kind: Option<FindingKind>,
    lines: Vec<u32>,
}

impl Expected {
    fn problem(&self, report: &Report) -> Option<String> {
        let mut errors = report.findings.iter().filter(|finding| finding.is_error());
        if let Some(kind) = self.kind {
            let is_found = errors.any(|finding| {
                finding.kind == kind && finding.line.is_some_and(|line| self.lines.contains(&line))
            });
            return (!is_found).then(|| {
                format!("no {kind:?} on {:?}: {} {:?}", self.lines, report.summary, report.findings)
            });
        }
        if let Some(alarm) = errors.find(|finding| !self.allowed_findings.contains(&finding.kind)) {
            return Some(format!("{alarm:?}"));
        }
        if self.stdout.as_ref() != Some(&report.printed)
            || report.program.as_ref().unwrap().exit_code != Some(0)
        {
            return Some(format!(
                "{} {:?} It printed\n{}",
                report.summary, report.diagnostics, report.printed
            ));
        }
        self.counters.iter().find_map(|(name, &expected)| {
            let actual = report.launches[0].counters.get(name);
            (actual != Some(expected)).then(|| format!("{name} is {actual:?}, not {expected}"))
        })
    }
}

/// Checks the programs whose names start like this.
fn check(start: &str, device: DeviceChoice) {
    let read = |name: &str| fs::read_to_string(format!("{CORPUS}/{name}")).unwrap();
    let mut all: BTreeMap<String, Expected> = serde_json::from_str(&read("expected.json")).unwrap();
    all.retain(|name, _| name.starts_with(start));
    assert!(!all.is_empty());

    let header = read("runtime/show.h");
    let problems = all.iter().filter_map(|(name, expected)| {
        let report = run_on(device, &[("main.cu", &read(&format!("{name}.cu"))), ("show.h", &header)]);
        Some(format!("{name}: {}\n", expected.problem(&report)?))
    });
    let problems: String = problems.collect();
    assert!(problems.is_empty(), "{problems}");
}

#[test]
fn correct_programs_print_what_the_gpu_printed() {
    check("correct", DeviceChoice::Simulator);
}

#[test]
fn planted_faults_are_found_on_their_lines() {
    check("buggy", DeviceChoice::Simulator);
}

#[test]
fn counters_equal_the_profilers() {
    check("counters", DeviceChoice::Simulator);
}

#[test]
fn the_runtime_answers_as_the_real_one_did() {
    check("runtime", DeviceChoice::Simulator);
}

#[test]
fn a_real_gpu_runs_the_same_sources_in_the_jail() {
    match SANDBOX.hardware(Language::Cuda) {
        // These print the same on every GPU.
        Ok(_) => ["runtime/allocations", "runtime/textures", "correct/dynamic_parallelism"]
            .into_iter()
            .for_each(|name| check(name, DeviceChoice::Gpu)),
        Err(why) => eprintln!("skipped: {why}"),
    }
}
