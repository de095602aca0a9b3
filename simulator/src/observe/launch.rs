//! Launches that a GPU would refuse.

use warpschool_api::{Finding, FindingKind};

use super::names::{counted, vocabulary};
use crate::exec::{Geometry, Grid, SharedLayout};
use crate::memory::address::MAX_SHARED_VARIABLES;
use crate::{Argument, Module, Param, ParamKind};

const MAX_THREADS: u64 = 1024;
const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
/// The most that any current GPU gives one block.
const MAX_SHARED_BYTES: u32 = 227 * 1024;

fn shape(size: [u32; 3]) -> String {
    let used = size.iter().rposition(|&side| side != 1).unwrap_or(0);
    size[..=used].iter().map(u32::to_string).collect::<Vec<_>>().join(" × ")
}

fn fits(param: &Param, argument: &Argument) -> bool {
    match argument {
        Argument::Bytes(bytes) => {
            bytes.len() == param.bytes as usize && param.kind != ParamKind::SharedPointer
        }
        Argument::Shared(_) => matches!(param.kind, ParamKind::SharedPointer | ParamKind::Pointer),
    }
}

impl Grid {
    pub fn refusal(&self, module: &Module) -> Option<Finding> {
        let kernel = &module.kernels()[self.kernel];
        let words = vocabulary(module.parts().language);
        let (thread, block_word) = (words.thread, words.block);
        let Geometry { grid, block } = self.geometry;
        let threads = block.iter().fold(1, |threads: u64, &side| threads.saturating_mul(side.into()));
        let max_threads = kernel.max_threads.map_or(MAX_THREADS, |bound| MAX_THREADS.min(bound.into()));
        let exceeds = |size: [u32; 3], most: [u32; 3]| size.iter().zip(most).any(|(&side, most)| side > most);
        let (blocks_of, grid_of) = (
            format!("{block_word}s of {} {thread}s", shape(block)),
            format!("a grid of {} {block_word}s", shape(grid)),
        );

        let fault = if grid.contains(&0) {
            format!("{grid_of}, which is empty")
        } else if threads == 0 {
            format!("{blocks_of}, which are empty")
        } else if threads > max_threads {
            format!("{blocks_of}, but one may have at most {max_threads} in all")
        } else if exceeds(block, MAX_BLOCK) {
            format!("{blocks_of}, but one may be at most {}", shape(MAX_BLOCK))
        } else if exceeds(grid, MAX_GRID) {
            format!("{grid_of}, but a grid may be at most {}", shape(MAX_GRID))
        } else if let Some(size) = kernel.workgroup_size.filter(|&size| size != block) {
            format!("{blocks_of}, but it is declared for {}", shape(size))
        } else if kernel.params.len() != self.arguments.len() {
            format!(
                "{}, but it takes {}",
                counted(self.arguments.len() as u64, "argument"),
                kernel.params.len()
            )
        } else if let Some(index) =
            kernel.params.iter().zip(&self.arguments).position(|(param, argument)| !fits(param, argument))
        {
            format!("an argument number {} that does not fit its parameter", index + 1)
        } else {
            let (shared, _) = SharedLayout::with_arguments(module, self);
            if shared.arrays.len() > MAX_SHARED_VARIABLES {
                let message = format!(
                    "The simulator does not support more than {MAX_SHARED_VARIABLES} shared variables in a kernel."
                );
                return Some(Finding::error(FindingKind::Unsupported, message));
            } else if shared.bytes <= MAX_SHARED_BYTES {
                return None;
            }
            format!(
                "{} bytes of shared memory, but a {block_word} may have at most {MAX_SHARED_BYTES}",
                shared.bytes
            )
        };
        Some(Finding::error(
            FindingKind::InvalidLaunch,
            format!("`{}` is launched with {fault}.", kernel.name),
        ))
    }
}
