//! Submit: first what it will cost, then the receipt and the verdict.

use gloo_timers::future::TimeoutFuture;
use js_sys::{Date, Math};
use warpschool_classroom_api::{ExamAnswer, ItemWork, NewSubmission, Receipt};

use super::Host;
use crate::grading::work::Work;
use crate::grading::{status, submission_link, words};
use crate::shell::*;

const TRIES: u32 = 3;
const RETRY_MS: u32 = 1500;
const UNKNOWN: &str = "The server did not answer, so your submission may not have arrived. Check your connection, and \
    submit again: it will not count twice.";

/// It outlasts the dialog, so that closing that loses neither a request on its way nor its receipt.
#[derive(Clone, Copy)]
struct Submitter {
    work: Work,
    host: Host,
    task: Task,
    /// What was sent and has had no reply, with its key.
    unanswered: StoredValue<Option<(ExamAnswer, String)>>,
    /// Of the last submission from this page, while it is the one to show.
    receipt: RwSignal<Option<Receipt>>,
}

pub fn view(work: Work, host: Host) -> AnyView {
    let submitter = Submitter {
        work,
        host,
        task: Task::new(),
        unanswered: StoredValue::default(),
        receipt: RwSignal::default(),
    };
    let last = work.part(
        |work| work.submissions.first().cloned(),
        move |last| {
            let Some(last) = last else { return ().into_any() };
            let state = match last.state.is_waiting() {
                true => status::follow(&last.receipt.id, move || work.refresh()),
                false => words::state(last.state),
            };
            (link(&format!("Submission {}", last.receipt.number), &submission_link(&last.receipt.id)), state)
                .into_any()
        },
    );
    let submit = button("Submit…").icon("submit").opens("Submit", move |close| submitter.dialog(close));
    group("strip-end", vec![last, submit])
}

impl Submitter {
    fn dialog(self, close: Callback<()>) -> AnyView {
        self.receipt.set(None);
        let body = move || {
            let receipt = self.receipt.get();
            afresh(untrack(|| match receipt {
                Some(receipt) => self.done(&receipt, close),
                None => load_with(move || self.work.fetch(), move |(), _| self.terms(close)),
            }))
        };
        body.into_any()
    }

    fn terms(self, close: Callback<()>) -> AnyView {
        let terms = move || {
            let (work, answer) = (self.work.now.get(), self.host.answer.get()?);
            let about = facts(vec![
                ("Exercise", format!("{}: {}", work.assignment.title, work.item.title).into_any()),
                ("Language", answer.language.to_string().into_any()),
                ("Attempts", words::attempts(&work.item).into_any()),
                ("Due", words::moment(&work.assignment.due)),
            ]);
            let cost = match (self.refusal(), &work.late_cost) {
                (Some(why), _) => notice(Tone::Warning, &why),
                (None, Some(cost)) => notice(Tone::Warning, &cost.text),
                (None, None) => notice(Tone::Passed, "It is on time."),
            };
            Some((about, cost, words::sentences(&work.assignment.rules)))
        };
        let verb = move || if self.work.now.read().late_cost.is_some() { "Submit late" } else { "Submit" };
        // The terms tell of a refusal already.
        let problem = move || self.refusal().is_none().then(|| self.task.problem());
        view! {
            {terms}
            {problem}
            <div class="actions">
                <button
                    class="button primary"
                    disabled=move || self.refusal().is_some()
                    aria-disabled=move || self.task.is_busy().then_some("true")
                    on:click=move |_| self.task.run(self.send())
                >{move || self.task.is_busy().then(|| icon("busy"))}{verb}</button>
                {button("Cancel").on(move || close.run(()))}
            </div>
        }
        .into_any()
    }

    fn refusal(self) -> Option<String> {
        let (ItemWork { item, refusal, .. }, answer) = (self.work.now.get(), self.host.answer.get()?);
        if !item.languages.contains(&answer.language) {
            return Some(format!(
                "This assignment does not take {}. Choose from: {}.",
                answer.language,
                words::languages(&item.languages)
            ));
        }
        // It may be the unanswered submission that used the last attempt, and sending it again gives its receipt.
        refusal.filter(|_| self.key_of(&answer).is_none())
    }

    fn key_of(self, answer: &ExamAnswer) -> Option<String> {
        self.unanswered.get_value().filter(|(sent, _)| sent == answer).map(|(_, key)| key)
    }

    async fn send(self) -> Result<(), Failure> {
        let (work, answer) = (
            self.work.now.get_untracked(),
            self.host.answer.get_untracked().ok_or("The editor is not ready.")?,
        );
        let key = self.key_of(&answer).unwrap_or_else(|| format!("{}-{}", Date::now(), Math::random()));
        self.unanswered.set_value(Some((answer.clone(), key.clone())));
        let accepts_days_late = Some(work.late_cost.map_or(0, |cost| cost.days_late));
        let new = NewSubmission { key, language: answer.language, source: answer.source, accepts_days_late };
        let address = course_api(&format!("items/{}/submissions", work.item.id));
        for _ in 0..TRIES {
            let reply = api::post(&address, &new).await;
            // A proxy's error page says as little as no reply at all.
            if matches!(reply, Err(ServerError::Unreachable | ServerError::Unreadable(_))) {
                TimeoutFuture::new(RETRY_MS).await;
                continue;
            }
            // The server looks the key up before it refuses, so nothing is stored under this one.
            if matches!(&reply, Err(error) if error.code() == Some(ErrorCode::Conflict)) {
                self.unanswered.set_value(None);
            }
            // A refusal may mean a new cost, which the dialog then shows.
            self.work.refresh();
            self.receipt.set(Some(reply?));
            self.unanswered.set_value(None);
            return Ok(());
        }
        Err(UNKNOWN.into())
    }

    fn done(self, receipt: &Receipt, close: Callback<()>) -> AnyView {
        let heading = NodeRef::<leptos::html::Div>::new();
        // The button that had the focus is gone.
        heading.on_load(|heading| _ = heading.focus());
        let stored = notice(
            Tone::Passed,
            &format!("Submission {} is stored. You can close this page.", receipt.number),
        );
        let buttons = vec![
            button("See the result").leads_to(&submission_link(&receipt.id)),
            button("Go on working").on(move || close.run(())),
        ];
        let stored = view! { <div tabindex="-1" node_ref=heading>{stored}</div> };
        (stored, status::receipt(receipt), status::follow(&receipt.id, || ()), actions(buttons)).into_any()
    }
}
