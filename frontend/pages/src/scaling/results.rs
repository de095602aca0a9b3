//! A sweep's chart, its conclusions in words, and its figures as a table and a file.

use leptos::prelude::*;
use serde::Serialize;
use warpschool_api::duration_text;
use warpschool_timing::{BreakEven, Origin, Point, Sample, Series};

use super::State;
use crate::chart::{chart, json};
use crate::widgets::{grouped, icon, prose, save_text, table};

#[derive(Serialize)]
struct Drawing {
    label: String,
    values: Vec<f64>,
    series: [&'static str; 4],
    samples: Vec<Dot>,
    marks: Vec<Mark>,
}

#[derive(Serialize)]
struct Dot {
    value: f64,
    seconds: f64,
    series: &'static str,
    origin: Origin,
    device: String,
}

#[derive(Serialize)]
struct Mark {
    value: f64,
    seconds: f64,
    text: String,
}

fn figure(value: f64) -> String {
    if value.fract() == 0.0 { grouped(value as u64) } else { value.to_string() }
}

/// To two digits, since it is read between two points.
fn roughly(value: f64) -> String {
    figure(format!("{value:.1e}").parse().unwrap_or(value))
}

/// What the chart shows, in sentences and as marks on it.
fn conclusions(state: State, samples: &[Sample]) -> (Vec<String>, Vec<Mark>) {
    let (parameter, mut sentences, mut marks) = (state.sweep().parameter, Vec::new(), Vec::new());
    let basis = |line: &[&Sample]| {
        if line.iter().any(|sample| sample.origin == Origin::Measured) { "measured" } else { "modelled" }
    };
    if state.scaling.read().varies_blocks() {
        let line = Sample::best_known(samples, Series::Kernels);
        let by_time = |a: &&&Sample, b: &&&Sample| a.seconds.total_cmp(&b.seconds);
        if let Some((best, worst)) = line.iter().min_by(by_time).zip(line.iter().max_by(by_time)) {
            let (time, ratio) = (duration_text(best.seconds), worst.seconds / best.seconds);
            sentences.push(format!(
                "The kernels are fastest at `{parameter}` = {}, with {time} ({}). At {} they take {ratio:.1} times as long.",
                figure(best.value),
                basis(&line),
                figure(worst.value)
            ));
            marks.push(Mark { value: best.value, seconds: best.seconds, text: "Fastest".into() });
        }
        return (sentences, marks);
    }
    for (series, subject) in
        [(Series::Kernels, "Without transfers"), (Series::WithTransfers, "With transfers")]
    {
        let line = Sample::best_known(samples, series);
        let outcome = match BreakEven::of(&line, samples) {
            None => continue,
            Some(BreakEven::Always) => "is faster than the CPU throughout".into(),
            Some(BreakEven::Never) => "does not break even: the CPU is faster at the largest value".into(),
            Some(BreakEven::At { value, seconds }) => {
                marks.push(Mark { value, seconds, text: format!("Break-even {}", subject.to_lowercase()) });
                format!(
                    "breaks even at about `{parameter}` = {}, and is faster than the CPU beyond",
                    roughly(value)
                )
            }
        };
        sentences.push(format!("{subject}, the {} GPU {outcome}.", basis(&line)));
    }
    (sentences, marks)
}

fn drawing(state: State, samples: &[Sample]) -> Drawing {
    let sweep = state.sweep();
    let dot = |sample: &Sample| {
        let &Sample { value, seconds, origin, .. } = sample;
        Dot { value, seconds, series: sample.series.name(), origin, device: sample.device.clone() }
    };
    Drawing {
        label: sweep.label,
        values: sweep.values.iter().map(|value| value.0).collect(),
        series: Series::ALL.map(Series::name),
        samples: samples.iter().map(dot).collect(),
        marks: conclusions(state, samples).1,
    }
}

fn figures(state: State, samples: &[Sample]) -> AnyView {
    let row = |point: &Point| {
        let cell = |series: Series| {
            let there =
                samples.iter().filter(|sample| sample.series == series && sample.value == point.value);
            let time = |sample: &Sample| view! { <div>{duration_text(sample.seconds)}" "<small class="muted">{sample.origin.name()}</small></div> };
            there.map(time).collect_view().into_any()
        };
        [figure(point.value).into_any()].into_iter().chain(Series::ALL.map(cell)).collect()
    };
    let label = state.sweep().label;
    let headings: Vec<_> = [label.as_str()].into_iter().chain(Series::ALL.map(Series::name)).collect();
    table("Times", &headings, state.scaling.read().points.iter().map(row).collect())
}

/// Where each kind of line comes from.
fn sources(state: State, samples: &[Sample]) -> String {
    let device = |series, is_measured| {
        let mut all = samples.iter().filter(|sample| sample.series == series);
        all.find(|sample| (sample.origin == Origin::Measured) == is_measured).map(|sample| &sample.device)
    };
    let settings = Some(state.sweep().settings).filter(|settings| !settings.is_empty());
    let sentences = [
        settings.map(|settings| format!("Every point has {settings}.")),
        device(Series::OneThread, true)
            .map(|cpu| format!("The CPU runs the reference, in double precision, measured on {cpu}.")),
        device(Series::Kernels, false)
            .map(|gpu| format!("Dashed lines are modelled for {gpu}, from the simulator's counters.")),
        device(Series::Kernels, true).map(|gpu| format!("The GPU's solid lines are measured on {gpu}.")),
        samples
            .iter()
            .any(|sample| sample.origin == Origin::Extrapolated)
            .then(|| "Dotted lines are extrapolated from the last two points that ran.".into()),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

pub fn view(state: State, samples: Memo<Vec<Sample>>) -> AnyView {
    let sentences = move || {
        conclusions(state, &samples.read())
            .0
            .iter()
            .map(|sentence| view! { <li>{prose(sentence)}</li> })
            .collect_view()
    };
    view! {
        <ul class="conclusions" aria-label="Conclusions">{sentences}</ul>
        {chart("scaling", move || json(&drawing(state, &samples.read())), drop)}
        <p class="muted">{move || sources(state, &samples.read())}</p>
        <details class="folded"><summary>"The times as a table"</summary>{move || figures(state, &samples.read())}</details>
    }
    .into_any()
}

pub fn csv_button(state: State, samples: Memo<Vec<Sample>>) -> AnyView {
    let save = move |_| {
        let parameter = state.sweep().parameter;
        let name = format!("{}-{parameter}.csv", state.exercise.read_value().entry.id);
        save_text(&name, &Sample::csv(&samples.read(), &parameter));
    };
    view! { <button class="button" on:click=save>"Download CSV"</button> }.into_any()
}

/// The points at which the code is wrong, and what else the chart lacks.
pub fn notes(state: State) -> AnyView {
    let parameter = state.sweep().parameter;
    let problem = |point: &Point| {
        Some(format!("No time at `{parameter}` = {}. {}", figure(point.value), point.problem()?))
    };
    let mut notes: Vec<_> = state.scaling.read().points.iter().filter_map(problem).collect();
    notes.extend(state.notes.get());
    notes
        .iter()
        .map(|note| view! { <p class="note">{icon("info")}<span>{prose(note)}</span></p> })
        .collect_view()
        .into_any()
}
