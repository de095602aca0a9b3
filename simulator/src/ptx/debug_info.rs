//! Names and layouts from the DWARF of an unoptimised build. Without it all still runs, but
//! findings are vaguer and a function's local arrays are bounded only together.

use std::sync::Arc;

use gimli::{AttributeValue, EndianSlice, LittleEndian, Reader as _};
use rustc_hash::FxHashMap;

use super::SHARED_TYPE_PREFIX;
use super::debug_scopes::Scopes;
use super::debug_types::{Entry, Reader, Types};
use super::lexer::{Lexer, Token, parse_integer};
use super::unit::Unit;
use crate::ir::{Declaration, Local, Shape};

#[derive(Default)]
pub struct DebugInfo {
    /// By symbol.
    pub functions: FxHashMap<String, FunctionInfo>,
    /// Each symbol's name in the source, and its layout.
    pub variables: FxHashMap<String, (String, Option<Arc<Shape>>)>,
    /// The layouts of shared variables by their names, each with its function's symbol.
    shared_types: FxHashMap<String, Vec<(String, Arc<Shape>)>>,
}

#[derive(Default)]
pub struct FunctionInfo {
    pub params: Vec<ParamInfo>,
    /// With offsets into the function's local depot.
    pub locals: Vec<Local>,
    /// Where each is declared, by its offset.
    pub local_lines: FxHashMap<i64, u32>,
    /// By PTX register, each with the number of its file.
    pub registers: FxHashMap<String, (u32, Declaration)>,
    /// Empty but in a watched build.
    pub scopes: Scopes,
}

pub struct ParamInfo {
    pub name: Option<String>,
    pub type_name: Option<String>,
    pub is_pointer: bool,
    pub target: Option<Arc<Shape>>,
}

/// Sections as bytes. Where one names a symbol, the bytes hold its position in `symbols`, from 1.
#[derive(Default)]
pub(super) struct Sections<'a> {
    symbols: Vec<&'a str>,
    abbreviations: Vec<u8>,
    entries: Vec<u8>,
    locations: Vec<u8>,
}

pub enum Home {
    Symbol(String),
    Frame(u32),
    Register(String),
}

impl DebugInfo {
    /// Keeps what it could read before any fault.
    pub fn read(text: &str, unit: &Unit, is_watched: bool) -> Self {
        let (mut info, mut sections) = (Self::default(), Sections::default());
        let mut assemble = |name: &str| {
            unit.sections.get(name).map(|&start| assemble(Lexer::at(text, start), &mut sections.symbols))
        };
        if let (Some(abbreviations), Some(entries)) = (assemble(".debug_abbrev"), assemble(".debug_info")) {
            let locations = assemble(".debug_loc").unwrap_or_default();
            let _ = info.read_units(&Sections { abbreviations, entries, locations, ..sections }, is_watched);
        }
        info
    }

    /// A function's static variable has that function in its symbol. Dynamic shared memory has no size.
    pub fn shared_type(&self, symbol: &str, name: &str, bytes: u64) -> Option<Arc<Shape>> {
        let known = self.shared_types.get(name)?.iter();
        let mut fitting = known.filter(|(_, shape)| shape.bytes().is_none_or(|own| u64::from(own) == bytes));
        let own = fitting.clone().find(|(function, _)| symbol.contains(function.trim_start_matches("_Z")));
        own.or_else(|| fitting.next()).map(|(_, shape)| shape.clone())
    }

    fn read_units(&mut self, sections: &Sections, is_watched: bool) -> gimli::Result<()> {
        let mut units = gimli::DebugInfo::new(&sections.entries, LittleEndian).units();
        while let Some(header) = units.next()? {
            let abbreviations =
                header.abbreviations(&gimli::DebugAbbrev::new(&sections.abbreviations, LittleEndian))?;
            let mut types = Types::new(&header, &abbreviations);
            let mut entries = header.entries(&abbreviations);
            // The subprograms that enclose the entry, with their depths.
            let mut enclosing: Vec<(isize, String)> = Vec::new();
            while let Some(entry) = entries.next_dfs()? {
                enclosing.retain(|(depth, _)| *depth < entry.depth());
                match entry.tag() {
                    gimli::DW_TAG_subprogram if entry.has_attr(gimli::DW_AT_low_pc) => {
                        let names =
                            [gimli::DW_AT_MIPS_linkage_name, gimli::DW_AT_linkage_name, gimli::DW_AT_name];
                        enclosing.extend(
                            names
                                .into_iter()
                                .find_map(|name| types.text(entry, name))
                                .map(|name| (entry.depth(), name)),
                        );
                    }
                    gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter => {
                        self.add_variable(entry, enclosing.last(), sections, &mut types, header.encoding());
                    }
                    _ => {}
                }
                if let Some((_, symbol)) = enclosing.last().filter(|_| is_watched) {
                    let scopes = &mut self.functions.entry(symbol.clone()).or_default().scopes;
                    scopes.read(entry, sections, &mut types, header.encoding());
                }
            }
        }
        Ok(())
    }

    fn add_variable<'a>(
        &mut self,
        entry: &Entry<'a>,
        function: Option<&(isize, String)>,
        sections: &Sections,
        types: &mut Types<'a>,
        encoding: gimli::Encoding,
    ) {
        let (name, ty) = (types.text(entry, gimli::DW_AT_name), types.type_of(entry));
        let mut info = function.map(|(_, symbol)| self.functions.entry(symbol.clone()).or_default());
        let is_own_param = entry.tag() == gimli::DW_TAG_formal_parameter
            && function.is_some_and(|(depth, _)| depth + 1 == entry.depth());
        if let Some(info) = info.as_mut().filter(|_| is_own_param) {
            let pointee = ty.and_then(|ty| types.pointee(ty));
            let target = pointee
                .flatten()
                .and_then(|pointee| Shape::unsized_array(types.shape(pointee)?))
                .map(Arc::new);
            info.params.push(ParamInfo {
                name: name.clone(),
                type_name: types.spell(ty),
                is_pointer: pointee.is_some(),
                target,
            });
        }
        let Some(name) = name else { return };
        if let (Some(shared), Some((_, function))) = (name.strip_prefix(SHARED_TYPE_PREFIX), function) {
            let shape = ty.and_then(|ty| types.shape(types.pointee(ty)??));
            let known = self.shared_types.entry(shared.to_owned()).or_default();
            return known.extend(shape.map(|shape| (function.clone(), shape)));
        }
        for (_, home) in sections.homes(entry, encoding) {
            match (home, &mut info) {
                (Home::Symbol(symbol), _) => {
                    // clang writes `kernel.tile` here for what its code calls `kernel_$_tile`.
                    self.variables.insert(
                        symbol.replace('.', "_$_"),
                        (name.clone(), ty.and_then(|ty| types.shape(ty))),
                    );
                }
                (Home::Frame(offset), Some(info)) => {
                    info.local_lines
                        .insert(offset.into(), types.number(entry, gimli::DW_AT_decl_line).unwrap_or(0));
                    let shape = ty.and_then(|ty| types.shape(ty));
                    let bytes = shape.as_ref().and_then(|shape| shape.bytes()).filter(|&bytes| bytes > 0);
                    info.locals.extend(bytes.map(|bytes| Local {
                        name: Some(name.clone()),
                        shape,
                        offset,
                        bytes,
                    }));
                }
                (Home::Register(register), Some(info)) => {
                    let [file, line] = [gimli::DW_AT_decl_file, gimli::DW_AT_decl_line]
                        .map(|name| types.number(entry, name).unwrap_or(0));
                    info.registers
                        .entry(register)
                        .or_insert((file, Declaration { name: name.clone(), line }));
                }
                _ => {}
            }
        }
    }
}

impl<'a> Sections<'a> {
    pub(super) fn symbol(&self, number: u64) -> Option<&'a str> {
        self.symbols.get(usize::try_from(number).ok()?.checked_sub(1)?).copied()
    }

    /// Each between two labels, or else throughout.
    pub(super) fn homes(&self, entry: &Entry, encoding: gimli::Encoding) -> Vec<(Option<[String; 2]>, Home)> {
        match entry.attr_value(gimli::DW_AT_location) {
            Some(AttributeValue::Exprloc(expression)) => {
                self.home(expression.0).map(|home| (None, home)).into_iter().collect()
            }
            Some(AttributeValue::LocationListsRef(offset)) => {
                let lists = gimli::LocationLists::new(
                    gimli::DebugLoc::new(&self.locations, LittleEndian),
                    EndianSlice::new(&[], LittleEndian).into(),
                );
                let Ok(mut list) = lists.raw_locations(offset, encoding) else { return Vec::new() };
                let expressions = std::iter::from_fn(|| match list.next() {
                    Ok(Some(gimli::RawLocListEntry::AddressOrOffsetPair { begin, end, data })) => Some((
                        [begin, end].map(|label| self.symbol(label).unwrap_or_default().to_owned()),
                        data.0,
                    )),
                    _ => None,
                });
                expressions
                    .filter_map(|(labels, expression)| Some((Some(labels), self.home(expression)?)))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// gimli's own reader of expressions refuses PTX's register numbers, which spell their names.
    fn home(&self, mut expression: Reader) -> Option<Home> {
        match gimli::DwOp(expression.read_u8().ok()?) {
            gimli::DW_OP_regx => {
                let letters = expression.read_uleb128().ok()?.to_be_bytes();
                Some(Home::Register(String::from_utf8_lossy(&letters).trim_start_matches('\0').to_owned()))
            }
            gimli::DW_OP_addr => {
                let symbol = self.symbol(expression.read_u64().ok()?)?;
                if !symbol.starts_with("__local_depot") {
                    return Some(Home::Symbol(symbol.to_owned()));
                }
                let has_offset = expression.read_u8() == Ok(gimli::DW_OP_plus_uconst.0);
                let offset = if has_offset { expression.read_uleb128_u32().ok()? } else { 0 };
                // More operations would mean that the frame holds only a pointer to it, or a piece of it.
                expression.is_empty().then_some(Home::Frame(offset))
            }
            _ => None,
        }
    }
}

fn assemble<'a>(mut lexer: Lexer<'a>, symbols: &mut Vec<&'a str>) -> Vec<u8> {
    let (mut bytes, mut width) = (Vec::new(), 1);
    loop {
        let mut value = match lexer.take() {
            Token::Word(directive @ (".b8" | ".b16" | ".b32" | ".b64")) => {
                width = directive[2..].parse::<usize>().unwrap_or(8) / 8;
                continue;
            }
            Token::Number(digits) => parse_integer(digits).unwrap_or(0),
            Token::Mark(b'-') => lexer.integer().unwrap_or(0).wrapping_neg(),
            Token::Word(_) if lexer.eat(b':') => continue,
            Token::Word(section) if section.starts_with('.') => 0,
            Token::Word(symbol) => {
                symbols.push(symbol);
                symbols.len() as i64
            }
            Token::Mark(b',') => continue,
            _ => return bytes,
        };
        if lexer.eat(b'+') {
            value = value.wrapping_add(lexer.integer().unwrap_or(0));
        }
        bytes.extend(&value.to_le_bytes()[..width]);
    }
}
