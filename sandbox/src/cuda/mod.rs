//! CUDA kernels: NVRTC compiles them, and the driver runs them where there is a GPU.

pub mod nvrtc;
