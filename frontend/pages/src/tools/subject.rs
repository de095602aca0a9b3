use std::sync::Arc;

use warpschool_api::{ExerciseView, Language};

use crate::exercise::Draft;
use crate::playground::{File, Project, Workspace};

/// The code that the tools act on, in the page's present language. An answer counts as a project of one file.
#[derive(Clone, Copy)]
pub enum Subject {
    Answer(Draft),
    Playground(Workspace),
}

impl Subject {
    pub(super) fn exercise(self) -> Option<Arc<ExerciseView>> {
        match self {
            Self::Answer(draft) => Some(draft.exercise()),
            Self::Playground(_) => None,
        }
    }

    pub(super) fn exercise_id(self) -> Option<String> {
        self.exercise().map(|exercise| exercise.entry.id.clone())
    }

    pub(super) fn answer(language: Language, text: String) -> Project {
        let file = File { name: format!("answer.{}", language.extension()), text };
        Project { files: vec![file], ..Project::default() }
    }

    pub(super) fn project(self, language: Language) -> Project {
        match self {
            Self::Answer(draft) => Self::answer(language, draft.text()),
            Self::Playground(workspace) => workspace.project(),
        }
    }

    /// It is still what the page came with, so nothing of the user's is lost with it.
    pub(super) fn is_untouched(self) -> bool {
        match self {
            Self::Answer(draft) => draft.is_starter(),
            Self::Playground(workspace) => workspace.is_untouched(),
        }
    }

    /// Tells what was `done`, and offers to undo it.
    pub(super) fn replace(self, done: String, mut project: Project) {
        match self {
            Self::Answer(draft) => draft.replace(done, project.open_file().text.clone()),
            Self::Playground(workspace) => workspace.replace(done, |own| *own = project),
        }
    }
}
