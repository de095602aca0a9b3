//! Validates and publishes, and shows how each check went.

use warpschool_classroom_api::{DraftRevision, FileProblem, PublishingCheck, Validation};
use warpschool_kit::editor::Place;
use warpschool_kit::tabs::Tabs;

use super::desk::Desk;
use super::editor::problem_list;
use super::lessons;
use crate::shell::*;

#[derive(Clone, Copy)]
pub struct Checks {
    desk: Desk,
    tabs: Tabs,
    go_to: Callback<Place>,
    task: Task,
    last: RwSignal<Option<Validation>>,
}

impl Checks {
    pub const TAB: &str = "Checks";

    pub fn new(desk: Desk, tabs: Tabs, go_to: Callback<Place>) -> Self {
        Self { desk, tabs, go_to, task: Task::new(), last: RwSignal::default() }
    }

    /// Those of the last save, or else those that building it brought to light.
    pub fn problems(self) -> Vec<FileProblem> {
        let draft = self.desk.draft.read();
        match &*self.last.read() {
            Some(last) if draft.problems.is_empty() && last.revision == draft.revision => {
                last.problems.clone()
            }
            _ => draft.problems.clone(),
        }
    }

    pub fn run(self, is_publishing: bool) {
        self.tabs.open_with_focus(Self::TAB);
        self.task.run(async move {
            self.last.set(None);
            let seen = DraftRevision { revision: self.desk.saved().await? };
            let route = if is_publishing { "/versions" } else { "/validations" };
            let reply = api::post(&self.desk.address(route), &seen).await.map(|it| self.last.set(Some(it)));
            if is_publishing {
                // It only brings the version's number, or the change that got in the way.
                _ = self.desk.refresh().await;
            }
            Ok(reply?)
        });
    }

    pub fn view(self) -> AnyView {
        let is_stale = Memo::new(move |_| {
            self.last.read().as_ref().is_some_and(|last| last.revision != self.desk.draft.read().revision)
        });
        let stale = move || is_stale.get().then(|| note("The draft has changed since these checks."));
        let is_idle = Memo::new(move |_| self.last.read().is_none() && !self.task.is_busy());
        let is_waiting = Memo::new(move |_| self.last.read().is_none() && self.task.is_busy());
        let waiting = move || {
            is_waiting.get().then(|| view! { <p class="busy-line">{icon("busy")}"Building the reference and running every answer…"</p> })
        };
        let idle = move || {
            let what = "Validate checks that the solutions pass, and that starters and wrong answers fail. Publish does \
                        the same, and then freezes a version.";
            is_idle.get().then(|| empty("Not checked yet", what))
        };
        let verdict = move || self.last.get().map(|last| afresh(untrack(|| self.verdict(&last))));
        let details = move || self.last.get().map(|last| self.details(last));
        view! { <div class="stack">{self.task.problem()}<div aria-live="polite">{idle}{waiting}{verdict}</div>{stale}{details}</div> }
            .into_any()
    }

    fn verdict(self, last: &Validation) -> AnyView {
        let failed = last.checks.iter().filter(|check| check.problem.is_some()).count();
        match &last.version {
            Some(version) => {
                let text = format!(
                    "Version {} is published. Lessons show it at once. An assignment keeps the version \
                     that it was given, until a regrade moves it.",
                    version.number
                );
                notice_with(Tone::Passed, &text, lessons::adder(version.entry.id.clone()))
            }
            None if last.holds() => notice(Tone::Passed, "Every check holds. The draft is ready to publish."),
            None if failed == 0 => notice(Tone::Failed, "The checks could not start."),
            None => notice(
                Tone::Failed,
                &format!("{failed} of {} failed.", counted(last.checks.len() as u64, "check")),
            ),
        }
    }

    fn details(self, Validation { problems, mut checks, .. }: Validation) -> AnyView {
        checks.sort_by_key(|check| check.problem.is_none());
        let item = move |PublishingCheck { name, problem, file }| {
            let (tone, word) = if problem.is_some() { ("failed", "Failed: ") } else { ("passed", "Holds: ") };
            let open = file.filter(|_| problem.is_some()).map(|file| {
                let (label, place) = (format!("Open {file}"), Place { file: Some(file), line: 1, column: 1 });
                view! { <button type="button" class="link" on:click=move |_| self.go_to.run(place.clone())>{label}</button> }
            });
            let why = problem.map(|problem| view! { <span class="why">{prose(&problem)}</span> });
            view! { <li data-tone=tone>{icon(tone)}<p><span class="unseen">{word}</span>{prose(&name)}{why}{open}</p></li> }
        };
        let checks = view! { <ul class="outcomes" aria-label="Checks">{checks.into_iter().map(item).collect_view()}</ul> };
        (problem_list(problems, self.go_to), checks).into_any()
    }
}
