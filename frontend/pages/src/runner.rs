//! One run at a time, with the buttons that start and stop it and the line that tells how it stands.

use std::sync::Arc;

use futures::future::{AbortHandle, abortable};
use leptos::ev;
use leptos::prelude::*;
use warpschool_api::{Report, Verdict};

use crate::report::verdict_words;
use crate::widgets::{icon, listen, prose};

/// Why a run has no verdict, in words for the user.
pub struct Interruption(pub String);

impl<E: std::error::Error> From<E> for Interruption {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

/// A report, with what the page has to add to it.
#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    pub report: Report,
    /// Why no GPU confirmed it, where one might have.
    pub device_note: Option<String>,
}

impl From<Report> for Outcome {
    fn from(report: Report) -> Self {
        Self { report, device_note: None }
    }
}

#[derive(Clone, Copy)]
pub struct Runner {
    /// What is going on, while something is.
    pub activity: RwSignal<Option<String>>,
    /// A run may have an outcome and go on, to confirm it on a GPU.
    pub outcome: RwSignal<Option<Arc<Outcome>>>,
    /// The code has changed since the run began.
    pub is_stale: RwSignal<bool>,
    was_stopped: RwSignal<bool>,
    task: StoredValue<Option<AbortHandle>>,
}

impl Runner {
    pub fn new() -> Self {
        let runner = Self {
            activity: RwSignal::default(),
            outcome: RwSignal::default(),
            is_stale: RwSignal::default(),
            was_stopped: RwSignal::default(),
            task: StoredValue::default(),
        };
        on_cleanup(move || runner.abort());
        runner
    }

    /// Starts a run in place of any other.
    pub fn start(self, run: impl Future<Output = Result<Outcome, Interruption>> + 'static) {
        self.clear();
        self.tell("Running…");
        let (task, handle) = abortable(async move {
            self.conclude(run.await.unwrap_or_else(|why| Report::new(Verdict::NotJudged, why.0).into()));
            self.activity.set(None);
        });
        self.task.set_value(Some(handle));
        wasm_bindgen_futures::spawn_local(async { _ = task.await });
    }

    pub fn tell(self, activity: impl Into<String>) {
        self.activity.set(Some(activity.into()));
    }

    pub fn conclude(self, outcome: Outcome) {
        self.outcome.set(Some(Arc::new(outcome)));
    }

    /// Ends any run, and forgets it.
    pub fn clear(self) {
        self.stop();
        self.outcome.set(None);
        self.is_stale.set(false);
        self.was_stopped.set(false);
    }

    fn stop(self) {
        self.abort();
        self.activity.set(None);
        self.was_stopped.set(true);
    }

    fn abort(self) {
        self.task.try_with_value(|task| task.as_ref().map(AbortHandle::abort));
    }

    /// Stop and Run. Ctrl+Enter runs too, anywhere on the page.
    pub fn buttons(self, run: Callback<()>) -> AnyView {
        listen(ev::keydown, move |event| {
            if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) && !event.repeat() {
                event.prevent_default();
                run.run(());
            }
        });
        view! {
            <button class="button" disabled=move || self.activity.read().is_none() on:click=move |_| self.stop()>
                {icon("stop")} "Stop"
            </button>
            <button class="button primary" title="Ctrl+Enter" aria-keyshortcuts="Control+Enter" on:click=move |_| run.run(())>
                {icon("play")} "Run"
            </button>
        }
        .into_any()
    }

    /// The page's one `role="status"` element. `success` is its word for a clean run.
    pub fn status(self, success: &'static str) -> AnyView {
        let state = Memo::new(move |_| match (self.outcome.get(), self.activity.get()) {
            (Some(outcome), _) => {
                let (tone, word) = verdict_words(outcome.report.verdict, success);
                (tone, format!("{word}. "), outcome.report.summary.clone())
            }
            (None, Some(activity)) => ("busy", String::new(), activity),
            (None, None) if self.was_stopped.get() => {
                ("stop", "Stopped. ".into(), "Your code is as you left it.".into())
            }
            (None, None) => ("idle", String::new(), "Press Run, or Ctrl+Enter, to try your code.".into()),
        });
        let is_outdated = move || self.is_stale.get() && self.outcome.read().is_some();
        view! {
            <div class="status-bar" data-tone=move || state.read().0>
                {move || icon(state.read().0)}
                <p role="status"><strong>{move || state.read().1.clone()}</strong>{move || prose(&state.read().2)}</p>
                <span class="tag" hidden=move || !is_outdated()>"Edited since"</span>
            </div>
        }
        .into_any()
    }
}
