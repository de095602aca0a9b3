//! Links that hold code in their fragment, which no server sees. script/tools/link.ts packs it.

use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;
use leptos_router::hooks::{use_location, use_navigate};
use serde::{Deserialize, Serialize};
use warpschool_api::Language;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{FocusEvent, HtmlInputElement};

use super::{Dialog, Tools, message_of, preview, to_json, trouble};
use crate::playground::Project;
use crate::widgets::{copy, grouped, icon, in_place};

const PREFIX: &str = "#share=";
/// Some mail and chat programs cut a longer link.
const SAFE_LENGTH: usize = 2000;

#[wasm_bindgen(raw_module = "warpschool-host")]
extern "C" {
    #[wasm_bindgen(js_name = packLink, catch)]
    async fn pack(json: &str) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_name = unpackLink, catch)]
    async fn unpack(fragment: &str) -> Result<JsValue, JsValue>;
}

/// A stored format: links of every release must open.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Shared {
    /// Absent for the playground.
    exercise: Option<String>,
    language: Language,
    project: Project,
}

impl Tools {
    pub(super) fn share(self) -> AnyView {
        let language = self.language.get_untracked();
        let json = to_json(&Shared {
            exercise: self.subject.exercise_id(),
            language,
            project: self.subject.project(language),
        });
        let (origin, path) =
            (location().origin().unwrap_or_default(), location().pathname().unwrap_or_default());
        let (link, problem) = (RwSignal::new(None), RwSignal::new(None));
        spawn_local(async move {
            let address = |packed| format!("{origin}{path}?language={}{PREFIX}{packed}", language.id());
            match pack(&json).await {
                Ok(packed) => _ = link.try_set(packed.as_string().map(address)),
                Err(why) => _ = problem.try_set(Some(message_of(why))),
            }
        });
        view! { {trouble(problem)} {move || link.get().map(link_form)} }.into_any()
    }

    /// Opens a link in the page's address, now or when one is pasted there.
    pub(super) fn follow_links(self) {
        let (location, navigate) = (use_location(), use_navigate());
        let arrived = RwSignal::new(None::<Shared>);
        Effect::new(move || {
            let Some(fragment) = location.hash.read().strip_prefix(PREFIX).map(str::to_owned) else { return };
            let (navigate, path) = (navigate.clone(), location.pathname.get_untracked());
            spawn_local_scoped_with_cancellation(async move {
                let shared = self.read_link(&fragment).await;
                let language =
                    shared.as_ref().map_or(self.language.get_untracked(), |shared| shared.language);
                // The fragment goes, or a reload would bring the link's code back over later work.
                navigate(&format!("{path}?language={}", language.id()), in_place());
                match shared {
                    Err(why) => self.dialog.set(Some(Dialog::BadLink(why))),
                    Ok(shared) => arrived.set(Some(shared)),
                }
            });
        });
        // The page takes up the address's language a moment later.
        Effect::new(move || {
            let language = self.language.get();
            let Some(shared) = arrived.get().filter(|shared| shared.language == language) else { return };
            arrived.set(None);
            untrack(|| match shared.project.has_code_of(&self.subject.project(language)) {
                true => {}
                false if self.subject.is_untouched() => self.subject.replace(opened(), shared.project),
                false => self.dialog.set(Some(Dialog::Offer(shared))),
            });
        });
    }

    async fn read_link(self, fragment: &str) -> Result<Shared, String> {
        let json = unpack(fragment).await.map_err(message_of)?.as_string().unwrap_or_default();
        let is_whole = |Shared { exercise, language, project }: &Shared| {
            let takes_one_file = exercise.is_some() || *language == Language::Wgsl;
            project.has_usable_files() && (project.files.len() == 1 || !takes_one_file)
        };
        let shared = serde_json::from_str(&json).ok().filter(is_whole);
        let shared: Shared =
            shared.ok_or("This link is damaged: what it holds is no code of Warpschool's.")?;
        if shared.exercise != self.subject.exercise_id() {
            return Err("This link's code belongs to another page.".into());
        }
        match self.subject.exercise() {
            Some(exercise) if !exercise.entry.languages.contains(&shared.language) => Err(format!(
                "This link's code is in {}, which this exercise does not offer.",
                shared.language
            )),
            _ => Ok(shared),
        }
    }

    pub(super) fn offer(self, Shared { language, project, .. }: Shared, close: Callback<()>) -> AnyView {
        let (problem, code) = (RwSignal::new(None), preview(&project));
        view! {
            {trouble(problem)}
            <p>{format!("You have {language} code of your own here. If you open the link's, yours is kept under History.")}</p>
            {code}
            <div class="actions">
                <button class="button primary" on:click=move |_| self.adopt(opened(), project.clone(), close, problem)>"Open it"</button>
                <button class="button" on:click=move |_| close.run(())>"Keep mine"</button>
            </div>
        }
        .into_any()
    }
}

fn opened() -> String {
    "This code came from a shared link.".into()
}

fn link_form(link: String) -> AnyView {
    let told = RwSignal::new("");
    let length = (link.len() > SAFE_LENGTH).then(|| {
        format!(
            " It has {} characters, and some chat programs cut links that long.",
            grouped(link.len() as u64)
        )
    });
    let link = StoredValue::new(link);
    let select = |event: FocusEvent| event_target::<HtmlInputElement>(&event).select();
    let copy_link = move |_| {
        let link = link.get_value();
        spawn_local(async move {
            let by_hand = "The browser would not copy it. Select the link, and copy it yourself.";
            told.try_set(if copy(&link).await.is_ok() { "Copied." } else { by_hand });
        });
    };
    view! {
        <p>"The link itself holds your code as it is now. Nothing is uploaded, and later edits do not change it."{length}</p>
        <label class="field">
            "Link"
            <input class="code" readonly value=link.get_value() on:focus=select />
        </label>
        <div class="actions">
            <button class="button primary" on:click=copy_link>{icon("copy")}"Copy the link"</button>
            <span aria-live="polite">{told}</span>
        </div>
    }
    .into_any()
}

pub(super) fn refusal(why: String) -> AnyView {
    view! { <p role="alert">{why}</p><p>"Your own code is as you left it."</p> }.into_any()
}
