//! What a watched build tells the debugger as it runs. Ordinary builds have none of it.

use std::sync::Arc;

use super::{Reg, Scalar, Shape};

/// Each lists its operands. None has results, or any effect on the program.
#[derive(Debug, Clone, PartialEq)]
pub enum Note {
    /// The lanes are about to run code of this instruction's line, where these variables are in scope.
    Line(Arc<[Arc<Named>]>),
    /// `word…`: what a variable now holds.
    Value(Arc<Named>),
    /// `lo hi`: the local memory in which a variable lives.
    Home(Arc<Named>),
    /// How values flow through the instructions up to the next such note. Only the first may touch memory.
    Stretch(Arc<[Flow]>),
}

/// A variable of the student's. Two of the same name are told apart by their addresses.
#[derive(Debug, PartialEq)]
pub struct Named {
    pub name: String,
    pub line: u32,
    /// Its first numbers.
    pub parts: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Part {
    /// Such as `[2].x`.
    pub path: String,
    pub offset: u32,
    pub scalar: Scalar,
}

impl Named {
    pub const MAX_PARTS: usize = 16;
    const MAX_BYTES: u32 = 256;

    pub fn new(name: &str, line: u32, shape: &Shape) -> Self {
        let mut parts = shape.parts(Self::MAX_PARTS);
        parts.retain(|part| part.offset < Self::MAX_BYTES && part.scalar.bytes <= 8);
        Self { name: name.to_owned(), line, parts }
    }

    /// How many of its bytes the parts reach to.
    pub fn bytes(&self) -> u32 {
        self.parts.iter().map(|part| part.offset + part.scalar.bytes).max().unwrap_or(0)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Flow {
    pub kind: FlowKind,
    pub to: Vec<Carrier>,
    /// Without the address, where it touches memory.
    pub from: Vec<Carrier>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FlowKind {
    Plain,
    Memory,
    /// The values come from other lanes.
    Exchange {
        line: Option<u32>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Carrier {
    Register(Reg),
    /// A word on its way into a call or out of one.
    Passed(usize),
}
