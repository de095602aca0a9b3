//! A dialog that is open for as long as its view is in the page.

use leptos::html::Dialog;
use leptos::prelude::*;
use web_sys::{Event, HtmlDialogElement};

use crate::widgets::icon;

/// Handles a dialog's `close`. The browser sends it a frame late, when the element may be showing the next dialog.
pub fn unless_reopened(closed: impl Fn()) -> impl Fn(Event) {
    move |event| {
        if !event_target::<HtmlDialogElement>(&event).open() {
            closed();
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Modal(NodeRef<Dialog>);

impl Modal {
    /// The browser's own closing gives the focus back to where it was.
    pub fn closer(self) -> Callback<()> {
        Callback::new(move |()| _ = self.0.try_get_untracked().flatten().map(|frame| frame.close()))
    }

    pub fn view(self, title: &str, is_wide: bool, body: AnyView, closed: Callback<()>) -> AnyView {
        let (frame, close) = (self.0, self.closer());
        frame.on_load(|frame| _ = frame.show_modal());
        view! {
            <dialog class:wide=is_wide aria-label=title.to_owned() node_ref=frame on:close=unless_reopened(move || _ = closed.try_run(()))>
                <header>
                    <h2>{title.to_owned()}</h2>
                    <button type="button" class="button quiet square" aria-label="Close" on:click=move |_| close.run(())>{icon("close")}</button>
                </header>
                <div class="dialog-body" tabindex="0" role="group" aria-label="Contents">{body}</div>
            </dialog>
        }
        .into_any()
    }
}
