//! Runs a built program beside its runner, watches both, and writes the report.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::FromRawFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use rustix::fs::SealFlags;
use warpschool_api::{Crash, DeviceInfo, Diagnostic, FindingKind, Report, TimeSource, Timing, Verdict};

use super::journal::{Cause, CrashSite, Journal};
use super::sources::refuse_names;
use super::{Event, Executable, Finished, Options, Stdin, outputs, runtime};
use crate::Sandbox;
use crate::jail::{
    Cancel, Ending, Image, Jail, JailError, Limit, Limits, Outcome, SCRATCH, Stream, memory_file,
};
use warpschool_api::cost::Machine;

/// The descriptors that `standin/link.cpp` expects. The runner has the first two as well.
const LINE: i32 = 29;
const SHARED_PAGES: i32 = 30;
const FOLDER_SOCKET: i32 = 31;

const MAX_INPUTS: usize = 200;
const MAX_ARGUMENT_BYTES: usize = 64 << 10;
/// Of standard output, in the report.
const MAX_PRINTED_BYTES: usize = 1 << 20;

enum News {
    Output(Stream, Vec<u8>),
    Records(Vec<u8>),
    ProgramEnded,
}

/// Runs a program once. `on_event` is called on this thread.
pub fn execute(
    sandbox: &Sandbox,
    executable: &Executable,
    mut options: Options,
    cancel: &Cancel,
    mut on_event: impl FnMut(Event),
) -> Result<Finished, JailError> {
    options.inputs.extend(executable.opencl.iter().flat_map(|(_, kernels)| kernels.clone()));
    let limits = program_limits(executable, &options);
    if let Some(refusal) = refuse_inputs(&options, &limits) {
        return Ok(Finished::unstarted(Report::compile_error(vec![Diagnostic::error(refusal)])));
    }
    let shared_pages = memory_file(&[])?;
    shared_pages.set_len(options.simulation.memory_bytes)?;
    rustix::fs::fcntl_add_seals(&shared_pages, SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL)
        .map_err(io::Error::from)?;
    let ((programs_end, runners_end), (folder_socket, programs_folder_socket)) =
        (UnixStream::pair()?, UnixStream::pair()?);
    let (stop_program, stop_runner) = (Cancel::default(), Cancel::default());
    let program = program_jail(sandbox, executable, &mut options, limits)?
        .descriptor(LINE, programs_end)
        .descriptor(SHARED_PAGES, shared_pages.try_clone()?)
        .descriptor(FOLDER_SOCKET, programs_folder_socket)
        .cancelled_by(cancel)
        .cancelled_by(&stop_program);
    let runner = sandbox
        .runner("serve-program", runner_limits(&options))
        .input(postcard::to_stdvec(&(executable, &options.simulation)).map_err(io::Error::other)?)
        .descriptor(LINE, runners_end)
        .descriptor(SHARED_PAGES, shared_pages)
        .cancelled_by(cancel)
        .cancelled_by(&stop_runner);

    let _turn = executable.hardware.as_ref().map(|_| sandbox.devices.turn());
    on_event(Event::Running(&executable.units));
    let (mut journal, mut printed) = (Journal::default(), Vec::new());
    let (for_program, news) = mpsc::channel();
    let for_runner = for_program.clone();
    let (program, runner) = thread::scope(|scope| {
        let program = scope.spawn(move || {
            let outcome =
                program.stream(|stream, bytes| _ = for_program.send(News::Output(stream, bytes.into())));
            _ = for_program.send(News::ProgramEnded);
            outcome
        });
        let runner = scope.spawn(move || {
            runner.stream(|stream, bytes| {
                _ = (stream == Stream::Stdout).then(|| for_runner.send(News::Records(bytes.into())))
            })
        });
        let (started, mut ended) = (Instant::now(), None);
        loop {
            match news.recv_timeout(Duration::from_millis(50)) {
                Ok(News::Output(Stream::Stdout, bytes)) => {
                    printed.extend(bytes.iter().take(MAX_PRINTED_BYTES - printed.len()));
                    on_event(Event::Stdout(&bytes));
                }
                Ok(News::Output(Stream::Stderr, bytes)) => on_event(Event::Stderr(&bytes)),
                Ok(News::Records(bytes)) => journal.read(&bytes),
                Ok(News::ProgramEnded) => ended = Some(Instant::now()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            match ended {
                // No one waits for this kernel any more.
                Some(ended) if journal.is_simulating() && ended.elapsed().as_secs() >= 1 => {
                    stop_runner.cancel()
                }
                None if options.is_sleep_counted
                    && started.elapsed().saturating_sub(journal.simulated()).as_secs()
                        > options.host_seconds =>
                {
                    stop_program.cancel();
                }
                _ => {}
            }
        }
        (program.join().expect("a jail does not panic"), runner.join().expect("a jail does not panic"))
    });
    let ending = match program?.ending {
        Ending::Cancelled if !cancel.is_cancelled() => {
            Ending::Limit(Limit::WallTime { seconds: options.host_seconds })
        }
        ending => ending,
    };
    let (computed, peers) = (std::mem::take(&mut journal.computed), journal.peers);
    let report = Report {
        printed: String::from_utf8_lossy(&printed).into(),
        ..report(executable, &options, journal, ending, &runner?)
    };
    let mut files = outputs::collect(&folder_socket, &limits);
    files.retain(|name, bytes| options.inputs.get(name) != Some(bytes));
    Ok(Finished { report, files, computed, peers })
}

fn refuse_inputs(Options { arguments, inputs, .. }: &Options, limits: &Limits) -> Option<String> {
    let bytes: usize = inputs.values().map(Vec::len).sum();
    if inputs.len() > MAX_INPUTS || bytes as u64 > limits.scratch_bytes / 4 * 3 {
        let (count, most) = (inputs.len(), (limits.scratch_bytes / 4 * 3) >> 20);
        return Some(format!(
            "The {count} input files hold {} MB. The limit is {MAX_INPUTS} files and {most} MB.",
            bytes >> 20
        ));
    }
    if arguments.iter().map(|argument| argument.len() + 64).sum::<usize>() > MAX_ARGUMENT_BYTES
        || arguments.iter().any(|argument| argument.contains('\0'))
    {
        return Some(format!(
            "Arguments may hold {} KB in all, and no NUL character.",
            MAX_ARGUMENT_BYTES >> 10
        ));
    }
    refuse_names(inputs.keys().filter(|name| !name.starts_with('/')))
}

fn wall_time(options: &Options) -> Duration {
    // The limits on processor time and on the host's time come first, unless the machine is overloaded.
    Duration::from_secs(options.host_seconds.saturating_add(options.simulator_seconds).saturating_mul(4))
}

fn program_limits(executable: &Executable, options: &Options) -> Limits {
    let base = if executable.hardware.is_some() { Limits::GPU } else { Limits::HOST_PROGRAM };
    let base = executable.opencl.as_ref().map_or(base, |(platform, _)| platform.limits(base));
    Limits {
        cpu_seconds: options.host_seconds,
        wall_time: wall_time(options),
        output_bytes: options.output_bytes,
        scratch_bytes: base.scratch_bytes + options.extra_file_bytes,
        file_bytes: base.file_bytes + options.extra_file_bytes,
        memory_bytes: base.memory_bytes.max(options.simulation.memory_bytes.saturating_mul(2)),
        ..base
    }
}

fn runner_limits(options: &Options) -> Limits {
    Limits {
        cpu_seconds: options.simulator_seconds,
        wall_time: wall_time(options),
        memory_bytes: Limits::SIMULATOR.memory_bytes.max(options.simulation.memory_bytes.saturating_mul(4)),
        ..Limits::SIMULATOR
    }
}

fn program_jail(
    sandbox: &Sandbox,
    executable: &Executable,
    options: &mut Options,
    limits: Limits,
) -> io::Result<Jail> {
    let toolchain = sandbox.toolchain();
    let jail = Jail::new(toolchain, "./program", limits)
        .image(&Image::new(&executable.image)?)
        .args(&options.arguments);
    // The program takes the C++ library from where its compiler came from.
    let jail = if toolchain.file("lib/libstdc++.so.6").is_ok() {
        jail.with_toolchain()
    } else {
        jail.with_host_compiler()
    };
    let jail = jail.env_path("LD_LIBRARY_PATH", toolchain.root().join("lib"));
    let jail = match (&executable.opencl, &executable.hardware) {
        (Some((platform, _)), _) => platform.show(toolchain, jail),
        (_, Some(_)) => match toolchain.cupti().filter(|_| options.is_traced) {
            // Loaded lazily, a kernel's code would make its first launch the longest thing in the trace.
            Some(cupti) => {
                jail.with_gpu().env_path("WARPSCHOOL_CUPTI", cupti).env("CUDA_MODULE_LOADING", "EAGER")
            }
            None => jail.with_gpu(),
        },
        _ => jail,
    };
    // The same output and the same use of memory on any machine, however many cores it has.
    let jail = jail.env("OMP_NUM_THREADS", options.simulation.setup.cores.to_string());
    let jail = jail.env("OMP_WAIT_POLICY", "passive").env("MALLOC_ARENA_MAX", "2");
    let jail = options
        .inputs
        .iter()
        .fold(jail, |jail, (name, bytes)| jail.file(Path::new(SCRATCH).join(name), &**bytes));
    Ok(match std::mem::replace(&mut options.stdin, Stdin::Bytes(Vec::new())) {
        Stdin::Bytes(bytes) => jail.input(bytes),
        Stdin::Descriptor(descriptor) => jail.stdin(descriptor),
    })
}

fn report(
    executable: &Executable,
    options: &Options,
    journal: Journal,
    ending: Ending,
    runner: &Outcome,
) -> Report {
    let (verdict, summary) = verdict(&journal, ending, runner);
    let Journal { mut findings, launches, mut program, crash, is_halted, end_ns, .. } = journal;
    match ending {
        Ending::Exited(code) if !is_halted && runner.ending.is_success() => program.exit_code = Some(code),
        Ending::Signalled(signal) => {
            program.crash = Some(Crash { signal: signal_name(signal), file: crash.file, line: crash.line });
        }
        _ => {}
    }
    // A program that gives up has no reason to tidy up.
    findings.retain(|finding| finding.kind != FindingKind::Leak || program.exit_code == Some(0));
    let (source, device) = match &executable.hardware {
        Some(gpu) => (TimeSource::Gpu, gpu.name.clone()),
        None => (TimeSource::Modelled, Machine::of(options.simulation.setup.preset).name.into()),
    };
    program.time = (end_ns > 0).then(|| Timing { seconds: end_ns as f64 / 1e9, source, device });
    Report {
        device: Some(executable.hardware.clone().unwrap_or_else(DeviceInfo::simulator)),
        diagnostics: executable.warnings.clone(),
        findings,
        launches,
        time: program.time.clone(),
        program: Some(program),
        ..Report::new(verdict, summary)
    }
}

fn verdict(journal: &Journal, ending: Ending, runner: &Outcome) -> (Verdict, String) {
    let errors = journal.findings.iter().filter(|finding| finding.is_error()).count();
    let faults = format!("{errors} {}", if errors == 1 { "fault was found" } else { "faults were found" });
    match (ending, runner.ending) {
        (Ending::Cancelled, _) => (Verdict::NotJudged, ending.explain("The program")),
        (_, Ending::Limit(_)) => (Verdict::Failed, runner.ending.explain("The simulator")),
        (_, Ending::Exited(1..) | Ending::Signalled(_)) => {
            let last_words: String =
                String::from_utf8_lossy(&runner.stderr).trim().chars().take(500).collect();
            let what = runner.ending.explain("The simulator");
            (
                Verdict::NotJudged,
                format!("{what} This is no fault of your code. {last_words}").trim_end().into(),
            )
        }
        _ if journal.is_halted => (Verdict::Failed, format!("The program was stopped, and {faults}.")),
        (Ending::Exited(0), _) if errors == 0 => (Verdict::Passed, "The program ran to its end.".into()),
        (Ending::Exited(0), _) => (Verdict::Failed, format!("The program ran to its end, but {faults}.")),
        (Ending::Signalled(_), _) => (Verdict::Failed, explain_crash(ending, &journal.crash)),
        _ => (Verdict::Failed, ending.explain("The program")),
    }
}

fn explain_crash(ending: Ending, CrashSite { file, line, cause }: &CrashSite) -> String {
    let place =
        file.as_ref().zip(*line).map(|(file, line)| format!(" on line {line} of {file}")).unwrap_or_default();
    let cause = match cause {
        Some(Cause::NullPointer) => " It used a null pointer.",
        Some(Cause::FullStack) => {
            " Its stack is full: look for a very large local array, or for endless recursion."
        }
        None => "",
    };
    format!("{}{place}.{cause}", ending.explain("The program").trim_end_matches('.'))
}

fn signal_name(signal: i32) -> String {
    let names = [
        (libc::SIGSEGV, "SIGSEGV"),
        (libc::SIGABRT, "SIGABRT"),
        (libc::SIGFPE, "SIGFPE"),
        (libc::SIGILL, "SIGILL"),
        (libc::SIGBUS, "SIGBUS"),
    ];
    names.iter().find(|entry| entry.0 == signal).map_or(format!("signal {signal}"), |entry| entry.1.into())
}

/// The runner's side of [`execute`].
pub fn serve_here() -> io::Result<()> {
    let mut request = Vec::new();
    io::stdin().read_to_end(&mut request)?;
    let job = postcard::from_bytes(&request).map_err(io::Error::other)?;
    drop(request);
    // SAFETY: `execute` hands the runner these two descriptors, and nothing else in it owns them.
    let (line, shared_pages) = unsafe { (UnixStream::from_raw_fd(LINE), File::from_raw_fd(SHARED_PAGES)) };
    // Not through `Stdout`, which would flush at every byte that happens to be a line feed.
    let records = File::from(rustix::io::dup(io::stdout())?);
    runtime::serve(&job, line, shared_pages, Box::new(records))
}
