//! Each case, and for a wrong one what is wrong.

use leptos::prelude::*;
use warpschool_api::{CaseReport, CaseStatus, Mismatch, Report};

use super::{Probes, element_map, section};
use crate::widgets::{grouped, icon, prose};

pub fn view(report: &Report) -> Option<AnyView> {
    let cases = &report.cases;
    // One case is open: the first with a telling picture, or else the first that no finding explains.
    let first_picture = cases.iter().position(|case| case.mismatches.iter().any(|each| each.elements() > 1));
    let first_failure = cases.iter().position(|case| case.status == CaseStatus::Failed);
    let open = first_picture.or(first_failure.filter(|_| report.findings.is_empty()));
    let items: Vec<_> =
        cases.iter().enumerate().map(|(index, each)| case(each, open == Some(index))).collect();
    (!items.is_empty()).then(|| section("Cases", view! { <ul class="rows">{items}</ul> }.into_any()))
}

fn case(case: &CaseReport, is_open: bool) -> AnyView {
    let (tone, word) = match case.status {
        CaseStatus::Passed => ("passed", "passed"),
        CaseStatus::Failed => ("failed", "failed"),
        CaseStatus::Skipped => ("idle", "skipped"),
    };
    let heading = view! {
        {icon(tone)}
        <strong>{case.name.clone()}</strong>
        <span class="muted">{if case.hidden { "hidden".into() } else { case.parameters.clone() }}</span>
        <span class="spacer"></span>
        {case.time.as_ref().map(|time| view! { <span class="muted">{time.to_string()}</span> })}
        <span class="word">{word}</span>
    };
    if case.message.is_none() && case.mismatches.is_empty() {
        return view! { <li data-tone=tone><div class="row">{heading}</div></li> }.into_any();
    }
    view! {
        <li data-tone=tone>
            <details open=is_open>
                <summary class="row">{heading}</summary>
                <div class="row-body">
                    {case.mismatches.iter().map(|each| mismatch(&case.name, each)).collect_view()}
                    {case.message.as_deref().map(|message| view! { <p>{prose(message)}</p> })}
                </div>
            </details>
        </li>
    }
    .into_any()
}

fn mismatch(case: &str, mismatch: &Mismatch) -> AnyView {
    let mut first = format!("{}[{}]", mismatch.buffer, mismatch.first_index);
    if let [row, column] = mismatch.first_position()[..] {
        first += &format!(" (row {row}, column {column})");
    }
    let mut expected = mismatch.expected.to_string();
    if mismatch.allowed_error > 0.0 {
        expected += &format!(" ± {:.0e}", mismatch.allowed_error);
    }
    let facts = [
        (if mismatch.is_input { "First changed input" } else { "First wrong" }, first),
        ("Expected", expected),
        ("Actual", mismatch.actual.map_or_else(|| "never written".into(), |actual| actual.to_string())),
        ("Wrong", format!("{} of {}", grouped(mismatch.wrong), grouped(mismatch.elements()))),
    ];
    let facts = facts.map(|(term, value)| view! { <div><dt>{term}</dt><dd>{value}</dd></div> });
    let (case, mismatch) = (case.to_owned(), mismatch.clone());
    let elements = move || {
        let find_writer =
            use_context::<Probes>().and_then(|probes| (probes.writer_finder)(&case, &mismatch.buffer));
        let first = mismatch.first_index;
        let button = find_writer.clone().map(|find| {
            let label = format!("Who wrote {}[{first}]?", mismatch.buffer);
            view! { <p><button class="link" on:click=move |_| find(first)>{label}</button></p> }
        });
        (button, (mismatch.elements() > 1).then(|| element_map::view(&mismatch, find_writer)))
    };
    view! { <dl class="facts code">{facts}</dl>{elements} }.into_any()
}
