//! The draft that is being edited. What is typed stays in the browser's storage until the server has it.

use std::collections::BTreeMap;
use std::rc::Rc;

use futures::lock::Mutex;
use gloo_timers::future::TimeoutFuture;
use js_sys::Date;
use leptos::ev;
use leptos::task::spawn_local_scoped_with_cancellation;
use serde::{Deserialize, Serialize};
use warpschool_classroom_api::{DraftFile, ExerciseDraft, FileChange, FileEdit, FileEdits};
use warpschool_kit::storage::{self, Key, NotSaved};

use super::purposes::STATEMENT;
use super::storage_name;
use crate::shell::*;

/// In milliseconds: the pause in typing before a save, and that before a failed one is tried again.
const PAUSE: f64 = 600.0;
const RETRY: f64 = 3000.0;
const TICK: u32 = 100;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Edit {
    /// The file's revision that it rests on.
    base: Option<String>,
    text: String,
    /// The text of a save that has had no reply. The server may have it, and then it is no one else's change.
    sent: Option<String>,
}

type Edits = BTreeMap<String, Edit>;

#[derive(Clone, Copy)]
pub struct Desk {
    /// As the server last gave it.
    pub draft: RwSignal<ExerciseDraft>,
    /// The path of the file that is shown.
    pub open: RwSignal<String>,
    /// Why the last save failed.
    pub trouble: RwSignal<Option<String>>,
    pub not_kept: RwSignal<Option<NotSaved>>,
    edits: RwSignal<Edits>,
    address: StoredValue<String>,
    storage_name: StoredValue<String>,
    save_at: StoredValue<f64>,
    /// One request at a time, so that no reply brings back an older draft.
    turn: StoredValue<Rc<Mutex<()>>, LocalStorage>,
}

fn find<'a>(draft: &'a ExerciseDraft, path: &str) -> Option<&'a DraftFile> {
    draft.files.iter().find(|file| file.path == path)
}

fn is_overtaken(draft: &ExerciseDraft, path: &str, edit: &Edit) -> bool {
    find(draft, path).map(|file| &file.revision) != edit.base.as_ref()
}

impl Desk {
    pub fn new(draft: ExerciseDraft) -> Self {
        let id = &draft.exercise.id;
        let edits: Edits = storage::load(Key::Unsaved(&storage_name(id))).unwrap_or_default();
        let desk = Self {
            draft: RwSignal::default(),
            open: RwSignal::new(edits.keys().next().map_or(STATEMENT, String::as_str).to_owned()),
            trouble: RwSignal::default(),
            not_kept: RwSignal::default(),
            edits: RwSignal::new(edits),
            address: StoredValue::new(course_api(&format!("exercises/{id}"))),
            storage_name: StoredValue::new(storage_name(id)),
            save_at: StoredValue::new(0.0),
            turn: StoredValue::new_local(Rc::default()),
        };
        desk.adopt(draft, &[]);
        spawn_local_scoped_with_cancellation(desk.keep_saving());
        // Another tab may have stored its own edits over these.
        listen(ev::pagehide, move |_| desk.change_edits(|_| ()));
        on_cleanup(move || desk.save_on_leaving());
        desk
    }

    /// One of the exercise's routes.
    pub fn address(self, rest: &str) -> String {
        self.address.get_value() + rest
    }

    pub fn file(self, path: &str) -> Option<DraftFile> {
        find(&self.draft.read(), path).cloned()
    }

    pub fn revision_of(self, path: &str) -> Option<String> {
        find(&self.draft.read_untracked(), path).map(|file| file.revision.clone())
    }

    pub fn paths(self) -> Vec<String> {
        let mut paths: Vec<_> = self.draft.read().files.iter().map(|file| file.path.clone()).collect();
        paths.extend(self.edits.read().keys().cloned());
        paths.sort();
        paths.dedup();
        paths
    }

    /// With its unsaved edits. Absent for a file that cannot be edited.
    pub fn text(self, path: &str) -> Option<String> {
        let edited = self.edits.read().get(path).map(|edit| edit.text.clone());
        edited.or_else(|| find(&self.draft.read(), path)?.text.clone())
    }

    pub fn has_edits(self) -> bool {
        !self.edits.read().is_empty()
    }

    /// The files that were changed elsewhere while they were edited here.
    pub fn conflicts(self) -> Vec<String> {
        let (draft, edits) = (self.draft.read(), self.edits.read());
        edits.iter().filter(|(path, edit)| is_overtaken(&draft, path, edit)).map(|it| it.0.clone()).collect()
    }

    pub fn edit(self, path: &str, text: String) {
        let base = self.revision_of(path);
        self.change_edits(|edits| {
            edits.entry(path.into()).or_insert(Edit { base, text: String::new(), sent: None }).text = text;
        });
        self.save_at.set_value(Date::now() + PAUSE);
    }

    pub fn keep_mine(self, path: &str) {
        let base = self.revision_of(path);
        self.change_edits(|edits| _ = edits.entry(path.into()).and_modify(|edit| edit.base = base));
    }

    pub fn discard(self, path: &str) {
        self.change_edits(|edits| _ = edits.remove(path));
    }

    pub fn save_soon(self) {
        self.save_at.try_set_value(0.0);
    }

    /// Leaves in the storage what another tab put there for other files.
    fn change_edits(self, change: impl FnOnce(&mut Edits)) {
        let name = self.storage_name.get_value();
        let mut stored: Edits = storage::load(Key::Unsaved(&name)).unwrap_or_default();
        self.edits.update(|edits| {
            stored.retain(|path, edit| edits.get(path).is_none_or(|own| own.text != edit.text));
            change(edits);
            stored.extend(edits.clone());
        });
        let failure = storage::save(Key::Unsaved(&name), &Some(stored).filter(|all| !all.is_empty())).err();
        let failure = failure.filter(|_| !self.edits.read_untracked().is_empty());
        if failure != self.not_kept.get_untracked() {
            self.not_kept.set(failure);
        }
    }

    /// `saved` are the paths whose `sent` text the reply acknowledges.
    fn adopt(self, draft: ExerciseDraft, saved: &[FileEdit]) {
        self.draft.set(draft);
        let draft = self.draft.read_untracked();
        self.change_edits(|edits| {
            edits.retain(|path, edit| {
                let (sent, Some(file)) = (edit.sent.take(), find(&draft, path)) else { return true };
                let has_arrived =
                    saved.iter().any(|it| it.path == *path) || (sent.is_some() && file.text == sent);
                if has_arrived {
                    edit.base = Some(file.revision.clone());
                }
                let on_server = if has_arrived { sent.as_ref() } else { file.text.as_ref() };
                on_server != Some(&edit.text)
            });
        });
    }

    fn writes(self) -> Vec<FileEdit> {
        let mut writes = Vec::new();
        self.change_edits(|edits| {
            let draft = self.draft.read_untracked();
            for (path, edit) in edits.iter_mut().filter(|(path, edit)| !is_overtaken(&draft, path, edit)) {
                let text = edit.sent.get_or_insert_with(|| edit.text.clone()).clone();
                writes.push(FileEdit {
                    path: path.clone(),
                    base: edit.base.clone(),
                    change: FileChange::Write(text),
                });
            }
        });
        writes
    }

    fn has_writes(self) -> bool {
        untrack(|| self.edits.read().len() > self.conflicts().len())
    }

    async fn keep_saving(self) {
        loop {
            TimeoutFuture::new(TICK).await;
            if self.has_writes() && Date::now() >= self.save_at.get_value() && self.save().await.is_err() {
                self.save_at.set_value(Date::now() + RETRY);
            }
        }
    }

    fn save_on_leaving(self) {
        let (address, edits) = (self.address("/edits"), self.writes());
        if !edits.is_empty() {
            wasm_bindgen_futures::spawn_local(async move {
                _ = api::post::<ExerciseDraft>(&address, &FileEdits { edits }).await;
            });
        }
    }

    async fn save(self) -> Result<(), ServerError> {
        let turn = self.turn.get_value();
        let _held = turn.lock().await;
        let writes = FileEdits { edits: self.writes() };
        if writes.edits.is_empty() {
            return Ok(());
        }
        let saved =
            api::post(&self.address("/edits"), &writes).await.map(|draft| self.adopt(draft, &writes.edits));
        let mut failure = saved.err();
        match failure.as_ref().and_then(ServerError::code) {
            Some(ErrorCode::Conflict) => {
                self.adopt(api::get(&self.address("")).await?, &[]);
                failure = failure.filter(|_| untrack(|| self.conflicts().is_empty()));
            }
            Some(ErrorCode::BadRequest | ErrorCode::TooLarge) => {
                self.change_edits(|edits| edits.values_mut().for_each(|edit| edit.sent = None));
            }
            _ => {}
        }
        self.trouble.set(failure.as_ref().map(ToString::to_string));
        failure.map_or(Ok(()), Err)
    }

    /// Waits until the server has every edit, and gives the draft's revision.
    pub async fn saved(self) -> Result<String, Failure> {
        while self.has_writes() {
            self.save().await?;
        }
        match untrack(|| self.conflicts()).first() {
            Some(path) => Err(format!("First choose which version of {path} to keep.").into()),
            None => Ok(self.draft.read_untracked().revision.clone()),
        }
    }

    /// Makes a request whose reply is the draft. After a conflict, the draft is fetched afresh.
    pub async fn request(
        self,
        request: impl Future<Output = Result<ExerciseDraft, ServerError>>,
    ) -> Result<(), Failure> {
        let turn = self.turn.get_value();
        let _held = turn.lock().await;
        let reply = request.await.map(|draft| self.adopt(draft, &[]));
        if reply.as_ref().is_err_and(|error| error.code() == Some(ErrorCode::Conflict)) {
            self.adopt(api::get(&self.address("")).await?, &[]);
        }
        Ok(reply?)
    }

    pub async fn refresh(self) -> Result<(), Failure> {
        self.request(api::get(&self.address(""))).await
    }

    /// Changes one file at once, after the edits that are waiting.
    pub async fn change(self, path: &str, change: FileChange) -> Result<(), Failure> {
        self.saved().await?;
        let edits = vec![FileEdit { path: path.into(), base: self.revision_of(path), change }];
        self.request(api::post(&self.address("/edits"), &FileEdits { edits })).await
    }
}
