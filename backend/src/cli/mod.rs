//! The command line. A command exits 0 when all is well, 1 for a fault in the code or exercise that it was
//! given, and 2 when the tool itself cannot do the job.

mod bench;
mod check;
mod exercises;
mod export;
mod files;
mod gather;
mod render;
mod run;
mod validate;

use std::process::ExitCode;

use clap::{Parser, Subcommand, ValueEnum};
use warpschool_api::{DeviceChoice, Verdict};

use crate::server;

/// Teaches GPU programming, with or without a GPU
#[derive(Parser)]
#[command(name = "warpschool", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the lessons to browsers
    Serve(server::Settings),
    /// Build and run a whole program
    Run(run::Arguments),
    /// Judge a file as the answer to an exercise
    Check(check::Arguments),
    /// List the built-in exercises
    Exercises(exercises::Arguments),
    /// Write the lessons as a static site, in which WGSL runs with no server
    Export(export::Arguments),
    /// Check that exercises pass their solutions and fail what is wrong
    Validate(validate::Arguments),
    /// Time the lessons' large cases on the CPU and on a GPU
    Bench(bench::Arguments),
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Device {
    #[default]
    Simulator,
    Gpu,
    /// The default OpenCL platform: PoCL, or the one that WARPSCHOOL_OPENCL_PLATFORM names
    Opencl,
}

impl From<Device> for DeviceChoice {
    fn from(device: Device) -> Self {
        match device {
            Device::Simulator => Self::Simulator,
            Device::Gpu => Self::Gpu,
            Device::Opencl => Self::OpenCl,
        }
    }
}

pub fn main() -> ExitCode {
    let verdict = match Arguments::parse().command {
        Command::Serve(settings) => server::serve(settings).map(|()| Verdict::Passed),
        Command::Run(arguments) => run::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Exercises(arguments) => exercises::run(&arguments).map(|()| Verdict::Passed),
        Command::Export(arguments) => export::run(&arguments).map(|()| Verdict::Passed),
        Command::Validate(arguments) => validate::run(&arguments),
        Command::Bench(arguments) => bench::run(&arguments).map(|()| Verdict::Passed),
    };
    let verdict = verdict.unwrap_or_else(|error| {
        anstream::eprintln!("warpschool: {}", render::printable(&format!("{error:#}")));
        Verdict::NotJudged
    });
    verdict.exit_code().into()
}
