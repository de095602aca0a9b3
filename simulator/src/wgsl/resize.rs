//! Gives a kernel another workgroup size, as a student would by hand, for a sweep of block sizes.

use std::collections::BTreeMap;
use std::ops::Range;

use super::tokens::{self, Token, text_at};

/// Rewrites the arguments of the kernel's `@workgroup_size`. Where one names a `const` or an `override`, its
/// declaration changes instead, so that arrays and loops which use it follow. Lines keep their numbers.
pub fn with_workgroup_size(source: &str, kernel: &str, size: [u32; 3]) -> Option<String> {
    let tokens = tokens::split(source);
    let function = tokens.windows(2).position(|pair| pair[0].text == "fn" && pair[1].text == kernel)?;
    let attribute = tokens[..function]
        .windows(2)
        .rposition(|pair| pair[0].text == "@" && pair[1].text == "workgroup_size")?;
    let arguments = arguments(&tokens[attribute + 2..function])?;
    let span = |tokens: &[Token]| Some(tokens.first()?.start..tokens.last()?.end());
    let mut edits = BTreeMap::<usize, (Range<usize>, String)>::new();
    for (argument, length) in arguments.iter().zip(size) {
        let value = match argument {
            [name] => initialiser(&tokens, name.text).unwrap_or(argument),
            _ => argument,
        };
        let place = span(value)?;
        // One name for two axes that now differ can serve only the first.
        let is_taken = edits.get(&place.start).is_some_and(|(_, text)| *text != literal(length, value));
        let (place, text) =
            if is_taken { (span(argument)?, length.to_string()) } else { (place, literal(length, value)) };
        edits.insert(place.start, (place, text));
    }
    let end = span(arguments.last()?)?.end;
    let used = size.iter().rposition(|&length| length != 1).map_or(1, |last| last + 1);
    let more = size[..used].iter().skip(arguments.len()).map(|length| format!(", {length}"));
    edits.insert(end, (end..end, more.collect()));

    let mut resized = source.to_owned();
    for (place, text) in edits.into_values().rev() {
        let breaks = "\n".repeat(source[place.clone()].matches('\n').count());
        resized.replace_range(place, &(text + &breaks));
    }
    Some(resized)
}

/// What stands between the commas of the brackets that `tokens` starts with.
fn arguments<'a, 'b>(tokens: &'b [Token<'a>]) -> Option<Vec<&'b [Token<'a>]>> {
    let (mut arguments, mut start, mut depth) = (Vec::new(), 1, 0);
    for (index, token) in tokens.iter().enumerate() {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        if depth == 0 || (depth == 1 && token.text == ",") {
            arguments.extend(tokens.get(start..index).filter(|argument| !argument.is_empty()));
            start = index + 1;
        }
        if depth == 0 {
            return Some(arguments);
        }
    }
    None
}

/// What follows the `=` in the module's declaration of this name.
fn initialiser<'a, 'b>(all: &'b [Token<'a>], name: &str) -> Option<&'b [Token<'a>]> {
    let mut depth = 0;
    let declaration = (0..all.len()).find(|&index| {
        depth += i32::from(all[index].text == "{") - i32::from(all[index].text == "}");
        depth == 0 && matches!(all[index].text, "const" | "override") && text_at(all, index + 1) == name
    })?;
    all.get(tokens::next(all, declaration, "=") + 1..tokens::next(all, declaration, ";"))
}

/// Of the same type as the expression that it replaces.
fn literal(length: u32, replaced: &[Token]) -> String {
    let has = |suffix: char, cast: &str| {
        replaced.iter().any(|token| {
            token.text == cast || (token.text.starts_with(char::is_numeric) && token.text.ends_with(suffix))
        })
    };
    let suffix = [('u', "u32"), ('i', "i32")].into_iter().find(|&(suffix, cast)| has(suffix, cast));
    format!("{length}{}", suffix.map(|(suffix, _)| suffix.to_string()).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_changes_in_place_and_a_name_where_it_is_declared() {
        let cases = [
            (
                "@workgroup_size(8) fn j() {} @compute @workgroup_size(256) fn k() {}",
                [64, 1, 1],
                "@workgroup_size(8) fn j() {} @compute @workgroup_size(64) fn k() {}",
            ),
            (
                "const B = 2u * 128u; @workgroup_size(B) fn k() {}",
                [64, 1, 1],
                "const B = 64u; @workgroup_size(B) fn k() {}",
            ),
            (
                "@workgroup_size(T, T,) @compute fn k() { const T = 1; } override T: u32 = 16;",
                [8, 8, 1],
                "@workgroup_size(T, T,) @compute fn k() { const T = 1; } override T: u32 = 8;",
            ),
            (
                "const T = 16; @workgroup_size(T, T) fn k() {}",
                [32, 4, 1],
                "const T = 32; @workgroup_size(T, 4) fn k() {}",
            ),
            ("@workgroup_size(max(1,\n2)) fn k() {}", [4, 2, 1], "@workgroup_size(4\n, 2) fn k() {}"),
        ];
        for (source, size, expected) in cases {
            assert_eq!(with_workgroup_size(source, "k", size).as_deref(), Some(expected));
        }
        assert_eq!(with_workgroup_size("@workgroup_size( fn k", "k", [1; 3]), None);
    }
}
