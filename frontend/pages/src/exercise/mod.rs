//! The page of one exercise: its lesson, an editor and the result.

mod application;
mod coursework;
mod draft;
pub mod judging;
mod lesson;
mod trail;

use std::sync::Arc;

use leptos::prelude::*;
use leptos_router::hooks::{use_params_map, use_query_map};
use warpschool_api::{ExerciseView, Language};

use self::application::Application;
pub use self::draft::Draft;
pub use self::judging::compile;
use self::lesson::Lesson;
use self::trail::Trail;
use crate::debugger::Debugger;
use crate::editor::Editor;
use crate::inspect::Bench;
use crate::pictures::CaseGallery;
use crate::runner::{Outcome, Runner};
use crate::split::{Layout, split};
use crate::storage::{self, Key};
use crate::tabs::{Tab, Tabs};
use crate::tools::{Subject, Tools};
use crate::underline::underline_problems;
use crate::widgets::{icon, language_switch, loaded, set_title};
use crate::{profile, report, scaling, timeline};

#[component]
pub fn ExercisePage() -> impl IntoView {
    let parameters = use_params_map();
    let id = Memo::new(move |_| parameters.read().get("id").unwrap_or_default());
    let query = use_query_map();
    let content = LocalResource::new(move || {
        let (id, course) = (id.get(), query.read_untracked().get("course"));
        async move { trail::load(&id, course).await }
    });
    loaded(content, page)
}

fn page((exercise, trail): (ExerciseView, Trail)) -> AnyView {
    set_title(&exercise.entry.title);
    storage::remember(Key::LastExercise, &exercise.entry.id);
    let exercise = Arc::new(exercise);
    let (language, switch) = language_switch(exercise.entry.languages.clone());
    let (runner, tabs) = (Runner::new(), Tabs::default());
    let is_borrowed = coursework::is_borrowed();
    let draft = Draft::new(exercise.clone(), language, runner, is_borrowed);
    let lesson = Lesson::new(exercise.clone(), trail, language);
    let editor = Editor::new(draft.document);
    underline_problems(editor, runner);
    let bench = Bench::new(Some(&exercise), language, editor, runner, tabs);

    let (has_pictures, application) =
        (exercise.has_pictures, Application::new(&exercise, draft, language, runner));
    if use_query_map().read_untracked().get_str("view") == Some("application") {
        tabs.open(Application::TAB);
    }
    let judge = judging::Judge::new(exercise.clone(), runner);
    Effect::new(move || {
        runner.clear();
        judge.warm_up(language.get());
    });
    let run = Callback::new(move |()| runner.start(judge.run(language.get_untracked(), draft.text())));
    let has_passed = Memo::new(move |_| runner.outcome.get().is_some_and(|outcome| outcome.report.passed()));
    Effect::new(move || _ = (has_passed.get() && !is_borrowed).then(|| lesson.record_pass()));

    let tools = Tools::new(Subject::Answer(draft), language, runner);
    let code = view! {
        <section class="pane" aria-label="Your code">
            {coursework::strip(draft, language, tabs)}
            <div class="toolbar">
                {(!is_borrowed).then(|| (switch, tools.view()))}
                <span class="spacer"></span>
                <button class="button quiet" title="Go back to the starter code" on:click=move |_| draft.reset()>
                    {icon("reset")} "Reset"
                </button>
                {runner.buttons(if is_borrowed { run } else { tools.recording(run) })}
            </div>
            {draft.banners()}
            {editor.view("Your code", Some(Callback::new(move |text| draft.edit(text))))}
        </section>
    };
    let links = report::Links { go_to: Callback::new(move |place| editor.go_to(&place)), names_files: false };
    let details = move |outcome: Arc<Outcome>| {
        let success = outcome.report.passed().then(|| untrack(|| lesson.success()));
        let is_wgsl = language.get_untracked() == Language::Wgsl;
        view! { {report::device(&outcome)} {judge.gallery.thumbnails(tabs)} {success} {report::details(&outcome.report, is_wgsl, links)} }
    };
    let views = vec![
        Tab::new(Tabs::RESULT, move || (move || runner.outcome.get().map(details)).into_any()),
        Debugger::tab(bench),
        profile::tab(bench, links),
        Tab::new(CaseGallery::TAB, move || judge.gallery.view()).offered_when(move || has_pictures),
        Tab::new(Application::TAB, move || application.map(|it| it.view(links)).into_any())
            .offered_when(move || application.is_some()),
        timeline::tab(runner, links).offered_when(move || judge.is_program),
        scaling::tab(exercise, language, draft.document, judge.capabilities),
    ];
    let result = report::pane(runner, "Passed", tabs.view(views));
    let work = split("editor", Layout::Stacked, 54.0, code.into_any(), result);
    split("lesson", Layout::SideBySide, 41.0, lesson.view(has_passed), work)
}
