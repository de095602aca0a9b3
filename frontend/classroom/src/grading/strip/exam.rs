//! Keeps an exam's answer on the server as it is typed, so that it counts even if Submit is never pressed.

use std::time::Duration;

use serde::de::IgnoredAny;
use warpschool_classroom_api::ExamAnswer;

use super::Host;
use crate::grading::countdown;
use crate::grading::work::Work;
use crate::shell::*;

const PERIOD: Duration = Duration::from_secs(2);

/// Gives the word on how saving stands, and what else the student has to be told.
pub fn autosave(work: Work, host: Host) -> (AnyView, AnyView) {
    let first = work.now.get_untracked();
    if first.assignment.started.is_none() {
        return (().into_any(), ().into_any());
    }
    let is_open = Memo::new(move |_| work.now.read().assignment.phase.takes_work());
    let address = StoredValue::new(course_api(&format!("items/{}/draft", first.item.id)));
    let (saved, edited) = (RwSignal::new(first.draft), RwSignal::new(None::<ExamAnswer>));
    // Only an edit is an answer. A look at another language's starter must not replace the saved one.
    Effect::new(move || {
        let is_taken = |now: &ExamAnswer| work.now.read_untracked().item.languages.contains(&now.language);
        if let Some(now) = host.answer.get().filter(|now| host.is_edited.get() && is_taken(now)) {
            edited.set(Some(now));
        }
    });
    let is_behind = move || edited.read().is_some() && *edited.read() != *saved.read();
    let (task, problem) = (Task::new(), RwSignal::new(None::<String>));
    let save = move || {
        if is_open.get_untracked() && untrack(is_behind) {
            task.run(async move {
                let answer = edited.get_untracked();
                let reply = api::put::<IgnoredAny>(&address.get_value(), &answer).await;
                problem.set(reply.map(|_| saved.set(answer)).err().map(|error| error.to_string()));
                Ok(())
            });
        }
    };
    every(PERIOD, save);
    // What is typed after the last period still arrives within the closing second.
    Effect::new(move || {
        let assignment = &work.now.read().assignment;
        countdown::when(assignment.closes.at, assignment.now, save);
    });
    warn_before_leaving(move || is_open.get() && is_behind());
    let word = move || match (is_behind(), saved.read().as_ref()) {
        _ if !is_open.get() => None,
        (true, _) => Some(note("Saving…")),
        (false, saved) => saved.map(|answer| note(&format!("{} answer saved", answer.language))),
    };
    let differs = Memo::new(move |_| {
        let (saved, shown) = (saved.get()?, host.answer.get()?);
        (edited.read().is_none() && saved.language == shown.language && saved != shown)
            .then_some(saved.source)
    });
    let told = move || match (is_open.get(), problem.get(), differs.get()) {
        (false, ..) => notice(
            Tone::Info,
            "The time is up. The last answer that was saved is submitted for you, if you have an attempt left.",
        ),
        (_, Some(why), _) => {
            notice(Tone::Failed, &format!("Your latest changes have not reached the server. {why}"))
        }
        (_, _, Some(source)) => {
            let restore = button("Restore it").on(move || host.show(&source));
            notice_with(
                Tone::Warning,
                "The server holds another answer of yours. Typing here replaces it.",
                restore,
            )
        }
        _ => ().into_any(),
    };
    (word.into_any(), told.into_any())
}
