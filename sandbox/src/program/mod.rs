//! Whole programs, `main` and all: [`build`] one, [`execute`] it, or [`run`] it, which does both.
//!
//! ```text
//!  jail: the program ── socket ── jail: the runner, with the simulator ── records ── this process
//!        └───────────── pinned and managed pages ──────────┘
//! ```
//!
//! The program is linked with a stand-in for the CUDA runtime (`standin/`), which sends each call to the runner
//! (`runtime/`). So a student's code shares no address space with its counters or its verdict.

mod build;
pub(crate) mod cache;
mod complaints;
mod execute;
mod exercise;
mod flags;
mod journal;
mod nvcc;
mod outputs;
mod request;
pub(crate) mod runtime;
mod sources;

use std::collections::BTreeMap;
use std::os::fd::OwnedFd;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use warpschool_api::{
    DeviceChoice, DeviceInfo, Diagnostic, Finding, FindingKind, PeerTraffic, Preset, Ptx, Report, Setup,
};

pub use self::build::build;
pub use self::execute::execute;
pub(crate) use self::execute::serve_here;
pub use self::exercise::execute_plan;
pub(crate) use self::nvcc::build_here;
pub use self::request::run_request;
pub use self::sources::{Sources, includes, is_code, is_plain_name, is_unit};
use crate::Sandbox;
use crate::jail::{Cancel, JailError, Limits};
use crate::opencl::platform::Platform;
use crate::ptxas::Resources;

/// Files by their relative paths.
pub type Files = BTreeMap<String, Vec<u8>>;

/// A program that is ready to run, as often as needed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Executable {
    image: ByteBuf,
    /// Absent where it is linked with the stand-in.
    hardware: Option<DeviceInfo>,
    /// For an OpenCL program, which reads its kernels and their headers as it runs.
    opencl: Option<(Platform, Files)>,
    /// The device code of each CUDA source, in the order of linking.
    units: Vec<Ptx>,
    /// By the kernel's symbol.
    resources: BTreeMap<String, Resources>,
    /// Whether the units are one module, as with `-rdc`.
    is_linked: bool,
    has_per_thread_streams: bool,
    /// See [`Sources::of_exercise`].
    is_exercise: bool,
    warnings: Vec<Diagnostic>,
}

/// The simulated machine.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Simulation {
    pub setup: Setup,
    /// Of each device. There is as much again of pinned and managed memory.
    pub memory_bytes: u64,
    /// For each launch and pass.
    pub warp_instructions: u64,
    /// Fills [`Finished::computed`], at the cost of reading all memory around each launch.
    pub is_witnessed: bool,
}

impl Simulation {
    /// How many a program has, unless it is told otherwise.
    pub const DEVICES: u32 = 2;
}

impl Default for Simulation {
    fn default() -> Self {
        Self {
            setup: Setup::new(Preset::default(), Self::DEVICES),
            memory_bytes: 1 << 30,
            warp_instructions: 500_000_000,
            is_witnessed: false,
        }
    }
}

#[derive(Debug)]
pub struct Options {
    pub arguments: Vec<String>,
    pub stdin: Stdin,
    /// They lie in the program's working folder. One with a full path lies there, and cannot be changed.
    pub inputs: Files,
    pub simulation: Simulation,
    /// How long the host code may run or sleep. The simulator's time does not count.
    pub host_seconds: u64,
    /// Whether sleeping counts towards `host_seconds`. So, then, does waiting for a busy server's processors.
    pub is_sleep_counted: bool,
    /// Room in the working folder beyond the usual.
    pub extra_file_bytes: u64,
    /// The simulator's processor time, over all launches.
    pub simulator_seconds: u64,
    /// Standard output and standard error together.
    pub output_bytes: u64,
    /// Records a trace on a real GPU, which slows each call a little. The simulator always does.
    pub is_traced: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            arguments: Vec::new(),
            stdin: Stdin::Bytes(Vec::new()),
            inputs: Files::new(),
            simulation: Simulation::default(),
            host_seconds: Limits::HOST_PROGRAM.cpu_seconds,
            is_sleep_counted: true,
            extra_file_bytes: 0,
            simulator_seconds: 60,
            output_bytes: Limits::HOST_PROGRAM.output_bytes,
            is_traced: true,
        }
    }
}

#[derive(Debug)]
pub enum Stdin {
    Bytes(Vec<u8>),
    Descriptor(OwnedFd),
}

/// A run's progress. Output comes in pieces that may end within a line or a character.
#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    /// Not sent where the build was cached.
    Building,
    /// With the device code of each CUDA source.
    Running(&'a [Ptx]),
    Stdout(&'a [u8]),
    Stderr(&'a [u8]),
}

#[derive(Debug)]
pub struct Finished {
    pub report: Report,
    /// What the program made or changed in its working folder.
    pub files: Files,
    /// The 32-bit values that first appeared in memory during a kernel, or that declared CPU work gave.
    pub computed: Vec<u32>,
    pub peers: PeerTraffic,
}

impl Finished {
    fn unstarted(report: Report) -> Self {
        Self { report, files: Files::new(), computed: Vec::new(), peers: PeerTraffic::default() }
    }
}

/// Builds a program and runs it. What is wrong with the program is in the report; an error is the host's fault.
pub fn run(
    sandbox: &Sandbox,
    sources: &Sources,
    device: DeviceChoice,
    options: Options,
    cancel: &Cancel,
    mut on_event: impl FnMut(Event),
) -> Result<Finished, JailError> {
    match build(sandbox, sources, device, cancel, || on_event(Event::Building))? {
        Ok(executable) => execute(sandbox, &executable, options, cancel, on_event),
        Err(report) => Ok(Finished::unstarted(*report)),
    }
}

/// `what` is the subject of a sentence.
fn unsupported(what: &str) -> Finding {
    Finding::error(FindingKind::Unsupported, format!("{what} is not supported here."))
        .with_advice("The manual's page on programs lists what is.")
}
