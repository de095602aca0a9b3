//! The tools above an editor: run history, sharing, download and the table of equivalents.

mod download;
mod history;
mod share;
mod subject;

use leptos::prelude::*;
use warpschool_api::Language;
use warpschool_kit::dialog::Modal;
use wasm_bindgen::{JsCast, JsValue};

use self::share::Shared;
pub use self::subject::Subject;
use crate::chart::chart;
use crate::playground::{File, Project};
use crate::runner::Runner;
use crate::widgets::icon;

/// How much of a project a dialog shows, in bytes.
const PREVIEW_BYTES: usize = 20_000;

#[derive(Clone)]
enum Dialog {
    History,
    Share,
    Download,
    Equivalents,
    /// A link's code, which would replace a draft.
    Offer(Shared),
    BadLink(String),
}

#[derive(Clone, Copy)]
pub struct Tools {
    subject: Subject,
    language: Memo<Language>,
    runner: Runner,
    dialog: RwSignal<Option<Dialog>>,
}

impl Tools {
    pub fn new(subject: Subject, language: Memo<Language>, runner: Runner) -> Self {
        let tools = Self { subject, language, runner, dialog: RwSignal::default() };
        tools.follow_links();
        tools
    }

    pub fn view(self) -> AnyView {
        let button = |(picture, label, dialog): (_, &'static str, Dialog)| {
            view! {
                <button class="button quiet" title=label aria-haspopup="dialog" on:click=move |_| self.dialog.set(Some(dialog.clone()))>
                    {icon(picture)}<span>{label}</span>
                </button>
            }
        };
        let buttons = [
            ("history", "History", Dialog::History),
            ("share", "Share", Dialog::Share),
            ("download", "Download", Dialog::Download),
            ("book", "Equivalents", Dialog::Equivalents),
        ];
        view! {
            <div class="tools" role="group" aria-label="Tools">{buttons.map(button)}</div>
            {move || self.dialog.get().map(|dialog| untrack(|| self.show(dialog)))}
        }
        .into_any()
    }

    fn show(self, dialog: Dialog) -> AnyView {
        let is_wide = matches!(dialog, Dialog::Equivalents);
        let frame = Modal::default();
        let close = frame.closer();
        let (title, body) = match dialog {
            Dialog::History => ("History", self.history(close)),
            Dialog::Share => ("Share", self.share()),
            Dialog::Download => ("Download", self.download()),
            Dialog::Equivalents => ("Equivalents", equivalents()),
            Dialog::Offer(shared) => ("Open the shared code?", self.offer(shared, close)),
            Dialog::BadLink(why) => ("The link could not be opened", share::refusal(why)),
        };
        frame.view(title, is_wide, body, Callback::new(move |()| self.dialog.set(None)))
    }
}

fn equivalents() -> AnyView {
    let search = RwSignal::new(String::new());
    view! {
        <label class="field">
            "Search"
            <input class="code" type="search" spellcheck="false" on:input=move |event| search.set(event_target_value(&event)) />
        </label>
        {chart("equivalents", move || search.get().into(), drop)}
    }
    .into_any()
}

/// The start of a project's code, as text.
fn preview(project: &Project) -> AnyView {
    let file = |File { name, text }: &File| match project.files.len() {
        1 => text.clone(),
        _ => format!("──── {name} ────\n{text}\n"),
    };
    let mut text: String = project.files.iter().map(file).collect();
    if text.len() > PREVIEW_BYTES {
        text.truncate(text.floor_char_boundary(PREVIEW_BYTES));
        text.push_str("\n[The rest is not shown here.]");
    }
    view! { <pre class="preview" tabindex="0">{text}</pre> }.into_any()
}

/// Tells of a failure as soon as there is one.
fn trouble(problem: RwSignal<Option<String>>) -> AnyView {
    let alert = |why: String| view! { <p class="banner warning" role="alert">{icon("warning")}{why}</p> };
    (move || problem.get().map(alert)).into_any()
}

fn message_of(error: JsValue) -> String {
    error
        .dyn_ref::<js_sys::Error>()
        .map_or_else(|| "no reason was given".into(), |error| error.message().into())
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("the tools' types have text keys")
}
