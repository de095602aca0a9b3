//! What the compiler and the simulator found wrong, each with a way to its line.

use leptos::prelude::*;
use warpschool_api::{Diagnostic, Finding, FindingKind, Report, Severity};

use super::{Links, Probes, line_link, link_to, section};
use crate::editor::Place;
use crate::widgets::{counted, icon, prose};

pub fn view(report: &Report, links: Links) -> Option<AnyView> {
    let diagnostics = report.diagnostics.iter().map(|each| (each.severity, diagnostic(each, links)));
    let findings = report.findings.iter().map(|each| (each.severity, finding(each, links)));
    let crash = report.program.as_ref().and_then(|program| program.crash.as_ref()).map(|crash| {
        let places = crash.line.map(|line| line_link(crash.file.as_deref(), line, links)).into_any();
        let body = view! { <p>{format!("The host code ended with {}.", crash.signal)}</p> }.into_any();
        (Severity::Error, problem(Severity::Error, "Crash", places, body))
    });
    let mut problems: Vec<_> = diagnostics.chain(findings).chain(crash).collect();
    problems.sort_by_key(|(severity, _)| *severity);
    let items: Vec<_> = problems.into_iter().map(|(_, item)| item).collect();
    (!items.is_empty()).then(|| section("Problems", view! { <ul class="cards">{items}</ul> }.into_any()))
}

fn diagnostic(diagnostic: &Diagnostic, links: Links) -> AnyView {
    let place = diagnostic.span.map(|span| {
        let label = match diagnostic.file.as_ref().filter(|_| links.names_files) {
            Some(file) => format!("{file}:{}:{}", span.line, span.column),
            None => format!("Line {}, column {}", span.line, span.column),
        };
        link_to(Place { file: diagnostic.file.clone(), line: span.line, column: span.column }, label, links)
    });
    let title = if diagnostic.severity == Severity::Error { "Compile error" } else { "Compiler" };
    let body = view! { <p class="verbatim">{prose(&diagnostic.message)}</p> };
    problem(diagnostic.severity, title, place.into_any(), body.into_any())
}

fn finding(finding: &Finding, links: Links) -> AnyView {
    let other_line = finding.other_line.filter(|&other| Some(other) != finding.line);
    let lines = finding.line.into_iter().chain(other_line);
    let places = view! {
        {lines.map(|line| line_link(finding.file.as_deref(), line, links)).collect_view()}
        {(finding.count > 1).then(|| view! { <span class="muted">{counted(finding.count, "time")}</span> })}
        {use_context::<Probes>().map(|probes| (probes.show_me)(finding))}
    };
    let body = view! { <p>{prose(&finding.message)}</p>{finding.advice.as_deref().map(advice)} };
    problem(finding.severity, title(finding.kind), places.into_any(), body.into_any())
}

pub fn advice(text: &str) -> AnyView {
    view! { <p class="note">{icon("hint")}<span>{prose(text)}</span></p> }.into_any()
}

fn problem(severity: Severity, title: &str, places: AnyView, body: AnyView) -> AnyView {
    let (tone, title) = match severity {
        Severity::Error => ("failed", title.to_owned()),
        Severity::Warning => ("warning", format!("{title} (warning)")),
    };
    view! { <li data-tone=tone><header>{icon(tone)}<strong>{title}</strong>{places}</header>{body}</li> }
        .into_any()
}

pub fn title(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::OutOfBounds => "Out of bounds",
        FindingKind::Race => "Race",
        FindingKind::Uninitialized => "Unset value",
        FindingKind::BarrierDivergence => "Divergent barrier",
        FindingKind::Misaligned => "Misaligned access",
        FindingKind::InvalidPointer => "Invalid pointer",
        FindingKind::UseAfterFree => "Use after free",
        FindingKind::InvalidLaunch => "Invalid launch",
        FindingKind::InvalidCopy => "Invalid copy",
        FindingKind::WarpMask => "Wrong warp mask",
        FindingKind::EndlessLoop => "Endless loop",
        FindingKind::Unsupported => "Not supported",
        FindingKind::Assertion => "Failed assertion",
        FindingKind::Leak => "Memory leak",
    }
}
