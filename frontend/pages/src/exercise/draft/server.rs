//! Sends a signed-in student's draft to the server as they type, and takes up what they wrote elsewhere.

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use warpschool_api::{ErrorCode, Language};
use warpschool_classroom_api::{self as wire, DraftSave};
use warpschool_kit::http::ServerError;
use warpschool_kit::work;
use wasm_bindgen_futures::spawn_local;

use super::Draft;
use crate::storage::{self, Key};
use crate::widgets::icon;

const PAUSE_MILLISECONDS: u32 = 1500;
const RETRY_MILLISECONDS: u32 = 10_000;

#[derive(Clone, Default)]
pub struct Sync {
    /// The languages whose drafts wait for their turn.
    waiting: Vec<Language>,
    is_sending: bool,
    /// The next one replaces much, so the server must keep what it has.
    keeps_previous: bool,
    /// The server's drafts that were not edited from this browser's.
    conflicts: Vec<wire::Draft>,
    failure: Option<ServerError>,
}

impl Draft {
    pub(super) fn fetch(self) {
        let id = self.id();
        spawn_local(async move {
            let drafts = work::drafts(&id).await;
            if self.sync.try_update(|sync| sync.failure = drafts.as_ref().err().cloned()).is_none() {
                return;
            }
            for language in Language::ALL {
                let standing = work::standing(&id, language);
                match drafts.iter().flatten().find(|draft| draft.language == language) {
                    _ if standing.is_unsent => self.send_soon(language, true),
                    Some(draft) if draft.revision > standing.base => self.take(draft),
                    _ => {}
                }
            }
        });
    }

    fn take(self, draft: &wire::Draft) {
        let id = self.id();
        // Otherwise the old text would pass for an edit of the new one.
        if storage::save(Key::Draft(&id, draft.language), &draft.source).is_ok() {
            work::note_agreement(&id, draft);
        }
        self.show(draft.language, draft.source.clone().unwrap_or_else(|| self.starter_in(draft.language)));
    }

    pub(super) fn send_soon(self, language: Language, keeps_previous: bool) {
        work::note_edit(&self.id(), language);
        let mut sync = self.sync.write();
        sync.keeps_previous |= keeps_previous;
        if !sync.waiting.contains(&language) && sync.conflicts.iter().all(|it| it.language != language) {
            sync.waiting.push(language);
        }
        if !std::mem::replace(&mut sync.is_sending, true) {
            spawn_local(self.send_in_turn(self.id()));
        }
    }

    async fn send_in_turn(self, id: String) {
        let mut pause = PAUSE_MILLISECONDS;
        loop {
            TimeoutFuture::new(pause).await;
            let next = self.sync.try_update(|sync| {
                sync.is_sending = !sync.waiting.is_empty();
                sync.waiting.pop().map(|language| (language, std::mem::take(&mut sync.keeps_previous)))
            });
            let (language, keeps_previous) = match next {
                Some(Some(next)) => next,
                Some(None) => return,
                // The page was left.
                None => return work::send_everything().await,
            };
            let base = work::standing(&id, language).base;
            let sent = work::send(
                &id,
                &DraftSave { language, base, source: self.changed(language), keeps_previous },
            )
            .await;
            let will_pass = sent.as_ref().is_err_and(|error| error.code() != Some(ErrorCode::TooLarge));
            pause = if will_pass { RETRY_MILLISECONDS } else { PAUSE_MILLISECONDS };
            self.sync.try_update(|sync| {
                sync.failure = sent.as_ref().err().cloned();
                if will_pass && !sync.waiting.contains(&language) {
                    sync.waiting.push(language);
                    sync.keeps_previous |= keeps_previous;
                }
                if let Ok(Some(theirs)) = sent {
                    sync.waiting.retain(|&waiting| waiting != language);
                    sync.conflicts.push(theirs);
                }
            });
        }
    }

    fn settle(self, theirs: &wire::Draft, keeps_own: bool) {
        self.sync.write().conflicts.retain(|it| it.language != theirs.language);
        if keeps_own {
            work::note_agreement(&self.id(), theirs);
            self.send_soon(theirs.language, true);
        } else {
            let (id, language, own) = (self.id(), theirs.language, self.text());
            // What was typed since the conflict is unsent. Resting on no revision, it goes into the history.
            let given_up =
                DraftSave { language, base: 0, source: self.changed(language), keeps_previous: true };
            spawn_local(async move { _ = work::send(&id, &given_up).await });
            self.take(theirs);
            self.edited_in.set(Some(theirs.language));
            self.replaced.set(Some((theirs.language, "This is the other draft.".into(), own)));
        }
    }

    pub(super) fn server_banners(self) -> AnyView {
        let conflict = Memo::new(move |_| {
            self.sync.read().conflicts.iter().find(|it| it.language == self.language.get()).cloned()
        });
        let choice = move |theirs: &wire::Draft, label: &'static str, keeps_own| {
            let theirs = theirs.clone();
            view! { <button class="link" on:click=move |_| self.settle(&theirs, keeps_own)>{label}</button> }
        };
        let conflict = move || {
            conflict.get().map(|theirs| view! {
                <p class="banner warning" role="alert">
                    {icon("warning")}"You have another draft of this answer, from another tab or device. History keeps both."
                    {choice(&theirs, "Keep this one", true)}{choice(&theirs, "Take the other", false)}
                </p>
            })
        };
        let failure = Memo::new(move |_| self.sync.read().failure.as_ref().map(ToString::to_string));
        let failure = move || {
            failure.get().map(|why| view! { <p class="banner warning">{icon("warning")}{format!("Your draft is in this browser alone. {why}")}</p> })
        };
        (conflict, failure).into_any()
    }
}
