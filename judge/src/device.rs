use serde::{Deserialize, Serialize};
use warpschool_api::{BufferCounters, DeviceInfo, Diagnostic, Finding, LaunchReport};

use crate::{BufferPlan, Plan, Signature};

/// Something that runs one student's kernels. It is made with their code, each kind in its own way.
///
/// Buffers are known by their index in the last [`Device::start_case`]. Offsets and lengths are in bytes,
/// multiples of four, and within the buffer. Operations take effect in the order of the calls.
#[expect(async_fn_in_trait, reason = "a device stays on one thread, so its futures need not be `Send`")]
pub trait Device {
    fn info(&self) -> DeviceInfo;

    /// Compiles the code and finds the plan's kernels in it. It is called once, first.
    async fn load(&mut self, plan: &Plan) -> Result<(), DeviceError>;

    /// Frees the last case's buffers and makes these, each holding [`BufferPlan::poison`].
    async fn start_case(&mut self, buffers: &[BufferPlan]) -> Result<(), DeviceError>;

    async fn write(&mut self, buffer: usize, offset: u64, bytes: &[u8]) -> Result<(), DeviceError>;

    async fn read(&mut self, buffer: usize, offset: u64, bytes: u64) -> Result<Vec<u8>, DeviceError>;

    /// Copies the first bytes of one buffer to another.
    async fn copy(&mut self, to: usize, from: usize, bytes: u64) -> Result<(), DeviceError>;

    /// It may return before the kernel has ended.
    async fn launch(&mut self, launch: &Launch<'_>) -> Result<Launched, DeviceError>;

    /// Waits for the case's kernels, and gives their time in seconds where the device has a clock.
    async fn finish_case(&mut self) -> Result<Option<f64>, DeviceError>;
}

#[derive(Debug, Clone, Copy)]
pub struct Launch<'a> {
    pub kernel: &'a Signature,
    /// In blocks. No axis is zero.
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// One for each of the kernel's parameters.
    pub arguments: &'a [Argument],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Argument {
    Buffer(usize),
    /// Little-endian, in the parameter's type.
    Number([u8; 4]),
}

#[derive(Debug, Clone, Default)]
pub struct Launched {
    pub report: LaunchReport,
    /// The buffers' counters under the signature's names, whatever the student called them.
    pub parameters: Vec<BufferCounters>,
    pub findings: Vec<Finding>,
    pub printed: String,
    /// The kernel ended early, for a reason that is among the findings.
    pub stopped: bool,
}

impl Launched {
    /// What hardware can tell of a launch: its shape alone.
    pub fn unobserved(launch: &Launch) -> Self {
        let kernel = launch.kernel.name.clone();
        let report = LaunchReport { kernel, grid: launch.grid, block: launch.block, ..Default::default() };
        Self { report, ..Self::default() }
    }
}

/// Each of these ends the whole run. The texts are whole sentences.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum DeviceError {
    /// The code does not compile, or does not fit the exercise's call.
    Rejected(Vec<Diagnostic>),
    /// The student's kernel crashed on the device.
    Fault(String),
    /// The device is lost or cannot do the job, or the exercise is broken. The answer is not judged.
    Unavailable(String),
}
