//! The Application tab.

use leptos::prelude::*;
use warpschool_api::{DeviceKind, Language, SliderView};

use super::Application;
use super::reel::play_button;
use crate::pictures::{slider, stage};
use crate::report::{self, Links};
use crate::widgets::{icon, prose};

/// In a pane that is lower, in pixels, the pictures would start out of sight.
const ROOMY: i32 = 420;

impl Application {
    pub fn view(self, links: Links) -> AnyView {
        Effect::new(move || _ = (self.language.get() == Language::Wgsl).then(|| self.find_webgpu()));
        on_cleanup(move || _ = self.is_playing.try_set(false));
        let go_to = Callback::new(move |place| {
            self.is_large.set(false);
            // The editor cannot take the focus until the dialog has closed.
            request_animation_frame(move || _ = links.go_to.try_run(place));
        });
        let mut links = links;
        links.go_to = go_to;
        let may_enlarge = StoredValue::new(true);
        stage("Application", self.is_large, Callback::new(move |()| self.content(links, may_enlarge)))
    }

    fn content(self, links: Links, may_enlarge: StoredValue<bool>) -> AnyView {
        let offer = self.offer.get_value();
        let is_running = Memo::new(move |_| self.is_running());
        let start_or_stop = move |_| {
            if is_running.get() {
                return self.runner.clear();
            }
            self.start();
            let is_cramped =
                document().get_element_by_id("result-panel").is_some_and(|pane| pane.client_height() < ROOMY);
            if std::mem::take(&mut *may_enlarge.write_value()) && is_cramped && !self.is_large.get() {
                self.is_large.set(true);
            }
        };
        let face = move || if is_running.get() { (icon("stop"), "Stop") } else { (icon("play"), "Start") };
        let name = move || if is_running.get() { "Stop the application" } else { "Start the application" };
        let problems = move || report::problems(&self.runner.outcome.get()?.report, links);
        let on_pointer =
            offer.takes_pointer.then(|| Callback::new(move |pointer| self.move_pointer(pointer)));
        let pointer_help = offer.takes_pointer.then(|| {
            let keys = "With the keyboard: Space clicks, and Shift with an arrow drags.";
            view! { <p class="note" title=keys>{icon("pointer")}"Click or drag in the first picture."<span class="unseen">{keys}</span></p> }
        });
        view! {
            <div class="stage-controls">
                <button class="button primary steady" aria-label=name on:click=start_or_stop>{face}</button>
                {move || self.runs_live().then(|| play_button(self.is_playing))}
                {self.device_switch()}
                {self.state()}
            </div>
            <div class="stage-controls">
                {self.reel.transport()}
                {offer.sliders.into_iter().map(|each| self.slider(each)).collect_view()}
                {pointer_help}
            </div>
            {problems}
            {self.reel.gallery(on_pointer)}
        }
        .into_any()
    }

    fn device_switch(self) -> AnyView {
        let choice = move |label: &'static str, is_webgpu: bool| {
            let choose = move |_| {
                self.wants_webgpu.set(is_webgpu);
                if self.is_running() {
                    self.start();
                }
            };
            view! {
                <button
                    aria-pressed=move || (self.chosen_webgpu().is_some() == is_webgpu).to_string()
                    disabled=move || is_webgpu && self.usable_webgpu().is_none()
                    on:click=choose
                >{label}</button>
            }
        };
        let is_offered =
            move || self.language.get() == Language::Wgsl && matches!(*self.webgpu.read(), Some(Ok(_)));
        view! {
            <div class="segments" role="group" aria-label="Device" hidden=move || !is_offered()>
                {choice("Simulator", false)}{choice("WebGPU", true)}
            </div>
        }
        .into_any()
    }

    /// How the run stands, or before it what to expect.
    fn state(self) -> AnyView {
        let state = Memo::new(move |_| match (self.runner.activity.get(), self.runner.outcome.get()) {
            (Some(activity), _) => (if self.is_live.get() { "device" } else { "busy" }, activity),
            (None, Some(outcome)) if outcome.report.passed() => {
                let device =
                    outcome.report.device.as_ref().filter(|device| device.kind != DeviceKind::Simulator);
                ("device", format!("Ran on {}.", device.map_or("the simulator".into(), ToString::to_string)))
            }
            (None, Some(outcome)) => ("warning", outcome.report.summary.clone()),
            (None, None) => {
                ("info", format!("Your kernels drive the whole algorithm.{}", self.about_webgpu()))
            }
        });
        let bar = move || {
            let (launches, total) = self.progress.get().filter(|_| self.is_running())?;
            let count = total.is_none().then(|| format!("Launch {launches}"));
            Some(
                view! { <progress aria-label="Progress" max=total value=total.map(|_| launches)></progress>{count} },
            )
        };
        view! { <p class="note">{move || icon(state.read().0)}<span aria-live="polite">{move || prose(&state.read().1)}</span></p>{bar} }
            .into_any()
    }

    fn about_webgpu(self) -> String {
        let manner = if self.offer.read_value().live { "live " } else { "" };
        match (self.language.get(), self.webgpu.get()) {
            (Language::Wgsl, Some(Err(why))) => format!(" {why}"),
            (Language::Wgsl, Some(Ok(_))) if !self.has_passed.get() => {
                format!(" Once Run has passed this code, it can run {manner}on WebGPU.")
            }
            (Language::Wgsl, _) => String::new(),
            _ => format!(" In WGSL it can also run {manner}on WebGPU."),
        }
    }

    fn slider(
        self,
        SliderView { parameter, label, from, to, step, start, start_on_gpu }: SliderView,
    ) -> AnyView {
        let parameter = StoredValue::new(parameter);
        let value = Signal::derive(move || {
            let is_on_gpu = self.chosen_webgpu().is_some_and(|device| device.kind == DeviceKind::Gpu);
            let moved = self.controls.read().sliders.get(&*parameter.read_value()).copied();
            moved.unwrap_or(if is_on_gpu { start_on_gpu } else { start })
        });
        let moved =
            Callback::new(move |(value, is_final)| self.move_slider(parameter.get_value(), value, is_final));
        slider(
            label,
            (from, to.into(), step),
            value,
            Signal::derive(move || (value.get() as f32).to_string()),
            moved,
        )
    }
}
