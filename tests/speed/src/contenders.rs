//! The simulator's builds and its peers. Each run is a process of its own, on one thread.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, ptr};

use anyhow::{Context as _, Result, ensure};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::CL_DEVICE_TYPE_ALL;
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;
use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};
use warpschool_speed::{Job, Workload};

const SOURCE: &str = include_str!("../kernels.cu");
const OCLGRIND: &str = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";

/// Runs the job twice, so that the second run is of optimised machine code.
const WASM_HOST: &str = "
    const fs = require('node:fs'), job = fs.readFileSync(0), clock = [];
    let at, out;
    const host = {
        next_byte: () => job[at++] ?? -1,
        put_byte: (byte) => out.push(byte),
        toggle_clock: () => clock.push(process.cpuUsage().user / 1e6),
    };
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(fs.readFileSync(process.argv[1])), { host });
    for (const _ of [1, 2]) { at = 0; out = []; exports.run(); }
    console.log(JSON.stringify({ seconds: clock[3] - clock[2], outcome: Buffer.from(out).toString() }));";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Measured {
    /// Processor time of the launch alone.
    pub seconds: f64,
    pub outcome: String,
    pub peak_bytes: u64,
}

pub enum Contender<'a> {
    Native,
    Wasm(&'a Path),
    Oclgrind { data_races: bool },
    Pocl,
}

impl Contender<'_> {
    pub fn run(&self, job: &Job) -> Result<Measured> {
        let mut command =
            Command::new(if let Self::Wasm(_) = self { "node".into() } else { env::current_exe()? });
        let toolchain = toolchain()?;
        command.env("OPENCL_DYLIB_PATH", toolchain.join("lib/libOpenCL.so.1"));
        match self {
            Self::Native => command.arg("simulate"),
            Self::Wasm(module) => command.args(["--no-liftoff", "--eval", WASM_HOST]).arg(module),
            Self::Oclgrind { data_races } => command.arg("opencl").envs([
                ("OCL_ICD_VENDORS", OCLGRIND),
                ("OCLGRIND_NUM_THREADS", "1"),
                ("OCLGRIND_DATA_RACES", if *data_races { "1" } else { "0" }),
            ]),
            Self::Pocl => command
                .arg("opencl")
                .env("OCL_ICD_VENDORS", toolchain.join("etc/OpenCL/vendors"))
                .env("POCL_CPU_MAX_CU_COUNT", "1"),
        };
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        child.stdin.take().context("no pipe")?.write_all(&serde_json::to_vec(job)?)?;
        let output = child.wait_with_output()?;
        ensure!(output.status.success(), "{:?} failed on `{}`", command.get_program(), job.workload.kernel);
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}

/// The one whose nvcc is on the path.
fn toolchain() -> Result<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    let binaries = env::split_paths(&folders).find(|folder| folder.join("nvcc").exists());
    Ok(binaries.context("nvcc is not on PATH: run this through `./x`")?.join(".."))
}

fn processor_seconds(work: impl FnOnce()) -> f64 {
    let start = clock_gettime(ClockId::ProcessCPUTime);
    work();
    let spent = clock_gettime(ClockId::ProcessCPUTime) - start;
    spent.tv_sec as f64 + spent.tv_nsec as f64 / 1e9
}

pub fn simulate(job: &Job) -> Result<Measured> {
    let mut seconds = 0.0;
    let outcome = job.run(|launch| seconds = processor_seconds(launch));
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<u64>().ok());
    Ok(Measured { seconds, outcome, peak_bytes: 1024 * peak.context("no peak memory")? })
}

/// Times the second of two launches: PoCL compiles during the first.
pub fn run_opencl(workload: &Workload) -> Result<Measured> {
    let platform = *opencl3::platform::get_platforms()?.first().context("no OpenCL platform")?;
    let context =
        Context::from_devices(&platform.get_devices(CL_DEVICE_TYPE_ALL)?[..1], &[], None, ptr::null_mut())?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let program = Program::create_and_build_from_source(&context, SOURCE, "").map_err(anyhow::Error::msg)?;
    let kernel = Kernel::create(&program, &workload.kernel)?;
    let upload = |bytes: Vec<u8>| {
        // SAFETY: no host pointer is given, and the write has ended when it returns.
        unsafe {
            let mut buffer = Buffer::<u8>::create(&context, CL_MEM_READ_WRITE, bytes.len(), ptr::null_mut())?;
            queue.enqueue_write_buffer(&mut buffer, CL_BLOCKING, 0, &bytes, &[])?;
            Ok(buffer)
        }
    };
    let buffers: Vec<Buffer<u8>> = workload.buffers().map(upload).collect::<Result<_>>()?;
    let launch = |grid: [u32; 3]| {
        let (mut call, block) = (ExecuteKernel::new(&kernel), workload.block.map(|side| side as usize));
        let threads = [0, 1, 2].map(|axis| grid[axis] as usize * block[axis]);
        // SAFETY: every kernel takes its buffers and then `n`, and stays within them.
        unsafe {
            for buffer in &buffers {
                call.set_arg(buffer);
            }
            call.set_arg(&workload.n)
                .set_global_work_sizes(&threads)
                .set_local_work_sizes(&block)
                .enqueue_nd_range(&queue)?;
        }
        queue.finish()
    };
    launch(if platform.name()? == "Oclgrind" { [1; 3] } else { workload.grid })?;
    let mut launched = Ok(());
    let seconds = processor_seconds(|| launched = launch(workload.grid));
    launched?;
    Ok(Measured { seconds, ..Measured::default() })
}
