//! The judge's *execute* for a program exercise, where the student writes the host code too.
//!
//! Buffers pass through files. Counters, findings and the proof that kernels did the work come from the runner,
//! which the student's code cannot reach, and what it prints is only ever shown.

use std::collections::HashSet;

use serde_bytes::ByteBuf;
use warpschool_api::{DeviceChoice, DeviceInfo, Diagnostic, Language, Report, Verdict};
use warpschool_judge::{BufferPlan, CasePlan, CaseRun, DeviceError, Execution, Parameter, Plan, Signature};

use super::journal::MAX_EVENTS;
use super::{Files, Finished, Options, Simulation, Sources, build, execute};
use crate::Sandbox;
use crate::jail::{Cancel, JailError};

const ANSWER_FILE: &str = "solution.cu";
pub(super) const HARNESS_FILE: &str = "harness.cpp";
pub(super) const GIVEN_FILE: &str = "given.cpp";
/// The harness's exit code where the answer lacks the function.
const NO_FUNCTION: i32 = 86;

/// Beyond four times the case's buffers.
const SPARE_MEMORY_BYTES: u64 = 16 << 20;
const HOST_SECONDS: u64 = 5;
const SIMULATOR_SECONDS: u64 = 10;
/// A kernel's result may by chance equal a value that the host made earlier, such as an entry of a table.
const RESULTS_PER_COINCIDENCE: usize = 256;
/// Few, since the server stores each run.
const TRACED_EVENTS: usize = 2000;

const SPINNING: &str = " If a host thread spins while it waits for another, put `std::this_thread::yield()` in its loop: \
    here threads take turns.";

/// With the compiler's warnings.
pub type Executed = (Execution, Vec<Diagnostic>);

/// The inner error says why there is no program.
pub fn execute_plan(
    sandbox: &Sandbox,
    source: &str,
    plan: &Plan,
    device: DeviceChoice,
    cancel: &Cancel,
) -> Result<Result<Executed, Box<Report>>, JailError> {
    let function = &plan.kernels[0];
    let files = [(ANSWER_FILE, source), (HARNESS_FILE, &harness(function)), (GIVEN_FILE, &plan.given)];
    let sources = Sources::of_exercise(files.map(|(name, text)| (name.into(), text.into())));
    let executable = match build(sandbox, &sources, device, cancel, || {})? {
        Ok(executable) => executable,
        Err(report) => return Ok(Err(report)),
    };
    let device = executable.hardware.clone().unwrap_or_else(DeviceInfo::simulator);
    let mut execution = Execution { device, cases: Vec::new(), error: None };
    for case in &plan.cases {
        let options = options(function, case, plan.instruction_budget);
        let finished = execute(sandbox, &executable, options, cancel, |_| {})?;
        let program = finished.report.program.as_ref();
        let (exit_code, has_crashed) =
            program.map_or((None, false), |run| (run.exit_code, run.crash.is_some()));
        if exit_code == Some(NO_FUNCTION) {
            let wanted = function.prototype(Language::Cuda);
            let message = format!(
                "The exercise calls `void {wanted}`, but the code has no function with exactly that name and those parameters."
            );
            execution.error = Some(DeviceError::Rejected(vec![Diagnostic::error(message)]));
        } else if program.is_none() || finished.report.verdict == Verdict::NotJudged {
            execution.error = Some(DeviceError::Unavailable(finished.report.summary));
        } else {
            execution.cases.push(case_run(case, finished, executable.hardware.is_none()));
        }
        // A program that had to be stopped would only take as long again.
        if execution.error.is_some() || (exit_code.is_none() && !has_crashed) {
            break;
        }
    }
    Ok(Ok((execution, executable.warnings)))
}

fn harness(function: &Signature) -> String {
    let list = |item: &dyn Fn(usize, &Parameter) -> String| {
        let items = function.parameters.iter().enumerate().map(|(index, parameter)| item(index, parameter));
        items.collect::<Vec<_>>().join(", ")
    };
    let argument = |index, parameter: &Parameter| {
        let dereference = if parameter.is_buffer() { "" } else { "*" };
        format!("{dereference}files[{index}].as<{}>()", parameter.scalar.c_name())
    };
    include_str!("harness.cpp")
        .replace("$NAME", &function.name)
        .replace("$PARAMETERS", &list(&|_, parameter| parameter.declaration(Language::Cuda)))
        .replace("$NO_FUNCTION", &NO_FUNCTION.to_string())
        .replace("$FILES", &list(&|_, Parameter { name, .. }| format!("{{\"{name}.in\", \"{name}.out\"}}")))
        .replace("$ARGUMENTS", &list(&argument))
}

fn options(function: &Signature, case: &CasePlan, warp_instructions: u64) -> Options {
    let buffers = case.buffers.iter().map(|buffer| (&buffer.name, buffer.initial_bytes()));
    let numbers = function.numbers().filter_map(|Parameter { name, scalar, .. }| {
        Some((name, scalar.encode(case.parameters.get(name)?.to_f64()).into()))
    });
    let buffer_bytes: u64 = case.buffers.iter().map(BufferPlan::bytes).sum();
    let memory_bytes = 4 * buffer_bytes + SPARE_MEMORY_BYTES;
    Options {
        inputs: buffers.chain(numbers).map(|(name, bytes)| (format!("{name}.in"), bytes)).collect(),
        simulation: Simulation {
            setup: case.setup.clone(),
            memory_bytes: memory_bytes.next_multiple_of(1 << 20),
            warp_instructions,
            is_witnessed: true,
        },
        host_seconds: HOST_SECONDS,
        // A verdict must not depend on the server's load.
        is_sleep_counted: false,
        // Each buffer goes in and comes out as a file.
        extra_file_bytes: 2 * buffer_bytes,
        simulator_seconds: SIMULATOR_SECONDS,
        ..Options::default()
    }
}

fn case_run(case: &CasePlan, finished: Finished, is_simulated: bool) -> CaseRun {
    let Finished { report, files, computed, peers } = finished;
    let mut program = report.program.unwrap_or_default();
    let (timed, is_timed_whole) =
        if is_simulated { (&program.trace[..], program.omitted_events == 0) } else { (&[][..], true) };
    let schedule = warpschool_timing::schedule(timed, case.setup.devices.len() as u32, peers);
    program.omitted_events += program.trace.len().saturating_sub(TRACED_EVENTS) as u64;
    program.trace.truncate(TRACED_EVENTS);
    let mut run = CaseRun { findings: report.findings, schedule, ..CaseRun::default() };
    report.launches.into_iter().for_each(|launch| run.add_launch(launch, &[]));
    run.add_printed(&report.printed);
    run.totals.modelled_seconds =
        report.time.as_ref().filter(|_| is_simulated).map_or(0.0, |time| time.seconds);
    // These also cover the launches that the report has no room for.
    (run.totals.counters, run.traffic) = (program.counters.clone(), program.traffic);
    if program.exit_code != Some(0) {
        let was_stopped = program.exit_code.is_none() && program.crash.is_none() && run.findings.is_empty();
        run.failure = Some(report.summary + if was_stopped && is_simulated { SPINNING } else { "" });
    } else if !is_timed_whole {
        run.failure =
            Some(format!("The case has more than {MAX_EVENTS} launches, copies, events and waits."));
    } else if let Some(buffers) = results(case, files) {
        run.buffers = buffers;
        run.is_from_host = is_simulated && has_host_results(case, &run.buffers, &computed);
    }
    CaseRun { program: Some(program), ..run }
}

fn results(case: &CasePlan, mut files: Files) -> Option<Vec<ByteBuf>> {
    case.buffers
        .iter()
        .map(|buffer| files.remove(&format!("{}.out", buffer.name)).map(ByteBuf::from))
        .collect()
}

/// A result must have been born in a kernel or in declared CPU work, unless it is zero or was among the inputs.
fn has_host_results(case: &CasePlan, buffers: &[ByteBuf], computed: &[u32]) -> bool {
    let words =
        |bytes: &[u8]| bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect::<Vec<_>>();
    let inputs = case.buffers.iter().flat_map(|buffer| words(&buffer.initial_bytes()));
    let accounted: HashSet<u32> = inputs.chain([0]).chain(computed.iter().copied()).collect();
    let mut results = case.buffers.iter().zip(buffers).filter(|(buffer, _)| buffer.role.is_result());
    results.any(|(_, bytes)| {
        let words = words(bytes);
        words.iter().filter(|word| !accounted.contains(word)).count() > words.len() / RESULTS_PER_COINCIDENCE
    })
}
