//! What the browser keeps between visits, as JSON in `localStorage`.
//!
//! A key names its format's version. A release that changes a format takes a new key and still reads the old.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use warpschool_api::Language;
pub use warpschool_classroom_api::Progress;

#[derive(Clone, Copy)]
pub enum Key<'a> {
    /// The text of an exercise's answer. Absent while it is the starter.
    Draft(&'a str, Language),
    /// How that draft [stands](crate::work::Standing) to the server's.
    Standing(&'a str, Language),
    /// An exercise's [`Progress`].
    Progress(&'a str),
    /// The playground's files, arguments and input.
    Playground(Language),
    /// The language chosen last.
    Language,
    /// The id of the exercise that was opened last.
    LastExercise,
    DarkTheme,
    /// The [`KnownAccount`] that is signed in.
    Account,
    /// The first pane's share of a split, in per cent.
    Split(&'a str),
    /// An author's edits of an exercise or a lesson, until the server has them.
    Unsaved(&'a str),
}

const PREFIX: &str = "warpschool/1/";

impl Key<'_> {
    pub fn name(self) -> String {
        let is_personal = matches!(self, Self::Draft(..) | Self::Standing(..) | Self::Progress(_));
        format!("{PREFIX}{}{}", if is_personal { own_folder() } else { String::new() }, self.plain_name())
    }

    fn plain_name(self) -> String {
        match self {
            Self::Draft(exercise, language) => format!("draft/{exercise}/{}", language.id()),
            Self::Standing(exercise, language) => format!("standing/{exercise}/{}", language.id()),
            Self::Progress(exercise) => format!("progress/{exercise}"),
            Self::Playground(language) => format!("playground/{}", language.id()),
            Self::Language => "language".into(),
            Self::LastExercise => "last-exercise".into(),
            Self::DarkTheme => "dark-theme".into(),
            Self::Account => "account".into(),
            Self::Unsaved(name) => format!("unsaved/{name}"),
            Self::Split(name) => format!("split/{name}"),
        }
    }
}

/// The id of whoever is signed in.
pub fn person() -> Option<String> {
    load(Key::Account).map(|account: KnownAccount| account.id)
}

/// What the keys of the signed-in person's work begin with. A visitor's begin with nothing.
pub fn own_folder() -> String {
    person().map(|id| format!("people/{id}/")).unwrap_or_default()
}

/// The rest of each of a visitor's keys that begins so.
pub fn visitors_names(start: &str) -> Vec<String> {
    let (start, Some(storage)) = (format!("{PREFIX}{start}"), local()) else { return Vec::new() };
    let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    keys.filter_map(|key| key.strip_prefix(&start).map(String::from)).collect()
}

pub fn own_names(start: &str) -> Vec<String> {
    visitors_names(&(own_folder() + start))
}

/// Moves a visitor's value to the signed-in person's key. Where there is no room, it stays.
pub fn take_from_visitor<T: Serialize + DeserializeOwned>(
    key: Key,
    change: impl FnOnce(T) -> T,
) -> Option<()> {
    let (storage, name) = (local()?, format!("{PREFIX}{}", key.plain_name()));
    let value = serde_json::from_str(&storage.get_item(&name).ok()??).ok()?;
    save(key, &change(value)).ok()?;
    storage.remove_item(&name).ok()
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct KnownAccount {
    pub id: String,
    pub name: String,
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
