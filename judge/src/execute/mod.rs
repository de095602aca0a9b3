//! Runs a plan on a device. On the server this alone happens inside the jail.

#[cfg(feature = "grading")]
pub(crate) mod film;
mod measure;
#[cfg(feature = "grading")]
pub(crate) mod record;
pub(crate) mod script;

use std::collections::BTreeMap;

use serde_bytes::ByteBuf;
use warpschool_api::{Diagnostic, FindingKind, Span};

use crate::{CasePlan, CaseRun, Device, DeviceError, Execution, Launch, Plan, Role, Scalar, Value};
pub use measure::measure;
use script::{Script, ScriptError, Step};

pub async fn execute(plan: &Plan, device: &mut impl Device) -> Execution {
    let mut cases = Vec::new();
    let error = run_cases(plan, device, &mut cases).await.err();
    Execution { device: device.info(), cases, error }
}

async fn run_cases(
    plan: &Plan,
    device: &mut impl Device,
    runs: &mut Vec<CaseRun>,
) -> Result<(), DeviceError> {
    device.load(plan).await?;
    for case in &plan.cases {
        let run = Host::new(plan, case, device).run().await?;
        // Each further case would only wait as long to say the same.
        let is_hopeless = |kind| matches!(kind, FindingKind::EndlessLoop | FindingKind::Unsupported);
        let gives_up = run.findings.iter().any(|finding| finding.is_error() && is_hopeless(finding.kind));
        runs.push(run);
        if gives_up {
            break;
        }
    }
    Ok(())
}

fn blame(plan: &Plan, error: ScriptError) -> DeviceError {
    if plan.is_students_script {
        let line = error.line.map(|line| line as u32);
        let span = line.map(|line| Span { line, column: 1, end_line: line + 1, end_column: 1 });
        let message = format!("The host script failed: {error}.");
        return DeviceError::Rejected(vec![Diagnostic { span, ..Diagnostic::error(message) }]);
    }
    let place = error.line.map(|line| format!(" on line {line}")).unwrap_or_default();
    DeviceError::Unavailable(format!("The exercise's host script failed{place}: {error}."))
}

/// The host's side of one case.
struct Host<'a, D> {
    plan: &'a Plan,
    case: &'a CasePlan,
    device: &'a mut D,
    /// The host's own copy of each buffer, once it has been downloaded.
    downloaded: Vec<Option<Vec<u8>>>,
    run: CaseRun,
    stopped: bool,
    /// Gets each step that is taken.
    log: Option<&'a mut Vec<Step>>,
}

impl<'a, D: Device> Host<'a, D> {
    fn new(plan: &'a Plan, case: &'a CasePlan, device: &'a mut D) -> Self {
        let downloaded = vec![None; case.buffers.len()];
        Self { plan, case, device, downloaded, run: CaseRun::default(), stopped: false, log: None }
    }

    async fn start(&mut self) -> Result<(), DeviceError> {
        let buffers = &self.case.buffers;
        self.device.start_case(buffers).await?;
        for (index, buffer) in buffers.iter().enumerate() {
            if buffer.role == Role::Accumulator {
                self.take(Step::Zero { buffer: index }).await?;
            } else if buffer.role.is_generated() && !self.plan.manual_transfers {
                self.take(Step::Upload { host: index, device: index }).await?;
            }
        }
        Ok(())
    }

    /// Those of the pictured buffers whose role is wanted, but no inputs. These are no transfers of the student's.
    async fn pictured(
        &mut self,
        is_wanted: impl Fn(Role) -> bool,
    ) -> Result<BTreeMap<usize, ByteBuf>, DeviceError> {
        let mut contents = BTreeMap::new();
        for &index in &self.plan.pictured {
            let buffer = &self.case.buffers[index];
            if buffer.role != Role::Input && is_wanted(buffer.role) {
                contents.insert(index, self.device.read(index, 0, buffer.bytes()).await?.into());
            }
        }
        Ok(contents)
    }

    async fn run(mut self) -> Result<CaseRun, DeviceError> {
        self.start().await?;
        self.follow_script().await?;
        self.run.seconds = self.device.finish_case().await?;
        let stopped = self.stopped;
        self.run.pictured = self.pictured(|role| stopped || role == Role::Scratch).await?;
        if !self.stopped {
            for index in 0..self.case.buffers.len() {
                let contents = self.final_contents(index).await?;
                self.run.buffers.push(ByteBuf::from(contents));
            }
        }
        Ok(self.run)
    }

    async fn follow_script(&mut self) -> Result<(), DeviceError> {
        let plan = self.plan;
        let mut script = Script::new(plan, self.case).map_err(|error| blame(plan, error))?;
        loop {
            let mut answer = None;
            for step in script.next_stretch().map_err(|error| blame(plan, error))? {
                answer = self.take(step).await?;
                if self.stopped {
                    return Ok(());
                }
            }
            match answer {
                Some(value) => script.answer(value),
                None => return Ok(()),
            }
        }
    }

    async fn final_contents(&mut self, index: usize) -> Result<Vec<u8>, DeviceError> {
        let buffer = &self.case.buffers[index];
        match buffer.role {
            Role::Scratch => return Ok(Vec::new()),
            // Only the judge looks at an input afterwards, so this is no transfer of the student's.
            Role::Input => return self.device.read(index, 0, buffer.bytes()).await,
            _ if self.plan.manual_transfers => {}
            _ => _ = self.take(Step::Download { device: index, host: index }).await?,
        }
        Ok(self.downloaded[index].take().unwrap_or_else(|| buffer.initial_bytes()))
    }

    /// Gives the value of a read.
    async fn take(&mut self, step: Step) -> Result<Option<Value>, DeviceError> {
        if let Some(log) = &mut self.log {
            log.push(step.clone());
        }
        let buffers = &self.case.buffers;
        match step {
            Step::Launch { kernel, grid, block, arguments } => {
                let launch =
                    Launch { kernel: &self.plan.kernels[kernel], grid, block, arguments: &arguments };
                let launched = self.device.launch(&launch).await?;
                self.run.add_launch(launched.report, &launched.parameters);
                self.run.add_printed(&launched.printed);
                for finding in launched.findings {
                    finding.merge_into(&mut self.run.findings);
                }
                self.stopped = launched.stopped;
            }
            Step::Upload { host, device } => {
                let bytes = self.downloaded[host].clone().unwrap_or_else(|| buffers[host].initial_bytes());
                self.upload(device, 0, &bytes).await?;
            }
            Step::Download { device, host } => {
                self.downloaded[host] = Some(self.download(device, 0, buffers[device].bytes()).await?);
            }
            Step::Frame => {}
            Step::Copy { to, from } if to == from => {}
            Step::Copy { to, from } => self.device.copy(to, from, buffers[from].bytes()).await?,
            Step::Zero { buffer } => {
                self.device.write(buffer, 0, &vec![0; buffers[buffer].bytes() as usize]).await?;
            }
            Step::Write { buffer, offset, bytes } => self.upload(buffer, offset, &bytes).await?,
            Step::Read { buffer, offset } => {
                let word = self.download(buffer, offset, Scalar::BYTES).await?.try_into();
                let word = word.map_err(|_| DeviceError::Unavailable("A read came back short.".into()))?;
                return Ok(Some(match buffers[buffer].scalar {
                    Scalar::F32 => Value::Float(Scalar::F32.decode(word)),
                    integer => Value::Integer(integer.decode(word) as i64),
                }));
            }
        }
        Ok(None)
    }

    async fn upload(&mut self, buffer: usize, offset: u64, bytes: &[u8]) -> Result<(), DeviceError> {
        self.run.traffic.uploads += 1;
        self.run.traffic.uploaded_bytes += bytes.len() as u64;
        self.device.write(buffer, offset, bytes).await
    }

    async fn download(&mut self, buffer: usize, offset: u64, bytes: u64) -> Result<Vec<u8>, DeviceError> {
        self.run.traffic.downloads += 1;
        self.run.traffic.downloaded_bytes += bytes;
        self.device.read(buffer, offset, bytes).await
    }
}
