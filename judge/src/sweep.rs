//! The points of an exercise's sweeps: what the simulator counts at each, and what the reference takes.

use std::collections::BTreeMap;

use warpschool_api::{
    DeviceInfo, ExerciseKind, FindingKind, KernelWork, Number, Report, RunCounts, SimulatedPoint, SweepPoint,
    SweepView, TabCode,
};
use warpschool_simulator::with_workgroup_size;

use crate::exercise::display::{Sweep, values};
use crate::{
    Argument, BufferPlan, Code, Device, DeviceError, Exercise, ExerciseError, Launch, Launched, Plan,
    Prepared, Selection, SimulatorDevice, Value, Workload, compare, execute, prepare,
};

/// The page asks only for points that are likely to take a tenth of this.
const INSTRUCTION_BUDGET: u64 = 40_000_000;

impl Exercise {
    /// A program runs on the server alone, so it has none.
    pub fn sweeps(&self) -> Vec<SweepView> {
        let view = |sweep: &Sweep| SweepView {
            parameter: sweep.parameter.get_ref().clone(),
            label: sweep.label.clone(),
            values: rising(sweep).into_iter().map(|value| Number(value.to_f64())).collect(),
            settings: values(&sweep.set)
                .map(|(name, value)| format!("{name} = {value}"))
                .collect::<Vec<_>>()
                .join(", "),
        };
        self.definition.sweeps.iter().filter(|_| self.kind() != ExerciseKind::Program).map(view).collect()
    }

    /// The exercise with this point as its one case, where there is such a point.
    pub fn at_point(&self, at: SweepPoint) -> Option<Self> {
        let sweep = self.definition.sweeps.get(at.sweep).filter(|_| self.kind() != ExerciseKind::Program)?;
        let swept = (sweep.parameter.get_ref().clone(), *rising(sweep).get(at.point)?);
        // Loading has checked every point.
        self.with_one_case("sweep", values(&sweep.set).chain([swept])).ok()
    }
}

/// Each value once, and only those that a logarithmic axis has room for.
fn rising(sweep: &Sweep) -> Vec<Value> {
    let mut values: Vec<Value> = sweep.values.iter().map(|&value| value.into()).collect();
    values.retain(|value| value.to_f64() > 0.0 && value.to_f64().is_finite());
    values.sort_by(|a, b| a.to_f64().total_cmp(&b.to_f64()));
    values.dedup_by_key(|value| value.to_f64());
    values
}

/// Runs a [point](Exercise::at_point) with all checks. A shader is given the workgroup size that is launched.
pub async fn simulate_point(point: &Exercise, code: TabCode) -> Result<SimulatedPoint, ExerciseError> {
    let prepared = prepare(point, Selection::default())?;
    let plan = Plan {
        instruction_budget: INSTRUCTION_BUDGET,
        ..prepared.plan().for_answer(code.source()).into_owned()
    };
    let mut code = Code::from(code);
    let (mut report, mut meter) = metered(&prepared, &plan, &code).await;
    // Only a launch tells the size that a script wants, and each kernel is refused at its first.
    for _ in &plan.kernels {
        let (Code::Wgsl(source), Some((kernel, block))) = (&code, meter.refused.take()) else { break };
        let Some(resized) = with_workgroup_size(source, &kernel, block) else { break };
        code = Code::Wgsl(resized);
        let (next_report, next_meter) = metered(&prepared, &plan, &code).await;
        report = next_report;
        // A size that WGSL refuses launches nothing, yet the page needs to know that it was another size.
        if !next_meter.kernels.is_empty() {
            meter = next_meter;
        }
    }
    let counts = RunCounts {
        kernels: meter.kernels.into_values().collect(),
        traffic: report.cases.first().map(|case| case.traffic).unwrap_or_default(),
        buffer_bytes: meter.buffer_bytes.iter().sum(),
    };
    let shader = if let Code::Wgsl(source) = code { Some(source) } else { None };
    Ok(SimulatedPoint { counts, problem: problem(report), shader })
}

async fn metered(prepared: &Prepared, plan: &Plan, code: &Code) -> (Report, Meter) {
    let device = SimulatorDevice::new(code.clone());
    let mut meter = Meter { device, buffer_bytes: Vec::new(), kernels: BTreeMap::new(), refused: None };
    (compare(prepared, code.language(), &execute(plan, &mut meter).await), meter)
}

fn problem(report: Report) -> Option<String> {
    if report.findings.iter().any(|finding| finding.kind == FindingKind::EndlessLoop) {
        return Some(format!(
            "It runs more than {} million warp instructions here, or never ends.",
            INSTRUCTION_BUDGET / 1_000_000
        ));
    }
    let is_right = report.passed();
    let message = report.cases.into_iter().find_map(|case| case.message);
    (!is_right).then(|| message.unwrap_or(report.summary))
}

/// The simulator, with each kernel's launches summed up.
struct Meter {
    device: SimulatorDevice,
    buffer_bytes: Vec<u64>,
    kernels: BTreeMap<String, KernelWork>,
    /// The kernel and the block of a launch that was refused.
    refused: Option<(String, [u32; 3])>,
}

impl Device for Meter {
    fn info(&self) -> DeviceInfo {
        self.device.info()
    }

    async fn load(&mut self, plan: &Plan) -> Result<(), DeviceError> {
        self.device.load(plan).await
    }

    async fn start_case(&mut self, buffers: &[BufferPlan]) -> Result<(), DeviceError> {
        self.buffer_bytes = buffers.iter().map(BufferPlan::bytes).collect();
        self.device.start_case(buffers).await
    }

    async fn write(&mut self, buffer: usize, offset: u64, bytes: &[u8]) -> Result<(), DeviceError> {
        self.device.write(buffer, offset, bytes).await
    }

    async fn read(&mut self, buffer: usize, offset: u64, bytes: u64) -> Result<Vec<u8>, DeviceError> {
        self.device.read(buffer, offset, bytes).await
    }

    async fn copy(&mut self, to: usize, from: usize, bytes: u64) -> Result<(), DeviceError> {
        self.device.copy(to, from, bytes).await
    }

    async fn launch(&mut self, launch: &Launch<'_>) -> Result<Launched, DeviceError> {
        let name = &launch.kernel.name;
        let work = self
            .kernels
            .entry(name.clone())
            .or_insert_with(|| KernelWork { name: name.clone(), ..KernelWork::default() });
        let is_argument = |&(index, _): &(usize, &u64)| launch.arguments.contains(&Argument::Buffer(index));
        let footprint =
            self.buffer_bytes.iter().enumerate().filter(is_argument).map(|(_, bytes)| bytes).sum();
        work.footprint = work.footprint.max(footprint);
        work.block_threads = work.block_threads.max(launch.block.into_iter().fold(1, u32::saturating_mul));
        let launched = self
            .device
            .launch(launch)
            .await
            .inspect_err(|_| self.refused = Some((name.clone(), launch.block)))?;
        work.launches += 1;
        work.blocks =
            work.blocks.saturating_add(launch.grid.into_iter().map(u64::from).fold(1, u64::saturating_mul));
        work.counters += &launched.report.counters;
        work.shared_bytes = work.shared_bytes.max(launched.report.shared_bytes);
        work.registers = launched.report.occupancy.map(|occupancy| occupancy.registers);
        Ok(launched)
    }

    async fn finish_case(&mut self) -> Result<Option<f64>, DeviceError> {
        self.device.finish_case().await
    }
}

impl Workload {
    /// The reference's best time, by the clock `now`. A quick one is run in batches that the clock can tell.
    pub fn reference_seconds(&self, now: impl Fn() -> f64) -> Result<f64, String> {
        const BATCH_SECONDS: f64 = 0.005;
        const BATCHES: u32 = 5;
        const PATIENCE: f64 = 0.3;
        let (started, mut calls, mut batches, mut best) = (now(), 1, 0, f64::INFINITY);
        while batches == 0 || (batches < BATCHES && now() - started < PATIENCE) {
            let before = now();
            (0..calls).try_for_each(|_| self.run_reference())?;
            let seconds = now() - before;
            if seconds < BATCH_SECONDS {
                calls *= 2;
            } else {
                (batches, best) = (batches + 1, best.min(seconds / f64::from(calls)));
            }
        }
        Ok(best)
    }

    /// Like [`Workload::reference_seconds`], on this many threads.
    pub fn reference_seconds_on(&self, threads: usize, now: impl Fn() -> f64 + Send) -> Result<f64, String> {
        warpschool_kernels::on_threads(threads, || self.reference_seconds(now))?
    }
}
