//! Runs the compilers on a program. All of this happens in the runner, inside the jail.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::thread;

use serde::{Deserialize, Serialize};
use warpschool_api::Ptx;

use super::Executable;
use super::flags::Flags;
use super::sources::extension;
use crate::SOURCE_DIR;
use crate::jail::SCRATCH;
use crate::ptxas::{self, Resources, read_resources};

/// Holds the stand-in's object file and the headers that the toolchain lacks.
pub const SUPPORT_DIR: &str = "/support";
pub const SUPPORT_OBJECT: &str = "/support/support.o";

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub nvcc: PathBuf,
    pub ptxas: PathBuf,
    pub host_compiler: PathBuf,
    pub units: Vec<String>,
    pub flags: Flags,
    /// The stand-in is then its OpenMP library too.
    pub has_thread_clocks: bool,
    /// A real GPU's, such as `sm_90`. With none, the program is for the simulator.
    pub architecture: Option<String>,
    /// For an OpenCL program, the folder whose `include` and `lib` have OpenCL.
    pub opencl: Option<PathBuf>,
}

/// Also returns the compilers' warnings. On failure the runner exits, with their log on standard error.
pub fn build_here(job: Job) -> (Executable, String) {
    job.build().unwrap_or_else(|error| {
        let _ = write!(io::stderr(), "{error}");
        process::exit(1)
    })
}

/// Returns what the command said. That is also the text of the error if it fails.
fn run(command: &mut Command) -> io::Result<String> {
    let output = command.current_dir(SOURCE_DIR).output()?;
    let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() { Ok(log) } else { Err(io::Error::other(log)) }
}

fn scratch(unit: usize, name: &str) -> PathBuf {
    Path::new(SCRATCH).join(format!("{unit}.{name}"))
}

/// What nvcc keeps of a unit goes by the source's name.
fn kept(unit: usize, extension: &str) -> io::Result<PathBuf> {
    let mut files = fs::read_dir(scratch(unit, "kept"))?.flatten().map(|file| file.path());
    files.find(|file| file.extension() == Some(OsStr::new(extension))).ok_or(io::ErrorKind::NotFound.into())
}

fn read_text(path: PathBuf) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(path)?).into_owned())
}

impl Job {
    fn build(&self) -> io::Result<(Executable, String)> {
        // The thread is not scoped, so that an error in the other build need not wait for it.
        let for_checks = self.clone();
        let checks = thread::spawn(move || {
            for_checks.simulated_units().map(|unit| for_checks.check_ptx(unit)).collect()
        });
        let log = (0..self.units.len()).map(|unit| self.compile(unit)).collect::<io::Result<_>>()?;
        let (image, resources) = thread::scope(|scope| {
            let resources = scope.spawn(|| self.count_resources());
            (self.link(), resources.join().expect("counting does not panic"))
        });
        let (image, resources) = (image?.into(), resources?);
        let checks: io::Result<Vec<_>> = checks.join().expect("compiling does not panic");
        let pair = |(unit, check)| {
            Ok(Ptx { check, profile: read_text(kept(unit, "ptx")?)?, registers: BTreeMap::new() })
        };
        let units = self.simulated_units().zip(checks?).map(pair).collect::<io::Result<_>>()?;
        let Flags { is_linked, has_per_thread_streams, .. } = self.flags;
        Ok((
            Executable {
                image,
                units,
                resources,
                is_linked,
                has_per_thread_streams,
                ..Executable::default()
            },
            log,
        ))
    }

    fn simulated_units(&self) -> impl Iterator<Item = usize> {
        (0..self.units.len())
            .filter(|&unit| self.architecture.is_none() && extension(&self.units[unit]) == "cu")
    }

    fn nvcc(&self) -> Command {
        let mut nvcc = Command::new(&self.nvcc);
        nvcc.arg("-ccbin").arg(&self.host_compiler).args(self.flags.is_linked.then_some("-rdc=true"));
        match &self.architecture {
            Some(architecture) => nvcc.arg(format!("-arch={architecture}")),
            None => nvcc.args(["-arch=compute_80", "-code=compute_80"]),
        };
        nvcc
    }

    fn compiler(&self, unit: usize) -> Command {
        let name = &self.units[unit];
        let language = match extension(name).as_str() {
            "cu" => "cu",
            "c" => "c",
            _ => "c++",
        };
        let mut nvcc = self.nvcc();
        nvcc.args(&self.flags.compile).arg("-I").arg(Path::new(".").join(name).with_file_name(""));
        nvcc.args(["-I.", "-I", SUPPORT_DIR, "-x", language, name]);
        if let Some(root) = &self.opencl {
            nvcc.arg("-isystem").arg(root.join("include")).arg("-Xcompiler=-Wno-deprecated-declarations");
            // The C++ bindings would ask for OpenCL C 2.0, which PoCL refuses.
            nvcc.arg("-DCL_HPP_CL_1_2_DEFAULT_BUILD=");
        }
        // The names of private kernels and variables hold a seed, and must be the same in both builds.
        nvcc.arg(format!("-frandom-seed={}", unit + 1));
        nvcc.args(self.flags.has_openmp.then_some("-Xcompiler=-fopenmp"));
        nvcc
    }

    fn compile(&self, unit: usize) -> io::Result<String> {
        let mut nvcc = self.compiler(unit);
        nvcc.args(["-c", "-lineinfo", "-Xcompiler=-g1", "-o"]).arg(scratch(unit, "o"));
        if self.architecture.is_some() {
            nvcc.args(self.flags.has_per_thread_streams.then_some("--default-stream=per-thread"));
            nvcc.args(self.register_limit());
        } else {
            fs::create_dir(scratch(unit, "kept"))?;
            nvcc.args(["--keep", "--keep-dir"]).arg(scratch(unit, "kept"));
        }
        let log = run(&mut nvcc)?;
        // With Thrust, the preprocessed sources of a few units would fill the jail.
        while let Ok(preprocessed) = kept(unit, "ii") {
            fs::remove_file(preprocessed)?;
        }
        Ok(log)
    }

    fn register_limit(&self) -> Option<String> {
        self.flags.max_registers.map(|count| format!("-maxrregcount={count}"))
    }

    fn check_ptx(&self, unit: usize) -> io::Result<String> {
        // With that macro, a kernel could show the checks other code than it runs.
        run(self
            .compiler(unit)
            .args(["-G", "-U__CUDACC_DEBUG__", "-ptx", "-w", "-o"])
            .arg(scratch(unit, "ptx")))?;
        read_text(scratch(unit, "ptx"))
    }

    fn link(&self) -> io::Result<Vec<u8>> {
        let openmp = (self.flags.has_openmp && !self.has_thread_clocks).then_some("-fopenmp");
        let host_flags = ["-no-pie", "-pthread"].into_iter().chain(openmp);
        let mut linker;
        if self.architecture.is_some() {
            linker = self.nvcc();
            linker.args(host_flags.map(|flag| format!("-Xcompiler={flag}")));
            linker.arg("-Xlinker=--wrap=__cudaPushCallConfiguration");
        } else {
            linker = Command::new(&self.host_compiler);
            linker.args(host_flags);
            for unit in self.simulated_units().filter(|_| self.flags.is_linked) {
                let id = read_text(kept(unit, "module_id")?)?;
                linker.arg(format!(
                    "-Wl,--defsym=__cudaRegisterLinkedBinary{id}=warpschoolRegisterLinkedBinary"
                ));
            }
        }
        let program = Path::new(SCRATCH).join("program");
        linker.args((0..self.units.len()).map(|unit| scratch(unit, "o")));
        if let Some(root) = &self.opencl {
            linker.arg("-L").arg(root.join("lib")).args(["-Wl,--no-as-needed", "-lOpenCL"]);
        }
        run(linker.args([SUPPORT_OBJECT, "-ldl", "-o"]).arg(&program))?;
        fs::read(program)
    }

    fn count_resources(&self) -> io::Result<BTreeMap<String, Resources>> {
        let mut all = BTreeMap::new();
        for unit in self.simulated_units() {
            let mut ptxas = Command::new(&self.ptxas);
            ptxas.args(ptxas::FLAGS).args(self.flags.is_linked.then_some("-c")).args(self.register_limit());
            all.extend(read_resources(&run(ptxas
                .arg(kept(unit, "ptx")?)
                .arg("-o")
                .arg(scratch(unit, "cubin")))?));
        }
        Ok(all)
    }
}
