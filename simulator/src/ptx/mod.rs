//! Loads PTX, as nvcc, NVRTC and clang write it.

mod debug_info;
mod debug_types;
mod lexer;
mod link;
mod lower;
mod syntax;
mod unit;

use crate::Module;

/// Files under this folder, or with a relative path, are the student's. All others are libraries.
pub const SOURCE_DIR: &str = "/src";

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the simulator cannot read this PTX: {0}")]
pub struct PtxError(String);

impl Module {
    /// An instruction that the simulator lacks is no error here: a launch that reaches it ends with
    /// an `unsupported` finding.
    pub fn from_ptx(text: &str) -> Result<Self, PtxError> {
        Self::link_ptx(&[text])
    }

    /// Links units of relocatable device code.
    pub fn link_ptx(units: &[&str]) -> Result<Self, PtxError> {
        link::link(units).map(Self::new)
    }
}
