mod compile;
mod diagnostics;
mod jail;
mod opencl;
mod programs;
mod users;

use std::sync::LazyLock;

use warpschool_sandbox::Sandbox;
use warpschool_sandbox::toolchain::Toolchain;

static RUNNER: LazyLock<Vec<u8>> =
    LazyLock::new(|| std::fs::read(env!("CARGO_BIN_EXE_warpschool-runner")).unwrap());
static SANDBOX: LazyLock<Sandbox> = LazyLock::new(|| Sandbox::new(Toolchain::find(), &RUNNER).unwrap());

#[test]
fn the_runner_holds_no_reference_or_solution() {
    let contents = String::from_utf8_lossy(&RUNNER);
    assert!(contents.contains("warpschool_simulator"), "without its symbols, this test would see nothing");
    assert!(!contents.contains("warpschool_kernels") && !contents.contains("BEGIN SOLUTION"));
}
