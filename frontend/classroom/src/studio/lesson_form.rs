//! Writes one lesson. What is typed stays in the browser's storage until it is saved or discarded.

use warpschool_classroom_api::{Assignable, CourseLesson, LessonChange, OwnExercise};
use warpschool_kit::storage::{self, Key};
use warpschool_kit::widgets::unsaved_warning;

use super::lessons::{as_change, store};
use super::{exercises, storage_name, suggestions};
use crate::shell::*;

const NEW: &str = "new";

pub fn page(id: &str) -> AnyView {
    let fetch = || {
        let [lessons, own, all] = ["lessons", "exercises", "assignable"].map(course_api);
        async move { futures::future::try_join3(api::get(&lessons), api::get(&own), api::get(&all)).await }
    };
    let id = id.to_owned();
    load_with(
        fetch,
        move |(lessons, own, all): (Vec<CourseLesson>, Vec<OwnExercise>, Vec<Assignable>), reload| {
            let options = exercises::options(&own, str::to_owned, &all);
            match lessons.into_iter().find(|lesson| lesson.id == id) {
                Some(lesson) => lesson_page(Some(id.clone()), as_change(lesson), options, reload),
                None if id == NEW => lesson_page(None, LessonChange::default(), options, reload),
                None => not_found("The course has no such lesson."),
            }
        },
    )
}

fn lesson_page(
    id: Option<String>,
    stored: LessonChange,
    options: Vec<(String, String)>,
    reload: Reload,
) -> AnyView {
    let name = StoredValue::new(storage_name(&id.clone().unwrap_or_else(|| untrack(course).id)));
    let forget = move || storage::remember(Key::Unsaved(&name.read_value()), &());
    let kept: Option<LessonChange> = storage::load(Key::Unsaved(&name.read_value()));
    let warning = kept.as_ref().map(|kept| {
        let discard = button("Discard my edits").on(move || {
            forget();
            reload.now();
        });
        if kept.base == stored.base {
            return notice_with(Tone::Info, "These edits are not saved yet.", discard);
        }
        let message =
            "This lesson was changed elsewhere while you were editing it. Saving replaces that change.";
        let changes = suggestions::difference(&outline(&stored, &options), &outline(kept, &options));
        (notice_with(Tone::Failed, message, discard), changes).into_any()
    });
    let (base, first) = (stored.base, kept.unwrap_or_else(|| stored.clone()));
    let (title, markdown) = (RwSignal::new(first.title), RwSignal::new(first.markdown));
    let (is_shown, listed) = (RwSignal::new(first.is_shown), RwSignal::new(first.exercises));
    let typed = move || LessonChange {
        base,
        title: title.get(),
        markdown: markdown.get(),
        is_shown: is_shown.get(),
        exercises: listed.get(),
    };
    let not_kept = RwSignal::new(None);
    let keep = move |typed: &LessonChange, _: Option<&LessonChange>, _| {
        let unsaved = Some(typed).filter(|&typed| *typed != stored);
        not_kept.set(storage::save(Key::Unsaved(&name.read_value()), &unsaved).err());
    };
    Effect::watch(typed, keep, false);

    let (heading, id) = (if id.is_some() { "Edit the lesson" } else { "New lesson" }, StoredValue::new(id));
    let leave = move || {
        forget();
        go(&course_link(""));
    };
    let fields = vec![
        text("Title", title).required().view(),
        textarea("Text", markdown)
            .code()
            .hint("Markdown, with tables and $maths$. Students read it above the exercises.")
            .view(),
        exercise_list(listed, options),
        checkbox("Show this lesson to students", is_shown).view(),
    ];
    let form = form("Save", fields, move || async move {
        let saved = store(id.get_value().as_deref(), &untrack(typed)).await;
        if saved.as_ref().is_err_and(|error| error.code() == Some(ErrorCode::Conflict))
            && id.read_value().is_some()
        {
            reload.now();
        }
        saved?;
        leave();
        Ok(())
    });
    let delete = id.get_value().map(|id| {
        let address = StoredValue::new(course_api(&format!("lessons/{id}")));
        button("Delete the lesson").danger().confirms(
            "Delete this lesson? Its exercises stay.",
            move || async move {
                api::delete::<()>(&address.get_value()).await?;
                leave();
                Ok(())
            },
        )
    });
    let parts = vec![unsaved_warning(not_kept), warning.into_any(), group("card lesson-form", vec![form])];
    crate::shell::page(heading, delete.into_iter().collect(), parts)
}

fn label(id: &str, options: &[(String, String)]) -> String {
    options.iter().find(|(own, _)| own == id).map_or(id, |(_, label)| label).to_owned()
}

/// All of a lesson as lines, to be compared.
fn outline(lesson: &LessonChange, options: &[(String, String)]) -> String {
    let exercises: Vec<_> = lesson.exercises.iter().map(|id| label(id, options)).collect();
    let shown = if lesson.is_shown { "Shown to students" } else { "Hidden from students" };
    [&lesson.title, &lesson.markdown, &exercises.join("\n"), shown].join("\n")
}

fn exercise_list(listed: RwSignal<Vec<String>>, options: Vec<(String, String)>) -> AnyView {
    let chosen = RwSignal::new(options.first().map(|first| first.0.clone()).unwrap_or_default());
    let picker = select("Exercise to add", chosen, options.clone()).view();
    let add = button("Add").icon("add").on(move || {
        let id = chosen.get_untracked();
        if !listed.read_untracked().contains(&id) {
            listed.write().push(id);
        }
    });
    let item = move |id: String| {
        let (name, id) = (label(&id, &options), StoredValue::new(id));
        let up = button("Move up").quiet().named(&format!("Move up {name}")).on(move || {
            listed.update(|all| {
                let index = all.iter().position(|other| *other == *id.read_value()).unwrap_or_default();
                all.swap(index, index.saturating_sub(1));
            });
        });
        let remove = button("Remove").quiet().named(&format!("Remove {name}"));
        let remove = remove.on(move || listed.write().retain(|other| *other != *id.read_value()));
        view! { <li><strong>{name}</strong>{actions(vec![up, remove])}</li> }
    };
    view! {
        <ol class="lesson-exercises" aria-label="Exercises"><For each=move || listed.get() key=String::clone children=item /></ol>
        <div class="copy-field">{picker}{add}</div>
    }
    .into_any()
}
