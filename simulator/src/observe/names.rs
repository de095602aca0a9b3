//! The words in which findings speak of threads and memory: the student's own.

use std::fmt;

use warpschool_api::Language;

use crate::ParamKind;
use crate::exec::{Action, Area, Executor, Extent, Geometry, Machine};
use crate::ir::{Place, Shape};

pub struct Vocabulary {
    pub thread: &'static str,
    pub block: &'static str,
    pub shared_memory: &'static str,
    pub shared_barrier: &'static str,
    pub global_barrier: &'static str,
    pub atomic_add: &'static str,
}

pub fn vocabulary(language: Language) -> &'static Vocabulary {
    match language {
        Language::Cuda => &Vocabulary {
            thread: "thread",
            block: "block",
            shared_memory: "Shared memory",
            shared_barrier: "__syncthreads()",
            global_barrier: "__syncthreads()",
            atomic_add: "atomicAdd",
        },
        Language::OpenCl => &Vocabulary {
            thread: "work-item",
            block: "work-group",
            shared_memory: "Local memory",
            shared_barrier: "barrier(CLK_LOCAL_MEM_FENCE)",
            global_barrier: "barrier(CLK_GLOBAL_MEM_FENCE)",
            atomic_add: "atomic_add",
        },
        Language::Wgsl => &Vocabulary {
            thread: "invocation",
            block: "workgroup",
            shared_memory: "Workgroup memory",
            shared_barrier: "workgroupBarrier()",
            global_barrier: "storageBarrier()",
            atomic_add: "atomicAdd",
        },
    }
}

/// " on line 7", or nothing.
pub fn on_line(place: Option<Place>) -> String {
    place.map_or_else(String::new, |place| format!(" on line {}", place.line))
}

/// A line with its file's name, for a finding's second line. It reads " on line 7 of util.h".
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub file: Option<&'a str>,
    pub number: Option<u32>,
}

impl<'a> Line<'a> {
    pub fn at(place: Option<Place>, files: &'a [String]) -> Self {
        let file = place.and_then(|place| files.get(usize::from(place.file)));
        Self { file: file.map(String::as_str), number: place.map(|place| place.line) }
    }

    /// It keeps its file only if that is another than the finding's own.
    pub fn seen_from(self, own: Line) -> Self {
        Self { file: self.file.filter(|&file| own.file.is_some_and(|own| own != file)), ..self }
    }

    /// A finding can mark only lines of its own file.
    pub fn to_mark(self) -> Option<u32> {
        self.number.filter(|_| self.file.is_none())
    }
}

impl fmt::Display for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.number, self.file) {
            (None, _) => Ok(()),
            (Some(number), None) => write!(f, " on line {number}"),
            (Some(number), Some(file)) => write!(f, " on line {number} of {file}"),
        }
    }
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Shows as many axes as the shape uses.
fn coordinates(id: [u32; 3], size: [u32; 3]) -> String {
    match size {
        [_, 1, 1] => id[0].to_string(),
        [_, _, 1] => format!("({}, {})", id[0], id[1]),
        _ => format!("({}, {}, {})", id[0], id[1], id[2]),
    }
}

/// Leaves the block out where none is given or the grid has only one.
pub fn name_thread(language: Language, geometry: &Geometry, block: Option<u64>, thread: u32) -> String {
    let name = format!(
        "{} {}",
        vocabulary(language).thread,
        coordinates(geometry.thread_id(thread), geometry.block)
    );
    match block.filter(|_| geometry.blocks() > 1) {
        Some(block) => format!("{name} of {}", name_block(language, geometry, block)),
        None => name,
    }
}

fn name_block(language: Language, geometry: &Geometry, block: u64) -> String {
    format!("{} {}", vocabulary(language).block, coordinates(geometry.block_id(block), geometry.grid))
}

impl Action {
    pub fn participle(self) -> &'static str {
        match self {
            Self::Load => "read",
            Self::Store => "written",
            Self::Atomic => "updated",
        }
    }
}

/// A variable or buffer, as far as it is known.
pub struct Subject<'a> {
    name: Option<&'a str>,
    /// What it is called if it has no name.
    kind: &'static str,
    shape: Option<&'a Shape>,
    /// Where its name points, within the extent.
    origin: i64,
    bytes: i64,
}

impl Subject<'_> {
    pub fn is_named(&self) -> bool {
        self.name.is_some()
    }

    pub fn whole(&self) -> String {
        self.name.map_or_else(|| self.kind.to_owned(), |name| format!("`{name}`"))
    }

    /// The source's way to write the `bytes` at a position in the extent, without backticks.
    pub fn expression(&self, position: i64, bytes: u32) -> Option<String> {
        let offset = position - self.origin;
        let path = match self.shape {
            Some(shape) => shape.path(offset, bytes),
            None if offset == 0 && self.bytes == i64::from(bytes) => String::new(),
            None => format!("[{}]", offset.div_euclid(bytes.into())),
        };
        Some(format!("{}{path}", self.name?))
    }

    pub fn part(&self, position: i64, bytes: u32) -> String {
        let nameless =
            || format!("element {} of {}", (position - self.origin).div_euclid(bytes.into()), self.kind);
        self.expression(position, bytes).map_or_else(nameless, |expression| format!("`{expression}`"))
    }

    pub fn is_array(&self) -> bool {
        matches!(self.shape, None | Some(Shape::Array { .. }))
    }

    /// How many elements lie at or after its name's start, and the bytes of each.
    pub fn length(&self, access_bytes: u32) -> (u64, u32) {
        let stride =
            if let Some(Shape::Array { stride, .. }) = self.shape { *stride } else { access_bytes }.max(1);
        (self.bytes.max(0) as u64 / u64::from(stride), stride)
    }

    pub fn is_padding(&self, position: i64) -> bool {
        self.shape.is_some_and(|shape| shape.is_padding(position - self.origin))
    }
}

impl Machine<'_> {
    pub fn words(&self) -> &'static Vocabulary {
        vocabulary(self.build.module.parts().language)
    }

    pub fn name_thread(&self, block: Option<u64>, thread: u32) -> String {
        name_thread(self.build.module.parts().language, &self.geometry, block, thread)
    }

    pub fn name_block(&self, block: u64) -> String {
        name_block(self.build.module.parts().language, &self.geometry, block)
    }

    pub fn name_area(&self, area: Area) -> Option<&str> {
        match area {
            Area::Global(id) => self.memory[id].name.as_deref(),
            Area::Shared(index) => Some(&self.shared.arrays[index].name),
            Area::Local(index) => self.activations.local(index)?.1.name.as_deref(),
        }
    }

    pub fn subject(&self, extent: &Extent, position: i64) -> Subject<'_> {
        let (name, bytes) = (self.name_area(extent.area), i64::from(extent.bytes));
        match extent.area {
            Area::Global(id) => {
                let buffer = &self.memory[id];
                let (origin, shape) = (buffer.name_offset, buffer.shape.as_deref());
                Subject { name, kind: "a buffer", shape, origin, bytes: buffer.size as i64 - origin }
            }
            Area::Shared(index) => Subject {
                name,
                kind: "a shared array",
                shape: self.shared.arrays[index].shape.as_deref(),
                origin: 0,
                bytes,
            },
            Area::Local(index) => {
                let (activation, reached) = self.activations.local(index).expect("the extent is a local's");
                // A pointer to the whole frame is told by the variable that it lands in.
                let offset = i64::from(reached.offset) + position;
                let mut named =
                    activation.code.locals.iter().filter(|local| local.name.is_some() && name.is_none());
                let holder =
                    named.find(|local| (0..local.bytes.into()).contains(&(offset - i64::from(local.offset))));
                let local = holder.unwrap_or(reached);
                Subject {
                    name: local.name.as_deref(),
                    kind: "a local array",
                    shape: local.shape.as_deref(),
                    origin: i64::from(local.offset) - i64::from(reached.offset),
                    bytes: local.bytes.into(),
                }
            }
        }
    }

    /// The kernel's parameters that may be pointers, with their values.
    pub fn pointer_arguments(&self) -> impl DoubleEndedIterator<Item = (&crate::Param, u64)> {
        let may_point =
            |param: &&crate::Param| matches!(param.kind, ParamKind::Pointer | ParamKind::Binding { .. });
        self.kernel.params.iter().filter(may_point).filter_map(|param| {
            Some((param, u64::from_le_bytes(*self.arguments.get(param.offset as usize..)?.first_chunk()?)))
        })
    }

    /// Buffers go by the names of the parameters that point to them; by the first, if several do.
    pub fn name_buffers(&mut self) {
        let arguments: Vec<_> = self
            .pointer_arguments()
            .rev()
            .map(|(param, address)| (param.name.clone(), param.target.clone(), address))
            .collect();
        for (name, shape, address) in arguments {
            let Some(id) = self.memory.buffer_in(crate::memory::address::Window::of(address)) else {
                continue;
            };
            let buffer = &mut self.memory[id];
            if name.is_some() && !buffer.is_variable {
                (buffer.name, buffer.shape, buffer.name_offset) =
                    (name, shape, address.wrapping_sub(buffer.base) as i64);
            }
        }
    }
}

impl Executor<'_, '_> {
    pub fn name_lane(&self, lane: usize) -> String {
        self.machine.name_thread(Some(self.block.number), self.thread(lane))
    }

    /// "`a[5]` is read on line 7 by thread 5", to begin a sentence.
    pub fn describe_access(&self, what: &str, action: Action, lane: usize) -> String {
        format!(
            "{} is {}{} by {}",
            capitalised(what),
            action.participle(),
            on_line(self.place()),
            self.name_lane(lane)
        )
    }
}
