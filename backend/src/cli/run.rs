//! `warpschool run`

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use anstream::{eprint, eprintln};
use anyhow::{Context, Result};
use clap::{ValueEnum, value_parser};
use warpschool_api::{Report, Setup, Verdict};
use warpschool_sandbox::jail::Cancel;
use warpschool_sandbox::program::{self, Event, Files, Options, Simulation, Stdin};

use super::{Device, gather, render};
use crate::embedded;

/// More than a page takes, since a program here may well print an image.
const OUTPUT_BYTES: u64 = 16 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// The program's sources. The headers that they include are found
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write the report, as JSON, to this file
    #[arg(long, value_name = "OUT.json")]
    report: Option<PathBuf>,
    /// Write the timeline to this file, in the Chrome trace format that Perfetto opens
    #[arg(long, value_name = "OUT.json")]
    trace: Option<PathBuf>,
    /// With `gpu`, the program runs on a real GPU, which gives no findings and no counters
    #[arg(long, value_enum, default_value_t)]
    device: Device,
    /// A file that the program reads. One that an argument names, or a string in the source, is found
    #[arg(long, value_name = "FILE")]
    input: Vec<PathBuf>,
    /// Where the files that the program writes go [default: here, but replacing none]
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    /// The kind of GPU that is simulated
    #[arg(long, value_enum, default_value_t)]
    preset: Preset,
    /// How many are simulated
    #[arg(long, value_name = "N", default_value_t = Simulation::DEVICES, value_parser = value_parser!(u32).range(1..=i64::from(Setup::MAX_DEVICES)))]
    devices: u32,
    /// The memory of each
    #[arg(long, value_name = "MB", default_value_t = Simulation::default().memory_bytes >> 20, value_parser = value_parser!(u64).range(1..=1 << 16))]
    memory: u64,
    /// The warp instructions after which a launch counts as endless
    #[arg(long, value_name = "N", default_value_t = Simulation::default().warp_instructions)]
    instruction_budget: u64,
    /// How long the host code may take, and the simulator too [default: 20 and 60]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..=1 << 20))]
    time_limit: Option<u64>,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Preset {
    #[default]
    #[value(alias = "data-center")]
    DataCentre,
    Laptop,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let ran = build_and_run(arguments);
    if let Some(path) = &arguments.report {
        let json = match &ran {
            Ok(report) => serde_json::to_string_pretty(report),
            Err(error) => {
                serde_json::to_string_pretty(&Report::new(Verdict::NotJudged, format!("{error:#}")))
            }
        };
        write_json(path, json?)?;
    }
    let report = ran?;
    if let Some((path, program)) = arguments.trace.as_ref().zip(report.program.as_ref()) {
        write_json(path, warpschool_timing::chrome_trace(program, &report.launches))?;
        if program.omitted_events > 0 {
            eprintln!("warpschool: the trace leaves out {} events.", program.omitted_events);
        } else if program.trace.is_empty() {
            eprintln!(
                "warpschool: the trace is empty. It holds a CUDA program's kernels and copies. On a real GPU it \
                 needs CUPTI in the toolchain, and a program that exits."
            );
        }
    }
    Ok(report.verdict)
}

fn write_json(path: &Path, json: String) -> Result<()> {
    fs::write(path, json + "\n").with_context(|| format!("cannot write {}", path.display()))
}

fn build_and_run(arguments: &Arguments) -> Result<Report> {
    let program = gather::program(&arguments.files)?;
    let options = options(arguments, gather::inputs(&program, &arguments.input, &arguments.arguments)?)?;
    let (sandbox, cancel) = (embedded::sandbox()?, Cancel::default());
    let finished =
        program::run(&sandbox, &program.sources, arguments.device.into(), options, &cancel, |event| {
            let written = match event {
                Event::Stdout(bytes) => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
                Event::Stderr(bytes) => io::stderr().write_all(bytes),
                Event::Building | Event::Running(_) => Ok(()),
            };
            // As when `head` has seen enough.
            if written.is_err() {
                cancel.cancel();
            }
        })?;
    let report = finished.report;

    let here = std::env::current_dir()?;
    let shown = |name: &String| {
        let path = program.root.join(name);
        path.strip_prefix(&here).unwrap_or(&path).display().to_string()
    };
    let files: BTreeMap<_, _> =
        program.sources.files().iter().map(|(name, text)| (name.as_str(), (shown(name), text))).collect();
    eprint!("{}", render::remarks(&report, |name| files.get(name?).map(|(path, text)| (path, *text))));
    if !report.passed() {
        eprintln!("warpschool: {}", render::printable(&report.summary));
    }
    save(&finished.files, arguments.output_dir.as_deref())?;
    Ok(report)
}

fn options(arguments: &Arguments, inputs: Files) -> Result<Options> {
    let usual = Options::default();
    let preset = match arguments.preset {
        Preset::DataCentre => warpschool_api::Preset::DataCentre,
        Preset::Laptop => warpschool_api::Preset::Laptop,
    };
    Ok(Options {
        arguments: arguments.arguments.clone(),
        stdin: Stdin::Descriptor(io::stdin().as_fd().try_clone_to_owned()?),
        inputs,
        simulation: Simulation {
            setup: Setup::new(preset, arguments.devices),
            memory_bytes: arguments.memory << 20,
            warp_instructions: arguments.instruction_budget,
            is_witnessed: false,
        },
        host_seconds: arguments.time_limit.unwrap_or(usual.host_seconds),
        simulator_seconds: arguments.time_limit.unwrap_or(usual.simulator_seconds),
        output_bytes: OUTPUT_BYTES,
        is_traced: arguments.trace.is_some() || arguments.report.is_some(),
        ..usual
    })
}

/// Only in a folder that was named for it may a program replace a file.
fn save(files: &Files, folder: Option<&Path>) -> Result<()> {
    for (name, bytes) in files {
        let path = folder.unwrap_or(Path::new("")).join(name);
        let opened = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| match folder {
            Some(_) => File::create(&path),
            None => File::create_new(&path),
        });
        match opened.and_then(|mut file| file.write_all(bytes)) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists && folder.is_none() => {
                if fs::read(&path).ok().as_ref() != Some(bytes) {
                    eprintln!(
                        "warpschool: the program wrote {name}, which exists. `--output-dir .` replaces it."
                    );
                }
            }
            written => written.with_context(|| format!("cannot write {}", path.display()))?,
        }
    }
    Ok(())
}
