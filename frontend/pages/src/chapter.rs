//! A lesson's own page: its text, its exercises, what tuning was worth on real hardware, and its reference.

use leptos::prelude::*;
use leptos_router::hooks::use_params_map;
use warpschool_api::{Catalogue, Chapter, LessonEntry, LessonSpeed, ReferenceFile, SpeedRow};

use crate::widgets::{grouped, icon, loaded, prose, rich_text, set_title};
use crate::{catalogue, server};

#[component]
pub fn ChapterPage() -> impl IntoView {
    let parameters = use_params_map();
    let content = LocalResource::new(move || {
        let id = parameters.read().get("id").unwrap_or_default();
        async move { futures::future::try_join(server::chapter(&id), server::catalogue()).await }
    });
    loaded(content, page)
}

pub fn address(lesson: &LessonEntry) -> String {
    format!("lessons/{}", lesson.id)
}

fn page((chapter, catalogue): (Chapter, Catalogue)) -> AnyView {
    let Chapter { entry, text_html, references, application, speed } = chapter;
    set_title(&entry.title);
    let index = catalogue.lessons.iter().position(|lesson| lesson.id == entry.id).unwrap_or(0);
    let neighbour = |step, class, word| {
        let lesson = catalogue.lessons.get(index.checked_add_signed(step)?)?;
        Some(view! { <a class=class href=address(lesson)><span>{word}</span>{lesson.title.clone()}</a> })
    };
    let application = application.map(|id| {
        view! { <a class="button large" href=format!("exercises/{id}?view=application")>{icon("play")}"Open the application"</a> }
    });
    view! {
        <article class="chapter">
            <header>
                <p class="crumbs"><a href="./">"Lessons"</a>{format!(" · {} of {}", index + 1, catalogue.lessons.len())}</p>
                <h1>{entry.title.clone()}</h1>
                <p class="summary">{prose(&entry.summary)}</p>
                <div class="actions">{catalogue::onwards(entry.exercises.iter(), catalogue::has_begun(&entry))}{application}</div>
            </header>
            {rich_text(text_html)}
            <section aria-label="Exercises">
                <h2>"Exercises"</h2>
                <div class="lesson-card">{catalogue::rows(&entry, &catalogue, |_| true)}</div>
            </section>
            {speed.map(measured)}
            {(!references.is_empty()).then(|| reference(references))}
            <nav class="neighbours" aria-label="Lessons">
                {neighbour(-1, "previous", "Previous lesson")}{neighbour(1, "next", "Next lesson")}
            </nav>
        </article>
    }
    .into_any()
}

fn measured(LessonSpeed { gpu, cpu, cpu_threads, rows }: LessonSpeed) -> AnyView {
    view! {
        <section aria-label="Measured speed">
            <h2>"Measured speed"</h2>
            <p class="muted">
                {format!("On {gpu} and {cpu}. The CPU runs the plain reference in double precision, not tuned code. ")}
                "The bars are on a logarithmic scale, and shorter is faster."
            </p>
            {rows.iter().map(|row| speed_table(row, cpu_threads)).collect_view()}
        </section>
    }
    .into_any()
}

fn speed_table(row: &SpeedRow, threads: u32) -> AnyView {
    let times = [
        ("CPU, one thread".into(), row.one_thread, "cpu"),
        (format!("CPU, {threads} threads"), row.all_threads, "cpu"),
        ("GPU, naive, with transfers".into(), row.naive_with_transfers, "naive"),
        ("GPU, naive, kernels alone".into(), row.naive, "naive"),
        ("GPU, tuned, with transfers".into(), row.tuned_with_transfers, "tuned"),
        ("GPU, tuned, kernels alone".into(), row.tuned, "tuned"),
    ];
    let all = || times.iter().map(|&(_, seconds, _)| seconds);
    // The scale starts somewhat below the shortest time, so that it has a bar too.
    let (floor, longest) = (all().fold(f64::MAX, f64::min) / 2.0, all().fold(0.0, f64::max));
    let line = |(name, seconds, class): &(String, f64, &'static str)| {
        let width = format!("width: {:.1}%", 100.0 * (seconds / floor).ln() / (longest / floor).ln());
        view! {
            <tr>
                <th scope="row">{name.clone()}</th>
                <td><span class=format!("bar {class}") style=width></span></td>
                <td>{duration(*seconds)}</td>
                <td>{figure(row.one_thread / seconds)}"×"</td>
            </tr>
        }
    };
    view! {
        <table class="speed">
            <caption>{row.name.clone()}</caption>
            <thead><tr><td></td><td></td><th scope="col">"Time"</th><th scope="col">"Speed-up"</th></tr></thead>
            <tbody>{times.iter().map(line).collect_view()}</tbody>
        </table>
        {row.note.as_deref().map(|note| view! { <p>{prose(note)}</p> })}
    }
    .into_any()
}

/// With about three digits.
fn figure(value: f64) -> String {
    match value {
        100.0.. => grouped(value.round() as u64),
        10.0.. => format!("{value:.1}"),
        _ => format!("{value:.2}"),
    }
}

fn duration(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{} s", figure(seconds)),
        1e-3.. => format!("{} ms", figure(seconds * 1e3)),
        _ => format!("{} µs", figure(seconds * 1e6)),
    }
}

fn reference(files: Vec<ReferenceFile>) -> AnyView {
    let file = |ReferenceFile { name, text }| {
        let line = |line: &str| view! { <span class:muted=line.trim_start().starts_with("//")>{line.to_owned()}</span> };
        view! {
            <details class="folded">
                <summary><code>{name.clone()}</code></summary>
                <pre class="output" tabindex="0" role="group" aria-label=name>{text.split_inclusive('\n').map(line).collect_view()}</pre>
            </details>
        }
    };
    view! {
        <section aria-label="The reference">
            <h2>"The reference"</h2>
            <p class="muted">"The sequential algorithm in Rust, in double precision. Your kernels are checked against it."</p>
            {files.into_iter().map(file).collect_view()}
        </section>
    }
    .into_any()
}
