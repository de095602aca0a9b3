use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use warpschool_api::{BufferCounters, Counters, LaunchReport};

/// The sums over a case's launches, on which budgets are set.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    pub counters: Counters,
    pub lines: BTreeMap<u32, Counters>,
    /// By the name of a signature's parameter.
    pub buffers: BTreeMap<String, Counters>,
    pub launches: u64,
    pub blocks: u64,
    pub warps: u64,
    pub threads: u64,
    /// The most of any launch.
    pub shared_bytes: u32,
    pub registers: Option<u32>,
    /// The least of any launch, from 0 to 1.
    pub occupancy: Option<f64>,
    /// A whole program's virtual time.
    pub modelled_seconds: f64,
}

impl Totals {
    const WARP_THREADS: u64 = 32;

    pub(crate) fn add(&mut self, launch: &LaunchReport, parameters: &[BufferCounters]) {
        self.launches += 1;
        self.shared_bytes = self.shared_bytes.max(launch.shared_bytes);
        if let Some(occupancy) = launch.occupancy {
            let share = f64::from(occupancy.resident_warps) / f64::from(occupancy.max_warps);
            self.occupancy = Some(self.occupancy.map_or(share, |least| least.min(share)));
            self.registers = self.registers.max(Some(occupancy.registers));
        }
        self.counters += &launch.counters;
        for line in &launch.lines {
            *self.lines.entry(line.line).or_default() += &line.counters;
        }
        for buffer in parameters {
            *self.buffers.entry(buffer.name.clone()).or_default() += &buffer.counters;
        }
        let volume = |shape: [u32; 3]| shape.into_iter().map(u64::from).fold(1, u64::saturating_mul);
        let (blocks, threads) = (volume(launch.grid), volume(launch.block));
        self.blocks = self.blocks.saturating_add(blocks);
        self.warps = self.warps.saturating_add(blocks.saturating_mul(threads.div_ceil(Self::WARP_THREADS)));
        self.threads = self.threads.saturating_add(blocks.saturating_mul(threads));
    }
}
