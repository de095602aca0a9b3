//! The playground's files, arguments and input in each language, saved at every change.

use std::collections::BTreeMap;

use leptos::ev;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use warpschool_api::Language;

use super::examples;
use super::files::refuse_name;
use crate::editor::Document;
use crate::lack::server_warning;
use crate::runner::Runner;
use crate::storage::{self, Key, NotSaved};
use crate::widgets::{listen, undo_banner, unsaved_warning};

const MAX_FILES: usize = 400;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Project {
    /// Never empty.
    pub files: Vec<File>,
    /// The name of the file in the editor.
    pub open: String,
    /// As in a shell.
    pub arguments: String,
    pub stdin: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub text: String,
}

impl Project {
    pub fn file(&self, name: &str) -> Option<&File> {
        self.files.iter().find(|file| file.name == name)
    }

    pub fn open_index(&self) -> usize {
        self.files.iter().position(|file| file.name == self.open).unwrap_or(0)
    }

    pub fn open_file(&mut self) -> &mut File {
        let index = self.open_index();
        &mut self.files[index]
    }

    /// They are the same, whichever file is open.
    pub fn has_code_of(&self, other: &Self) -> bool {
        (&self.files, &self.arguments, &self.stdin) == (&other.files, &other.arguments, &other.stdin)
    }

    /// Whether the page itself could have made these files.
    pub fn has_usable_files(&self) -> bool {
        let is_usable = |(index, file): (usize, &File)| {
            refuse_name(&file.name).is_none()
                && self.files[..index].iter().all(|other| other.name != file.name)
        };
        (1..=MAX_FILES).contains(&self.files.len()) && self.files.iter().enumerate().all(is_usable)
    }

    fn saved(language: Language) -> Self {
        let saved = storage::load::<Self>(Key::Playground(language));
        saved.filter(|project| !project.files.is_empty()).unwrap_or_else(|| examples::first(language))
    }
}

#[derive(Clone, Copy)]
pub struct Workspace {
    pub document: Memo<Document>,
    pub language: Memo<Language>,
    projects: RwSignal<BTreeMap<Language, Project>>,
    runner: Runner,
    /// What the last sweeping change was, and what it replaced, until the next change.
    replaced: RwSignal<Option<(Language, String, Project)>>,
    not_saved: RwSignal<Option<NotSaved>>,
}

impl Workspace {
    pub fn new(language: Memo<Language>, runner: Runner) -> Self {
        let projects = RwSignal::new(BTreeMap::from(Language::ALL.map(|each| (each, Project::saved(each)))));
        let document = Memo::new(move |_| {
            let (language, projects) = (language.get(), projects.read());
            let project = &projects[&language];
            let File { name, text } = project.files[project.open_index()].clone();
            let key = format!("{}/{name}", language.id());
            Document { key, grammar: grammar(&name, language), file: Some(name), text }
        });
        // Takes up what another tab saved, or else the next key press here would overwrite it.
        listen(ev::storage, move |event| {
            let is_changed = |&language: &Language| event.key() == Some(Key::Playground(language).name());
            if let Some(language) = Language::ALL.into_iter().find(is_changed) {
                projects.write().insert(language, Project::saved(language));
            }
        });
        Self {
            document,
            language,
            projects,
            runner,
            replaced: RwSignal::default(),
            not_saved: RwSignal::default(),
        }
    }

    pub fn read<T>(self, read: impl FnOnce(&Project) -> T) -> T {
        read(&self.projects.read()[&self.language.get()])
    }

    pub fn project(self) -> Project {
        untrack(|| self.read(Project::clone))
    }

    pub fn is_untouched(self) -> bool {
        self.project().has_code_of(&examples::first(self.language.get_untracked()))
    }

    pub fn open(self, name: &str) {
        if untrack(|| self.read(|project| project.open != name && project.file(name).is_some())) {
            self.store(|project| project.open = name.into());
        }
    }

    pub fn edit(self, text: String) {
        self.change(|project| project.open_file().text = text);
    }

    pub fn change(self, change: impl FnOnce(&mut Project)) {
        self.store(change);
        self.replaced.set(None);
        self.runner.is_stale.set(true);
    }

    /// Makes a change that loses work, and offers to undo it.
    pub fn replace(self, done: String, change: impl FnOnce(&mut Project)) {
        let before = self.project();
        self.change(change);
        self.replaced.set(Some((self.language.get_untracked(), done, before)));
    }

    fn store(self, change: impl FnOnce(&mut Project)) {
        let language = self.language.get_untracked();
        let mut projects = self.projects.write();
        let project = projects.get_mut(&language).expect("each language has a project");
        change(project);
        self.not_saved.set(storage::save(Key::Playground(language), project).err());
    }

    pub fn banners(self) -> AnyView {
        let undo = move || {
            let (_, done, before) =
                self.replaced.get().filter(|(language, ..)| *language == self.language.get())?;
            Some(undo_banner(done, move || self.change(|project| project.clone_from(&before))))
        };
        view! { {server_warning(self.language)} {undo} {unsaved_warning(self.not_saved)} }.into_any()
    }
}

/// Host code and headers are coloured as the project's language is.
fn grammar(name: &str, project: Language) -> &'static str {
    let extension =
        name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default();
    match Language::from_extension(&extension) {
        Some(language) => language.id(),
        None if ["c", "cc", "cpp", "cuh", "h", "hpp"].contains(&extension.as_str()) => project.id(),
        None => "plaintext",
    }
}
