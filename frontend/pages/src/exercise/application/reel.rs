//! The frames of an application's last run, and which of them is shown.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;
use warpschool_api::{Bounds, Picture};

use crate::pictures::{OnPointer, Slice, figure, slider};
use crate::widgets::icon;

/// How long an animation plays, where its frames allow that at a pleasant rate.
const PLAYING_MS: u64 = 6000;
const FRAME_MS: (u64, u64) = (33, 400);
/// A live picture's scales hold the values of so many frames, so that they neither flicker nor remember for ever.
const LIVE_MEMORY: usize = 90;

#[derive(Clone, Copy, Default)]
pub struct Reel {
    frames: RwSignal<Vec<Vec<Arc<Picture>>>>,
    /// Of each frame's pictures, from the oldest frame that counts.
    bounds: RwSignal<VecDeque<Vec<Bounds>>>,
    /// Without it, the last frame is shown.
    chosen: RwSignal<Option<usize>>,
    is_playing: RwSignal<bool>,
    /// The frames are of an earlier run, and stay only until the next one comes.
    is_outdated: StoredValue<bool>,
    slice: Slice,
}

impl Reel {
    pub fn rewind(self) {
        self.is_outdated.set_value(true);
        self.is_playing.set(false);
    }

    pub fn clear(self) {
        self.frames.set(Vec::new());
    }

    /// A run has ended, perhaps without a frame.
    pub fn end(self) {
        if self.is_outdated.get_value() {
            self.clear();
        }
    }

    pub fn add(self, frame: Vec<Picture>, is_live: bool) {
        let (mut frames, mut bounds) = (self.frames.write(), self.bounds.write());
        if std::mem::take(&mut *self.is_outdated.write_value()) {
            frames.clear();
            bounds.clear();
            self.chosen.set(None);
        }
        if is_live {
            frames.clear();
            let forgotten = bounds.len().saturating_sub(LIVE_MEMORY);
            bounds.drain(..forgotten);
        }
        bounds.push_back(frame.iter().map(|picture| picture.bounds).collect());
        frames.push(frame.into_iter().map(Arc::new).collect());
    }

    fn count(self) -> usize {
        self.frames.read().len()
    }

    fn index(self) -> usize {
        self.chosen.get().unwrap_or(usize::MAX).min(self.count().saturating_sub(1))
    }

    /// `on_pointer` hears the first picture.
    pub fn gallery(self, on_pointer: Option<OnPointer>) -> AnyView {
        let count = Memo::new(move |_| self.frames.read().first().map_or(0, Vec::len));
        let picture = move |place: usize| {
            // A drawing may ask once more after its frames have gone.
            let first = untrack(|| self.frames.read()[0][place].clone());
            let shown = Signal::derive(move || {
                let picture =
                    self.frames.read().get(self.index()).and_then(|frame| frame.get(place).cloned());
                let bounds = self
                    .bounds
                    .read()
                    .iter()
                    .filter_map(|frame| frame.get(place).copied())
                    .reduce(Bounds::join);
                (picture.unwrap_or_else(|| first.clone()), bounds.unwrap_or_default())
            });
            let drawn = figure(shown, "", self.slice, on_pointer.filter(|_| place == 0));
            view! { <div class="single">{drawn}{self.slice.slider(shown)}</div> }
        };
        let pictures = move || (0..count.get()).map(|place| untrack(|| picture(place))).collect_view();
        view! { <div class="gallery" data-count=count>{pictures}</div> }.into_any()
    }

    /// Play and scrub, once there is more than one frame.
    pub fn transport(self) -> AnyView {
        let count = Memo::new(move |_| self.count());
        Effect::new(move || {
            let pause = (PLAYING_MS / count.get().max(1) as u64).clamp(FRAME_MS.0, FRAME_MS.1);
            let advance = move || self.chosen.set(Some(untrack(|| (self.index() + 1) % self.count().max(1))));
            let timer = self
                .is_playing
                .get()
                .then(|| set_interval_with_handle(advance, Duration::from_millis(pause)));
            if let Some(Ok(timer)) = timer {
                on_cleanup(move || timer.clear());
            }
        });
        let scrub = Callback::new(move |(frame, _)| {
            self.is_playing.set(false);
            self.chosen.set(Some(frame as usize));
        });
        let last = Signal::derive(move || count.get() as f64 - 1.0);
        let text = Signal::derive(move || format!("{} of {}", self.index() + 1, count.get()));
        view! {
            <div class="transport" hidden=move || count.get() < 2>
                {play_button(self.is_playing)}
                {slider("Frame".into(), (0.0, last, 1.0), Signal::derive(move || self.index() as f64), text, scrub)}
            </div>
        }
        .into_any()
    }
}

pub fn play_button(is_playing: RwSignal<bool>) -> AnyView {
    let face = move || match is_playing.get() {
        true => (icon("pause"), "Pause"),
        false => (icon("play"), "Play"),
    };
    view! { <button class="button steady" on:click=move |_| is_playing.set(!is_playing.get())>{face}</button> }.into_any()
}
