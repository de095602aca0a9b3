//! Two panes with a divider that the pointer or the arrow keys move.

use leptos::html::Div;
use leptos::prelude::*;
use web_sys::{Element, KeyboardEvent, PointerEvent};

use crate::storage::{self, Key};

/// The first pane's least and greatest share, and one key press's step, in per cent.
const LEAST: f64 = 15.0;
const GREATEST: f64 = 85.0;
const STEP: f64 = 3.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    SideBySide,
    Stacked,
}

/// `name` is the first pane's. `usual` is its share in per cent, until the user moves the divider.
pub fn split(name: &'static str, layout: Layout, usual: f64, first: AnyView, second: AnyView) -> AnyView {
    let share = RwSignal::new(storage::load(Key::Split(name)).unwrap_or(usual).clamp(LEAST, GREATEST));
    let resize = move |wanted: f64| {
        share.set(wanted.clamp(LEAST, GREATEST));
        storage::remember(Key::Split(name), &share.get_untracked());
    };
    let frame = NodeRef::<Div>::new();
    let grab = |event: PointerEvent| {
        event.prevent_default();
        _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
    };
    let drag = move |event: PointerEvent| {
        let is_held = event_target::<Element>(&event).has_pointer_capture(event.pointer_id());
        let Some(frame) = frame.get_untracked().filter(|_| is_held) else { return };
        let bounds = frame.get_bounding_client_rect();
        resize(match layout {
            Layout::SideBySide => 100.0 * (f64::from(event.client_x()) - bounds.left()) / bounds.width(),
            Layout::Stacked => 100.0 * (f64::from(event.client_y()) - bounds.top()) / bounds.height(),
        });
    };
    let press = move |event: KeyboardEvent| {
        resize(match event.key().as_str() {
            "ArrowLeft" | "ArrowUp" => share.get_untracked() - STEP,
            "ArrowRight" | "ArrowDown" => share.get_untracked() + STEP,
            "Home" => LEAST,
            "End" => GREATEST,
            _ => return,
        });
        event.prevent_default();
    };
    let (class, orientation) = match layout {
        Layout::SideBySide => ("split side-by-side", "vertical"),
        Layout::Stacked => ("split stacked", "horizontal"),
    };
    view! {
        <div class=class node_ref=frame style=move || format!("--share: {}%", share.get())>
            {first}
            <div
                class="divider"
                role="separator"
                tabindex="0"
                aria-label=format!("Size of the {name} pane")
                aria-orientation=orientation
                aria-valuenow=move || share.get().round()
                on:pointerdown=grab
                on:pointermove=drag
                on:keydown=press
                on:dblclick=move |_| resize(usual)
            ></div>
            {second}
        </div>
    }
    .into_any()
}
