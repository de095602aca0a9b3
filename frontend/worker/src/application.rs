//! Runs an exercise's application, and keeps a live one between its runs.

use std::cell::RefCell;

use warpschool_api::{Controls, DeviceChoice, Report, TabCode, TabExercise, Verdict};
use warpschool_judge::{Application, Exercise, SimulatorDevice, WebGpuDevice};

use crate::{tell, webgpu};

thread_local! {
    static ON_WEBGPU: RefCell<Option<Application<WebGpuDevice>>> = RefCell::default();
}

pub async fn start(
    exercise: &TabExercise,
    code: TabCode,
    device: DeviceChoice,
    controls: &Controls,
) -> Report {
    ON_WEBGPU.take();
    let exercise = match Exercise::from_definition(&exercise.id, &exercise.definition) {
        Ok(exercise) => exercise,
        Err(error) => return Report::new(Verdict::NotJudged, format!("The exercise is broken: {error}")),
    };
    let source = code.source().to_owned();
    if device == DeviceChoice::Simulator {
        return Application::new(exercise, &source, SimulatorDevice::new(code.into()))
            .run(controls, tell)
            .await;
    }
    match webgpu::open().await {
        Ok(gpu) => ON_WEBGPU.set(Some(Application::new(exercise, &source, gpu.device(&source)))),
        Err(why) => return Report::new(Verdict::NotJudged, why),
    }
    go_on(controls).await
}

pub async fn go_on(controls: &Controls) -> Report {
    let Some(mut application) = ON_WEBGPU.take() else {
        return Report::new(Verdict::NotJudged, "The application has ended. Start it again.");
    };
    let report = application.run(controls, tell).await;
    ON_WEBGPU.set(Some(application));
    report
}
