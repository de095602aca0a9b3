//! Authoring over HTTP.

mod bad_input;
mod drafts;
mod lessons;
mod publishing;

use serde_json::json;
use warpschool_classroom_api::{
    CourseLesson, DraftFile, ExerciseDraft, ExerciseVersion, FileChange, FileEdit, FileEdits, Validation,
};

use crate::school::{School, User};
use crate::server::Reply;

/// An exercise that the school's instructor has open.
pub struct Desk<'a> {
    school: &'a School,
    pub draft: ExerciseDraft,
}

impl<'a> Desk<'a> {
    /// The template `kernel` in WGSL alone, which is the quickest to check.
    pub fn new(school: &'a School, title: &str) -> Self {
        let mut desk = Self::from(school, &json!({ "title": title, "origin": { "template": "kernel" } }));
        for path in ["solution.cu", "solution.cl", "wrong/edits.toml"] {
            desk.draft = desk.send(path, FileChange::Delete).json();
        }
        desk
    }

    fn from(school: &'a School, new: &serde_json::Value) -> Self {
        Self { school, draft: school.instructor.post(&school.path("/exercises"), new).json() }
    }

    pub fn id(&self) -> &str {
        &self.draft.exercise.id
    }

    fn path(&self, rest: &str) -> String {
        self.school.path(&format!("/exercises/{}{rest}", self.id()))
    }

    fn author(&self) -> &User {
        &self.school.instructor
    }

    fn file(&self, path: &str) -> Option<&DraftFile> {
        self.draft.files.iter().find(|file| file.path == path)
    }

    pub fn text(&self, path: &str) -> String {
        self.file(path).unwrap().text.clone().unwrap()
    }

    fn edit(&self, path: &str, change: FileChange) -> FileEdit {
        FileEdit { path: path.into(), base: self.file(path).map(|file| file.revision.clone()), change }
    }

    fn send(&self, path: &str, change: FileChange) -> Reply {
        self.author().post(&self.path("/edits"), &FileEdits { edits: vec![self.edit(path, change)] })
    }

    pub fn write(&mut self, path: &str, text: &str) {
        self.draft = self.send(path, FileChange::Write(text.into())).json();
    }

    pub fn replace(&mut self, path: &str, old: &str, new: &str) {
        assert!(self.text(path).contains(old), "{path} has no `{old}`");
        self.write(path, &self.text(path).replace(old, new));
    }

    fn stored(&self) -> ExerciseDraft {
        self.author().get(&self.path("")).json()
    }

    fn try_to_publish(&self) -> Validation {
        self.author().post(&self.path("/versions"), &json!({ "revision": self.draft.revision })).json()
    }

    pub fn publish(&self) -> ExerciseVersion {
        let validation = self.try_to_publish();
        validation.version.clone().unwrap_or_else(|| panic!("{validation:#?}"))
    }
}

pub fn add_lesson(school: &School, title: &str, is_shown: bool, exercises: &[&str]) -> CourseLesson {
    let lesson = json!({ "title": title, "is_shown": is_shown, "exercises": exercises });
    school.instructor.post(&school.path("/lessons"), &lesson).json::<Vec<_>>().pop().unwrap()
}
