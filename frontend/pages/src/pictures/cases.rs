//! The pictures of the last run, one case at a time: the student's, the expected and their difference.

use std::sync::Arc;

use leptos::prelude::*;
use warpschool_api::{CasePictures, CaseStatus, Comparison, Picture, Report};

use super::{Shown, Slice, drawing, figure, stage};
use crate::runner::Runner;
use crate::tabs::Tabs;
use crate::widgets::icon;

const MOST_THUMBNAILS: usize = 4;

#[derive(Clone, Copy)]
pub struct CaseGallery {
    runner: Runner,
    cases: RwSignal<Vec<Arc<CasePictures>>>,
    /// By name, so that it lasts from run to run.
    chosen: RwSignal<Option<String>>,
    is_large: RwSignal<bool>,
}

impl CaseGallery {
    pub const TAB: &str = "Pictures";

    pub fn new(runner: Runner) -> Self {
        Self {
            runner,
            cases: RwSignal::default(),
            chosen: RwSignal::default(),
            is_large: RwSignal::default(),
        }
    }

    pub fn set(self, cases: Vec<CasePictures>) {
        self.cases.set(cases.into_iter().map(Arc::new).collect());
    }

    /// The chosen case, or else the first that is wrong in a telling way, or else the first. And whether it passed.
    fn current(self) -> Option<(Arc<CasePictures>, bool)> {
        let (outcome, cases) = (self.runner.outcome.get()?, self.cases.read());
        let mut reported = outcome.report.cases.iter();
        let wrong = reported.find(|case| case.mismatches.iter().any(|mismatch| mismatch.elements() > 1));
        let named = |name: Option<&String>| cases.iter().find(|case| Some(&case.case) == name);
        let case =
            named(self.chosen.read().as_ref()).or(named(wrong.map(|case| &case.name))).or(cases.first())?;
        Some((case.clone(), has_passed(&outcome.report, case)))
    }

    /// Small pictures, which lead to the large ones.
    pub fn thumbnails(self, tabs: Tabs) -> Option<AnyView> {
        let (case, _) = untrack(|| self.current())?;
        let small =
            |comparison: &Comparison| drawing(still(&comparison.actual), Slice::default(), true, None);
        let open = move |_| {
            tabs.open(Self::TAB);
            self.is_large.set(true);
        };
        let view = view! {
            <button class="link thumbnails" on:click=open>
                <span aria-hidden="true">{case.pictures.iter().take(MOST_THUMBNAILS).map(small).collect_view()}</span>
                <span>"See the pictures"</span>
            </button>
        };
        Some(view.into_any())
    }

    pub fn view(self) -> AnyView {
        stage("Pictures", self.is_large, Callback::new(move |()| self.content()))
    }

    fn content(self) -> AnyView {
        let current = Memo::new(move |_| self.current());
        let options = move || {
            let (outcome, (shown, _)) = self.runner.outcome.get().zip(current.get_untracked())?;
            let option = |case: &Arc<CasePictures>| {
                let word = if has_passed(&outcome.report, case) { "passed" } else { "failed" };
                let text = format!("{} ({word})", case.case);
                view! { <option value=case.case.clone() selected=case.case == shown.case>{text}</option> }
            };
            Some(self.cases.read().iter().map(option).collect_view())
        };
        let absence =
            move || match (self.runner.outcome.read().is_some(), self.runner.activity.read().is_some()) {
                (true, _) => "No case ran, so there is nothing to draw.",
                (false, true) => "The pictures come with the result.",
                (false, false) => "Run your code to see its pictures beside the expected ones.",
            };
        let gallery = move || {
            let (case, has_passed) = current.get()?;
            Some(untrack(|| case.pictures.iter().map(|each| comparison(each, has_passed)).collect_view()))
        };
        view! {
            <div class="stage-controls">
                <label hidden=move || current.read().is_none()>
                    "Case"
                    <select on:change=move |event| self.chosen.set(Some(event_target_value(&event)))>{options}</select>
                </label>
                <p class="note" hidden=move || current.read().is_some()>{icon("info")}{absence}</p>
            </div>
            <div class="gallery">{gallery}</div>
        }
        .into_any()
    }
}

fn has_passed(report: &Report, case: &CasePictures) -> bool {
    report.cases.iter().any(|each| each.name == case.case && each.status == CaseStatus::Passed)
}

fn still(picture: &Picture) -> Shown {
    Signal::stored((Arc::new(picture.clone()), picture.bounds))
}

fn comparison(Comparison { actual, expected, difference }: &Comparison, has_passed: bool) -> AnyView {
    let (actual, slice) = (still(actual), Slice::default());
    let Some(expected) = expected else {
        return view! { <div class="single">{figure(actual, "", slice, None)}{slice.slider(actual)}</div> }
            .into_any();
    };
    let role = if has_passed { "difference, which passes" } else { "difference" };
    view! {
        <div class="comparison">
            {figure(actual, "yours", slice, None)}
            {figure(still(expected), "expected", slice, None)}
            {difference.as_ref().map(|difference| figure(still(difference), role, slice, None))}
            {slice.slider(actual)}
        </div>
    }
    .into_any()
}
