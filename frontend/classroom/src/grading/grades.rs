//! One student's grades.

use warpschool_classroom_api::{AssignmentView, Coursework, ItemEntry, Member};

use super::assignments::late_days;
use super::{assignment_link, item_link, marking_link, page_under, words};
use crate::shell::*;

pub fn own() -> AnyView {
    load(course_api("assignments"), |work: Coursework, _| {
        page("Grades", Vec::new(), parts(&work, &|item| item_link(&item.id)))
    })
}

pub fn of_student(person: &str) -> AnyView {
    let person = StoredValue::new(person.to_owned());
    let fetch = move || async move {
        let work = api::get(&course_api(&format!("members/{}/coursework", person.get_value()))).await?;
        Ok((work, api::get(&course_api("members")).await?))
    };
    load_with(fetch, move |(work, members): (Coursework, Vec<Member>), _| {
        let person = person.get_value();
        let name =
            members.iter().find(|member| member.account.id == person).map_or("Grades", |it| &it.account.name);
        let log = button("Audit log").leads_to(&course_link(&format!("assignments/audit?person={person}")));
        page_under(
            ("Gradebook", &course_link("gradebook")),
            name,
            vec![log],
            parts(&work, &|item| marking_link(&item.id, &person)),
        )
    })
}

fn parts(work: &Coursework, address: &dyn Fn(&ItemEntry) -> String) -> Vec<AnyView> {
    if work.assignments.is_empty() {
        return vec![empty("No grades yet", "They appear here once an assignment is published.")];
    }
    let assignment = |assignment: &AssignmentView| {
        let row = |item: &ItemEntry| view! { <tr><th scope="row">{link(&item.title, &address(item))}</th><td>{words::grade(&item.grade)}</td></tr> };
        view! {
            <tbody>
                <tr class="sum">
                    <th scope="rowgroup">{link(&assignment.title, &assignment_link(&assignment.id))}</th>
                    <td>{words::grade(&assignment.grade)}</td>
                </tr>
                {assignment.items.iter().map(row).collect_view()}
            </tbody>
        }
    };
    let list = view! { <table class="grades" aria-label="Grades">{work.assignments.iter().map(assignment).collect_view()}</table> };
    let mut parts = vec![list.into_any()];
    parts.extend(late_days(work));
    vec![card_with("Total so far", vec![words::grade(&work.total)], parts)]
}
