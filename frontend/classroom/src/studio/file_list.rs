//! An exercise's files, by what they are for, and the ways to add to them.

use warpschool_classroom_api::{FileChange, FileProblem};
use warpschool_kit::editor::Place;

use super::desk::Desk;
use super::purposes;
use super::snippets::Snippet;
use crate::shell::*;

const USUAL_FILES: [&str; 9] = [
    "reference.cpp",
    "solution.cu",
    "solution.wgsl",
    "solution.cl",
    "starter.cu",
    "starter.wgsl",
    "starter.cl",
    "host.rhai",
    "explanation.md",
];

pub fn view(desk: Desk, problems: Memo<Vec<FileProblem>>, go_to: Callback<Place>) -> AnyView {
    let paths = Memo::new(move |_| {
        let mut paths = desk.paths();
        paths.sort_by_cached_key(|path| purposes::of(path).rank);
        paths
    });
    let item = move |path: String| {
        let (title, name, path) = (purposes::of(&path).title, path.clone(), StoredValue::new(path));
        let has_problem =
            move || problems.read().iter().any(|it| it.file.eq_ignore_ascii_case(&path.read_value()));
        let flag = move || {
            has_problem().then(|| view! { {icon("failed")}<span class="unseen">"has a problem"</span> })
        };
        let is_open = move || (*desk.open.read() == *path.read_value()).then_some("true");
        view! {
            <li>
                <button type="button" aria-current=is_open on:click=move |_| desk.open.set(path.get_value())>
                    <strong>{title}{flag}</strong>" "<span class="code">{name}</span>
                </button>
            </li>
        }
    };
    view! {
        <nav class="studio-files" aria-label="Files">
            <ul><For each=move || paths.get() key=String::clone children=item /></ul>
            <div class="actions">
                {button("Add").icon("add").opens("Add to the exercise", move |close| additions(desk, go_to, close))}
                {button("Upload").icon("upload").opens("Upload a file", move |close| upload(desk, close))}
            </div>
        </nav>
    }
    .into_any()
}

fn additions(desk: Desk, go_to: Callback<Place>, close: Callback<()>) -> AnyView {
    let snippet = move |(snippet, name, what): (Snippet, &'static str, &'static str)| {
        let add = move |_| {
            let place = untrack(|| snippet.add_to(desk));
            close.run(());
            place.into_iter().for_each(|place| go_to.run(place));
        };
        view! { <button type="button" on:click=add><strong>{name}</strong>" "<span>{what}</span></button> }
            .into_any()
    };
    let present = desk.paths();
    let missing =
        USUAL_FILES.into_iter().filter(|usual| !present.iter().any(|path| path.eq_ignore_ascii_case(usual)));
    let options = missing.map(|path| (path.to_owned(), format!("{} ({path})", purposes::of(path).title)));
    let options: Vec<_> = options.chain([(String::new(), "Another file".into())]).collect();
    let (chosen, named) = (RwSignal::new(options[0].0.clone()), RwSignal::new(String::new()));
    let name = move || chosen.read().is_empty().then(|| text("Name", named).code().required().view());
    let new_file = form(
        "Add the file",
        vec![select("Or a new file", chosen, options).view(), name.into_any()],
        move || async move {
            let path = Some(chosen.get_untracked()).filter(|it| !it.is_empty());
            let path = path.unwrap_or_else(|| named.read_untracked().trim().to_owned());
            if untrack(|| desk.paths()).contains(&path) {
                return Err(format!("{path} exists already.").into());
            }
            let solution = path
                .strip_prefix("starter.")
                .and_then(|end| untrack(|| desk.text(&format!("solution.{end}"))));
            let start = solution.map_or_else(|| "\n".into(), |solution| without_answer(&solution));
            desk.change(&path, FileChange::Write(start)).await?;
            desk.open.set(path);
            close.run(());
            Ok(())
        },
    );
    group("form", vec![group("choices", Snippet::ALL.into_iter().map(snippet).collect()), new_file])
}

fn without_answer(solution: &str) -> String {
    let mut is_within = false;
    let outside = solution.split_inclusive('\n').filter(|line| {
        is_within |= line.contains("BEGIN SOLUTION");
        let is_kept = !is_within;
        is_within &= !line.contains("END SOLUTION");
        is_kept
    });
    outside.collect()
}

fn upload(desk: Desk, close: Callback<()>) -> AnyView {
    let (chosen, path) = (RwSignal::new(None::<ChosenFile>), RwSignal::new(String::new()));
    Effect::new(move || {
        let Some(name) = chosen.with(|file| file.as_ref().map(|file| file.name.replace(' ', "-"))) else {
            return;
        };
        let is_data = [".npy", ".csv", ".png"].iter().any(|end| name.to_ascii_lowercase().ends_with(end));
        path.set(if is_data { format!("data/{name}") } else { name });
    });
    let replaces = move || {
        desk.file(path.read().trim()).map(|it| notice(Tone::Warning, &format!("This replaces {}.", it.path)))
    };
    let fields = vec![
        file("File", "", chosen)
            .hint("Data as .npy, CSV or PNG, an SVG figure, or source code.")
            .required()
            .view(),
        text("Store it as", path).code().required().view(),
        replaces.into_any(),
    ];
    form("Upload", fields, move || async move {
        let bytes = chosen.get_untracked().ok_or("Choose a file.")?.bytes;
        let path = path.read_untracked().trim().to_owned();
        desk.saved().await?;
        let base = desk.revision_of(&path).map(|base| format!("&base={base}")).unwrap_or_default();
        let address = desk.address(&format!("/file?path={}{base}", api::encoded(&path)));
        desk.request(api::upload(Method::PUT, &address, &bytes)).await?;
        desk.open.set(path);
        close.run(());
        Ok(())
    })
}
