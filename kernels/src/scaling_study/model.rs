//! What each load costs at each size, and the times that follow on a CPU and on a GPU.

use crate::{Inputs, Results};

const LOADS: usize = 8;
/// The sizes are 2⁶, 2⁷, and so on.
const FIRST_EXPONENT: usize = 6;

/// For each load on `n` items: operations, bytes of memory traffic, bytes copied, and the share of active lanes.
/// The counts are estimates for this course's kernels, and the shares are near those that the simulator counts.
fn costs_at(n: f64) -> [[f64; 4]; LOADS] {
    let (root, log, bits) = (n.sqrt(), libm::log(n), libm::log2(n));
    // The stages of a bitonic sort that cross between runs of 512 each pass over global memory.
    let merges = (bits - 9.0).max(0.0);
    let passes = 1.0 + merges * (merges + 3.0) / 2.0;
    [
        [n, 12.0 * n, 12.0 * n, 1.0],                                    // vector addition
        [2.0 * n * root, n * root / 2.0 + 4.0 * n, 12.0 * n, 1.0],       // matrix product
        [n * bits * (bits + 1.0) / 2.0, 8.0 * n * passes, 8.0 * n, 1.0], // bitonic sort
        [6.0 * n, 8.0 * (n / 256.0).clamp(1.0, 1024.0), 4.0, 1.0],       // midpoint rule
        [450.0 * n, 4.0 * n, 4.0 * n, 0.7],                              // Mandelbrot set
        [14.0 * n * n, 12.0 * n * n / 64.0 + 16.0 * n, 20.0 * n, 1.0],   // N-body
        [1.5 * n * root / log, 4.0 * n / log, 80.0, 0.4],                // primes
        [9.0 * n * log, 4.0 * n, 4.0 * n, 0.5],                          // Collatz lengths
    ]
}

pub fn costs(inputs: &Inputs) -> Results {
    let count = inputs.size("count")?;
    if count > 32 {
        return Err("the generator makes at most 32 sizes".into());
    }
    let sizes: Vec<f64> = (0..count).map(|step| (1_u64 << (FIRST_EXPONENT + step)) as f64).collect();
    let costs = sizes.iter().flat_map(|&n| costs_at(n)).flatten().collect();
    Ok([("sizes", sizes), ("costs", costs)].into())
}

/// Times are in microseconds, and rates in thousands of millions a second.
pub fn predict(inputs: &Inputs) -> Results {
    let count = inputs.size("count")?;
    let sizes = inputs.buffer("sizes", &[count])?;
    let (costs, _) = inputs.buffer("costs", &[count, LOADS, 4])?.as_chunks();
    let per_microsecond = |name: &str| match inputs.number(name)? {
        rate if rate > 0.0 => Ok(1000.0 * rate),
        _ => Err(format!("the reference needs `{name}` to be positive")),
    };
    let (latency, link) = (inputs.number("latency")?, per_microsecond("link")?);
    let (peak, bandwidth) = (per_microsecond("peak")?, per_microsecond("bandwidth")?);
    let (cpu_peak, cpu_bandwidth) = (per_microsecond("cpu_peak")?, per_microsecond("cpu_bandwidth")?);

    let (mut cpu, mut resident, mut copying) = (Vec::new(), Vec::new(), Vec::new());
    for [operations, traffic, copied, share] in costs {
        let on_gpu = latency + f64::max(operations / (peak * share), traffic / bandwidth);
        cpu.push(f64::max(operations / cpu_peak, traffic / cpu_bandwidth));
        copying.push(on_gpu + copied / link);
        resident.push(on_gpu);
    }
    let gains: Vec<f64> = cpu.iter().zip(&copying).map(|(cpu, gpu)| libm::log2(cpu / gpu)).collect();
    let crossover = |load: usize| {
        (0..count).find(|step| gains[step * LOADS + load] > 0.0).map_or(0.0, |step| sizes[step])
    };
    let crossovers = (0..LOADS).map(crossover).collect();
    Ok([("times", [cpu, copying, resident].concat()), ("gains", gains), ("crossovers", crossovers)].into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn prediction(link: f64) -> Results {
        let machine = [("latency", 20.0), ("link", link), ("peak", 60_000.0), ("bandwidth", 4000.0)];
        let rest = [("count", 19.0), ("cpu_peak", 50.0), ("cpu_bandwidth", 20.0)];
        let mut inputs = Inputs::of(&[&machine[..], &rest].concat(), &[]);
        inputs.buffers = costs(&inputs)?.into_iter().map(|(name, values)| (name.into(), values)).collect();
        predict(&inputs)
    }

    #[test]
    fn addition_never_wins_over_a_link_slower_than_the_cpus_memory() {
        assert_eq!(prediction(10.0).unwrap()["crossovers"][0], 0.0);
        // 12n / 20,000 = 20 + 12n / 50,000 + 12n / 4,000,000 at n = 56,022.
        assert_eq!(prediction(50.0).unwrap()["crossovers"][0], 65_536.0);
    }

    #[test]
    fn a_small_job_takes_the_latency() {
        let times = &prediction(10.0).unwrap()["times"];
        assert!(times[19 * LOADS..][..LOADS].iter().all(|time| (20.0..20.2).contains(time)), "{times:?}");
    }

    #[test]
    fn a_rate_of_zero_is_refused() {
        assert_eq!(prediction(0.0).unwrap_err(), "the reference needs `link` to be positive");
    }
}
