//! Small pieces that several pages use.

use leptos::ev::EventDescriptor;
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::query_signal_with_options;
use warpschool_api::Language;

use crate::http::{self, ServerError};
use crate::storage::{self, Key, NotSaved};

#[wasm_bindgen::prelude::wasm_bindgen(raw_module = "warpschool-host")]
extern "C" {
    /// Has the browser download a file.
    #[wasm_bindgen(js_name = saveFile)]
    pub fn save_text(name: &str, text: &str);

    #[wasm_bindgen(js_name = saveFile)]
    pub fn save_bytes(name: &str, bytes: &[u8]);

    #[wasm_bindgen(js_name = copyText, catch)]
    pub async fn copy(text: &str) -> Result<(), wasm_bindgen::JsValue>;
}

/// One of the pictures in styles/icons.css. It says nothing that the text beside it does not.
pub fn icon(name: &str) -> AnyView {
    view! { <span class=format!("icon icon-{name}") aria-hidden="true"></span> }.into_any()
}

/// Plain text in which code stands between backticks.
pub fn prose(text: &str) -> AnyView {
    let pieces: Vec<&str> = text.split('`').collect();
    let piece = |(index, &piece): (usize, &&str)| match index % 2 {
        0 => piece.to_owned().into_any(),
        _ if index + 1 == pieces.len() => format!("`{piece}").into_any(),
        _ => view! { <code>{piece.to_owned()}</code> }.into_any(),
    };
    pieces.iter().enumerate().map(piece).collect_view().into_any()
}

/// HTML that the server made from Markdown. No other text comes here.
pub fn rich_text(mut html: String) -> AnyView {
    // These may scroll sideways, which the keyboard must be able to do too.
    for opening in ["<pre", "<table", r#"<math display="block""#] {
        html = html.replace(opening, &format!(r#"{opening} tabindex="0""#));
    }
    view! { <div class="rich-text" inner_html=html></div> }.into_any()
}

/// With commas between the thousands.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// "1 case", "2 cases".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

pub fn set_title(title: &str) {
    document().set_title(&format!("{title} · Warpschool"));
}

/// Listens on the window for as long as the calling view lives.
pub fn listen<E: EventDescriptor + 'static>(event: E, listener: impl Fn(E::EventType) + 'static)
where
    E::EventType: wasm_bindgen::JsCast,
{
    let handle = window_event_listener(event, listener);
    on_cleanup(move || handle.remove());
}

pub fn message_page(title: &'static str, text: String, action: Option<AnyView>) -> AnyView {
    set_title(title);
    view! {
        <section class="message-page">
            <h1>{title}</h1>
            <p>{text}</p>
            <div class="actions">{action}<a class="button" href="./" rel="external">"See all lessons"</a></div>
        </section>
    }
    .into_any()
}

pub fn not_found(text: &str) -> AnyView {
    message_page("Page not found", text.into(), None)
}

/// A page that needs something from the server first.
pub fn loaded<T: Clone + 'static>(
    resource: LocalResource<Result<T, ServerError>>,
    page: fn(T) -> AnyView,
) -> AnyView {
    let view = move || match resource.get() {
        None => view! { <p class="loading">"Loading…"</p> }.into_any(),
        Some(Ok(value)) => untrack(|| page(value)),
        Some(Err(error)) if error.is_not_found() => not_found(&error.to_string()),
        Some(Err(error)) => {
            let retry = view! { <button class="button primary" on:click=move |_| resource.refetch()>"Try again"</button> };
            message_page("This page could not be loaded", error.to_string(), Some(retry.into_any()))
        }
    };
    view.into_any()
}

/// Changes the present page's address, which is given whole: resolved, it would get the site's folder twice.
pub fn in_place() -> NavigateOptions {
    NavigateOptions { replace: true, scroll: false, resolve: false, ..NavigateOptions::default() }
}

/// The page's language, and the switch that changes it. The address decides, or else the last choice.
pub fn language_switch(offered: Vec<Language>) -> (Memo<Language>, AnyView) {
    let (asked, ask) = query_signal_with_options::<String>("language", in_place());
    let usual = storage::load(Key::Language).filter(|language| offered.contains(language));
    let runs_in_tab = Some(Language::Wgsl).filter(|wgsl| http::is_absent() && offered.contains(wgsl));
    let usual = usual.or(runs_in_tab).or(offered.first().copied()).unwrap_or(Language::Cuda);
    let known = offered.clone();
    let current = Memo::new(move |_| {
        asked
            .get()
            .and_then(|id| Language::from_id(&id))
            .filter(|asked| known.contains(asked))
            .unwrap_or(usual)
    });
    let button = |language: Language| {
        let choose = move |_| {
            storage::remember(Key::Language, &language);
            ask.set(Some(language.id().into()));
        };
        let is_current = move || (current.get() == language).to_string();
        view! { <button aria-pressed=is_current on:click=choose>{language.to_string()}</button> }
    };
    let buttons = offered.into_iter().map(button).collect_view();
    (current, view! { <div class="segments" role="group" aria-label="Language">{buttons}</div> }.into_any())
}

/// Warns for as long as the user's work is not saved, and has the browser ask before it leaves.
pub fn unsaved_warning(problem: RwSignal<Option<NotSaved>>) -> AnyView {
    listen(leptos::ev::beforeunload, move |event| {
        if problem.get_untracked().is_some() {
            event.prevent_default();
        }
    });
    let warning = |problem: NotSaved| view! { <p class="banner warning" role="alert">{icon("warning")}{problem.to_string()}</p> };
    (move || problem.get().map(warning)).into_any()
}

/// Tells what was just done, and offers to take it back.
pub fn undo_banner(done: String, undo: impl Fn() + 'static) -> AnyView {
    view! {
        <p class="banner">{icon("info")}{done}<button class="link" on:click=move |_| undo()>"Undo"</button></p>
    }
    .into_any()
}

/// A table whose first cell names each row. It scrolls sideways where it is too wide.
pub fn table(label: &str, headings: &[&str], rows: Vec<Vec<AnyView>>) -> AnyView {
    table_around(label, headings, table_rows(rows))
}

/// Its frame is never made again, and so keeps the focus.
pub fn live_table(
    label: &str,
    headings: &[&str],
    rows: impl Fn() -> Vec<Vec<AnyView>> + Send + Sync + 'static,
) -> AnyView {
    table_around(label, headings, (move || table_rows(rows())).into_any())
}

fn table_rows(rows: Vec<Vec<AnyView>>) -> AnyView {
    let cell = |(column, content): (usize, AnyView)| match column {
        0 => view! { <th scope="row">{content}</th> }.into_any(),
        _ => view! { <td>{content}</td> }.into_any(),
    };
    let row =
        |cells: Vec<AnyView>| view! { <tr>{cells.into_iter().enumerate().map(cell).collect_view()}</tr> };
    rows.into_iter().map(row).collect_view().into_any()
}

fn table_around(label: &str, headings: &[&str], rows: AnyView) -> AnyView {
    let headings =
        headings.iter().map(|&heading| view! { <th scope="col">{heading.to_owned()}</th> }).collect_view();
    view! {
        <div class="table" role="group" tabindex="0" aria-label=label.to_owned()>
            <table><thead><tr>{headings}</tr></thead><tbody>{rows}</tbody></table>
        </div>
    }
    .into_any()
}
