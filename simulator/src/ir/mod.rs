//! The one form that PTX and WGSL are lowered to.
//!
//! The rules, and why:
//! - Every register is one 32-bit word per lane. A 64-bit value is two independent words, so packing,
//!   widening and most address conversions are moves that copy propagation removes.
//! - Narrower values sit in the low bits, and operations ignore the rest. A truth value is 0 or 1.
//! - Registers may be assigned many times. Reading one that nothing has written is a student's
//!   unset variable, so a loader must not do so by accident.
//! - Every address is generic: its high word says which memory it points into.
//! - An [`Instruction`] lists its results and operands apart from its [`Op`], so that passes need
//!   not know the operations. Each `Op` states its lists as `operands → results`.
//! - Blocks may come in any order. Reconvergence is worked out from the control-flow graph.

mod alu;
mod builder;
mod note;
mod shape;

use std::sync::Arc;

pub use alu::*;
pub use builder::Builder;
pub use note::{Carrier, Flow, FlowKind, Named, Note, Part};
use rustc_hash::FxHashMap;
pub use shape::{Field, Scalar, ScalarKind, Shape};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reg(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct BlockId(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(pub u32);

/// A module's global, constant or shared variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct LocalId(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Word {
    Reg(Reg),
    Const(u32),
}

impl Word {
    pub const ZERO: Self = Self::Const(0);
}

impl From<Reg> for Word {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

impl From<u32> for Word {
    fn from(bits: u32) -> Self {
        Self::Const(bits)
    }
}

/// A value of up to 64 bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Value {
    pub lo: Word,
    pub hi: Word,
}

impl Value {
    pub const ZERO: Self = Self::constant(0);

    pub const fn constant(bits: u64) -> Self {
        Self { lo: Word::Const(bits as u32), hi: Word::Const((bits >> 32) as u32) }
    }
}

impl<W: Into<Word>> From<W> for Value {
    fn from(word: W) -> Self {
        Self { lo: word.into(), hi: Word::ZERO }
    }
}

/// A line of one of the student's files. Code that has none is blamed on its caller.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    /// Index into the module's files.
    pub file: u16,
    pub line: u32,
}

#[derive(Debug, Clone, Default)]
pub struct Function {
    /// Block 0 is the entry.
    pub blocks: Vec<Block>,
    pub register_count: u32,
    /// Receive a call's operands. A kernel has none and reads [`Op::Argument`] instead.
    pub parameters: Vec<Reg>,
    /// Bytes of memory that each thread has to itself during a call.
    pub frame_bytes: u32,
    pub locals: Vec<Local>,
    /// The source variables that registers hold, to name one that is read unset.
    pub register_names: FxHashMap<Reg, Declaration>,
    /// It belongs to a build for the debugger, which has [`Note`]s.
    pub is_watched: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Declaration {
    pub name: String,
    pub line: u32,
}

/// A stretch of the frame. Pointers made from it may not leave it. Locals may overlap.
#[derive(Debug, Clone)]
pub struct Local {
    pub name: Option<String>,
    pub shape: Option<Arc<Shape>>,
    pub offset: u32,
    pub bytes: u32,
}

#[derive(Debug, Clone)]
pub struct Variable {
    /// The name that host code looks it up by.
    pub symbol: String,
    /// The name in the student's source.
    pub name: String,
    pub shape: Option<Arc<Shape>>,
    pub space: Space,
    pub bytes: u64,
    pub align: u32,
    /// The first bytes of a global or constant variable; the rest are zero.
    pub initial: Vec<u8>,
    /// Addresses that are written into `initial` once they are known.
    pub pointers: Vec<InitialPointer>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Global,
    /// Global, and mapped into the host program too.
    Managed,
    Constant,
    /// Unset at the start of each block.
    Shared,
    /// WGSL's workgroup memory, which starts as zeros.
    ZeroedShared,
    /// Sized by the launch. All such variables of a kernel are one array.
    DynamicShared,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct InitialPointer {
    pub at: usize,
    pub to: VariableId,
    pub offset: i64,
}

#[derive(Debug, Clone)]
pub struct Block {
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
    pub exit_place: Option<Place>,
}

#[derive(Debug, Clone)]
pub enum Exit {
    Jump(BlockId),
    /// `counted` is false where hardware would predicate, or where the loader made the branch up.
    Branch {
        condition: Word,
        then: BlockId,
        otherwise: BlockId,
        counted: bool,
    },
    /// Leaves the function; in a kernel, ends the thread.
    Return(Vec<Word>),
    EndThread,
}

#[derive(Debug, Clone)]
pub struct Instruction {
    pub op: Op,
    pub results: Vec<Reg>,
    pub operands: Vec<Word>,
    pub place: Option<Place>,
    /// The code is a library's. If it has a place, it was inlined there.
    pub in_library: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Op {
    /// `word → word`
    Move,
    /// `a.lo a.hi b.lo b.hi c.lo c.hi → lo [hi]`
    Compute(Alu),
    /// `→ lo [hi]`
    Special(Special),
    /// `→ word`: up to four bytes of the kernel's arguments, which lie as [`crate::Param`]s say.
    Argument { offset: u32, bytes: u8 },
    /// `→ lo hi`: the address of the kernel's arguments.
    AddressOfArguments,
    /// `→ lo hi`
    AddressOf(VariableId),
    /// `→ lo hi`
    AddressOfLocal(LocalId),
    /// `base.lo base.hi index length → lo hi`: the address of an array's element. An index outside
    /// `0..length` gives an address that is reported, and touches nothing, when it is used.
    Element { stride: u32, signed: bool },
    /// `lo hi → bytes` from that address to the end of its buffer.
    BytesFrom,
    /// `lo hi → piece…`
    Load(Access),
    /// `lo hi piece… →`
    Store(Access),
    /// `lo hi b.lo b.hi c.lo c.hi → [old.lo [old.hi]]`
    Atomic(Atomic),
    /// `→`
    Fence(Scope),
    /// `number thread_count truth → [reduction]`. A count of 0 is the whole block.
    Barrier(Barrier),
    /// `mask … → …`: waits for the lanes in the mask.
    Collective(Collective),
    /// `argument… → returned…`
    Call(FunctionId),
    /// `lo hi argument… → returned…`
    CallIndirect,
    /// `argument… → returned…`
    Builtin(Builtin),
    /// `handle.lo handle.hi x y z → …`
    Texture(TextureOp),
    /// Ends the launch as unsupported, naming this, if a thread gets here.
    Unsupported(Arc<str>),
    /// `… →`
    Note(Note),
}

/// Axes count from 0 for x.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Special {
    Thread(u8),
    BlockSize(u8),
    Block(u8),
    GridSize(u8),
    Lane,
    /// The warp's number within its block.
    Warp,
    ActiveMask,
    /// Instructions that the launch has run, so that timing loops end and results repeat.
    Clock,
    DynamicSharedBytes,
    /// The address at which cooperative groups keep their grid-wide barrier.
    GridWorkspace,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Access {
    /// 1, 2 or 4. The pieces lie one after another, and are one request.
    pub piece_bytes: u8,
    /// Whether a loaded piece is sign-extended.
    pub signed: bool,
    /// A power of two that the address must be a multiple of.
    pub align: u8,
    /// Added to the address.
    pub offset: i32,
    pub order: Order,
    /// Served by the constant cache, so no part of the global counters.
    pub constant: bool,
}

impl Access {
    /// A plain access of whole words.
    pub const WORDS: Self =
        Self { piece_bytes: 4, signed: false, align: 4, offset: 0, order: Order::Plain, constant: false };
}

/// How an access takes part in races. A releasing access is a fence and then an atomic one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Plain,
    Volatile,
    Atomic,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Block,
    Device,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Atomic {
    pub update: Update,
    pub ty: Type,
    pub offset: i32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Update {
    /// Memory becomes `old OPCODE b`.
    Combine(Opcode),
    Exchange,
    /// Memory becomes `c` if it holds `b`.
    CompareExchange,
    /// Counts up, and from `b` to 0.
    Increment,
    /// Counts down, and from 0 to `b`.
    Decrement,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Barrier {
    pub kind: BarrierKind,
    /// WGSL has a barrier for each memory; CUDA's orders both.
    pub orders_shared: bool,
    pub orders_global: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BarrierKind {
    Wait,
    /// Counts as arrived, and goes on.
    Arrive,
    /// Waits, and gives how many threads brought a true value.
    Count,
    All,
    Any,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Collective {
    /// `mask →`: orders memory among the lanes.
    Sync,
    /// `mask value b c → value in_range`, with `b` and `c` as in PTX's `shfl`: `c` is 31 for a
    /// whole warp, but 0 for `Up`.
    Shuffle(Shuffle),
    /// `mask truth → word`
    Vote(Vote),
    /// `mask lo hi → lanes` that hold the same value.
    MatchAny,
    /// `mask lo hi → mask_or_zero all_same`
    MatchAll,
    /// `mask value → value`: combines 32-bit values in lane order.
    Fold { alu: Alu, over: FoldOver },
    /// `mask a… b… c… → d…`
    MatrixProduct(MatrixProduct),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Vote {
    All,
    Any,
    Uniform,
    Ballot,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FoldOver {
    AllLanes,
    UpToOwn,
    BelowOwn { identity: u32 },
}

/// `D = A·B + C` on tensor cores, with A of `m` by `k` and B of `k` by `n`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MatrixProduct {
    pub m: u8,
    pub n: u8,
    pub k: u8,
    pub a: Type,
    pub b: Type,
    pub c: Type,
    pub d: Type,
    pub saturate: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextureOp {
    /// `→ r g b a`, or the `gathered` channel of four neighbours. A layer is z.
    Fetch { axes: u8, is_layered: bool, is_indexed: bool, gathered: Option<u8> },
    /// `→ lo hi truth`: the address of so many bytes of a surface, and whether to use it.
    Locate { bytes: u32, boundary: Boundary },
}

/// What an access beyond a surface's edge does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Boundary {
    Trap,
    Clamp,
    Zero,
}

/// What CUDA's device runtime provides. The lists are those of its C declarations.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Builtin {
    Printf,
    AssertFailed,
    Trap,
    Malloc,
    Free,
    /// `kernel grid block shared_bytes → buffer` for a child launch's arguments.
    PrepareLaunch,
    /// `buffer stream → error`
    Launch,
}

impl Word {
    pub fn register(self) -> Option<Reg> {
        match self {
            Self::Reg(register) => Some(register),
            Self::Const(_) => None,
        }
    }
}

impl Exit {
    pub fn successors(&self) -> impl DoubleEndedIterator<Item = usize> + use<> {
        let targets = match *self {
            Self::Jump(next) => [Some(next), None],
            Self::Branch { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Self::Return(_) | Self::EndThread => [None, None],
        };
        targets.into_iter().flatten().map(|block| block.0 as usize)
    }

    pub fn operands(&self) -> &[Word] {
        match self {
            Self::Branch { condition, .. } => std::slice::from_ref(condition),
            Self::Return(words) => words,
            Self::Jump(_) | Self::EndThread => &[],
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Word] {
        match self {
            Self::Branch { condition, .. } => std::slice::from_mut(condition),
            Self::Return(words) => words,
            Self::Jump(_) | Self::EndThread => &mut [],
        }
    }
}

impl Block {
    /// The results and operands of each instruction, and last those of the exit.
    pub fn effects(&self) -> impl Iterator<Item = (&[Reg], &[Word])> {
        let lists =
            self.instructions.iter().map(|instruction| (&instruction.results[..], &instruction.operands[..]));
        lists.chain([(&[][..], self.exit.operands())])
    }
}

impl Function {
    /// For each block, those that lead to it, once for each edge.
    pub fn predecessors(&self) -> Vec<Vec<usize>> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for (index, block) in self.blocks.iter().enumerate() {
            block.exit.successors().for_each(|successor| predecessors[successor].push(index));
        }
        predecessors
    }
}
