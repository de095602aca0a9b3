//! What the browser keeps between visits, as JSON in `localStorage`.
//!
//! A key names its format's version. A release that changes a format takes a new key and still reads the old.

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use warpschool_api::Language;

#[derive(Clone, Copy)]
pub enum Key<'a> {
    /// The text of an exercise's answer. Absent while it is the starter.
    Draft(&'a str, Language),
    /// An exercise's [`Progress`].
    Progress(&'a str),
    /// The playground's files, arguments and input.
    Playground(Language),
    /// The language chosen last.
    Language,
    /// The id of the exercise that was opened last.
    LastExercise,
    DarkTheme,
    /// The first pane's share of a split, in per cent.
    Split(&'a str),
}

impl Key<'_> {
    pub fn name(self) -> String {
        let name = match self {
            Self::Draft(exercise, language) => format!("draft/{exercise}/{}", language.id()),
            Self::Progress(exercise) => format!("progress/{exercise}"),
            Self::Playground(language) => format!("playground/{}", language.id()),
            Self::Language => "language".into(),
            Self::LastExercise => "last-exercise".into(),
            Self::DarkTheme => "dark-theme".into(),
            Self::Split(name) => format!("split/{name}"),
        };
        format!("warpschool/1/{name}")
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub passed: BTreeSet<Language>,
    /// How many hints are open.
    pub hints: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum NotSaved {
    #[error(
        "Your latest changes are not saved: the browser's storage is full. Copy your code before you leave."
    )]
    Full,
    #[error(
        "Your changes are not saved: the browser blocks storage for this site. Copy your code before you leave."
    )]
    Blocked,
}

fn local() -> Option<web_sys::Storage> {
    leptos::prelude::window().local_storage().ok()?
}

pub fn load<T: DeserializeOwned>(key: Key) -> Option<T> {
    serde_json::from_str(&local()?.get_item(&key.name()).ok()??).ok()
}

/// On failure, what was saved before stays.
pub fn save(key: Key, value: &impl Serialize) -> Result<(), NotSaved> {
    let storage = local().ok_or(NotSaved::Blocked)?;
    match serde_json::to_string(value).expect("stored types have text keys").as_str() {
        "null" => storage.remove_item(&key.name()),
        json => storage.set_item(&key.name(), json),
    }
    .map_err(|_| NotSaved::Full)
}

/// Saves what the page works as well without, such as a preference.
pub fn remember(key: Key, value: &impl Serialize) {
    _ = save(key, value);
}
