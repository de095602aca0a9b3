//! Just enough of WGSL's lexical grammar to measure and patch a source before naga reads it.

use naga::Span;

/// A word, a number, or one character of punctuation.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(&self) -> Span {
        Span::from(self.start..self.end())
    }

    pub fn is_punctuation(&self) -> bool {
        !self.text.starts_with(is_word_part)
    }
}

fn is_line_break(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_blank(character: char) -> bool {
    is_line_break(character) || matches!(character, ' ' | '\t' | '\u{200e}' | '\u{200f}')
}

fn is_word_part(character: char) -> bool {
    character == '_' || !(character.is_ascii_punctuation() || is_blank(character))
}

pub fn split(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = source.trim_start_matches(is_blank);
    while let Some(first) = rest.chars().next() {
        let until = |ends: &dyn Fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
        let length = if rest.starts_with("//") {
            until(&is_line_break)
        } else if rest.starts_with("/*") {
            block_comment_length(rest.as_bytes())
        } else {
            let continues = |each| is_word_part(each) || (each == '.' && first.is_ascii_digit());
            let length = until(&|each| !continues(each)).max(1);
            tokens.push(Token { text: &rest[..length], start: source.len() - rest.len() });
            length
        };
        rest = rest[length..].trim_start_matches(is_blank);
    }
    tokens
}

fn block_comment_length(text: &[u8]) -> usize {
    let (mut depth, mut at) = (0, 0);
    while at < text.len() {
        match &text[at..] {
            [b'/', b'*', ..] => (depth, at) = (depth + 1, at + 2),
            [b'*', b'/', ..] if depth == 1 => return at + 2,
            [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    text.len()
}

/// The text of a token that may lie past either end.
pub fn text_at<'a>(tokens: &[Token<'a>], index: usize) -> &'a str {
    tokens.get(index).map_or("", |token| token.text)
}

/// The index of the `}` that ends the first block at or after `from`, or of the last token.
pub fn block_end(tokens: &[Token], from: usize) -> usize {
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        token.text == "}" && depth <= 0
    };
    tokens[from..].iter().position(closes).map_or(tokens.len() - 1, |offset| from + offset)
}

/// The index of the first such token at or after `from`, or of the last token.
pub fn next(tokens: &[Token], from: usize, text: &str) -> usize {
    tokens[from..]
        .iter()
        .position(|token| token.text == text)
        .map_or(tokens.len() - 1, |offset| from + offset)
}

/// Where a function is named. naga keeps no span for an entry point.
pub fn function_name(tokens: &[Token], name: &str) -> Span {
    let declares = |pair: &&[Token]| pair[0].text == "fn" && pair[1].text == name;
    tokens.windows(2).find(declares).map_or(Span::UNDEFINED, |pair| pair[1].span())
}
