//! Shows a [`Report`].

mod budgets;
mod cases;
mod counters;
mod element_map;
mod problems;

use std::rc::Rc;

use leptos::prelude::*;
use warpschool_api::{Finding, Report, Verdict};

use crate::editor::Place;

/// Goes to the last write of a buffer's element, given its index.
pub type WriterFinder = Rc<dyn Fn(u64)>;

/// The ways from a report into a debugger. An application that has one gives this as context.
#[derive(Clone, Copy)]
pub struct Probes {
    pub show_me: fn(&Finding) -> AnyView,
    /// Of a case and a buffer.
    pub writer_finder: fn(&str, &str) -> Option<WriterFinder>,
}

/// How a report points into the user's code.
#[derive(Clone, Copy)]
pub struct Links {
    pub go_to: Callback<Place>,
    /// The user sees files by name. An exercise's one file has none.
    pub names_files: bool,
}

/// A verdict's tone, which is also its icon's name, and its word. `success` is the word for a clean run.
pub fn verdict_words(verdict: Verdict, success: &'static str) -> (&'static str, &'static str) {
    match verdict {
        Verdict::Passed => ("passed", success),
        Verdict::Failed | Verdict::CompileError => ("failed", "Failed"),
        Verdict::NotJudged => ("warning", "No result"),
    }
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
pub use self::problems::{advice, title as finding_title, view as problems};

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
