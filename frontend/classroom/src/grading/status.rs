//! A submission's way through the queue, as it happens.

use gloo_timers::future::TimeoutFuture;
use leptos::task::spawn_local_scoped_with_cancellation;
use warpschool_classroom_api::{Receipt, SubmissionState, SubmissionStatus};

use super::words;
use crate::shell::*;

const RETRY_MS: u32 = 3000;

/// `graded` is called once the submission waits no longer.
pub fn follow(submission: &str, graded: impl FnOnce() + 'static) -> AnyView {
    let address = course_api(&format!("submissions/{submission}/status"));
    let first = SubmissionStatus { state: SubmissionState::Queued, position: None, summary: String::new() };
    let (status, problem) = (RwSignal::new(first), RwSignal::new(None::<String>));
    spawn_local_scoped_with_cancellation(async move {
        while status.read_untracked().state.is_waiting() {
            match api::get(&format!("{address}?wait=2")).await {
                Ok(now) => {
                    problem.set(None);
                    status.set(now);
                }
                Err(error) => {
                    problem
                        .set(Some(format!("The submission is stored, and its status is not known. {error}")));
                    TimeoutFuture::new(RETRY_MS).await;
                }
            }
        }
        graded();
    });
    let told = Memo::new(move |_| (status.get(), problem.get()));
    let line = move || {
        let (status, problem) = told.get();
        let place = status.position.map(|position| format!("About number {position} in the queue."));
        (
            words::state(status.state),
            view! { <span>{prose(&problem.or(place).unwrap_or(status.summary))}</span> },
        )
    };
    view! { <p class="progress-line" aria-live="polite">{line}</p> }.into_any()
}

pub fn receipt(receipt: &Receipt) -> AnyView {
    let code = |text: &str| view! { <code>{text.to_owned()}</code> }.into_any();
    facts(vec![
        ("Submitted", words::moment(&receipt.submitted)),
        ("Language", receipt.language.to_string().into_any()),
        ("Receipt", code(&receipt.id)),
        ("SHA-256 of the code", code(&receipt.sha256)),
    ])
}
