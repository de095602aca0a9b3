//! Loads PTX, as nvcc, NVRTC and clang write it.

mod debug_info;
mod debug_scopes;
mod debug_types;
mod lexer;
mod link;
mod lower;
mod syntax;
mod unit;

pub use link::plain_name;

use crate::Module;

/// Files under this folder, or with a relative path, are the student's. All others are libraries.
pub const SOURCE_DIR: &str = "/src";

/// Where a compiler does not describe a shared variable `x`, a pointer named so and then `x` may stand in.
pub const SHARED_TYPE_PREFIX: &str = "__type_of_shared_";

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
        link::link(units, false).map(Self::new)
    }
}
