//! A report as text for a terminal. The styles are dropped where `anstream` prints to anything else.

use std::fmt::Write;
use std::ops::Range;

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use warpschool_api::{CaseStatus, Report, Severity, Span, Verdict};

const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();

/// Keeps a student's text from steering the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|each: char| each.is_control() && !matches!(each, '\n' | '\t'), "\u{fffd}")
}

/// Six columns that say whether something holds.
pub fn mark(holds: bool) -> String {
    if holds { format!("{GOOD}ok{GOOD:#}    ") } else { format!("{BAD}FAILED{BAD:#}") }
}

/// The diagnostics and findings, each with an excerpt. `source_of` gives the path and the text of the file that
/// one names.
pub fn remarks<'a>(
    report: &'a Report,
    source_of: impl Fn(Option<&str>) -> Option<(&'a String, &'a String)>,
) -> String {
    let level = |severity| if severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let excerpt = |file: &Option<String>| {
        source_of(file.as_deref()).map(|(path, text)| (Snippet::source(text).path(path), text.as_str()))
    };
    let diagnostics = report.diagnostics.iter().map(|diagnostic| {
        let (title, details) = diagnostic.message.split_once('\n').unwrap_or((&diagnostic.message, ""));
        let place = excerpt(&diagnostic.file).zip(diagnostic.span).and_then(|((snippet, text), span)| {
            Some(snippet.annotation(AnnotationKind::Primary.span(span_range(text, span)?)))
        });
        let note = (!details.is_empty()).then(|| Level::NOTE.message(printable(details)));
        Group::with_title(level(diagnostic.severity).primary_title(title)).elements(place).elements(note)
    });
    let findings = report.findings.iter().map(|finding| {
        let place = excerpt(&finding.file).zip(finding.line).and_then(|((snippet, text), line)| {
            let other =
                finding.other_line.filter(|&other| other != line).and_then(|other| line_range(text, other));
            let snippet = snippet.annotation(AnnotationKind::Primary.span(line_range(text, line)?));
            Some(snippet.annotations(other.map(|range| AnnotationKind::Context.span(range))))
        });
        let repeats =
            (finding.count > 1).then(|| Level::NOTE.message(format!("it happened {} times", finding.count)));
        let advice = finding.advice.as_deref().map(|advice| Level::HELP.message(printable(advice)));
        let title = level(finding.severity).primary_title(&finding.message).id(finding.kind.id());
        Group::with_title(title).elements(place).elements(repeats).elements(advice)
    });
    diagnostics.chain(findings).map(|group| Renderer::styled().render(&[group]) + "\n\n").collect()
}

/// The byte at which a line starts, and its text.
fn find_line(text: &str, line: u32) -> Option<(usize, &str)> {
    let mut lines = text.split('\n');
    let start = lines.by_ref().take(line.checked_sub(1)? as usize).map(|line| line.len() + 1).sum();
    Some((start, lines.next()?))
}

fn line_range(text: &str, line: u32) -> Option<Range<usize>> {
    let (start, line) = find_line(text, line)?;
    let first = start + line.len() - line.trim_start().len();
    Some(first..first + line.trim().len())
}

fn span_range(text: &str, span: Span) -> Option<Range<usize>> {
    let offset = |line: u32, column: u32| {
        let (start, line) = find_line(text, line)?;
        Some(start + line.chars().take(column.saturating_sub(1) as usize).map(char::len_utf8).sum::<usize>())
    };
    let start = offset(span.line, span.column)?;
    Some(start..offset(span.end_line, span.end_column).unwrap_or(start).max(start))
}

/// What the kernels printed, each case and budget, and last the verdict.
pub fn results(report: &Report) -> String {
    let mut text = printable(&report.printed);
    let mut row = |mark: String, what: String, details: Option<&String>| {
        let details = details.map(|details| format!("\n       {details}")).unwrap_or_default();
        let _ = writeln!(text, "{mark} {}", printable(&format!("{what}{details}")));
    };
    for case in &report.cases {
        let status = match case.status {
            CaseStatus::Skipped => "-     ".into(),
            status => mark(status == CaseStatus::Passed),
        };
        let parameters =
            if case.parameters.is_empty() { String::new() } else { format!(" ({})", case.parameters) };
        let time = case.time.as_ref().map(|time| format!(": {time}")).unwrap_or_default();
        row(status, format!("{}{parameters}{time}", case.name), case.message.as_ref());
    }
    for budget in &report.budgets {
        row(mark(budget.met), budget.message.clone(), budget.advice.as_ref().filter(|_| !budget.met));
    }
    let (style, word) = match report.verdict {
        Verdict::Passed => (GOOD, "Passed"),
        Verdict::Failed | Verdict::CompileError => (BAD, "Failed"),
        Verdict::NotJudged => (BAD, "Not judged"),
    };
    let gap = if text.is_empty() { "" } else { "\n" };
    let device = report.device.as_ref().map(|device| format!("Device: {device}\n")).unwrap_or_default();
    format!("{text}{gap}{device}{style}{word}.{style:#} {}\n", printable(&report.summary))
}
