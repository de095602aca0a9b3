//! The limits that an exercise sets on counters, and how the answer fared.

use leptos::prelude::*;
use warpschool_api::BudgetReport;

use super::problems::advice;
use super::{Links, line_link, rounded, section};
use crate::widgets::{icon, prose};

pub fn view(budgets: &[BudgetReport], links: Links) -> Option<AnyView> {
    let items: Vec<_> = budgets.iter().map(|each| budget(each, links)).collect();
    (!items.is_empty()).then(|| section("Budgets", view! { <ul class="rows">{items}</ul> }.into_any()))
}

pub fn limit(budget: &BudgetReport) -> String {
    match (budget.at_least.map(rounded), budget.at_most.map(rounded)) {
        (Some(least), Some(most)) if least == most => format!("exactly {most}"),
        (Some(least), Some(most)) => format!("from {least} to {most}"),
        (Some(least), None) => format!("at least {least}"),
        (None, most) => most.map(|most| format!("at most {most}")).unwrap_or_default(),
    }
}

fn budget(budget: &BudgetReport, links: Links) -> AnyView {
    let (tone, word) = if budget.met { ("passed", "met") } else { ("failed", "missed") };
    let explanation = (!budget.met).then(|| {
        view! {
            <div class="row-body">
                <p>{prose(&budget.message)}" "{budget.line.map(|line| line_link(None, line, links))}</p>
                {budget.advice.as_deref().map(advice)}
            </div>
        }
    });
    view! {
        <li data-tone=tone>
            <div class="row">
                {icon(tone)}
                <strong>{budget.name.clone()}</strong>
                <span class="spacer"></span>
                <span class="code">{rounded(budget.value)}</span>
                <span class="muted">{limit(budget)}</span>
                <span class="word">{word}</span>
            </div>
            {explanation}
        </li>
    }
    .into_any()
}
