//! Runs an exercise's cases again for the debugger.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use warpschool_simulator::{HostBuffer, Inspector, Probe, Replay, Replayed};

use crate::{Code, DeviceError, Plan, Prepared, SimulatorDevice, execute};

struct Case {
    name: String,
    plan: Plan,
    shapes: Vec<Vec<u64>>,
}

struct Host {
    cases: Vec<Case>,
    device: SimulatorDevice,
}

/// For the cases that are not concealed, of which every exercise has one.
pub fn inspector(prepared: &Prepared, code: Code, source: &str) -> Inspector {
    let mut plan = prepared.plan.for_answer(source).into_owned();
    let cases = prepared.cases.iter().zip(std::mem::take(&mut plan.cases));
    let cases = cases.filter(|(case, _)| !case.concealed).map(|(case, own)| Case {
        name: case.case.name.get_ref().clone(),
        plan: Plan { cases: vec![own], ..plan.clone() },
        shapes: case.buffers.iter().map(|buffer| buffer.shape.clone()).collect(),
    });
    Inspector::new(Host { cases: cases.collect(), device: SimulatorDevice::new(code) })
}

impl Replay for Host {
    fn cases(&self) -> Vec<String> {
        self.cases.iter().map(|case| case.name.clone()).collect()
    }

    fn run(&mut self, case: usize, probe: Probe) -> Result<Replayed, String> {
        let Case { plan, shapes, .. } = &self.cases[case];
        self.device.probe = Some(probe);
        let polled = pin!(execute(plan, &mut self.device)).poll(&mut Context::from_waker(Waker::noop()));
        let Poll::Ready(execution) = polled else { unreachable!("the simulator never waits") };
        let (gpu, addresses) = match (execution.error, self.device.end_case()) {
            (None, Some(ended)) => ended,
            (Some(DeviceError::Fault(why) | DeviceError::Unavailable(why)), _) => return Err(why),
            _ => {
                return Err(
                    "The code does not compile, or does not fit the exercise. Run it to see why.".into()
                );
            }
        };
        let mut buffers: Vec<_> = plan.cases[0].buffers.iter().zip(addresses).zip(shapes).collect();
        buffers.sort_by_key(|((buffer, _), _)| !buffer.role.is_result());
        let buffers = buffers.into_iter().map(|((buffer, address), shape)| HostBuffer {
            name: buffer.name.clone(),
            address,
            columns: shape.last().filter(|_| shape.len() > 1).map(|&columns| columns as u32),
        });
        Ok(Replayed { gpu, buffers: buffers.collect() })
    }
}
