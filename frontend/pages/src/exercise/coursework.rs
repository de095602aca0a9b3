//! Where an exercise is opened from a course: the classroom's strip above the editor, which is loaded only then.

use leptos::prelude::*;
use leptos_router::hooks::use_query_map;
use warpschool_api::Language;

use super::Draft;
use crate::chart::{chart, json};
use crate::tabs::Tabs;
use crate::{debugger, server};

fn is_asked(name: &str) -> bool {
    use_query_map().read_untracked().get_str(name).is_some() && !server::is_absent()
}

/// The page shows a submission, so nothing that is done on it may be kept as the reader's own work.
pub fn is_borrowed() -> bool {
    is_asked("submission")
}

pub fn strip(draft: Draft, language: Memo<Language>, tabs: Tabs) -> Option<AnyView> {
    let is_borrowed = is_borrowed();
    let answer = move || {
        let language = language.get();
        json(&(language, &draft.document.read().text, draft.edited_in.get() == Some(language)))
    };
    let show = move |code| match is_borrowed {
        true => {
            draft.edit(code);
            tabs.open(debugger::TAB);
        }
        false => draft.replace("This is the answer that the server holds.".into(), code),
    };
    (is_borrowed || is_asked("item")).then(|| chart("coursework", answer, show))
}
