//! Lowers one PTX function to the IR. What cannot be lowered becomes [`Op::Unsupported`].

mod arithmetic;
mod calls;
mod conversion;
mod memory;
mod operands;
mod slots;
mod sync;
mod texture;
mod watch;
mod wmma;

use calls::ParamVariable;
pub use operands::constant;
use rustc_hash::FxHashMap;

use super::PtxError;
use super::debug_info::FunctionInfo;
use super::lexer::Lexer;
use super::link::{Linked, Source};
use super::syntax::{self, Declaration, Instruction, Location, Operand, Statement, parse_type};
use super::unit;
use crate::ir::{BlockId, Builder, Exit, Function, FunctionId, Local, LocalId, Op, Place, Reg, Type, Word};

/// Why an instruction was not lowered. With no reason, the instruction itself is named.
#[derive(Default)]
struct Refusal(Option<String>);

type Lowered<T = ()> = Result<T, Refusal>;

/// For forms that the lowering does not know.
fn known<T>(value: Option<T>) -> Lowered<T> {
    value.ok_or_else(Refusal::default)
}

#[derive(Clone, Copy)]
struct Register {
    lo: Reg,
    hi: Option<Reg>,
}

/// The names of one pair of braces.
#[derive(Default)]
struct Scope<'a> {
    labels: FxHashMap<&'a str, BlockId>,
    /// By name, or by a family's prefix.
    declared_registers: FxHashMap<&'a str, &'a Declaration<'a>>,
    registers: FxHashMap<&'a str, Register>,
    params: FxHashMap<&'a str, ParamVariable>,
    locals: FxHashMap<&'a str, LocalId>,
}

struct Lowering<'a> {
    linked: &'a Linked,
    source: &'a Source,
    id: FunctionId,
    debug: Option<&'a FunctionInfo>,
    ir: Builder,
    scopes: Vec<Scope<'a>>,
    branch_targets: FxHashMap<&'a str, &'a [Operand<'a>]>,
    /// The variables of the local depot that `%SP` points to, with their offsets and sizes.
    depot: Vec<(LocalId, u32, u32)>,
    /// The parts of the depot that registers stand for, by their offsets.
    slots: FxHashMap<i64, Register>,
    /// The student's line that each place in a library was last inlined at.
    inlined_at: FxHashMap<Location, Option<Place>>,
    returned: Vec<Word>,
    carry: Reg,
    watch: Option<watch::Watch<'a>>,
}

/// An opcode's modifiers, which an instruction's lowering takes one by one. One that is left over
/// is unknown, and might change the meaning.
struct Modifiers<'a>(Vec<&'a str>);

impl<'a> Modifiers<'a> {
    fn take(&mut self, name: &str) -> bool {
        self.take_with(|modifier| (modifier == name).then_some(())).is_some()
    }

    /// Takes the first that means something to `parse`.
    fn take_with<T>(&mut self, parse: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (index, value) =
            self.0.iter().enumerate().find_map(|(index, modifier)| Some((index, parse(modifier)?)))?;
        self.0.remove(index);
        Some(value)
    }

    fn take_one_of<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        self.take_with(|modifier| choices.iter().find(|choice| choice.0 == modifier).map(|choice| choice.1))
    }

    fn take_type(&mut self) -> Lowered<Type> {
        known(self.take_with(parse_type))
    }

    /// For hints, which change nothing here.
    fn ignore(&mut self, names: &[&str]) {
        self.0.retain(|modifier| !names.contains(modifier));
    }
}

pub fn function(linked: &Linked, source: &Source, id: FunctionId, offset: usize) -> Function {
    try_function(linked, source, id, offset).unwrap_or_else(|PtxError(fault)| {
        let mut ir = Builder::default();
        ir.push(Op::Unsupported(format!("this function's PTX ({fault})").into()), &[], &[]);
        ir.finish()
    })
}

fn try_function(
    linked: &Linked,
    source: &Source,
    id: FunctionId,
    offset: usize,
) -> Result<Function, PtxError> {
    let mut lexer = Lexer::at(&source.text, offset);
    let (header, statements) = (unit::header(&mut lexer)?, syntax::body(&mut lexer)?);
    let mut ir = Builder::default();
    ir.in_library = true;
    let mut labels = labels_by_scope(&statements, &mut ir).into_iter();
    let mut lowering = Lowering {
        linked,
        source,
        id,
        debug: source.debug.functions.get(header.name),
        carry: ir.register(),
        ir,
        scopes: vec![Scope::default()],
        branch_targets: FxHashMap::default(),
        depot: Vec::new(),
        slots: FxHashMap::default(),
        inlined_at: FxHashMap::default(),
        returned: Vec::new(),
        watch: None,
    };
    lowering.declare_signature(&header, &statements)?;
    if linked.is_opencl {
        lowering.choose_slots(&statements);
    }
    for statement in &statements {
        if let Statement::BranchTargets(name, targets) = statement {
            lowering.branch_targets.insert(name, targets);
        }
    }
    if linked.is_watched {
        lowering.begin_watch();
    }
    for statement in &statements {
        lowering.watch_before(statement);
        match statement {
            Statement::Open => {
                lowering.scopes.push(Scope { labels: labels.next().unwrap_or_default(), ..Scope::default() })
            }
            Statement::Close => drop(lowering.scopes.pop()),
            Statement::Label(name) => {
                let block = lowering.scope().labels[name];
                lowering.ir.end_block(Exit::Jump(block), block);
            }
            Statement::Declare(declarations) => {
                declarations.iter().try_for_each(|declaration| lowering.declare(declaration))?
            }
            Statement::Location { at, inlined_at } => lowering.locate(*at, *inlined_at),
            Statement::BranchTargets(..) => {}
            Statement::Instruction(instruction) => lowering.instruction(instruction),
        }
        lowering.watch_after(statement);
    }
    lowering.ir.leave(Exit::Return(lowering.returned));
    Ok(lowering.ir.finish())
}

/// In the order in which the scopes open.
fn labels_by_scope<'a>(statements: &[Statement<'a>], ir: &mut Builder) -> Vec<FxHashMap<&'a str, BlockId>> {
    let (mut scopes, mut open) = (Vec::<FxHashMap<_, _>>::new(), Vec::new());
    for statement in statements {
        match (statement, open.last()) {
            (Statement::Open, _) => {
                open.push(scopes.len());
                scopes.push(FxHashMap::default());
            }
            (Statement::Close, _) => drop(open.pop()),
            (Statement::Label(name), Some(&scope)) => drop(scopes[scope].insert(*name, ir.new_block())),
            _ => {}
        }
    }
    scopes
}

impl<'a> Lowering<'a> {
    fn scope(&mut self) -> &mut Scope<'a> {
        self.scopes.last_mut().expect("the signature's scope is never closed")
    }

    fn declare(&mut self, declaration: &'a Declaration<'a>) -> Result<(), PtxError> {
        if declaration.is("reg") && !declaration.is("b128") {
            self.scope().declared_registers.insert(declaration.name, declaration);
            self.scope().registers.remove(declaration.name);
        } else if declaration.is("param") {
            let variable = self.new_param(declaration)?;
            self.scope().params.insert(declaration.name, variable);
        } else if declaration.is("local") {
            let bytes = u32::try_from(declaration.bytes()).unwrap_or(u32::MAX);
            let whole = self.ir.local(None, None, bytes);
            self.scope().locals.insert(declaration.name, whole);
            let is_inside = |local: &&Local| {
                declaration.name.starts_with("__local_depot")
                    && local.offset.saturating_add(local.bytes) <= bytes
            };
            for local in self.debug.iter().flat_map(|debug| &debug.locals).filter(is_inside) {
                self.depot.push((self.ir.part_of_local(whole, local.clone()), local.offset, local.bytes));
            }
        }
        Ok(())
    }

    fn locate(&mut self, at: Location, inlined_at: Option<Location>) {
        let student = |[file, line, _]: Location| Some(Place { file: *self.source.files.get(&file)?, line });
        match student(at) {
            // The compiler's own code, such as a moved load, has line 0.
            Some(Place { line: 0, .. }) => {}
            Some(place) => (self.ir.place, self.ir.in_library) = (Some(place), false),
            None => {
                // Unoptimised builds do not say where code was inlined: it follows the line that calls it.
                let caller =
                    inlined_at.and_then(|caller| student(caller).or(*self.inlined_at.get(&caller)?));
                (self.ir.place, self.ir.in_library) = (caller.or(self.ir.place), true);
                self.inlined_at.insert(at, self.ir.place);
            }
        }
    }

    fn instruction(&mut self, Instruction { guard, opcode, operands }: &Instruction<'a>) {
        let mut parts = opcode.split('.');
        let (name, mut modifiers) = (parts.next().unwrap_or_default(), Modifiers(parts.collect()));
        let refuse = |this: &mut Self, Refusal(reason)| {
            let what = reason.unwrap_or_else(|| format!("the PTX instruction `{opcode}`"));
            this.ir.push(Op::Unsupported(what.into()), &[], &[]);
        };
        let mut lower = |this: &mut Self| {
            let lowered = this.unguarded(name, &mut modifiers, operands);
            lowered
                .and(known(modifiers.0.is_empty().then_some(())))
                .unwrap_or_else(|refusal| refuse(this, refusal));
        };
        match guard.as_ref().map(|guard| self.word(guard)).transpose() {
            Ok(guard) if name == "bra" => {
                self.branch(guard, operands).unwrap_or_else(|refusal| refuse(self, refusal))
            }
            Ok(Some(guard)) => self.only_if(guard, lower),
            Ok(None) => lower(self),
            Err(refusal) => refuse(self, refusal),
        }
    }

    /// Lowers code that only the lanes with a true condition run.
    fn only_if(&mut self, condition: Word, lower: impl FnOnce(&mut Self)) {
        let (then, after) = (self.ir.new_block(), self.ir.new_block());
        self.ir.end_block(Exit::Branch { condition, then, otherwise: after, counted: false }, then);
        lower(self);
        self.ir.end_block(Exit::Jump(after), after);
    }

    fn label(&self, operand: Option<&Operand>) -> Lowered<BlockId> {
        let name = known(operand.and_then(Operand::name))?;
        known(self.scopes.iter().rev().find_map(|scope| scope.labels.get(name).copied()))
    }

    fn branch(&mut self, guard: Option<Word>, operands: &[Operand]) -> Lowered {
        let (then, otherwise) = (self.label(operands.first())?, self.ir.new_block());
        let exit = guard.map_or(Exit::Jump(then), |condition| Exit::Branch {
            condition,
            then,
            otherwise,
            counted: true,
        });
        self.ir.end_block(exit, otherwise);
        Ok(())
    }

    fn indexed_branch(&mut self, operands: &[Operand<'a>]) -> Lowered {
        let [index, table] = operands else { return known(None) };
        let (index, targets) =
            (self.word(index)?, *known(table.name().and_then(|name| self.branch_targets.get(name)))?);
        for (position, target) in targets.iter().enumerate() {
            let (then, otherwise) = (self.label(Some(target))?, self.ir.new_block());
            let condition = self.is_equal(index, (position as u32).into());
            self.ir.end_block(Exit::Branch { condition, then, otherwise, counted: true }, otherwise);
        }
        Err(Refusal(Some("a jump past the end of a branch table".to_owned())))
    }

    fn unguarded(&mut self, name: &str, modifiers: &mut Modifiers, operands: &[Operand<'a>]) -> Lowered {
        match name {
            "brx" => self.indexed_branch(operands),
            "call" | "ret" | "exit" | "trap" | "brkpt" => self.call_or_return(name, modifiers, operands),
            "mov" | "cvta" | "isspacep" => self.copy(name, modifiers, operands),
            "ld" | "ldu" | "st" | "atom" | "red" | "cp" => self.memory(name, modifiers, operands),
            "bar" | "barrier" | "membar" | "fence" | "shfl" | "vote" | "match" | "redux" | "activemask" => {
                self.sync(name, modifiers, operands)
            }
            "cvt" => self.convert(modifiers, operands),
            "tex" | "tld4" | "suld" | "sust" => self.texture(name, modifiers, operands),
            "wmma" => self.wmma(modifiers, operands),
            "prefetch" | "prefetchu" | "nanosleep" | "pmevent" | "discard" | "applypriority" => {
                modifiers.0.clear();
                Ok(())
            }
            _ => self.arithmetic(name, modifiers, operands),
        }
    }
}
