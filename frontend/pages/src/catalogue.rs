//! The front page: every lesson, and how far the student has come.

use leptos::prelude::*;
use warpschool_api::{Catalogue, ExerciseEntry, ExerciseKind, Language, LessonEntry};

use crate::server;
use crate::storage::{self, Key, Progress};
use crate::widgets::{icon, loaded, prose, set_title};

#[component]
pub fn CataloguePage() -> impl IntoView {
    loaded(LocalResource::new(server::catalogue), page)
}

pub fn address(exercise: &ExerciseEntry) -> String {
    format!("exercises/{}", exercise.id)
}

pub fn progress(exercise: &str) -> Progress {
    storage::load(Key::Progress(exercise)).unwrap_or_default()
}

/// The exercise's difficulty and, where it is an unusual one, its kind.
pub fn tags(exercise: &ExerciseEntry) -> AnyView {
    let kind = match exercise.kind {
        ExerciseKind::Kernel => None,
        ExerciseKind::FindTheBug => Some("Find the bug"),
        ExerciseKind::Program => Some("Whole program"),
    };
    view! {
        {kind.map(|kind| view! { <span class="tag accent">{kind}</span> })}
        <span class="tag">{exercise.difficulty.to_string()}</span>
    }
    .into_any()
}

fn is_passed(exercise: &ExerciseEntry) -> bool {
    !progress(&exercise.id).passed.is_empty()
}

fn page(catalogue: Catalogue) -> AnyView {
    set_title("Lessons");
    let last: Option<String> = storage::load(Key::LastExercise);
    let from_last = catalogue.exercises().skip_while(|exercise| Some(&exercise.id) != last.as_ref());
    let next = from_last.chain(catalogue.exercises()).find(|exercise| !is_passed(exercise)).map(|exercise| {
        let verb = if last.is_some() { "Continue" } else { "Start" };
        view! { <a class="button primary large" href=address(exercise)>{format!("{verb}: {}", exercise.title)}{icon("next")}</a> }
    });
    view! {
        <div class="catalogue">
            <section class="hero">
                <h1>"Learn to program a GPU. No GPU needed."</h1>
                <p>
                    "Write real CUDA, OpenCL and WGSL. A simulator runs every thread, checks your answer, "
                    "and shows which line raced, which index strayed and what each load cost."
                </p>
                <div class="actions">{next}<a class="button large" href="playground">"Open the playground"</a></div>
                {server::is_absent().then(without_server)}
            </section>
            {catalogue.lessons.iter().map(lesson).collect_view()}
            <footer>"Your drafts and progress are kept in this browser."</footer>
        </div>
    }
    .into_any()
}

fn without_server() -> AnyView {
    view! {
        <aside class="banner" aria-label="This site has no server">
            "This copy of Warpschool has no server. Every lesson can be read, and WGSL runs in your browser. "
            "These need a server: running CUDA and OpenCL, whole programs with their timelines, and a server's GPU."
        </aside>
    }
    .into_any()
}

fn lesson(lesson: &LessonEntry) -> AnyView {
    let passed = lesson.exercises.iter().filter(|exercise| is_passed(exercise)).count();
    let all = lesson.exercises.len();
    view! {
        <section class="lesson-card">
            <header>
                <div><h2>{lesson.title.clone()}</h2><p>{prose(&lesson.summary)}</p></div>
                <label class="lesson-progress">
                    {format!("{passed} of {all} passed")}<progress max=all value=passed></progress>
                </label>
            </header>
            <ol>{lesson.exercises.iter().zip(1..).map(|(exercise, number)| row(exercise, number)).collect_view()}</ol>
        </section>
    }
    .into_any()
}

fn row(exercise: &ExerciseEntry, number: u32) -> AnyView {
    let passed = progress(&exercise.id).passed;
    let mark = if passed.is_empty() { number.into_any() } else { icon("check") };
    let language = |&language: &Language| {
        let (class, state) = if passed.contains(&language) {
            ("tag passed", Some(("check", "passed in ")))
        } else if storage::load::<String>(Key::Draft(&exercise.id, language)).is_some() {
            ("tag", Some(("draft", "draft in ")))
        } else {
            ("tag plain", None)
        };
        let state =
            state.map(|(picture, words)| view! { {icon(picture)}<span class="unseen">{words}</span> });
        view! { <span class=class>{state}{language.to_string()}</span> }
    };
    view! {
        <li>
            <a href=address(exercise)>
                <span class="number" class:passed=!passed.is_empty()>{mark}</span>
                <span class="name"><strong>{exercise.title.clone()}</strong><span>{prose(&exercise.idea)}</span></span>
                <span class="tags">{tags(exercise)}</span>
                <span class="tags">{exercise.languages.iter().map(language).collect_view()}</span>
            </a>
        </li>
    }
    .into_any()
}
