//! The points of a scaling chart.

use serde::{Deserialize, Serialize};

use crate::{Counters, DeviceInfo, Language, Number, Traffic};

/// A parameter that the scaling chart varies.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SweepView {
    pub parameter: String,
    pub label: String,
    /// They rise, and are above zero.
    pub values: Vec<Number>,
    /// What else differs from the defaults, such as "steps = 10".
    pub settings: String,
}

/// One value of one of an exercise's sweeps. Both count from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SweepPoint {
    pub sweep: usize,
    pub point: usize,
}

/// What the reference takes. A time is absent where it would be too long to wait for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CpuTimes {
    /// Such as "the server's CPU (16 threads)".
    pub processor: String,
    pub one_thread_seconds: Option<f64>,
    pub all_threads_seconds: Option<f64>,
}

/// An answer, to be timed on the server's GPU.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GpuTimesRequest {
    pub at: SweepPoint,
    pub language: Language,
    pub source: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GpuTimes {
    pub device: DeviceInfo,
    /// By the device's own clock. Zero where that is too coarse to tell, or missing.
    pub kernel_seconds: f64,
    /// The uploads and downloads, by the host's clock.
    pub transfer_seconds: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum GpuMeasurement {
    Times(GpuTimes),
    /// Why there is no time, such as that the answer is wrong.
    Problem(String),
}

/// What the simulator in the tab made of a point.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SimulatedPoint {
    pub counts: RunCounts,
    /// Why the code is wrong at this point.
    pub problem: Option<String>,
    /// A WGSL source, with the workgroup size that this point launches.
    pub shader: Option<String>,
}

/// What a run asked of the device: all that the cost model needs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RunCounts {
    pub kernels: Vec<KernelWork>,
    pub traffic: Traffic,
    pub buffer_bytes: u64,
}

/// All the launches of one kernel. Blocks and counters are sums, and the rest the most of any launch.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct KernelWork {
    pub name: String,
    pub launches: u64,
    pub blocks: u64,
    pub counters: Counters,
    pub block_threads: u32,
    pub shared_bytes: u32,
    pub registers: Option<u32>,
    /// The bytes of the buffers among its arguments.
    pub footprint: u64,
}
