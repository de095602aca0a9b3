//! The devices that run in a tab as well as natively.

mod interface;
mod simulator;
#[cfg(feature = "webgpu")]
mod webgpu;

pub use simulator::{Code, SimulatorDevice};
#[cfg(feature = "webgpu")]
pub use webgpu::{WebGpu, WebGpuDevice};

use crate::Argument;

/// The uniform struct that holds a WGSL kernel's numbers. Zeros follow, for members that only pad.
fn uniform_bytes(arguments: &[Argument]) -> Vec<u8> {
    let number = |argument: &Argument| match *argument {
        Argument::Number(bytes) => Some(bytes),
        Argument::Buffer(_) => None,
    };
    let mut bytes: Vec<u8> = arguments.iter().filter_map(number).flatten().collect();
    bytes.resize(bytes.len().next_multiple_of(16).max(16), 0);
    bytes
}

/// The buffer that a launch binds at this binding of group 0. The uniform comes after the last of them.
fn bound_buffer(arguments: &[Argument], binding: u32) -> Option<usize> {
    let buffer = |argument: &Argument| match *argument {
        Argument::Buffer(index) => Some(index),
        Argument::Number(_) => None,
    };
    arguments.iter().filter_map(buffer).nth(binding as usize)
}
