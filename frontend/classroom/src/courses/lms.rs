//! A course's links to an LMS, and how its scores stand there.

use warpschool_classroom_api::{LmsAssignment, LmsLink, LmsProblem, LmsStatus, Resending};

use crate::shell::{self, *};

pub fn page() -> AnyView {
    let content = load(course_api("lms"), |status: LmsStatus, reload| {
        if status.links.is_empty() {
            return empty(
                "This course is not linked to an LMS",
                "Once an administrator has registered your LMS, open Warpschool from your course there, and choose this course.",
            );
        }
        let problems = (!status.problems.is_empty()).then(|| problems(status.problems, reload));
        (links(status.links, status.unmatched_students, reload), scores(status.assignments, reload), problems)
            .into_any()
    });
    shell::page("LMS", vec![button("Back to settings").leads_to(&course_link("settings"))], vec![content])
}

fn links(links: Vec<LmsLink>, unmatched: u32, reload: Reload) -> AnyView {
    let has_roster = links.iter().all(|link| link.has_roster);
    let roster = has_roster.then(|| button("Sync the roster").primary().leads_to(&course_link("people/lms")));
    let question = "People and work stay here, and the LMS keeps the scores that it has. It gets no more.";
    let unlink = button("Unlink").confirms(question, move || async move {
        api::delete::<()>(&course_api("lms")).await?;
        reload.now();
        Ok(())
    });
    let link = |LmsLink { platform, title, problem, .. }| {
        let problem =
            problem.map(|it| notice(Tone::Warning, &format!("Scores are delayed, and none is lost. {it}")));
        (paragraph(&format!("{title}, in {platform}")), problem).into_any()
    };
    let unmatched = (unmatched > 0).then(|| {
        let mend = if has_roster { "Sync the roster, or have" } else { "Have" };
        let students = counted(unmatched.into(), "student");
        notice(
            Tone::Info,
            &format!("No scores can go to the LMS yet for {students}. {mend} them open Warpschool from it."),
        )
    });
    card_with(
        "Linked to",
        roster.into_iter().chain([unlink]).collect(),
        links.into_iter().map(link).chain(unmatched).collect(),
    )
}

async fn send_again(assignment: Option<String>, reload: Reload) -> Result<(), Failure> {
    api::post::<()>(&course_api("lms/resendings"), &Resending { assignment }).await?;
    announce("The scores will be sent again.");
    reload.now();
    Ok(())
}

fn scores(assignments: Vec<LmsAssignment>, reload: Reload) -> AnyView {
    let list = match assignments.is_empty() {
        true => empty("No assignments yet", "Create one. Then add a link to it in your LMS."),
        false => {
            let rows = assignments.into_iter().map(|it| row(it, reload)).collect();
            table(
                "Scores",
                &["Assignment", "Column", "Grades", "Sent", "Waiting", "Refused", "Actions"],
                rows,
            )
        }
    };
    let lead =
        note("A score goes to the LMS once its student can see it here, and again whenever it changes.");
    card_with("Scores", vec![button("Refresh").on(move || reload.now())], vec![lead, list])
}

fn row(it: LmsAssignment, reload: Reload) -> Vec<AnyView> {
    let (id, title) = (StoredValue::new(it.assignment.id), it.assignment.name);
    let named = |label: &str| button(label).quiet().named(&format!("{label}: {title}"));
    let connect =
        named(if it.columns == 0 { "Add a column" } else { "Check the column" }).runs(move || async move {
            api::post::<()>(&course_api(&format!("assignments/{}/lms-column", id.get_value())), &()).await?;
            announce("The LMS has a column for it.");
            reload.now();
            Ok(())
        });
    let again = (it.sent + it.refused > 0).then(|| {
        let question = "This replaces whatever was typed into these cells in the LMS.";
        named("Send again").confirms(question, move || send_again(Some(id.get_value()), reload))
    });
    let column = if it.columns == 0 { tag(Tone::Plain, "None yet") } else { tag(Tone::Passed, "Connected") };
    let released = if it.is_released { "Released" } else { "Not released" };
    let counts = [it.sent, it.waiting, it.refused].map(|count| grouped(count.into()).into_any());
    let actions = actions([connect].into_iter().chain(again).collect());
    [title.into_any(), column, released.into_any()].into_iter().chain(counts).chain([actions]).collect()
}

fn problems(problems: Vec<LmsProblem>, reload: Reload) -> AnyView {
    let list = paged_table(
        "Problems",
        &["Student", "Assignment", "State", "Why"],
        problems,
        |it| format!("{} {} {}", it.student, it.assignment, it.message),
        |it| {
            let state =
                if it.is_refused { tag(Tone::Failed, "Refused") } else { tag(Tone::Warning, "Waiting") };
            vec![
                it.student.clone().into_any(),
                it.assignment.clone().into_any(),
                state,
                paragraph(&it.message),
            ]
        },
    );
    let lead = note(
        "A waiting score is tried again by itself. For a refused one, mend the cause and send it again.",
    );
    card_with(
        "Problems",
        vec![button("Send these again").runs(move || send_again(None, reload))],
        vec![lead, list],
    )
}
