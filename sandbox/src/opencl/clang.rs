//! Compiles OpenCL C to PTX with clang, in the jail.

use std::thread;

use warpschool_api::{Compiled, Diagnostic, Ptx, Severity};

use super::builtins;
use crate::jail::{Cancel, Ending, Jail, JailError, Limit, Limits, Outcome};
use crate::toolchain::{self, MissingTool, Toolchain};
use crate::{SOURCE_DIR, Sandbox, diagnostics};

pub const FILE_NAME: &str = "kernel.cl";
const HEADER: &str = "/include/builtins.h";
/// `inline` is defined away, since by C99's rule such a function has no body in a build that does not inline it.
const COMMON_FLAGS: &str = "-x cl -cl-std=CL1.2 --target=nvptx64-nvidia-nvcl -march=sm_80 -nogpulib -nostdlibinc \
    --no-default-config -fintegrated-cc1 -fno-crash-diagnostics -fno-caret-diagnostics -fno-dwarf-directory-asm \
    -cl-fp32-correctly-rounded-divide-sqrt -Xclang -target-feature -Xclang +ptx78 \
    -U__OPTIMIZE__ -U__NO_INLINE__ -U__GCC_HAVE_DWARF2_CFI_ASM -Dinline= -D__inline= -D__inline__= \
    -Xclang -cl-ext=+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics -o -";
const CHECK_FLAGS: &str = "-S -O0 -g -Wall -Wno-unused -Wno-unknown-pragmas";
const PROFILE_FLAGS: &str = "-S -O2 -gline-directives-only -w";

pub fn compiler_id(toolchain: &Toolchain) -> Result<String, MissingTool> {
    let tools =
        [toolchain.program("clang")?, toolchain.libdevice()?].map(|path| toolchain::fingerprint(&path));
    let header = [builtins::FAMILIES, builtins::ENTRIES, include_str!("builtins.rs")];
    Ok(format!("{tools:?} {COMMON_FLAGS} {CHECK_FLAGS} {PROFILE_FLAGS} {header:?}"))
}

/// Makes both builds at once.
pub fn compile(sandbox: &Sandbox, source: &str, cancel: &Cancel) -> Result<Compiled, JailError> {
    let toolchain = sandbox.toolchain();
    let clang = |flags: &str| -> Result<Jail, JailError> {
        let path = format!("{SOURCE_DIR}/{FILE_NAME}");
        let jail =
            Jail::new(toolchain, toolchain.program("clang")?, Limits::KERNEL_COMPILER).with_toolchain();
        // Without `/proc` the loader cannot find a library by the program's own folder.
        let jail = jail.env_path("LD_LIBRARY_PATH", toolchain.root().join("lib")).cancelled_by(cancel);
        Ok(jail.file(&path, source).args(COMMON_FLAGS.split_whitespace().chain(flags.split(' '))).arg(path))
    };
    // A macro can paste a built-in's name together.
    let expanded = if source.contains("##") { clang("-E -P")?.run()?.stdout } else { Vec::new() };
    let header = builtins::header(&format!("{source}\n{}", String::from_utf8_lossy(&expanded)));
    let build = |flags| {
        let jail = clang(flags)?.file(HEADER, &*header).args(["-include", HEADER]);
        jail.args(["-Xclang", "-mlink-builtin-bitcode", "-Xclang"]).arg(toolchain.libdevice()?).run()
    };
    let (check, profile) = thread::scope(|scope| {
        let profile = scope.spawn(|| build(PROFILE_FLAGS));
        (build(CHECK_FLAGS), profile.join().expect("a build does not panic"))
    });
    let (check, profile) = (check?, profile?);
    if let Some(failed) = [&check, &profile].into_iter().find(|outcome| !outcome.ending.is_success()) {
        return Ok(Compiled { diagnostics: explain_failure(failed, source), ptx: None });
    }
    let text = |outcome: &Outcome| String::from_utf8_lossy(&outcome.stdout).into_owned();
    // Nothing uses the optimised build's temporary labels, and clang can put one in the middle of a call.
    let profile = text(&profile).split_inclusive('\n').filter(|line| !line.starts_with("$L__tmp")).collect();
    let mut ptx = Ptx { check: text(&check), profile, ..Ptx::default() };
    if source.contains("reqd_work_group_size") {
        add_required_sizes(&mut ptx, &text(&build("-S -emit-llvm -w")?));
    }
    Ok(Compiled { diagnostics: read_log(&String::from_utf8_lossy(&check.stderr), source), ptx: Some(ptx) })
}

/// clang leaves `reqd_work_group_size` in its own IR, as `!reqd_work_group_size !7` and
/// `!7 = !{i32 64, i32 1, i32 1}`, and does not pass it on to the PTX.
fn add_required_sizes(ptx: &mut Ptx, ir: &str) {
    let required = ir.lines().filter_map(|line| {
        let name = line.strip_prefix("define ")?.split_once('@')?.1.split_once('(')?.0;
        let node = line.split_once("!reqd_work_group_size ")?.1.split(' ').next()?;
        let sizes = ir.split_once(&format!("\n{node} = !{{"))?.1.split_once('}')?.0;
        Some((name, sizes.replace("i32 ", "")))
    });
    for (name, sizes) in required {
        for text in [&mut ptx.check, &mut ptx.profile] {
            let end = text
                .find(&format!(".entry {name}("))
                .and_then(|start| Some(start + text[start..].find(')')?));
            end.into_iter().for_each(|end| text.insert_str(end + 1, &format!("\n.reqntid {sizes}")));
        }
    }
}

pub fn read_log(log: &str, source: &str) -> Vec<Diagnostic> {
    let mut diagnostics = diagnostics::parse(log, |file| (file == FILE_NAME).then_some(source));
    for Diagnostic { message, .. } in &mut diagnostics {
        if message.ends_with("file not found") {
            message.push_str(". OpenCL C has no headers: its functions are built in.");
        } else if message.starts_with("call to") && message.ends_with("is ambiguous") {
            message.push_str(". Give its arguments one type, as in `max(x, 0.0f)` or `min((int)i, n)`.");
        }
    }
    diagnostics
}

fn explain_failure(outcome: &Outcome, source: &str) -> Vec<Diagnostic> {
    let log = String::from_utf8_lossy(&outcome.stderr);
    let mut diagnostics = read_log(&log, source);
    let has_error = diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    if log.contains("out of memory") {
        let limit = Limit::Memory { bytes: Limits::KERNEL_COMPILER.memory_bytes };
        diagnostics = vec![diagnostics::compiler_ended(Ending::Limit(limit))];
    } else if log.contains("PLEASE submit a bug report") && !log.contains("error in backend") {
        diagnostics = vec![diagnostics::compiler_ended(Ending::Signalled(libc::SIGSEGV))];
    } else if !has_error {
        diagnostics.insert(0, diagnostics::compiler_ended(outcome.ending));
    }
    diagnostics
}
