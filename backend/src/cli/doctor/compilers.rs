//! Tries the jail, and then each compiler in it on real code.

use anyhow::{Context, Result, anyhow, ensure};
use warpschool_api::{DeviceChoice, Language};
use warpschool_judge::Selection;
use warpschool_sandbox::Sandbox;
use warpschool_sandbox::jail::{Cancel, Jail, Limits};

use super::{Examination, jail, note};
use crate::embedded;
use crate::judging::{self, Answer};

const PROGRAM: &str = r#"
static_assert(__CUDACC_VER_MAJOR__ == 13, "whole programs need CUDA 13");
__global__ void kernel() {}
int main() { kernel<<<1, 1>>>(); }
"#;

impl Examination {
    /// Returns whether the jail starts.
    pub fn try_compilers(&mut self, sandbox: &Sandbox) -> bool {
        let has_jail = self.record("Jail", jail::try_it(sandbox));
        if !has_jail {
            for language in [Language::Cuda, Language::OpenCl] {
                match sandbox.compiler_id(language) {
                    Ok(_) => note(&language.to_string(), "installed, but it runs only in the jail."),
                    Err(missing) => _ = self.record(&language.to_string(), Err(missing.into())),
                }
            }
            note("WGSL", "runs in the browser all the same. Only grading it takes the jail.");
            return false;
        }
        let mut record = |subject: &str, result: Result<String>| {
            self.record(subject, result.map_err(|error| with_mend(sandbox, error)));
        };
        for language in Language::ALL {
            let solved = solve_an_exercise(sandbox, language, DeviceChoice::Simulator);
            record(
                &format!("{language} kernels"),
                solved.map(|()| "an exercise passes on the simulator.".into()),
            );
        }
        record("CUDA programs", compile_a_program(sandbox));
        let platform = sandbox.opencl_platform().map(|platform| format!("they run on {}.", platform.info()));
        record("OpenCL programs", platform.map_err(anyhow::Error::msg));
        true
    }
}

fn with_mend(sandbox: &Sandbox, error: anyhow::Error) -> anyhow::Error {
    let (toolchain, said) = (sandbox.toolchain(), format!("{error:#}"));
    match jail::mend_for_shut_toolchain(toolchain) {
        Some(mend) => anyhow!("{said}\n{mend}"),
        // That mends a toolchain which was never installed, and passes over one that was.
        None if said.contains("warpschool setup") && !toolchain.root().join("environment.yml").exists() => {
            error
        }
        None => anyhow!(
            "{said}\nIf {} is damaged, remove it and run `warpschool setup`. If it is your own installation, \
             set WARPSCHOOL_TOOLCHAIN to a new folder and run that.",
            toolchain.root().display()
        ),
    }
}

pub fn solve_an_exercise(sandbox: &Sandbox, language: Language, device: DeviceChoice) -> Result<()> {
    let exercise = embedded::exercise("vector-add")?.context("the first exercise is not built in")?;
    let source = exercise.solution(language).context("the first exercise has no solution")?;
    let answer = Answer { language, source, device, compiled: None };
    let report = judging::judge(sandbox, &exercise, answer, Selection::default(), &Cancel::default())?;
    let complaint = report.diagnostics.first().map_or("", |diagnostic| &diagnostic.message);
    ensure!(report.passed(), "a right answer does not pass. {} {complaint}", report.summary);
    Ok(())
}

/// Not as `warpschool run` would, which keeps the build, and the next time would try no compiler.
fn compile_a_program(sandbox: &Sandbox) -> Result<String> {
    let toolchain = sandbox.toolchain();
    let nvcc =
        Jail::new(toolchain, toolchain.program("nvcc")?, Limits::PROGRAM_COMPILER).with_host_compiler();
    let nvcc = nvcc.arg("-ccbin").arg(toolchain.host_compiler("g++")?).args(["-arch=sm_80", "/src/main.cu"]);
    let outcome = nvcc.file("/src/main.cu", PROGRAM).run()?;
    let log = String::from_utf8_lossy(&outcome.stderr);
    ensure!(outcome.ending.is_success(), "{} {}", outcome.ending.explain("nvcc"), log.trim());
    Ok("nvcc builds one.".into())
}
