//! What the pictures of a run and those of an application share. script/pictures draws them.

mod cases;

use std::sync::Arc;

use leptos::html::Dialog;
use leptos::prelude::*;
use serde::Serialize;
use warpschool_api::{Bounds, Picture, PictureKind};
use warpschool_kit::dialog::unless_reopened;

pub use self::cases::CaseGallery;
use crate::chart::{chart, json};
use crate::widgets::icon;

/// `Scene` in script/pictures/sheet.ts.
#[derive(Serialize)]
struct Scene<'a> {
    picture: &'a Picture,
    bounds: Bounds,
    slice: usize,
    is_bare: bool,
    takes_pointer: bool,
}

/// A picture, and the ends of its scales.
pub type Shown = Signal<(Arc<Picture>, Bounds)>;

/// Hears where the pointer is, from 0 to 1 along the columns and the rows, and whether it is pressed.
pub type OnPointer = Callback<(f64, f64, bool)>;

fn drawing(shown: Shown, slice: Slice, is_bare: bool, on_pointer: Option<OnPointer>) -> AnyView {
    let scene = move || {
        let (picture, bounds) = shown.get();
        let slice = slice.of(&picture);
        json(&Scene { picture: &picture, bounds, slice, is_bare, takes_pointer: on_pointer.is_some() })
    };
    let hear = move |message: String| {
        if let Some((listener, pointer)) = on_pointer.zip(serde_json::from_str(&message).ok()) {
            listener.run(pointer);
        }
    };
    view! { <div class="picture-frame">{chart("picture", scene, hear)}</div> }.into_any()
}

/// `role` tells it from others of the same title.
pub fn figure(shown: Shown, role: &'static str, slice: Slice, on_pointer: Option<OnPointer>) -> AnyView {
    let title = shown.read_untracked().0.title.clone();
    let role = (!role.is_empty()).then(|| format!(" · {role}"));
    let notes = Memo::new(move |_| shown.read().0.notes.join(" "));
    view! {
        <figure class="picture" aria-label=format!("{title}{}", role.as_deref().unwrap_or_default())>
            {drawing(shown, slice, false, on_pointer)}
            <p hidden=move || notes.read().is_empty()>{notes}</p>
            <figcaption>{title.clone()}<span>{role.clone()}</span></figcaption>
        </figure>
    }
    .into_any()
}

/// The slice of a volume that is shown: the middle one, until another is chosen.
#[derive(Clone, Copy, Default)]
pub struct Slice(RwSignal<Option<usize>>);

impl Slice {
    fn of(self, picture: &Picture) -> usize {
        let slices = picture.values.shape.first().copied().unwrap_or(1);
        self.0.get().unwrap_or(slices / 2).min(slices - 1)
    }

    pub fn slider(self, shown: Shown) -> Option<AnyView> {
        let picture = shown.read_untracked().0.clone();
        (picture.kind == PictureKind::Volume).then(|| {
            let slice = Signal::derive(move || self.of(&shown.read().0) as f64);
            let text =
                Signal::derive(move || (slice.get() as usize * shown.read().0.values.steps[0]).to_string());
            let last = Signal::derive(move || (shown.read().0.values.shape[0] - 1) as f64);
            let choose = Callback::new(move |(slice, _)| self.0.set(Some(slice as usize)));
            slider("Slice".into(), (0.0, last, 1.0), slice, text, choose)
        })
    }
}

/// `moved` hears the value, and whether the slider has been let go.
pub fn slider(
    label: String,
    (from, to, step): (f64, Signal<f64>, f64),
    value: Signal<f64>,
    text: Signal<String>,
    moved: Callback<(f64, bool)>,
) -> AnyView {
    let tell = move |event: leptos::ev::Event, is_final| {
        _ = event_target_value(&event).parse().map(|value| moved.run((value, is_final)));
    };
    // The browser holds a value to the maximum that it has at the time.
    let frame = NodeRef::<leptos::html::Input>::new();
    Effect::new(move || {
        if let Some(input) = frame.get() {
            input.set_max(&to.get().to_string());
            input.set_value(&value.get().to_string());
        }
    });
    view! {
        <div class="slider">
            <label>
                {label}
                <input
                    type="range"
                    node_ref=frame
                    min=from
                    step=step
                    aria-valuetext=text
                    on:input=move |event| tell(event, false)
                    on:change=move |event| tell(event, true)
                />
            </label>
            <span aria-hidden="true">{text}</span>
        </div>
    }
    .into_any()
}

/// Shows `content` in its place, or over the whole window.
pub fn stage(name: &'static str, is_large: RwSignal<bool>, content: Callback<(), AnyView>) -> AnyView {
    let dialog = NodeRef::<Dialog>::new();
    Effect::new(move || match (dialog.get(), is_large.get()) {
        (Some(dialog), true) if !dialog.open() => _ = dialog.show_modal(),
        (Some(dialog), false) => dialog.close(),
        _ => {}
    });
    let where_large =
        move |wanted: bool| move || (is_large.get() == wanted).then(|| untrack(|| content.run(())));
    view! {
        <div class="stage">
            <button class="button enlarge" on:click=move |_| is_large.set(true)>{icon("enlarge")}"Enlarge"</button>
            {where_large(false)}
            <dialog node_ref=dialog aria-label=name on:close=unless_reopened(move || is_large.set(false))>
                <button class="button enlarge" on:click=move |_| is_large.set(false)>{icon("shrink")}"Shrink"</button>
                {where_large(true)}
            </dialog>
        </div>
    }
    .into_any()
}
