//! From sources to an [`Executable`], through the cache.

use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::Mutex;

use serde_bytes::ByteBuf;
use warpschool_api::{DeviceChoice, Diagnostic, Language, Report, Verdict};

use super::cache::Entry;
use super::flags::Flags;
use super::nvcc::{Job, SUPPORT_DIR, SUPPORT_OBJECT};
use super::{Executable, Sources, complaints, is_unit, runtime};
use crate::jail::{Cancel, Jail, JailError, Limits, memory_file};
use crate::opencl::host;
use crate::toolchain::fingerprint;
use crate::{SOURCE_DIR, Sandbox, runner};

const PROFILER_HEADER: &str = include_str!("standin/cuda_profiler_api.h");
/// A build that these made is stale once they change.
const RECIPE: [&str; 4] =
    [PROFILER_HEADER, include_str!("mod.rs"), include_str!("nvcc.rs"), include_str!("complaints.rs")];

/// The inner error says why there is no program. `on_compiling` is called unless the cache has the build.
pub fn build(
    sandbox: &Sandbox,
    sources: &Sources,
    device: DeviceChoice,
    cancel: &Cancel,
    on_compiling: impl FnOnce(),
) -> Result<Result<Executable, Box<Report>>, JailError> {
    let flags = match sources.refusal().map_or_else(|| Flags::of(sources), |why| Err(Diagnostic::error(why)))
    {
        Ok(flags) => flags,
        Err(refusal) => return Ok(Err(Report::compile_error(vec![refusal]).into())),
    };
    let language = sources.language();
    // No simulator stands in for an OpenCL platform.
    let needs_platform = language == Language::OpenCl && device == DeviceChoice::Simulator;
    let hardware =
        match sandbox.chosen_hardware(if needs_platform { DeviceChoice::OpenCl } else { device }, language) {
            Ok(hardware) => hardware,
            Err(why) => return Ok(Err(Report::new(Verdict::NotJudged, why).into())),
        };
    let toolchain = sandbox.toolchain();
    let job = Job {
        nvcc: toolchain.program("nvcc")?,
        ptxas: toolchain.program("ptxas")?,
        host_compiler: toolchain.host_compiler("g++")?,
        units: sources.units().into_iter().map(String::from).collect(),
        flags,
        has_thread_clocks: sources.is_exercise && hardware.is_none(),
        architecture: hardware.and_then(|hardware| hardware.architecture.clone()),
        opencl: (language == Language::OpenCl).then(|| toolchain.root().into()),
    };
    let platform = hardware.and_then(|hardware| hardware.platform.clone());
    let hardware = hardware.map(|hardware| hardware.info().clone());
    let support = Support::new(sandbox, hardware.is_none(), job.has_thread_clocks, language)?;
    let entry = Entry::of(&(RECIPE, &support, &job, &hardware, &platform, sources.files()))?;
    if let Some(executable) = entry.get() {
        return Ok(Ok(executable));
    }

    on_compiling();
    let jail =
        sandbox.runner("build-program", Limits::PROGRAM_COMPILER).with_host_compiler().cancelled_by(cancel);
    let jail = jail.file(SUPPORT_OBJECT, support.object(sandbox)?);
    let jail = jail.file(Path::new(SUPPORT_DIR).join("cuda_profiler_api.h"), PROFILER_HEADER);
    let jail = host::OTHER_HEADERS
        .iter()
        .fold(jail, |jail, (name, text)| jail.file(Path::new(SUPPORT_DIR).join(name), *text));
    let jail = sources
        .files()
        .iter()
        .fold(jail, |jail, (name, text)| jail.file(Path::new(SOURCE_DIR).join(name), &**text));
    Ok(match runner::call::<(Executable, String)>(jail, &job)? {
        Ok((executable, log)) => {
            let mut warnings = complaints::diagnostics(&log, sources);
            warnings.extend(hardware.as_ref().and_then(host::warn_of_cpu));
            let kernels = sources.files().iter().filter(|(name, _)| !is_unit(name));
            let kernels = kernels.map(|(name, text)| (name.clone(), text.clone().into_bytes()));
            let opencl = platform.map(|platform| (platform, kernels.collect()));
            let executable =
                Executable { hardware, opencl, warnings, is_exercise: sources.is_exercise, ..executable };
            entry.put(&executable);
            Ok(executable)
        }
        Err(outcome) => Err(complaints::failed_build(&outcome, sources).into()),
    })
}

/// Our own code that is linked into a program.
#[derive(serde::Serialize)]
struct Support {
    files: Vec<(&'static str, String)>,
    compilers: [String; 2],
}

impl Support {
    fn new(
        sandbox: &Sandbox,
        stands_in_for_cuda: bool,
        has_thread_clocks: bool,
        language: Language,
    ) -> Result<Self, JailError> {
        let toolchain = sandbox.toolchain();
        let mut all = "#include \"link.cpp\"\n".to_owned();
        if stands_in_for_cuda {
            let real = toolchain.cuda()?.join("lib/libcudart.so");
            all += &format!("#define REAL_RUNTIME R\"path({})path\"\n", real.display());
            let clocks: &[_] =
                if has_thread_clocks { &["turns", "threads", "openmp"] } else { &["shared_clock"] };
            all.extend(["cudart"].iter().chain(clocks).map(|name| format!("#include \"{name}.cpp\"\n")));
        }
        if language == Language::OpenCl {
            all += host::ANY_DEVICE;
        } else if !stands_in_for_cuda {
            all += "#include \"cupti.cpp\"\n";
        }
        let files = vec![
            ("all.cpp", all),
            ("link.h", include_str!("standin/link.h").into()),
            ("link.cpp", include_str!("standin/link.cpp").into()),
            ("cudart.cpp", include_str!("standin/cudart.cpp").into()),
            ("clocks.h", include_str!("standin/clocks.h").into()),
            ("shared_clock.cpp", include_str!("standin/shared_clock.cpp").into()),
            ("turns.cpp", include_str!("standin/turns.cpp").into()),
            ("threads.cpp", include_str!("standin/threads.cpp").into()),
            ("openmp.cpp", include_str!("standin/openmp.cpp").into()),
            ("cupti.cpp", include_str!("standin/cupti.cpp").into()),
            ("forwarded.inc", runtime::forwarding_code()),
            ("attributes.inc", runtime::properties_code()),
        ];
        let compilers =
            [toolchain.program("nvcc")?, toolchain.host_compiler("g++")?].map(|path| fingerprint(&path));
        Ok(Self { files, compilers })
    }

    /// All students share it, so it is built in a jail that holds no student's code.
    fn object(&self, sandbox: &Sandbox) -> Result<Vec<u8>, JailError> {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let (_turn, entry) = (ONE_AT_A_TIME.lock(), Entry::of(&(self, include_str!("build.rs")))?);
        if let Some(object) = entry.get::<ByteBuf>() {
            return Ok(object.into_vec());
        }
        let toolchain = sandbox.toolchain();
        let mut result = memory_file(&[])?;
        let jail = Jail::new(toolchain, toolchain.host_compiler("g++")?, Limits::PROGRAM_COMPILER)
            .with_host_compiler();
        let jail = self
            .files
            .iter()
            .fold(jail, |jail, (name, text)| jail.file(Path::new(SUPPORT_DIR).join(name), &**text));
        let jail = jail.args(["-std=c++17", "-O1", "-w", "-c", "-o", "/proc/self/fd/3", "-I"]);
        let jail = jail.arg(toolchain.root().join("include")).arg("-I");
        let jail = jail.arg(toolchain.cuda()?.join("include")).arg(Path::new(SUPPORT_DIR).join("all.cpp"));
        let outcome = jail.descriptor(3, result.try_clone()?).run()?;
        if !outcome.ending.is_success() {
            let log = String::from_utf8_lossy(&outcome.stderr);
            let why = format!("the stand-in runtime does not compile. It needs CUDA 13.\n{log}");
            return Err(io::Error::other(why).into());
        }
        let mut object = ByteBuf::new();
        result.rewind()?;
        result.read_to_end(&mut object)?;
        entry.put(&object);
        Ok(object.into_vec())
    }
}
