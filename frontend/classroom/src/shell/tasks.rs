//! Work that the user starts: one at a time, with its failure shown.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;
use warpschool_kit::http::ServerError;

use super::{Tone, icon, listen, notice};

/// Why something was not done, in words for the user.
pub struct Failure(pub String);

impl From<ServerError> for Failure {
    fn from(error: ServerError) -> Self {
        Self(error.to_string())
    }
}

impl From<&str> for Failure {
    fn from(message: &str) -> Self {
        Self(message.into())
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self(message)
    }
}

type Work = LocalBoxFuture<'static, Result<(), Failure>>;
pub(super) type Action = Rc<dyn Fn() -> Work>;

pub(super) fn action<F: Future<Output = Result<(), Failure>> + 'static>(
    work: impl Fn() -> F + 'static,
) -> Action {
    Rc::new(move || work().boxed_local())
}

#[derive(Clone, Copy)]
pub struct Task {
    is_busy: RwSignal<bool>,
    problem: RwSignal<Option<String>>,
    owner: StoredValue<Option<leptos::reactive::owner::WeakOwner>>,
}

impl Default for Task {
    fn default() -> Self {
        Self::new()
    }
}

impl Task {
    pub fn new() -> Self {
        let owner = StoredValue::new(Owner::current().map(|owner| owner.downgrade()));
        Self { is_busy: RwSignal::default(), problem: RwSignal::default(), owner }
    }

    /// Does nothing while earlier work goes on. The work ends with the view that made the task.
    pub fn run(self, work: impl Future<Output = Result<(), Failure>> + 'static) {
        self.run_boxed(work.boxed_local());
    }

    fn run_boxed(self, work: Work) {
        let owner = self.owner.try_get_value().flatten().and_then(|owner| owner.upgrade());
        let Some(owner) = owner.filter(|_| !self.is_busy.get_untracked()) else { return };
        self.is_busy.set(true);
        self.problem.set(None);
        owner.with(|| {
            spawn_local_scoped_with_cancellation(async move {
                self.problem.try_set(work.await.err().map(|failure| failure.0));
                self.is_busy.try_set(false);
            });
        });
    }

    pub fn is_busy(self) -> bool {
        self.is_busy.get()
    }

    pub fn problem(self) -> AnyView {
        (move || self.problem.get().map(|message| notice(Tone::Failed, &message))).into_any()
    }
}

pub fn form<F: Future<Output = Result<(), Failure>> + 'static>(
    verb: &str,
    parts: Vec<AnyView>,
    submit: impl Fn() -> F + 'static,
) -> AnyView {
    form_with(verb, "button primary", parts, action(submit), ().into_any())
}

pub(super) fn form_with(
    verb: &str,
    class: &'static str,
    parts: Vec<AnyView>,
    submit: Action,
    beside: AnyView,
) -> AnyView {
    let task = Task::new();
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        // A dialog's form may stand within another.
        event.stop_propagation();
        task.run_boxed(submit());
    };
    view! {
        <form class="form" on:submit=submit>
            {parts}
            {task.problem()}
            <div class="actions">
                <button class=class aria-disabled=move || task.is_busy().then_some("true")>
                    {move || task.is_busy().then(|| icon("busy"))}{verb.to_owned()}
                </button>
                {beside}
            </div>
        </form>
    }
    .into_any()
}

/// Has the browser ask before it leaves a page that holds unsaved work.
pub fn warn_before_leaving(is_unsaved: impl Fn() -> bool + 'static) {
    listen(leptos::ev::beforeunload, move |event| {
        if untrack(&is_unsaved) {
            event.prevent_default();
        }
    });
}
