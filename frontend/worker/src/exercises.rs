//! Judges answers to the exercise that the page shows.

use std::cell::RefCell;
use std::rc::Rc;

use warpschool_api::{DeviceKind, Language, Report, TabCode, TabExercise, Verdict, WorkerNews};
use warpschool_judge::{
    Code, Device, Exercise, ExerciseError, Prepared, Selection, SimulatorDevice, compare, confirm, execute,
    pictures, prepare,
};

use crate::{tell, webgpu};

/// The most elements that the pictures of one run hold.
const PICTURE_ROOM: usize = 8 << 20;

type Kept = (TabExercise, Rc<Prepared>);

thread_local! {
    /// The inputs and expected values of the last exercise, without and with its large cases.
    static PREPARED: RefCell<[Option<Kept>; 2]> = RefCell::default();
}

pub fn prepared(exercise: &TabExercise, large: bool) -> Result<Rc<Prepared>, ExerciseError> {
    PREPARED.with_borrow_mut(|kept| {
        let kept = &mut kept[usize::from(large)];
        if let Some((_, prepared)) = kept.as_ref().filter(|(last, _)| last == exercise) {
            return Ok(prepared.clone());
        }
        let loaded = Exercise::from_definition(&exercise.id, &exercise.definition)?;
        let prepared =
            Rc::new(prepare(&loaded, Selection { large, ..Selection::default() })?.with_pictures());
        *kept = Some((exercise.clone(), prepared.clone()));
        Ok(prepared)
    })
}

pub async fn simulate(exercise: &TabExercise, code: TabCode) -> Report {
    let (source, code) = (code.source().to_owned(), Code::from(code));
    judge(exercise, false, code.language(), &source, SimulatorDevice::new(code)).await
}

pub async fn standalone(
    exercise: &TabExercise,
    language: Language,
    source: &str,
    code: Option<TabCode>,
) -> Result<String, String> {
    let prepared = prepared(exercise, false).map_err(|error| format!("The exercise is broken: {error}"))?;
    let device = code.map(|code| SimulatorDevice::new(code.into()));
    warpschool_judge::standalone(&prepared, language, source, device).await
}

/// Fails where WebGPU gives no verdict, with the reason.
pub async fn confirm_on_webgpu(
    exercise: &TabExercise,
    source: &str,
    simulated: Report,
    large: bool,
) -> Result<Report, String> {
    let gpu = webgpu::open().await?;
    let hardware = judge(exercise, large, Language::Wgsl, source, gpu.device(source)).await;
    match hardware.verdict {
        Verdict::NotJudged => Err(hardware.summary),
        _ => Ok(confirm(simulated, hardware)),
    }
}

async fn judge(
    exercise: &TabExercise,
    large: bool,
    language: Language,
    source: &str,
    mut device: impl Device,
) -> Report {
    match prepared(exercise, large) {
        Ok(prepared) => {
            let execution = execute(&prepared.plan().for_answer(source), &mut device).await;
            if execution.device.kind == DeviceKind::Simulator {
                tell(WorkerNews::Pictures(pictures(&prepared, &execution, PICTURE_ROOM)));
            }
            compare(&prepared, language, &execution)
        }
        Err(error) => Report::new(Verdict::NotJudged, format!("The exercise is broken: {error}")),
    }
}
