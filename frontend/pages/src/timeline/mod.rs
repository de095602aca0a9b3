//! A program's trace: its lanes on one axis, what they come to, and the flow graph.

mod flow;
mod lanes;

use std::sync::Arc;

use leptos::prelude::*;
use warpschool_api::{ProgramReport, Report, duration_text};
use warpschool_timing::{Shares, chrome_trace};

use crate::report::Links;
use crate::runner::{Outcome, Runner};
use crate::tabs::Tab;
use crate::widgets::{counted, grouped, icon, save_text};

/// An outcome whose program left a trace.
#[derive(Clone)]
struct Traced(Arc<Outcome>);

impl Traced {
    fn of(outcome: Arc<Outcome>) -> Option<Self> {
        outcome
            .report
            .program
            .as_ref()
            .is_some_and(|program| !program.trace.is_empty())
            .then_some(Self(outcome))
    }

    fn report(&self) -> &Report {
        &self.0.report
    }

    fn program(&self) -> &ProgramReport {
        self.report().program.as_ref().expect("it was there when this was made")
    }
}

pub fn tab(runner: Runner, links: Links) -> Tab {
    let body = move || match runner.outcome.get() {
        None => note("Run the program to see its timeline.".into()),
        Some(outcome) => Traced::of(outcome).map_or_else(no_trace, |traced| untrack(|| view(traced, links))),
    };
    Tab::new("Timeline", move || body.into_any())
}

fn note(text: String) -> AnyView {
    view! { <p class="note">{icon("info")}<span>{text}</span></p> }.into_any()
}

fn no_trace() -> AnyView {
    note(
        "This run has no timeline. One shows a program's kernels and copies. On a real GPU it also needs CUPTI on \
         the server, and a program that exits."
            .into(),
    )
}

fn view(traced: Traced, links: Links) -> AnyView {
    let (report, program) = (traced.report(), traced.program());
    let shares = Shares::of(&program.trace);
    let case =
        report.featured_case.as_ref().map(|name| format!(" of the case \"{name}\"")).unwrap_or_default();
    let provenance = program.time.as_ref().map(|time| time.provenance());
    let omitted = (program.omitted_events > 0).then(|| {
        let (shown, omitted) = (grouped(program.trace.len() as u64), grouped(program.omitted_events));
        note(format!(
            "Only the first {shown} events are shown and summed up. Another {omitted} are left out."
        ))
    });
    let exported = traced.clone();
    let export =
        move |_| save_text("trace.json", &chrome_trace(exported.program(), &exported.report().launches));
    view! {
        <div class="timeline stack">
            <div class="timeline-head">
                <p class="note">
                    {icon("device")}
                    <span>{counted(program.trace.len() as u64, "event")}{case}", "<strong>{provenance}</strong>"."</span>
                </p>
                <button class="button" title="The Chrome trace format" on:click=export>"Export for Perfetto"</button>
            </div>
            {omitted}
            <div class="timeline-panes">
                <div class="stack">{lanes::view(traced.clone(), &shares, links)}{summary(&shares)}</div>
                {flow::view(traced.clone())}
            </div>
        </div>
    }
    .into_any()
}

fn time(nanoseconds: u64) -> String {
    duration_text(nanoseconds as f64 / 1e9)
}

fn summary(shares: &Shares) -> Option<AnyView> {
    let &Shares { span, busy, transfers, kernels, hidden_transfers, serial, .. } = shares;
    let percent = |part: u64, whole: u64| format!("{:.0}%", 100.0 * part as f64 / whole.max(1) as f64);
    let figures = [
        ("Transfers", transfers),
        ("Kernels", kernels),
        ("Overlap", shares.overlap()),
        ("Idle", span - busy),
    ];
    let tiles = figures.map(|(name, part)| {
        view! { <div><dt>{name}</dt><dd>{percent(part, span)}" "<small class="muted">{time(part)}</small></dd></div> }
    });
    let mut words = format!(
        "From its first piece of work to its last, the program takes {}, and transfers run for {} of that. ",
        time(span),
        percent(transfers, span)
    );
    words += &match shares.overlap() {
        0 => "Nothing overlaps: each kernel and copy runs alone.".into(),
        overlap => format!(
            "Work overlaps for {}, which saves {} over doing one thing at a time. Kernels hide {} of the transfers' time.",
            time(overlap),
            time(serial - busy),
            percent(hidden_transfers, transfers)
        ),
    };
    let body = view! { <dl class="tiles">{tiles}</dl><p>{words}</p> };
    (span > 0).then(|| crate::report::section("Where the time goes", body.into_any()))
}
