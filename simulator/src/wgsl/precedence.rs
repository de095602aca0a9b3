//! WGSL demands brackets where C has a precedence that people forget, as in `a & 1 == 0`. naga does not.

use naga::Span;

use super::source::{Checked, refuse};
use super::tokens::{Token, text_at};

const OPERATORS: [&str; 22] = [
    "<<=", ">>=", "&&", "||", "<<", ">>", "<=", ">=", "==", "!=", "++", "--", "->", "&", "|", "^", "<", ">",
    "+", "-", "*", "/",
];

/// The operators so far in one item between brackets.
#[derive(Default)]
struct Item<'a> {
    is_template: bool,
    first: Option<&'a str>,
    logical: Option<&'a str>,
    /// The latest operator since a comparison or a logical one.
    arithmetic: Option<&'a str>,
}

impl<'a> Item<'a> {
    /// Gives an earlier operator that this one may not be mixed with.
    fn add(&mut self, operator: &'a str) -> Option<&'a str> {
        let is_bitwise = |operator| matches!(operator, "&" | "|" | "^");
        let is_shift = |operator| matches!(operator, "<<" | ">>");
        let first = *self.first.get_or_insert(operator);
        if is_bitwise(first) || is_bitwise(operator) {
            return (first != operator).then_some(first);
        }
        match operator {
            "&&" | "||" => {
                self.arithmetic = None;
                self.logical.replace(operator).filter(|&earlier| earlier != operator)
            }
            "<" | ">" | "<=" | ">=" | "==" | "!=" => self.arithmetic.take().and(None),
            _ => self.arithmetic.replace(operator).filter(|&earlier| is_shift(earlier) || is_shift(operator)),
        }
    }
}

fn takes_template(word: &str) -> bool {
    matches!(word, "array" | "atomic" | "bitcast" | "ptr" | "var")
        || word.starts_with("texture_")
        || matches!(
            word.as_bytes(),
            [b'v', b'e', b'c', b'2'..=b'4'] | [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4']
        )
}

/// The source must have been parsed.
pub fn check(source: &str, tokens: &[Token]) -> Checked<()> {
    let (mut outer, mut item) = (Vec::new(), Item::default());
    let (mut after_operand, mut read_until) = (false, 0);
    for (index, token) in tokens.iter().enumerate() {
        if token.start < read_until {
            continue;
        }
        let rest = &source[token.start..];
        let is_template = token.text == "<" && takes_template(text_at(tokens, index.wrapping_sub(1)));
        let was_after_operand = std::mem::take(&mut after_operand);
        match token.text {
            "(" | "[" | "<" if is_template || token.text != "<" => {
                outer.push(std::mem::replace(&mut item, Item { is_template, ..Item::default() }));
            }
            ")" | "]" | ">" if item.is_template || token.text != ">" => {
                (item, after_operand) = (outer.pop().unwrap_or_default(), true);
            }
            "return" | "if" | "while" | "switch" | "case" | "const_assert" => {}
            _ if !token.is_punctuation() => after_operand = true,
            "." => {}
            text => {
                let operator =
                    OPERATORS.into_iter().find(|operator| rest.starts_with(operator)).unwrap_or(text);
                read_until = token.start + operator.len();
                let ends_item = matches!(
                    operator,
                    "," | ";" | ":" | "{" | "}" | "=" | "<<=" | ">>=" | "++" | "--" | "->"
                ) || source[read_until..].starts_with('=');
                if ends_item {
                    item = Item { is_template: item.is_template, ..Item::default() };
                } else if was_after_operand && let Some(earlier) = item.add(operator) {
                    let message = format!(
                        "WGSL needs brackets to say which of `{earlier}` and `{operator}` comes first."
                    );
                    return refuse(Span::from(token.start..read_until), message);
                }
            }
        }
    }
    Ok(())
}
