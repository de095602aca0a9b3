//! Rewrites what Chromium accepts and naga does not parse. Every byte keeps its offset.

use std::ops::Range;

use naga::Span;

use super::source::{Checked, refuse};
use super::tokens::{self, Token, text_at};

/// Language extensions that need no more than their `requires` taken away.
const LANGUAGE_EXTENSIONS: [&str; 8] = [
    "packed_4x8_integer_dot_product",
    "pointer_composite_access",
    "readonly_and_readwrite_storage_textures",
    "subgroup_id",
    "subgroup_uniformity",
    "texture_and_sampler_let",
    "uniform_buffer_standard_layout",
    "unrestricted_pointer_parameters",
];

const SUBGROUP_ELECT: &str = "\nfn subgroupElect() -> bool { return subgroupExclusiveAdd(1u) == 0u; }";

pub struct Dialect {
    /// What naga is given.
    pub text: String,
    pub has_subgroups: bool,
    /// Where `subgroup_uniformity` is filtered, outer ones first, and whether it is an error there.
    filters: Vec<(Range<usize>, bool)>,
}

impl Dialect {
    pub fn new(source: &str, tokens: &[Token]) -> Checked<Self> {
        let mut dialect = Self { text: source.into(), has_subgroups: false, filters: Vec::new() };
        let mut at = 0;
        while matches!(text_at(tokens, at), "enable" | "requires" | "diagnostic") {
            let end = tokens::next(tokens, at, ";");
            dialect.directive(&tokens[at..=end])?;
            at = end + 1;
        }
        let (mut braces, mut filtered_until) = (0, 0);
        for (index, token) in tokens.iter().enumerate() {
            braces += i32::from(token.text == "{") - i32::from(token.text == "}");
            if token.text == "@"
                && let Some((length, is_error)) = filter(&tokens[index + 1..])
            {
                // A run of attributes covers one statement, so one search serves them all.
                if let Some(is_error) = is_error
                    && index >= filtered_until
                {
                    filtered_until = tokens::next(tokens, index, "{");
                    dialect.filters.push((token.start..statement_end(tokens, index), is_error));
                }
                if braces > 0 || text_at(tokens, index + length + 1) == "{" {
                    dialect.blank(token.start..tokens[index + length].end());
                }
            }
        }
        let is_elect = |token: &Token| token.text == "subgroupElect";
        if tokens.iter().any(is_elect) && !tokens::function_name(tokens, "subgroupElect").is_defined() {
            dialect.text.push_str(SUBGROUP_ELECT);
        }
        Ok(dialect)
    }

    fn directive(&mut self, directive: &[Token]) -> Checked<()> {
        if let Some((_, Some(is_error))) = filter(directive) {
            self.filters.push((0..usize::MAX, is_error));
        }
        let [keyword, list @ .., end] = directive else { return Ok(()) };
        let is_list = list.iter().enumerate().all(|(index, token)| (token.text == ",") == (index % 2 == 1));
        if keyword.text == "diagnostic" || end.text != ";" || list.is_empty() || !is_list {
            return Ok(());
        }
        let mut kept = 0;
        for item in list.chunks(2) {
            let name = item[0].text;
            let is_ours = match keyword.text {
                "enable" if name.starts_with("wgpu_") => {
                    return refuse(item[0].span(), format!("Browsers do not have the extension `{name}`."));
                }
                "enable" => name == "subgroups",
                _ => LANGUAGE_EXTENSIONS.contains(&name),
            };
            if is_ours {
                self.has_subgroups |= name == "subgroups";
                item.iter().for_each(|token| self.blank(token.start..token.end()));
            } else {
                kept += 1;
            }
        }
        if kept == 0 {
            self.blank(keyword.start..end.end());
        }
        Ok(())
    }

    fn blank(&mut self, range: Range<usize>) {
        self.text.replace_range(range.clone(), &" ".repeat(range.len()));
    }

    /// Whether a subgroup function that is called here must be in uniform control flow.
    pub fn demands_subgroup_uniformity(&self, call: Span) -> bool {
        let at = call.to_range().map_or(0, |range| range.start);
        self.filters.iter().rfind(|(range, _)| range.contains(&at)).is_none_or(|&(_, is_error)| is_error)
    }
}

/// Reads `diagnostic(severity, rule)`: its tokens, and for `subgroup_uniformity` whether it is an error.
fn filter(tokens: &[Token]) -> Option<(usize, Option<bool>)> {
    match std::array::from_fn(|index| text_at(tokens, index)) {
        ["diagnostic", "(", severity @ ("off" | "info" | "warning" | "error"), ",", rule, ")"] => {
            Some((6, (rule == "subgroup_uniformity").then_some(severity == "error")))
        }
        _ => None,
    }
}

fn statement_end(tokens: &[Token], start: usize) -> usize {
    let mut end = tokens::block_end(tokens, start);
    while text_at(tokens, end + 1) == "else" {
        end = tokens::block_end(tokens, end + 1);
    }
    tokens[end].end()
}
