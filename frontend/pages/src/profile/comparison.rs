//! This run beside the one before, and beside the exercise's budgets.

use leptos::prelude::*;
use warpschool_api::Profile;

use super::Run;
use crate::report::{COLUMNS, limit, rounded, section};
use crate::widgets::{icon, table};

fn change(now: f64, before: Option<f64>) -> String {
    match before {
        None => String::new(),
        Some(before) if before == now => "same".into(),
        Some(0.0) => "new".into(),
        Some(before) if now >= 2.0 * before => format!("{} times", rounded(now / before)),
        Some(before) => format!("{:+.0}%", 100.0 * (now / before - 1.0)).replace('-', "−"),
    }
}

pub fn view(run: &Run, before: Option<&Run>) -> AnyView {
    let has_budgets = !run.budgets.is_empty();
    let row = |name: &str, now: f64, earlier: Option<f64>, budget: AnyView| {
        let mut cells = vec![name.to_owned().into_any(), rounded(now).into_any()];
        if before.is_some() {
            cells.extend([earlier.map(rounded).into_any(), change(now, earlier).into_any()]);
        }
        cells.extend(has_budgets.then_some(budget));
        cells
    };
    let mut rows = Vec::new();
    for budget in &run.budgets {
        let earlier = before.and_then(|before| before.budgets.iter().find(|each| each.name == budget.name));
        let (tone, word) = if budget.met { ("passed", "met") } else { ("failed", "missed") };
        let verdict = view! { {limit(budget)}" "<span class="tag" data-tone=tone>{icon(tone)}{word}</span> };
        rows.push(row(&budget.name, budget.value, earlier.map(|each| each.value), verdict.into_any()));
    }
    let cost = |run: &Run| Profile::cost(&run.profile.total).round();
    rows.push(row("Modelled cycles", cost(run), before.map(cost), ().into_any()));
    for (name, figure) in
        COLUMNS.iter().filter(|(name, _)| run.budgets.iter().all(|budget| budget.name != *name))
    {
        let of = |run: &Run| figure(&run.profile.total) as f64;
        if of(run) + before.map_or(0.0, of) > 0.0 {
            rows.push(row(name, of(run), before.map(of), ().into_any()));
        }
    }
    let mut headings = vec!["Figure", "This run"];
    headings.extend(before.iter().flat_map(|_| ["The run before", "Change"]));
    headings.extend(has_budgets.then_some("Budget"));
    let hint = before
        .is_none()
        .then(|| view! { <p class="muted">"Change your code and run it again to see both runs here."</p> });
    section("Comparison", view! { {table("Figures", &headings, rows)}{hint} }.into_any())
}
