//! One entry point to one IR function. Calls are inlined, as a GPU's compiler does, so it is always known
//! which variable a pointer points into.
//!
//! A value is a word for each of its scalars, and is never changed. An `f16` is held as the `f32` of the
//! same value, and is packed only in memory.

mod bits;
mod expression;
mod math;
mod memory;
mod statement;
mod subgroup;
mod watch;

use std::rc::Rc;
use std::sync::Arc;

use naga::{AddressSpace, BuiltIn, Expression, GlobalVariable, Handle, Span, TypeInner};
use rustc_hash::FxHashMap;

use self::memory::{Memory, Pointer, Storage};
use super::interface::Interface;
use super::layout::Layouts;
use super::source::{Checked, refuse};
use super::usage::{Root, Usage};
use super::{Routine, Shader};
use crate::ir::{
    BlockId, Builder, Function, LocalId, Op, Opcode, Place, Reg, Shape, Space, Special, Type, Value,
    Variable, VariableId, Word,
};

/// Statements and words of values, in all entry points, once calls are inlined.
const MAX_WORK: u64 = 500_000;
/// Blocks and calls inside one another.
const MAX_DEPTH: u32 = 160;
const SUBGROUP_SIZE: u32 = 32;

type Words = Rc<[Word]>;

#[derive(Clone)]
enum Item {
    Value(Words),
    Pointer(Pointer),
}

/// What the entry points share.
#[derive(Default)]
pub struct Program {
    pub variables: Vec<Variable>,
    tables: FxHashMap<(Words, u32), VariableId>,
    work: u64,
}

/// One inlined call.
struct Frame<'a> {
    routine: Routine<'a>,
    arguments: Vec<Item>,
    locals: Vec<Pointer>,
    items: Vec<Option<Item>>,
    /// Where a `return` puts its value and goes. An entry point has none.
    exit: Option<(Vec<Reg>, BlockId)>,
    watch: Option<watch::Watch>,
}

struct Lowering<'a> {
    shader: &'a Shader<'a>,
    layouts: &'a Layouts<'a>,
    program: &'a mut Program,
    builder: Builder,
    frame: Frame<'a>,
    globals: FxHashMap<Handle<GlobalVariable>, Pointer>,
    /// Module-scope expressions. Those that are not constant are computed at the start.
    constants: FxHashMap<Handle<Expression>, Words>,
    /// WGSL has no recursion, so all calls of a function share its memory. The key is the address of the
    /// variable or the expression in naga's module.
    frame_memory: FxHashMap<*const (), LocalId>,
    frame_bytes: u32,
    /// The innermost statement or expression that the student wrote.
    span: Span,
    depth: u32,
}

/// The function, and its workgroup variables.
pub fn entry_point<'a>(
    shader: &'a Shader<'a>,
    layouts: &'a Layouts<'a>,
    interface: &Interface,
    program: &'a mut Program,
) -> Checked<(Function, Vec<VariableId>)> {
    let routine = shader.entry_point(interface.index);
    let mut lowering = Lowering {
        shader,
        layouts,
        program,
        builder: Builder::default(),
        frame: Frame::new(routine, Vec::new(), None),
        globals: FxHashMap::default(),
        constants: FxHashMap::default(),
        frame_memory: FxHashMap::default(),
        frame_bytes: 0,
        span: Span::UNDEFINED,
        depth: 0,
    };
    lowering.locate(interface.span);
    lowering.compute_overrides()?;
    let shared = lowering.declare_globals(interface)?;
    lowering.locate(interface.span);
    for argument in &routine.function.arguments {
        let bindings: Vec<_> = match &shader.module.types[argument.ty].inner {
            TypeInner::Struct { members, .. } => members.iter().map(|member| &member.binding).collect(),
            _ => vec![&argument.binding],
        };
        let mut words = Vec::new();
        for binding in bindings {
            let built_in = binding.as_ref().and_then(naga::Binding::to_built_in);
            words.extend(lowering.built_in(built_in, interface.workgroup_size)?);
        }
        lowering.frame.arguments.push(Item::Value(words.into()));
    }
    lowering.body(&interface.usage)?;
    Ok((Function { is_watched: shader.watched.is_some(), ..lowering.builder.finish() }, shared))
}

impl<'a> Frame<'a> {
    fn new(routine: Routine<'a>, arguments: Vec<Item>, exit: Option<(Vec<Reg>, BlockId)>) -> Self {
        Self {
            routine,
            arguments,
            locals: Vec::new(),
            items: vec![None; routine.function.expressions.len()],
            exit,
            watch: None,
        }
    }
}

impl Lowering<'_> {
    /// Blames what is written next on this stretch of the source, if it is the student's.
    fn locate(&mut self, span: Span) {
        if let Some(line) = self.shader.source.line(span) {
            self.span = span;
            self.builder.place = Some(Place { file: 0, line });
        }
    }

    fn unsupported<T>(&self) -> Checked<T> {
        let what = self.shader.source.quote(self.span).unwrap_or_else(|| "this".into());
        refuse(self.span, format!("The simulator does not support {what}."))
    }

    fn spend(&mut self, work: impl TryInto<u64>) -> Checked<()> {
        self.program.work = self.program.work.saturating_add(work.try_into().unwrap_or(u64::MAX));
        if self.program.work <= MAX_WORK {
            return Ok(());
        }
        let message = format!(
            "The code is too large: with each call replaced by its function, and each array that is used whole \
             by its elements, it has more than {MAX_WORK} steps. Use loops, and index large arrays where they lie."
        );
        refuse(self.span, message)
    }

    fn deeper(&mut self, lower: impl FnOnce(&mut Self) -> Checked<()>) -> Checked<()> {
        if self.depth == MAX_DEPTH {
            return refuse(
                self.span,
                format!("Blocks and calls are nested more than {MAX_DEPTH} deep here."),
            );
        }
        self.depth += 1;
        let outcome = lower(self);
        self.depth -= 1;
        outcome
    }

    fn integer<const N: usize>(&mut self, opcode: Opcode, arguments: [Word; N]) -> Word {
        self.builder.word(opcode, Type::U32, arguments)
    }

    fn float<const N: usize>(&mut self, opcode: Opcode, arguments: [Word; N]) -> Word {
        self.builder.word(opcode, Type::F32, arguments)
    }

    fn select(&mut self, condition: Word, if_true: Word, if_false: Word) -> Word {
        self.integer(Opcode::Select, [if_true, if_false, condition])
    }

    fn special(&mut self, special: Special) -> Word {
        self.builder.emit_word(Op::Special(special), &[])
    }

    fn add_variable(&mut self, name: String, space: Space, bytes: u32, shape: Arc<Shape>) -> VariableId {
        self.program.variables.push(Variable {
            symbol: name.clone(),
            name,
            shape: Some(shape),
            space,
            bytes: bytes.into(),
            align: 16,
            initial: Vec::new(),
            pointers: Vec::new(),
        });
        VariableId(self.program.variables.len() as u32 - 1)
    }

    fn declare_globals(&mut self, interface: &Interface) -> Checked<Vec<VariableId>> {
        let variables = &self.shader.module.global_variables;
        let mut shared = Vec::new();
        for &global in &interface.usage.globals {
            let (variable, layout) = (&variables[global], self.layouts.of(variables[global].ty)?);
            self.locate(variables.get_span(global));
            self.spend(1)?;
            let pointer =
                if let Some((_, param)) = interface.bindings.iter().find(|(bound, _)| *bound == global) {
                    let [lo, hi] = [0, 4].map(|half| {
                        self.builder.emit_word(Op::Argument { offset: param.offset + half, bytes: 4 }, &[])
                    });
                    let tail_length = layout.tail().map(|(offset, stride)| {
                        let bytes = self.builder.emit_word(Op::BytesFrom, &[lo, hi]);
                        let bytes = self.integer(Opcode::Max, [bytes, offset.into()]);
                        let bytes = self.integer(Opcode::Sub, [bytes, offset.into()]);
                        self.integer(Opcode::Div, [bytes, stride.into()])
                    });
                    let constant = variable.space == AddressSpace::Uniform;
                    let memory = Memory { tail_length, constant, ..Memory::at(Value { lo, hi }) };
                    Pointer { layout, storage: Storage::Memory(memory) }
                } else if variable.space == AddressSpace::WorkGroup {
                    let name = variable.name.clone().unwrap_or_default();
                    let id = self.add_variable(name, Space::ZeroedShared, layout.bytes, layout.shape.clone());
                    shared.push(id);
                    let address = self.builder.emit_wide(Op::AddressOf(id), &[]);
                    Pointer { layout, storage: Storage::Memory(Memory::at(address)) }
                } else {
                    let initial = variable.init.map(|init| self.constant(init)).transpose()?;
                    let is_indexed = interface.usage.indexed.contains(&Root::Global(global));
                    self.declare(
                        std::ptr::from_ref(variable).cast(),
                        &variable.name,
                        layout,
                        is_indexed,
                        initial,
                    )?
                };
            self.globals.insert(global, pointer);
        }
        Ok(shared)
    }

    /// The variables and the statements of the current frame.
    fn body(&mut self, usage: &Usage) -> Checked<()> {
        let function = self.frame.routine.function;
        self.spend(function.expressions.len())?;
        for (handle, local) in function.local_variables.iter() {
            self.locate(function.local_variables.get_span(handle));
            let initial = local.init.map(|init| self.value(init)).transpose()?;
            let (key, layout) = (std::ptr::from_ref(local).cast(), self.layouts.of(local.ty)?);
            let is_indexed = usage.indexed.contains(&Root::Local(handle));
            let pointer = self.declare(key, &local.name, layout, is_indexed, initial)?;
            self.frame.locals.push(pointer);
        }
        self.begin_watch();
        self.block(&function.body, statement::Targets::default())
    }

    fn built_in(&mut self, built_in: Option<BuiltIn>, size: [u32; 3]) -> Checked<Vec<Word>> {
        let mut axes = |special: fn(u8) -> Special| [0, 1, 2].map(|axis| self.special(special(axis)));
        Ok(match built_in {
            Some(BuiltIn::LocalInvocationId) => axes(Special::Thread).into(),
            Some(BuiltIn::WorkGroupId) => axes(Special::Block).into(),
            Some(BuiltIn::NumWorkGroups) => axes(Special::GridSize).into(),
            Some(BuiltIn::GlobalInvocationId) => {
                let (group, local) = (axes(Special::Block), axes(Special::Thread));
                (0..3)
                    .map(|axis| self.integer(Opcode::MulAdd, [group[axis], size[axis].into(), local[axis]]))
                    .collect()
            }
            Some(BuiltIn::LocalInvocationIndex) => {
                let [x, y, z] = axes(Special::Thread);
                let row = self.integer(Opcode::MulAdd, [z, size[1].into(), y]);
                vec![self.integer(Opcode::MulAdd, [row, size[0].into(), x])]
            }
            Some(BuiltIn::SubgroupInvocationId) => vec![self.special(Special::Lane)],
            Some(BuiltIn::SubgroupId) => vec![self.special(Special::Warp)],
            Some(BuiltIn::SubgroupSize) => vec![SUBGROUP_SIZE.into()],
            Some(BuiltIn::NumSubgroups) => vec![size.iter().product::<u32>().div_ceil(SUBGROUP_SIZE).into()],
            _ => return self.unsupported(),
        })
    }
}
