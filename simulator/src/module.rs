//! A loaded program: its kernels, its variables, and functions that are lowered when first called.

use std::sync::{Arc, OnceLock};

use warpschool_api::Language;

use crate::code::Code;
use crate::ir::{Function, FunctionId, Shape, Variable, VariableId};

/// Kernels that are ready to be loaded on a [`crate::Gpu`]. Cloning is cheap.
#[derive(Clone)]
pub struct Module(Arc<Loaded>);

struct Loaded {
    parts: Parts,
    /// Both by function.
    code: Vec<OnceLock<Code>>,
    shared_variables: Vec<OnceLock<Vec<VariableId>>>,
    watched: OnceLock<Option<Module>>,
}

/// What a loader makes.
pub(crate) struct Parts {
    /// Findings use this language's words.
    pub language: Language,
    /// The student's files. A program that is one nameless text has none.
    pub files: Vec<String>,
    pub kernels: Vec<Kernel>,
    pub variables: Vec<Variable>,
    pub function_count: usize,
    pub bodies: Box<dyn Bodies>,
}

pub(crate) trait Bodies: Send + Sync {
    fn function(&self, id: FunctionId) -> Function;

    /// The same program, loaded again with notes for the debugger.
    fn watched(&self) -> Option<Parts>;

    /// The shared variables that a kernel can reach, in the order in which they lie in memory.
    fn shared_variables(&self, kernel: FunctionId) -> Vec<VariableId>;

    /// The function that a function pointer points to.
    fn function_at(&self, _address: u64) -> Option<FunctionId> {
        None
    }
}

#[derive(Debug, Clone)]
pub struct Kernel {
    pub symbol: String,
    /// Demangled, without parameters.
    pub name: String,
    pub line: Option<u32>,
    pub params: Vec<Param>,
    /// The only block size that it can be launched with.
    pub workgroup_size: Option<[u32; 3]>,
    /// From `__launch_bounds__`.
    pub max_threads: Option<u32>,
    pub(crate) function: FunctionId,
}

#[derive(Debug, Clone)]
pub struct Param {
    pub name: Option<String>,
    /// As the source spells it, such as `const float*` or `array<f32>`, where that is known.
    pub type_name: Option<String>,
    pub bytes: u32,
    pub kind: ParamKind,
    /// Where it lies among the kernel's arguments.
    pub offset: u32,
    /// The layout of the memory that it points to.
    pub(crate) target: Option<Arc<Shape>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ParamKind {
    /// Also a pointer, in PTX that has no debug data.
    Integer,
    Float,
    Pointer,
    /// An OpenCL `__local` pointer.
    SharedPointer,
    Aggregate,
    /// A resource that a WGSL entry point uses. Its argument is a buffer's address.
    Binding {
        group: u32,
        binding: u32,
        access: BindingAccess,
        layout: BindingLayout,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BindingAccess {
    Uniform,
    Read,
    ReadWrite,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum BindingLayout {
    /// `scalar` is `f32`, `u32` or `i32`, also where the elements are vectors or atomics of it.
    Array {
        scalar: String,
        stride: u32,
    },
    Struct(Vec<Member>),
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Member {
    pub name: String,
    pub type_name: String,
    pub offset: u32,
}

impl Module {
    pub(crate) fn new(parts: Parts) -> Self {
        let code = (0..parts.function_count).map(|_| OnceLock::new()).collect();
        let shared_variables = vec![OnceLock::new(); parts.function_count];
        Self(Arc::new(Loaded { parts, code, shared_variables, watched: OnceLock::new() }))
    }

    /// The build for the debugger, or this one if its notes would pass a limit of size.
    pub(crate) fn watched(&self) -> Self {
        let watched = self.0.watched.get_or_init(|| self.0.parts.bodies.watched().map(Self::new));
        watched.as_ref().unwrap_or(self).clone()
    }

    pub fn kernels(&self) -> &[Kernel] {
        &self.0.parts.kernels
    }

    /// Finds a kernel by its symbol, or else by its plain name.
    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.kernel_index(name).map(|index| &self.kernels()[index])
    }

    pub(crate) fn kernel_index(&self, name: &str) -> Option<usize> {
        let kernels = || self.kernels().iter();
        kernels()
            .position(|kernel| kernel.symbol == name)
            .or_else(|| kernels().position(|kernel| kernel.name == name))
    }

    pub(crate) fn parts(&self) -> &Parts {
        &self.0.parts
    }

    pub(crate) fn variable(&self, id: VariableId) -> &Variable {
        &self.0.parts.variables[id.0 as usize]
    }

    pub(crate) fn code(&self, id: FunctionId) -> &Code {
        self.0.code[id.0 as usize].get_or_init(|| Code::new(self.0.parts.bodies.function(id)))
    }

    pub(crate) fn shared_variables(&self, kernel: FunctionId) -> &[VariableId] {
        self.0.shared_variables[kernel.0 as usize]
            .get_or_init(|| self.0.parts.bodies.shared_variables(kernel))
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Module").field("kernels", &self.kernels()).finish_non_exhaustive()
    }
}
