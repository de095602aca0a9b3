//! Arithmetic. [`evaluate`] defines each operation on one lane; [`handler`] runs it on a warp, with
//! vector instructions for the common ones. Results are the same bits on every platform.

mod convert;
mod float;
mod format;
mod integer;
mod vector;

pub use format::{Format, decode};
pub use vector::{Handler, Slots, handler};

use crate::ir::{Alu, Opcode};

/// A result narrower than a word is extended to one, as its type's sign says.
pub fn evaluate(alu: Alu, a: u64, b: u64, c: u64) -> u64 {
    match alu.opcode {
        Opcode::Select if c as u32 != 0 => a,
        Opcode::Select => b,
        Opcode::Convert(from) => convert::convert(alu, from, a),
        _ if alu.ty.is_float() => float::evaluate(alu, a, b, c),
        _ => integer::evaluate(alu, a, b, c),
    }
}
