//! Runs the exercise's application with the student's kernels: once on the simulator, or on WebGPU, perhaps live.

mod panel;
mod reel;

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use warpschool_api::{
    ApplicationView, Controls, DeviceChoice, DeviceInfo, ExerciseView, Language, Pointer, Report, TabCode,
    TabExercise, Verdict, WorkerNews, WorkerReply, WorkerRequest, refuse_long_source,
};
use wasm_bindgen_futures::{JsFuture, spawn_local};

use self::reel::Reel;
use super::draft::Draft;
use super::judging::compile;
use crate::runner::{Interruption, Outcome, Runner};
use crate::worker::{self, WorkerError};

/// How often a paused application looks whether it may go on.
const PAUSE_MS: u32 = 50;

#[derive(Clone, Copy)]
pub struct Application {
    exercise: StoredValue<TabExercise>,
    offer: StoredValue<ApplicationView>,
    draft: Draft,
    language: Memo<Language>,
    /// The code in the editor has passed, so it cannot hang or harm a GPU.
    has_passed: Signal<bool>,
    /// Kept, so that moving a slider compiles nothing.
    code: StoredValue<Option<TabCode>>,
    webgpu: RwSignal<Option<Result<DeviceInfo, String>>>,
    wants_webgpu: RwSignal<bool>,
    runner: Runner,
    /// The launches so far, and in all where that is known.
    progress: RwSignal<Option<(u64, Option<u64>)>>,
    /// The run under way is a live one.
    is_live: RwSignal<bool>,
    is_playing: RwSignal<bool>,
    controls: RwSignal<Controls>,
    hand: StoredValue<Hand>,
    reel: Reel,
    is_large: RwSignal<bool>,
}

/// What the pointer has done since the last run.
#[derive(Clone, Copy, Default)]
struct Hand {
    from: (f64, f64),
    at: Option<(f64, f64)>,
    is_pressed: bool,
    /// A click may begin and end between two runs.
    was_pressed: bool,
}

impl Hand {
    fn take(&mut self) -> Option<Pointer> {
        let (x, y) = self.at?;
        let pointer =
            Pointer { x, y, dx: x - self.from.0, dy: y - self.from.1, is_pressed: self.was_pressed };
        (self.from, self.was_pressed) = ((x, y), self.is_pressed);
        Some(pointer)
    }
}

impl Application {
    pub const TAB: &str = "Application";

    /// `judged` runs the exercise's cases.
    pub fn new(
        exercise: &ExerciseView,
        draft: Draft,
        language: Memo<Language>,
        judged: Runner,
    ) -> Option<Self> {
        let has_passed = move || {
            !judged.is_stale.get()
                && judged.outcome.read().as_ref().is_some_and(|outcome| outcome.report.passed())
        };
        let this = Self {
            offer: StoredValue::new(exercise.application.clone()?),
            exercise: StoredValue::new(TabExercise {
                id: exercise.entry.id.clone(),
                definition: exercise.definition.clone(),
            }),
            draft,
            language,
            has_passed: Signal::derive(has_passed),
            code: StoredValue::default(),
            webgpu: RwSignal::default(),
            wants_webgpu: RwSignal::new(true),
            runner: Runner::new(),
            progress: RwSignal::default(),
            is_live: RwSignal::default(),
            is_playing: RwSignal::default(),
            controls: RwSignal::default(),
            hand: StoredValue::default(),
            reel: Reel::default(),
            is_large: RwSignal::default(),
        };
        Effect::new(move || {
            language.track();
            this.runner.clear();
            this.reel.clear();
        });
        Some(this)
    }

    fn find_webgpu(self) {
        spawn_local(async move {
            self.webgpu.try_set(Some(match worker::ask(WorkerRequest::FindWebGpu).await {
                Ok(WorkerReply::WebGpu(device)) => Ok(device),
                Ok(WorkerReply::NoWebGpu(why)) => Err(why),
                Ok(_) | Err(_) => Err("WebGPU could not be opened.".into()),
            }));
        });
    }

    /// The adapter, if the code may run on it.
    fn usable_webgpu(self) -> Option<DeviceInfo> {
        self.webgpu.get()?.ok().filter(|_| self.language.get() == Language::Wgsl && self.has_passed.get())
    }

    fn chosen_webgpu(self) -> Option<DeviceInfo> {
        self.usable_webgpu().filter(|_| self.wants_webgpu.get())
    }

    fn is_running(self) -> bool {
        self.runner.activity.read().is_some()
    }

    fn runs_live(self) -> bool {
        self.is_live.get() && self.is_running()
    }

    fn start(self) {
        let webgpu = untrack(|| self.chosen_webgpu());
        self.is_live.set(webgpu.is_some() && self.offer.read_value().live);
        self.is_playing.set(true);
        self.progress.set(None);
        self.reel.rewind();
        self.runner.start(async move {
            let outcome = self.run(webgpu).await;
            self.reel.end();
            outcome
        });
    }

    async fn run(self, webgpu: Option<DeviceInfo>) -> Result<Outcome, Interruption> {
        let (language, source) = (self.language.get_untracked(), self.draft.text());
        if let Some(refusal) = refuse_long_source(source.len()) {
            return Ok(Report::new(Verdict::CompileError, refusal).into());
        }
        let code =
            match self.code.get_value().filter(|code| code.language() == language && code.source() == source)
            {
                Some(code) => code,
                None => match compile(language, source).await? {
                    (Some(code), _) => code,
                    (None, diagnostics) => return Ok(Report::compile_error(diagnostics).into()),
                },
            };
        self.code.set_value(Some(code.clone()));
        let is_live = self.is_live.get_untracked();
        let device = if webgpu.is_some() { DeviceChoice::Gpu } else { DeviceChoice::Simulator };
        let name = webgpu.map_or_else(|| "the simulator".into(), |device| device.to_string());
        self.runner.tell(if is_live { format!("Live on {name}.") } else { format!("Running on {name}…") });

        let hear = move |news| match news {
            WorkerNews::Progress { launches, total } => self.progress.set(Some((launches, total))),
            WorkerNews::Frame(frame) => self.reel.add(frame, is_live),
            WorkerNews::Pictures(_) => {}
        };
        let controls = || {
            let controls = self.controls.get_untracked();
            Controls {
                pointer: if is_live { self.hand.write_value().take() } else { controls.pointer },
                ..controls
            }
        };
        let exercise = self.exercise.get_value();
        let mut request = WorkerRequest::StartApplication { exercise, code, device, controls: controls() };
        loop {
            // No faster than the screen, and not at all while it is out of sight.
            let shown = JsFuture::from(js_sys::Promise::new(&mut |resolve, _| {
                _ = window().request_animation_frame(&resolve)
            }));
            let WorkerReply::Judged(report) = worker::ask_aside(request, hear).await? else {
                return Err(WorkerError::unexpected_reply().into());
            };
            if !(is_live && report.passed()) {
                return Ok((*report).into());
            }
            _ = shown.await;
            while !self.is_playing.get_untracked() {
                TimeoutFuture::new(PAUSE_MS).await;
            }
            request = WorkerRequest::ContinueApplication(controls());
        }
    }

    fn move_slider(self, parameter: String, value: f64, is_final: bool) {
        self.controls.write().sliders.insert(parameter, value);
        if is_final && !untrack(|| self.runs_live()) {
            self.start();
        }
    }

    /// A live run takes the pointer as it moves. Otherwise each click or drag makes a run.
    fn move_pointer(self, (x, y, is_pressed): (f64, f64, bool)) {
        let last = self.hand.get_value();
        let begins = last.at.is_none() || (is_pressed && !last.is_pressed);
        let from = if begins { (x, y) } else { last.from };
        let mut hand =
            Hand { from, at: Some((x, y)), is_pressed, was_pressed: last.was_pressed || is_pressed };
        let makes_run = last.is_pressed && !is_pressed && !untrack(|| self.runs_live());
        if makes_run {
            self.controls.write().pointer = hand.take();
        }
        self.hand.set_value(hand);
        if makes_run {
            self.start();
        }
    }
}
