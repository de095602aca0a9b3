//! The row of files above the editor.

use leptos::html::Input;
use leptos::prelude::*;
use web_sys::{KeyboardEvent, SubmitEvent};

use super::project::{File, Workspace};
use crate::widgets::icon;

const MAX_NAME_BYTES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Naming {
    NewFile,
    OpenFile,
}

pub fn tabs(workspace: Workspace) -> AnyView {
    let names = Memo::new(move |_| {
        workspace.read(|project| project.files.iter().map(|file| file.name.clone()).collect::<Vec<_>>())
    });
    let tab = move |name: String| {
        let name = StoredValue::new(name);
        let is_open = move || (workspace.document.read().file == Some(name.get_value())).to_string();
        view! { <button aria-pressed=is_open on:click=move |_| workspace.open(&name.get_value())>{name.get_value()}</button> }
    };
    let naming = RwSignal::new(None);
    let remove = move |_| {
        let name = workspace.project().open_file().name.clone();
        workspace
            .replace(format!("{name} is deleted."), |project| project.files.retain(|file| file.name != name));
    };
    view! {
        <div class="file-bar">
            <div class="file-tabs" role="group" aria-label="Files">
                <For each=move || names.get() key=String::clone children=tab />
            </div>
            <button class="button quiet square" aria-label="New file" title="New file" on:click=move |_| naming.set(Some(Naming::NewFile))>
                {icon("add")}
            </button>
            <span class="spacer"></span>
            <button class="button quiet square" aria-label="Rename file" title="Rename file" on:click=move |_| naming.set(Some(Naming::OpenFile))>
                {icon("draft")}
            </button>
            <button class="button quiet square" aria-label="Delete file" title="Delete file" disabled=move || names.read().len() == 1 on:click=remove>
                {icon("delete")}
            </button>
        </div>
        {move || naming.get().map(|subject| untrack(|| name_form(workspace, subject, naming)))}
    }
    .into_any()
}

fn name_form(workspace: Workspace, subject: Naming, naming: RwSignal<Option<Naming>>) -> AnyView {
    let field = NodeRef::<Input>::new();
    field.on_load(|field| _ = field.focus());
    let open_name =
        move || (subject == Naming::OpenFile).then(|| workspace.project().open_file().name.clone());
    let refusal = RwSignal::new(None);
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let name = field.get_untracked().map(|field| field.value().trim().to_owned()).unwrap_or_default();
        let is_taken = workspace.project().file(&name).is_some() && Some(&name) != open_name().as_ref();
        refusal.set(if is_taken { Some("Another file has this name.") } else { refuse_name(&name) });
        if refusal.get_untracked().is_some() {
            return;
        }
        workspace.change(|project| {
            match subject {
                Naming::NewFile => project.files.push(File { name: name.clone(), text: String::new() }),
                Naming::OpenFile => project.open_file().name.clone_from(&name),
            }
            project.open = name;
        });
        naming.set(None);
    };
    let escape = move |event: KeyboardEvent| _ = (event.key() == "Escape").then(|| naming.set(None));
    view! {
        <form class="banner" on:submit=submit on:keydown=escape>
            <label>"File name "<input class="code" spellcheck="false" node_ref=field value=open_name() /></label>
            <button class="button primary">"Save"</button>
            <button class="button" type="button" on:click=move |_| naming.set(None)>"Cancel"</button>
            <span role="alert">{refusal}</span>
        </form>
    }
    .into_any()
}

pub fn refuse_name(name: &str) -> Option<&'static str> {
    let is_plain = name.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_')
        && name.chars().all(|each| each.is_ascii_alphanumeric() || "._-".contains(each));
    (!is_plain || name.len() > MAX_NAME_BYTES)
        .then_some("Use up to 64 letters, digits, dots, dashes and underscores, as in util.cuh.")
}
