//! Declarations and the statements of a function's body.

use super::PtxError;
use super::lexer::{Lexer, Token, parse_integer};
use crate::ir::Type;

const MAX_NESTING: u32 = 16;

/// A predicate counts as a `U8`, and untyped bits as unsigned.
pub fn parse_type(name: &str) -> Option<Type> {
    Some(match name {
        "u8" | "b8" | "pred" => Type::U8,
        "s8" => Type::S8,
        "u16" | "b16" => Type::U16,
        "s16" => Type::S16,
        "u32" | "b32" => Type::U32,
        "s32" => Type::S32,
        "u64" | "b64" => Type::U64,
        "s64" => Type::S64,
        "f16" => Type::F16,
        "bf16" => Type::Bf16,
        "f16x2" => Type::F16x2,
        "bf16x2" => Type::Bf16x2,
        "tf32" => Type::Tf32,
        "f32" => Type::F32,
        "f64" => Type::F64,
        _ => return None,
    })
}

#[derive(Debug, Clone)]
pub struct Declaration<'a> {
    pub name: &'a str,
    /// The directives before the name, without dots: the state space, linkage and so on.
    pub qualifiers: Vec<&'a str>,
    pub ty: Type,
    pub align: u32,
    /// None for a scalar, and zero for `[]`.
    pub length: Option<u64>,
    /// For `%r<5>`, which declares `%r0` to `%r4`.
    pub is_family: bool,
    pub initial: Vec<Operand<'a>>,
}

impl Declaration<'_> {
    pub fn is(&self, qualifier: &str) -> bool {
        self.qualifiers.contains(&qualifier)
    }

    pub fn bytes(&self) -> u64 {
        let length = self.length.map_or(1, |length| length.max(self.initial.len() as u64));
        length.saturating_mul(self.ty.bytes().into())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Operand<'a> {
    /// A register or symbol, plus an offset.
    Name(&'a str, i64),
    Not(&'a str),
    Integer(i64),
    Single(u32),
    Double(u64),
    /// `[a]`; a texture's has more parts.
    Address(Vec<Operand<'a>>),
    /// `{a, b}`, `(a, b)` or `a|b`.
    Group(Vec<Operand<'a>>),
    /// In an initialiser, the byte of an address that a mask such as `0xff00(…)` picks.
    ByteOf(u32, Box<Operand<'a>>),
}

impl<'a> Operand<'a> {
    /// A group's members, or else the operand itself.
    pub fn members(&self) -> &[Self] {
        if let Self::Group(members) = self { members } else { std::slice::from_ref(self) }
    }

    pub fn name(&self) -> Option<&'a str> {
        if let Self::Name(name, _) = self { Some(name) } else { None }
    }
}

/// A file's number, a line and a column.
pub type Location = [u32; 3];

#[derive(Debug)]
pub enum Statement<'a> {
    Open,
    Close,
    Label(&'a str),
    Declare(Vec<Declaration<'a>>),
    Location { at: Location, inlined_at: Option<Location> },
    BranchTargets(&'a str, Vec<Operand<'a>>),
    Instruction(Instruction<'a>),
}

#[derive(Debug)]
pub struct Instruction<'a> {
    pub guard: Option<Operand<'a>>,
    /// With its modifiers.
    pub opcode: &'a str,
    pub operands: Vec<Operand<'a>>,
}

/// Reads one declaration up to the end of its name, size and initialiser.
pub fn declaration<'a>(lexer: &mut Lexer<'a>) -> Result<Declaration<'a>, PtxError> {
    let (mut qualifiers, mut align) = (Vec::new(), None);
    while matches!(lexer.peek(), Token::Word(word) if word.starts_with('.')) {
        qualifiers.extend(lexer.word()?.split('.').skip(1));
        match qualifiers.last() {
            // After `.ptr`, it is the alignment of what is pointed to.
            Some(&"align") => align = align.or(Some(lexer.count()?).filter(|_| !qualifiers.contains(&"ptr"))),
            Some(&"attribute") => {
                lexer.expect(b'(')?;
                qualifiers
                    .extend(lexer.list(b')', Lexer::word)?.iter().map(|word| word.trim_start_matches('.')));
            }
            _ => {}
        }
    }
    let is_opaque = qualifiers.iter().any(|qualifier| qualifier.ends_with("ref") || *qualifier == "b128");
    let ty = qualifiers.iter().find_map(|name| parse_type(name)).or(is_opaque.then_some(Type::U64));
    let ty = ty.ok_or_else(|| lexer.expected("a type"))?;
    let align = align.unwrap_or(ty.bytes());
    if !align.is_power_of_two() || align > 1 << 16 {
        return Err(lexer.expected("an alignment that is a power of two"));
    }
    declarator(
        lexer,
        Declaration { name: "", qualifiers, ty, align, length: None, is_family: false, initial: Vec::new() },
    )
}

fn declarator<'a>(lexer: &mut Lexer<'a>, kind: Declaration<'a>) -> Result<Declaration<'a>, PtxError> {
    let mut declaration = Declaration {
        name: lexer.word()?,
        length: None,
        is_family: lexer.eat(b'<'),
        initial: Vec::new(),
        ..kind
    };
    if declaration.is_family {
        lexer.integer()?;
        lexer.expect(b'>')?;
    }
    while lexer.eat(b'[') {
        let length = lexer.list(b']', Lexer::integer)?.first().map_or(0, |&length| length as u64);
        declaration.length = Some(declaration.length.unwrap_or(1).saturating_mul(length));
    }
    if lexer.eat(b'=') {
        flatten(operand(lexer, 0)?, &mut declaration.initial);
    }
    Ok(declaration)
}

fn flatten<'a>(operand: Operand<'a>, into: &mut Vec<Operand<'a>>) {
    match operand {
        Operand::Group(members) => members.into_iter().for_each(|member| flatten(member, into)),
        _ => into.push(operand),
    }
}

/// Reads declarations that share their qualifiers, and the semicolon.
pub fn declarations<'a>(lexer: &mut Lexer<'a>) -> Result<Vec<Declaration<'a>>, PtxError> {
    let mut all = vec![declaration(lexer)?];
    while lexer.eat(b',') {
        all.push(declarator(lexer, all[0].clone())?);
    }
    lexer.expect(b';')?;
    Ok(all)
}

fn operand<'a>(lexer: &mut Lexer<'a>, depth: u32) -> Result<Operand<'a>, PtxError> {
    if depth > MAX_NESTING {
        return Err(lexer.expected("less nesting"));
    }
    let inner = |lexer: &mut Lexer<'a>| operand(lexer, depth + 1);
    let before = lexer.clone();
    let mut first = match lexer.take() {
        Token::Mark(b'[') => Operand::Address(lexer.list(b']', inner)?),
        Token::Mark(b'{') => Operand::Group(lexer.list(b'}', inner)?),
        Token::Mark(b'(') => Operand::Group(lexer.list(b')', inner)?),
        Token::Mark(b'!') => Operand::Not(lexer.word()?),
        Token::Mark(b'-') => match inner(lexer)? {
            Operand::Integer(value) => Operand::Integer(value.wrapping_neg()),
            Operand::Single(bits) => Operand::Single(bits ^ 1 << 31),
            Operand::Double(bits) => Operand::Double(bits ^ 1 << 63),
            _ => return Err(before.expected("a number")),
        },
        Token::Word("generic") if lexer.eat(b'(') => {
            let symbol = inner(lexer)?;
            lexer.expect(b')').map(|()| symbol)?
        }
        Token::Word(name) => Operand::Name(name, 0),
        Token::Number(digits) => number(digits).ok_or_else(|| before.expected("a number"))?,
        _ => return Err(before.expected("an operand")),
    };
    match &mut first {
        Operand::Name(_, offset) | Operand::Integer(offset)
            if lexer.eat(b'+') || lexer.peek() == Token::Mark(b'-') =>
        {
            *offset = offset.wrapping_add(lexer.integer()?);
        }
        &mut Operand::Integer(mask) if lexer.eat(b'(') => {
            first = Operand::ByteOf(mask.trailing_zeros() / 8, Box::new(inner(lexer)?));
            lexer.expect(b')')?;
        }
        _ => {}
    }
    Ok(if lexer.eat(b'|') { Operand::Group(vec![first, inner(lexer)?]) } else { first })
}

fn number(digits: &str) -> Option<Operand<'static>> {
    match digits.as_bytes() {
        [b'0', b'f' | b'F', ..] => u32::from_str_radix(&digits[2..], 16).ok().map(Operand::Single),
        [b'0', b'd' | b'D', ..] => u64::from_str_radix(&digits[2..], 16).ok().map(Operand::Double),
        _ => parse_integer(digits)
            .map(Operand::Integer)
            .or_else(|| Some(Operand::Double(digits.parse::<f64>().ok()?.to_bits()))),
    }
}

/// Reads a body from its opening brace to the matching one.
pub fn body<'a>(lexer: &mut Lexer<'a>) -> Result<Vec<Statement<'a>>, PtxError> {
    lexer.expect(b'{')?;
    let (mut statements, mut depth) = (vec![Statement::Open], 1);
    while depth > 0 {
        let statement = match lexer.peek() {
            _ if lexer.eat(b';') => continue,
            _ if lexer.eat(b'{') => Statement::Open,
            _ if lexer.eat(b'}') => Statement::Close,
            Token::Word(".loc") => location(lexer)?,
            Token::Word(".pragma" | ".callprototype" | ".calltargets") => {
                lexer.skip_past(b';');
                continue;
            }
            Token::Word(word) if word.starts_with('.') => Statement::Declare(declarations(lexer)?),
            _ => instruction_or_label(lexer)?,
        };
        depth += i32::from(matches!(statement, Statement::Open))
            - i32::from(matches!(statement, Statement::Close));
        if depth > 100 {
            return Err(lexer.expected("less nesting"));
        }
        statements.push(statement);
    }
    Ok(statements)
}

fn location<'a>(lexer: &mut Lexer<'a>) -> Result<Statement<'a>, PtxError> {
    let triple = |lexer: &mut Lexer| Ok([lexer.count()?, lexer.count()?, lexer.count()?]);
    lexer.take();
    let (at, mut inlined_at) = (triple(lexer)?, None);
    while lexer.eat(b',') {
        match lexer.word()? {
            "inlined_at" => inlined_at = Some(triple(lexer)?),
            _ => drop(operand(lexer, 0)?),
        }
    }
    Ok(Statement::Location { at, inlined_at })
}

fn instruction_or_label<'a>(lexer: &mut Lexer<'a>) -> Result<Statement<'a>, PtxError> {
    let guard = if lexer.eat(b'@') { Some(operand(lexer, 0)?) } else { None };
    let opcode = lexer.word()?;
    let is_label = lexer.eat(b':');
    if is_label && lexer.peek() != Token::Word(".branchtargets") {
        return Ok(Statement::Label(opcode));
    } else if is_label {
        lexer.take();
    }
    let operands = lexer.list(b';', |lexer| operand(lexer, 0))?;
    Ok(if is_label {
        Statement::BranchTargets(opcode, operands)
    } else {
        Statement::Instruction(Instruction { guard, opcode, operands })
    })
}
