//! Notes what the host does in one case, transfers and all.

use warpschool_api::DeviceInfo;

use super::script::{Script, Step};
use super::{Host, blame};
use crate::{BufferPlan, CasePlan, CaseRun, Device, DeviceError, Launch, Launched, Plan};

/// Whether the script reads a value back, so that its later steps depend on the kernels.
pub(crate) fn reads_back(plan: &Plan, case: &CasePlan) -> Result<bool, DeviceError> {
    let steps = Script::new(plan, case).and_then(|mut script| script.next_stretch());
    Ok(matches!(steps.map_err(|error| blame(plan, error))?.last(), Some(Step::Read { .. })))
}

pub(crate) async fn record(
    plan: &Plan,
    case: &CasePlan,
    device: &mut impl Device,
) -> Result<(Vec<Step>, CaseRun), DeviceError> {
    device.load(plan).await?;
    let mut steps = Vec::new();
    let run = Host { log: Some(&mut steps), ..Host::new(plan, case, device) }.run().await?;
    Ok((steps, run))
}

/// Runs nothing, which is enough to record a script that reads nothing back.
pub(crate) struct IdleDevice;

impl Device for IdleDevice {
    fn info(&self) -> DeviceInfo {
        DeviceInfo::simulator()
    }

    async fn load(&mut self, _: &Plan) -> Result<(), DeviceError> {
        Ok(())
    }

    async fn start_case(&mut self, _: &[BufferPlan]) -> Result<(), DeviceError> {
        Ok(())
    }

    async fn write(&mut self, _: usize, _: u64, _: &[u8]) -> Result<(), DeviceError> {
        Ok(())
    }

    async fn read(&mut self, _: usize, _: u64, bytes: u64) -> Result<Vec<u8>, DeviceError> {
        Ok(vec![0; bytes as usize])
    }

    async fn copy(&mut self, _: usize, _: usize, _: u64) -> Result<(), DeviceError> {
        Ok(())
    }

    async fn launch(&mut self, launch: &Launch<'_>) -> Result<Launched, DeviceError> {
        Ok(Launched::unobserved(launch))
    }

    async fn finish_case(&mut self) -> Result<Option<f64>, DeviceError> {
        Ok(None)
    }
}
