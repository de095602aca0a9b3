use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use warpschool_api::cost::Machine;
use warpschool_api::{
    BufferCounters, DeviceInfo, Diagnostic, Finding, FindingKind, Language, Preset, Ptx, TabCode,
};
use warpschool_simulator::{self as simulator, Gpu, Limits, MemoryError, Module, ParamKind, ProgramId};

use super::{bound_buffer, interface, uniform_bytes};
use crate::{Argument, BufferPlan, CaseRun, Device, DeviceError, Launch, Launched, Plan, Signature};

/// A student's kernels, in a form that the simulator loads.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Code {
    Wgsl(String),
    /// `check` is the unoptimised build, for findings; `profile` the optimised one, for outputs and counters.
    Ptx {
        language: Language,
        check: String,
        profile: Option<String>,
        registers: BTreeMap<String, u32>,
    },
}

impl From<TabCode> for Code {
    fn from(code: TabCode) -> Self {
        match code {
            TabCode::Wgsl(source) => Self::Wgsl(source),
            TabCode::Compiled { language, ptx, .. } => Self::compiled(language, ptx),
        }
    }
}

impl Code {
    pub fn compiled(language: Language, Ptx { check, profile, registers }: Ptx) -> Self {
        Self::Ptx { language, check, profile: Some(profile), registers }
    }

    fn registers(&self, symbol: &str) -> Option<u32> {
        match self {
            Self::Wgsl(_) => None,
            Self::Ptx { registers, .. } => registers.get(symbol).copied(),
        }
    }

    pub fn language(&self) -> Language {
        match self {
            Self::Wgsl(_) => Language::Wgsl,
            Self::Ptx { language, .. } => *language,
        }
    }

    fn modules(&self) -> Result<(Module, Option<Module>), DeviceError> {
        let from_ptx = |text: &str| {
            let unreadable = |error| format!("The simulator cannot read the compiler's output: {error}.");
            Module::from_ptx(text).map_err(|error| DeviceError::Unavailable(unreadable(error)))
        };
        match self {
            Self::Wgsl(source) => Ok((Module::from_wgsl(source).map_err(DeviceError::Rejected)?, None)),
            Self::Ptx { check, profile, .. } => {
                Ok((from_ptx(check)?, profile.as_deref().map(from_ptx).transpose()?))
            }
        }
    }
}

pub struct SimulatorDevice {
    code: Code,
    modules: Option<(Module, Option<Module>)>,
    instruction_budget: u64,
    case: Option<Case>,
    /// For the next case.
    pub(crate) probe: Option<simulator::Probe>,
}

/// Each case has a device of its own, so a `__device__` variable carries nothing from one to the next.
struct Case {
    gpu: Gpu,
    program: ProgramId,
    check: Module,
    addresses: Vec<u64>,
}

impl SimulatorDevice {
    pub fn new(code: Code) -> Self {
        Self { code, modules: None, instruction_budget: 0, case: None, probe: None }
    }

    /// The device of the last case, and the addresses of its buffers.
    #[cfg(feature = "grading")]
    pub(crate) fn end_case(&mut self) -> Option<(Gpu, Vec<u64>)> {
        self.case.take().map(|case| (case.gpu, case.addresses))
    }

    fn case(&mut self) -> Result<&mut Case, DeviceError> {
        self.case.as_mut().ok_or_else(|| DeviceError::Unavailable("No case has been started.".into()))
    }
}

impl From<MemoryError> for DeviceError {
    fn from(error: MemoryError) -> Self {
        Self::Unavailable(format!("The simulator cannot hold the exercise's buffers: {error}."))
    }
}

impl Device for SimulatorDevice {
    fn info(&self) -> DeviceInfo {
        DeviceInfo::simulator()
    }

    async fn load(&mut self, plan: &Plan) -> Result<(), DeviceError> {
        let modules = self.modules.take().map_or_else(|| self.code.modules(), Ok)?;
        for signature in &plan.kernels {
            interface::find_kernel(&modules.0, self.code.language(), signature)?;
        }
        (self.modules, self.instruction_budget) = (Some(modules), plan.instruction_budget);
        Ok(())
    }

    async fn start_case(&mut self, buffers: &[BufferPlan]) -> Result<(), DeviceError> {
        const OWN_VARIABLE_BYTES: u64 = 64 << 20;
        self.case = None;
        let (check, profile) = self
            .modules
            .clone()
            .ok_or_else(|| DeviceError::Unavailable("No code has been loaded.".into()))?;
        let mut gpu = Gpu::new(Limits {
            memory_bytes: buffers.iter().map(BufferPlan::bytes).sum::<u64>() + OWN_VARIABLE_BYTES,
            warp_instructions: self.instruction_budget,
            printed_bytes: CaseRun::PRINTED_BYTES,
        });
        if let Some(probe) = self.probe.take() {
            gpu.attach_probe(probe);
        }
        let program = gpu.load(check.clone(), profile).map_err(|_| {
            let problem =
                format!("The code's own variables take more than {} MiB.", OWN_VARIABLE_BYTES >> 20);
            DeviceError::Rejected(vec![Diagnostic::error(problem)])
        })?;
        let mut addresses = Vec::new();
        for buffer in buffers {
            // Unnamed, so that findings call it what the student's kernel does.
            let address = gpu.allocate(None, buffer.bytes())?;
            gpu.write_unset(address, &buffer.poison())?;
            addresses.push(address);
        }
        self.case = Some(Case { gpu, program, check, addresses });
        Ok(())
    }

    async fn write(&mut self, buffer: usize, offset: u64, bytes: &[u8]) -> Result<(), DeviceError> {
        let case = self.case()?;
        Ok(case.gpu.write(case.addresses[buffer] + offset, bytes)?)
    }

    async fn read(&mut self, buffer: usize, offset: u64, bytes: u64) -> Result<Vec<u8>, DeviceError> {
        let (case, mut contents) = (self.case()?, vec![0; bytes as usize]);
        case.gpu.read(case.addresses[buffer] + offset, &mut contents)?;
        Ok(contents)
    }

    async fn copy(&mut self, to: usize, from: usize, bytes: u64) -> Result<(), DeviceError> {
        let case = self.case()?;
        Ok(case.gpu.copy(case.addresses[to], case.addresses[from], bytes)?)
    }

    async fn launch(&mut self, launch: &Launch<'_>) -> Result<Launched, DeviceError> {
        let language = self.code.language();
        let Case { gpu, program, check, addresses } = self.case()?;
        let kernel = interface::find_kernel(check, language, launch.kernel)?;
        interface::check_workgroup_size(kernel, launch.block)?;

        let pointer = |address: u64| simulator::Argument::Bytes(address.to_le_bytes().into());
        let mut uniform = None;
        let mut arguments = Vec::new();
        for (param, argument) in kernel.params.iter().zip(launch.arguments.iter().cycle()) {
            arguments.push(match (&param.kind, *argument) {
                (&ParamKind::Binding { binding, .. }, _) => match bound_buffer(launch.arguments, binding) {
                    Some(buffer) => pointer(addresses[buffer]),
                    None => {
                        let bytes = uniform_bytes(launch.arguments);
                        let address = *uniform.insert(gpu.allocate(None, bytes.len() as u64)?);
                        gpu.write(address, &bytes)?;
                        pointer(address)
                    }
                },
                (_, Argument::Buffer(buffer)) => pointer(addresses[buffer]),
                (_, Argument::Number(bytes)) => simulator::Argument::Bytes(bytes.into()),
            });
        }
        let mut outcome = gpu.launch(&simulator::Launch {
            program: *program,
            kernel: &kernel.symbol,
            grid: launch.grid,
            block: launch.block,
            dynamic_shared_bytes: 0,
            arguments: &arguments,
            turn: None,
        });
        uniform.map(|address| gpu.free(address)).transpose()?;
        // The budget is the case's, so a hundred launches cannot each spend it all.
        let budget = &mut gpu.limits_mut().warp_instructions;
        *budget = budget.saturating_sub(outcome.report.counters.warp_instructions);
        if *budget == 0 && outcome.stopped_by.is_none() {
            let message = "Together, the launches have run far more instructions than the exercise needs.";
            outcome.findings.push(Finding::error(FindingKind::EndlessLoop, message));
        }
        let stopped = outcome.stopped_by.is_some() || *budget == 0;
        let simulator::Outcome { mut report, findings, printed, .. } = outcome;
        let parameters = by_parameter(&report.buffers, kernel, launch.kernel);
        let symbol = kernel.symbol.clone();
        report.occupancy = self.code.registers(&symbol).map(|registers| {
            let threads = launch.block.into_iter().fold(1, u32::saturating_mul);
            Machine::of(Preset::default()).occupancy(threads, registers, report.shared_bytes.into())
        });
        Ok(Launched { report, parameters, findings, printed, stopped })
    }

    async fn finish_case(&mut self) -> Result<Option<f64>, DeviceError> {
        Ok(None)
    }
}

fn by_parameter(
    buffers: &[BufferCounters],
    kernel: &simulator::Kernel,
    signature: &Signature,
) -> Vec<BufferCounters> {
    let renamed = |(index, param): (usize, &simulator::Param)| {
        let declared = match param.kind {
            ParamKind::Binding { binding, .. } => signature.buffers().nth(binding as usize),
            _ => signature.parameters.get(index).filter(|declared| declared.is_buffer()),
        };
        let counted = buffers.iter().find(|buffer| Some(&buffer.name) == param.name.as_ref())?;
        Some(BufferCounters { name: declared?.name.clone(), counters: counted.counters.clone() })
    };
    kernel.params.iter().enumerate().filter_map(renamed).collect()
}
