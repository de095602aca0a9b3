//! The lanes, which script/charts/timeline.ts draws, and the facts of the chosen bar.

use std::collections::BTreeMap;

use js_sys::{Array, Float64Array, Reflect};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use warpschool_api::{TraceEvent, TraceKind};
use warpschool_timing::{Place, Shares, lanes};
use wasm_bindgen::JsValue;

use super::{Traced, note, time};
use crate::chart::{chart, json};
use crate::report::{Links, line_link};
use crate::widgets::{counted, grouped};

/// Of the threads, and again of the streams.
const MOST_LANES: usize = 48;

#[derive(Default, Serialize)]
struct Drawing {
    lanes: Vec<Columns>,
    labels: Vec<Label>,
    threads: usize,
}

#[derive(Default, Serialize)]
struct Columns {
    owner: String,
    name: String,
    /// One for each of [`COLUMNS`].
    #[serde(skip)]
    numbers: [Vec<f64>; 5],
}

const COLUMNS: [&str; 5] = ["start", "end", "label", "event", "call"];

impl Columns {
    fn push(&mut self, bar: &[f64]) {
        self.numbers.iter_mut().zip(bar).for_each(|(column, &number)| column.push(number));
    }
}

impl Drawing {
    /// The numbers go as typed arrays, since there may be a million.
    fn to_js(&self) -> Result<JsValue, JsValue> {
        let drawing = json(self);
        for (object, lane) in Array::from(&Reflect::get(&drawing, &"lanes".into())?).iter().zip(&self.lanes) {
            for (name, numbers) in COLUMNS.into_iter().zip(&lane.numbers) {
                Reflect::set(&object, &name.into(), &Float64Array::from(&numbers[..]))?;
            }
        }
        Ok(drawing)
    }
}

#[derive(Serialize)]
struct Label {
    text: String,
    look: &'static str,
}

/// What the drawing tells of the chosen bar.
#[derive(Clone, Deserialize)]
struct Choice {
    event: Option<usize>,
    look: String,
    start: u64,
    end: u64,
}

pub fn look(kind: TraceKind) -> &'static str {
    match kind {
        TraceKind::Kernel | TraceKind::CpuWork => "kernel",
        TraceKind::Upload => "upload",
        TraceKind::Download => "download",
        TraceKind::Wait => "wait",
        TraceKind::Copy | TraceKind::Memset | TraceKind::Event | TraceKind::HostFunction => "other",
    }
}

/// Also gives the number of lanes that are left out.
fn drawing(trace: &[TraceEvent], shares: &Shares) -> (Drawing, usize) {
    let all = lanes(trace);
    let (threads, streams) = all.split_at(all.partition_point(|lane| matches!(lane.place, Place::Thread(_))));
    let mut drawing = Drawing { threads: threads.len().min(MOST_LANES), ..Drawing::default() };
    let mut known = BTreeMap::new();
    for lane in threads.iter().take(MOST_LANES).chain(streams.iter().take(MOST_LANES)) {
        let mut columns =
            Columns { owner: lane.place.owner(), name: lane.place.to_string(), ..Columns::default() };
        let is_host = matches!(lane.place, Place::Thread(_));
        for bar in &lane.bars {
            let event = &trace[bar.event];
            let label = known.entry((is_host, event.kind as u8, &event.name)).or_insert_with(|| {
                let look = if is_host && event.stream.is_some() { "call" } else { look(event.kind) };
                drawing.labels.push(Label { text: title(event, look), look });
                drawing.labels.len() - 1
            });
            columns.push(&[
                bar.start_ns as f64,
                bar.end_ns as f64,
                *label as f64,
                bar.event as f64,
                bar.call as f64,
            ]);
        }
        drawing.lanes.push(columns);
    }
    let left_out = all.len() - drawing.lanes.len();
    if !shares.overlaps.is_empty() {
        let mut columns =
            Columns { owner: "All devices".into(), name: "Overlap".into(), ..Columns::default() };
        for stretch in &shares.overlaps {
            columns.push(&[stretch.start as f64, stretch.end as f64, drawing.labels.len() as f64]);
        }
        drawing.labels.push(Label { text: "Overlap".into(), look: "overlap" });
        drawing.lanes.push(columns);
    }
    (drawing, left_out)
}

fn title(event: &TraceEvent, look: &str) -> String {
    match look {
        "call" => event.call().into(),
        "wait" => format!("Wait in {}", event.name),
        _ => event.title().into(),
    }
}

pub fn view(traced: Traced, shares: &Shares, links: Links) -> AnyView {
    let (drawing, left_out) = drawing(&traced.program().trace, shares);
    let left_out = (left_out > 0).then(|| {
        note(format!(
            "The drawing leaves out {}. The export has them.",
            counted(left_out as u64, "more lane")
        ))
    });
    let looks = [
        ("kernel", "Kernel"),
        ("upload", "Upload"),
        ("download", "Download"),
        ("other", "Other work"),
        ("call", "Host call"),
        ("wait", "Host waits"),
    ];
    let key = looks.iter().filter(|(look, _)| drawing.labels.iter().any(|label| label.look == *look));
    let key = key.map(|&(look, name)| view! { <li class=format!("look-{look}")>{name}</li> }).collect_view();
    let button = |name: &'static str, key: &'static str| {
        view! { <button class="button quiet" title=format!("Key: {key}") data-key=key>{name}</button> }
    };
    let chosen = RwSignal::new(None::<Choice>);
    let facts = move || chosen.get().map_or_else(help, |choice| facts(&traced, &choice, links));
    view! {
        <section aria-label="Lanes">
            <div class="timeline-head">
                <ul class="key" aria-label="Key">{key}</ul>
                <div>{button("Zoom in", "+")}{button("Zoom out", "-")}{button("Show all", "0")}</div>
            </div>
            {chart("timeline", move || drawing.to_js().unwrap_or_default(), move |choice| chosen.set(serde_json::from_str(&choice).ok()))}
            {left_out}
            <div class="chosen" role="group" aria-label="Chosen bar" aria-live="polite">{facts}</div>
        </section>
    }
    .into_any()
}

fn help() -> AnyView {
    let text = "Click a bar for its times and its line. Drag to move, and then turn the wheel to zoom. Keys: arrows go \
        from bar to bar, + and − zoom, Enter zooms to the bar, T goes between a call and its work.";
    view! { <p class="muted">{text}</p> }.into_any()
}

fn facts(traced: &Traced, choice: &Choice, links: Links) -> AnyView {
    let event = choice.event.and_then(|index| traced.program().trace.get(index));
    let mut facts = vec![("Starts at", time(choice.start)), ("Takes", time(choice.end - choice.start))];
    let heading = match event {
        None => "Two or more pieces of work run at once".into(),
        Some(event) if choice.look == "call" || event.stream.is_none() => {
            format!("{} on thread {}", title(event, &choice.look), event.thread)
        }
        Some(event) => {
            facts.push(("Waited to start", time(event.start_ns.saturating_sub(event.returned_ns))));
            if event.bytes > 0 {
                let rate = event.bytes as f64 / (choice.end - choice.start).max(1) as f64;
                facts.push(("Moves", format!("{} at {rate:.1} GB/s", counted(event.bytes, "byte"))));
            }
            let place = Place::of(event);
            format!(
                "{} in {} of {}",
                event.title(),
                place.to_string().to_lowercase(),
                place.owner().to_lowercase()
            )
        }
    };
    if let Some(launch) = event.and_then(|event| traced.report().launches.get(event.launch? as usize)) {
        let count = |shape: [u32; 3]| grouped(shape.into_iter().map(u64::from).fold(1, u64::saturating_mul));
        facts.push(("Blocks × threads", format!("{} × {}", count(launch.grid), count(launch.block))));
    }
    let line = event.and_then(|event| Some(line_link(event.file.as_deref(), event.line?, links)));
    let facts = facts
        .into_iter()
        .map(|(name, value)| view! { <div><dt>{name}</dt><dd>{value}</dd></div> })
        .collect_view();
    view! { <p><strong>{heading}</strong>" "{line}</p><dl class="facts">{facts}</dl> }.into_any()
}
