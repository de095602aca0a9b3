//! Compiles an author's reference, through the cache.

use std::collections::BTreeMap;
use std::io::{Read, Seek};
use std::path::Path;

use serde_bytes::ByteBuf;
use warpschool_api::{Diagnostic, Severity, Span};

use super::Reference;
use crate::jail::{Cancel, Jail, JailError, Limits, Outcome, memory_file};
use crate::program::cache::Entry;
use crate::toolchain::fingerprint;
use crate::{SOURCE_DIR, Sandbox, diagnostics};

const HARNESS: &str = include_str!("harness.c");
/// With no fused multiply-add, every machine gives the same bits. Endless loops and null pointers must not be
/// optimised away, or their lines are lost.
const FLAGS: &str = "-O1 -g -ffp-contract=off -fno-finite-loops -Werror=return-type -D_GLIBCXX_ASSERTIONS \
    -fno-delete-null-pointer-checks -no-pie -pthread -static-libgcc -Wl,--wrap=main -Wl,--gc-sections \
    -Wl,--wrap=time -fno-tree-loop-im -o /proc/self/fd/3";

#[derive(serde::Serialize)]
pub struct Sources {
    /// The author's files, by their paths.
    pub files: BTreeMap<String, String>,
    /// The unit to compile. It includes the reference, and defines what `harness.c` calls.
    pub calls: String,
    pub is_cpp: bool,
}

impl Reference {
    /// The inner error is never empty.
    pub fn build(
        sandbox: &Sandbox,
        sources: &Sources,
        cancel: &Cancel,
    ) -> Result<Result<Self, Vec<Diagnostic>>, JailError> {
        let toolchain = sandbox.toolchain();
        let (compiler, language) = match sources.is_cpp {
            true => ("g++", "-std=gnu++20 -static-libstdc++ -x c++"),
            false => ("gcc", "-x c"),
        };
        let compiler = toolchain.host_compiler(compiler)?;
        let entry = Entry::of(&(HARNESS, FLAGS, language, fingerprint(&compiler), sources))?;
        let built = |executable| Self {
            executable,
            sandbox: Sandbox {
                toolchain: toolchain.clone(),
                runner: sandbox.runner.clone(),
                devices: <_>::default(),
            },
        };
        if let Some(executable) = entry.get() {
            return Ok(Ok(built(executable)));
        }

        let mut result = memory_file(&[])?;
        let mut jail = Jail::new(toolchain, compiler, Limits::REFERENCE_COMPILER).with_host_compiler();
        for (name, text) in &sources.files {
            jail = jail.file(Path::new(SOURCE_DIR).join(name), &**text);
        }
        let jail = jail.file("/support/calls", &*sources.calls).file("/support/harness.c", HARNESS);
        let jail = jail.args(FLAGS.split(' ')).args(language.split(' '));
        let jail = jail.args(["/support/calls", "-x", "c", "/support/harness.c", "-lm"]);
        let outcome = jail.descriptor(3, result.try_clone()?).cancelled_by(cancel).run()?;
        if !outcome.ending.is_success() {
            super::blame_the_machine(outcome.ending, "The compiler")?;
            return Ok(Err(errors(&outcome, sources)));
        }
        let mut executable = ByteBuf::new();
        result.rewind()?;
        result.read_to_end(&mut executable)?;
        entry.put(&executable);
        Ok(Ok(built(executable)))
    }
}

fn errors(outcome: &Outcome, sources: &Sources) -> Vec<Diagnostic> {
    let log = String::from_utf8_lossy(&outcome.stderr);
    let mut errors: Vec<_> = log.lines().filter_map(undefined).take(1).collect();
    if errors.is_empty() {
        errors = diagnostics::parse(&log, |name| sources.files.get(name).map(String::as_str));
        errors.retain(|diagnostic| diagnostic.severity == Severity::Error);
    }
    // An error in the author's file often causes others in the code that calls it.
    if errors.iter().any(|error| error.file.is_some()) {
        errors.retain(|error| error.file.is_some());
    }
    if errors.is_empty() {
        errors.push(diagnostics::compiler_ended(outcome.ending));
    }
    errors
}

/// Reads the linker's "/src/reference.cpp:5:(.text+0x9): undefined reference to `f'".
fn undefined(line: &str) -> Option<Diagnostic> {
    let (place, name) = line.split_once(": undefined reference to `")?;
    let mut place = place.rsplit_once("/src/").unwrap_or_default().1.split(':');
    let (file, line) =
        place.next().map(String::from).zip(place.next().and_then(|it| it.parse().ok())).unzip();
    let span = line.map(|line| Span { line, column: 1, end_line: line, end_column: 2 });
    let message = format!("`{}` is declared, but never defined", name.trim_end_matches('\''));
    Some(Diagnostic { file, span, ..Diagnostic::error(message) })
}
