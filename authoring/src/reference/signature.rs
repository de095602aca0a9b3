//! Finds the functions that a C or C++ file defines, and reads their arguments. The compiler judges the rest.

use super::element::Element;

/// A function at the top of the file.
#[derive(Debug, Clone)]
pub(super) struct Definition {
    pub name: String,
    pub line: usize,
    pub returns_no_number: bool,
    /// The words between its parentheses.
    arguments: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Passing {
    Value,
    Pointer,
    Vector,
}

#[derive(Debug, Clone)]
pub(super) struct Argument {
    pub name: String,
    /// Its element's type in C.
    pub spelling: &'static str,
    pub element: Element,
    pub passing: Passing,
    /// The caller sees what is written to it.
    pub is_writable: bool,
}

fn is_word(each: char) -> bool {
    each.is_alphanumeric() || each == '_'
}

/// Words and single marks with their lines, leaving out comments, literals and the preprocessor's lines.
fn tokens(source: &str) -> Vec<(&str, usize)> {
    let (mut tokens, mut rest, mut line) = (Vec::new(), source, 1);
    while let Some(first) = rest.chars().next() {
        let (length, is_kept) = match first {
            '/' if rest.starts_with("/*") => (rest[2..].find("*/").map(|end| end + 4), false),
            '/' if rest.starts_with("//") => (unescaped(rest, '\n'), false),
            '#' => (unescaped(rest, '\n'), false),
            '"' | '\'' => (unescaped(rest, first), false),
            // Digits may have apostrophes between them.
            '0'..='9' => (rest.find(|each| !is_word(each) && each != '\''), true),
            _ if is_word(first) => (rest.find(|each| !is_word(each)), true),
            _ => (Some(first.len_utf8()), !first.is_whitespace()),
        };
        let token;
        (token, rest) = rest.split_at(length.unwrap_or(rest.len()));
        tokens.extend(is_kept.then_some((token, line)));
        line += token.matches('\n').count();
    }
    tokens
}

/// Just past the first `end` or line's end, after the first character, that no backslash escapes.
fn unescaped(text: &str, end: char) -> Option<usize> {
    let mut characters = text.char_indices().skip(1);
    loop {
        match characters.next()? {
            (_, '\\') => _ = characters.next(),
            (place, each) if each == end || each == '\n' => return Some(place + 1),
            _ => {}
        }
    }
}

pub(super) fn definitions(source: &str) -> Vec<Definition> {
    let (tokens, mut found) = (tokens(source), Vec::new());
    let word = |index: usize| tokens.get(index).map_or("", |&(word, _)| word);
    // Whether each open brace hides what it holds, as `extern "C" {` and `namespace {` do not.
    let (mut braces, mut hiding, mut opened) = (Vec::new(), 0, Vec::new());
    let count = |mark: &str| tokens.iter().filter(|&&(token, _)| token == mark).count();
    let is_balanced = count("{") == count("}");
    for (index, &(token, _)) in tokens.iter().enumerate() {
        match token {
            "{" => {
                let hides = usize::from(!matches!(word(index.wrapping_sub(1)), "extern" | "namespace"));
                braces.push(hides);
                hiding += hides;
            }
            "}" => hiding -= braces.pop().unwrap_or(0),
            "(" => opened.push(index),
            ";" => opened.clear(),
            ")" => {
                let Some(start) = opened.pop().filter(|&start| start >= 2) else { continue };
                let has_body = word(index + 1 + usize::from(word(index + 1) == "noexcept")) == "{";
                let (name, line) = tokens[start - 1];
                // A missing brace above must not hide the function, or the compiler could not point at it.
                let is_at_top = hiding == 0 || !is_balanced && matches!(word(start - 2), "void" | "double");
                if has_body && opened.is_empty() && is_at_top && name.starts_with(is_word) && name != "main" {
                    let arguments = tokens[start + 1..index].iter().map(|&(word, _)| word.into()).collect();
                    let returns_no_number = matches!(word(start - 2), "void" | ">" | "*");
                    found.push(Definition { name: name.into(), line, returns_no_number, arguments });
                }
            }
            _ => {}
        }
    }
    found
}

impl Definition {
    pub fn arguments(&self) -> Result<Vec<Argument>, String> {
        if self.arguments.iter().all(|word| word == "void") {
            return Ok(Vec::new());
        }
        let read = |words: &[String]| {
            argument(words).ok_or_else(|| {
                format!(
                    "`{}` cannot take `{}`. Each argument is a named `double`, `float`, `int`, `unsigned`, \
                     `long` or `size_t`, a pointer to those, or a `std::vector` of them",
                    self.name,
                    words.join(" ")
                )
            })
        };
        self.arguments.split(|word| word == ",").map(read).collect()
    }
}

fn argument(words: &[String]) -> Option<Argument> {
    const IGNORED: [&str; 7] = ["const", "restrict", "__restrict", "__restrict__", "std", ":", "&"];
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let kept: Vec<&str> = words.iter().copied().filter(|word| !IGNORED.contains(word)).collect();
    let (spelling, name, passing) = match kept[..] {
        ["vector", "<", ref spelling @ .., ">", name] => (spelling, name, Passing::Vector),
        [ref spelling @ .., "*", name] | [ref spelling @ .., name, "[", "]"] => {
            (spelling, name, Passing::Pointer)
        }
        [ref spelling @ .., name] => (spelling, name, Passing::Value),
        [] => return None,
    };
    let (element, spelling) = Element::named(&spelling.join(" "))?;
    let is_constant = words.iter().take_while(|&&word| word != "*").any(|&word| word == "const");
    let is_writable = !is_constant && (passing == Passing::Pointer || words.contains(&"&"));
    Some(Argument { name: name.into(), spelling, element, passing, is_writable })
}
