//! `[machine]`: what a program exercise is timed on. `docs/virtual-time.md` describes each key.

use std::ops::RangeInclusive;

use serde::Deserialize;
use warpschool_api::{DeviceSetup, ExerciseKind, Preset, Setup, cost};

use super::evaluate::{Evaluator, Variables};
use super::format::Expression;
#[cfg(feature = "lessons")]
use super::schema::Word;
use super::{Exercise, ExerciseError};

/// Of speeds, and of rates in GB/s.
const PACES: RangeInclusive<f64> = 1e-6..=1e6;
const LATENCY_MICROSECONDS: RangeInclusive<f64> = 0.0..=1e7;

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Machine {
    /// The modelled GPU.
    #[serde(default)]
    #[cfg_attr(feature = "lessons", schemars(with = "Word<Preset>"))]
    preset: Preset,
    /// One table for each device.
    devices: Option<Vec<Device>>,
    /// Of each device, in place of the preset's.
    multiprocessors: Option<Expression>,
    /// The hardware queues that a device's streams share.
    queues: Option<Expression>,
    /// The host's cores.
    cores: Option<Expression>,
    /// Divides the cost of CPU work.
    cpu_speed: Option<Expression>,
    /// Between the host and each device.
    host_link: Option<Link>,
    /// Between two devices of one node.
    device_link: Option<Link>,
    /// Between devices of different nodes.
    node_link: Option<Link>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Device {
    /// Divides its kernels' time.
    speed: Option<Expression>,
    /// The node that holds it, from 0.
    node: Option<Expression>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Link {
    /// Its rate.
    gigabytes_per_second: Expression,
    /// What each copy costs beside its bytes.
    latency_microseconds: Option<Expression>,
}

impl Exercise {
    /// The machine of the case that has these parameters.
    pub(crate) fn setup(
        &self,
        evaluator: &Evaluator,
        parameters: &Variables,
    ) -> Result<Setup, ExerciseError> {
        let Some(declared) = &self.definition.machine else { return Ok(Setup::default()) };
        if self.kind() != ExerciseKind::Program {
            return Err(self.file.error(declared, "only a program exercise has a [machine]"));
        }
        let number = |expression: &Expression, range: RangeInclusive<f64>| {
            let (value, least, most) =
                (evaluator.number(expression, parameters)?, range.start(), range.end());
            let problem = || format!("this must lie between {least} and {most}, and is {value}");
            range.contains(&value).then_some(value).ok_or_else(|| self.file.error(expression, problem()))
        };
        let speed = |given: &Option<Expression>| given.as_ref().map_or(Ok(1.0), |it| number(it, PACES));
        let whole = |given: &Option<Expression>, least: u32, most: u32| {
            let read = |expression| match number(expression, least.into()..=most.into())? {
                value if value.fract() == 0.0 => Ok(value as u32),
                value => Err(self.file.error(expression, format!("expected a whole number, found {value}"))),
            };
            given.as_ref().map(read).transpose()
        };
        let link = |given: &Option<Link>| {
            let read = |link: &Link| {
                let latency = link.latency_microseconds.as_ref().map(|it| number(it, LATENCY_MICROSECONDS));
                let latency_ns = latency.transpose()?.map_or(cost::START_NS, |latency| latency * 1e3);
                Ok(warpschool_api::Link { rate: number(&link.gigabytes_per_second, PACES)?, latency_ns })
            };
            given.as_ref().map(read).transpose()
        };
        let device = |device: &Device| {
            let node = whole(&device.node, 0, Setup::MAX_DEVICES - 1)?.unwrap_or(0);
            Ok(DeviceSetup { speed: speed(&device.speed)?, node })
        };

        let (machine, usual) = (declared.get_ref(), Setup::default());
        let devices = match &machine.devices {
            None => usual.devices,
            Some(devices) if (1..=Setup::MAX_DEVICES as usize).contains(&devices.len()) => {
                devices.iter().map(device).collect::<Result<_, _>>()?
            }
            Some(_) => {
                return Err(self
                    .file
                    .error(declared, format!("a machine has 1 to {} devices", Setup::MAX_DEVICES)));
            }
        };
        Ok(Setup {
            preset: machine.preset,
            devices,
            multiprocessors: whole(&machine.multiprocessors, 1, 256)?,
            queues: whole(&machine.queues, 1, 128)?,
            cores: whole(&machine.cores, 1, 32)?.unwrap_or(usual.cores),
            cpu_speed: speed(&machine.cpu_speed)?,
            host_link: link(&machine.host_link)?,
            device_link: link(&machine.device_link)?,
            node_link: link(&machine.node_link)?,
        })
    }
}
