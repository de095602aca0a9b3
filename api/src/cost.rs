//! The simulated machines: their sizes, how full a kernel keeps them, and how long work takes on them.
//! `docs/cost-model.md` explains each term.

use crate::{Counters, LaunchReport, Link, Occupancy, OccupancyLimit, Preset, Setup};

pub const WARP: u32 = 32;
pub const MAX_BLOCK_THREADS: u32 = 1024;
pub const MULTIPROCESSOR_REGISTERS: u32 = 65536;
/// What a block may use without opting in to more.
pub const DEFAULT_SHARED_BYTES: u32 = 48 << 10;
/// What the system takes of the shared memory, for each block.
pub const RESERVED_SHARED_BYTES: u32 = 1 << 10;

/// Host time of a call that only keeps books.
pub const CALL_NS: u64 = 1000;
/// Host time of asking for a copy or a memset.
pub const COPY_CALL_NS: u64 = 2500;
pub const LAUNCH_CALL_NS: u64 = 4500;
/// Device time of any kernel, copy or memset, however small.
pub const START_NS: f64 = 2200.0;
/// What pageable memory adds to a copy, however small.
const STAGING_NS: f64 = 4000.0;

/// Cycles of what all multiprocessors share.
const BLOCK_START: f64 = 1.25;
const CONTENDED_ATOMIC: f64 = 3.7;
/// Cycles for which each of these keeps a multiprocessor busy.
const INSTRUCTION: f64 = 0.2;
const GLOBAL_REQUEST: f64 = 0.5;
const WASTED_LOAD_SECTOR: f64 = 2.0;
const WASTED_STORE_SECTOR: f64 = 4.6;
const SHARED_WAVEFRONT: f64 = 1.2;
/// Cycles for which each of these holds up its warp.
const INSTRUCTION_LATENCY: f64 = 2.55;
const LOAD_LATENCY: f64 = 10.0;
const MISS_LATENCY: f64 = 285.0;
const BARRIER_LATENCY: f64 = 75.0;

#[derive(Debug, Clone)]
pub struct Machine {
    pub name: &'static str,
    pub multiprocessors: u32,
    pub clock_mhz: u32,
    pub max_warps: u32,
    pub max_blocks: u32,
    /// Of one multiprocessor.
    pub shared_bytes: u32,
    pub cache_bytes: u32,
    pub memory_clock_mhz: u32,
    pub bus_bits: u32,
    pub copy_engines: u32,
    /// These rates are in bytes per nanosecond, which is GB/s.
    pub memory_rate: f64,
    cache_rate: f64,
    pinned_rate: f64,
    pageable_rate: f64,
    /// Of a copy over the bus.
    latency_ns: f64,
    /// Of kernels, as a multiple of the preset's.
    pub speed: f64,
}

const DATA_CENTRE: Machine = Machine {
    name: "a data-centre GPU",
    multiprocessors: 132,
    clock_mhz: 1980,
    max_warps: 64,
    max_blocks: 32,
    shared_bytes: 164 << 10,
    cache_bytes: 60 << 20,
    memory_clock_mhz: 3201,
    bus_bits: 6016,
    copy_engines: 2,
    memory_rate: 4000.0,
    cache_rate: 4500.0,
    pinned_rate: 55.0,
    pageable_rate: 10.5,
    latency_ns: START_NS,
    speed: 1.0,
};

const LAPTOP: Machine = Machine {
    name: "a laptop GPU",
    multiprocessors: 20,
    clock_mhz: 1500,
    max_warps: 48,
    max_blocks: 16,
    shared_bytes: 100 << 10,
    cache_bytes: 2 << 20,
    memory_clock_mhz: 6000,
    bus_bits: 128,
    copy_engines: 1,
    memory_rate: 170.0,
    cache_rate: 500.0,
    pinned_rate: 12.0,
    pageable_rate: 6.0,
    latency_ns: START_NS,
    speed: 1.0,
};

/// The way that a copy's bytes go.
#[derive(Debug, Clone, Copy)]
pub enum Route {
    WithinDevice,
    /// Between a device and pinned memory.
    Pinned,
    Pageable,
}

impl Machine {
    pub fn of(preset: Preset) -> &'static Self {
        match preset {
            Preset::DataCentre => &DATA_CENTRE,
            Preset::Laptop => &LAPTOP,
        }
    }

    /// One of a setup's devices. Pageable memory is as much slower than its host link as the preset's is.
    pub fn of_device(setup: &Setup, device: usize) -> Self {
        let preset = Self::of(setup.preset);
        let Link { rate, latency_ns } = setup.host_link.unwrap_or(preset.bus());
        Self {
            multiprocessors: setup.multiprocessors.unwrap_or(preset.multiprocessors),
            pinned_rate: rate,
            pageable_rate: preset.pageable_rate * (rate / preset.pinned_rate),
            latency_ns,
            speed: setup.devices[device].speed,
            ..preset.clone()
        }
    }

    /// What joins it to pinned memory. A preset's also joins its devices.
    pub fn bus(&self) -> Link {
        Link { rate: self.pinned_rate, latency_ns: self.latency_ns }
    }

    pub fn max_block_shared_bytes(&self) -> u32 {
        self.shared_bytes - RESERVED_SHARED_BYTES
    }

    pub fn occupancy(&self, threads: u32, registers: u32, shared_bytes: u64) -> Occupancy {
        let warps = threads.div_ceil(WARP).max(1);
        let shared = shared_bytes.saturating_add(RESERVED_SHARED_BYTES.into()).div_ceil(128);
        let limits = [
            (self.max_warps / warps, OccupancyLimit::Warps),
            (self.max_blocks, OccupancyLimit::Blocks),
            (warps_with_registers(registers) / warps, OccupancyLimit::Registers),
            ((u64::from(self.shared_bytes) / 128 / shared) as u32, OccupancyLimit::SharedMemory),
        ];
        let (resident_blocks, limited_by) =
            limits.into_iter().fold(limits[0], |least, next| if next.0 < least.0 { next } else { least });
        let resident_warps = resident_blocks * warps;
        Occupancy { registers, resident_blocks, resident_warps, max_warps: self.max_warps, limited_by }
    }

    /// `resident_blocks` is the launch's occupancy, and `footprint` the bytes that it could touch.
    pub fn kernel_ns(&self, launch: &LaunchReport, resident_blocks: u32, footprint: u64) -> u64 {
        let counters = &launch.counters;
        let product = |sizes: [u32; 3]| sizes.map(f64::from).iter().product::<f64>().max(1.0);
        let (blocks, block_warps) = (product(launch.grid), (product(launch.block) / f64::from(WARP)).ceil());
        let busiest_blocks = (blocks / f64::from(self.multiprocessors)).ceil();
        let busiest_share = busiest_blocks / blocks;
        let waves = (busiest_blocks / f64::from(resident_blocks.max(1))).ceil();

        let loaded = counters.global_load_sectors * Counters::SECTOR_BYTES;
        // What is loaded beyond the footprint has been loaded before, and is taken to be near at hand.
        let missed = loaded.min(footprint);
        let load_latency = LOAD_LATENCY + MISS_LATENCY * missed as f64 / loaded.max(1) as f64;
        let warp_latency = counters.warp_instructions as f64 * INSTRUCTION_LATENCY
            + counters.global_load_requests as f64 * load_latency;
        let block_latency =
            (warp_latency / block_warps + counters.barriers as f64 * BARRIER_LATENCY) / blocks;
        let cycles = [
            blocks * BLOCK_START,
            contended_atomics(counters) * CONTENDED_ATOMIC,
            busiest_share * counters.warp_instructions as f64 * INSTRUCTION,
            busiest_share * data_path_cycles(counters),
            waves * block_latency,
        ];
        let busy_ns = cycles.into_iter().fold(0.0, f64::max) * 1000.0 / f64::from(self.clock_mhz);
        let moved =
            missed + counters.global_store_sectors * Counters::SECTOR_BYTES + counters.global_atomics * 4;
        (START_NS + busy_ns.max(self.memory_ns(moved, footprint)) / self.speed) as u64
    }

    /// Over all multiprocessors.
    pub fn cycles_per_ns(&self) -> f64 {
        f64::from(self.multiprocessors * self.clock_mhz) / 1000.0
    }

    /// Each multiprocessor starts 128 single-precision multiply-adds in a cycle.
    pub fn peak_gflops(&self) -> f64 {
        2.0 * 128.0 * self.cycles_per_ns()
    }

    /// How long some counts keep one multiprocessor's share of each part busy: the schedulers, the data path,
    /// memory and the atomic units. Each is a sum over the counts, so those of lines add up to the kernel's.
    pub(crate) fn busy_cycles(&self, counters: &Counters) -> [f64; 4] {
        let moved = counters.global_bytes_moved() + 4 * counters.global_atomics;
        let unconflicted = counters.shared_atomics as f64 / f64::from(WARP) * SHARED_WAVEFRONT;
        [
            counters.warp_instructions as f64 * INSTRUCTION,
            data_path_cycles(counters),
            moved as f64 / self.memory_rate * self.cycles_per_ns(),
            unconflicted + counters.atomic_conflicts as f64 * CONTENDED_ATOMIC,
        ]
    }

    pub fn copy_ns(&self, route: Route, bytes: u64) -> u64 {
        match route {
            Route::WithinDevice => (START_NS + self.memory_ns(2 * bytes, 2 * bytes)) as u64,
            Route::Pinned => self.bus().copy_ns(bytes),
            Route::Pageable => {
                Link { rate: self.pageable_rate, latency_ns: self.latency_ns + STAGING_NS }.copy_ns(bytes)
            }
        }
    }

    pub fn memset_ns(&self, bytes: u64) -> u64 {
        (START_NS + self.memory_ns(bytes, bytes)) as u64
    }

    /// All traffic passes the cache. Data that does not fit there also comes from memory, once.
    fn memory_ns(&self, moved_bytes: u64, footprint: u64) -> f64 {
        let missed = if footprint > self.cache_bytes.into() { moved_bytes.min(footprint) } else { 0 };
        (moved_bytes as f64 / self.cache_rate).max(missed as f64 / self.memory_rate)
    }
}

/// Registers go to a warp in units of 256, from one of a multiprocessor's four quarters.
pub fn warps_with_registers(registers: u32) -> u32 {
    MULTIPROCESSOR_REGISTERS / 4 / (registers.clamp(1, 256) * WARP).next_multiple_of(256) * 4
}

fn data_path_cycles(counters: &Counters) -> f64 {
    let wasted =
        |sectors: u64, used_bytes: u64| sectors.saturating_sub(used_bytes / Counters::SECTOR_BYTES) as f64;
    let shared = counters.shared_load_requests + counters.shared_store_requests + counters.shuffles;
    (counters.global_load_requests + counters.global_store_requests) as f64 * GLOBAL_REQUEST
        + wasted(counters.global_load_sectors, counters.global_load_bytes_used) * WASTED_LOAD_SECTOR
        + wasted(counters.global_store_sectors, counters.global_store_bytes_used) * WASTED_STORE_SECTOR
        + (shared + counters.shared_bank_conflicts) as f64 * SHARED_WAVEFRONT
}

/// Lanes that collide within a warp stand for warps that collide within the grid.
fn contended_atomics(counters: &Counters) -> f64 {
    let all = (counters.global_atomics + counters.shared_atomics).max(1) as f64;
    counters.global_atomics as f64 * (counters.atomic_conflicts as f64 / all).powi(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn occupancy_names_the_resource_that_runs_out() {
        let cases = [
            ((256, 32, 0), (8, OccupancyLimit::Warps)),
            ((32, 16, 0), (32, OccupancyLimit::Blocks)),
            ((256, 33, 0), (6, OccupancyLimit::Registers)),
            ((1024, 65, 0), (0, OccupancyLimit::Registers)),
            ((128, 16, 48 << 10), (3, OccupancyLimit::SharedMemory)),
            ((128, 16, u64::MAX), (0, OccupancyLimit::SharedMemory)),
        ];
        for ((threads, registers, shared), expected) in cases {
            let occupancy = DATA_CENTRE.occupancy(threads, registers, shared);
            assert_eq!((occupancy.resident_blocks, occupancy.limited_by), expected);
        }
    }
}
