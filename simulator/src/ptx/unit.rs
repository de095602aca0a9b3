//! The top level of one PTX text. Bodies are only skimmed here, and parsed when first called.

use rustc_hash::FxHashMap;

use super::PtxError;
use super::lexer::{Lexer, Token};
use super::syntax::{self, Declaration};

#[derive(Default)]
pub struct Unit<'a> {
    /// Each with the function that declares it, if one does.
    pub variables: Vec<(Declaration<'a>, Option<usize>)>,
    /// Those that have a body.
    pub functions: Vec<Header<'a>>,
    pub files: FxHashMap<u32, &'a str>,
    /// Where each section's contents begin.
    pub sections: FxHashMap<&'a str, usize>,
}

pub struct Header<'a> {
    pub name: &'a str,
    pub is_kernel: bool,
    pub is_visible: bool,
    pub returns: Vec<Declaration<'a>>,
    pub params: Vec<Declaration<'a>>,
    pub required_block: Option<[u32; 3]>,
    pub max_threads: Option<u32>,
    /// Where the header begins and the body ends.
    pub span: std::ops::Range<usize>,
    /// The file number and line of the body's first statement.
    pub location: Option<(u32, u32)>,
}

pub fn is_visible(qualifiers: &[&str]) -> bool {
    qualifiers
        .iter()
        .any(|qualifier| matches!(qualifier.trim_start_matches('.'), "visible" | "weak" | "common"))
}

pub fn parse(text: &str) -> Result<Unit<'_>, PtxError> {
    let (mut lexer, mut unit) = (Lexer::at(text, 0), Unit::default());
    loop {
        match lexer.peek() {
            Token::End => return Ok(unit),
            Token::Mark(b';' | 0) => drop(lexer.take()),
            Token::Word(".address_size") => {
                lexer.take();
                if lexer.peek() != Token::Number("64") {
                    return Err(lexer.expected("64-bit addresses"));
                }
                lexer.take();
            }
            Token::Word(".version" | ".target") => {
                lexer.take();
                while lexer.take() != Token::End && lexer.eat(b',') {}
            }
            Token::Word(".file") => {
                lexer.take();
                let number = lexer.count()?;
                let Token::Text(path) = lexer.take() else { return Err(lexer.expected("a path")) };
                unit.files.insert(number, path);
                while lexer.eat(b',') && lexer.take() != Token::End {}
            }
            Token::Word(".section") => {
                lexer.take();
                let name = lexer.word()?;
                lexer.expect(b'{')?;
                let start = lexer.offset();
                unit.sections.insert(name, start);
                lexer = Lexer::at(text, text[start..].find('}').map_or(text.len(), |end| start + end + 1));
            }
            Token::Word(".pragma" | ".alias") => lexer.skip_past(b';'),
            _ if begins_function(lexer.clone()) => {
                let mut header = header(&mut lexer)?;
                if !lexer.eat(b';') {
                    skim_body(&mut lexer, &mut header, &mut unit)?;
                    unit.functions.push(header);
                }
            }
            _ => unit
                .variables
                .extend(syntax::declarations(&mut lexer)?.into_iter().map(|variable| (variable, None))),
        }
    }
}

fn begins_function(mut lexer: Lexer) -> bool {
    [lexer.take(), lexer.take()].iter().any(|token| matches!(token, Token::Word(".func" | ".entry")))
}

/// Reads up to the body or the semicolon.
pub fn header<'a>(lexer: &mut Lexer<'a>) -> Result<Header<'a>, PtxError> {
    let (start, mut qualifiers) = (lexer.offset(), Vec::new());
    while !matches!(qualifiers.last(), Some(&(".func" | ".entry"))) {
        qualifiers.push(lexer.word()?);
    }
    let parameters = |lexer: &mut Lexer<'a>| {
        if lexer.eat(b'(') { lexer.list(b')', syntax::declaration) } else { Ok(Vec::new()) }
    };
    let (returns, name, params) = (parameters(lexer)?, lexer.word()?, parameters(lexer)?);
    let (is_kernel, is_visible) = (qualifiers.contains(&".entry"), is_visible(&qualifiers));
    let (mut required_block, mut max_threads) = (None, None);
    while let Token::Word(directive) = lexer.peek() {
        lexer.take();
        let mut size = [1; 3];
        for side in &mut size {
            if let Token::Number(_) = lexer.peek() {
                *side = lexer.count()?;
                lexer.eat(b',');
            }
        }
        match directive {
            ".reqntid" => required_block = Some(size),
            ".maxntid" => max_threads = Some(size.into_iter().fold(1, u32::saturating_mul)),
            ".pragma" => lexer.skip_past(b';'),
            _ => {}
        }
    }
    Ok(Header {
        name,
        is_kernel,
        is_visible,
        returns,
        params,
        required_block,
        max_threads,
        span: start..start,
        location: None,
    })
}

/// Finds a body's end, and the variables in it that outlive a call.
fn skim_body<'a>(
    lexer: &mut Lexer<'a>,
    header: &mut Header<'a>,
    unit: &mut Unit<'a>,
) -> Result<(), PtxError> {
    lexer.expect(b'{')?;
    let (mut depth, mut previous) = (1, Token::Mark(b'{'));
    while depth > 0 {
        let is_qualifier = matches!(previous, Token::Word(word) if word.starts_with('.'));
        if matches!(lexer.peek(), Token::Word(".shared" | ".global" | ".const")) && !is_qualifier {
            let owner = Some(unit.functions.len());
            unit.variables.extend(syntax::declarations(lexer)?.into_iter().map(|variable| (variable, owner)));
            continue;
        }
        previous = lexer.take();
        match previous {
            Token::End => return Err(lexer.expected("`}`")),
            Token::Mark(b'{') => depth += 1,
            Token::Mark(b'}') => depth -= 1,
            Token::Word(".loc") if header.location.is_none() => {
                header.location = Some((lexer.count()?, lexer.count()?))
            }
            _ => {}
        }
    }
    header.span.end = lexer.offset();
    Ok(())
}
