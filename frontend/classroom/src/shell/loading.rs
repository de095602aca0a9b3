//! Views that need something from the server first.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;
use serde::de::DeserializeOwned;
use warpschool_kit::http::{Result, ServerError};

use super::{Kept, Tone, api, button, not_found, notice_with};

#[derive(Clone, Copy)]
pub struct Reload(Trigger);

impl Reload {
    /// The old view stays until the new data is there.
    pub fn now(self) {
        self.0.notify();
    }
}

pub fn load<T: DeserializeOwned + 'static>(
    address: String,
    show: impl Fn(T, Reload) -> AnyView + 'static,
) -> AnyView {
    let fetch = move || {
        let address = address.clone();
        async move { api::get(&address).await }
    };
    load_with(fetch, show)
}

/// Loads again when a signal changes that `fetch` reads before its future begins.
pub fn load_with<T: 'static, F: Future<Output = Result<T>> + 'static>(
    fetch: impl Fn() -> F + 'static,
    show: impl Fn(T, Reload) -> AnyView + 'static,
) -> AnyView {
    let show = Rc::new(show);
    loader(Rc::new(move || {
        let (data, show) = (fetch(), show.clone());
        async move { data.await.map(|data| Box::new(move |reload| show(data, reload)) as Ready) }
            .boxed_local()
    }))
}

type Ready = Box<dyn FnOnce(Reload) -> AnyView>;
type Fetch = dyn Fn() -> LocalBoxFuture<'static, Result<Ready>>;

fn loader(fetch: Rc<Fetch>) -> AnyView {
    let fetch: Kept<Fetch> = StoredValue::new_local(fetch);
    let (reload, ready) = (Reload(Trigger::new()), RwSignal::new_local(None::<Ready>));
    let (has_loaded, problem) = (StoredValue::new(false), RwSignal::new(None::<ServerError>));
    Effect::new(move || {
        reload.0.track();
        let reply = fetch.get_value()();
        spawn_local_scoped_with_cancellation(async move {
            match reply.await {
                Ok(view) => {
                    has_loaded.set_value(true);
                    problem.set(None);
                    ready.set(Some(view));
                }
                Err(error) => problem.set(Some(error)),
            }
        });
    });
    let trouble = move || match problem.get() {
        None if has_loaded.get_value() => ().into_any(),
        None => view! { <p class="loading">"Loading…"</p> }.into_any(),
        Some(error) if error.is_not_found() && !has_loaded.get_value() => not_found(&error.to_string()),
        Some(error) => {
            notice_with(Tone::Failed, &error.to_string(), button("Try again").on(move || reload.now()))
        }
    };
    let content = move || {
        ready.track();
        let view = ready.try_update_untracked(Option::take).flatten();
        view.map(|view| afresh(untrack(|| view(reload))))
    };
    (trouble, content).into_any()
}

/// Leptos patches a view into the elements of the last one where their types agree, which would leave an editor or a
/// dialog with the old elements. A key that is never the same prevents it.
pub fn afresh(view: AnyView) -> AnyView {
    thread_local! {
        static COUNT: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
    }
    let (key, view) = (COUNT.replace(COUNT.get().wrapping_add(1)), std::cell::Cell::new(Some(view)));
    let view = StoredValue::new_local(view);
    let take = move |_, _| (|_| (), view.with_value(std::cell::Cell::take));
    leptos::tachys::view::keyed::keyed([key], |&key| key, take).into_any()
}
