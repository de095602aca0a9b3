//! The jail, the compilers and the runner that executes students' code.

mod compile;
mod cuda;
pub mod diagnostics;
mod execute;
pub mod jail;
mod opencl;
pub mod program;
mod ptxas;
pub mod reference;
pub mod runner;
pub mod toolchain;
mod undefined;

use std::io;

pub use compile::clean_source;
use execute::Devices;
pub use execute::Hardware;
use jail::{Image, Jail, Limits};
use toolchain::Toolchain;

/// The folder in which compilers see a student's files. The simulator knows their lines by it.
pub const SOURCE_DIR: &str = "/src";

/// Compiles and runs students' code, each step in a fresh jail. Its calls block, and many may run at once.
pub struct Sandbox {
    toolchain: Toolchain,
    runner: Image,
    devices: Devices,
}

impl Sandbox {
    /// `runner` is the executable `warpschool-runner`.
    pub fn new(toolchain: Toolchain, runner: &[u8]) -> io::Result<Self> {
        Ok(Self { toolchain, runner: Image::new(runner)?, devices: Devices::default() })
    }

    pub fn toolchain(&self) -> &Toolchain {
        &self.toolchain
    }

    /// A jail in which the runner does one of the tasks that [`runner::main`] lists.
    pub fn runner(&self, task: &str, limits: Limits) -> Jail {
        let jail = Jail::new(&self.toolchain, "warpschool-runner", limits).image(&self.runner).arg(task);
        // Each of glibc's arenas reserves 64 MB of the address space.
        jail.env("MALLOC_ARENA_MAX", "2")
    }
}
