//! Puts the debugger's and the profile's questions to the worker, which keeps the code between them.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use leptos::prelude::*;
use warpschool_api::{
    Answer, ExerciseKind, ExerciseView, Language, Question, Specimen, TabExercise, WorkerReply,
    WorkerRequest, refuse_long_source,
};

use crate::editor::Editor;
use crate::exercise::compile;
use crate::runner::{Interruption, Runner};
use crate::tabs::Tabs;
use crate::worker::{self, WorkerError};

/// The parts of a page that the debugger and the profile work with.
#[derive(Clone, Copy)]
pub struct Bench {
    pub editor: Editor,
    pub runner: Runner,
    pub tabs: Tabs,
    pub language: Memo<Language>,
    /// None in the playground.
    exercise: StoredValue<Option<TabExercise>>,
    is_program_exercise: bool,
}

impl Bench {
    pub fn new(
        exercise: Option<&ExerciseView>,
        language: Memo<Language>,
        editor: Editor,
        runner: Runner,
        tabs: Tabs,
    ) -> Self {
        let is_program_exercise = exercise.is_some_and(|view| view.entry.kind == ExerciseKind::Program);
        let exercise = exercise
            .map(|view| TabExercise { id: view.entry.id.clone(), definition: view.definition.clone() });
        Self { editor, runner, tabs, language, exercise: StoredValue::new(exercise), is_program_exercise }
    }

    /// Whole programs run on the server, where nothing is kept to run again.
    pub fn runs_in_tab(self) -> bool {
        match *self.exercise.read_value() {
            Some(_) => !self.is_program_exercise,
            None => self.language.get() == Language::Wgsl,
        }
    }

    pub fn ask(
        self,
        source: String,
        question: Question,
    ) -> impl Future<Output = Result<Answer, Interruption>> {
        let (language, exercise) = (self.language.get_untracked(), self.exercise.get_value());
        async move {
            if let Some(refusal) = refuse_long_source(source.len()) {
                return Err(Interruption(refusal));
            }
            let id = exercise.as_ref().map(|exercise| &exercise.id);
            let key = BuildHasherDefault::<DefaultHasher>::default().hash_one((id, language, &source));
            match put(key, None, question.clone()).await? {
                Answer::Forgotten => {
                    let code = compile(language, source).await?.0;
                    let code =
                        code.ok_or(Interruption("The code does not compile. Run it to see why.".into()))?;
                    put(key, Some(Specimen { exercise, code }.into()), question).await
                }
                answer => Ok(answer),
            }
        }
    }
}

async fn put(key: u64, specimen: Option<Box<Specimen>>, question: Question) -> Result<Answer, Interruption> {
    match worker::ask(WorkerRequest::Inspect { key, specimen, question }).await? {
        WorkerReply::Inspected(Answer::Refused(why)) => Err(Interruption(why)),
        WorkerReply::Inspected(answer) => Ok(answer),
        _ => Err(WorkerError::unexpected_reply().into()),
    }
}
