//! What every page shares: the routes and the header.

use leptos::prelude::*;
use leptos_router::components::{Route, Router, Routes};
use leptos_router::path;
use warpschool_kit::header::{Application, Header, stored_name};

use crate::catalogue::CataloguePage;
use crate::chapter::ChapterPage;
use crate::exercise::ExercisePage;
use crate::playground::PlaygroundPage;
use crate::widgets::not_found;

#[component]
pub fn App() -> impl IntoView {
    provide_context(crate::debugger::PROBES);
    view! {
        <Router base=base_path()>
            <Header application=Application::Practice name=stored_name() />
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
