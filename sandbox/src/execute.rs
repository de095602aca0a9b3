//! The judge's *execute*, in the jail: on the simulator, or on hardware.

use std::fs::File;
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use warpschool_api::{DeviceChoice, DeviceInfo, Diagnostic, GpuMeasurement, Language};
use warpschool_judge::{
    Code, Device, DeviceError, Execution, Plan, SimulatorDevice, WebGpu, execute, measure,
};

use crate::cuda::device::CudaDevice;
use crate::cuda::nvrtc;
use crate::jail::{Cancel, Ending, Jail, JailError, Limit, Limits, Outcome, first_gpu};
use crate::opencl::device::OpenClDevice;
use crate::opencl::platform::Platform;
use crate::{Sandbox, runner};

/// The device that runs one language's kernels: a GPU, or software behind a GPU's interface.
#[derive(Debug, Serialize, Deserialize)]
pub struct Hardware {
    info: DeviceInfo,
    /// For CUDA, such as `sm_90`.
    pub(crate) architecture: Option<String>,
    pub(crate) platform: Option<Platform>,
}

impl Hardware {
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }
}

#[derive(Default)]
pub(crate) struct Devices {
    /// In the order of [`Language`]'s variants.
    found: [OnceLock<Hardware>; Language::ALL.len()],
    default_platform: OnceLock<Hardware>,
    in_use: Mutex<()>,
}

impl Devices {
    /// Waits until no other job has the GPU, since two at once would spoil each other's times. The lock on the
    /// device's file keeps out those of other processes.
    pub(crate) fn turn(&self) -> impl Sized {
        let own = self.in_use.lock();
        let file = first_gpu().and_then(|path| File::open(path).ok());
        (own, file.filter(|file| file.lock().is_ok()))
    }
}

/// The student's code, as a driver takes it.
#[derive(Serialize, Deserialize)]
pub(crate) enum HardwareCode {
    /// The PTX gives the kernels' plain names.
    Cuda {
        cubin: ByteBuf,
        ptx: String,
    },
    OpenCl(String),
    Wgsl(String),
}

impl Sandbox {
    pub fn simulate(&self, code: &Code, plan: &Plan, cancel: &Cancel) -> Result<Execution, JailError> {
        let jail = self.runner("simulate", Limits::SIMULATOR).cancelled_by(cancel);
        Ok(runner::call(jail, &(code, plan))?
            .unwrap_or_else(|outcome| failed(DeviceInfo::simulator(), plan, cut_short(true, &outcome))))
    }

    /// The hardware for a language, or why there is none. It is looked for until it has been found.
    pub fn hardware(&self, language: Language) -> Result<&Hardware, String> {
        let known = &self.devices.found[language as usize];
        if language == Language::OpenCl {
            return self.find_platform(known, true);
        }
        if let Some(hardware) = known.get() {
            return Ok(hardware);
        }
        let found = match runner::call(self.driver_jail("find-hardware", None), &language) {
            Ok(Ok(found)) => found,
            Ok(Err(outcome)) => Err(outcome.ending.explain("The driver")),
            Err(error) => Err(error.to_string()),
        };
        let found = found.map_err(|why| format!("There is no GPU for {language}. {why}"))?;
        Ok(known.get_or_init(|| found))
    }

    /// The default OpenCL platform, which is PoCL even where there is a GPU.
    pub fn opencl_platform(&self) -> Result<&Hardware, String> {
        self.find_platform(&self.devices.default_platform, false)
    }

    fn find_platform<'a>(
        &self,
        known: &'a OnceLock<Hardware>,
        prefers_gpu: bool,
    ) -> Result<&'a Hardware, String> {
        if let Some(hardware) = known.get() {
            return Ok(hardware);
        }
        let (platform, info) = Platform::find(self, prefers_gpu)?;
        Ok(known.get_or_init(|| Hardware { info, architecture: None, platform: Some(platform) }))
    }

    /// What a choice means for a language. The simulator is no hardware.
    pub fn chosen_hardware(
        &self,
        choice: DeviceChoice,
        language: Language,
    ) -> Result<Option<&Hardware>, String> {
        match choice {
            DeviceChoice::Simulator => Ok(None),
            DeviceChoice::Gpu => self.hardware(language).map(Some),
            DeviceChoice::OpenCl if language == Language::OpenCl => self.opencl_platform().map(Some),
            DeviceChoice::OpenCl => Err(format!("An OpenCL platform cannot run {language}.")),
        }
    }

    /// Runs code that has passed on the simulator. `code` is what the simulator ran of this `source`.
    pub fn run_on(
        &self,
        hardware: &Hardware,
        source: &str,
        code: &Code,
        plan: &Plan,
        cancel: &Cancel,
    ) -> Result<Execution, JailError> {
        let ran = self.on_hardware("run-on-hardware", hardware, source, code, plan, cancel)?;
        Ok(ran.unwrap_or_else(|error| failed(hardware.info.clone(), plan, error)))
    }

    /// Like [`Sandbox::run_on`], for the times of the plan's one case.
    pub fn measure_on(
        &self,
        hardware: &Hardware,
        source: &str,
        code: &Code,
        plan: &Plan,
        cancel: &Cancel,
    ) -> Result<GpuMeasurement, JailError> {
        Ok(self
            .on_hardware("measure-on-hardware", hardware, source, code, plan, cancel)?
            .unwrap_or_else(Into::into))
    }

    fn on_hardware<Reply: DeserializeOwned>(
        &self,
        task: &str,
        hardware: &Hardware,
        source: &str,
        code: &Code,
        plan: &Plan,
        cancel: &Cancel,
    ) -> Result<Result<Reply, DeviceError>, JailError> {
        let code = match (code, &hardware.architecture) {
            // A driver cannot load PTX newer than itself, but it can load a cubin for its own GPU.
            (Code::Ptx { language: Language::Cuda, check, .. }, Some(architecture)) => {
                let built = nvrtc::build(self, source, &[&format!("-arch={architecture}")], cancel)?;
                match built.code {
                    Some(cubin) => HardwareCode::Cuda { cubin, ptx: check.clone() },
                    None => return Ok(Err(DeviceError::Rejected(built.diagnostics))),
                }
            }
            (Code::Ptx { language: Language::OpenCl, .. }, _) => HardwareCode::OpenCl(source.into()),
            (Code::Wgsl(source), _) => HardwareCode::Wgsl(source.clone()),
            _ => return Ok(Err(DeviceError::Unavailable("This device cannot run this code.".into()))),
        };
        let _turn = self.devices.turn();
        let jail = self.driver_jail(task, hardware.platform.as_ref()).cancelled_by(cancel);
        Ok(match runner::call::<Result<_, _>>(jail, &(code, plan))? {
            Ok(ran) => ran.map_err(DeviceError::Unavailable),
            Err(outcome) => Err(cut_short(false, &outcome)),
        })
    }

    pub(crate) fn driver_jail(&self, task: &str, platform: Option<&Platform>) -> Jail {
        match platform {
            Some(platform) => platform.show(&self.toolchain, self.runner(task, platform.limits(Limits::GPU))),
            None => self.runner(task, Limits::GPU).with_gpu(),
        }
    }
}

/// A runner that is stopped tells of no case, and the report then puts its fault under the first.
fn failed(device: DeviceInfo, plan: &Plan, mut error: DeviceError) -> Execution {
    if let (DeviceError::Fault(what), 2..) = (&mut error, plan.cases.len()) {
        what.push_str(
            " That limit is for all the cases together, so the cause may lie in a later, larger one.",
        );
    }
    Execution { device, cases: Vec::new(), error: Some(error) }
}

/// Tells whose fault it is that the runner gave no reply.
fn cut_short(is_simulator: bool, outcome: &Outcome) -> DeviceError {
    let last_words = String::from_utf8_lossy(&outcome.stderr);
    let what = outcome.ending.explain(if is_simulator { "The simulator" } else { "The run" });
    match outcome.ending {
        _ if last_words.contains("overflowed its stack") => {
            let message = "The code is nested too deeply. Split its longest expression into statements.";
            DeviceError::Rejected(vec![Diagnostic::error(message)])
        }
        Ending::Limit(Limit::WallTime { .. }) if is_simulator => {
            DeviceError::Unavailable(what + " The server may be overloaded: try again.")
        }
        Ending::Limit(_) => DeviceError::Fault(what),
        _ => {
            let detail: String = last_words.trim().chars().take(500).collect();
            DeviceError::Unavailable(
                format!("{what} This is no fault of your code. {detail}").trim_end().into(),
            )
        }
    }
}

/// The runner's side of [`Sandbox::simulate`].
pub(crate) fn simulate_here((code, plan): (Code, Plan)) -> Execution {
    pollster::block_on(execute(&plan, &mut SimulatorDevice::new(code)))
}

/// The runner's side of [`Sandbox::hardware`].
pub(crate) fn find_hardware_here(language: Language) -> Result<Hardware, String> {
    let (info, architecture) = match language {
        Language::Cuda => {
            let device = CudaDevice::open(Vec::new(), String::new())?;
            (device.info(), Some(device.architecture().into()))
        }
        Language::Wgsl => (pollster::block_on(WebGpu::request())?.info(), None),
        Language::OpenCl => return Err("An OpenCL device is found through its platform.".into()),
    };
    Ok(Hardware { info, architecture, platform: None })
}

/// Opens the code's own kind of device, and awaits some work with it.
macro_rules! with_device {
    ($code:expr, |$device:ident| $work:expr) => {
        pollster::block_on(async {
            Ok(match $code {
                HardwareCode::Cuda { cubin, ptx } => {
                    let $device = &mut CudaDevice::open(cubin.into_vec(), ptx)?;
                    $work.await
                }
                HardwareCode::Wgsl(source) => {
                    let $device = &mut WebGpu::request().await?.device(&source);
                    $work.await
                }
                HardwareCode::OpenCl(source) => {
                    let $device = &mut OpenClDevice::open(source)?;
                    $work.await
                }
            })
        })
    };
}

/// The runner's side of [`Sandbox::run_on`].
pub(crate) fn run_on_hardware_here((code, plan): (HardwareCode, Plan)) -> Result<Execution, String> {
    with_device!(code, |device| execute(&plan, device))
}

/// The runner's side of [`Sandbox::measure_on`].
pub(crate) fn measure_on_hardware_here((code, plan): (HardwareCode, Plan)) -> Result<GpuMeasurement, String> {
    let started = Instant::now();
    with_device!(code, |device| measure(&plan, device, || started.elapsed().as_secs_f64()))
}
