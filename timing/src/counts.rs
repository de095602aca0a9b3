//! What a simulated run's counts come to in time, and what they would be at a larger size.

use warpschool_api::cost::{COPY_CALL_NS, LAUNCH_CALL_NS, Machine, Route};
use warpschool_api::{Counters, KernelWork, LaunchReport, RunCounts, Traffic};

use crate::growth::grown;

/// Stands in where no compiler has counted them, as for WGSL.
const USUAL_REGISTERS: u32 = 32;

pub(crate) fn warp_instructions(counts: &RunCounts) -> u64 {
    counts.kernels.iter().map(|kernel| kernel.counters.warp_instructions).fold(0, u64::saturating_add)
}

/// The seconds of the kernels alone, and with the host's launches and its copies of pageable memory.
pub(crate) fn modelled(counts: &RunCounts, machine: &Machine) -> (f64, f64) {
    let (mut kernels, mut all) = (0.0, 0.0);
    for kernel in &counts.kernels {
        let ns = mean_launch_ns(kernel, machine);
        kernels += kernel.launches as f64 * ns as f64;
        // The host asks for the next launch while this one runs.
        all += kernel.launches as f64 * ns.max(LAUNCH_CALL_NS) as f64;
    }
    let Traffic { uploads, uploaded_bytes, downloads, downloaded_bytes, .. } = counts.traffic;
    for (count, bytes) in [(uploads, uploaded_bytes), (downloads, downloaded_bytes)] {
        all += count as f64 * (COPY_CALL_NS + machine.copy_ns(Route::Pageable, bytes / count.max(1))) as f64;
    }
    (kernels / 1e9, all / 1e9)
}

fn mean_launch_ns(kernel: &KernelWork, machine: &Machine) -> u64 {
    let mean = |total: u64| total.div_ceil(kernel.launches.max(1));
    let launch = LaunchReport {
        grid: [mean(kernel.blocks).try_into().unwrap_or(u32::MAX), 1, 1],
        block: [kernel.block_threads, 1, 1],
        counters: Counters::from_fn(|name| kernel.counters.get(name).map_or(0, mean)),
        ..LaunchReport::default()
    };
    let registers = kernel.registers.unwrap_or(USUAL_REGISTERS);
    let occupancy = machine.occupancy(kernel.block_threads, registers, kernel.shared_bytes.into());
    machine.kernel_ns(&launch, occupancy.resident_blocks, kernel.footprint)
}

/// Lets each count go on growing as it did from `a` to `b`. One that `a` lacks grows as the instructions do.
pub(crate) fn extrapolated(a: &RunCounts, b: &RunCounts, steps: f64) -> RunCounts {
    // Far past any GPU's reach, and low enough for the cost model's products.
    const MOST: f64 = 1e17;
    let overall = grown(warp_instructions(a).max(1) as f64 / warp_instructions(b).max(1) as f64, 1.0, steps);
    let count = |a: u64, b: u64| {
        let count = if a == 0 { b as f64 * overall } else { grown(a as f64, b as f64, steps) };
        count.min(MOST).round() as u64
    };
    let absent = KernelWork::default();
    let kernel = |later: &KernelWork| {
        let earlier = a.kernels.iter().find(|kernel| kernel.name == later.name).unwrap_or(&absent);
        let counter = |name: &str| Some(count(earlier.counters.get(name)?, later.counters.get(name)?));
        KernelWork {
            launches: count(earlier.launches.max(1), later.launches),
            blocks: count(earlier.blocks, later.blocks),
            footprint: count(earlier.footprint, later.footprint),
            counters: Counters::from_fn(|name| counter(name).unwrap_or(0)),
            ..later.clone()
        }
    };
    let traffic = |field: fn(&Traffic) -> u64| count(field(&a.traffic), field(&b.traffic));
    RunCounts {
        kernels: b.kernels.iter().map(kernel).collect(),
        traffic: Traffic {
            launches: traffic(|traffic| traffic.launches),
            uploads: traffic(|traffic| traffic.uploads),
            uploaded_bytes: traffic(|traffic| traffic.uploaded_bytes),
            downloads: traffic(|traffic| traffic.downloads),
            downloaded_bytes: traffic(|traffic| traffic.downloaded_bytes),
            ..b.traffic
        },
        buffer_bytes: count(a.buffer_bytes, b.buffer_bytes),
    }
}
