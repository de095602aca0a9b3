//! Who changed what about grades, and when.

use warpschool_classroom_api::{AuditEntry, AuditLog, Coursework};

use super::page_under;
use crate::shell::*;

pub fn view() -> AnyView {
    let person = query("person");
    load(course_api("assignments"), move |work: Coursework, _| {
        // Where each page of entries starts, down to the one that is shown.
        let (assignment, starts) = (RwSignal::new(String::new()), RwSignal::new(Vec::<i64>::new()));
        Effect::watch(move || assignment.track(), move |(), _, _| starts.write().clear(), false);
        let all = [(String::new(), "All".to_owned())].into_iter();
        let filter = select(
            "Assignment",
            assignment,
            all.chain(work.assignments.into_iter().map(|it| (it.id, it.title))).collect(),
        );
        let mut parts = Vec::from_iter(person.as_ref().map(|_| note("Of one student alone.")));
        let person = person.clone();
        let fetch = move || {
            let filters = [
                ("person", person.clone()),
                ("assignment", Some(assignment.get()).filter(|id| !id.is_empty())),
                ("before", starts.read().last().map(i64::to_string)),
            ];
            let filters = filters
                .into_iter()
                .filter_map(|(name, value)| Some(format!("{name}={}", api::encoded(&value?))));
            let address = course_api(&format!("audit?{}", filters.collect::<Vec<_>>().join("&")));
            async move { api::get(&address).await }
        };
        parts.push(load_with(fetch, move |log, _| entries(log, starts)));
        page_under(("Assignments", &course_link("assignments")), "Audit log", vec![filter.view()], parts)
    })
}

fn entries(AuditLog { entries, older }: AuditLog, starts: RwSignal<Vec<i64>>) -> AnyView {
    if entries.is_empty() {
        return empty(
            "Nothing yet",
            "Changes to assignments, extensions, marks and regrades are listed here.",
        );
    }
    let row = |entry: AuditEntry| {
        vec![time(entry.when.at), entry.actor.into_any(), entry.student.into_any(), paragraph(&entry.text)]
    };
    let rows = table("Audit log", &["When", "By", "Student", "What"], entries.into_iter().map(row).collect());
    let newer = button("Newer").disabled(starts.read().is_empty()).on(move || _ = starts.write().pop());
    let older = button("Older").disabled(older.is_none()).on(move || starts.write().extend(older));
    group("listing", vec![rows, actions(vec![newer, older])])
}
