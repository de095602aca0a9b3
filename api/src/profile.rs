//! What a run's counters say of each line, and of the kernel against a machine's limits.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::cost::Machine;
use crate::{BufferCounters, Counters, LaunchReport, LineCounters, Preset};

/// The counters of some launches, summed.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Profile {
    pub total: Counters,
    /// In the order of the source.
    pub lines: Vec<LineCounters>,
    pub buffers: Vec<BufferCounters>,
}

/// Where some work lies under a machine's roof.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct RooflinePoint {
    /// Flops for each byte of global memory that is moved.
    pub intensity: f64,
    /// The most that the machine allows at that intensity, in GFLOP/s.
    pub ceiling: f64,
    /// Modelled for a grid that fills the machine, with nothing in its cache.
    pub rate: f64,
}

impl Profile {
    pub fn of(launches: &[LaunchReport]) -> Self {
        let mut total = Counters::default();
        let (mut lines, mut buffers) = (BTreeMap::<_, Counters>::new(), BTreeMap::<_, Counters>::new());
        for launch in launches {
            total += &launch.counters;
            for LineCounters { file, line, counters } in &launch.lines {
                *lines.entry((file, *line)).or_default() += counters;
            }
            for BufferCounters { name, counters } in &launch.buffers {
                *buffers.entry(name).or_default() += counters;
            }
        }
        let line = |((file, line), counters): ((&Option<String>, _), _)| LineCounters {
            file: file.clone(),
            line,
            counters,
        };
        let buffer = |(name, counters): (&String, _)| BufferCounters { name: name.clone(), counters };
        Self {
            total,
            lines: lines.into_iter().map(line).collect(),
            buffers: buffers.into_iter().map(buffer).collect(),
        }
    }

    /// The cycles for which these counts keep a multiprocessor busy, were nothing to overlap.
    pub fn cost(counters: &Counters) -> f64 {
        Machine::of(Preset::default()).busy_cycles(counters).iter().sum()
    }

    /// From 0 to 1.
    pub fn share(&self, counters: &Counters) -> f64 {
        Self::cost(counters) / Self::cost(&self.total).max(f64::MIN_POSITIVE)
    }

    /// Nothing, for work with no floating-point arithmetic or no global memory.
    pub fn roofline(&self, machine: &Machine) -> Option<RooflinePoint> {
        let (flops, bytes) = (self.total.flops as f64, self.total.global_bytes_moved() as f64);
        (flops > 0.0 && bytes > 0.0).then(|| {
            let intensity = flops / bytes;
            let ceiling = machine.peak_gflops().min(intensity * machine.memory_rate);
            let cycles = machine.busy_cycles(&self.total).into_iter().fold(0.0, f64::max);
            RooflinePoint { intensity, ceiling, rate: ceiling.min(flops / cycles * machine.cycles_per_ns()) }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A warp's `c[i] = a[i] + b[i]`.
    fn vector_add() -> Counters {
        Counters {
            warp_instructions: 12,
            flops: 32,
            global_load_requests: 2,
            global_load_sectors: 8,
            global_load_bytes_used: 256,
            global_store_requests: 1,
            global_store_sectors: 4,
            global_store_bytes_used: 128,
            ..Counters::default()
        }
    }

    #[test]
    fn lines_are_summed_over_launches_and_their_shares_make_a_whole() {
        let index = Counters { warp_instructions: 5, ..Counters::default() };
        let mut counters = vector_add();
        counters += &index;
        let lines = [(4, vector_add()), (3, index)].map(|(line, counters)| LineCounters {
            file: None,
            line,
            counters,
        });
        let launch = LaunchReport { counters, lines: lines.into(), ..LaunchReport::default() };
        let profile = Profile::of(&[launch.clone(), launch]);
        assert_eq!((profile.lines[1].line, profile.lines[1].counters.global_load_sectors), (4, 16));
        let [cheap, dear] = [0, 1].map(|index| profile.share(&profile.lines[index].counters));
        assert!(dear > 0.9 && (cheap + dear - 1.0).abs() < 1e-12, "{cheap} {dear}");
    }

    #[test]
    fn a_streaming_kernel_lies_on_the_slope_and_a_dense_one_under_the_flat() {
        let machine = Machine::of(Preset::DataCentre);
        let point = |total| Profile { total, ..Profile::default() }.roofline(machine);
        let streaming = point(vector_add()).unwrap();
        assert_eq!(streaming.intensity, 1.0 / 12.0);
        assert!((streaming.rate - 4000.0 / 12.0).abs() < 1e-6, "{streaming:?}");
        let dense = point(Counters { flops: 64_000, warp_instructions: 3000, ..vector_add() }).unwrap();
        assert!(dense.ceiling == machine.peak_gflops() && dense.rate < dense.ceiling / 2.0, "{dense:?}");
        assert_eq!(point(Counters { flops: 0, ..vector_add() }), None);
    }
}
