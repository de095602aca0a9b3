//! What one cell says: an address, a name, an id, sections.

use std::collections::HashSet;

use crate::sheet::{folded, tidy};

/// The address, trimmed and in lower case, if the text is one plausible address and nothing else.
pub fn address(text: &str) -> Option<String> {
    if !text.contains('@') {
        return None;
    }
    let text = tidy(text).to_lowercase();
    let text = text.strip_prefix("mailto:").unwrap_or(&text);
    let (user, domain) = text.split_once('@')?;
    let is_made_of = |part: &str, marks: &str| {
        !part.is_empty() && part.chars().all(|each| each.is_alphanumeric() || marks.contains(each))
    };
    let plausible = text.len() <= 254
        && user.starts_with(|first: char| first.is_alphanumeric() || first == '_')
        && user.split('.').all(|part| is_made_of(part, "'+-_%&=~"))
        && domain.contains('.')
        && domain.split('.').all(|label| is_made_of(label, "-"));
    plausible.then(|| text.into())
}

pub fn is_login(text: &str) -> bool {
    text.len() <= 254
        && text.starts_with(|first: char| first.is_alphanumeric() || first == '_')
        && text.chars().all(|each| each.is_alphanumeric() || "._-+@\\'".contains(each))
}

/// Whether the text stands for "nothing".
pub fn is_blank(text: &str) -> bool {
    !text.contains(char::is_alphanumeric)
        || ["n/a", "#n/a", "null"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// An id or a login, without the marks that keep it text: Brightspace's `#`, and Excel's `'` and `="…"`.
pub fn identifier(cell: &str) -> Option<String> {
    let quoted = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    let text = quoted.unwrap_or(cell).trim_start_matches(['#', '\'']).trim();
    // Excel rounds a long number to `4.12E+11`, which names nobody.
    let is_rounded = text.contains("E+") && text.replace(',', ".").parse::<f64>().is_ok();
    // Everyone who has none yet would share it, and pass for one person.
    let is_stand_in = ["none", "tbd", "tba", "pending", "unknown"].contains(&text.to_lowercase().as_str());
    (!is_blank(cell) && !is_blank(text) && !is_rounded && !is_stand_in).then(|| text.into())
}

fn is_suffix(text: &str) -> bool {
    ["jr", "sr", "ii", "iii", "iv", "phd", "md", "esq"].contains(&folded(text).as_str())
        // Ii is a family name, and Md a given one.
        && !["Ii", "Md", "Md."].contains(&text)
}

/// "Given Family", from that or from "Family, Given". A suffix such as "Jr." goes last.
pub fn whole_name(text: &str) -> String {
    let parts = text.split([',', '，']).map(str::trim).filter(|part| !part.is_empty());
    let (suffixes, parts): (Vec<_>, Vec<_>) = parts.partition(|part| is_suffix(part));
    match parts[..] {
        [family, given] => joined_name(&[&[given], &suffixes[..]].concat().join(" "), family),
        [only] if suffixes.is_empty() => only.into(),
        _ => text.into(),
    }
}

pub fn joined_name(given: &str, family: &str) -> String {
    let mut given: Vec<_> = given.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    let suffixes = given.iter().skip(1).rev().take_while(|word| is_suffix(word)).count();
    given.insert(given.len() - suffixes, family);
    given.join(" ").trim().into()
}

/// The sections that a cell lists. A comma or "and" may also be part of one section's name, so it parts two
/// only if one of them is `known` from another row, or both start with the same word.
pub fn sections(cell: &str, known: &HashSet<String>) -> Vec<String> {
    let cell = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell);
    let listed = cell.split([';', '|']).map(str::trim).filter(|part| !is_blank(part) && *part != "No groups");
    listed.flat_map(|part| split_phrase(part, known)).collect()
}

fn split_phrase(phrase: &str, known: &HashSet<String>) -> Vec<String> {
    let joints = [", and ", ", ", " and ", " und ", " et ", " y "]
        .into_iter()
        .flat_map(|joint| phrase.match_indices(joint));
    let mut halves = joints.map(|(at, joint)| (&phrase[..at], &phrase[at + joint.len()..]));
    let two = halves.find(|&(left, right)| {
        known.contains(left) || known.contains(right) || left.split(' ').next() == right.split(' ').next()
    });
    match two {
        Some((left, right)) => [split_phrase(left, known), split_phrase(right, known)].concat(),
        None => vec![phrase.into()],
    }
}
