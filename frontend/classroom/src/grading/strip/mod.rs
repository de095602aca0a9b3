//! The strip above the editor of an exercise that was opened from a course.
//!
//! It is a guest in the practice pages, which load it only then: script/charts/coursework.ts is the go-between.

mod exam;
mod submit;

use std::any::Any;
use std::time::Duration;

use warpschool_classroom_api::{ExamAnswer, ItemWork, Submission};
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

use super::work::Work;
use super::{assignment_link, countdown, exercise_link, submission_link, words};
use crate::shell::*;

/// An extension, a new version or the server's clock reaches an open page within this time.
const REFRESH: Duration = Duration::from_secs(60);

#[derive(Clone, Copy)]
struct Host {
    /// Absent until the page has said.
    answer: RwSignal<Option<ExamAnswer>>,
    /// The student has changed it, be it before the strip had loaded.
    is_edited: RwSignal<bool>,
    tell: StoredValue<js_sys::Function, LocalStorage>,
}

impl Host {
    /// Puts this code in the editor.
    fn show(self, source: &str) {
        _ = self.tell.get_value().call1(&JsValue::NULL, &source.into());
    }
}

#[wasm_bindgen]
pub struct Strip {
    host: Host,
    /// The strip leaves the page when these are dropped.
    _parts: (Box<dyn Any>, Owner),
}

#[wasm_bindgen]
impl Strip {
    #[wasm_bindgen(constructor)]
    pub fn new(parent: web_sys::HtmlElement, tell: js_sys::Function) -> Self {
        let owner = Owner::new();
        let host = owner.with(|| Host {
            answer: RwSignal::new(None),
            is_edited: RwSignal::new(false),
            tell: StoredValue::new_local(tell),
        });
        let mounted = owner.with(|| leptos::mount::mount_to(parent, move || view(host)));
        Self { host, _parts: (Box::new(mounted), owner) }
    }

    pub fn update(&self, json: &str, is_edited: bool) {
        self.host.is_edited.set(is_edited);
        self.host.answer.set(serde_json::from_str(json).ok());
    }
}

fn view(host: Host) -> AnyView {
    let asked = |name| query(name).map(|id| api::encoded(&id));
    let (item, submission) = (asked("item").unwrap_or_default(), asked("submission"));
    within_course(&asked("course").unwrap_or_default(), move || match &submission {
        Some(id) => {
            load(course_api(&format!("submissions/{id}")), move |submission, _| borrowed(&submission, host))
        }
        None => {
            let address = course_api(&format!("items/{item}"));
            load(address.clone(), move |first, _| assigned(Work::new(first, address.clone()), host))
        }
    })
}

fn borrowed(submission: &Submission, host: Host) -> AnyView {
    host.show(&submission.source);
    let receipt = &submission.entry.receipt;
    let about = format!("Submission {} by {}", receipt.number, submission.person.name);
    let parts = vec![
        link(&about, &submission_link(&receipt.id)),
        note("Changes here are not saved, and your own draft is untouched."),
    ];
    group("strip", parts)
}

fn assigned(work: Work, host: Host) -> AnyView {
    every(REFRESH, move || work.refresh());
    let about = move || {
        let ItemWork { assignment, item, .. } = work.now.get();
        let timing = untrack(|| countdown::view(&assignment, move || work.refresh())).unwrap_or_else(|| {
            match assignment.phase == warpschool_classroom_api::Phase::Open {
                true => view! { <p class="muted" title=assignment.due.text.clone()>"Due "{time(assignment.due.at)}</p> }.into_any(),
                false => words::phase(assignment.phase),
            }
        });
        (timing, item.attempts_allowed.map(|_| note(&words::attempts(&item))))
    };
    let title = work.part(
        |work| (work.assignment.title.clone(), work.assignment.id.clone()),
        |(title, id)| link(&title, &assignment_link(&id)),
    );
    let opened = work.now.read_untracked().item.version.clone();
    let newer = work.part(
        |work| work.item.version.clone(),
        move |version| {
            let open = || button("Open it").leaves_for(&exercise_link(&work.now.read().item));
            (version != opened)
                .then(|| {
                    notice_with(Tone::Warning, "Another version of this exercise is now assigned.", open())
                })
                .into_any()
        },
    );
    let (saving, offer) = exam::autosave(work, host);
    (group("strip", vec![title, about.into_any(), saving, submit::view(work, host)]), newer, offer).into_any()
}
