//! The scaling chart: the student's code and the CPU reference over a sweep of sizes or of block sizes.

mod results;
mod sweep;

use std::sync::Arc;

use futures::future::{AbortHandle, abortable};
use leptos::prelude::*;
use warpschool_api::{Capabilities, DeviceKind, ExerciseView, Language, Preset, SweepView, TabExercise};
use warpschool_timing::Scaling;

use self::sweep::{Progress, Sweep};
use crate::editor::Document;
use crate::runner::Interruption;
use crate::tabs::Tab;
use crate::widgets::{icon, prose};

/// It outlives the tab's view, so a sweep goes on while another tab is open.
#[derive(Clone, Copy)]
struct State {
    exercise: StoredValue<Arc<ExerciseView>>,
    language: Memo<Language>,
    document: Memo<Document>,
    capabilities: Signal<Capabilities>,
    chosen: RwSignal<usize>,
    preset: RwSignal<Preset>,
    scaling: RwSignal<Scaling>,
    /// The code that `scaling` is of.
    swept: RwSignal<Option<String>>,
    progress: RwSignal<Option<Progress>>,
    notes: RwSignal<Vec<String>>,
    /// Why the sweep did not come to its end.
    ending: RwSignal<Option<String>>,
    task: StoredValue<Option<AbortHandle>>,
}

pub fn tab(
    exercise: Arc<ExerciseView>,
    language: Memo<Language>,
    document: Memo<Document>,
    capabilities: Signal<Capabilities>,
) -> Tab {
    let has_sweeps = !exercise.sweeps.is_empty();
    let state = State {
        exercise: StoredValue::new(exercise),
        language,
        document,
        capabilities,
        chosen: RwSignal::default(),
        preset: RwSignal::default(),
        scaling: RwSignal::default(),
        swept: RwSignal::default(),
        progress: RwSignal::default(),
        notes: RwSignal::default(),
        ending: RwSignal::default(),
        task: StoredValue::default(),
    };
    on_cleanup(move || state.abort());
    Effect::new(move || {
        language.track();
        state.chosen.track();
        state.clear();
    });
    Tab::new("Scaling", move || state.view()).offered_when(move || has_sweeps)
}

impl State {
    fn sweep(self) -> SweepView {
        self.exercise.read_value().sweeps[self.chosen.get()].clone()
    }

    fn abort(self) {
        self.task.try_with_value(|task| task.as_ref().map(AbortHandle::abort));
    }

    fn end(self, why: Option<String>) {
        self.abort();
        self.progress.set(None);
        self.ending.set(why);
    }

    fn clear(self) {
        self.end(None);
        self.scaling.set(Scaling::default());
        self.swept.set(None);
        self.notes.set(Vec::new());
    }

    fn start(self) {
        self.clear();
        let (exercise, language, source) =
            (self.exercise.get_value(), self.language.get(), self.document.read().text.clone());
        self.scaling.set(Scaling::new(self.sweep().values.iter().map(|value| value.0)));
        self.swept.set(Some(source.clone()));
        self.progress.set(Some(Progress { doing: "Checking the code…".into(), done: 0.0 }));
        let sweep = Sweep {
            exercise: TabExercise { id: exercise.entry.id.clone(), definition: exercise.definition.clone() },
            index: self.chosen.get(),
            language,
            source,
            server_has_gpu: self
                .capabilities
                .read()
                .devices
                .get(&language)
                .is_some_and(|device| device.kind == DeviceKind::Gpu),
            scaling: self.scaling,
            progress: self.progress,
            notes: self.notes,
        };
        let (task, handle) =
            abortable(async move { self.end(sweep.run().await.err().map(|Interruption(why)| why)) });
        self.task.set_value(Some(handle));
        wasm_bindgen_futures::spawn_local(async { _ = task.await });
    }

    fn controls(self) -> AnyView {
        let option = |(index, sweep): (usize, &SweepView)| {
            view! { <option value=index selected=index == self.chosen.get_untracked()>{sweep.label.clone()}</option> }
        };
        let options = self.exercise.read_value().sweeps.iter().enumerate().map(option).collect_view();
        let choose = move |event| self.chosen.set(event_target_value(&event).parse().unwrap_or(0));
        let model = move |event| {
            self.preset.set(if event_target_value(&event) == "laptop" {
                Preset::Laptop
            } else {
                Preset::DataCentre
            })
        };
        let is_running = move || self.progress.read().is_some();
        // One button, so that the focus stays on it.
        let press = move |_| {
            if is_running() {
                self.end(Some("Stopped. The chart has the points so far.".into()))
            } else {
                self.start()
            }
        };
        view! {
            <label>"Vary "<select on:change=choose>{options}</select></label>
            <label>
                "Model "
                <select on:change=model>
                    <option value="data-centre">"Data-centre GPU"</option>
                    <option value="laptop" selected=self.preset.get_untracked() == Preset::Laptop>"Laptop GPU"</option>
                </select>
            </label>
            <button class="button" on:click=press>
                {move || icon(if is_running() { "stop" } else { "play" })}
                {move || if is_running() { "Stop sweep" } else { "Start sweep" }}
            </button>
        }
        .into_any()
    }

    fn view(self) -> AnyView {
        let samples = Memo::new(move |_| self.scaling.read().samples(self.preset.get()));
        let has_samples = Memo::new(move |_| !samples.read().is_empty());
        let is_stale = move || {
            has_samples.get()
                && self.swept.read().as_ref().is_some_and(|swept| *swept != self.document.read().text)
        };
        let standing = move || match (self.progress.get(), self.ending.get()) {
            (Some(Progress { doing, done }), _) => {
                view! { <progress aria-label="Sweep" value=done></progress>{doing} }.into_any()
            }
            (None, Some(why)) => view! { {icon("warning")}<span>{prose(&why)}</span> }.into_any(),
            (None, None) if self.swept.read().is_some() => ().into_any(),
            (None, None) => {
                "A sweep runs your code at each value, and charts its time beside the CPU's.".into_any()
            }
        };
        view! {
            <div class="scaling stack">
                <div class="scaling-controls">
                    {self.controls()}
                    {move || has_samples.get().then(|| results::csv_button(self, samples))}
                    <span class="tag" hidden=move || !is_stale()>"Edited since"</span>
                </div>
                <p class="note" aria-live="polite">{standing}</p>
                {move || has_samples.get().then(|| untrack(|| results::view(self, samples)))}
                {move || results::notes(self)}
            </div>
        }
        .into_any()
    }
}
