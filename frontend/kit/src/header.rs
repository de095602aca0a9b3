//! The bar at the top of every page, and the theme.

use leptos::ev;
use leptos::prelude::*;
use leptos_router::hooks::use_location;

use crate::http::{self, encoded};
use crate::storage::{self, Key, KnownAccount};
use crate::widgets::{icon, listen};

/// Each has an HTML page of its own, so a link from one to the other loads a page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Application {
    Practice,
    Classroom,
}

/// Of whoever is signed in, as far as this browser knows.
pub fn stored_name() -> Signal<Option<String>> {
    let read = || storage::load(Key::Account).map(|account: KnownAccount| account.name);
    let name = RwSignal::new(read());
    listen(ev::storage, move |_| name.set(read()));
    name.into()
}

#[component]
pub fn Header(application: Application, name: Signal<Option<String>>) -> impl IntoView {
    let location = use_location();
    let place = Memo::new(move |_| {
        let path = location.pathname.read();
        match application {
            Application::Practice if path.trim_end_matches('/').ends_with("/playground") => {
                "playground".into()
            }
            Application::Practice => "./".into(),
            Application::Classroom => path.split('/').nth(1).unwrap_or_default().to_owned(),
        }
    });
    let link = move |home: Application, page: &'static str, query: String, text: String| {
        let (rel, is_current) = ((home != application).then_some("external"), move || place.get() == page);
        view! { <a href=format!("{page}{query}") rel=rel aria-current=move || is_current().then_some("true")><span>{text}</span></a> }
    };
    let person = move || match name.get() {
        Some(name) => link(Application::Classroom, "account", String::new(), name),
        None => {
            let query = match application {
                Application::Practice => format!("?next={}", encoded(&location.pathname.get())),
                Application::Classroom => String::new(),
            };
            link(Application::Classroom, "sign-in", query, "Sign in".into())
        }
    };
    let has_server = !http::is_absent();
    view! {
        <header class="site-header">
            <a class="brand" href="./" rel=(application != Application::Practice).then_some("external")><span>"Warpschool"</span></a>
            <nav aria-label="Site">
                {link(Application::Practice, "./", String::new(), "Lessons".into())}
                {link(Application::Practice, "playground", String::new(), "Playground".into())}
                {has_server.then(|| link(Application::Classroom, "courses", String::new(), "Courses".into()))}
                {has_server.then_some(view! { <div class="person">{person}</div> })}
            </nav>
            {theme_switch()}
        </header>
    }
}

/// The theme follows the system's until the user picks the other one.
fn theme_switch() -> AnyView {
    let query = window().match_media("(prefers-color-scheme: dark)").ok().flatten();
    let system_is_dark = RwSignal::new(query.as_ref().is_some_and(web_sys::MediaQueryList::matches));
    if let Some(query) = query {
        let follow = wasm_bindgen::closure::Closure::<dyn Fn()>::new({
            let query = query.clone();
            move || system_is_dark.set(query.matches())
        });
        query.set_onchange(Some(&follow.into_js_value().into()));
    }
    let chosen = RwSignal::new(storage::load::<bool>(Key::DarkTheme));
    let is_dark = move || chosen.get().unwrap_or_else(|| system_is_dark.get());
    Effect::new(move || {
        let theme = if is_dark() { "dark" } else { "light" };
        document().document_element().map(|root| root.set_attribute("data-theme", theme));
    });
    let switch = move |_| {
        let choice = Some(!is_dark()).filter(|&dark| dark != system_is_dark.get());
        storage::remember(Key::DarkTheme, &choice);
        chosen.set(choice);
    };
    let label = move || if is_dark() { "Use the light theme" } else { "Use the dark theme" };
    view! { <button class="button quiet square" aria-label=label title=label on:click=switch>{icon("theme")}</button> }
        .into_any()
}
