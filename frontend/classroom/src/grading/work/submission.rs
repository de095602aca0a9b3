//! One submission: its code, the comments on it and its report.

use warpschool_api::Language;
use warpschool_classroom_api::{GradeReplay, HiddenCases, Submission, SubmissionState};
use warpschool_kit::editor::{Document, Editor, Mark};
use warpschool_kit::report::{self, Links};

use super::{Work, comments};
use crate::grading::{is_live, is_staff, status, students, words};
use crate::shell::*;

pub fn view(id: &str, work: Work) -> AnyView {
    load(course_api(&format!("submissions/{id}")), move |submission: Submission, reload| {
        let changed = move || {
            work.refresh();
            reload.now();
        };
        let (receipt, (editor, code)) = (&submission.entry.receipt, reader(&submission));
        editor.marks.set(submission.report.as_ref().map(Mark::of_report).unwrap_or_default());
        let debugger = button("Open in the debugger").icon("debug").leaves_for(&format!(
            "/exercises/{}?language={}&course={}&submission={}",
            submission.version,
            receipt.language.id(),
            course().id,
            receipt.id
        ));
        let mut parts = vec![match submission.entry.state {
            state if state.is_waiting() => status::follow(&receipt.id, changed),
            state => view! { <p class="progress-line">{words::state(state)}<span>{prose(&submission.summary)}</span></p> }.into_any(),
        }];
        if is_staff() && is_live() && submission.entry.state == SubmissionState::OurFault {
            parts.push(actions(vec![students::retry(&submission.item, changed)]));
        }
        parts.extend(submission.entry.late.as_ref().map(|late| notice(Tone::Warning, &late.text)));
        parts.push(code);
        parts.push(comments::view(&submission, editor));
        parts.push(view! { <details class="folded"><summary>"Receipt"</summary>{status::receipt(receipt)}</details> }.into_any());
        (
            card_with(&format!("Submission {}", receipt.number), vec![debugger], parts),
            result(&submission, editor),
        )
            .into_any()
    })
}

/// An editor that holds the submission's code, and its view.
pub fn reader(submission: &Submission) -> (Editor, AnyView) {
    let receipt = &submission.entry.receipt;
    let document = Document {
        key: receipt.id.clone(),
        file: None,
        grammar: receipt.language.id(),
        text: submission.source.clone(),
    };
    let editor = Editor::new(Memo::new(move |_| document.clone()));
    let height = format!("--lines: {}", submission.source.split('\n').count());
    (
        editor,
        view! { <div class="code-reader" style=height>{editor.view("The submitted code", None)}</div> }
            .into_any(),
    )
}

fn result(submission: &Submission, editor: Editor) -> Option<AnyView> {
    let links = Links { go_to: Callback::new(move |place| editor.go_to(&place)), names_files: false };
    let details = report::details(
        submission.report.as_ref()?,
        submission.entry.receipt.language == Language::Wgsl,
        links,
    );
    let mut figures =
        Vec::from_iter(submission.hidden.as_ref().map(|cases| ("Hidden cases", hidden(cases).into_any())));
    if let Some(points) = submission.entry.points {
        let shares = [
            ("Correctness", points.correctness),
            ("No findings", points.findings),
            ("Budgets", points.budgets),
        ];
        figures.extend(shares.map(|(name, points)| (name, words::points(points).into_any())));
    }
    let buttons = Vec::from_iter((is_staff() && is_live()).then(|| replay(&submission.entry.receipt.id)));
    Some(card_with("Result", buttons, vec![facts(figures), group("result", vec![details])]))
}

fn hidden(cases: &HiddenCases) -> String {
    let passed = format!("{} of {} passed", cases.passed, cases.total);
    if cases.faults.is_empty() { passed } else { format!("{passed}: {}", words::faults(&cases.faults)) }
}

fn replay(id: &str) -> AnyView {
    let address = StoredValue::new(course_api(&format!("submissions/{id}/replay")));
    button("Replay the grade").opens("Replay the grade", move |_| {
        let fetch = move || async move { api::post(&address.get_value(), &()).await };
        load_with(fetch, |replay: GradeReplay, _| {
            let verdict = match replay.is_same {
                true => notice(Tone::Passed, "Judged again from what was stored, it earns the same score."),
                false => notice(
                    Tone::Warning,
                    "Judged again, it earns another score. The stored one stands until a regrade.",
                ),
            };
            let summary = view! { <p>{prose(&replay.report.summary)}</p> };
            (verdict, summary, note(&format!("First graded with {}.", replay.graded_with))).into_any()
        })
    })
}
