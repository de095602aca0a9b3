//! The jail, the compilers and the runner that executes students' code.

pub mod jail;
pub mod toolchain;
