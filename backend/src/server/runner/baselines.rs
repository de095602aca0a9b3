//! Times a sweep's CPU reference.

use std::num::NonZero;
use std::thread;
use std::time::Instant;

use anyhow::anyhow;
use warpschool_api::{CpuTimes, SweepPoint};
use warpschool_judge::{Content, Exercise, Workload};
use warpschool_sandbox::jail::Cancel;
use warpschool_timing::is_worth_timing;

use crate::server::error::Error;

pub fn no_such_point() -> Error {
    Error::not_found("The exercise has no such sweep, or the sweep no such point.")
}

/// Adds the sweep's points up to this one, since each tells whether the next is worth it.
pub fn time(
    content: &Content,
    at: SweepPoint,
    mut all: Vec<CpuTimes>,
    cancel: &Cancel,
) -> Result<Vec<CpuTimes>, Error> {
    let values = &content.view().sweeps.get(at.sweep).ok_or_else(no_such_point)?.values;
    while all.len() <= at.point && !cancel.is_cancelled() {
        let next = values.get(all.len()).ok_or_else(no_such_point)?.0;
        let earlier =
            values.iter().zip(&all).map(|(value, times)| Some((value.0, times.one_thread_seconds?)));
        let earlier = earlier.collect::<Option<Vec<_>>>();
        let is_quick = earlier.is_some_and(|earlier| is_worth_timing(&earlier, next));
        let point = content.exercise().at_point(SweepPoint { point: all.len(), ..at });
        all.push(time_reference(point.filter(|_| is_quick))?);
    }
    Ok(all)
}

fn time_reference(point: Option<Exercise>) -> anyhow::Result<CpuTimes> {
    let (threads, started) = (thread::available_parallelism().map_or(1, NonZero::get), Instant::now());
    let workload = point.as_ref().map(Workload::new).transpose()?;
    let time = |threads| {
        let seconds = workload
            .as_ref()
            .map(|work| work.reference_seconds_on(threads, || started.elapsed().as_secs_f64()));
        seconds.transpose().map_err(|why| anyhow!("a sweep's reference failed: {why}"))
    };
    Ok(CpuTimes {
        processor: format!("the server's CPU ({threads} thread{})", if threads == 1 { "" } else { "s" }),
        one_thread_seconds: time(1)?,
        all_threads_seconds: time(threads)?,
    })
}
