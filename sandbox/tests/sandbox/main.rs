mod compile;
mod debugger;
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
    // The linker lists an object file's name even where it has dropped all of that file's code.
    let is_object_name = |text: &str| text.starts_with("warpschool_kernels.") && text.contains("-cgu.");
    let mut texts = contents.split('\0').filter(|text| !is_object_name(text));
    assert_eq!(texts.find(|text| text.contains("warpschool_kernels") || text.contains("kernels/src/")), None);
    assert!(!contents.contains("BEGIN SOLUTION"));
}
