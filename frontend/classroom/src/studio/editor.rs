//! The page of one exercise: its files, the editor, and beside it the preview and the checks.

use leptos::ev;
use warpschool_classroom_api::{ExerciseDraft, FileProblem};
use warpschool_kit::editor::{Document, Editor, Mark, Place};
use warpschool_kit::split::{Layout, split};
use warpschool_kit::tabs::{Tab, Tabs};
use warpschool_kit::widgets::unsaved_warning;
use wasm_bindgen::prelude::wasm_bindgen;

use super::checks::Checks;
use super::desk::Desk;
use super::purposes::{self, STATEMENT};
use super::{file_list, file_tools, practice_link, preview, standing, suggestions, versions};
use crate::shell::*;

#[wasm_bindgen(raw_module = "warpschool-host")]
extern "C" {
    #[wasm_bindgen(js_name = loadAuthoringHelp)]
    fn load_authoring_help();
}

pub fn page(id: &str) -> AnyView {
    load_authoring_help();
    load(course_api(&format!("exercises/{id}")), |draft: ExerciseDraft, _| workshop(Desk::new(draft)))
}

fn workshop(desk: Desk) -> AnyView {
    let document = Memo::new(move |_| {
        let path = desk.open.get();
        Document {
            grammar: purposes::of(&path).grammar,
            text: desk.text(&path).unwrap_or_default(),
            key: path,
            file: None,
        }
    });
    let (editor, tabs) = (Editor::new(document), Tabs::default());
    let go_to = Callback::new(move |place: Place| {
        // A problem may name a file in another letter case, or one that is missing.
        let named = place.file.clone().unwrap_or_default();
        if let Some(path) =
            untrack(|| desk.paths()).into_iter().find(|path| path.eq_ignore_ascii_case(&named))
        {
            desk.open.set(path);
            editor.go_to(&place);
        }
    });
    let checks = Checks::new(desk, tabs, go_to);
    let problems = Memo::new(move |_| checks.problems());
    Effect::new(move || {
        let open = desk.open.get();
        let mark = |problem: FileProblem| {
            let line = problem.line.filter(|_| problem.file.eq_ignore_ascii_case(&open))?;
            Some(Mark::on_line(line, true, &problem.message, None))
        };
        editor.marks.set(problems.get().into_iter().filter_map(mark).collect());
    });
    Effect::new(move || {
        let paths = desk.paths();
        if !paths.contains(&desk.open.read_untracked()) {
            let statement = paths.iter().find(|path| path.eq_ignore_ascii_case(STATEMENT));
            desk.open.set(statement.or(paths.first()).cloned().unwrap_or_default());
        }
    });
    follow_the_window(desk);

    let views = vec![
        Tab::new("Preview", move || preview::view(desk)),
        Tab::new(Checks::TAB, move || checks.view()),
        Tab::new("Versions", move || versions::view(desk)),
    ];
    let beside = view! { <section class="pane" aria-label="Preview and checks">{tabs.view(views)}</section> };
    let file = file_pane(desk, editor, problems, go_to);
    view! {
        <div class="studio">
            {bar(desk, checks, go_to)}
            {file_list::view(desk, problems, go_to)}
            {split("file", Layout::SideBySide, 58.0, file, beside.into_any())}
        </div>
    }
    .into_any()
}

fn follow_the_window(desk: Desk) {
    let refresh = Task::new();
    listen(ev::focus, move |_| {
        if !untrack(|| desk.has_edits()) {
            refresh.run(desk.refresh());
        }
    });
    listen(ev::keydown, move |event| {
        if (event.ctrl_key() || event.meta_key()) && event.key() == "s" {
            event.prevent_default();
            desk.save_soon();
        }
    });
}

fn bar(desk: Desk, checks: Checks, go_to: Callback<Place>) -> AnyView {
    let exercise = Memo::new(move |_| desk.draft.read().exercise.clone());
    Effect::new(move || set_title(&exercise.read().title));
    let saving = Memo::new(move |_| match desk.has_edits() {
        false => "Saved",
        true if desk.trouble.read().is_some() || !desk.conflicts().is_empty() => "Not saved",
        true => "Saving…",
    });
    let trial = practice_link(&format!("{}@draft", exercise.read_untracked().id));
    view! {
        <div class="studio-bar">
            <h1>{move || exercise.read().title.clone()}</h1>
            {move || standing(&exercise.read())}
            <span class="muted saving" role="status">{saving}</span>
            <div class="actions">
                <a class="button" href=trial target="_blank" rel="external">{icon("play")}"Try as a student"</a>
                {suggestions::opener(desk, go_to)}
                {button("Validate").on(move || checks.run(false))}
                {button("Publish").primary().on(move || checks.run(true))}
            </div>
        </div>
    }
    .into_any()
}

fn file_pane(
    desk: Desk,
    editor: Editor,
    problems: Memo<Vec<FileProblem>>,
    go_to: Callback<Place>,
) -> AnyView {
    let is_text = Memo::new(move |_| desk.text(&desk.open.read()).is_some());
    let edit = Callback::new(move |text| desk.edit(&desk.open.get_untracked(), text));
    let conflicts = Memo::new(move |_| desk.conflicts());
    let trouble = move || {
        let cause = desk.trouble.get().filter(|_| desk.has_edits())?;
        let comfort =
            if desk.not_kept.read().is_none() { " Your edits are kept in this browser." } else { "" };
        Some(notice(Tone::Failed, &format!("{cause}{comfort}")))
    };
    let unshown = move || {
        let file = desk.file(&desk.open.read()).filter(|_| !is_text.get())?;
        let size = counted(file.bytes as u64, "byte");
        Some(empty(
            "This file is not edited here",
            &format!("It has {size}. Upload a file of the same name to replace it."),
        ))
    };
    view! {
        <section class="pane" aria-label="File" on:focusout=move |_| desk.save_soon()>
            {file_tools::toolbar(desk)}
            {unsaved_warning(desk.not_kept)}
            {trouble}
            {move || afresh(conflicts.get().into_iter().map(|path| conflict(desk, path)).collect_view().into_any())}
            {unshown}
            <div class="file-text" hidden=move || !is_text.get()>{editor.view("The file", Some(edit))}</div>
            <div aria-live="polite">{move || problem_list(problems.get(), go_to)}</div>
        </section>
    }
    .into_any()
}

fn conflict(desk: Desk, path: String) -> AnyView {
    let message = format!("{path} was changed elsewhere while you were editing it.");
    let choose = button("Compare and choose").opens(&format!("Two versions of {path}"), move |_| {
        let theirs = desk.file(&path).and_then(|file| file.text).unwrap_or_default();
        let (kept, dropped) = (path.clone(), path.clone());
        let parts = vec![
            note("Keeping yours would remove the lines marked − and add those marked +."),
            suggestions::difference(&theirs, &desk.text(&path).unwrap_or_default()),
            actions(vec![
                button("Keep mine").primary().on(move || desk.keep_mine(&kept)),
                button("Take the other").on(move || desk.discard(&dropped)),
            ]),
        ];
        group("form", parts)
    });
    notice_with(Tone::Failed, &message, choose)
}

pub fn problem_list(problems: Vec<FileProblem>, go_to: Callback<Place>) -> AnyView {
    let item = |FileProblem { file, line, message }| {
        let label = line.map_or_else(|| file.clone(), |line| format!("{file}, line {line}"));
        let place = Place { file: Some(file), line: line.unwrap_or(1), column: 1 };
        view! {
            <li data-tone="failed">
                {icon("failed")}
                <p><button type="button" class="link" on:click=move |_| go_to.run(place.clone())>{label}</button>": "{prose(&message)}</p>
            </li>
        }
    };
    let items: Vec<_> = problems.into_iter().map(item).collect();
    (!items.is_empty())
        .then(|| view! { <ul class="outcomes file-problems" aria-label="Problems">{items}</ul> })
        .into_any()
}
