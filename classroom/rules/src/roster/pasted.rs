//! Addresses as a mail program lists them: `a@b.edu, Jane Doe <c@d.edu>; "Roe, Rick" <e@f.edu>`.

use std::collections::HashSet;

use super::cells::{address, is_login, whole_name};
use super::person::MAX_CELL_CHARACTERS;
use super::{Class, RosterEntry};
use crate::sheet::{Row, tidy};

#[derive(Debug)]
pub enum Item {
    Person {
        name: String,
        email: String,
    },
    /// Text with no address in it.
    Other(String),
}

/// The items of one line.
pub fn items(line: &str) -> Vec<Item> {
    let mut items = Vec::new();
    let line = ["To:", "Cc:", "Bcc:"].iter().find_map(|field| line.strip_prefix(field)).unwrap_or(line);
    for group in line.split([';', '；']) {
        // What may be the family name of an unquoted "Roe, Rick <…>".
        let mut before: Option<String> = None;
        for piece in split_at_commas(group).into_iter().map(tidy).filter(|piece| !piece.is_empty()) {
            let mut found = people(&piece);
            if found.is_empty() {
                items.extend(before.replace(piece).map(Item::Other));
                continue;
            }
            match (before.take(), &mut found[0].0) {
                (Some(other), name) if other.contains('@') || name.is_empty() => {
                    items.push(Item::Other(other))
                }
                (Some(family), given) => *given = format!("{family}, {given}"),
                (None, _) => {}
            }
            items.extend(found.into_iter().map(|(name, email)| match email {
                Some(email) => Item::Person { name: whole_name(&name), email },
                None => Item::Other(name),
            }));
        }
        items.extend(before.map(Item::Other));
    }
    items
}

fn split_at_commas(text: &str) -> Vec<&str> {
    let (is_balanced, mut quoted) = (text.matches('"').count().is_multiple_of(2), false);
    let is_comma = |each: char| {
        quoted ^= is_balanced && each == '"';
        !quoted && matches!(each, ',' | '，')
    };
    text.split(is_comma).collect()
}

/// Each address with the words before it, which are its name. A lone address may have its name after it.
/// A word with an `@` that is no address comes alone.
fn people(piece: &str) -> Vec<(String, Option<String>)> {
    let (mut found, mut words) = (Vec::new(), Vec::new());
    let name = |words: &[&str]| {
        words.join(" ").trim_matches(['"', '\'', '(', ')', ' ', '-', '*', '•', ':']).to_string()
    };
    for word in piece.split([' ', '<', '>']).filter(|word| !word.is_empty()) {
        if !word.contains('@') {
            // "1." numbers a list.
            if !(words.is_empty() && word.trim_end_matches(['.', ')']).parse::<u32>().is_ok()) {
                words.push(word);
            }
            continue;
        }
        let email = address(word.trim_matches(['"', '\'', '(', ')', '[', ']', '.', ',']));
        // Outlook writes `'a@b.edu' <a@b.edu>`.
        if found.last().is_none_or(|(_, last)| *last != email || email.is_none()) {
            found.push((if email.is_some() { name(&words) } else { word.into() }, email));
        }
        words.clear();
    }
    if let [(only, Some(_))] = &mut found[..]
        && only.is_empty()
    {
        *only = name(&words);
    }
    if found.iter().all(|(_, email)| email.is_none()) { Vec::new() } else { found }
}

/// Whether rows with no known heading are a list of logins that runs over several lines, and not a table whose
/// other columns hold names, numbers or sections.
pub fn are_logins(rows: &[Row]) -> bool {
    let has_digit = |cell: &str| cell.contains(|each: char| each.is_ascii_digit());
    let is_name = |cell: &str| cell.contains(char::is_uppercase) && !has_digit(cell);
    let cells = || rows.iter().flat_map(Row::filled);
    let kinds: HashSet<_> = cells().map(|cell| cell.contains(char::is_alphabetic)).collect();
    if kinds.len() != 1 || cells().any(|cell| !is_login(cell) || cell.contains('@') || is_name(cell)) {
        return false;
    }
    let width = rows[0].cells.len();
    if rows.len() == 1 || rows.iter().any(|row| row.cells.len() != width) {
        return true;
    }
    let column = |index: usize| rows.iter().map(move |row| row.raw(index));
    let is_all = |digits: bool| (0..width).any(|index| column(index).all(|cell| has_digit(cell) == digits));
    let repeats = |index: usize| column(index).collect::<HashSet<_>>().len() * 2 <= rows.len();
    let differ = is_all(true) && is_all(false);
    !differ && !(0..width).any(repeats)
}

/// A list with no address at all is one of logins.
pub fn read<'a>(lines: impl Iterator<Item = (usize, &'a str)> + Clone, class: &mut Class) {
    let has_addresses = lines.clone().any(|(_, line)| line.contains('@'));
    for (row, line) in lines {
        for item in items(line) {
            match item {
                Item::Person { name, email } if name.chars().count() > MAX_CELL_CHARACTERS => {
                    let reason = format!("The name is longer than {MAX_CELL_CHARACTERS} characters.");
                    class.skip(row, &email, &reason);
                }
                Item::Person { name, email } => {
                    class.add(
                        RosterEntry { row, name, email: Some(email.clone()), ..Default::default() },
                        &email,
                    );
                }
                Item::Other(text) if has_addresses => class.skip(row, &text, "This is not an address."),
                Item::Other(text) if is_login(&text) => {
                    class.add(RosterEntry { row, login: Some(text.clone()), ..Default::default() }, &text);
                }
                Item::Other(text) => class.skip(row, &text, "This is neither an address nor a login."),
            }
            if class.is_overfull() {
                return;
            }
        }
    }
}
