//! What the debugger and the profile ask of the worker, which runs the code again to answer.
//! Both ends come from one build, so these types are free to change.

use serde::{Deserialize, Serialize};

use crate::{Finding, TabCode, TabExercise};

/// The code to inspect. With no exercise it is a shader of the playground.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Specimen {
    pub exercise: Option<TabExercise>,
    pub code: TabCode,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Question {
    /// The answer is a `Scene`.
    Look(Look),
    /// The answer is `Accesses`, for the case of this name.
    Accesses(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    Scene(Box<Scene>),
    Accesses(Vec<WarpAccess>),
    /// The worker does not hold the specimen. Ask again, with it.
    Forgotten,
    /// Why there is nothing to show, in a sentence.
    Refused(String),
}

/// A thread at a moment of a case. Blocks and threads are numbered with x fastest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spot {
    pub launch: u32,
    pub block: u32,
    pub thread: u32,
    /// By the block's own clock, which ticks for each thing that a trace can record.
    pub time: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Look {
    /// A name that no case has means the first.
    pub case: String,
    pub from: Spot,
    pub to: Move,
    /// The buffer to show, if any.
    pub buffer: Option<String>,
    /// For arrays that are too long to show whole, the first cell that is wanted.
    pub pages: Vec<(ArrayId, u32)>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Move {
    /// To the first line of the thread's warp.
    #[default]
    Start,
    Stay,
    /// To the line that the block is on at that time, whichever warp runs it.
    Scrub,
    /// To the next line of the thread's warp.
    Step(Direction),
    /// To the next of these lines.
    Continue(Direction, Vec<u32>),
    /// To where a finding first happens, or to the other party of a fault that takes two.
    Finding {
        finding: Finding,
        to_other: bool,
    },
    /// To the last write of an element: before this moment in shared memory, and in the whole case in a buffer.
    Writer {
        array: ArrayId,
        offset: u32,
    },
    /// The spot is that of a write, which is to be explained.
    Write,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    Forwards,
    Backwards,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArrayId {
    Shared(u32),
    /// By the host's name for it.
    Buffer(String),
}

/// All that the debugger shows of one moment.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scene {
    pub cases: Vec<String>,
    pub case: String,
    pub launch_count: u32,
    pub kernel: String,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub spot: Spot,
    /// The block's last time.
    pub duration: u32,
    /// The first and last time that are recorded, where that is not all.
    pub window: Option<[u32; 2]>,
    /// What the thread is doing, in a sentence.
    pub status: String,
    /// Why a move did not end as usual. Code stands between backticks.
    pub note: Option<String>,
    /// Those of the thread's warp.
    pub lanes: Vec<Standing>,
    /// Each warp's, as told by its lane that is most awake.
    pub warps: Vec<Standing>,
    pub variables: Vec<VariableView>,
    /// What the thread reads and writes on its line.
    pub touches: Vec<Touch>,
    pub shared: Vec<ArrayView>,
    pub buffers: Vec<String>,
    /// As the case leaves it.
    pub buffer: Option<ArrayView>,
    pub provenance: Option<Provenance>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    pub activity: Activity,
    pub line: Option<u32>,
}

/// From the most awake to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Activity {
    Active,
    /// For other lanes of its warp, or for its warp's turn.
    Waiting,
    AtBarrier,
    NotStarted,
    Finished,
}

/// A variable, or one number of an array or struct.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct VariableView {
    pub name: String,
    /// One for each lane: "unset" where it has no value, and empty where the lane has no such variable.
    pub values: Vec<String>,
    /// The warp's last line changed it.
    pub has_changed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Deed {
    Read,
    Write,
    /// An atomic.
    Update,
    /// A shuffle or a vote, which has no element.
    Exchange,
}

/// One thread's access to one element.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Touch {
    pub deed: Deed,
    /// Such as `tile[2][5]`.
    pub element: String,
    /// What it holds afterwards.
    pub value: String,
    pub line: Option<u32>,
    /// For a read, the write that it sees, if a kernel made it.
    pub writer: Option<Spot>,
}

/// A write, and the reads that its value was computed from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    pub write: Touch,
    /// Such as "thread 5 of block 2".
    pub author: String,
    /// The last [`Provenance::LISTED`], in the order in which they happened.
    pub sources: Vec<Touch>,
    pub source_count: u32,
    /// More may lie before the recorded window.
    pub is_partial: bool,
}

impl Provenance {
    pub const LISTED: usize = 64;
}

/// A page of an array's numbers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ArrayView {
    pub id: ArrayId,
    pub name: String,
    pub columns: u32,
    /// In cells, as are the next two.
    pub length: u32,
    pub first: u32,
    pub page_length: u32,
    pub cell_bytes: u32,
    pub unset_count: u32,
    pub cells: Vec<Cell>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell {
    /// Such as `[2][5]`.
    pub path: String,
    /// Absent while it is unset. Empty for padding.
    pub value: Option<String>,
    /// What the thread does to it on its line.
    pub deed: Option<Deed>,
}

/// The costliest request that one line made of one array.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct WarpAccess {
    pub line: u32,
    pub array: String,
    pub is_shared: bool,
    pub deed: Deed,
    /// Such as "warp 0 of block (1, 2)".
    pub warp: String,
    /// How many such requests the line made.
    pub requests: u64,
    /// Of each lane's access.
    pub bytes: u32,
    /// Sectors of global memory, or wavefronts of shared memory.
    pub cost: u32,
    /// The least that as many bytes could cost.
    pub ideal: u32,
    pub lanes: Vec<LaneAccess>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaneAccess {
    pub lane: u32,
    /// In bytes, from the start of the buffer or of the block's shared memory.
    pub offset: u32,
    pub element: String,
}
