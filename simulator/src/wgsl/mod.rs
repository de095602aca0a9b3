//! WGSL to the IR. naga parses and type-checks; the rest makes the verdict Chromium's.

mod dialect;
mod guard;
mod interface;
mod layout;
mod lower;
mod precedence;
mod resize;
mod source;
mod tokens;
mod uniformity;
mod usage;
mod validate;
mod wording;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{Expression, Handle, ShaderStage, TypeInner};
use warpschool_api::{Diagnostic, Language};

use self::dialect::Dialect;
use self::layout::Layouts;
pub use self::resize::with_workgroup_size;
use self::source::{Checked, Source};
use self::usage::Usage;
use crate::ir::{Function, FunctionId, VariableId};
use crate::module::{Bodies, Module, Parts};

impl Module {
    /// Loads the compute entry points of a WGSL source, refusing what a browser would refuse.
    pub fn from_wgsl(source: &str) -> Result<Module, Vec<Diagnostic>> {
        let text = source.strip_prefix('\u{feff}').unwrap_or(source);
        guard::check_length(text).map_err(|message| vec![Diagnostic::error(message)])?;
        if text.contains('\0') {
            return Err(vec![Diagnostic::error("The source holds a NUL character. Save it as UTF-8 text.")]);
        }
        let source = Source::new(text);
        load(&source, false).map(Module::new).map_err(|problem| vec![source.diagnostic(problem)])
    }
}

/// A module that naga has found valid.
struct Shader<'a> {
    source: &'a Source<'a>,
    module: &'a naga::Module,
    info: &'a ModuleInfo,
    /// One for each function, entry points aside.
    usages: Vec<Usage>,
    /// The source's tokens, in a build for the debugger.
    watched: Option<&'a [tokens::Token<'a>]>,
}

/// A function or an entry point.
#[derive(Clone, Copy)]
struct Routine<'a> {
    module: &'a naga::Module,
    function: &'a naga::Function,
    info: &'a FunctionInfo,
}

impl<'a> Shader<'a> {
    fn function(&self, handle: Handle<naga::Function>) -> Routine<'a> {
        Routine { module: self.module, function: &self.module.functions[handle], info: &self.info[handle] }
    }

    fn entry_point(&self, index: usize) -> Routine<'a> {
        let function = &self.module.entry_points[index].function;
        Routine { module: self.module, function, info: self.info.get_entry_point(index) }
    }
}

impl<'a> Routine<'a> {
    fn type_of(&self, expression: Handle<Expression>) -> &'a TypeInner {
        self.info[expression].ty.inner_with(&self.module.types)
    }
}

fn load(source: &Source, is_watched: bool) -> Checked<Parts> {
    let tokens = tokens::split(source.text);
    guard::check(&tokens)?;
    let dialect = Dialect::new(source.text, &tokens)?;
    let module = naga::front::wgsl::parse_str(&dialect.text)
        .map_err(|error| wording::parse_error(source, &tokens, &error))?;
    precedence::check(source.text, &tokens)?;
    let info = validate::validate(source, &module)?;
    let watched = is_watched.then_some(&tokens[..]);
    let mut shader = Shader { source, module: &module, info: &info, usages: Vec::new(), watched };
    for (_, function) in module.functions.iter() {
        let usage = Usage::new(&module, function, &shader.usages)?;
        shader.usages.push(usage);
    }
    uniformity::check(&shader, &dialect)?;

    let layouts = Layouts::new(&module, &info);
    let mut program = lower::Program::default();
    let mut kernels = Vec::new();
    let mut entries = Entries { functions: Vec::new(), source: source.text.to_owned() };
    for (index, entry) in module.entry_points.iter().enumerate() {
        if entry.stage == ShaderStage::Compute {
            let span = tokens::function_name(&tokens, &entry.name);
            let interface = interface::Interface::new(&shader, &layouts, index, span)?;
            entries.functions.push(lower::entry_point(&shader, &layouts, &interface, &mut program)?);
            kernels.push(interface.into_kernel(&shader, FunctionId(kernels.len() as u32)));
        }
    }
    Ok(Parts {
        language: Language::Wgsl,
        files: Vec::new(),
        function_count: kernels.len(),
        kernels,
        variables: program.variables,
        bodies: Box::new(entries),
    })
}

struct Entries {
    /// Each entry point, with its calls inlined, and its workgroup variables.
    functions: Vec<(Function, Vec<VariableId>)>,
    source: String,
}

impl Bodies for Entries {
    fn function(&self, id: FunctionId) -> Function {
        self.functions[id.0 as usize].0.clone()
    }

    fn watched(&self) -> Option<Parts> {
        load(&Source::new(&self.source), true).ok()
    }

    fn shared_variables(&self, kernel: FunctionId) -> Vec<VariableId> {
        self.functions[kernel.0 as usize].1.clone()
    }
}
