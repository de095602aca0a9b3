//! Who is signed in.

use leptos::prelude::*;
use warpschool_classroom_api::Account;
use warpschool_kit::http::{ServerError, encoded};
use warpschool_kit::storage::{self, Key, KnownAccount};
use warpschool_kit::work;

thread_local! {
    static ACCOUNT: ArcRwSignal<Option<Account>> = ArcRwSignal::default();
}

pub fn account() -> Option<Account> {
    ACCOUNT.with(Get::get)
}

pub fn set_account(account: Option<Account>) {
    let known = account.as_ref().map(|it| KnownAccount { id: it.id.clone(), name: it.name.clone() });
    storage::remember(Key::Account, &known);
    if work::is_signed_in() {
        work::adopt_visitors_work();
    }
    ACCOUNT.with(|current| current.set(account));
}

/// A page that is not for visitors.
pub fn signed_in(page: impl FnOnce(Account) -> AnyView) -> AnyView {
    untrack(account).map(page).unwrap_or_else(|| {
        go_to_sign_in();
        ().into_any()
    })
}

fn go_to_sign_in() {
    let (path, query) = super::app::here();
    let here = if query.is_empty() { path } else { format!("{path}?{query}") };
    _ = location().replace(&format!("/sign-in?next={}", encoded(&here)));
}

/// The server says that nobody is signed in. A page that was being read gives way to the sign-in page, and one that
/// was being changed stays, with all that was typed.
pub(super) fn ended(mut error: ServerError, was_reading: bool) -> ServerError {
    if matches!(super::app::here().0.split('/').nth(1), Some("sign-in" | "welcome" | "join")) {
        return error;
    }
    if was_reading && !super::app::is_guest() {
        go_to_sign_in();
    } else if let ServerError::Refused(refusal) = &mut error {
        refusal.message = "You are signed out. Sign in again in another tab, then try again here.".into();
    }
    error
}
