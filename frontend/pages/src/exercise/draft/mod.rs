//! The student's answer in each language, saved at every change.

mod server;

use std::collections::BTreeMap;
use std::sync::Arc;

use leptos::ev;
use leptos::prelude::*;
use warpschool_api::{ExerciseView, Language};

use warpschool_kit::work;

use crate::editor::Document;
use crate::lack::server_warning;
use crate::runner::Runner;
use crate::storage::{self, Key, NotSaved};
use crate::widgets::{listen, undo_banner, unsaved_warning};

#[derive(Clone, Copy)]
pub struct Draft {
    pub document: Memo<Document>,
    /// The language of the last change that the student made on this page.
    pub edited_in: RwSignal<Option<Language>>,
    exercise: StoredValue<Arc<ExerciseView>>,
    language: Memo<Language>,
    runner: Runner,
    /// Held here too, so that what storage refuses survives a change of language.
    texts: RwSignal<BTreeMap<Language, String>>,
    /// What the last sweeping change was, and what it replaced, until the next edit.
    replaced: RwSignal<Option<(Language, String, String)>>,
    not_saved: RwSignal<Option<NotSaved>>,
    sync: RwSignal<server::Sync>,
    /// It holds a submission: nothing is read from the reader's own drafts, or saved to them.
    is_borrowed: bool,
}

impl Draft {
    pub fn new(
        exercise: Arc<ExerciseView>,
        language: Memo<Language>,
        runner: Runner,
        is_borrowed: bool,
    ) -> Self {
        let first_text = if is_borrowed { starter } else { saved_text };
        let saved = |&language: &Language| (language, first_text(&exercise, language));
        let texts = RwSignal::new(exercise.starters.keys().map(saved).collect::<BTreeMap<_, _>>());
        let document = Memo::new(move |_| {
            let language = language.get();
            let text = texts.read().get(&language).cloned().unwrap_or_default();
            Document { key: language.id().into(), file: None, grammar: language.id(), text }
        });
        let draft = Self {
            document,
            edited_in: RwSignal::default(),
            exercise: StoredValue::new(exercise),
            language,
            runner,
            texts,
            replaced: RwSignal::default(),
            not_saved: RwSignal::default(),
            sync: RwSignal::default(),
            is_borrowed,
        };
        if is_borrowed {
            return draft;
        }
        let person = storage::person();
        listen(ev::storage, move |event| match storage::person() == person {
            true => draft.follow_other_tab(event.key()),
            // Another tab signed in or out, and this text must not become someone else's draft.
            false => _ = location().reload(),
        });
        if work::is_signed_in() {
            draft.fetch();
        }
        draft
    }

    pub fn text(self) -> String {
        self.document.read_untracked().text.clone()
    }

    pub fn edit(self, text: String) {
        self.save(text, false);
    }

    fn save(self, text: String, is_sweeping: bool) {
        let language = self.language.get_untracked();
        self.replaced.set(None);
        self.edited_in.set(Some(language));
        self.show(language, text);
        if self.is_borrowed {
            return;
        }
        self.not_saved.set(storage::save(Key::Draft(&self.id(), language), &self.changed(language)).err());
        if work::is_signed_in() {
            self.send_soon(language, is_sweeping);
        }
    }

    /// An untouched starter is not stored, so that a mended one reaches the student.
    fn changed(self, language: Language) -> Option<String> {
        self.texts.read_untracked().get(&language).filter(|&text| *text != self.starter_in(language)).cloned()
    }

    fn id(self) -> String {
        self.exercise.read_value().entry.id.clone()
    }

    pub fn reset(self) {
        if !self.is_starter() {
            self.replace("The starter code is back.".into(), self.starter());
        }
    }

    /// Makes a change that loses work, and offers to undo it.
    pub fn replace(self, done: String, text: String) {
        let before = self.text();
        self.save(text, true);
        self.replaced.set(Some((self.language.get_untracked(), done, before)));
    }

    pub fn exercise(self) -> Arc<ExerciseView> {
        self.exercise.get_value()
    }

    pub fn is_starter(self) -> bool {
        self.text() == self.starter()
    }

    fn starter(self) -> String {
        self.starter_in(self.language.get_untracked())
    }

    fn starter_in(self, language: Language) -> String {
        starter(&self.exercise.read_value(), language)
    }

    pub fn banners(self) -> AnyView {
        let undo = move || {
            let (_, done, text) =
                self.replaced.get().filter(|(language, ..)| *language == self.language.get())?;
            Some(undo_banner(done, move || self.edit(text.clone())))
        };
        view! { {server_warning(self.language)} {undo} {self.server_banners()} {unsaved_warning(self.not_saved)} }.into_any()
    }

    /// Takes up what another tab saved, or else the next key press here would overwrite it.
    fn follow_other_tab(self, key: Option<String>) {
        let exercise = self.exercise.get_value();
        let is_changed = |&language: &Language| key == Some(Key::Draft(&exercise.entry.id, language).name());
        if let Some(language) = Language::ALL.into_iter().find(is_changed) {
            let before = self.texts.read_untracked().get(&language).cloned().unwrap_or_default();
            self.show(language, saved_text(&exercise, language));
            if self.replaced.read_untracked().is_none() {
                self.replaced.set(Some((language, "Another tab changed this answer.".into(), before)));
            }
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
