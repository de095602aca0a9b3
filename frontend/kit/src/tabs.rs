//! The views of a pane, one at a time.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

/// Which view is open, the first to begin with. Any part of the page may open another, by its name.
#[derive(Clone, Copy, Default)]
pub struct Tabs(RwSignal<&'static str>);

pub struct Tab {
    name: &'static str,
    is_offered: Signal<bool>,
    body: Box<dyn Fn() -> AnyView + Send + Sync>,
}

impl Tab {
    /// `body` is made when the tab opens and dropped when it closes, so lasting state belongs outside it.
    /// The first tab's is made once, and only hidden.
    pub fn new(name: &'static str, body: impl Fn() -> AnyView + Send + Sync + 'static) -> Self {
        Self { name, is_offered: true.into(), body: Box::new(body) }
    }

    pub fn offered_when(self, is_offered: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { is_offered: Signal::derive(is_offered), ..self }
    }
}

impl Tabs {
    pub const RESULT: &str = "Result";

    pub fn open(self, name: &'static str) {
        self.0.set(name);
    }

    pub fn view(self, tabs: Vec<Tab>) -> AnyView {
        let usual = tabs.first().map_or("", |tab| tab.name);
        let all: Vec<_> = tabs.iter().map(|tab| (tab.name, tab.is_offered)).collect();
        let offered = Memo::new(move |_| {
            all.iter().filter(|(_, is_offered)| is_offered.get()).map(|&(name, _)| name).collect::<Vec<_>>()
        });
        let current = Memo::new(move |_| {
            Some(self.0.get()).filter(|name| offered.read().contains(name)).unwrap_or(usual)
        });
        let button = move |name: &'static str| {
            let is_current = move || current.get() == name;
            view! {
                <button
                    role="tab"
                    id=id_of(name)
                    aria-controls="result-panel"
                    aria-selected=move || is_current().to_string()
                    tabindex=move || if is_current() { "0" } else { "-1" }
                    on:click=move |_| self.open(name)
                >{name}</button>
            }
        };
        let mut tabs = tabs.into_iter();
        let first = tabs.next().map(|tab| (tab.body)());
        let others: Vec<Tab> = tabs.collect();
        let other = move || {
            let name = current.get();
            others.iter().find(|tab| tab.name == name).map(|tab| untrack(&tab.body))
        };
        view! {
            <div
                class="tabs"
                role="tablist"
                aria-label="View"
                on:keydown=move |event| self.follow_key(&event, &offered.get(), current.get())
            >{move || offered.get().into_iter().map(button).collect_view()}</div>
            <div class="result" id="result-panel" tabindex="0" role="tabpanel" aria-labelledby=move || id_of(current.get())>
                <div class="stack" hidden=move || current.get() != usual>{first}</div>
                {other}
            </div>
        }
        .into_any()
    }

    fn follow_key(self, event: &KeyboardEvent, offered: &[&'static str], current: &str) {
        let (index, count) = (offered.iter().position(|&name| name == current).unwrap_or(0), offered.len());
        let name = offered[match event.key().as_str() {
            "ArrowRight" => (index + 1) % count,
            "ArrowLeft" => (index + count - 1) % count,
            "Home" => 0,
            "End" => count - 1,
            _ => return,
        }];
        event.prevent_default();
        self.open_with_focus(name);
    }

    pub fn open_with_focus(self, name: &'static str) {
        self.open(name);
        if let Some(button) = document().get_element_by_id(&id_of(name)) {
            _ = button.unchecked_ref::<web_sys::HtmlElement>().focus();
        }
    }
}

fn id_of(name: &str) -> String {
    format!("tab-{}", name.replace(' ', "-"))
}
