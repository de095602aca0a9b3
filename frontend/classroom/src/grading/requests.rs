//! Students' requests for a regrade, and their answers.

use serde::de::IgnoredAny;
use warpschool_classroom_api::{RegradeRequest, Remark};

use super::work::Work;
use super::{is_live, is_staff, marking_link, page_under};
use crate::shell::*;

pub fn view() -> AnyView {
    load(course_api("requests"), |requests: Vec<RegradeRequest>, reload| {
        let searched =
            |request: &RegradeRequest| format!("{} {} {}", request.person.name, request.title, request.text);
        let cells = move |request: &RegradeRequest| {
            vec![
                link(&request.person.name, &marking_link(&request.item, &request.person.id)),
                paragraph(&request.title),
                time(request.asked.at),
                paragraph(&request.text),
                answer(request, Callback::new(move |()| reload.now())),
            ]
        };
        let list = match requests.is_empty() {
            true => empty(
                "No requests",
                "Students can ask for a regrade once an assignment's grades are released.",
            ),
            false => paged_table(
                "Requests",
                &["Student", "Exercise", "Asked", "Request", "Answer"],
                requests,
                searched,
                cells,
            ),
        };
        page_under(("Assignments", &course_link("assignments")), "Regrade requests", Vec::new(), vec![list])
    })
}

pub fn of_work(work: Work) -> AnyView {
    let (item, changed) =
        (work.now.read_untracked().item.id.clone(), Callback::new(move |()| work.refresh()));
    work.part(
        |work| (work.requests.clone(), work.may_request_regrade),
        move |(requests, may_ask)| {
            let exchange = |request: &RegradeRequest| {
                let asked = format!("Asked {}", time_text(request.asked.at));
                group(
                    "exchange",
                    vec![facts(vec![
                        (&asked, paragraph(&request.text)),
                        ("Answer", answer(request, changed)),
                    ])],
                )
            };
            let mut parts: Vec<_> = requests.iter().map(exchange).collect();
            parts.extend((may_ask && !is_staff() && is_live()).then(|| actions(vec![ask(&item, changed)])));
            (!parts.is_empty()).then(|| card("Regrade requests", parts)).into_any()
        },
    )
}

fn ask(item: &str, changed: Callback<()>) -> AnyView {
    let (address, words) =
        (StoredValue::new(course_api(&format!("items/{item}/requests"))), RwSignal::new(String::new()));
    button("Ask for a regrade").opens("Ask for a regrade", move |close| {
        form(
            "Send",
            vec![textarea("What should be looked at again?", words).required().view()],
            move || async move {
                api::post::<IgnoredAny>(&address.get_value(), &Remark { text: words.get() }).await?;
                announce("Your request is sent.");
                close.run(());
                changed.run(());
                Ok(())
            },
        )
    })
}

fn answer(request: &RegradeRequest, changed: Callback<()>) -> AnyView {
    if let Some(answer) = &request.answer {
        return paragraph(answer);
    }
    if !(is_staff() && is_live()) {
        return tag(Tone::Info, "Not answered yet");
    }
    let (title, asked) = (format!("Answer {}", request.person.name), request.text.clone());
    let (address, words) = (
        StoredValue::new(course_api(&format!("requests/{}/answer", request.id))),
        RwSignal::new(String::new()),
    );
    button("Answer").named(&title).opens(&title, move |close| {
        let field = textarea("Your answer", words)
            .hint("An answer changes no points. Do that in the student's marks.");
        form("Send", vec![paragraph(&asked), field.required().view()], move || async move {
            api::put::<IgnoredAny>(&address.get_value(), &Remark { text: words.get() }).await?;
            announce("The answer is sent.");
            close.run(());
            changed.run(());
            Ok(())
        })
    })
}
