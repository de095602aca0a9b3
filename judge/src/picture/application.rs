//! Runs an exercise's application with a student's kernels, and tells its frames as they come.

use std::collections::BTreeMap;

use serde_bytes::ByteBuf;
use warpschool_api::{
    ApplicationView, Controls, DeviceKind, Picture, Pointer, Report, SliderView, Verdict, WorkerNews,
};

use super::array::Array;
use super::{draft, pictured};
use crate::execute::film::{MAX_FRAMES, Moment, film};
use crate::exercise::display::{self, Slider};
use crate::exercise::evaluate::{Evaluator, Variables};
use crate::exercise::format::Literal;
use crate::generate::{Seeds, generate};
use crate::{CaseRun, Device, DeviceError, Exercise, ExerciseError, Plan, Role, Value};

/// The elements of all pictures: in all frames of an animation, which the page keeps, and in one live frame.
const ANIMATION_ROOM: usize = 24 << 20;
const LIVE_ROOM: usize = 2 << 20;
/// The steps of a slider that names none.
const SLIDER_STEPS: f64 = 100.0;

pub struct Application<D> {
    exercise: Exercise,
    source: String,
    device: D,
    /// What the device holds, while it can go on from there.
    live: Option<Scene>,
}

/// The application at one setting of its sliders.
struct Scene {
    sliders: BTreeMap<String, f64>,
    plan: Plan,
    shapes: Vec<Vec<u64>>,
}

impl From<ExerciseError> for DeviceError {
    fn from(error: ExerciseError) -> Self {
        Self::Unavailable(format!("The application cannot run with these settings: {}.", error.message))
    }
}

impl<D: Device> Application<D> {
    /// `device` was made with `source`.
    pub fn new(exercise: Exercise, source: &str, device: D) -> Self {
        Self { exercise, source: source.into(), device, live: None }
    }

    /// Runs the script once. A live application on hardware goes on from its last run.
    /// It passes unless the code is refused or has a finding of severity `error`.
    pub async fn run(&mut self, controls: &Controls, tell: impl FnMut(WorkerNews)) -> Report {
        let report = match self.try_run(controls, tell).await {
            Ok(CaseRun { findings, printed, .. }) => {
                let (verdict, summary) = match findings.iter().find(|finding| finding.is_error()) {
                    Some(error) => (Verdict::Failed, error.message.clone()),
                    None => (Verdict::Passed, "The application ran to its end.".into()),
                };
                Report { findings, printed, ..Report::new(verdict, summary) }
            }
            Err(DeviceError::Rejected(diagnostics)) => Report::compile_error(diagnostics),
            Err(DeviceError::Fault(fault)) => Report::new(Verdict::Failed, fault),
            Err(DeviceError::Unavailable(reason)) => Report::new(Verdict::NotJudged, reason),
        };
        Report { device: Some(self.device.info()), ..report }
    }

    async fn try_run(
        &mut self,
        controls: &Controls,
        mut tell: impl FnMut(WorkerNews),
    ) -> Result<CaseRun, DeviceError> {
        let none = || DeviceError::Unavailable("This exercise has no application.".into());
        let declared = self.exercise.definition.application.clone().ok_or_else(none)?.into_inner();
        let is_live = declared.live && self.device.info().kind != DeviceKind::Simulator;
        let (mut scene, goes_on) = match self.live.take() {
            Some(scene) if scene.sliders == controls.sliders => (scene, true),
            Some(last) => {
                let scene = self.scene(&declared, controls)?;
                let fits = scene.shapes == last.shapes;
                // A slider may have changed how an input is made.
                for (index, buffer) in scene.plan.cases[0].buffers.iter().enumerate() {
                    if fits && buffer.role == Role::Input && *buffer != last.plan.cases[0].buffers[index] {
                        self.device.write(index, 0, &buffer.initial_bytes()).await?;
                    }
                }
                (scene, fits)
            }
            None => {
                let scene = self.scene(&declared, controls)?;
                self.device.load(&scene.plan).await?;
                (scene, false)
            }
        };
        scene.plan.cases[0].parameters.extend(pointed(&self.exercise, &declared, controls.pointer));

        let (exercise, mut percent, mut frames) = (&self.exercise, None, 0);
        let watch = |moment| match moment {
            Moment::Launched { .. } if is_live => {}
            Moment::Launched { launches, total } => {
                let now = total.map(|total| 100 * launches / total);
                if now.is_none() || std::mem::replace(&mut percent, now) != now {
                    tell(WorkerNews::Progress { launches, total });
                }
            }
            Moment::Frame { buffers, total } => {
                let room = if is_live { LIVE_ROOM } else { frame_room(frames, total) };
                frames += 1;
                tell(WorkerNews::Frame(scene.frame(exercise, &buffers, room)));
            }
        };
        let run = film(&scene.plan, &mut self.device, goes_on, watch).await?;
        self.live = is_live.then_some(scene);
        Ok(run)
    }

    fn scene(&self, declared: &display::Application, controls: &Controls) -> Result<Scene, ExerciseError> {
        let mut settings = settings(declared, self.device.info().kind == DeviceKind::Gpu);
        for Slider { parameter, from, to, .. } in &declared.sliders {
            let value = controls.sliders.get(parameter.get_ref()).map(|value| value.clamp(*from, *to));
            settings.extend(value.map(|value| typed(&self.exercise, parameter.get_ref(), value)));
        }
        settings.extend(pointed(&self.exercise, declared, controls.pointer));
        let varied = self.exercise.with_one_case("the application", settings)?;
        let (evaluator, case) = (Evaluator::new(&varied.file), &varied.cases()[0]);
        let pictures: Vec<_> = varied.definition.pictures.iter().collect();
        pictures
            .iter()
            .try_for_each(|picture| picture.check(&varied, &evaluator, &varied.parameters(case)))?;
        let generated = generate(&varied, &evaluator, case, Seeds::default())?;
        let mut plan = varied.empty_plan().for_answer(&self.source).into_owned();
        (plan.cases, plan.pictured) = (vec![generated.plan], pictured(&varied, &pictures));
        Ok(Scene { sliders: controls.sliders.clone(), plan, shapes: generated.shapes })
    }
}

/// A script that reads does not know how many frames it has. Most have few, so the first get a quarter of the room.
fn frame_room(frame: usize, total: Option<usize>) -> usize {
    const FIRST: usize = 16;
    match total {
        Some(total) => ANIMATION_ROOM / total,
        None if frame < FIRST => ANIMATION_ROOM / 4 / FIRST,
        None => ANIMATION_ROOM / 4 * 3 / (MAX_FRAMES - FIRST),
    }
}

impl Scene {
    fn frame(&self, exercise: &Exercise, buffers: &BTreeMap<usize, ByteBuf>, room: usize) -> Vec<Picture> {
        let (case, pictures) = (&self.plan.cases[0], &exercise.definition.pictures);
        let array = |index: usize| match (&case.buffers[index], buffers.get(&index)) {
            (buffer, Some(bytes)) => Array::from_bytes(buffer, &self.shapes[index], bytes),
            (input, None) => Array::from_bytes(input, &self.shapes[index], &input.initial_bytes()),
        };
        let evaluator = Evaluator::new(&exercise.file);
        let drafts = pictures.iter().filter_map(|picture| draft(picture, &evaluator, case, &array).ok());
        drafts.map(|draft| draft.finish(room / pictures.len())).collect()
    }
}

fn settings(declared: &display::Application, is_on_gpu: bool) -> Variables {
    display::values(&declared.set).chain(display::values(&declared.on_gpu).filter(|_| is_on_gpu)).collect()
}

fn is_whole(exercise: &Exercise, parameter: &str) -> bool {
    matches!(exercise.definition.parameters[parameter].get_ref(), Literal::Integer(_))
}

fn typed(exercise: &Exercise, parameter: &str, value: f64) -> (String, Value) {
    let whole = is_whole(exercise, parameter).then_some(Value::Integer(value.round() as i64));
    (parameter.into(), whole.unwrap_or(Value::Float(value)))
}

fn pointed(exercise: &Exercise, declared: &display::Application, pointer: Option<Pointer>) -> Variables {
    let Some((names, Pointer { x, y, dx, dy, is_pressed })) = declared.pointer.as_ref().zip(pointer) else {
        return Variables::new();
    };
    let pressed = f64::from(u8::from(is_pressed));
    let fed = [(&names.x, x), (&names.y, y), (&names.dx, dx), (&names.dy, dy), (&names.pressed, pressed)];
    fed.into_iter()
        .filter_map(|(name, value)| Some(typed(exercise, name.as_ref()?.get_ref(), value)))
        .collect()
}

impl Exercise {
    pub fn application(&self) -> Option<ApplicationView> {
        let declared = self.definition.application.as_ref()?.get_ref();
        let slider = |&Slider { ref parameter, ref label, from, to, step }: &Slider| {
            let (parameter, label) = (parameter.get_ref().clone(), label.clone());
            let default = Value::from(*self.definition.parameters[&parameter].get_ref());
            let [start, start_on_gpu] = [false, true]
                .map(|on_gpu| settings(declared, on_gpu).get(&parameter).unwrap_or(&default).to_f64());
            let step =
                step.unwrap_or(if is_whole(self, &parameter) { 1.0 } else { (to - from) / SLIDER_STEPS });
            SliderView { parameter, label, from, to, step, start, start_on_gpu }
        };
        let sliders = declared.sliders.iter().map(slider).collect();
        Some(ApplicationView { live: declared.live, sliders, takes_pointer: declared.pointer.is_some() })
    }

    /// Whether its cases have any.
    pub fn has_pictures(&self) -> bool {
        !super::case_pictures(self).is_empty()
    }
}
