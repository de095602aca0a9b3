//! The pane that shows a run's report.

use leptos::html::Section;
use leptos::prelude::*;
use warpschool_api::DeviceKind;
pub use warpschool_kit::report::*;
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::runner::{Outcome, Runner};
use crate::widgets::{icon, prose};

/// The status line, and below it the tabs' view.
pub fn pane(runner: Runner, success: &'static str, body: AnyView) -> AnyView {
    let frame = NodeRef::<Section>::new();
    // On a narrow screen the result lies below the editor, perhaps out of sight.
    Effect::new(move || {
        let status = frame.get_untracked().and_then(|frame| frame.first_element_child());
        if let (Some(_), Some(status)) = (runner.outcome.get(), status) {
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            status.scroll_into_view_with_scroll_into_view_options(&options);
        }
    });
    let follow_up = move || {
        let activity = runner.activity.get().filter(|_| runner.outcome.read().is_some())?;
        Some(view! { <p class="note follow-up">{icon("busy")}{activity}</p> })
    };
    view! {
        <section class="pane" aria-label="Result" node_ref=frame>
            {runner.status(success)}
            {follow_up}
            {body}
        </section>
    }
    .into_any()
}

/// Which device ran the code.
pub fn device(outcome: &Outcome) -> Option<AnyView> {
    let device = outcome.report.device.as_ref()?;
    let article = if device.kind == DeviceKind::Simulator { "the " } else { "" };
    let time = outcome.report.time.as_ref().map(|time| format!(" Time: {time}."));
    let note = outcome.device_note.as_ref().map(|note| prose(&format!(" {note}")));
    let view = view! {
        <p class="note">{icon("device")}<span>"Ran on "{article}<strong>{device.to_string()}</strong>"."{time}{note}</span></p>
    };
    Some(view.into_any())
}
