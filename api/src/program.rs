//! What a report says of a whole program, beyond its findings and launches.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::{Counters, Timing, Traffic};

/// The kind of GPU that simulated devices take their properties and their virtual time from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    #[default]
    DataCentre,
    Laptop,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct ProgramReport {
    /// Absent where a signal or a limit ended the program.
    pub exit_code: Option<i32>,
    pub crash: Option<Crash>,
    /// Summed over all launches, those that the report omits too. A real GPU leaves it at zero.
    pub counters: Counters,
    pub traffic: Traffic,
    /// In the order in which the host asked for it.
    pub trace: Vec<TraceEvent>,
    /// When the trace's last work ends, and whether its times are modelled or measured.
    pub time: Option<Timing>,
    /// How many events came after the last one in `trace`.
    pub omitted_events: u64,
}

/// A signal that ended the host code.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Crash {
    /// Such as "SIGSEGV".
    pub signal: String,
    pub file: Option<String>,
    pub line: Option<u32>,
}

/// One piece of work on the timeline.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TraceEvent {
    pub kind: TraceKind,
    /// A kernel's name, that of the CPU work, or the runtime call's.
    pub name: String,
    /// The host thread that asked for it. Threads count from 0 in the order of their first calls.
    #[serde(default)]
    pub thread: u32,
    pub device: u32,
    /// Streams count from 1 in the order of their making, and 0 is the default stream. Absent for what the host does.
    pub stream: Option<u32>,
    /// When the host asked for it, in nanoseconds from the program's start.
    pub issued_ns: u64,
    /// When the host had asked for it, and could go on.
    #[serde(default)]
    pub returned_ns: u64,
    pub start_ns: u64,
    pub end_ns: u64,
    /// What a copy or memset moved.
    pub bytes: u64,
    /// A kernel's index in the report's `launches`, where that holds it.
    pub launch: Option<u32>,
    /// The host code that asked for it.
    pub file: Option<String>,
    pub line: Option<u32>,
}

impl TraceEvent {
    /// What the work is called: a kernel or CPU work by its name, and the rest by their kind.
    pub fn title(&self) -> &str {
        match self.kind {
            TraceKind::Kernel | TraceKind::CpuWork => &self.name,
            TraceKind::Upload => "Upload",
            TraceKind::Download => "Download",
            TraceKind::Copy => "Copy",
            TraceKind::Memset => "Memset",
            TraceKind::Event => "Event",
            TraceKind::HostFunction => "Host function",
            TraceKind::Wait => "Wait",
        }
    }

    /// What the host's part in it is called.
    pub fn call(&self) -> Cow<'_, str> {
        if self.kind == TraceKind::Kernel {
            format!("Launch {}", self.name).into()
        } else {
            self.name.as_str().into()
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum TraceKind {
    Kernel,
    /// Host to device.
    Upload,
    /// Device to host.
    Download,
    /// Within one device, between two, or within the host.
    Copy,
    Memset,
    /// The moment at which a CUDA event is reached.
    Event,
    HostFunction,
    /// The host stands still until a device, stream or event is done.
    Wait,
    /// What one of an exercise's given routines does on a host thread, at its declared cost.
    CpuWork,
}

/// How full a launch can keep one multiprocessor, in theory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Occupancy {
    /// For each thread, as ptxas allots them.
    pub registers: u32,
    pub resident_blocks: u32,
    pub resident_warps: u32,
    /// The warps that a multiprocessor has room for.
    pub max_warps: u32,
    pub limited_by: OccupancyLimit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum OccupancyLimit {
    Warps,
    Blocks,
    Registers,
    SharedMemory,
}
