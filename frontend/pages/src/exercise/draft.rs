//! The student's answer in each language, saved at every change.

use std::collections::BTreeMap;
use std::sync::Arc;

use leptos::ev;
use leptos::prelude::*;
use warpschool_api::{ExerciseView, Language};

use crate::editor::Document;
use crate::runner::Runner;
use crate::storage::{self, Key, NotSaved};
use crate::widgets::{listen, server_warning, undo_banner, unsaved_warning};

#[derive(Clone, Copy)]
pub struct Draft {
    pub document: Memo<Document>,
    exercise: StoredValue<Arc<ExerciseView>>,
    language: Memo<Language>,
    runner: Runner,
    /// Held here too, so that what storage refuses survives a change of language.
    texts: RwSignal<BTreeMap<Language, String>>,
    /// What the last sweeping change was, and what it replaced, until the next edit.
    replaced: RwSignal<Option<(Language, String, String)>>,
    not_saved: RwSignal<Option<NotSaved>>,
}

impl Draft {
    pub fn new(exercise: Arc<ExerciseView>, language: Memo<Language>, runner: Runner) -> Self {
        let saved = |&language: &Language| (language, saved_text(&exercise, language));
        let texts = RwSignal::new(exercise.starters.keys().map(saved).collect::<BTreeMap<_, _>>());
        let document = Memo::new(move |_| {
            let language = language.get();
            let text = texts.read().get(&language).cloned().unwrap_or_default();
            Document { key: language.id().into(), file: None, grammar: language.id(), text }
        });
        let draft = Self {
            document,
            exercise: StoredValue::new(exercise),
            language,
            runner,
            texts,
            replaced: RwSignal::default(),
            not_saved: RwSignal::default(),
        };
        listen(ev::storage, move |event| draft.follow_other_tab(event.key()));
        draft
    }

    pub fn text(self) -> String {
        self.document.read_untracked().text.clone()
    }

    pub fn edit(self, text: String) {
        let (exercise, language) = (self.exercise.get_value(), self.language.get_untracked());
        // An untouched starter is not stored, so that a mended one reaches the student.
        let changed = Some(&text).filter(|&text| Some(text) != exercise.starters.get(&language));
        self.not_saved.set(storage::save(Key::Draft(&exercise.entry.id, language), &changed).err());
        self.replaced.set(None);
        self.show(language, text);
    }

    pub fn reset(self) {
        if !self.is_starter() {
            self.replace("The starter code is back.".into(), self.starter());
        }
    }

    /// Makes a change that loses work, and offers to undo it.
    pub fn replace(self, done: String, text: String) {
        let before = self.text();
        self.edit(text);
        self.replaced.set(Some((self.language.get_untracked(), done, before)));
    }

    pub fn exercise(self) -> Arc<ExerciseView> {
        self.exercise.get_value()
    }

    pub fn is_starter(self) -> bool {
        self.text() == self.starter()
    }

    fn starter(self) -> String {
        starter(&self.exercise.read_value(), self.language.get_untracked())
    }

    pub fn banners(self) -> AnyView {
        let undo = move || {
            let (_, done, text) =
                self.replaced.get().filter(|(language, ..)| *language == self.language.get())?;
            Some(undo_banner(done, move || self.edit(text.clone())))
        };
        view! { {server_warning(self.language)} {undo} {unsaved_warning(self.not_saved)} }.into_any()
    }

    /// Takes up what another tab saved, or else the next key press here would overwrite it.
    fn follow_other_tab(self, key: Option<String>) {
        let exercise = self.exercise.get_value();
        let is_changed = |&language: &Language| key == Some(Key::Draft(&exercise.entry.id, language).name());
        if let Some(language) = Language::ALL.into_iter().find(is_changed) {
            self.show(language, saved_text(&exercise, language));
        }
    }

    fn show(self, language: Language, text: String) {
        self.texts.write().insert(language, text);
        if language == self.language.get_untracked() {
            self.runner.is_stale.set(true);
        }
    }
}

fn starter(exercise: &ExerciseView, language: Language) -> String {
    exercise.starters.get(&language).cloned().unwrap_or_default()
}

fn saved_text(exercise: &ExerciseView, language: Language) -> String {
    storage::load(Key::Draft(&exercise.entry.id, language)).unwrap_or_else(|| starter(exercise, language))
}
