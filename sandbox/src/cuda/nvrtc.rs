//! Compiles one file of kernels with NVRTC, in the runner.

use std::error::Error;
use std::ffi::{CStr, CString};
use std::thread;

use cudarc::nvrtc::result::{self, NvrtcError};
use cudarc::nvrtc::sys;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use warpschool_api::{Compiled, Diagnostic, Ptx, Severity};
use warpschool_simulator::SHARED_TYPE_PREFIX;

use super::shared_types::described;
use crate::jail::{Cancel, Ending, JailError, Limit, Limits};
use crate::toolchain::{self, MissingTool, Toolchain};
use crate::{SOURCE_DIR, Sandbox, diagnostics, runner};

pub const FILE_NAME: &str = "kernel.cu";
const HEADER_DIR: &str = "/include";
const COMMON_FLAGS: [&str; 2] = ["-std=c++17", "--pre-include=prelude.h"];
const CHECK_FLAGS: [&str; 2] = ["-arch=compute_80", "-G"];
const PROFILE_FLAGS: [&str; 2] = ["-arch=compute_80", "-lineinfo"];

/// NVRTC has no C library, yet textbook kernels include its headers. Each text here goes under all its names.
/// What the empty ones declare for device code is built in, or is in the prelude.
const HEADERS: [(&str, &str); 6] = [
    ("prelude.h", include_str!("headers/prelude.h")),
    ("stdint.h cstdint", include_str!("headers/stdint.h")),
    ("float.h cfloat", include_str!("headers/float.h")),
    ("cmath cstdlib cstddef cstdio", include_str!("headers/std.h")),
    // The real one holds host code, and its errors name neither it nor a line of the student's.
    (
        "cub/cub.cuh",
        "#error Include only the part of CUB that you use, such as <cub/block/block_reduce.cuh>.\n",
    ),
    (
        "assert.h cassert limits.h climits math.h stddef.h stdio.h stdlib.h string.h cstring cuda.h cuda_runtime.h \
         cuda_runtime_api.h device_launch_parameters.h",
        "",
    ),
];

#[derive(Serialize, Deserialize)]
pub struct Request {
    source: String,
    flags: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Built {
    pub diagnostics: Vec<Diagnostic>,
    /// PTX or, for a real architecture, a cubin.
    pub code: Option<ByteBuf>,
}

pub fn compiler_id(toolchain: &Toolchain) -> Result<String, MissingTool> {
    let library = toolchain::fingerprint(&toolchain.nvrtc()?);
    Ok(format!(
        "{library} {COMMON_FLAGS:?} {CHECK_FLAGS:?} {PROFILE_FLAGS:?} {HEADERS:?} {SHARED_TYPE_PREFIX}"
    ))
}

/// Makes both builds at once.
pub fn compile(sandbox: &Sandbox, source: &str, cancel: &Cancel) -> Result<Compiled, JailError> {
    let (check, profile) = thread::scope(|scope| {
        let profile = scope.spawn(|| build(sandbox, source, &PROFILE_FLAGS, cancel));
        (
            build(sandbox, &described(source), &CHECK_FLAGS, cancel),
            profile.join().expect("a build does not panic"),
        )
    });
    let text = |code: ByteBuf| String::from_utf8_lossy(&code).into_owned();
    let (mut check, profile) = (check?, profile?);
    if check.code.is_none() && profile.code.is_some() {
        check = build(sandbox, source, &CHECK_FLAGS, cancel)?;
    }
    // The profile build's messages are of the source as the student wrote it.
    Ok(match (check, profile) {
        (Built { code: Some(check), .. }, Built { code: Some(profile), diagnostics }) => Compiled {
            diagnostics,
            ptx: Some(Ptx { check: text(check), profile: text(profile), ..Ptx::default() }),
        },
        (_, Built { code: None, diagnostics }) | (Built { diagnostics, .. }, _) => {
            Compiled { diagnostics, ptx: None }
        }
    })
}

pub fn build(sandbox: &Sandbox, source: &str, flags: &[&str], cancel: &Cancel) -> Result<Built, JailError> {
    let (cuda, library) = (sandbox.toolchain().cuda()?, sandbox.toolchain().nvrtc()?);
    let mut jail = sandbox.runner("nvrtc", Limits::KERNEL_COMPILER).cancelled_by(cancel);
    // Preloaded, the library is found under any of the names that cudarc tries.
    jail = jail.mount(&cuda).env("LD_PRELOAD", library).env_path("LD_LIBRARY_PATH", cuda.join("lib"));
    for (names, text) in HEADERS {
        jail = names.split(' ').fold(jail, |jail, name| jail.file(format!("{HEADER_DIR}/{name}"), text));
    }
    let folders = [HEADER_DIR.into(), cuda.join("include"), cuda.join("include/cccl")];
    let includes = folders.iter().map(|folder| format!("-I{}", folder.display()));
    let flags = COMMON_FLAGS.iter().chain(flags).map(|&flag| flag.into()).chain(includes).collect();
    Ok(runner::call(jail, &Request { source: source.into(), flags })?.unwrap_or_else(|outcome| Built {
        diagnostics: vec![diagnostics::compiler_ended(outcome.ending)],
        code: None,
    }))
}

/// The runner's side of [`build`].
pub fn build_here(request: Request) -> Built {
    let (log, code) =
        run_nvrtc(&request).unwrap_or_else(|error| (format!("error: NVRTC failed: {error}"), None));
    let mut diagnostics = diagnostics::parse(&log, |file| (file == FILE_NAME).then_some(&request.source));
    diagnostics.iter_mut().for_each(reword);
    if code.is_none() && diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error) {
        diagnostics.insert(0, Diagnostic::error(log[..log.floor_char_boundary(2000)].trim()));
    }
    Built { diagnostics, code }
}

/// Replaces advice that only a user of NVRTC itself could follow.
fn reword(diagnostic: &mut Diagnostic) {
    let message = &mut diagnostic.message;
    if message.contains("JIT mode") {
        *message = "This is host code, and the file holds device code only. Mark a function `__global__` or \
                    `__device__`, and a variable outside one `__device__`, `__constant__` or `constexpr`."
            .into();
    } else if message.contains("open source file") {
        message.push_str(". Only CUDA's own headers and the basic ones of C can be included.");
    } else if message.to_lowercase().contains("out of memory") {
        let limit = Limit::Memory { bytes: Limits::KERNEL_COMPILER.memory_bytes };
        *diagnostic = diagnostics::compiler_ended(Ending::Limit(limit));
    }
}

/// The log, and the code where the source compiles. The process ends next, so nothing is freed.
fn run_nvrtc(request: &Request) -> Result<(String, Option<ByteBuf>), Box<dyn Error>> {
    let (source, name) =
        (CString::new(&*request.source)?, CString::new(format!("{SOURCE_DIR}/{FILE_NAME}"))?);
    let program = result::create_program(&source, Some(&name))?;
    let bytes = |text: Vec<std::ffi::c_char>| text.into_iter().map(|byte| byte as u8).collect::<Vec<_>>();
    // SAFETY: `program` was made above, and is never destroyed.
    let (compiled, log) = unsafe {
        (result::compile_program(program, &request.flags), bytes(result::get_program_log(program)?))
    };
    let log = CStr::from_bytes_until_nul(&log)?.to_string_lossy().into_owned();
    let code = match compiled {
        Err(error) if log.trim().is_empty() => return Err(error.into()),
        Err(_) => return Ok((log, None)),
        // SAFETY: as above.
        Ok(()) if request.flags.iter().any(|flag| flag.starts_with("-arch=sm_")) => unsafe {
            cubin(program)?
        },
        // SAFETY: as above.
        Ok(()) => CStr::from_bytes_until_nul(&bytes(unsafe { result::get_ptx(program)? }))?.to_bytes().into(),
    };
    Ok((log, Some(ByteBuf::from(code))))
}

/// # Safety
///
/// `program` must not have been destroyed.
unsafe fn cubin(program: sys::nvrtcProgram) -> Result<Vec<u8>, NvrtcError> {
    let mut size = 0;
    // SAFETY: the buffer has the size that NVRTC asked for.
    unsafe {
        sys::nvrtcGetCUBINSize(program, &mut size).result()?;
        let mut cubin = vec![0_u8; size];
        sys::nvrtcGetCUBIN(program, cubin.as_mut_ptr().cast()).result()?;
        Ok(cubin)
    }
}
