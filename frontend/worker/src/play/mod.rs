//! Runs a shader of the playground: on the simulator, then on WebGPU if that is asked for and it is clean.

mod hardware;
mod setup;

use warpschool_api::{BufferView, DeviceChoice, DeviceInfo, Finding, Report, Verdict, WorkerReply};
use warpschool_simulator::{
    Argument, Gpu, HostBuffer, Inspector, Launch, Limits, MemoryError, Module, Probe, Replay, Replayed,
};

use self::setup::Setup;

/// For each dispatch. An endless loop meets it within seconds.
const WARP_INSTRUCTIONS: u64 = 20_000_000;

pub async fn play(source: &str, device: DeviceChoice) -> WorkerReply {
    let played = |report: Report, buffers| WorkerReply::Played { report: report.into(), buffers };
    let module = match Module::from_wgsl(source) {
        Ok(module) => module,
        Err(diagnostics) => return played(Report::compile_error(diagnostics), Vec::new()),
    };
    let setup = match Setup::read(source, &module) {
        Ok(setup) => setup,
        Err(diagnostic) => return played(Report::compile_error(vec![diagnostic]), Vec::new()),
    };
    let (report, buffers) = simulate(&module, &setup).unwrap_or_else(|error| {
        (Report::new(Verdict::Failed, format!("The buffers do not fit: {error}.")), Vec::new())
    });
    if device == DeviceChoice::Simulator || !report.passed() {
        return played(report, buffers);
    }
    match hardware::run(source, &setup).await {
        Ok((device, buffers)) => played(Report { device: Some(device), ..report }, buffers),
        Err(why) => WorkerReply::NoWebGpu(why),
    }
}

/// Gives the device too, and the addresses of the buffers.
fn dispatch(
    module: &Module,
    setup: &Setup,
    probe: Option<Probe>,
) -> Result<(Report, Gpu, Vec<u64>), MemoryError> {
    let mut gpu = Gpu::new(Limits { warp_instructions: WARP_INSTRUCTIONS, ..Limits::default() });
    if let Some(probe) = probe {
        gpu.attach_probe(probe);
    }
    let program = gpu.load(module.clone(), None)?;
    let mut addresses = Vec::new();
    for buffer in &setup.buffers {
        let address = gpu.allocate(Some(buffer.name), buffer.bytes.len() as u64)?;
        gpu.write(address, &buffer.bytes)?;
        addresses.push(address);
    }

    let mut report = Report { device: Some(DeviceInfo::simulator()), ..Report::default() };
    for dispatch in &setup.dispatches {
        let argument = |buffer: usize| Argument::Bytes(addresses[buffer].to_le_bytes().into());
        let outcome = gpu.launch(&Launch {
            program,
            kernel: &dispatch.kernel.symbol,
            grid: dispatch.workgroups,
            block: dispatch.kernel.workgroup_size.unwrap_or([1; 3]),
            dynamic_shared_bytes: 0,
            arguments: &setup.bound_by(dispatch.kernel).map(argument).collect::<Vec<_>>(),
            turn: None,
        });
        report.launches.push(outcome.report);
        outcome.findings.into_iter().for_each(|finding| finding.merge_into(&mut report.findings));
        if outcome.stopped_by.is_some() {
            break;
        }
    }
    Ok((report, gpu, addresses))
}

fn simulate(module: &Module, setup: &Setup) -> Result<(Report, Vec<BufferView>), MemoryError> {
    let (mut report, gpu, addresses) = dispatch(module, setup, None)?;
    (report.verdict, report.summary) = if report.findings.iter().any(Finding::is_error) {
        (Verdict::Failed, "The simulator found a fault.".into())
    } else {
        (Verdict::Passed, "The simulator found no fault.".into())
    };

    let mut views = Vec::new();
    for (buffer, &address) in setup.buffers.iter().zip(&addresses) {
        let mut start = vec![0; buffer.shown_bytes()];
        gpu.read(address, &mut start)?;
        views.push(buffer.view(&start));
    }
    Ok((report, views))
}

pub fn inspector(source: String) -> Result<Inspector, String> {
    let module = Module::from_wgsl(&source).map_err(|_| "The code does not compile. Run it to see why.")?;
    Ok(Inspector::new(Shader { source, module }))
}

struct Shader {
    source: String,
    module: Module,
}

impl Replay for Shader {
    fn cases(&self) -> Vec<String> {
        vec![String::new()]
    }

    fn run(&mut self, _: usize, probe: Probe) -> Result<Replayed, String> {
        let setup = Setup::read(&self.source, &self.module).map_err(|diagnostic| diagnostic.message)?;
        let (_, gpu, addresses) = dispatch(&self.module, &setup, Some(probe))
            .map_err(|error| format!("The buffers do not fit: {error}."))?;
        let buffers = (setup.buffers.iter().zip(addresses)).map(|(buffer, address)| HostBuffer {
            name: buffer.name.into(),
            address,
            columns: None,
        });
        Ok(Replayed { gpu, buffers: buffers.collect() })
    }
}
