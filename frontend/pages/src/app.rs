//! What every page shares: the routes, the header and the theme.

use leptos::prelude::*;
use leptos_router::components::{Route, Router, Routes};
use leptos_router::hooks::use_location;
use leptos_router::path;

use crate::catalogue::CataloguePage;
use crate::chapter::ChapterPage;
use crate::exercise::ExercisePage;
use crate::playground::PlaygroundPage;
use crate::storage::{self, Key};
use crate::widgets::{icon, not_found};

#[component]
pub fn App() -> impl IntoView {
    view! {
        <Router base=base_path()>
            <Header />
            <main>
                <Routes fallback=|| not_found("No page has this address.")>
                    <Route path=path!("/") view=CataloguePage />
                    <Route path=path!("/lessons/:id") view=ChapterPage />
                    <Route path=path!("/exercises/:id") view=ExercisePage />
                    <Route path=path!("/playground") view=PlaygroundPage />
                </Routes>
            </main>
        </Router>
    }
}

/// The folder that `<base>` names, without its last slash. Every address in the pages is relative to it.
fn base_path() -> String {
    let base = document().base_uri().ok().flatten().and_then(|base| web_sys::Url::new(&base).ok());
    base.map(|base| base.pathname().trim_end_matches('/').to_owned()).unwrap_or_default()
}

#[component]
fn Header() -> impl IntoView {
    let path = use_location().pathname;
    let in_playground = move || path.read().trim_end_matches('/').ends_with("/playground");
    view! {
        <header class="site-header">
            <a class="brand" href="./">"Warpschool"</a>
            <nav aria-label="Site">
                <a href="./" aria-current=move || (!in_playground()).then_some("true")>"Lessons"</a>
                <a href="playground" aria-current=move || in_playground().then_some("page")>"Playground"</a>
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
