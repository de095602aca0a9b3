//! The profile: where a run's cost lies, what to do about it, and how it compares.

mod accesses;
mod comparison;
mod roofline;

use std::sync::Arc;

use leptos::prelude::*;
use warpschool_api::{Advice, BudgetReport, Language, LineCounters, Profile, Report, advise};

use crate::editor::Heat;
use crate::inspect::Bench;
use crate::report::{COLUMNS, Links, how_counted, line_link, section};
use crate::tabs::Tab;
use crate::widgets::{grouped, icon, prose, table};

/// What the profile keeps of a run that has counters.
#[derive(PartialEq)]
struct Run {
    language: Language,
    profile: Profile,
    advice: Vec<Advice>,
    budgets: Vec<BudgetReport>,
    /// The case that was counted.
    case: Option<String>,
    /// Unless it was edited during the run.
    source: Option<String>,
}

impl Run {
    fn of(report: &Report, bench: Bench) -> Option<Self> {
        let (profile, language) = (Profile::of(&report.launches), bench.language.get());
        (profile.total.warp_instructions > 0).then(|| Self {
            language,
            profile,
            advice: advise(&report.launches, language),
            budgets: report.budgets.clone(),
            case: report.featured_case.clone(),
            source: (!bench.runner.is_stale.get()).then(|| bench.editor.document().read().text.clone()),
        })
    }
}

pub fn tab(bench: Bench, links: Links) -> Tab {
    let (latest, before) = (RwSignal::new(None::<Arc<Run>>), RwSignal::new(None));
    // A run may have a second outcome, from a GPU. Only between runs is there none.
    Effect::new(move || match bench.runner.outcome.get() {
        None => _ = latest.write().take().map(|run| before.set(Some(run))),
        Some(_) if latest.read_untracked().is_some() => {}
        Some(outcome) => latest.set(untrack(|| Run::of(&outcome.report, bench)).map(Arc::new)),
    });
    Tab::new("Profile", move || {
        bench.editor.show_heat(move || match (latest.get(), bench.runner.is_stale.get()) {
            (Some(run), false) => heat(&run.profile, &bench.editor.document().read().file),
            _ => Vec::new(),
        });
        let body = move || match latest.get() {
            Some(run) => {
                let before = before.get_untracked().filter(|before| before.language == run.language);
                untrack(|| view(run, before, bench, links))
            }
            None => {
                let text = "Run your code on the simulator, and its profile appears here. A kernel that a fault ends has none.";
                view! { <p class="muted">{text}</p> }.into_any()
            }
        };
        view! { <div class="profile beside stack">{body}</div> }.into_any()
    })
}

fn percent(share: f64) -> String {
    if share < 0.005 { "under 1%".into() } else { format!("{:.0}%", 100.0 * share) }
}

fn heat(profile: &Profile, file: &Option<String>) -> Vec<Heat> {
    let most =
        profile.lines.iter().map(|line| profile.share(&line.counters)).fold(f64::MIN_POSITIVE, f64::max);
    let heat = |LineCounters { line, counters, .. }: &LineCounters| {
        let share = profile.share(counters);
        Heat { line: *line, fraction: share / most, text: format!("{} of the cost", percent(share)) }
    };
    let is_shown = |line: &&LineCounters| file.is_none() || line.file.is_none() || line.file == *file;
    profile.lines.iter().filter(is_shown).map(heat).collect()
}

fn view(run: Arc<Run>, before: Option<Arc<Run>>, bench: Bench, links: Links) -> AnyView {
    let origin = how_counted(run.case.as_deref(), run.language == Language::Wgsl);
    view! {
        <p class="muted">{origin}" The bars beside the code show each line's cost."</p>
        {section("Advice", advice(&run.advice, links))}
        {accesses::view(&run, bench)}
        {section("Costliest lines", lines(&run.profile, links))}
        {comparison::view(&run, before.as_deref())}
        {roofline::view(run.clone(), before.clone())}
    }
    .into_any()
}

fn advice(advice: &[Advice], links: Links) -> AnyView {
    let card = |Advice { title, text, place }: &Advice| {
        let place = place.as_ref().map(|(file, line)| line_link(file.as_deref(), *line, links));
        view! { <li data-tone="warning"><header>{icon("hint")}<strong>{*title}</strong>{place}</header><p>{prose(text)}</p></li> }
    };
    match advice {
        [] => view! { <p class="note">{icon("check")}"The counters show no common waste."</p> }.into_any(),
        _ => view! { <ul class="cards">{advice.iter().map(card).collect_view()}</ul> }.into_any(),
    }
}

fn lines(profile: &Profile, links: Links) -> AnyView {
    const LISTED: usize = 8;
    let mut lines: Vec<_> = profile.lines.iter().map(|line| (profile.share(&line.counters), line)).collect();
    lines.sort_by(|a, b| b.0.total_cmp(&a.0));
    let columns: Vec<_> = COLUMNS.iter().filter(|(_, figure)| figure(&profile.total) > 0).collect();
    let row = |&(share, LineCounters { file, line, counters }): &(f64, &LineCounters)| {
        let cost = view! { <span class="share" style=format!("--share: {}%", 100.0 * share)>{percent(share)}</span> };
        let figures = columns.iter().map(|(_, figure)| grouped(figure(counters)).into_any());
        [line_link(file.as_deref(), *line, links), cost.into_any()].into_iter().chain(figures).collect()
    };
    let headings: Vec<_> =
        ["Line", "Cost"].into_iter().chain(columns.iter().map(|(heading, _)| *heading)).collect();
    table("Cost by line", &headings, lines.iter().take(LISTED).map(row).collect())
}
