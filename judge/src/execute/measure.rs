//! Times one case on hardware, for a scaling chart.

use warpschool_api::{GpuMeasurement, GpuTimes, Traffic};

use super::Host;
use crate::{BufferPlan, CasePlan, Device, DeviceError, Plan, Scalar};

/// The best of these counts, as it does for the CPU.
const RUNS: usize = 9;
/// After this many seconds no further run is begun, but for the second: the first only warms the device up.
const PATIENCE: f64 = 1.0;
/// Of many transfers, this many stand for all.
const TRANSFERS: u64 = 16;

/// Times the plan's first case, and looks at no result. `now` is a clock in seconds.
pub async fn measure(plan: &Plan, device: &mut impl Device, now: impl Fn() -> f64) -> GpuMeasurement {
    times(plan, device, &now).await.map_or_else(GpuMeasurement::from, GpuMeasurement::Times)
}

impl From<DeviceError> for GpuMeasurement {
    fn from(error: DeviceError) -> Self {
        Self::Problem(match error {
            DeviceError::Rejected(mut diagnostics) => {
                diagnostics.pop().map(|last| last.message).unwrap_or_default()
            }
            DeviceError::Fault(why) | DeviceError::Unavailable(why) => why,
        })
    }
}

async fn times(
    plan: &Plan,
    device: &mut impl Device,
    now: &impl Fn() -> f64,
) -> Result<GpuTimes, DeviceError> {
    device.load(plan).await?;
    let (case, started) = (&plan.cases[0], now());
    let mut best = GpuTimes { device: device.info(), kernel_seconds: f64::MAX, transfer_seconds: f64::MAX };
    for round in 0..RUNS {
        if round >= 2 && now() - started > PATIENCE {
            break;
        }
        let run = Host::new(plan, case, device).run().await?;
        best.kernel_seconds = best.kernel_seconds.min(run.seconds.unwrap_or(0.0));
        best.transfer_seconds =
            best.transfer_seconds.min(transfer_seconds(case, run.traffic, device, now).await?);
    }
    Ok(best)
}

/// Moves as many bytes in as many pieces as the case did. In the case itself, a download also waits for kernels.
async fn transfer_seconds(
    case: &CasePlan,
    traffic: Traffic,
    device: &mut impl Device,
    now: &impl Fn() -> f64,
) -> Result<f64, DeviceError> {
    let sizes = case.buffers.iter().map(BufferPlan::bytes).enumerate();
    let largest = sizes.max_by_key(|&(_, bytes)| bytes).map_or(0, |(index, _)| index);
    let piece = |bytes: u64, count: u64| bytes / count.max(1) / Scalar::BYTES * Scalar::BYTES;
    // Zeros would lie in untouched pages, which are quicker to send than real data.
    let upload = vec![1; piece(traffic.uploaded_bytes, traffic.uploads) as usize];
    let download = piece(traffic.downloaded_bytes, traffic.downloads).max(Scalar::BYTES);
    let share = (TRANSFERS as f64 / traffic.uploads.max(traffic.downloads) as f64).min(1.0);
    let sampled = |count: u64| (count as f64 * share).ceil() as u64;
    let started = now();
    for _ in 0..sampled(traffic.uploads) {
        device.write(largest, 0, &upload).await?;
    }
    let uploaded = now();
    // There is always one, since only a read tells that the writes have arrived.
    let reads = sampled(traffic.downloads).max(1);
    for _ in 0..reads {
        device.read(largest, 0, download).await?;
    }
    let all = |seconds: f64, count: u64, done: u64| seconds * count.max(1) as f64 / done.max(1) as f64;
    Ok(all(uploaded - started, traffic.uploads, sampled(traffic.uploads))
        + all(now() - uploaded, traffic.downloads, reads))
}
