//! Keeps a signed-in student's drafts and progress on the server too.
//!
//! The browser's storage is written first, so that a lost connection loses nothing. There each person has keys of
//! their own, since a lab's computers are shared.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use warpschool_api::Language;
use warpschool_classroom_api::{Draft, DraftSave, DraftSaved, Progress};

use crate::http::{self, Body, Method, encoded};
use crate::storage::{self, Key};

/// The most that sending may hold up a page.
const PATIENCE_SECONDS: u32 = 5;

/// How a draft in this browser stands to the server's. A stored format.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Standing {
    /// The server's revision that it was edited from.
    pub base: u32,
    pub is_unsent: bool,
}

pub fn is_signed_in() -> bool {
    storage::person().is_some() && !http::is_absent()
}

pub fn standing(exercise: &str, language: Language) -> Standing {
    storage::load(Key::Standing(exercise, language)).unwrap_or_default()
}

pub fn note_edit(exercise: &str, language: Language) {
    let standing = Standing { is_unsent: true, ..standing(exercise, language) };
    storage::remember(Key::Standing(exercise, language), &standing);
}

pub fn note_agreement(exercise: &str, draft: &Draft) {
    let is_unsent = storage::load::<String>(Key::Draft(exercise, draft.language)) != draft.source;
    storage::remember(Key::Standing(exercise, draft.language), &Standing { base: draft.revision, is_unsent });
}

pub async fn drafts(exercise: &str) -> http::Result<Vec<Draft>> {
    http::get(&format!("api/drafts/{}", encoded(exercise))).await
}

pub async fn history(exercise: &str) -> http::Result<Vec<Draft>> {
    http::get(&format!("api/drafts/{}/history", encoded(exercise))).await
}

/// Gives the server's draft where that has changed meanwhile.
pub async fn send(exercise: &str, draft: &DraftSave) -> http::Result<Option<Draft>> {
    let address = format!("api/drafts/{}", encoded(exercise));
    let DraftSaved { current, is_conflict } = http::send(Method::PUT, &address, Body::json(draft)).await?;
    if !is_conflict {
        note_agreement(exercise, &current);
    }
    Ok(is_conflict.then_some(current))
}

/// Adds the browser's progress and the server's to each other. What fails is tried again on a later page.
pub async fn exchange_progress() {
    if !is_signed_in() {
        return;
    }
    let load = |exercise: &str| storage::load::<Progress>(Key::Progress(exercise)).unwrap_or_default();
    let own = storage::own_names("progress/").into_iter().map(|exercise| (exercise.clone(), load(&exercise)));
    let own = Body::json(&own.collect::<BTreeMap<_, _>>());
    let exchange = http::send::<BTreeMap<String, Progress>>(Method::POST, "api/progress", own);
    for (exercise, progress) in
        http::within(PATIENCE_SECONDS, exchange).await.and_then(Result::ok).unwrap_or_default()
    {
        let mut own = load(&exercise);
        if own.add(progress) {
            storage::remember(Key::Progress(&exercise), &own);
        }
    }
}

/// From `EXERCISE/LANGUAGE`.
fn draft_of(name: &str) -> Option<(&str, Language)> {
    let (exercise, language) = name.rsplit_once('/')?;
    Some((exercise, Language::from_id(language)?))
}

/// A draft in conflict stays unsent, until its exercise is opened and the student chooses.
pub async fn send_everything() {
    exchange_progress().await;
    let drafts = async {
        for (exercise, language) in storage::own_names("standing/").iter().filter_map(|name| draft_of(name)) {
            let (standing, source) =
                (standing(exercise, language), storage::load(Key::Draft(exercise, language)));
            if standing.is_unsent {
                _ = send(
                    exercise,
                    &DraftSave { language, base: standing.base, source, keeps_previous: true },
                )
                .await;
            }
        }
    };
    http::within(PATIENCE_SECONDS, drafts).await;
}

/// Makes what was done here before signing in the work of whoever is signed in now.
pub fn adopt_visitors_work() {
    for name in storage::visitors_names("draft/") {
        // One that would replace an unsent draft waits until that is sent.
        let draft = draft_of(&name).filter(|&(exercise, language)| !standing(exercise, language).is_unsent);
        if let Some((exercise, language)) = draft
            && storage::take_from_visitor(Key::Draft(exercise, language), |source: String| source).is_some()
        {
            storage::remember(Key::Standing(exercise, language), &Standing { base: 0, is_unsent: true });
        }
    }
    for exercise in storage::visitors_names("progress/") {
        storage::take_from_visitor(Key::Progress(&exercise), |mut progress: Progress| {
            progress.add(storage::load(Key::Progress(&exercise)).unwrap_or_default());
            progress
        });
    }
}

/// Leaves in the browser only the drafts that the server lacks.
pub fn forget_what_was_sent() {
    for (exercise, language) in storage::own_names("standing/").iter().filter_map(|name| draft_of(name)) {
        if !standing(exercise, language).is_unsent {
            storage::remember(Key::Draft(exercise, language), &());
            storage::remember(Key::Standing(exercise, language), &());
        }
    }
}
