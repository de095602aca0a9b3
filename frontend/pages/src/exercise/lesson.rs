//! What an exercise teaches: its statement, its hints, its explanation and the way onwards.

use std::sync::Arc;

use leptos::prelude::*;
use warpschool_api::{Catalogue, ExerciseEntry, ExerciseView, Language};

use super::trail::{Course, Trail};
use crate::catalogue::{self, progress};
use crate::storage::{self, Key, Progress};
use crate::widgets::{icon, rich_text};

#[derive(Clone, Copy)]
pub struct Lesson {
    exercise: StoredValue<Arc<ExerciseView>>,
    catalogue: StoredValue<Catalogue>,
    course: StoredValue<Option<Course>>,
    language: Memo<Language>,
    progress: RwSignal<Progress>,
}

impl Lesson {
    pub fn new(exercise: Arc<ExerciseView>, trail: Trail, language: Memo<Language>) -> Self {
        Self {
            progress: RwSignal::new(progress(&exercise.entry.id)),
            exercise: StoredValue::new(exercise),
            catalogue: StoredValue::new(trail.catalogue),
            course: StoredValue::new(trail.course),
            language,
        }
    }

    pub fn record_pass(self) {
        self.record(|progress| _ = progress.passed.insert(self.language.get_untracked()));
    }

    fn record(self, change: impl FnOnce(&mut Progress)) {
        let id = &self.exercise.get_value().entry.id;
        // Another tab may have passed in another language.
        let stored = progress(id);
        self.progress.update(|progress| {
            progress.passed.extend(stored.passed);
            change(progress);
            storage::remember(Key::Progress(id), progress);
        });
        wasm_bindgen_futures::spawn_local(warpschool_kit::work::exchange_progress());
    }

    /// While `has_passed`, the result shows the explanation.
    pub fn view(self, has_passed: Memo<bool>) -> AnyView {
        let exercise = self.exercise.get_value();
        let passed_in = move || {
            let tag = |language| view! { <span class="tag passed">{icon("check")}{format!("Done in {language}")}</span> };
            self.progress.get().passed.into_iter().map(tag).collect_view()
        };
        let earlier_explanation = move || {
            let html = self.exercise.read_value().explanation_html.clone()?;
            (!has_passed.get() && !self.progress.read().passed.is_empty()).then(|| {
                view! { <details class="explanation"><summary>"Why it works"</summary>{rich_text(html)}</details> }
            })
        };
        let neighbour = |step, class, word| {
            self.neighbour(step).map(|entry| {
                view! { <a class=class href=self.address(&entry)><span>{word}</span>{entry.title.clone()}</a> }
            })
        };
        view! {
            <article class="pane lesson" tabindex="0" aria-label="Lesson">
                <p class="crumbs">{self.position()}</p>
                <h1>{exercise.entry.title.clone()}</h1>
                <p class="tags">{catalogue::tags(&exercise.entry)}{passed_in}</p>
                {self.prerequisites()}
                {rich_text(exercise.statement_html.clone())}
                {(!exercise.hints_html.is_empty()).then(|| self.hints())}
                {earlier_explanation}
                <nav class="neighbours" aria-label="Exercises">
                    {neighbour(-1, "previous", "Previous")}{neighbour(1, "next", "Next")}
                </nav>
            </article>
        }
        .into_any()
    }

    /// What a pass earns: the explanation, and a link onwards.
    pub fn success(self) -> AnyView {
        let onwards = match self.neighbour(1) {
            Some(next) => {
                view! { <a class="button primary" href=self.address(&next)>{format!("Next exercise: {}", next.title)}{icon("next")}</a> }
                    .into_any()
            }
            None => match self.course.get_value() {
                Some(course) => course_link(&course, "button primary", "Back to the course"),
                None => view! { <a class="button primary" href="./">"See all lessons"</a> }.into_any(),
            },
        };
        let explanation = self.exercise.read_value().explanation_html.clone();
        let heading = if explanation.is_some() { "Why it works" } else { "Well done" };
        view! { <section class="success"><header><h2>{heading}</h2>{onwards}</header>{explanation.map(rich_text)}</section> }
            .into_any()
    }

    fn hints(self) -> AnyView {
        let all = self.exercise.read_value().hints_html.len();
        let open = Memo::new(move |_| self.progress.read().hints.min(all));
        let hint = move |index: usize| {
            let html = self.exercise.read_value().hints_html[index].clone();
            view! { <li><strong>{format!("Hint {} of {all}", index + 1)}</strong>{rich_text(html)}</li> }
        };
        let label = move || if open.get() == 0 { "Show a hint" } else { "Show the next hint" };
        view! {
            <section class="hints" aria-label="Hints">
                <ol aria-live="polite"><For each=move || 0..open.get() key=|&index| index children=hint /></ol>
                <button class="button" hidden=move || open.get() == all on:click=move |_| self.record(|progress| progress.hints += 1)>
                    {icon("hint")}{label}
                </button>
            </section>
        }
        .into_any()
    }

    /// The lesson, and this exercise's place in it.
    fn position(self) -> Option<AnyView> {
        let (entry, catalogue) = (&self.exercise.get_value().entry, self.catalogue.read_value());
        let found = catalogue.lessons.iter().find_map(|lesson| {
            let index = lesson.exercises.iter().position(|other| other.id == entry.id)?;
            Some((lesson, format!(" · {} of {}", index + 1, lesson.exercises.len())))
        });
        if let Some(course) = self.course.get_value() {
            let place = found.map(|(lesson, place)| format!(" · {}{place}", lesson.title));
            return Some((course_link(&course, "", &course.title), place).into_any());
        }
        let (lesson, place) = found?;
        Some(view! { <a href=crate::chapter::address(lesson)>{lesson.title.clone()}</a>{place} }.into_any())
    }

    /// Those that the student has yet to pass.
    fn prerequisites(self) -> Option<AnyView> {
        let exercise = self.exercise.get_value();
        let is_open = |other: &&ExerciseEntry| {
            exercise.entry.prerequisites.contains(&other.id) && progress(&other.id).passed.is_empty()
        };
        let link = |other: &ExerciseEntry| view! { <a href=self.address(other)>{other.title.clone()}</a> };
        let links: Vec<_> = self.catalogue.read_value().exercises().filter(is_open).map(link).collect();
        (!links.is_empty()).then(|| view! { <p class="prerequisites">"Builds on "{links}</p> }.into_any())
    }

    fn neighbour(self, step: isize) -> Option<ExerciseEntry> {
        let (exercise, catalogue) = (self.exercise.get_value(), self.catalogue.read_value());
        let index = catalogue.exercises().position(|other| other.id == exercise.entry.id)?;
        catalogue.exercises().nth(index.checked_add_signed(step)?).cloned()
    }

    /// Another exercise's address, in this page's language.
    fn address(self, other: &ExerciseEntry) -> Signal<String> {
        let address = catalogue::address(other);
        let course =
            self.course.get_value().map(|course| format!("&course={}", course.id)).unwrap_or_default();
        Signal::derive(move || format!("{address}?language={}{course}", self.language.get().id()))
    }
}

fn course_link(course: &Course, class: &'static str, text: &str) -> AnyView {
    view! { <a class=class href=course.address() rel="external">{text.to_owned()}</a> }.into_any()
}
