//! One real warp's request, drawn against sectors or banks, for the line that the user picks.

use leptos::prelude::*;
use warpschool_api::{Answer, Counters, Deed, Question, WarpAccess};

use super::Run;
use crate::chart::{chart, json};
use crate::inspect::Bench;
use crate::report::section;
use crate::widgets::{counted, icon, prose};

fn touches_memory(c: &Counters) -> bool {
    let requests =
        c.global_load_requests + c.global_store_requests + c.shared_load_requests + c.shared_store_requests;
    requests + c.global_atomics + c.shared_atomics > 0
}

pub fn view(run: &Run, bench: Bench) -> Option<AnyView> {
    let source = run.source.clone().filter(|_| bench.runs_in_tab())?;
    let touching: Vec<_> = run.profile.lines.iter().filter(|line| touches_memory(&line.counters)).collect();
    let lines: Vec<u32> = touching.iter().map(|line| line.line).collect();
    let cost = |counters| run.profile.share(counters);
    let costliest = touching.iter().max_by(|a, b| cost(&a.counters).total_cmp(&cost(&b.counters)))?.line;
    let advised = run
        .advice
        .iter()
        .filter_map(|advice| Some(advice.place.as_ref()?.1))
        .find(|line| lines.contains(line));
    let chosen = RwSignal::new(advised.unwrap_or(costliest));

    let known = lines.clone();
    let follow_cursor = move |line: &u32, _: Option<&u32>, _| {
        if known.contains(line) && !bench.runner.is_stale.get_untracked() {
            chosen.set(*line);
        }
    };
    Effect::watch(move || bench.editor.line.get(), follow_cursor, false);
    Effect::new(move || {
        bench
            .editor
            .highlighted
            .set((!bench.runner.is_stale.get()).then(|| chosen.get()).into_iter().collect())
    });
    on_cleanup(move || _ = bench.editor.highlighted.try_set(Vec::new()));

    // A dropped request would take the worker with it, so this one always runs to its end.
    let found = RwSignal::new(None);
    let asked = bench.ask(source, Question::Accesses(run.case.clone().unwrap_or_default()));
    wasm_bindgen_futures::spawn_local(
        async move { _ = found.try_set(Some(asked.await.map_err(|why| why.0))) },
    );
    let pictures = move || match &*found.read() {
        Some(Ok(Answer::Accesses(all))) => {
            all.iter().filter(|access| access.line == chosen.get()).map(picture).collect_view().into_any()
        }
        Some(Err(why)) => view! { <p role="alert">{prose(why)}</p> }.into_any(),
        _ => view! { <p class="note">{icon("busy")}"Running the case again…"</p> }.into_any(),
    };
    let button = |line: u32| {
        view! { <button aria-pressed=move || (chosen.get() == line).to_string() on:click=move |_| chosen.set(line)>"Line "{line}</button> }
    };
    let body = view! {
        <div class="segments warps" role="group" aria-label="Line">{lines.into_iter().map(button).collect_view()}</div>
        {pictures}
    };
    Some(section("Memory accesses", body.into_any()))
}

fn caption(access: &WarpAccess) -> String {
    let &WarpAccess { ref array, ref warp, is_shared, requests, cost, ideal, .. } = access;
    let deed = match access.deed {
        Deed::Read => "Load from",
        Deed::Write => "Store to",
        Deed::Update | Deed::Exchange => "Atomic on",
    };
    let (lanes, taken) = (counted(access.lanes.len() as u64, "lane"), u64::from(cost));
    let verdict = match (is_shared, cost == ideal) {
        (true, true) => format!("{lanes} in {}: no bank conflict", counted(taken, "turn")),
        (true, false) => format!("{lanes} in {taken} turns instead of {ideal}: a bank conflict"),
        (false, true) => format!("{lanes} in {}, the fewest possible", counted(taken, "sector")),
        (false, false) => format!("{lanes} in {taken} sectors, where {ideal} would hold the bytes"),
    };
    let which = if requests > 1 {
        format!(", the costliest of {}", counted(requests, "request"))
    } else {
        String::new()
    };
    format!("{deed} `{array}`: {verdict}. This is {warp}{which}.")
}

fn picture(access: &WarpAccess) -> AnyView {
    let (data, tone) = (json(access), if access.cost == access.ideal { "passed" } else { "warning" });
    view! {
        <figure class="access" data-tone=tone>
            <figcaption>{icon(tone)}<span>{prose(&caption(access))}</span></figcaption>
            {chart("lanes", move || data.clone(), |_| {})}
        </figure>
    }
    .into_any()
}
