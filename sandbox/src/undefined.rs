//! Functions that a kernel calls, and that its source declares but never defines. The compilers leave those to a
//! linker, and a file of kernels meets none.

use std::collections::BTreeSet;

use warpschool_api::{Diagnostic, Language};
use warpschool_simulator::plain_name;

use crate::{cuda, diagnostics, opencl};

/// An error for each, at its first mention. The libraries' own are left to the simulator, which has some.
pub fn errors(language: Language, source: &str, ptx: &str) -> Vec<Diagnostic> {
    let is_cuda = language == Language::Cuda;
    let file = if is_cuda { cuda::nvrtc::FILE_NAME } else { opencl::clang::FILE_NAME };
    // CUDA mangles the student's names and not its runtime's. OpenCL does the reverse.
    let is_students = |symbol: &&str| match is_cuda {
        true => symbol.starts_with("_Z"),
        false => !symbol.starts_with('_') && !symbol.ends_with("printf"),
    };
    let error = |symbol: &str| {
        let name = plain_name(symbol);
        let word = name.split('<').next()?.rsplit("::").next()?;
        let message = format!(
            "the function \"{name}\" is declared and called, but never defined. A definition must have the same \
             name and parameter types."
        );
        let span = diagnostics::first_mention(source, word)?;
        Some(Diagnostic { file: Some(file.into()), span: Some(span), ..Diagnostic::error(message) })
    };
    bodiless(ptx)
        .into_iter()
        .filter(is_students)
        .filter_map(error)
        .take(diagnostics::MAX_DIAGNOSTICS)
        .collect()
}

fn bodiless(ptx: &str) -> BTreeSet<&str> {
    let (mut declared, mut defined) = (BTreeSet::new(), BTreeSet::new());
    for rest in ptx.split(".func ").skip(1) {
        let Some(end) = rest.find([';', '{']) else { continue };
        // What it returns stands in brackets before its name.
        let head = rest[..end].trim_start();
        let named =
            head.strip_prefix('(').and_then(|head| head.split_once(')')).map_or(head, |parts| parts.1);
        let name = named.split('(').next().unwrap_or(named).trim();
        if rest[end..].starts_with('{') {
            defined.insert(name)
        } else {
            declared.insert(name)
        };
    }
    &declared - &defined
}
