//! The front page: every lesson, and how far the student has come.

use leptos::prelude::*;
use warpschool_api::{Catalogue, ExerciseEntry, ExerciseKind, Language, LessonEntry};

use warpschool_kit::work;

use crate::storage::{self, Key, Progress};
use crate::widgets::{counted, icon, loaded, prose, set_title};
use crate::{chapter, server};

#[component]
pub fn CataloguePage() -> impl IntoView {
    let with_progress =
        || async { futures::future::join(server::catalogue(), work::exchange_progress()).await.0 };
    loaded(LocalResource::new(with_progress), page)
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

pub fn has_begun(lesson: &LessonEntry) -> bool {
    lesson.exercises.iter().any(is_passed)
}

/// A link to the first of these that has not been passed.
pub fn onwards<'a>(
    mut exercises: impl Iterator<Item = &'a ExerciseEntry>,
    has_begun: bool,
) -> Option<AnyView> {
    let next = exercises.find(|exercise| !is_passed(exercise))?;
    let text = format!("{}: {}", if has_begun { "Continue" } else { "Start" }, next.title);
    Some(view! { <a class="button primary large" href=address(next)>{text}{icon("next")}</a> }.into_any())
}

fn page(catalogue: Catalogue) -> AnyView {
    set_title("Lessons");
    let last: Option<String> = storage::load(Key::LastExercise);
    let from_last = catalogue.exercises().skip_while(|exercise| Some(&exercise.id) != last.as_ref());
    let next = from_last.chain(catalogue.exercises()).find(|exercise| !is_passed(exercise));
    let (current, next) =
        (next.map(|exercise| exercise.lesson.clone()), onwards(next.into_iter(), last.is_some()));
    let (lessons, exercises) = (catalogue.lessons.len() as u64, catalogue.exercises().count() as u64);
    let query = RwSignal::new(String::new());
    let cards = move || {
        let query = query.read().to_lowercase();
        let card = |(each, number): (&LessonEntry, u32)| {
            lesson(each, number, &catalogue, query.trim(), Some(&each.id) == current.as_ref())
        };
        let cards: Vec<_> = catalogue.lessons.iter().zip(1..).filter_map(card).collect();
        if cards.is_empty() {
            view! { <p class="muted">"No exercise has those words."</p> }.into_any()
        } else {
            cards.into_any()
        }
    };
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
            <search>
                <p class="muted">{format!("{}, {}", counted(lessons, "lesson"), counted(exercises, "exercise"))}</p>
                <input
                    type="search"
                    aria-label="Find an exercise"
                    placeholder="Find an idea, such as atomics"
                    on:input=move |event| query.set(event_target_value(&event))
                />
            </search>
            {cards}
            <footer>"Your drafts and progress are kept in this browser."</footer>
        </div>
    }
    .into_any()
}

fn without_server() -> AnyView {
    view! {
        <aside class="banner" aria-label="This site has no server">
            "This copy of Warpschool has no server. Every lesson can be read, and WGSL runs in your browser. "
            "These need a server: running CUDA and OpenCL, whole programs with their timelines, and the scaling chart's times from a server's CPU or GPU."
        </aside>
    }
    .into_any()
}

/// Nothing, where no exercise has all the words of the query.
fn lesson(
    lesson: &LessonEntry,
    number: u32,
    catalogue: &Catalogue,
    query: &str,
    is_current: bool,
) -> Option<AnyView> {
    let is_wanted = |exercise: &ExerciseEntry| {
        let ExerciseEntry { id, title, idea, difficulty, .. } = exercise;
        let text = format!("{} {id} {title} {idea} {difficulty}", lesson.title).to_lowercase();
        query.split_whitespace().all(|word| text.contains(word))
    };
    lesson.exercises.iter().find(|exercise| is_wanted(exercise))?;
    let passed = lesson.exercises.iter().filter(|exercise| is_passed(exercise)).count();
    let all = lesson.exercises.len();
    let view = view! {
        <section class="lesson-card">
            <header>
                <span class="lesson-number" aria-hidden="true">{number}</span>
                <div><h2><a href=chapter::address(lesson)>{lesson.title.clone()}</a></h2><p>{prose(&lesson.summary)}</p></div>
                <label class="lesson-progress">
                    {format!("{passed} of {all} passed")}<progress max=all value=passed></progress>
                </label>
            </header>
            <details open=is_current || !query.is_empty()>
                <summary class="row">{outline(lesson, catalogue)}</summary>
                {rows(lesson, catalogue, is_wanted)}
            </details>
        </section>
    };
    Some(view.into_any())
}

/// Such as "4 exercises · Easy to Hard · After Foundations".
fn outline(lesson: &LessonEntry, catalogue: &Catalogue) -> String {
    let mut parts = vec![counted(lesson.exercises.len() as u64, "exercise")];
    let difficulties = || lesson.exercises.iter().map(|exercise| exercise.difficulty);
    parts.extend(difficulties().min().zip(difficulties().max()).map(|(easiest, hardest)| {
        match easiest == hardest {
            true => easiest.to_string(),
            false => format!("{easiest} to {hardest}"),
        }
    }));
    let is_needed =
        |earlier: &ExerciseEntry| lesson.exercises.iter().any(|own| own.prerequisites.contains(&earlier.id));
    let earlier = catalogue
        .lessons
        .iter()
        .filter(|other| other.id != lesson.id && other.exercises.iter().any(is_needed));
    let earlier: Vec<_> = earlier.map(|other| other.title.as_str()).collect();
    parts.extend((!earlier.is_empty()).then(|| format!("After {}", earlier.join(", "))));
    parts.join(" · ")
}

pub fn rows(
    lesson: &LessonEntry,
    catalogue: &Catalogue,
    is_wanted: impl Fn(&ExerciseEntry) -> bool,
) -> AnyView {
    let wanted = lesson.exercises.iter().zip(1..).filter(|(exercise, _)| is_wanted(exercise));
    view! { <ol>{wanted.map(|(exercise, number)| row(exercise, number, catalogue)).collect_view()}</ol> }
        .into_any()
}

fn row(exercise: &ExerciseEntry, number: u32, catalogue: &Catalogue) -> AnyView {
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
    let earlier = catalogue.exercises().filter(|other| exercise.prerequisites.contains(&other.id));
    let earlier: Vec<_> = earlier.map(|other| other.title.as_str()).collect();
    let earlier = (!earlier.is_empty())
        .then(|| view! { <small>{format!("Builds on: {}", earlier.join(" · "))}</small> });
    view! {
        <li>
            <a href=address(exercise)>
                <span class="number" class:passed=!passed.is_empty()>{mark}</span>
                <span class="name"><strong>{exercise.title.clone()}</strong><span>{prose(&exercise.idea)}</span>{earlier}</span>
                <span class="tags">{tags(exercise)}</span>
                <span class="tags">{exercise.languages.iter().map(language).collect_view()}</span>
            </a>
        </li>
    }
    .into_any()
}
