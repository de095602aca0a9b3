//! Turns what the compilers and the linker said of a program into diagnostics and findings.

use warpschool_api::{Diagnostic, Finding, Report, Severity, Span, Verdict};

use super::sources::{Sources, student_name};
use super::unsupported;
use crate::diagnostics;
use crate::jail::{Ending, Outcome};

/// Libraries that cannot be had here, by the start of their headers' and functions' names in lower case.
const LIBRARIES: [(&str, &[&str]); 15] = [
    ("cuBLAS", &["cublas"]),
    ("cuFFT", &["cufft"]),
    ("cuSPARSE", &["cusparse"]),
    ("cuSOLVER", &["cusolver"]),
    ("cuRAND's host API", &["curand"]),
    ("cuDNN", &["cudnn"]),
    ("cuTENSOR", &["cutensor"]),
    ("CUTLASS", &["cutlass", "cute/"]),
    ("NCCL", &["nccl"]),
    ("NPP", &["npp"]),
    ("NVRTC", &["nvrtc"]),
    ("NVTX", &["nvtx", "nvtoolsext"]),
    ("MPI", &["mpi.h", "mpi_"]),
    ("OpenGL", &["gl/", "glfw/"]),
    ("OpenCV", &["opencv"]),
];

/// What textbooks use and CUDA 13 has withdrawn, by words of the compiler's error.
const HINTS: [(&str, &str); 10] = [
    ("\"cudaThreadSynchronize\"", "CUDA 13 calls this `cudaDeviceSynchronize`."),
    ("\"cudaThreadExit\"", "CUDA 13 calls this `cudaDeviceReset`."),
    (
        "\"cudaDeviceProp\" has no member",
        "CUDA 13 has dropped some properties. Ask `cudaDeviceGetAttribute` instead.",
    ),
    (
        "\"cudaMemLocation\"",
        "CUDA 13 takes `cudaMemLocation{cudaMemLocationTypeDevice, device}` for a device's number.",
    ),
    ("texture is not a template", "CUDA 12 dropped texture references. Use `cudaCreateTextureObject`."),
    (
        "\"__shfl",
        "Shuffles now end in `_sync` and take a mask first, as in `__shfl_down_sync(0xffffffff, v, 1)`.",
    ),
    ("requires separate compilation mode", "Make `// nvcc: -rdc=true` the file's first line."),
    (
        "Unresolved extern function",
        "To call another file's device code, make `// nvcc: -rdc=true` the first line.",
    ),
    ("--extended-lambda", "Make `// nvcc: --extended-lambda` the file's first line."),
    ("helper_", "This header belongs to NVIDIA's samples, not to CUDA. Put a copy beside your source."),
];

pub fn diagnostics(log: &str, sources: &Sources) -> Vec<Diagnostic> {
    let text_of = |path: &str| sources.files().get(&student_name(path)?).map(String::as_str);
    let mut found = diagnostics::parse(&log.replace("ptxas fatal", "ptxas error"), text_of);
    for diagnostic in &mut found {
        diagnostic.file = diagnostic.file.as_deref().and_then(student_name);
        let hint = HINTS.iter().find(|(words, _)| diagnostic.message.contains(words));
        if let Some((_, hint)) = hint.filter(|_| diagnostic.severity == Severity::Error) {
            diagnostic.message += &format!("\n{hint}");
        }
    }
    found
}

pub fn failed_build(outcome: &Outcome, sources: &Sources) -> Report {
    if outcome.ending == Ending::Cancelled {
        return Report::new(Verdict::NotJudged, outcome.ending.explain("The build"));
    }
    let log = String::from_utf8_lossy(&outcome.stderr);
    let mut report = Report::compile_error(Vec::new());
    let mut complaints: Vec<_> = log.lines().filter_map(|line| from_linker(line, sources)).collect();
    if complaints.is_empty() {
        complaints = diagnostics(&log, sources).into_iter().map(missing_library).collect();
    }
    for complaint in complaints.into_iter().take(50) {
        match complaint {
            Ok(diagnostic) if !report.diagnostics.contains(&diagnostic) => {
                report.diagnostics.push(diagnostic)
            }
            Ok(_) => {}
            Err(finding) => finding.merge_into(&mut report.findings),
        }
    }
    if let Some(finding) = report.findings.first() {
        (report.verdict, report.summary) = (Verdict::Failed, finding.message.clone());
    } else if report.diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error) {
        let mut ended = diagnostics::compiler_ended(outcome.ending);
        if matches!(outcome.ending, Ending::Exited(_)) {
            ended.message +=
                &format!("\n{}", log[log.ceil_char_boundary(log.len().saturating_sub(1000))..].trim());
        }
        report.diagnostics.insert(0, ended);
    }
    report
}

fn library_of(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase();
    LIBRARIES
        .iter()
        .find(|(_, starts)| starts.iter().any(|start| name.starts_with(start)))
        .map(|entry| entry.0)
}

fn missing_library(diagnostic: Diagnostic) -> Result<Diagnostic, Finding> {
    let header = diagnostic.message.strip_suffix(": No such file or directory");
    let Some((header, library)) = header.and_then(|header| Some((header, library_of(header)?))) else {
        return Ok(diagnostic);
    };
    let line = diagnostic.span.map(|span| span.line);
    Err(Finding { file: diagnostic.file.clone(), line, ..unsupported(&format!("{library} (`{header}`)")) })
}

/// Reads lines such as "ld: /src/main.cu:12:(.text+0x1f): undefined reference to `f()'".
fn from_linker(line: &str, sources: &Sources) -> Option<Result<Diagnostic, Finding>> {
    let missing = line.split_once(": undefined reference to `");
    let (place, rest) = missing.or_else(|| line.split_once(": multiple definition of `"))?;
    let symbol = rest.split_once('\'')?.0;
    let mut parts = place.rsplit(": ").next()?.split(':');
    let (file, line) = (parts.next().and_then(student_name), parts.next().and_then(|line| line.parse().ok()));
    let (file, line) = file.filter(|file| sources.files().contains_key(file)).zip(line).unzip();

    // A C++ function of the student's has its parameters in its name, whatever that starts with.
    let is_after =
        |prefix| symbol.strip_prefix(prefix).is_some_and(|rest: &str| rest.starts_with(char::is_uppercase));
    let lacking = match library_of(symbol) {
        _ if missing.is_none() || symbol.contains('(') => None,
        None if sources.is_exercise && (symbol.starts_with("GOMP_") || symbol.starts_with("omp_")) => {
            Some(format!("In an exercise, this part of OpenMP (`{symbol}`)"))
        }
        None if is_after("cuda") => Some(format!("The runtime call `{symbol}`")),
        None if is_after("cu") => Some(format!("CUDA's driver API (`{symbol}`)")),
        library => library.map(|library| format!("{library} (`{symbol}`)")),
    };
    if let Some(what) = lacking {
        return Some(Err(Finding { file, line, ..unsupported(&what) }));
    }
    let message = match (missing, symbol) {
        (None, _) => format!("`{symbol}` is defined in more than one source. Keep one, or make it `inline`."),
        (_, "main") => "The program has no `main` function.".into(),
        _ => format!("`{symbol}` is declared, but none of the program's sources defines it."),
    };
    let span = line.map(|line| Span { line, column: 1, end_line: line, end_column: 2 });
    Some(Ok(Diagnostic { file, span, ..Diagnostic::error(message) }))
}
