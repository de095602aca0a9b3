//! OpenCL: kernels for the simulator through clang, and kernels and whole programs on an installed platform.

mod builtins;
pub mod clang;
pub mod device;
pub mod host;
pub mod platform;
