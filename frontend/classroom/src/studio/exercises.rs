//! The list of a course's own exercises, and the ways to start one.

use warpschool_classroom_api::{
    Assignable, ExerciseDraft, ExerciseOrigin, ExerciseTemplate, NewExercise, OwnExercise,
};

use super::standing;
use crate::shell::*;

pub fn page() -> AnyView {
    load(course_api("exercises"), |exercises: Vec<OwnExercise>, reload| {
        let own = exercises.clone();
        let buttons = vec![
            button("Import a zip").icon("upload").opens("Import an exercise", |_| import()),
            button("New exercise").icon("add").primary().opens("New exercise", move |_| start(own.clone())),
        ];
        let list = if exercises.is_empty() {
            empty(
                "No exercises of your own yet",
                "Choose New exercise to start from a template, or from a copy of any built-in exercise.",
            )
        } else {
            let headings = ["Exercise", "State", "Last changed", "Actions"];
            paged_table("Exercises", &headings, exercises, |it| it.title.clone(), move |it| row(it, reload))
        };
        crate::shell::page("Exercises", buttons, vec![list])
    })
}

fn row(exercise: &OwnExercise, reload: Reload) -> Vec<AnyView> {
    let (title, path) = (&exercise.title, format!("exercises/{}", exercise.id));
    let address = StoredValue::new(course_api(&path));
    let export = button("Export")
        .quiet()
        .named(&format!("Export {title}"))
        .downloads(&(address.get_value() + "/archive"));
    let question =
        format!("Delete “{title}”, with its draft and every version? It leaves the course's lessons too.");
    let delete =
        button("Delete").danger().named(&format!("Delete {title}")).confirms(&question, move || async move {
            api::delete::<()>(&address.get_value()).await?;
            reload.now();
            Ok(())
        });
    vec![
        link(title, &course_link(&path)),
        standing(exercise),
        time(exercise.changed_at),
        actions(vec![export, delete]),
    ]
}

fn open(draft: ExerciseDraft) {
    go(&course_link(&format!("exercises/{}", draft.exercise.id)));
}

/// The built-in exercises and the course's own, as options. `own_key` gives the value for one of its own.
pub(super) fn options(
    own: &[OwnExercise],
    own_key: fn(&str) -> String,
    all: &[Assignable],
) -> Vec<(String, String)> {
    let own = own.iter().map(|it| (own_key(&it.id), format!("This course: {}", it.title)));
    let built_in = all.iter().filter(|it| it.number.is_none());
    own.chain(built_in.map(|it| (it.key.clone(), format!("{}: {}", it.group, it.entry.title)))).collect()
}

fn start(own: Vec<OwnExercise>) -> AnyView {
    let fetch = || {
        let assignable = course_api("assignable");
        async move { futures::future::try_join(api::get("/api/exercise-templates"), api::get(&assignable)).await }
    };
    load_with(fetch, move |(templates, all): (Vec<ExerciseTemplate>, Vec<Assignable>), _| {
        start_form(templates, options(&own, |id| format!("{id}@draft"), &all))
    })
}

fn start_form(mut templates: Vec<ExerciseTemplate>, originals: Vec<(String, String)>) -> AnyView {
    let title = RwSignal::new(String::new());
    // No template's id is empty, so that stands for a copy.
    let template = RwSignal::new(templates.first().map(|first| first.id.clone()).unwrap_or_default());
    let original = RwSignal::new(originals.first().map(|first| first.0.clone()).unwrap_or_default());
    let summary = "Any built-in exercise, or one of this course's.".into();
    templates.push(ExerciseTemplate {
        id: String::new(),
        title: "A copy of another exercise".into(),
        summary,
    });
    let choice = move |ExerciseTemplate { id, title, summary }| {
        let is_chosen = *template.read_untracked() == id;
        view! {
            <label>
                <input type="radio" name="origin" checked=is_chosen on:change=move |_| template.set(id.clone()) />
                <strong>{title}</strong>" "<span>{prose(&summary)}</span>
            </label>
        }
    };
    let choices = templates.into_iter().map(choice).collect_view();
    let which = move || {
        template.read().is_empty().then(|| select("Exercise to copy", original, originals.clone()).view())
    };
    let fields = vec![
        text("Title", title).required().view(),
        view! { <fieldset class="choices"><legend>"Start from"</legend>{choices}</fieldset> }.into_any(),
        which.into_any(),
    ];
    form("Create", fields, move || async move {
        let origin = match template.get_untracked() {
            none if none.is_empty() => ExerciseOrigin::Fork(original.get_untracked()),
            id => ExerciseOrigin::Template(id),
        };
        open(
            api::post(&course_api("exercises"), &NewExercise { title: title.get_untracked(), origin })
                .await?,
        );
        Ok(())
    })
}

fn import() -> AnyView {
    let chosen = RwSignal::new(None::<ChosenFile>);
    let field = file("Zip of the exercise's folder", ".zip", chosen)
        .hint("It holds exercise.toml, README.md and the solutions.");
    form("Import", vec![field.required().view()], move || async move {
        let zip = chosen.get_untracked().ok_or("Choose a file.")?;
        open(api::upload(Method::POST, &course_api("exercise-imports"), &zip.bytes).await?);
        Ok(())
    })
}
