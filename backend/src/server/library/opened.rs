//! An exercise as the server holds it: what it shows, and how a workshop gets at the rest.

use std::collections::HashMap;
use std::sync::Mutex;

use serde::de::DeserializeOwned;
use warpschool_api::{CpuTimes, ExerciseKind, ExerciseView, Language};

use super::folders::{self, Manifest};
use crate::judging::JudgingError;
use crate::server::App;
use crate::server::error::Error;
use crate::server::runner::{Authored, Client, FetchFiles, Length, Origin, Step, Task};

pub struct Opened {
    pub view: ExerciseView,
    folder: Folder,
    /// What each sweep's reference has taken, from its first point on.
    pub baselines: Mutex<HashMap<usize, Vec<CpuTimes>>>,
}

struct Folder {
    origin: Origin,
    manifest: Manifest,
}

impl Opened {
    pub fn built_in(view: &ExerciseView) -> Self {
        let folder =
            Folder { origin: Origin::BuiltIn { id: view.entry.id.clone() }, manifest: Manifest::new() };
        Self { view: view.clone(), folder, baselines: Mutex::default() }
    }

    pub async fn load(
        app: &App,
        client: Client,
        length: Length,
        (lesson, id): (&str, &str),
        manifest: Manifest,
    ) -> Result<Authored<Self>, Error> {
        let origin =
            Origin::Stored { lesson: lesson.into(), id: id.into(), revision: folders::revision(&manifest) };
        let folder = Folder { origin, manifest };
        let view: Authored<_> = folder.take(app, client, length, Step::Load).await?;
        Ok(view.map(|view| Self { view, folder, baselines: Mutex::default() }))
    }

    /// About what it takes in memory.
    pub fn bytes(&self) -> usize {
        let view = &self.view;
        view.definition.values().chain(view.starters.values()).map(String::len).sum::<usize>()
            + 2 * view.statement_html.len()
    }

    pub fn check_language(&self, language: Language) -> Result<(), Error> {
        let entry = &self.view.entry;
        let refusal = || JudgingError::Language { exercise: entry.id.clone(), language }.into();
        entry.languages.contains(&language).then_some(()).ok_or_else(refusal)
    }

    /// Waits in the queue. `T` is what the step says that it gives.
    pub async fn take<T: DeserializeOwned>(&self, app: &App, client: Client, step: Step) -> Result<T, Error> {
        let is_short = matches!(step, Step::Run { .. } | Step::Grade { .. })
            && self.view.entry.kind != ExerciseKind::Program;
        self.folder.take(app, client, if is_short { Length::Short } else { Length::Long }, step).await
    }
}

impl Folder {
    async fn take<T: DeserializeOwned>(
        &self,
        app: &App,
        client: Client,
        length: Length,
        step: Step,
    ) -> Result<T, Error> {
        let order = app.runner.order(client, length, Task::OnExercise(self.origin.clone(), step))?;
        app.runner.fulfil(order, Some(self.files(app)), None).await
    }

    fn files<'a>(&'a self, app: &'a App) -> FetchFiles<'a> {
        let (Origin::BuiltIn { id } | Origin::Stored { id, .. }) = &self.origin;
        Box::pin(async move { folders::read(&mut app.store.db(), id, &self.manifest).await })
    }
}
