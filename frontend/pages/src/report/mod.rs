//! Shows a [`Report`].

mod budgets;
mod cases;
mod counters;
mod element_map;
mod problems;

use leptos::html::Section;
use leptos::prelude::*;
use warpschool_api::{DeviceKind, Report};
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::editor::Place;
use crate::runner::{Outcome, Runner};
use crate::widgets::{icon, prose};

/// How a report points into the user's code.
#[derive(Clone, Copy)]
pub struct Links {
    pub go_to: Callback<Place>,
    /// The user sees files by name. An exercise's one file has none.
    pub names_files: bool,
}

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

/// An exercise's result, the most urgent first.
pub fn details(report: &Report, is_wgsl: bool, links: Links) -> AnyView {
    let printed = (!report.printed.is_empty())
        .then(|| section("Output", view! { <pre class="output">{report.printed.clone()}</pre> }.into_any()));
    let budgets = budgets::view(&report.budgets, links);
    let cases = cases::view(report);
    let is_over_budget = report.budgets.iter().any(|budget| !budget.met);
    let (first, second) = if is_over_budget { (budgets, cases) } else { (cases, budgets) };
    view! { {problems(report, links)} {first} {second} {printed} {counters(report, is_wgsl, links)} }
        .into_any()
}

pub use self::budgets::limit;
pub use self::counters::{COLUMNS, how_counted, view as counters};
pub use self::problems::{advice, view as problems};

pub fn section(title: &'static str, body: AnyView) -> AnyView {
    view! { <section aria-label=title><h2>{title}</h2>{body}</section> }.into_any()
}

/// A button that takes the editor to a place.
fn link_to(place: Place, label: String, links: Links) -> AnyView {
    view! { <button class="link" on:click=move |_| links.go_to.run(place.clone())>{label}</button> }
        .into_any()
}

pub fn line_link(file: Option<&str>, line: u32, links: Links) -> AnyView {
    let label = file
        .filter(|_| links.names_files)
        .map_or_else(|| format!("Line {line}"), |file| format!("{file}:{line}"));
    link_to(Place { file: file.map(str::to_owned), line, column: 1 }, label, links)
}

/// A figure with no more than two decimals.
pub fn rounded(value: f64) -> String {
    if value.fract() == 0.0 && value >= 0.0 {
        crate::widgets::grouped(value as u64)
    } else {
        format!("{}", (value * 100.0).round() / 100.0)
    }
}
