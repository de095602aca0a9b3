//! Gathers a sweep's points: from the simulator, then from the CPU, and last from a GPU where there is one.

use leptos::prelude::*;
use warpschool_api::{
    CpuTimes, DeviceKind, GpuMeasurement, GpuTimesRequest, Language, SweepJob, SweepPoint, Swept, TabCode,
    TabExercise, WorkerReply, WorkerRequest, refuse_long_source,
};
use warpschool_timing::{Point, Scaling, is_worth_timing};

use crate::exercise::judging::compile;
use crate::runner::Interruption;
use crate::server;
use crate::worker::{self, WorkerError};

#[derive(Clone, PartialEq)]
pub struct Progress {
    pub doing: String,
    /// From 0 to 1.
    pub done: f64,
}

/// A sweep under way. It tells the page of each point as it comes.
pub struct Sweep {
    pub exercise: TabExercise,
    pub index: usize,
    pub language: Language,
    pub source: String,
    pub server_has_gpu: bool,
    pub scaling: RwSignal<Scaling>,
    pub progress: RwSignal<Option<Progress>>,
    /// What the chart lacks, and why.
    pub notes: RwSignal<Vec<String>>,
}

impl Sweep {
    pub async fn run(self) -> Result<(), Interruption> {
        let code = self.right_code().await?;
        let has_gpu = self.has_gpu().await;
        let (points, stages) = (self.scaling.read_untracked().points.len(), 2 + usize::from(has_gpu));
        let tell = |stage: usize, point: usize, doing: &str| {
            let done = (stage * points + point) as f64 / (stages * points) as f64;
            self.progress
                .set(Some(Progress { doing: format!("{doing} point {} of {points}…", point + 1), done }));
        };
        for point in 0..points {
            tell(0, point, "Simulating");
            self.simulate(point, &code).await?;
        }
        let mut has_server = true;
        for point in 0..points {
            tell(1, point, "Timing the CPU at");
            let times = self.time_cpu(point, &mut has_server).await?;
            self.change(point, |point| point.cpu = Some(times));
        }
        for point in (0..points).filter(|_| has_gpu) {
            tell(2, point, "Timing the GPU at");
            if let Err(Interruption(why)) = self.time_gpu(point).await {
                self.note(format!("The GPU gave no time at point {}. {why}", point + 1));
                break;
            }
        }
        Ok(())
    }

    /// A wrong answer's time means nothing. One that only misses a budget is worth comparing.
    async fn right_code(&self) -> Result<TabCode, Interruption> {
        let refuse =
            |why: &str| Interruption(format!("A sweep needs code that gives the right output. {why}"));
        if let Some(refusal) = refuse_long_source(self.source.len()) {
            return Err(refuse(&refusal));
        }
        let (code, _) = compile(self.language, self.source.clone()).await?;
        let code = code.ok_or_else(|| refuse("This code does not compile: press Run to see why."))?;
        let request = WorkerRequest::Simulate { exercise: self.exercise.clone(), code: code.clone() };
        let WorkerReply::Judged(report) = worker::ask(request).await? else { return Err(unexpected()) };
        if report.has_right_output() { Ok(code) } else { Err(refuse(&report.summary)) }
    }

    async fn has_gpu(&self) -> bool {
        if self.language != Language::Wgsl {
            return self.server_has_gpu;
        }
        let Ok(WorkerReply::WebGpu(device)) = worker::ask(WorkerRequest::FindWebGpu).await else {
            return false;
        };
        if device.kind != DeviceKind::Gpu {
            self.note(format!("WebGPU runs on {device} here, so nothing is measured on it."));
        }
        device.kind == DeviceKind::Gpu
    }

    async fn simulate(&self, point: usize, code: &TabCode) -> Result<(), Interruption> {
        if !self.scaling.read_untracked().is_worth_simulating(point) {
            self.change(point, |point| point.is_extrapolated = true);
            return Ok(());
        }
        let Swept::Simulated(simulated) = self.ask(point, SweepJob::Simulate(code.clone())).await? else {
            return Err(unexpected());
        };
        self.change(point, |point| point.simulated = Some(simulated));
        Ok(())
    }

    async fn time_cpu(&self, point: usize, has_server: &mut bool) -> Result<CpuTimes, Interruption> {
        let scaling = self.scaling.get_untracked();
        if let Some(times) = scaling.points[0].cpu.clone().filter(|_| scaling.varies_blocks()) {
            return Ok(times);
        }
        if *has_server {
            match server::cpu_times(self.at(point)).await {
                Ok(times) => return Ok(times),
                // A line must not be part one processor's and part another's.
                Err(error) if point > 0 => return Err(error.into()),
                Err(_) => {
                    self.note("No server timed the CPU, so it ran in this tab, on one thread alone.".into())
                }
            }
            *has_server = false;
        }
        let time = |point: &Point| Some((point.value, point.cpu.as_ref()?.one_thread_seconds?));
        let earlier = scaling.points[..point].iter().map(time).collect::<Option<Vec<_>>>();
        let mut times = CpuTimes {
            processor: "this tab (one thread)".into(),
            one_thread_seconds: None,
            all_threads_seconds: None,
        };
        if earlier.is_some_and(|earlier| is_worth_timing(&earlier, scaling.points[point].value)) {
            let Swept::Reference(seconds) = self.ask(point, SweepJob::TimeReference).await? else {
                return Err(unexpected());
            };
            times.one_thread_seconds = Some(seconds);
        }
        Ok(times)
    }

    async fn time_gpu(&self, point: usize) -> Result<(), Interruption> {
        let scaling = self.scaling.get_untracked();
        // The simulator goes first: what it has refused never reaches a GPU.
        if scaling.counts(point).is_none() {
            return Ok(());
        }
        let shader =
            scaling.points[..=point].iter().rev().find_map(|point| point.simulated.as_ref()?.shader.clone());
        let measurement = match shader {
            Some(source) => match self.ask(point, SweepJob::TimeOnWebGpu { source }).await? {
                Swept::WebGpu(measurement) => measurement,
                _ => return Err(unexpected()),
            },
            None => {
                let request = GpuTimesRequest {
                    at: self.at(point),
                    language: self.language,
                    source: self.source.clone(),
                };
                server::gpu_times(&request).await?
            }
        };
        match measurement {
            GpuMeasurement::Times(times) if times.kernel_seconds > 0.0 => {
                self.change(point, |point| point.gpu = Some(times))
            }
            GpuMeasurement::Times(_) => {
                self.note("Where the GPU's clock is too coarse for the kernels, nothing is measured.".into())
            }
            GpuMeasurement::Problem(why) => return Err(Interruption(why)),
        }
        Ok(())
    }

    async fn ask(&self, point: usize, job: SweepJob) -> Result<Swept, Interruption> {
        match worker::ask(WorkerRequest::Sweep { exercise: self.exercise.clone(), at: self.at(point), job })
            .await?
        {
            WorkerReply::Swept(swept) => {
                swept.map_err(|why| Interruption(format!("The exercise is broken: {why}")))
            }
            _ => Err(unexpected()),
        }
    }

    fn at(&self, point: usize) -> SweepPoint {
        SweepPoint { sweep: self.index, point }
    }

    fn change(&self, point: usize, change: impl FnOnce(&mut Point)) {
        self.scaling.update(|scaling| change(&mut scaling.points[point]));
    }

    fn note(&self, note: String) {
        if !self.notes.read_untracked().contains(&note) {
            self.notes.write().push(note);
        }
    }
}

fn unexpected() -> Interruption {
    WorkerError::unexpected_reply().into()
}
