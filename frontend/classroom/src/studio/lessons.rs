//! The course's lessons: its first page.

use serde::de::IgnoredAny;
use warpschool_classroom_api::{CourseLesson, LessonChange, LessonExercise, LessonOrder, Role};
use warpschool_kit::storage::{self, Key, Progress};

use super::{entry_tags, practice_link};
use crate::shell::*;

pub fn page() -> AnyView {
    load(course_api("lessons"), |lessons: Vec<CourseLesson>, reload| {
        let may_edit = untrack(course).role == Role::Instructor && !untrack(course).is_archived;
        let mut buttons = vec![button("Built-in lessons").icon("book").leaves_for("/")];
        buttons.extend(
            may_edit
                .then(|| button("New lesson").icon("add").primary().leads_to(&course_link("lessons/new"))),
        );
        let order: Vec<_> = lessons.iter().map(|lesson| lesson.id.clone()).collect();
        let show = |(index, lesson): (usize, CourseLesson)| {
            let tools = if may_edit { tools(&lesson, &order, index, reload) } else { Vec::new() };
            lesson_card(lesson, tools)
        };
        let mut parts: Vec<_> = lessons.into_iter().enumerate().map(show).collect();
        if parts.is_empty() {
            let what_next = if may_edit {
                "A lesson is a text with exercises to practise: built-in ones, and those that you write under Exercises."
            } else {
                "Graded work is under Assignments. The built-in lessons are open to everyone."
            };
            parts.push(empty("This course has no lessons of its own yet", what_next));
        }
        crate::shell::page("Lessons", buttons, parts)
    })
}

fn lesson_card(lesson: CourseLesson, tools: Vec<AnyView>) -> AnyView {
    let mut parts = Vec::new();
    parts.extend((!lesson.is_shown).then(|| group("tags", vec![tag(Tone::Warning, "Hidden from students")])));
    parts.extend((!lesson.html.is_empty()).then(|| rich_text(lesson.html)));
    parts.push(view! { <ol class="lesson-exercises">{lesson.exercises.into_iter().map(exercise).collect_view()}</ol> }.into_any());
    card_with(&lesson.title, tools, parts)
}

fn exercise(LessonExercise { id, title, entry }: LessonExercise) -> AnyView {
    let Some(entry) = entry else {
        return view! { <li><strong>{title}</strong>{tag(Tone::Warning, "Not published, so students do not see it")}</li> }.into_any();
    };
    let is_done =
        storage::load(Key::Progress(&id)).is_some_and(|progress: Progress| !progress.passed.is_empty());
    let mut tags = entry_tags(&entry);
    tags.extend(is_done.then(|| tag(Tone::Passed, "Done")));
    view! { <li><a href=practice_link(&id) rel="external">{title}</a><span class="muted">{entry.idea}</span>{group("tags", tags)}</li> }
        .into_any()
}

fn tools(lesson: &CourseLesson, order: &[String], index: usize, reload: Reload) -> Vec<AnyView> {
    let (title, path) = (&lesson.title, format!("lessons/{}", lesson.id));
    let up = index.checked_sub(1).map(|above| {
        let mut lessons = order.to_vec();
        lessons.swap(above, index);
        let order = StoredValue::new(LessonOrder { lessons });
        button("Move up").quiet().named(&format!("Move up {title}")).runs(move || async move {
            api::put::<()>(&course_api("lesson-order"), &order.get_value()).await?;
            reload.now();
            Ok(())
        })
    });
    up.into_iter()
        .chain([button("Edit").icon("draft").named(&format!("Edit {title}")).leads_to(&course_link(&path))])
        .collect()
}

pub(super) fn as_change(lesson: CourseLesson) -> LessonChange {
    let CourseLesson { revision, title, markdown, is_shown, exercises, .. } = lesson;
    LessonChange {
        base: revision,
        title,
        markdown,
        is_shown,
        exercises: exercises.into_iter().map(|it| it.id).collect(),
    }
}

/// The short way from a published exercise to its students.
pub(super) fn adder(exercise: String) -> AnyView {
    let exercise = StoredValue::new(exercise);
    button("Add to a lesson").opens("Add to a lesson", move |close| {
        load(course_api("lessons"), move |lessons, _| add_form(exercise, lessons, close))
    })
}

fn add_form(exercise: StoredValue<String>, mut lessons: Vec<CourseLesson>, close: Callback<()>) -> AnyView {
    let holds = |lesson: &mut CourseLesson| lesson.exercises.iter().any(|it| it.id == *exercise.read_value());
    let holders: Vec<_> = lessons.extract_if(.., holds).map(|lesson| format!("“{}”", lesson.title)).collect();
    let label = |it: &CourseLesson| {
        format!("{}{}", it.title, if it.is_shown { "" } else { " (hidden from students)" })
    };
    let options =
        lessons.iter().map(|it| (it.id.clone(), label(it))).chain([(String::new(), "A new lesson".into())]);
    let options: Vec<_> = options.collect();
    let (chosen, title) = (RwSignal::new(options[0].0.clone()), RwSignal::new(String::new()));
    let new = move || {
        chosen
            .read()
            .is_empty()
            .then(|| text("Title", title).hint("Students see it at once.").required().view())
    };
    let mut fields = vec![select("Lesson", chosen, options).view(), new.into_any()];
    fields
        .extend((!holders.is_empty()).then(|| note(&format!("It is in {} already.", holders.join(" and ")))));
    let lessons = StoredValue::new(lessons);
    form("Add", fields, move || async move {
        let id = chosen.get_untracked();
        let old = lessons.get_value().into_iter().find(|lesson| lesson.id == id).map(as_change);
        let mut lesson = old.unwrap_or_else(|| LessonChange {
            title: title.get_untracked(),
            is_shown: true,
            ..Default::default()
        });
        lesson.exercises.push(exercise.get_value());
        store(Some(&*id).filter(|id| !id.is_empty()), &lesson).await?;
        announce(&format!("Added to “{}”.", lesson.title));
        close.run(());
        Ok(())
    })
}

/// With no id, it is a new lesson.
pub(super) async fn store(id: Option<&str>, lesson: &LessonChange) -> Result<IgnoredAny, ServerError> {
    match id {
        Some(id) => api::put(&course_api(&format!("lessons/{id}")), lesson).await,
        None => api::post(&course_api("lessons"), lesson).await,
    }
}
