//! The figures of a trace on which an exercise sets budgets.

use std::collections::BTreeSet;

use warpschool_api::{PeerTraffic, Schedule, TraceEvent, TraceKind};

use crate::Shares;

/// A device that the program leaves unused still counts among the `devices`.
pub fn schedule(trace: &[TraceEvent], devices: u32, peers: PeerTraffic) -> Schedule {
    let of_kind = |kind| trace.iter().filter(move |event| event.kind == kind);
    let summed = |kind| of_kind(kind).map(|event| event.end_ns - event.start_ns).fold(0, u64::saturating_add);
    let all = Shares::of(trace);
    let kernels_on = |device| Shares::of(of_kind(TraceKind::Kernel).filter(|event| event.device == device));
    let each: Vec<_> = (0..devices).map(kernels_on).collect();
    let busy = each.iter().map(|device| device.busy as f64);
    let (longest, mean) = (busy.clone().fold(0.0, f64::max), busy.sum::<f64>() / f64::from(devices));
    let launchers: BTreeSet<_> = of_kind(TraceKind::Kernel).map(|event| event.thread).collect();
    let device_waits = of_kind(TraceKind::Wait).filter(|event| event.name == "cudaDeviceSynchronize");
    Schedule {
        makespan_ns: all.span,
        kernel_ns: summed(TraceKind::Kernel),
        upload_ns: summed(TraceKind::Upload),
        download_ns: summed(TraceKind::Download),
        cpu_ns: summed(TraceKind::CpuWork),
        overlap_ns: all.overlap(),
        hidden_transfer_ns: all.hidden_transfers,
        idle_ns: each.iter().map(|device| all.span - device.busy).fold(0, u64::saturating_add),
        imbalance: if mean > 0.0 { longest / mean } else { 1.0 },
        concurrent_kernels: each.iter().map(|device| device.most_at_once).max().unwrap_or(0),
        host_launches: of_kind(TraceKind::Kernel).count() as u64,
        launching_threads: launchers.len() as u64,
        host_waits: of_kind(TraceKind::Wait).count() as u64,
        device_waits: device_waits.count() as u64,
        peers,
    }
}
