//! The command line. A command exits 0 when all is well, 1 for a fault in the code or exercise that it was
//! given, and 2 when the tool itself cannot do the job.

mod author;
mod bench;
mod check;
mod completions;
mod doctor;
mod exercises;
mod export;
mod files;
mod gather;
mod grade;
mod gradescope;
mod link;
mod parallel;
mod render;
mod roster;
mod run;
mod settings;
mod setup;
mod storage;
mod validate;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand, ValueEnum};
use warpschool_api::{DeviceChoice, Verdict};
use warpschool_authoring::built_in;

use crate::{logs, server};

/// Teaches GPU programming, with or without a GPU
#[derive(Parser)]
#[command(name = "warpschool", version, mut_subcommands = settings::declare)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the lessons to browsers
    Serve(Box<server::Settings>),
    /// Do the jobs of servers that have a NATS URL
    Worker(server::WorkerSettings),
    /// Install the compilers
    Setup,
    /// Try the jail, the compilers, the GPU and the database, and say how to mend each
    Doctor(doctor::Arguments),
    /// Print a link that sets an account's password
    Link(link::Arguments),
    /// Write the whole installation to a new file, also while it serves
    Backup(storage::Backup),
    /// Fill an empty folder or PostgreSQL database from a backup
    Restore(storage::Backup),
    /// Copy the SQLite installation in --data to the empty database of --database-url
    MoveToPostgres(crate::store::Location),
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
    /// Start an exercise of your own, from a template or a built-in one
    New(author::New),
    /// Suggest tolerances and budgets from an exercise's solutions
    Suggest(author::Suggest),
    /// Put an exercise's folder into a zip
    Pack(author::Pack),
    /// Make an exercise's folder from a zip
    Unpack(author::Unpack),
    /// Print the JSON Schema of exercise.toml
    Schema,
    #[command(name = built_in::COMMAND, hide = true)]
    CallBuiltIn,
    /// Time the lessons' large cases on the CPU and on a GPU
    Bench(bench::Arguments),
    /// Grade a folder or a zip of students' files into CSV
    Grade(grade::Arguments),
    /// Read a class list
    #[command(subcommand)]
    Roster(roster::Command),
    /// Print the script with which a shell completes these commands
    Completions(completions::Arguments),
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
    let verdict = execute();
    logs::flush();
    let verdict = verdict.unwrap_or_else(|error| {
        anstream::eprintln!("warpschool: {}", render::printable(&format!("{error:#}")));
        Verdict::NotJudged
    });
    verdict.exit_code().into()
}

fn execute() -> anyhow::Result<Verdict> {
    let (Arguments { command }, warnings) = settings::parse()?;
    let start_logs = |logs: &logs::Settings| {
        logs.start();
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    };
    match command {
        Command::Serve(settings) => {
            start_logs(&settings.logs);
            built_in::confine();
            server::serve(&settings).map(|()| Verdict::Passed)
        }
        Command::Worker(settings) => {
            start_logs(&settings.logs);
            built_in::confine();
            server::work(settings).map(|()| Verdict::Passed)
        }
        Command::Link(arguments) => link::run(arguments).map(|()| Verdict::Passed),
        Command::Setup => setup::run(),
        Command::Doctor(arguments) => doctor::run(&arguments),
        Command::Completions(arguments) => {
            completions::run(&arguments, Arguments::command()).map(|()| Verdict::Passed)
        }
        Command::Backup(arguments) => storage::back_up(&arguments).map(|()| Verdict::Passed),
        Command::Restore(arguments) => storage::restore(&arguments).map(|()| Verdict::Passed),
        Command::MoveToPostgres(location) => storage::move_to_postgres(&location).map(|()| Verdict::Passed),
        Command::Run(arguments) => run::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Exercises(arguments) => exercises::run(&arguments).map(|()| Verdict::Passed),
        Command::Export(arguments) => export::run(&arguments).map(|()| Verdict::Passed),
        Command::Grade(arguments) => grade::run(&arguments),
        Command::Roster(command) => roster::run(&command).map(|()| Verdict::Passed),
        Command::Validate(arguments) => validate::run(&arguments),
        Command::New(arguments) => author::new(&arguments),
        Command::Suggest(arguments) => author::suggest(&arguments),
        Command::Pack(arguments) => author::pack(&arguments),
        Command::Unpack(arguments) => author::unpack(&arguments),
        Command::Schema => Ok(author::schema()),
        Command::CallBuiltIn => built_in::answer().map(|()| Verdict::Passed).map_err(Into::into),
        Command::Bench(arguments) => bench::run(&arguments).map(|()| Verdict::Passed),
    }
}
