//! Compiles the jail's first process, which the library embeds.

use std::env;
use std::path::Path;
use std::process::Command;

const INIT: &str = "src/bin/init.rs";

fn main() {
    println!("cargo::rerun-if-changed={INIT}");
    let variable = |name: &str| env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"));
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args([INIT, "--edition=2024", "-Copt-level=s", "-Cpanic=abort", "-Cstrip=symbols"]);
    rustc.args(["--target", &variable("TARGET"), "-o"]).arg(Path::new(&variable("OUT_DIR")).join("init"));
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    assert!(rustc.status().expect("rustc starts").success(), "{INIT} does not compile");
}
