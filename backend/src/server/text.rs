//! Checks the short texts that people type.

use super::error::Error;

const MAX_LINE_CHARACTERS: usize = 200;

/// A name or a title: trimmed, on one line, and neither empty nor long. `what` starts a sentence.
pub fn line(what: &str, text: &str) -> Result<String, Error> {
    let line = on_one_line(text);
    match line.chars().count() {
        0 => Err(Error::bad_request(&format!("{what} is empty."))),
        1..=MAX_LINE_CHARACTERS => Ok(line),
        _ => Err(Error::bad_request(&format!("{what} is longer than {MAX_LINE_CHARACTERS} characters."))),
    }
}

/// A name or a title from another system, which is cut short rather than refused. An empty one is absent.
pub fn foreign_line(text: &str) -> Option<String> {
    Some(on_one_line(text).chars().take(MAX_LINE_CHARACTERS).collect())
        .filter(|line: &String| !line.is_empty())
}

fn on_one_line(text: &str) -> String {
    let words = text.split(|it: char| it.is_whitespace() || it.is_control()).filter(|it| !it.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

pub fn address(text: &str) -> Result<String, Error> {
    let text = line("The address", text)?;
    let refusal = || Error::bad_request(&format!("\"{text}\" is no email address."));
    warpschool_classroom_rules::roster::address(&text).ok_or_else(refusal)
}
