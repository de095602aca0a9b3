//! The moment in words: the finding that led here, who wrote an element and from what, and what the line touches.

use leptos::prelude::*;
use warpschool_api::{Deed, Finding, FindingKind, Move, Provenance, Scene, Touch};
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use super::Debugger;
use crate::report::{advice, section};
use crate::widgets::{counted, grouped, icon, prose};

const PROVENANCE: &str = "who-wrote-it";

pub fn note(text: &str) -> AnyView {
    view! { <p class="note">{icon("info")}<span>{prose(text)}</span></p> }.into_any()
}

/// The element that was chosen may lie far below the answer.
fn reveal_provenance() {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    if let Some(card) = document().get_element_by_id(PROVENANCE) {
        card.scroll_into_view_with_scroll_into_view_options(&options);
    }
}

pub fn view(debugger: Debugger, scene: &Scene) -> AnyView {
    if scene.provenance.is_some() {
        request_animation_frame(reveal_provenance);
    }
    let window = scene.window.map(|[first, last]| {
        let [first, last, all] = [first, last, scene.duration].map(|time| grouped(time.into()));
        format!("This run is long, so only part is recorded: moments {first} to {last} of {all}. Moving past either end records more.")
    });
    let touches = match scene.touches.is_empty() {
        true => view! { <p class="muted">"No buffer or shared array is touched."</p> }.into_any(),
        false => list(debugger, &scene.touches, false),
    };
    view! {
        {window.as_deref().map(note)}
        {debugger.finding.get().map(|each| finding(debugger, each))}
        {scene.provenance.as_ref().map(|each| provenance(debugger, each))}
        <div class="on-line">{section("On this line", touches)}</div>
    }
    .into_any()
}

fn finding(debugger: Debugger, finding: Finding) -> AnyView {
    let labels = match (finding.kind, finding.other_line) {
        (_, None) => ["The fault", ""],
        (FindingKind::Race, _) => ["This access", "The other access"],
        _ => ["This barrier", "The other barrier"],
    };
    let button = |label: &str, line: Option<u32>, to_other| {
        let to = Move::Finding { finding: finding.clone(), to_other };
        Some(
            view! { <button class="button" on:click=move |_| debugger.go(to.clone())>{format!("{label}, line {}", line?)}</button> },
        )
    };
    let tone = if finding.is_error() { "failed" } else { "warning" };
    view! {
        <section class="debug-card" aria-label="Finding" data-tone=tone>
            <p>{prose(&finding.message)}</p>
            {finding.advice.as_deref().map(advice)}
            <div class="actions">
                {button(labels[0], finding.line, false)}
                {button(labels[1], finding.other_line, true)}
                <button class="button quiet" on:click=move |_| debugger.finding.set(None)>"Hide"</button>
            </div>
        </section>
    }
    .into_any()
}

fn provenance(
    debugger: Debugger,
    Provenance { write, author, sources, source_count, is_partial }: &Provenance,
) -> AnyView {
    let verb = if write.deed == Deed::Update { "updated atomically to" } else { "set to" };
    let line = write.line.map(|line| format!(" on line {line}")).unwrap_or_default();
    let mut text = format!("`{}` is {verb} `{}`{line} by {author}. ", write.element, write.value);
    text += &match *source_count {
        0 => "No buffer or shared array goes into the value.".to_owned(),
        count if count as usize > sources.len() => {
            format!(
                "The value comes from {}, of which these are the last {}.",
                counted(count.into(), "read"),
                sources.len()
            )
        }
        count => format!("The value comes from {}.", counted(count.into(), "read")),
    };
    if *is_partial {
        text += " There may be more before the recorded part.";
    }
    view! {
        <section class="debug-card accent" id=PROVENANCE aria-label="Who wrote it">
            <p>{prose(&text)}</p>
            {(!sources.is_empty()).then(|| list(debugger, sources, true))}
        </section>
    }
    .into_any()
}

fn list(debugger: Debugger, touches: &[Touch], tells_lines: bool) -> AnyView {
    let item = |touch: &Touch| {
        let verb = match touch.deed {
            Deed::Read => "reads",
            Deed::Write => "writes",
            Deed::Update => "updates",
            Deed::Exchange => "takes a value from other lanes",
        };
        let line = touch.line.filter(|_| tells_lines).map(|line| format!("line {line} ")).unwrap_or_default();
        let what = (touch.deed != Deed::Exchange)
            .then(|| view! { <code>{format!("{} = {}", touch.element, touch.value)}</code> });
        let writer = touch.writer.map(|writer| {
            let go = move |_| debugger.go_from(move |spot| *spot = writer, Move::Write);
            view! { <button class="link" aria-label=format!("Who wrote it? {}", touch.element) on:click=go>"Who wrote it?"</button> }
        });
        view! { <li><span class="muted">{format!("{line}{verb} ")}</span>{what}" "{writer}</li> }
    };
    view! { <ul class="touches">{touches.iter().map(item).collect_view()}</ul> }.into_any()
}
