//! Refuses, from its tokens alone, a source on which naga would overflow its stack or take long.
//! naga recurses over statements, expressions and declarations, and copies a constant at each use.

use rustc_hash::FxHashMap;

use super::source::{Checked, refuse};
use super::tokens::{self, Token, text_at};

const MAX_BYTES: usize = 256 << 10;
/// Blocks inside one another. Each `else if` is one more, and a `for` or a `while` is two.
const MAX_BLOCK_DEPTH: u32 = 100;
const MAX_BRACKET_DEPTH: usize = 32;
/// Operators on the way from an expression to its deepest operand.
const MAX_EXPRESSION_DEPTH: u32 = 256;
const MAX_DECLARATIONS: usize = 2048;
/// Declarations that each use the next, and the nesting of types.
const MAX_DECLARATION_DEPTH: u32 = 128;
/// The numbers in constant arrays and structures, counted at each use.
const MAX_CONSTANT_NUMBERS: u64 = 1 << 20;

pub fn check_length(text: &str) -> Result<(), String> {
    if text.len() <= MAX_BYTES {
        return Ok(());
    }
    Err(format!("The source has {} KiB. The limit is {} KiB.", text.len().div_ceil(1024), MAX_BYTES >> 10))
}

pub fn check(tokens: &[Token]) -> Checked<()> {
    check_blocks(tokens)?;
    check_expressions(tokens)?;
    check_declarations(tokens)
}

fn check_blocks(tokens: &[Token]) -> Checked<()> {
    // The depth at which each open block's statement began.
    let mut open: Vec<u32> = Vec::new();
    let (mut depth, mut chain_start) = (0, None);
    let mut is_loop = false;
    for (index, token) in tokens.iter().enumerate() {
        is_loop |= matches!(token.text, "for" | "while");
        if token.text == "{" {
            open.push(chain_start.take().unwrap_or(depth));
            depth += 1 + u32::from(std::mem::take(&mut is_loop));
            if depth > MAX_BLOCK_DEPTH {
                return refuse(
                    token.span(),
                    format!(
                        "Blocks are nested more than {MAX_BLOCK_DEPTH} deep here, counting each `else if` as \
                         one and each loop as two. Use a `switch` or a table in place of a long chain."
                    ),
                );
            }
        } else if token.text == "}" {
            let start = open.pop().unwrap_or(0);
            if text_at(tokens, index + 1) == "else" {
                chain_start = Some(start);
            } else {
                depth = start;
            }
        }
    }
    Ok(())
}

/// What lies between a pair of brackets.
#[derive(Default)]
struct Group {
    /// In the current item of the list.
    operators: u32,
    deepest_inner: u32,
    /// While a `<` is open, a comma may be a template's, which does not end the item.
    open_angles: u32,
    deepest_item: u32,
}

impl Group {
    fn depth(&self) -> u32 {
        self.deepest_item.max(self.operators + self.deepest_inner)
    }
}

fn check_expressions(tokens: &[Token]) -> Checked<()> {
    let (mut outer, mut group) = (Vec::<Group>::new(), Group::default());
    for token in tokens.iter().filter(|token| token.is_punctuation()) {
        match token.text {
            ";" | "{" | "}" => (outer, group) = Default::default(),
            "(" | "[" => outer.push(std::mem::take(&mut group)),
            ")" | "]" => {
                let inner = group.depth();
                group = outer.pop().unwrap_or_default();
                group.operators += u32::from(token.text == "]");
                group.deepest_inner = group.deepest_inner.max(inner + 1);
            }
            "," if group.open_angles == 0 => {
                group = Group { deepest_item: group.depth(), ..Group::default() }
            }
            "," | ":" | "@" | "=" => {}
            operator => {
                group.operators += 1;
                group.open_angles += u32::from(operator == "<");
                group.open_angles = group.open_angles.saturating_sub(u32::from(operator == ">"));
            }
        }
        if outer.len() > MAX_BRACKET_DEPTH {
            return refuse(
                token.span(),
                format!("Brackets are nested more than {MAX_BRACKET_DEPTH} deep here."),
            );
        }
        if group.depth() > MAX_EXPRESSION_DEPTH {
            return refuse(
                token.span(),
                format!(
                    "This expression chains more than {MAX_EXPRESSION_DEPTH} operators. Split it with `let`, \
                     or use a loop."
                ),
            );
        }
    }
    Ok(())
}

/// An upper bound on what naga makes of a declaration.
#[derive(Clone, Copy, Default)]
struct Measure {
    depth: u32,
    numbers: u64,
    is_type: bool,
    /// The value of a constant that is one integer literal.
    literal: Option<u64>,
}

struct Declarations<'a> {
    /// From the keyword to the end of each module-scope declaration that is not measured yet.
    waiting: FxHashMap<&'a str, &'a [Token<'a>]>,
    measured: FxHashMap<&'a str, Measure>,
}

/// The tokens of the declaration that starts here, and its name.
fn declaration_at<'a>(tokens: &'a [Token<'a>], start: usize) -> Option<(&'a str, &'a [Token<'a>])> {
    let end = match tokens[start].text {
        "fn" | "struct" => tokens::block_end(tokens, start),
        "const" | "alias" | "override" | "var" => tokens::next(tokens, start, ";"),
        _ => return None,
    };
    let declaration = &tokens[start..=end];
    let has_template = text_at(declaration, 1) == "<";
    let name = text_at(declaration, if has_template { tokens::next(declaration, 0, ">") + 1 } else { 1 });
    Some((name, declaration))
}

fn check_declarations(tokens: &[Token]) -> Checked<()> {
    let mut globals = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let found = declaration_at(tokens, at);
        globals.extend(found);
        if globals.len() > MAX_DECLARATIONS {
            let message = format!("There are more than {MAX_DECLARATIONS} declarations outside functions.");
            return refuse(tokens[at].span(), message);
        }
        at += found.map_or(1, |(_, declaration)| declaration.len());
    }
    let mut all = Declarations { waiting: globals.iter().copied().collect(), measured: FxHashMap::default() };
    for (name, _) in &globals {
        all.named(name, 0)?;
    }

    let (mut numbers, mut braces, mut declared_until) = (0u64, 0, 0);
    for (index, token) in tokens.iter().enumerate() {
        braces += i32::from(token.text == "{") - i32::from(token.text == "}");
        if token.text == "const"
            && braces > 0
            && index >= declared_until
            && let Some((name, declaration)) = declaration_at(tokens, index)
        {
            declared_until = index + declaration.len();
            let local = all.measure(declaration, 0)?;
            // Scopes are not followed, so a name stands for the largest thing that has had it.
            let known = all.measured.entry(name).or_insert(local);
            (known.depth, known.numbers) = (known.depth.max(local.depth), known.numbers.max(local.numbers));
            known.literal = known.literal.max(local.literal);
        }
        let copied = all.measured.get(token.text).map_or(0, |measure| measure.numbers);
        numbers = numbers.saturating_add(copied.max(all.zeros_made_at(tokens, index)));
        if numbers > MAX_CONSTANT_NUMBERS {
            return refuse(
                token.span(),
                format!(
                    "The constant arrays and the structures hold more than {MAX_CONSTANT_NUMBERS} numbers, counted \
                     at each use. Keep large tables in a buffer."
                ),
            );
        }
    }
    Ok(())
}

impl<'a> Declarations<'a> {
    fn named(&mut self, name: &'a str, callers: u32) -> Checked<Measure> {
        // Taking it out first ends a cycle, which naga then reports.
        if let Some(declaration) = self.waiting.remove(name) {
            let measure = self.measure(declaration, callers)?;
            self.measured.insert(name, measure);
        }
        Ok(self.measured.get(name).copied().unwrap_or_default())
    }

    fn measure(&mut self, declaration: &'a [Token<'a>], callers: u32) -> Checked<Measure> {
        let too_deep = || {
            let message = format!(
                "Declarations or types build on one another more than {MAX_DECLARATION_DEPTH} deep here."
            );
            refuse(declaration[0].span(), message)
        };
        if callers >= MAX_DECLARATION_DEPTH {
            return too_deep();
        }
        let keyword = declaration[0].text;
        let is_type = matches!(keyword, "struct" | "alias");
        let (mut depth, mut sum, mut largest) = (0, 0u64, 0);
        let (mut arrays, mut composes) = (0, false);
        for (index, token) in declaration.iter().enumerate().skip(2) {
            let is_member = text_at(declaration, index - 1) == "." || text_at(declaration, index + 1) == ":";
            let used = if is_member { Measure::default() } else { self.named(token.text, callers + 1)? };
            composes |= token.text == "array" || used.is_type;
            match token.text {
                "array" if keyword != "fn" => arrays += 1,
                ">" | ")" if arrays > 0 => arrays -= 1,
                _ => {}
            }
            depth = depth.max(arrays + used.depth + 1);
            let own = u64::from(!token.is_punctuation()).max(self.zeros_made_at(declaration, index));
            sum = sum.saturating_add(used.numbers.max(own));
            largest = largest.max(used.numbers);
        }
        if depth > MAX_DECLARATION_DEPTH {
            return too_deep();
        }
        let literal = match declaration {
            [.., equals, value, _] if equals.text == "=" => self.integer(value.text),
            _ => None,
        };
        let numbers = match keyword {
            "const" if composes => sum,
            "const" => largest,
            // naga walks all the members of members, again at each use.
            _ if is_type => sum,
            _ => 0,
        };
        Ok(Measure { depth, numbers, is_type, literal })
    }

    fn integer(&self, text: &str) -> Option<u64> {
        text.trim_end_matches(['i', 'u']).parse().ok().or_else(|| self.measured.get(text)?.literal)
    }

    /// The length of an `array<T, N>()` whose `N` is at this index.
    fn zeros_made_at(&self, tokens: &[Token], index: usize) -> u64 {
        let is_length = [1, 2, 3].map(|ahead| text_at(tokens, index + ahead)) == [">", "(", ")"];
        is_length.then(|| self.integer(tokens[index].text)).flatten().unwrap_or(0)
    }
}
