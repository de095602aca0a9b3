//! What is known so far of one sweep, and the chart's figures that follow from it.

use serde::Serialize;
use warpschool_api::cost::Machine;
use warpschool_api::{CpuTimes, DeviceKind, GpuTimes, Preset, RunCounts, SimulatedPoint};

use crate::counts::{extrapolated, modelled, warp_instructions};
use crate::growth::{grown, steps_beyond};

/// What the simulator gets through in a few seconds, in a tab.
const SIMULATED_INSTRUCTIONS: u64 = 3_000_000;
const SIMULATED_BYTES: u64 = 32 << 20;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Point {
    pub value: f64,
    pub simulated: Option<SimulatedPoint>,
    /// It is too large for the simulator, so its counts follow from smaller points.
    pub is_extrapolated: bool,
    pub cpu: Option<CpuTimes>,
    pub gpu: Option<GpuTimes>,
}

impl Point {
    /// Why the code has no time here.
    pub fn problem(&self) -> Option<&str> {
        self.simulated.as_ref()?.problem.as_deref()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Series {
    OneThread,
    AllThreads,
    Kernels,
    WithTransfers,
}

impl Series {
    pub const ALL: [Self; 4] = [Self::OneThread, Self::AllThreads, Self::Kernels, Self::WithTransfers];

    pub fn name(self) -> &'static str {
        match self {
            Self::OneThread => "CPU, one thread",
            Self::AllThreads => "CPU, all threads",
            Self::Kernels => "GPU, kernels alone",
            Self::WithTransfers => "GPU, with transfers",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Measured,
    Modelled,
    /// A line carried on past its last point.
    Extrapolated,
}

impl Origin {
    pub fn name(self) -> &'static str {
        match self {
            Self::Measured => "measured",
            Self::Modelled => "modelled",
            Self::Extrapolated => "extrapolated",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Sample {
    pub value: f64,
    pub series: Series,
    pub seconds: f64,
    pub origin: Origin,
    /// What was measured, or the model's machine.
    pub device: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum BreakEven {
    /// The GPU is faster at every value.
    Always,
    /// The lines cross for the last time here, and the GPU is faster beyond.
    At { value: f64, seconds: f64 },
    /// The CPU is faster at the largest value.
    Never,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scaling {
    /// By rising value.
    pub points: Vec<Point>,
}

impl Scaling {
    pub fn new(values: impl IntoIterator<Item = f64>) -> Self {
        Self { points: values.into_iter().map(|value| Point { value, ..Point::default() }).collect() }
    }

    /// The blocks change and the buffers do not, so the CPU's work is the same throughout.
    pub fn varies_blocks(&self) -> bool {
        let all = self.points.iter().filter_map(|point| Some(&point.simulated.as_ref()?.counts));
        let ran: Vec<_> = all.filter(|counts| !counts.kernels.is_empty()).collect();
        let threads =
            |counts: &RunCounts| counts.kernels.iter().map(|kernel| kernel.block_threads).collect::<Vec<_>>();
        ran.windows(2).all(|pair| pair[0].buffer_bytes == pair[1].buffer_bytes)
            && ran.windows(2).any(|pair| threads(pair[0]) != threads(pair[1]))
    }

    /// The counts that the last two simulated points before this one lead to, if the code passed at both.
    fn forecast(&self, index: usize) -> Option<RunCounts> {
        let mut simulated = self.points[..index]
            .iter()
            .rev()
            .filter_map(|point| Some((point.value, point.simulated.as_ref()?)));
        let ((b, later), (a, earlier)) = (simulated.next()?, simulated.next()?);
        let steps = steps_beyond(a, b, self.points[index].value);
        (earlier.problem.is_none() && later.problem.is_none() && !self.varies_blocks())
            .then(|| extrapolated(&earlier.counts, &later.counts, steps))
    }

    /// Every block size is, and so are the first two sizes, which tell how the work grows.
    pub fn is_worth_simulating(&self, index: usize) -> bool {
        let is_small = |next: RunCounts| {
            warp_instructions(&next) <= SIMULATED_INSTRUCTIONS && next.buffer_bytes <= SIMULATED_BYTES
        };
        index < 2 || self.varies_blocks() || self.forecast(index).is_some_and(is_small)
    }

    /// The counts at a point where the code is right, or is taken to be.
    pub fn counts(&self, index: usize) -> Option<RunCounts> {
        match &self.points[index] {
            Point { simulated: Some(SimulatedPoint { problem: None, counts, .. }), .. } => {
                Some(counts.clone())
            }
            Point { is_extrapolated: true, .. } => self.forecast(index),
            _ => None,
        }
    }

    /// By series, then the model's before a GPU's, and then by value.
    pub fn samples(&self, preset: Preset) -> Vec<Sample> {
        let mut samples = self.cpu_samples(Series::OneThread, |times| times.one_thread_seconds);
        samples.extend(self.cpu_samples(Series::AllThreads, |times| times.all_threads_seconds));
        let machine = Machine::of(preset);
        let mut add = |value, (alone, all), origin, device: &str| {
            let sample = |(series, seconds)| Sample { value, series, seconds, origin, device: device.into() };
            samples.extend([(Series::Kernels, alone), (Series::WithTransfers, all)].map(sample));
        };
        for (index, point) in self.points.iter().enumerate() {
            let Some(counts) = self.counts(index) else { continue };
            let origin = if point.is_extrapolated { Origin::Extrapolated } else { Origin::Modelled };
            add(point.value, modelled(&counts, machine), origin, machine.name);
        }
        for point in &self.points {
            // A software adapter's time is never shown as a GPU's.
            let Some(times) = point.gpu.as_ref().filter(|times| times.device.kind == DeviceKind::Gpu) else {
                continue;
            };
            let seconds = (times.kernel_seconds, times.kernel_seconds + times.transfer_seconds);
            add(point.value, seconds, Origin::Measured, &times.device.name);
        }
        samples.retain(|sample| sample.seconds.is_normal() && sample.seconds > 0.0);
        samples.sort_by_key(|sample| sample.series);
        samples
    }

    /// A point that the CPU would take too long over follows from the last two that it did.
    fn cpu_samples(&self, series: Series, seconds: fn(&CpuTimes) -> Option<f64>) -> Vec<Sample> {
        let (mut samples, mut measured) = (Vec::new(), Vec::new());
        for (value, times) in self.points.iter().filter_map(|point| Some((point.value, point.cpu.as_ref()?)))
        {
            let (seconds, origin) = match (seconds(times), &measured[..]) {
                (Some(seconds), _) => (seconds, Origin::Measured),
                (None, &[.., (a, first), (b, second)]) => {
                    (grown(first, second, steps_beyond(a, b, value)), Origin::Extrapolated)
                }
                (None, _) => continue,
            };
            measured.extend((origin == Origin::Measured).then_some((value, seconds)));
            samples.push(Sample { value, series, seconds, origin, device: times.processor.clone() });
        }
        samples
    }
}

impl Sample {
    /// A GPU's series: as measured where that makes a line, or else as modelled.
    pub fn best_known(samples: &[Self], series: Series) -> Vec<&Self> {
        let (measured, modelled): (Vec<_>, Vec<_>) = samples
            .iter()
            .filter(|sample| sample.series == series)
            .partition(|sample| sample.origin == Origin::Measured);
        if measured.len() >= 2 { measured } else { modelled }
    }

    /// One row for each sample. No cell can pass for a spreadsheet's formula.
    pub fn csv(samples: &[Self], parameter: &str) -> String {
        let text = |text: &str| {
            let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
            format!("\"{guard}{}\"", text.replace('"', "\"\""))
        };
        let row = |Self { value, series, seconds, origin, device }: &Self| {
            format!("{value},{},{seconds:.4e},{},{}\r\n", text(series.name()), origin.name(), text(device))
        };
        format!("{},series,seconds,source,device\r\n", text(parameter))
            + &samples.iter().map(row).collect::<String>()
    }
}

impl BreakEven {
    /// Compares a GPU's line with the faster of the CPU's. Nothing until they share two values.
    pub fn of(gpu: &[&Sample], samples: &[Sample]) -> Option<Self> {
        let cpu = |value: f64| {
            let there =
                samples.iter().filter(|sample| sample.series <= Series::AllThreads && sample.value == value);
            there.map(|sample| sample.seconds).reduce(f64::min)
        };
        // Above zero, the GPU is the slower.
        let lags: Vec<_> = gpu
            .iter()
            .filter_map(|&sample| Some((sample, (sample.seconds / cpu(sample.value)?).ln())))
            .collect();
        if lags.len() < 2 {
            return None;
        }
        let Some(last_loss) = lags.iter().rposition(|&(_, lag)| lag > 0.0) else { return Some(Self::Always) };
        let [(before, behind), (after, ahead), ..] = lags[last_loss..] else { return Some(Self::Never) };
        let between = |from: f64, to: f64| from * (to / from).powf(behind / (behind - ahead));
        Some(Self::At {
            value: between(before.value, after.value),
            seconds: between(before.seconds, after.seconds),
        })
    }
}
