//! CUDA kernels: NVRTC compiles them, and the driver runs them where there is a GPU.

pub mod device;
pub mod nvrtc;
mod shared_types;
