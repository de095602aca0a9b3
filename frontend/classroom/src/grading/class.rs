//! How the class fares: who is stuck, and on what.

use warpschool_classroom_api::{CommonFault, Coursework, ItemInsight, Phase, StuckStudent};

use super::{item_link, submission_link, words};
use crate::shell::*;

pub fn view() -> AnyView {
    load(course_api("assignments"), |work: Coursework, _| {
        let shown: Vec<_> =
            work.assignments.into_iter().filter(|it| it.phase != Phase::Unpublished).collect();
        let current = shown.iter().find(|it| it.phase.takes_work() || it.phase == Phase::Ready);
        let Some(usual) = current.or(shown.iter().rfind(|it| it.phase == Phase::Closed)).or(shown.first())
        else {
            let nothing = empty(
                "Nothing to show yet",
                "Once an assignment has submissions, this shows who is stuck, and on what.",
            );
            return page("Class", Vec::new(), vec![nothing]);
        };
        let chosen = RwSignal::new(usual.id.clone());
        let filter = select("Assignment", chosen, shown.into_iter().map(|it| (it.id, it.title)).collect());
        let fetch = move || {
            let address = course_api(&format!("assignments/{}/insight", chosen.get()));
            async move { api::get(&address).await }
        };
        let items = load_with(fetch, |items: Vec<ItemInsight>, _| {
            items.into_iter().map(item).collect_view().into_any()
        });
        page("Class", vec![filter.view()], vec![items])
    })
}

fn item(insight: ItemInsight) -> AnyView {
    let name = &insight.item.name;
    let shares = [
        ("Passed", "passed", insight.passed),
        ("Trying", "warning", insight.trying),
        ("Not started", "idle", insight.not_started),
    ];
    let bar = shares.map(|(_, tone, count)| view! { <span data-tone=tone hidden=count == 0 style=format!("flex: {count}")></span> });
    let mut parts = vec![
        facts(shares.map(|(name, _, count)| (name, grouped(count.into()).into_any())).into()),
        view! { <div class="shares" aria-hidden="true">{bar}</div> }.into_any(),
        view! { <h3>"Commonest faults"</h3> }.into_any(),
    ];
    let headings = ["Fault", "Line of the starter", "Met it", "Still have it", "Example"];
    parts.push(match insight.faults.is_empty() {
        true => note("No submission has had one."),
        false => paged_table(
            &format!("Faults in {name}"),
            &headings,
            insight.faults,
            |it| words::fault(&it.kind).into(),
            fault,
        ),
    });
    parts.push(view! { <h3>"Stuck"</h3> }.into_any());
    let headings = ["Student", "Submissions", "Faults in the last"];
    parts.push(match insight.stuck.is_empty() {
        true => note("Nobody has failed three times, or run out of attempts."),
        false => paged_table(
            &format!("Stuck on {name}"),
            &headings,
            insight.stuck,
            |it| it.person.name.clone(),
            stuck,
        ),
    });
    card_with(
        name,
        vec![button("Mark").named(&format!("Mark: {name}")).leads_to(&item_link(&insight.item.id))],
        parts,
    )
}

fn fault(fault: &CommonFault) -> Vec<AnyView> {
    let place = fault.place.as_ref().map(|place| {
        view! { <p>{format!("{}, line {} ", place.language, place.line)}<code>{place.text.trim().to_owned()}</code></p> }
    });
    vec![
        words::fault(&fault.kind).to_owned().into_any(),
        place.into_any(),
        counted(fault.students.into(), "student").into_any(),
        fault.still.to_string().into_any(),
        link("See one", &submission_link(&fault.example)),
    ]
}

fn stuck(student: &StuckStudent) -> Vec<AnyView> {
    vec![
        link(&student.person.name, &submission_link(&student.submission)),
        student.submissions.to_string().into_any(),
        paragraph(&words::faults(&student.faults)),
    ]
}
