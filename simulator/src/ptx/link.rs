//! Makes one module of PTX units: numbers their functions and variables, and resolves their names.

use std::ops::Range;

use cpp_demangle::DemangleOptions;
use rustc_hash::{FxHashMap, FxHashSet};
use warpschool_api::Language;

use super::debug_info::DebugInfo;
use super::lexer::{Lexer, Token};
use super::syntax::{Declaration, Operand};
use super::unit::{self, Header, Unit};
use super::{PtxError, SOURCE_DIR, lower};
use crate::ir::{Function, FunctionId, InitialPointer, Space, Variable, VariableId};
use crate::memory::address;
use crate::module::{Bodies, Parts};
use crate::{Kernel, Param, ParamKind};

/// CUDA's limit on a kernel's arguments.
const MAX_ARGUMENT_BYTES: u64 = 32_764;
/// The register that points to the shared memory which cooperative groups keep for tiles of several warps.
const GROUP_SCRATCH: &str = "%reserved_smem_offset_1";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Symbol {
    Function(FunctionId),
    Variable(VariableId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Scope {
    Function(FunctionId),
    Unit(usize),
    Program,
}

pub struct Source {
    pub text: String,
    pub debug: DebugInfo,
    /// From the unit's file numbers to the module's, for the student's files.
    pub files: FxHashMap<u32, u16>,
}

#[derive(Default)]
pub struct Linked {
    pub is_opencl: bool,
    pub is_watched: bool,
    sources: Vec<Source>,
    /// Each function's unit and its stretch of that text.
    functions: Vec<(usize, Range<usize>)>,
    symbols: FxHashMap<Scope, FxHashMap<String, Symbol>>,
    by_address: FxHashMap<u64, FunctionId>,
    /// Each variable's space, and the symbols that its initialiser names.
    variables: Vec<(Space, Vec<Symbol>)>,
}

pub fn link(texts: &[&str], is_watched: bool) -> Result<Parts, PtxError> {
    let units: Vec<Unit> = texts.iter().map(|text| unit::parse(text)).collect::<Result<_, _>>()?;
    let (mut linked, mut files, mut kernels, mut declared) =
        (Linked { is_watched, ..Linked::default() }, Vec::new(), Vec::new(), Vec::new());
    for (index, (unit, text)) in units.iter().zip(texts).enumerate() {
        let source = Source {
            text: (*text).to_owned(),
            debug: DebugInfo::read(text, unit, is_watched),
            files: student_files(unit, &mut files),
        };
        let first_function = linked.functions.len();
        for header in &unit.functions {
            let id = FunctionId(linked.functions.len() as u32);
            linked.functions.push((index, header.span.clone()));
            if linked.define(header.name, Scope::Unit(index), header.is_visible, Symbol::Function(id)) {
                linked.by_address.insert(address::function(header.name), id);
                kernels.extend(header.is_kernel.then(|| kernel(header, id, &source)).transpose()?);
            }
        }
        // Other external variables are another unit's.
        for (variable, owner) in
            unit.variables.iter().filter(|(variable, _)| !variable.is("extern") || variable.is("shared"))
        {
            let scope = owner.map_or(Scope::Unit(index), |owner| {
                Scope::Function(FunctionId((first_function + owner) as u32))
            });
            let symbol = Symbol::Variable(VariableId(declared.len() as u32));
            if linked.define(variable.name, scope, unit::is_visible(&variable.qualifiers), symbol) {
                declared.push((index, variable));
            }
        }
        linked.sources.push(source);
    }
    let mut variables: Vec<_> =
        declared.into_iter().map(|(unit, declaration)| linked.variable(unit, declaration)).collect();
    variables.push(linked.group_scratch());
    linked.is_opencl = files.iter().any(|file| file.to_ascii_lowercase().ends_with(".cl"));
    let language = if linked.is_opencl { Language::OpenCl } else { Language::Cuda };
    Ok(Parts {
        language,
        files,
        kernels,
        variables,
        function_count: linked.functions.len(),
        bodies: Box::new(linked),
    })
}

fn student_files(unit: &Unit, files: &mut Vec<String>) -> FxHashMap<u32, u16> {
    let mut numbered: Vec<_> = unit.files.iter().collect();
    numbered.sort();
    let students = numbered.into_iter().filter_map(|(&number, path)| {
        let in_source_dir = path.strip_prefix(SOURCE_DIR).and_then(|rest| rest.strip_prefix('/'));
        let name =
            in_source_dir.or((!path.starts_with(['/', '<'])).then_some(path))?.trim_start_matches("./");
        let known = files.iter().position(|file| file == name);
        files.extend(known.is_none().then(|| name.to_owned()));
        Some((number, u16::try_from(known.unwrap_or(files.len() - 1)).ok()?))
    });
    students.collect()
}

/// The name as the source has it, without parameters.
pub fn plain_name(symbol: &str) -> String {
    let options = DemangleOptions::new().no_params().no_return_type();
    let mangled = cpp_demangle::Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"));
    let name = mangled.and_then(|mangled| mangled.demangle_with_options(&options).ok());
    name.map_or_else(|| symbol.to_owned(), |name| name.replace("(anonymous namespace)::", ""))
}

fn kernel(header: &Header, function: FunctionId, source: &Source) -> Result<Kernel, PtxError> {
    let described = source.debug.functions.get(header.name).map(|function| &function.params);
    let described = described.filter(|params| params.len() == header.params.len());
    let mut end = 0u64;
    let params = header.params.iter().enumerate().map(|(index, declared)| {
        let (offset, info) =
            (end.next_multiple_of(declared.align.into()), described.map(|params| &params[index]));
        end = offset.saturating_add(declared.bytes());
        if end > MAX_ARGUMENT_BYTES {
            return Err(PtxError(format!(
                "the parameters of `{}` take more than {MAX_ARGUMENT_BYTES} bytes",
                header.name
            )));
        }
        let kind = match declared {
            _ if declared.length.is_some() => ParamKind::Aggregate,
            _ if declared.is("shared") => ParamKind::SharedPointer,
            _ if declared.is("ptr") || info.is_some_and(|info| info.is_pointer) => ParamKind::Pointer,
            _ if declared.ty.is_float() => ParamKind::Float,
            _ => ParamKind::Integer,
        };
        Ok(Param {
            name: info.and_then(|info| info.name.clone()),
            type_name: info.and_then(|info| info.type_name.clone()),
            target: info.and_then(|info| info.target.clone()),
            bytes: declared.bytes() as u32,
            offset: offset as u32,
            kind,
        })
    });
    Ok(Kernel {
        symbol: header.name.to_owned(),
        name: plain_name(header.name),
        line: header.location.filter(|(file, _)| source.files.contains_key(file)).map(|(_, line)| line),
        params: params.collect::<Result<_, _>>()?,
        workgroup_size: header.required_block,
        max_threads: header.max_threads,
        function,
    })
}

impl Linked {
    /// False if another unit's definition stands.
    fn define(&mut self, name: &str, scope: Scope, is_visible: bool, symbol: Symbol) -> bool {
        let symbols = self.symbols.entry(if is_visible { Scope::Program } else { scope }).or_default();
        *symbols.entry(name.to_owned()).or_insert(symbol) == symbol
    }

    fn find(&self, scopes: &[Scope], name: &str) -> Option<Symbol> {
        scopes.iter().chain([&Scope::Program]).find_map(|scope| self.symbols.get(scope)?.get(name)).copied()
    }

    /// What a name means in a function's body.
    pub fn resolve(&self, function: FunctionId, name: &str) -> Option<Symbol> {
        self.find(&[Scope::Function(function), Scope::Unit(self.functions[function.0 as usize].0)], name)
    }

    pub fn is_kernel(&self, function: FunctionId) -> bool {
        let (unit, span) = &self.functions[function.0 as usize];
        unit::header(&mut Lexer::at(&self.sources[*unit].text, span.start))
            .is_ok_and(|header| header.is_kernel)
    }

    pub fn is_shared(&self, variable: VariableId) -> bool {
        matches!(
            self.variables[variable.0 as usize].0,
            Space::Shared | Space::ZeroedShared | Space::DynamicShared
        )
    }

    fn variable(&mut self, unit: usize, declaration: &Declaration) -> Variable {
        let space = match declaration {
            _ if declaration.is("shared") && declaration.is("extern") => Space::DynamicShared,
            _ if declaration.is("shared") => Space::Shared,
            _ if declaration.is("const") => Space::Constant,
            _ if declaration.is("managed") => Space::Managed,
            _ => Space::Global,
        };
        let (mut initial, mut pointers, mut named) = (Vec::new(), Vec::new(), Vec::new());
        for value in &declaration.initial {
            let (byte, value) =
                if let Operand::ByteOf(byte, address) = value { (*byte, &**address) } else { (0, value) };
            let symbol = value.name().and_then(|name| self.find(&[Scope::Unit(unit)], name));
            let bits = match (value, symbol) {
                (Operand::Name(name, _), Some(Symbol::Function(_))) => address::function(name),
                (&Operand::Name(_, offset), Some(Symbol::Variable(to))) if byte == 0 => {
                    pointers.push(InitialPointer { at: initial.len(), to, offset });
                    0
                }
                _ => lower::constant(value, declaration.ty).unwrap_or(0),
            };
            named.extend(symbol);
            initial.extend(&bits.unbounded_shr(8 * byte).to_le_bytes()[..declaration.ty.bytes() as usize]);
        }
        self.variables.push((space, named));

        let debug = &self.sources[unit].debug;
        let described = debug.variables.get(declaration.name);
        let stand_in = |name: String| {
            debug
                .shared_type(declaration.name, &name, declaration.bytes())
                .filter(|_| declaration.is("shared"))
        };
        let unqualified = || plain_name(declaration.name).rsplit("::").next().unwrap_or_default().to_owned();
        Variable {
            symbol: declaration.name.to_owned(),
            name: described.map_or_else(unqualified, |(name, _)| name.clone()),
            shape: described.map_or_else(|| stand_in(unqualified()), |(_, shape)| shape.clone()),
            space,
            bytes: declaration.bytes(),
            align: declaration.align,
            initial,
            pointers,
        }
    }

    /// A variable like any other, so that only kernels which name it have it.
    fn group_scratch(&mut self) -> Variable {
        let (id, space) = (VariableId(self.variables.len() as u32), Space::ZeroedShared);
        self.define(GROUP_SCRATCH, Scope::Program, true, Symbol::Variable(id));
        self.variables.push((space, Vec::new()));
        let (symbol, name) = (GROUP_SCRATCH.to_owned(), "the groups' scratch memory".to_owned());
        Variable {
            symbol,
            name,
            shape: None,
            space,
            bytes: 288,
            align: 8,
            initial: Vec::new(),
            pointers: Vec::new(),
        }
    }

    fn symbols_named_by(&self, function: FunctionId) -> Vec<Symbol> {
        let (unit, span) = &self.functions[function.0 as usize];
        let mut lexer = Lexer::at(&self.sources[*unit].text[..span.end], span.start);
        let tokens = std::iter::from_fn(|| Some(lexer.take()).filter(|&token| token != Token::End));
        let names = tokens.filter_map(|token| if let Token::Word(word) = token { Some(word) } else { None });
        names
            .filter(|&name| name == GROUP_SCRATCH || !name.starts_with(['%', '.']))
            .filter_map(|name| self.resolve(function, name))
            .collect()
    }
}

impl Bodies for Linked {
    fn function(&self, id: FunctionId) -> Function {
        let (unit, span) = &self.functions[id.0 as usize];
        Function {
            is_watched: self.is_watched,
            ..lower::function(self, &self.sources[*unit], id, span.start)
        }
    }

    fn watched(&self) -> Option<Parts> {
        link(&self.sources.iter().map(|source| source.text.as_str()).collect::<Vec<_>>(), true).ok()
    }

    fn shared_variables(&self, kernel: FunctionId) -> Vec<VariableId> {
        let is_other_kernel = |function: FunctionId| function != kernel && self.is_kernel(function);
        let (mut seen, mut pending, mut shared) =
            (FxHashSet::default(), vec![Symbol::Function(kernel)], Vec::new());
        while let Some(symbol) = pending.pop() {
            match symbol {
                _ if !seen.insert(symbol) => {}
                Symbol::Function(function) if is_other_kernel(function) => {}
                Symbol::Function(function) => pending.extend(self.symbols_named_by(function)),
                Symbol::Variable(variable) if self.is_shared(variable) => shared.push(variable),
                Symbol::Variable(variable) => pending.extend(&self.variables[variable.0 as usize].1),
            }
        }
        shared.sort();
        shared
    }

    fn function_at(&self, address: u64) -> Option<FunctionId> {
        self.by_address.get(&address).copied()
    }
}
