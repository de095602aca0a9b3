//! The header, the router and the line that tells what was just done.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use leptos::prelude::*;
use leptos_router::components::{Route, Router, Routes};
use leptos_router::hooks::{use_location, use_navigate};
use leptos_router::{NavigateOptions, path};
use warpschool_classroom_api::Session;
use warpschool_kit::header::{Application, Header};

use super::{account, afresh, course, icon, load, set_account};
use crate::routes;

const ANNOUNCED_FOR: Duration = Duration::from_secs(5);

type Navigate = Rc<dyn Fn(&str, NavigateOptions)>;

thread_local! {
    static NAVIGATE: RefCell<Option<Navigate>> = RefCell::default();
    static ROUTED: Cell<Option<(Memo<String>, Memo<String>)>> = const { Cell::new(None) };
    /// With its number, so that an earlier one's time does not end it.
    static ANNOUNCEMENT: ArcRwSignal<(u32, String)> = ArcRwSignal::default();
}

#[component]
pub fn App() -> impl IntoView {
    let name = Signal::derive(|| account().map(|account| account.name));
    let announcement = || {
        let (_, text) = ANNOUNCEMENT.with(Get::get);
        (!text.is_empty()).then(|| view! { <p>{icon("check")}{text}</p> })
    };
    view! {
        <Router>
            <Header application=Application::Classroom name=name />
            <main class="classroom">
                <Routes fallback=|| ()><Route path=path!("/*path") view=pages /></Routes>
                <div class="announcement" aria-live="polite">{announcement}</div>
            </main>
        </Router>
    }
}

fn pages() -> AnyView {
    NAVIGATE.set(Some(Rc::new(use_navigate())));
    let path = use_location().pathname;
    ROUTED.set(Some((path, use_location().search)));
    let segments = Memo::new(move |_| {
        path.read().split('/').filter(|segment| !segment.is_empty()).map(str::to_owned).collect::<Vec<_>>()
    });
    // A course's frame stays while its pages change.
    let outer = Memo::new(move |_| {
        let segments = segments.read();
        let is_course = segments.first().is_some_and(|first| first == "courses");
        segments.iter().take(if is_course { 2 } else { usize::MAX }).cloned().collect::<Vec<_>>()
    });
    let page = move || {
        let outer = outer.get();
        afresh(untrack(|| match outer.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["courses", id] => course::frame(id, segments),
            ref path => routes::site(path),
        }))
    };
    load("/api/session".into(), move |session: Session, _| {
        set_account(session.account);
        page.into_any()
    })
}

/// The classroom's code is at work in a practice page, which it must not leave.
pub(super) fn is_guest() -> bool {
    NAVIGATE.with_borrow(Option::is_none)
}

/// The practice pages' router must leave a guest's links alone.
pub(super) fn link_relation() -> Option<&'static str> {
    is_guest().then_some("external")
}

/// The path and the query. The router knows them a moment before the browser does.
pub(super) fn here() -> (String, String) {
    match ROUTED.get() {
        Some((path, search)) => (path.get_untracked(), search.get_untracked()),
        None => (
            location().pathname().unwrap_or_default(),
            location().search().unwrap_or_default().replacen('?', "", 1),
        ),
    }
}

/// Opens another of the classroom's pages.
pub fn go(address: &str) {
    match NAVIGATE.with_borrow(Clone::clone) {
        Some(navigate) => navigate(address, NavigateOptions { resolve: false, ..NavigateOptions::default() }),
        None => _ = location().assign(address),
    }
}

pub fn query(name: &str) -> Option<String> {
    web_sys::UrlSearchParams::new_with_str(&here().1).ok()?.get(name)
}

/// What follows the address's `#`.
pub fn fragment() -> String {
    location().hash().unwrap_or_default().trim_start_matches('#').to_owned()
}

/// Tells for a moment that something was done.
pub fn announce(text: &str) {
    let announcement = ANNOUNCEMENT.with(Clone::clone);
    let number = announcement.read_untracked().0 + 1;
    announcement.set((number, text.into()));
    let end = move || {
        if announcement.read_untracked().0 == number {
            announcement.set((number, String::new()));
        }
    };
    set_timeout(end, ANNOUNCED_FOR);
}
