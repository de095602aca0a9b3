//! The tab's share of a scaling chart.

use warpschool_api::{GpuMeasurement, SweepJob, SweepPoint, Swept, TabExercise};
use warpschool_judge::{Exercise, ExerciseError, Workload, measure, simulate_point};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::webgpu;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn milliseconds() -> f64;
}

pub async fn sweep(exercise: &TabExercise, at: SweepPoint, job: SweepJob) -> Result<Swept, String> {
    let (now, broken) = (|| milliseconds() / 1e3, |error: ExerciseError| error.to_string());
    let exercise = Exercise::from_definition(&exercise.id, &exercise.definition).map_err(broken)?;
    let point = exercise.at_point(at).ok_or("it has no such sweep")?;
    Ok(match job {
        SweepJob::Simulate(code) => Swept::Simulated(simulate_point(&point, code).await.map_err(broken)?),
        SweepJob::TimeReference => {
            Swept::Reference(Workload::new(&point).map_err(broken)?.reference_seconds(now)?)
        }
        SweepJob::TimeOnWebGpu { source } => {
            let plan = Workload::new(&point).map_err(broken)?.plan;
            Swept::WebGpu(match webgpu::open().await {
                Ok(gpu) => measure(&plan.for_answer(&source), &mut gpu.device(&source), now).await,
                Err(why) => GpuMeasurement::Problem(why),
            })
        }
    })
}
