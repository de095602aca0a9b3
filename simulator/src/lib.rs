//! A deterministic SIMT simulator for PTX and WGSL. It does no I/O, and gives the same bits natively
//! and in wasm.
//!
//! A loader makes a [`Module`]; a [`Gpu`] holds memory and runs a [`Launch`], whose [`Outcome`] has
//! findings and counters.

mod alu;
mod code;
mod exec;
mod gpu;
mod ir;
mod lanes;
mod launch;
mod memory;
mod module;
mod observe;
mod ptx;
mod texture;
mod trace;
mod wgsl;

pub use gpu::{Allocation, Gpu, Limits, ProgramId};
pub use launch::{Argument, Launch, Outcome, Turn};
pub use memory::address::is_device_address;
pub use memory::{MemoryError, Pages};
pub use module::{BindingAccess, BindingLayout, Kernel, Member, Module, Param, ParamKind};
pub use ptx::{PtxError, SHARED_TYPE_PREFIX, SOURCE_DIR, plain_name};
pub use texture::{Addressing, ChannelKind, Format, Sampler, Texture};
pub use trace::{HostBuffer, Inspector, Probe, Replay, Replayed};
pub use wgsl::with_workgroup_size;
