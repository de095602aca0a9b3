//! The students of one item, from where marking starts.

use warpschool_classroom_api::{MarkingList, MarkingRow, Retried, SubmissionState};

use super::{assignment_link, is_live, item_link, marking_link, may_instruct, page_under, words};
use crate::shell::*;

pub fn address(item: &str) -> String {
    course_api(&format!("items/{item}/students"))
}

pub fn view(item: &str) -> AnyView {
    let item = item.to_owned();
    load(address(&item), move |list: MarkingList, reload| {
        let here = item_link(&item);
        let mut buttons = vec![button("Similar answers").leads_to(&format!("{here}/similarity"))];
        buttons.extend(may_instruct().then(|| button("Regrade").leads_to(&format!("{here}/regrades"))));
        let submitted = list.rows.iter().filter(|row| row.submissions > 0).count();
        let students = counted(list.rows.len() as u64, "student");
        let mut parts = vec![note(&format!(
            "{submitted} of {students} submitted. Graded by {}.",
            words::version(&list.version)
        ))];
        if is_live() && list.rows.iter().any(|row| row.state == Some(SubmissionState::OurFault)) {
            parts.push(notice_with(
                Tone::Warning,
                "Some submissions could not be graded.",
                retry(&item, move || reload.now()),
            ));
        }
        parts.push(rows(item.clone(), list.rows));
        page_under(
            (&list.assignment.name, &assignment_link(&list.assignment.id)),
            &list.title,
            buttons,
            parts,
        )
    })
}

/// Queues all of an item's submissions that a fault of the server's left without a grade.
pub fn retry(item: &str, done: impl Fn() + Copy + 'static) -> AnyView {
    let address = StoredValue::new(course_api(&format!("items/{item}/retries")));
    button("Grade again").runs(move || async move {
        let retried: Retried = api::post(&address.get_value(), &()).await?;
        announce(&format!("{} queued.", counted(retried.submissions, "submission")));
        done();
        Ok(())
    })
}

fn rows(item: String, rows: Vec<MarkingRow>) -> AnyView {
    if rows.is_empty() {
        return empty("No students", "Students appear here once they are in the course, under People.");
    }
    let searched = |row: &MarkingRow| {
        format!("{} {} {}", row.person.name, row.grade.text(), row.state.map_or("", SubmissionState::title))
    };
    paged_table("Students", &["Student", "Submissions", "Result", "Grade"], rows, searched, move |row| {
        let request = row.has_open_request.then(|| (" ", tag(Tone::Warning, "Asks for a regrade")));
        vec![
            link(&row.person.name, &marking_link(&item, &row.person.id)),
            row.submissions.to_string().into_any(),
            row.state.map(words::state).into_any(),
            (words::grade(&row.grade), request).into_any(),
        ]
    })
}
