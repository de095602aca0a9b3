//! One assignment: its times, rules and exercises.

use std::time::Duration;

use serde::de::IgnoredAny;
use warpschool_classroom_api::{AssignmentSetup, AssignmentView, ItemEntry, Phase, Switch};

use super::{
    assignment_link, countdown, exercise_link, is_live, is_staff, item_link, may_instruct, page_under, words,
};
use crate::shell::*;

/// A browser's timer cannot wait for much longer than three weeks.
const LONGEST_WAIT_MS: i64 = 86_400_000;

pub fn view(id: &str) -> AnyView {
    load(address(id, ""), |assignment: AssignmentView, reload| {
        let mut parts = Vec::from_iter(is_staff().then(|| warnings(&assignment.id)));
        parts.push(overview(&assignment, reload));
        match assignment.phase {
            Phase::Ready if !is_staff() && is_live() => parts.push(start(&assignment, reload)),
            Phase::Upcoming if !is_staff() => {
                let wait = (assignment.opens.at - assignment.now).clamp(1000, LONGEST_WAIT_MS);
                every(Duration::from_millis(wait as u64), move || reload.now());
                parts.push(empty("Not open yet", "Its exercises appear here when it opens."));
            }
            _ => parts.extend(assignment.items.iter().map(|each| item(each, assignment.phase))),
        }
        page_under(
            ("Assignments", &course_link("assignments")),
            &assignment.title,
            buttons(&assignment, reload),
            parts,
        )
    })
}

fn address(id: &str, rest: &str) -> String {
    course_api(&format!("assignments/{id}{rest}"))
}

fn warnings(id: &str) -> AnyView {
    load(address(id, "/settings"), |setup: AssignmentSetup, _| {
        setup.warnings.iter().map(|warning| notice(Tone::Warning, warning)).collect_view().into_any()
    })
}

fn overview(assignment: &AssignmentView, reload: Reload) -> AnyView {
    let mut times = vec![("Opens", words::moment(&assignment.opens))];
    times.extend(assignment.started.as_ref().map(|started| ("Started", words::moment(started))));
    times.push(("Due", words::moment(&assignment.due)));
    if assignment.closes.at != assignment.due.at {
        times.push(("Takes work until", words::moment(&assignment.closes)));
    }
    times.extend((!is_staff()).then(|| ("Your grade", words::grade(&assignment.grade))));
    let mut heading = vec![words::assignment_tags(assignment)];
    heading.extend(countdown::view(assignment, move || reload.now()));
    let mut parts = vec![group("schedule", vec![facts(times)])];
    parts.extend((!assignment.instructions.is_empty()).then(|| paragraph(&assignment.instructions)));
    parts.push(words::sentences(&assignment.rules));
    card_with("Overview", heading, parts)
}

fn start(assignment: &AssignmentView, reload: Reload) -> AnyView {
    let minutes = counted(assignment.exam_minutes.unwrap_or_default().into(), "minute");
    let question = format!(
        "You have {minutes} from now, or until the exam ends if that is sooner. The clock cannot be stopped."
    );
    let address = StoredValue::new(address(&assignment.id, "/start"));
    let start = button("Start the exam").primary().confirms(&question, move || async move {
        api::post::<IgnoredAny>(&address.get_value(), &()).await?;
        reload.now();
        Ok(())
    });
    let about = "The exercises appear when you start. Your answers are saved as you type, and submitted for you when the time is up.";
    card("Timed exam", vec![paragraph(about), actions(vec![start])])
}

fn item(item: &ItemEntry, phase: Phase) -> AnyView {
    let named = |label: &str| button(label).named(&format!("{label}: {}", item.title));
    let mut buttons = Vec::from_iter(
        item.has_leaderboard
            .then(|| named("Leaderboard").leads_to(&format!("{}/leaderboard", item_link(&item.id)))),
    );
    let mut about =
        vec![("Languages", words::languages(&item.languages).into_any()), ("Points", worth(item).into_any())];
    if is_staff() {
        about.push(("Exercise", words::version(&item.version).into_any()));
        buttons.push(named("Open").leaves_for(&format!("/exercises/{}", item.version)));
        buttons.push(named("Mark").primary().leads_to(&item_link(&item.id)));
    } else {
        about.extend([
            ("Attempts", words::attempts(item).into_any()),
            ("Your grade", words::grade(&item.grade)),
        ]);
        buttons.push(named("Submissions").leads_to(&item_link(&item.id)));
        let open = if phase.takes_work() { named("Open").primary() } else { named("Open") };
        buttons.push(open.leaves_for(&exercise_link(item)));
    }
    card_with(&item.title, buttons, vec![facts(about)])
}

fn worth(item: &ItemEntry) -> String {
    let points = item.points;
    let automatic =
        [("correctness", points.correctness), ("no findings", points.findings), ("budgets", points.budgets)];
    let rubric = item.rubric.iter().map(|criterion| (criterion.title.as_str(), criterion.points));
    let shares = automatic.into_iter().chain(rubric).filter(|&(_, points)| points > 0.0);
    shares.map(|(what, points)| format!("{points} for {what}")).collect::<Vec<_>>().join(", ")
}

fn buttons(assignment: &AssignmentView, reload: Reload) -> Vec<AnyView> {
    let (id, here) = (StoredValue::new(assignment.id.clone()), assignment_link(&assignment.id));
    let mut buttons =
        Vec::from_iter(is_staff().then(|| button("Extensions").leads_to(&format!("{here}/extensions"))));
    if !may_instruct() {
        return buttons;
    }
    let question = format!(
        "Delete “{}”? This cannot be undone. Once a student has work on it, it can only be unpublished.",
        assignment.title
    );
    buttons.push(button("Edit").icon("draft").leads_to(&format!("{here}/edit")));
    buttons.push(button("Delete").danger().confirms(&question, move || async move {
        api::delete::<IgnoredAny>(&address(&id.get_value(), "")).await?;
        go(&course_link("assignments"));
        Ok(())
    }));
    let on = !assignment.is_released;
    let (release, question) = match on {
        true => (
            button("Release grades").primary(),
            "Students will see their points, marks and comments, and can ask for regrades.",
        ),
        false => (button("Withdraw grades"), "Students will no longer see their marks and comments."),
    };
    buttons.push(release.confirms(question, move || async move {
        api::put::<IgnoredAny>(&address(&id.get_value(), "/released"), &Switch { on }).await?;
        announce(if on { "Grades are released." } else { "Grades are withdrawn." });
        reload.now();
        Ok(())
    }));
    buttons
}
