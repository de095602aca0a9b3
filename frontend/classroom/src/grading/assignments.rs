//! A course's assignments.

use serde::de::IgnoredAny;
use warpschool_classroom_api::{AssignmentView, Coursework, GradingPolicy, Phase};

use super::{assignment_link, is_staff, may_instruct, words};
use crate::shell::*;

pub fn view() -> AnyView {
    load(course_api("assignments"), |work: Coursework, reload| {
        let (past, present): (Vec<_>, Vec<_>) =
            work.assignments.iter().partition(|it| it.phase == Phase::Closed);
        let mut parts = Vec::from_iter((!is_staff()).then(|| late_days(&work)).flatten());
        if work.assignments.is_empty() {
            let what_next = match may_instruct() {
                true => "Choose New assignment to set exercises, points and a due time.",
                false => "They appear here once an instructor publishes them.",
            };
            parts.push(empty("No assignments yet", what_next));
        }
        for (heading, assignments) in [("Current and coming", present), ("Closed", past)] {
            if !assignments.is_empty() {
                let rows = assignments.into_iter().map(row).collect_view();
                parts.push(card(heading, vec![view! { <ul class="assignments">{rows}</ul> }.into_any()]));
            }
        }
        page("Assignments", buttons(work.late_days, reload), parts)
    })
}

pub fn late_days(work: &Coursework) -> Option<AnyView> {
    let allowance = counted(work.late_days.into(), "late day");
    (work.late_days > 0).then(|| note(&format!("{} of {allowance} left.", work.late_days_left)))
}

fn buttons(late_days: u32, reload: Reload) -> Vec<AnyView> {
    let mut buttons = Vec::new();
    if is_staff() {
        buttons.push(button("Regrade requests").leads_to(&course_link("assignments/requests")));
        buttons.push(button("Audit log").leads_to(&course_link("assignments/audit")));
    }
    if may_instruct() {
        buttons.push(button("Late days").opens("Late days", move |_| policy(late_days, reload)));
        buttons
            .push(button("New assignment").icon("add").primary().leads_to(&course_link("assignments/new")));
    }
    buttons
}

fn policy(late_days: u32, reload: Reload) -> AnyView {
    let days = RwSignal::new(Some(f64::from(late_days)));
    let field = number("Late days for each student", days)
        .hint("For the whole course. Each assignment says how many of them can be spent on it.");
    form("Save", vec![field.whole().range(0.0, 365.0).required().view()], move || async move {
        let policy = GradingPolicy { late_days: days.get_untracked().unwrap_or_default() as u32 };
        api::put::<IgnoredAny>(&course_api("grading-policy"), &policy).await?;
        announce("Saved.");
        reload.now();
        Ok(())
    })
}

fn row(assignment: &AssignmentView) -> AnyView {
    let when = match assignment.phase {
        Phase::Upcoming => ("Opens", words::moment(&assignment.opens)),
        _ => ("Due", words::moment(&assignment.due)),
    };
    let standing = match is_staff() {
        true => note(&counted(assignment.items.len() as u64, "exercise")),
        false => words::grade(&assignment.grade),
    };
    view! {
        <li>
            <div><h3>{link(&assignment.title, &assignment_link(&assignment.id))}</h3>{words::assignment_tags(assignment)}</div>
            {facts(vec![when])}
            <div class="standing">{standing}</div>
        </li>
    }
    .into_any()
}
