//! Takes an answer to its verdict: the simulator first, then a GPU where there is one.

use std::sync::Arc;

use leptos::prelude::*;
use warpschool_api::{
    Capabilities, CaseStatus, CompileRequest, DeviceChoice, DeviceKind, Diagnostic, ExerciseKind,
    ExerciseView, Language, Report, RunRequest, TabCode, TabExercise, Verdict, WorkerNews, WorkerReply,
    WorkerRequest, refuse_long_source,
};

use crate::pictures::CaseGallery;
use crate::runner::{Interruption, Outcome, Runner};
use crate::server;
use crate::worker::{self, WorkerError};

#[derive(Clone, Copy)]
pub struct Judge {
    exercise: StoredValue<TabExercise>,
    pub is_program: bool,
    runner: Runner,
    pub gallery: CaseGallery,
    pub capabilities: Signal<Capabilities>,
}

impl Judge {
    pub fn new(exercise: Arc<ExerciseView>, runner: Runner) -> Self {
        Self {
            is_program: exercise.entry.kind == ExerciseKind::Program,
            exercise: StoredValue::new(TabExercise {
                id: exercise.entry.id.clone(),
                definition: exercise.definition.clone(),
            }),
            runner,
            gallery: CaseGallery::new(runner),
            capabilities: server::watch_capabilities(),
        }
    }

    pub fn warm_up(self, language: Language) {
        if !self.is_program {
            worker::warm_up(WorkerRequest::Prepare(self.exercise.get_value()));
        }
        if language == Language::Wgsl {
            worker::warm_up(WorkerRequest::FindWebGpu);
        }
    }

    pub async fn run(self, language: Language, source: String) -> Result<Outcome, Interruption> {
        self.gallery.set(Vec::new());
        if let Some(refusal) = refuse_long_source(source.len()) {
            return Ok(Report::new(Verdict::CompileError, refusal).into());
        }
        let mut report = self.simulate(language, source.clone()).await?;
        if !self.is_program && awaits_measure(&report) {
            self.runner.tell("Measuring the results on the server…");
            report = self.on_server(language, source.clone(), DeviceChoice::Simulator).await?;
            // WebGPU's results could not be measured in the tab either.
            if language == Language::Wgsl {
                return Ok(report.into());
            }
        }
        Ok(match (report.passed(), language) {
            (false, _) => report.into(),
            (true, Language::Wgsl) => self.confirm_on_webgpu(report, source).await,
            (true, _) => self.confirm_on_server(report, language, source).await,
        })
    }

    async fn simulate(self, language: Language, source: String) -> Result<Report, Interruption> {
        if self.is_program {
            self.runner.tell("Building and running on the server…");
            return Ok(self.on_server(language, source, DeviceChoice::Simulator).await?);
        }
        if language != Language::Wgsl {
            self.runner.tell("Compiling…");
        }
        let (code, warnings) = compile(language, source).await?;
        let Some(code) = code else { return Ok(Report::compile_error(warnings)) };
        self.runner.tell("Running on the simulator…");
        let request = WorkerRequest::Simulate { exercise: self.exercise.get_value(), code };
        let hear = |news| {
            if let WorkerNews::Pictures(cases) = news {
                self.gallery.set(cases);
            }
        };
        let WorkerReply::Judged(mut report) = worker::ask_and_hear(request, hear).await? else {
            return Err(WorkerError::unexpected_reply().into());
        };
        report.diagnostics.extend(warnings);
        Ok(*report)
    }

    /// The verdict does not wait for the large cases. They are there to be timed, so only a real GPU gets them.
    async fn confirm_on_webgpu(self, simulated: Report, source: String) -> Outcome {
        self.runner.tell("Running on WebGPU…");
        let outcome = self.on_webgpu(simulated.clone(), source.clone(), false).await;
        let is_on_gpu = outcome.report.device.as_ref().is_some_and(|device| device.kind == DeviceKind::Gpu);
        if !(is_on_gpu && outcome.report.passed()) {
            return outcome;
        }
        self.runner.conclude(outcome);
        self.runner.tell("Timing the large cases…");
        self.on_webgpu(simulated, source, true).await
    }

    async fn on_webgpu(self, simulated: Report, source: String, large: bool) -> Outcome {
        let exercise = self.exercise.get_value();
        match worker::ask(WorkerRequest::Confirm {
            exercise,
            source,
            simulated: simulated.clone().into(),
            large,
        })
        .await
        {
            Ok(WorkerReply::Judged(report)) => (*report).into(),
            Ok(WorkerReply::NoWebGpu(why)) => unconfirmed(simulated, &why),
            Err(WorkerError::TimedOut(seconds)) => {
                unconfirmed(simulated, &format!("WebGPU gave no answer within {seconds} seconds."))
            }
            Ok(_) | Err(_) => {
                unconfirmed(simulated, "WebGPU failed, and will be started again for the next run.")
            }
        }
    }

    /// The server's GPU has a queue, so the simulator's verdict is shown meanwhile.
    async fn confirm_on_server(self, simulated: Report, language: Language, source: String) -> Outcome {
        let device = self.capabilities.read_untracked().devices.get(&language).cloned();
        let Some(gpu) = device.filter(|device| device.kind == DeviceKind::Gpu) else {
            return simulated.into();
        };
        self.runner.conclude(simulated.clone().into());
        self.runner.tell(format!("Also running on {gpu}…"));
        match self.on_server(language, source, DeviceChoice::Gpu).await {
            Ok(report) if report.verdict == Verdict::NotJudged => unconfirmed(simulated, &report.summary),
            Ok(report) => report.into(),
            Err(error) => unconfirmed(simulated, &error.to_string()),
        }
    }

    async fn on_server(
        self,
        language: Language,
        source: String,
        device: DeviceChoice,
    ) -> server::Result<Report> {
        let run = server::run(&RunRequest { language, source, device }).await?;
        if self.is_program {
            self.gallery.set(run.pictures);
        }
        Ok(run.report)
    }
}

/// The code as the worker takes it, unless it does not compile, and what the compiler said.
pub async fn compile(
    language: Language,
    source: String,
) -> server::Result<(Option<TabCode>, Vec<Diagnostic>)> {
    if language == Language::Wgsl {
        return Ok((Some(TabCode::Wgsl(source)), Vec::new()));
    }
    let compiled = server::compile(&CompileRequest { language, source: source.clone() }).await?;
    Ok((compiled.ptx.map(|ptx| TabCode::Compiled { language, source, ptx }), compiled.diagnostics))
}

/// The kernels ran well, and the verdict needs a function of the exercise's author, which no tab gets.
fn awaits_measure(report: &Report) -> bool {
    report.verdict == Verdict::NotJudged
        && report.cases.iter().any(|case| case.status == CaseStatus::Skipped)
        && !report.launches.is_empty()
        && !report.findings.iter().any(|finding| finding.is_error())
}

fn unconfirmed(report: Report, why: &str) -> Outcome {
    Outcome { report, device_note: Some(format!("{why} The verdict is the simulator's alone.")) }
}
