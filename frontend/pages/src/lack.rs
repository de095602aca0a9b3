//! Says that a language cannot run here, before the student has written anything in it.

use leptos::prelude::*;
use warpschool_api::Language;

use crate::server;
use crate::widgets::icon;

pub fn server_warning(language: Memo<Language>) -> AnyView {
    let capabilities = server::watch_capabilities();
    let warning = move || {
        let language = Some(language.get()).filter(|&language| language != Language::Wgsl)?;
        let text = if server::is_absent() {
            format!(
                "Running {language} needs a server, and this site has none. You can still edit and download it."
            )
        } else {
            let lack = capabilities.read().unavailable.get(&language)?.clone();
            format!("{language} cannot run here. {lack} WGSL still runs, in your browser.")
        };
        Some(view! { <p class="banner warning">{icon("warning")}{text}</p> })
    };
    warning.into_any()
}
