//! Runs a plan's one case for the sake of its pictures.

use std::collections::BTreeMap;

use serde_bytes::ByteBuf;

use super::script::{Script, Step};
use super::{Host, blame};
use crate::{CaseRun, Device, DeviceError, Plan};

pub(crate) const MAX_FRAMES: usize = 200;

/// A total is unknown while the script may still decide to go on.
pub(crate) enum Moment {
    Launched {
        launches: u64,
        total: Option<u64>,
    },
    /// The plan's pictured buffers by their index, but for inputs, which stay as they were.
    Frame {
        buffers: BTreeMap<usize, ByteBuf>,
        total: Option<usize>,
    },
}

/// The device has loaded the plan. With `goes_on`, it keeps its buffers from the last run.
pub(crate) async fn film(
    plan: &Plan,
    device: &mut impl Device,
    goes_on: bool,
    mut watch: impl FnMut(Moment),
) -> Result<CaseRun, DeviceError> {
    let case = &plan.cases[0];
    let mut host = Host::new(plan, case, device);
    if !goes_on {
        host.start().await?;
    }
    let mut script = Script::new(plan, case).map_err(|error| blame(plan, error))?;
    let (mut frames, mut total_frames, mut is_shown) = (0, None, false);
    'script: loop {
        let steps = script.next_stretch().map_err(|error| blame(plan, error))?;
        let is_last = !matches!(steps.last(), Some(Step::Read { .. }));
        let count = |is_wanted: fn(&Step) -> bool| steps.iter().filter(|step| is_wanted(step)).count();
        let launches = host.run.traffic.launches + count(|step| matches!(step, Step::Launch { .. })) as u64;
        // Frames that are already out were sized for the most there can be.
        if is_last && frames == 0 {
            total_frames = Some((count(|step| *step == Step::Frame) + 1).min(MAX_FRAMES));
        }
        for step in steps {
            let is_launch = matches!(step, Step::Launch { .. });
            is_shown = step == Step::Frame && frames + 1 < MAX_FRAMES;
            if is_shown {
                frames += 1;
                watch(Moment::Frame { buffers: host.pictured(|_| true).await?, total: total_frames });
            }
            if let Some(value) = host.take(step).await? {
                script.answer(value);
            }
            if host.stopped {
                break 'script;
            } else if is_launch {
                watch(Moment::Launched {
                    launches: host.run.traffic.launches,
                    total: is_last.then_some(launches),
                });
            }
        }
        if is_last {
            break;
        }
    }
    host.run.seconds = host.device.finish_case().await?;
    if !is_shown {
        let mut buffers = host.pictured(|_| true).await?;
        // With manual transfers, what counts in the end is the host's copy.
        for (&index, bytes) in buffers.iter_mut().filter(|_| plan.manual_transfers) {
            *bytes = host.downloaded[index].take().map(ByteBuf::from).unwrap_or(std::mem::take(bytes));
        }
        watch(Moment::Frame { buffers, total: total_frames });
    }
    Ok(host.run)
}
