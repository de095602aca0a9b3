//! `bench WASM` prints the simulator's figures. `agree WASM` fails unless its builds give the same reports.

mod contenders;

use std::path::Path;
use std::process::Command;
use std::{env, io};

use anyhow::{Result, bail, ensure};
use contenders::Contender;
use warpschool_speed::{Job, Workload};

/// Each kernel's side for the simulator and PoCL, and for Oclgrind, which would take minutes on that.
const TIMED: [(&str, u32, u32); 5] = [
    ("product", 512, 64),
    ("reduction", 1024, 128),
    ("stencil", 1024, 256),
    ("histogram", 1024, 256),
    ("divergent", 256, 64),
];
const RUNS: usize = 3;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let job = || serde_json::from_reader::<_, Job>(io::stdin().lock());
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["bench", wasm] => bench(&Builds::compile()?, Path::new(wasm)),
        ["agree", wasm] => agree(&Builds::compile()?, Path::new(wasm)),
        ["simulate"] => Ok(serde_json::to_writer(io::stdout(), &contenders::simulate(&job()?)?)?),
        ["opencl"] => Ok(serde_json::to_writer(io::stdout(), &contenders::run_opencl(&job()?.workload)?)?),
        _ => bail!("run this through `./x bench simulator` or `./x test`"),
    }
}

struct Builds {
    check: String,
    profile: String,
}

impl Builds {
    fn compile() -> Result<Self> {
        let folder = env!("CARGO_MANIFEST_DIR");
        let ptx = |flag: &str| {
            let arguments = ["-arch=compute_80", "-w", flag, "-ptx", "kernels.cu", "-o", "/dev/stdout"];
            let output = Command::new("nvcc").args(arguments).current_dir(folder).output()?;
            ensure!(output.status.success(), "nvcc: {}", String::from_utf8_lossy(&output.stderr));
            Ok(String::from_utf8(output.stdout)?.replace(folder, warpschool_simulator::SOURCE_DIR))
        };
        Ok(Self { check: ptx("-G")?, profile: ptx("-lineinfo")? })
    }

    fn job(&self, kernel: &str, side: u32) -> Job {
        Job {
            workload: Workload::new(kernel, side),
            check: Some(self.check.clone()),
            profile: self.profile.clone(),
        }
    }
}

fn agree(builds: &Builds, wasm: &Path) -> Result<()> {
    for kernel in TIMED.map(|(kernel, ..)| kernel).into_iter().chain(["medley"]) {
        let job = builds.job(kernel, 64);
        let first = Contender::Native.run(&job)?.outcome;
        ensure!(first.contains("stopped_by: None"), "`{kernel}` did not run to its end: {first}");
        ensure!(
            first.contains("findings: []") == (kernel != "medley"),
            "`{kernel}` has the wrong findings: {first}"
        );
        for (name, contender) in [("a second run", Contender::Native), ("wasm", Contender::Wasm(wasm))] {
            let other = contender.run(&job)?.outcome;
            ensure!(other == first, "`{kernel}` differs in {name}:\n{first}\n{other}");
        }
        println!("{kernel}: the same in two native runs and in wasm");
    }
    Ok(())
}

/// Work per processor second, at the best of a few runs.
fn rate(contender: &Contender, job: &Job) -> Result<f64> {
    (0..RUNS)
        .try_fold(0.0, |best: f64, _| Ok(best.max(job.workload.work as f64 / contender.run(job)?.seconds)))
}

fn bench(builds: &Builds, wasm: &Path) -> Result<()> {
    println!(
        "Millions of multiply-adds (product) or elements (others) per processor second, on one thread.\n"
    );
    println!(
        "| Kernel | Both passes | Oclgrind, races | Ratio | Profile pass | Oclgrind | Ratio | wasm, both | Slower by | PoCL |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|");
    for (kernel, side, peer_side) in TIMED {
        let (job, peer_job) = (builds.job(kernel, side), builds.job(kernel, peer_side));
        let [both, with_races, profile, plain, in_wasm, pocl] = [
            rate(&Contender::Native, &job)?,
            rate(&Contender::Oclgrind { data_races: true }, &peer_job)?,
            rate(&Contender::Native, &Job { check: None, ..job.clone() })?,
            rate(&Contender::Oclgrind { data_races: false }, &peer_job)?,
            rate(&Contender::Wasm(wasm), &job)?,
            rate(&Contender::Pocl, &job)?,
        ]
        .map(|rate| rate / 1e6);
        let (checked_ratio, plain_ratio, wasm_ratio) = (both / with_races, profile / plain, both / in_wasm);
        println!(
            "| {kernel} | {both:.1} | {with_races:.3} | {checked_ratio:.0}× | {profile:.1} | {plain:.3} | {plain_ratio:.0}× \
             | {in_wasm:.1} | {wasm_ratio:.1}× | {pocl:.0} |"
        );
    }

    println!(
        "\n| Kernel | Peak MB at 4096² | Bytes per word touched | Time for 10× the threads |\n|---|---|---|---|"
    );
    for (kernel, buffers_touched) in [("stencil", 2), ("reduction", 1), ("bytes", 1)] {
        let (small, large) = (builds.job(kernel, 1280), builds.job(kernel, 4096));
        let peak = Contender::Native.run(&large)?.peak_bytes as f64;
        let per_word = peak / f64::from(buffers_touched * large.workload.words);
        let growth = 10.0 * rate(&Contender::Native, &small)? / rate(&Contender::Native, &large)?;
        println!("| {kernel} | {:.0} | {per_word:.1} | {growth:.1}× |", peak / 1e6);
    }
    Ok(())
}
