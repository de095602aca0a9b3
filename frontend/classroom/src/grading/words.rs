//! Grades, times and states, as every page shows them.

use warpschool_api::{FindingKind, Language};
use warpschool_classroom_api::{
    AssignmentView, Grade, GradeState, ItemEntry, Moment, Phase, SubmissionState,
};
use warpschool_kit::report::finding_title;

use crate::shell::*;

pub fn moment(moment: &Moment) -> AnyView {
    time_as(moment.at, &moment.text)
}

pub fn grade(grade: &Grade) -> AnyView {
    grade_as(grade, grade.text())
}

/// Without the points possible, which a column's heading gives.
pub fn short_grade(grade: &Grade) -> AnyView {
    match grade.state {
        GradeState::Scored => grade_as(grade, grade.points.unwrap_or_default().to_string()),
        GradeState::NotDue => {
            view! { <span class="muted" aria-hidden="true">"–"</span><span class="unseen">{grade.text()}</span> }.into_any()
        }
        _ => self::grade(grade),
    }
}

fn grade_as(grade: &Grade, words: String) -> AnyView {
    let main = match grade.state {
        GradeState::Scored => view! { <strong>{words}</strong> }.into_any(),
        GradeState::NotDue | GradeState::Withheld => view! { <span class="muted">{words}</span> }.into_any(),
        GradeState::Missing => tag(Tone::Failed, &words),
        GradeState::Pending => tag(Tone::Info, &words),
        GradeState::Unmarked => tag(Tone::Warning, &words),
        GradeState::Excused => tag(Tone::Plain, &words),
    };
    let remarks = [(grade.is_late, "late"), (grade.is_overridden, "overridden")];
    let remarks = remarks.map(|(holds, word)| holds.then(|| view! { " "<small>{word}</small> }));
    view! { <span class="grade">{main}{remarks}</span> }.into_any()
}

pub fn phase(phase: Phase) -> AnyView {
    let tone = match phase {
        Phase::Open => Tone::Passed,
        Phase::Ready => Tone::Info,
        Phase::Late | Phase::Unpublished => Tone::Warning,
        Phase::Upcoming | Phase::Closed => Tone::Plain,
    };
    tag(tone, phase.title())
}

pub fn assignment_tags(assignment: &AssignmentView) -> AnyView {
    let mut tags = vec![phase(assignment.phase)];
    tags.extend(assignment.exam_minutes.map(|minutes| tag(Tone::Info, &format!("Exam, {minutes} min"))));
    tags.extend(assignment.is_extended.then(|| tag(Tone::Info, "Extended")));
    tags.extend(assignment.is_released.then(|| tag(Tone::Plain, "Grades released")));
    group("tags", tags)
}

pub fn state(state: SubmissionState) -> AnyView {
    let (tone, picture) = match state {
        SubmissionState::Queued | SubmissionState::Running => ("busy", "busy"),
        SubmissionState::Passed => ("passed", "passed"),
        SubmissionState::Graded => ("busy", "check"),
        SubmissionState::Failed | SubmissionState::CompileError => ("failed", "failed"),
        SubmissionState::OurFault => ("warning", "warning"),
    };
    view! { <span class="tag" data-tone=tone>{icon(picture)}{state.title()}</span> }.into_any()
}

pub fn attempts(item: &ItemEntry) -> String {
    match item.attempts_allowed {
        Some(allowed) => {
            format!(
                "{} of {} left",
                allowed.saturating_sub(item.attempts_used),
                counted(allowed.into(), "attempt")
            )
        }
        None => "No limit on attempts".into(),
    }
}

pub fn languages(languages: &[Language]) -> String {
    languages.iter().map(Language::to_string).collect::<Vec<_>>().join(", ")
}

pub fn points(points: f64) -> String {
    format!("{points} point{}", if points == 1.0 { "" } else { "s" })
}

/// "version 3", of the key `ID@3`.
pub fn version(key: &str) -> String {
    format!("version {}", key.rsplit('@').next().unwrap_or_default())
}

pub fn fault(kind: &str) -> &str {
    match kind {
        "wrong-output" => "Wrong output",
        "failed-run" => "Failed run",
        "budget" => "Missed budget",
        "compile-error" => "Compile error",
        _ => serde_json::from_value::<FindingKind>(kind.into()).map_or(kind, |kind| finding_title(kind)),
    }
}

pub fn faults(kinds: &[String]) -> String {
    kinds.iter().map(|kind| fault(kind)).collect::<Vec<_>>().join(", ")
}

pub fn sentences(sentences: &[String]) -> AnyView {
    let items = sentences.iter().map(|sentence| view! { <li>{sentence.clone()}</li> }).collect_view();
    view! { <ul class="sentences" hidden=sentences.is_empty()>{items}</ul> }.into_any()
}
