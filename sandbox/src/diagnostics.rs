//! Reads compilers' logs, in the two forms that they take:
//!
//! ```text
//! /src/kernel.cu(6): error: identifier "x" is undefined      NVRTC and nvcc, with the line and a caret below
//! /src/kernel.cl:6:12: error: use of undeclared identifier   clang and gcc
//! ```

use warpschool_api::{Diagnostic, Severity, Span};

use crate::SOURCE_DIR;
use crate::jail::{Ending, Limit};

pub(crate) const MAX_DIAGNOSTICS: usize = 50;
const MAX_MESSAGE_BYTES: usize = 2000;

/// A line of a log that starts a diagnostic.
struct Heading<'a> {
    path: &'a str,
    line: Option<u32>,
    /// In bytes, from 0.
    offset: Option<usize>,
    severity: Severity,
    message: &'a str,
}

/// The log's errors, then its warnings. `source_of` gives the text of a student's file by its path from
/// [`SOURCE_DIR`].
pub fn parse<'a>(log: &str, source_of: impl Fn(&str) -> Option<&'a str>) -> Vec<Diagnostic> {
    let lines: Vec<&str> = log.lines().collect();
    let mut found = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let Some(heading @ Heading { severity, .. }) = read_heading(line) else { continue };
        let below = &lines[index + 1..];
        let below = &below[..below.iter().take_while(|line| line.starts_with([' ', '\t'])).count()];
        let caret = below.iter().position(|line| line.trim() == "^").filter(|_| heading.offset.is_none());
        // Around the quoted line and its caret stand details, such as the types of a call's arguments.
        let details = caret.map(|caret| [&below[..caret.saturating_sub(1)], &below[caret + 1..]].concat());
        let details = details.unwrap_or_default();
        let message = [heading.message].into_iter().chain(details.iter().map(|line| line.trim()));
        let mut message = message.collect::<Vec<_>>().join("\n");
        message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));

        let offset = heading.offset.or(caret.map(|caret| below[caret].trim_end().len().saturating_sub(3)));
        let own = heading.line.map(|line| (heading.path, line, offset));
        // A fault inside a library's template belongs to the student's line that used it.
        let users = details.iter().filter_map(|line| {
            let (line, path) = line.rsplit_once("at line ")?.1.split_once(" of ")?;
            Some((path.trim(), line.parse().ok()?, None))
        });
        let place = own.into_iter().chain(users).find_map(|(path, line, offset)| {
            let file = path.strip_prefix(SOURCE_DIR).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path);
            Some((file.to_owned(), span(source_of(file)?, line, offset)))
        });
        if place.is_some() || severity == Severity::Error {
            let (file, span) = place.unzip();
            let diagnostic = Diagnostic { severity, message, file, span };
            let alike = found.iter().filter(|known: &&Diagnostic| known.severity == severity);
            if alike.count() < MAX_DIAGNOSTICS && !found.contains(&diagnostic) {
                found.push(diagnostic);
            }
        }
    }
    found.sort_by_key(|diagnostic| diagnostic.severity);
    found.truncate(MAX_DIAGNOSTICS);
    found
}

fn read_heading(line: &str) -> Option<Heading<'_>> {
    let (place, rest) = line.split_once(": ").filter(|_| !line.starts_with([' ', '\t']))?;
    if let Some((severity, message)) = labelled(line) {
        return Some(Heading { path: "", line: None, offset: None, severity, message });
    }
    let (severity, message) = labelled(rest)?;
    if let Some((path, line)) = place.strip_suffix(')').and_then(|place| place.rsplit_once('(')) {
        return Some(Heading { path, line: line.parse().ok(), offset: None, severity, message });
    }
    let mut parts = place.split(':');
    let (path, line) = (parts.next()?, parts.next().and_then(|line| line.parse().ok()));
    let offset =
        parts.next().and_then(|column| column.parse::<usize>().ok()).map(|column| column.saturating_sub(1));
    Some(Heading { path, line, offset, severity, message })
}

/// Splits `warning #177-D: message` and the like.
fn labelled(text: &str) -> Option<(Severity, &str)> {
    let (label, message) = text.split_once(": ")?;
    match label.split(" #").next()?.trim().to_lowercase().as_str() {
        "error" | "fatal error" | "catastrophic error" | "internal error" | "ptxas error"
        | "nvlink error" => Some((Severity::Error, message)),
        "warning" => Some((Severity::Warning, message)),
        _ => None,
    }
}

/// Where a function's name first stands before its brackets.
pub(crate) fn first_mention(source: &str, name: &str) -> Option<Span> {
    (1..).zip(source.lines()).find_map(|(line, text)| {
        let is_whole = |&at: &usize| {
            !text[..at].ends_with(|each: char| each.is_alphanumeric() || each == '_')
                && text[at + name.len()..].trim_start().starts_with('(')
        };
        let offset = text.match_indices(name).map(|(at, _)| at).find(is_whole)?;
        Some(span(source, line, Some(offset)))
    })
}

/// The word at this byte of this line or, with no byte, the whole line.
fn span(source: &str, line: u32, offset: Option<usize>) -> Span {
    let line = line.clamp(1, source.lines().count().max(1) as u32);
    let text = source.lines().nth(line as usize - 1).unwrap_or_default();
    let (before, rest) =
        text.split_at(text.floor_char_boundary(offset.unwrap_or(text.len() - text.trim_start().len())));
    let length = match offset {
        Some(_) => rest.chars().take_while(|&each| each.is_alphanumeric() || each == '_').count(),
        None => rest.trim_end().chars().count(),
    };
    let column = before.chars().count() as u32 + 1;
    Span { line, column, end_line: line, end_column: column + length.max(1) as u32 }
}

/// What to tell a student whose compiler ended like this, with no error of its own.
pub fn compiler_ended(ending: Ending) -> Diagnostic {
    let cause = match ending {
        Ending::Limit(Limit::WallTime { .. }) => " The server may be overloaded: try again.",
        Ending::Limit(_) => {
            " Look for an expression, macro, template, array or unrolled loop that is very large."
        }
        Ending::Signalled(_) => {
            " Look for an expression, macro or template that is very long or nested too deeply."
        }
        Ending::Exited(_) | Ending::Cancelled => "",
    };
    Diagnostic::error(ending.explain("The compiler") + cause)
}
