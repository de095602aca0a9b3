use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use warpschool_api::{Counters, LaunchReport};

/// The sums over a case's launches, on which budgets are set.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    pub counters: Counters,
    pub lines: BTreeMap<u32, Counters>,
    pub buffers: BTreeMap<String, Counters>,
    pub blocks: u64,
    pub warps: u64,
    pub threads: u64,
}

impl Totals {
    const WARP_THREADS: u64 = 32;

    pub(crate) fn add(&mut self, launch: &LaunchReport) {
        self.counters += &launch.counters;
        for line in &launch.lines {
            *self.lines.entry(line.line).or_default() += &line.counters;
        }
        for buffer in &launch.buffers {
            *self.buffers.entry(buffer.name.clone()).or_default() += &buffer.counters;
        }
        let volume = |shape: [u32; 3]| shape.into_iter().map(u64::from).fold(1, u64::saturating_mul);
        let (blocks, threads) = (volume(launch.grid), volume(launch.block));
        self.blocks = self.blocks.saturating_add(blocks);
        self.warps = self.warps.saturating_add(blocks.saturating_mul(threads.div_ceil(Self::WARP_THREADS)));
        self.threads = self.threads.saturating_add(blocks.saturating_mul(threads));
    }
}
