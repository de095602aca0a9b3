//! The simulator through its public interface. CUDA sources are tested in `backend`, which has the
//! compilers; the PTX here is written out.

mod execution;
mod fuzz;
mod support;
mod wgsl;
mod wgsl_chromium;
mod wgsl_faults;
mod wgsl_limits;
