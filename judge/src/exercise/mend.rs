//! Guesses what an author meant.

/// The end of a message: "; did you mean `x`?", or nothing where no name is near.
pub fn did_you_mean(word: &str, names: impl IntoIterator<Item: AsRef<str>>) -> String {
    let near = names.into_iter().filter_map(|name| Some((distance(word, name.as_ref())?, name)));
    let nearest = near.min_by_key(|&(distance, _)| distance);
    nearest.map(|(_, name)| format!("; did you mean `{}`?", name.as_ref())).unwrap_or_default()
}

#[cfg(feature = "lessons")]
fn distance(word: &str, name: &str) -> Option<usize> {
    const LONGEST_WORD: usize = 64;
    if word == name || word.len().max(name.len()) > LONGEST_WORD {
        return None;
    }
    let distance = strsim::osa_distance(&word.to_lowercase(), &name.to_lowercase());
    (distance <= (word.len() / 3).max(1)).then_some(distance)
}

/// A tab reads only what the server has accepted.
#[cfg(not(feature = "lessons"))]
fn distance(_: &str, _: &str) -> Option<usize> {
    None
}

/// Adds the mend to what the TOML parser said of this line.
pub(super) fn explain(said: &str, line: &str, is_syntax: bool) -> String {
    const LOOKALIKES: [(&str, &str); 4] = [
        ("“”„«»", "curly quotes, as a word processor types them; use the straight `\"`"),
        ("‘’", "curly quotes, as a word processor types them; use the straight `'`"),
        ("−–—", "a long dash; use the hyphen `-`"),
        ("\u{a0}\u{202f}\u{200b}", "a no-break or invisible space; use a plain one"),
    ];
    if is_syntax {
        return match LOOKALIKES.iter().find(|(marks, _)| line.contains(|each| marks.contains(each))) {
            Some((_, cause)) => format!("this line has {cause}"),
            None if said.contains("escape") => {
                format!("{said}. Text with backslashes, such as LaTeX, goes between single quotes")
            }
            None if line.split_whitespace().any(|word| word.starts_with("//")) => {
                format!("{said}; a comment starts with `#`, not `//`")
            }
            None => with_plain_mend(said),
        };
    }
    // Serde quotes the word that it does not know, and then those that it does.
    let mut quoted = said.split('`').skip(1).step_by(2);
    let word = quoted.next().filter(|_| said.starts_with("unknown "));
    match word.map(|word| did_you_mean(word, quoted)).filter(|mend| !mend.is_empty()) {
        Some(mend) => format!("{}{mend}", said.split(", expected").next().unwrap_or(said)),
        None => with_plain_mend(said),
    }
}

/// The parser speaks of these in its own terms.
fn with_plain_mend(said: &str) -> String {
    const MENDS: [(&[&str], &str); 4] = [
        (
            &["map, expected a sequence"],
            "this is a list of tables: double a heading's brackets, as in `[[cases]]`",
        ),
        (&["expected a sequence"], "this is a list: put it in square brackets"),
        (
            &["wanted string or table", "wanted exactly 1 element", "expected newtype variant"],
            "write a word in quotes, or one key with its value, as in `{ tolerance = 1e-5 }`",
        ),
        (
            &["invalid mantissa", "invalid fraction", "invalid float"],
            "write a float as `0.5`, `1.0` or `1e-5`",
        ),
    ];
    let known = MENDS.iter().find(|(signs, _)| signs.iter().any(|&sign| said.contains(sign)));
    known.map_or_else(|| said.into(), |(_, mend)| format!("{said}; {mend}"))
}
