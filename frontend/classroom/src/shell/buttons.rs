//! Buttons, each ended by what it does.

use std::rc::Rc;

use leptos::prelude::*;
use warpschool_kit::dialog::Modal;
use warpschool_kit::widgets::copy;

use super::tasks::{Action, action, form_with};
use super::{Failure, Kept, Task, announce, api, icon, paragraph};

#[derive(Default)]
pub struct Button {
    label: String,
    name: Option<String>,
    icon: Option<&'static str>,
    kind: &'static str,
    is_disabled: bool,
    is_wide: bool,
}

pub fn button(label: &str) -> Button {
    Button { label: label.into(), ..Button::default() }
}

type DialogBody = dyn Fn(Callback<()>) -> AnyView;

impl Button {
    pub fn icon(self, name: &'static str) -> Self {
        Self { icon: Some(name), ..self }
    }

    pub fn primary(self) -> Self {
        Self { kind: "primary", ..self }
    }

    pub fn danger(self) -> Self {
        Self { kind: "danger", ..self }
    }

    pub fn quiet(self) -> Self {
        Self { kind: "quiet", ..self }
    }

    /// A fuller name for screen readers, where many buttons have one label.
    pub fn named(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    pub fn disabled(self, is_disabled: bool) -> Self {
        Self { is_disabled, ..self }
    }

    /// Its dialog fills the window.
    pub fn wide(self) -> Self {
        Self { is_wide: true, ..self }
    }

    pub fn on(self, click: impl Fn() + 'static) -> AnyView {
        self.view(None, Box::new(click))
    }

    pub fn runs<F: Future<Output = Result<(), Failure>> + 'static>(
        self,
        work: impl Fn() -> F + 'static,
    ) -> AnyView {
        self.running(action(work))
    }

    pub fn confirms<F: Future<Output = Result<(), Failure>> + 'static>(
        self,
        question: &str,
        work: impl Fn() -> F + 'static,
    ) -> AnyView {
        self.confirming(question.into(), action(work))
    }

    /// The dialog's body is given what closes it.
    pub fn opens(self, title: &str, body: impl Fn(Callback<()>) -> AnyView + 'static) -> AnyView {
        self.opening(title.into(), Rc::new(body))
    }

    pub fn copies(self, text: &str) -> AnyView {
        let text = text.to_owned();
        self.runs(move || {
            let text = text.clone();
            async move {
                copy(&text)
                    .await
                    .map_err(|_| "The browser would not copy it. Select it, and copy it yourself.")?;
                announce("Copied.");
                Ok(())
            }
        })
    }

    pub fn downloads(self, address: &str) -> AnyView {
        let address = address.to_owned();
        self.runs(move || {
            let address = address.clone();
            async move { Ok(api::download(&address).await?) }
        })
    }

    pub fn leads_to(self, address: &str) -> AnyView {
        self.link(address, super::app::link_relation())
    }

    /// Leads to one of the practice pages.
    pub fn leaves_for(self, address: &str) -> AnyView {
        self.link(address, Some("external"))
    }

    fn link(self, address: &str, rel: Option<&'static str>) -> AnyView {
        view! {
            <a class=format!("button {}", self.kind) href=address.to_owned() rel=rel aria-label=self.name>
                {self.icon.map(icon)}{self.label}
            </a>
        }
        .into_any()
    }

    fn view(self, task: Option<Task>, click: Box<dyn Fn()>) -> AnyView {
        let is_busy = move || task.is_some_and(Task::is_busy);
        let picture = self.icon;
        view! {
            <button
                type="button"
                class=format!("button {}", self.kind)
                aria-label=self.name
                aria-disabled=move || is_busy().then_some("true")
                disabled=self.is_disabled
                on:click=move |_| click()
            >{move || if is_busy() { Some(icon("busy")) } else { picture.map(icon) }}{self.label}</button>
        }
        .into_any()
    }

    fn running(self, work: Action) -> AnyView {
        let task = Task::new();
        (self.view(Some(task), Box::new(move || task.run(work()))), task.problem()).into_any()
    }

    fn confirming(self, question: String, work: Action) -> AnyView {
        let (verb, title) = (self.label.clone(), self.name.clone().unwrap_or_else(|| self.label.clone()));
        let class = if self.kind == "danger" { "button danger" } else { "button primary" };
        self.opens(&title, move |close| {
            let work = work.clone();
            let work = action(move || {
                let work = work();
                async move { work.await.map(|()| _ = close.try_run(())) }
            });
            form_with(
                &verb,
                class,
                vec![paragraph(&question)],
                work,
                button("Cancel").on(move || close.run(())),
            )
        })
    }

    fn opening(self, title: String, body: Rc<DialogBody>) -> AnyView {
        let (body, is_open): (Kept<DialogBody>, _) = (StoredValue::new_local(body), RwSignal::new(false));
        let is_wide = self.is_wide;
        let dialog = move || {
            is_open.get().then(|| {
                let modal = Modal::default();
                let body = untrack(|| body.get_value()(modal.closer()));
                modal.view(&title, is_wide, body, Callback::new(move |()| is_open.set(false)))
            })
        };
        (self.on(move || is_open.set(true)), dialog).into_any()
    }
}

/// Text to be passed on, such as a link.
pub fn copy_field(label: &str, text: &str) -> AnyView {
    let select = |event: web_sys::FocusEvent| event_target::<web_sys::HtmlInputElement>(&event).select();
    view! {
        <div class="copy-field">
            <label class="entry">
                <span>{label.to_owned()}</span>
                <input class="code" readonly prop:value=text.to_owned() on:focus=select />
            </label>
            {button("Copy").icon("copy").copies(text)}
        </div>
    }
    .into_any()
}
