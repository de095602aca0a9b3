//! A function as the executor runs it: tidied, laid out for reconvergence, and predecoded.

mod layout;
mod registers;
mod simplify;
mod stretches;

use crate::alu::{self, Handler, Slots};
use crate::ir::{Alu, Declaration, Exit, Function, Instruction, Local, Op, Place};
use registers::Allocator;

/// The index of a row among its function's rows.
pub type Slot = u32;

pub struct Code {
    pub steps: Vec<Step>,
    /// One for each step.
    pub origins: Vec<Origin>,
    /// The values of the first rows, which nothing writes.
    pub constants: Vec<u32>,
    pub row_count: u32,
    pub parameters: Vec<Slot>,
    /// Rows that some way through the function reads before it writes them.
    pub maybe_unset: Vec<(Slot, Option<Declaration>)>,
    pub frame_bytes: u32,
    pub locals: Vec<Local>,
}

/// Where a step came from.
#[derive(Debug, Clone, Copy)]
pub struct Origin {
    pub place: Option<Place>,
    pub in_library: bool,
}

/// With a tag of its own, which is quicker to dispatch on than one packed into a field.
#[repr(u8)]
pub enum Step {
    Compute {
        handler: Handler,
        slots: Slots,
        alu: Alu,
    },
    Move {
        to: Slot,
        from: Slot,
    },
    /// Any other operation after which the same lanes go on to the next step.
    Operation(Operation),
    Control(Control),
}

/// A step after which the warp decides afresh which lanes run.
pub enum Control {
    Jump(u32),
    /// The one jump back to a loop's head, at the end of its body.
    Repeat(u32),
    Branch {
        condition: Slot,
        then: u32,
        otherwise: u32,
        counted: bool,
    },
    Return(Box<[Slot]>),
    EndThread,
    Call(Operation),
    /// A barrier or a collective.
    Wait(Operation),
}

pub struct Operation {
    pub op: Op,
    pub results: Box<[Slot]>,
    pub operands: Box<[Slot]>,
}

impl Code {
    pub fn new(mut function: Function) -> Self {
        simplify::simplify(&mut function);
        if function.is_watched {
            stretches::note_stretches(&mut function);
        }
        let order = layout::lay_out(&mut function);
        let mut starts = vec![0; function.blocks.len()];
        let mut next_start = 0;
        for placed in &order {
            starts[placed.block] = next_start;
            next_start += function.blocks[placed.block].instructions.len() as u32 + 1;
        }

        let mut rows = Allocator::new(&function);
        let parameters = function.parameters.iter().map(|&register| rows.kept_slot(register)).collect();
        // Libraries leave variables unset on purpose.
        let is_students =
            function.blocks.iter().flat_map(|block| &block.instructions).any(|one| !one.in_library);
        let maybe_unset = if is_students { rows.unset_at_entry(&function) } else { Vec::new() };
        let (mut steps, mut origins) = (Vec::new(), Vec::new());
        for placed in &order {
            let block = &function.blocks[placed.block];
            for instruction in &block.instructions {
                steps.push(decode(instruction, &mut rows));
                origins.push(Origin { place: instruction.place, in_library: instruction.in_library });
            }
            let start = |block: &crate::ir::BlockId| starts[block.0 as usize];
            steps.push(Step::Control(match &block.exit {
                Exit::Jump(head) if placed.repeats => Control::Repeat(start(head)),
                Exit::Jump(next) => Control::Jump(start(next)),
                Exit::Branch { condition, then, otherwise, counted } => Control::Branch {
                    condition: rows.read(&[], &[*condition]).1[0],
                    then: start(then),
                    otherwise: start(otherwise),
                    counted: *counted,
                },
                Exit::Return(words) => Control::Return(rows.read(&[], words).1),
                Exit::EndThread => Control::EndThread,
            }));
            origins.push(Origin { place: block.exit_place, in_library: block.exit_place.is_none() });
        }
        let (constants, row_count) = rows.finish();
        let Function { frame_bytes, locals, .. } = function;
        Self { steps, origins, constants, row_count, parameters, maybe_unset, frame_bytes, locals }
    }

    /// The call, barrier or collective at a step where lanes wait.
    pub fn pending_operation(&self, step: u32) -> &Operation {
        match &self.steps[step as usize] {
            Step::Control(Control::Call(operation) | Control::Wait(operation)) => operation,
            _ => unreachable!("lanes wait only at calls, barriers and collectives"),
        }
    }
}

fn decode(instruction: &Instruction, rows: &mut Allocator) -> Step {
    let (results, operands) = rows.read(&instruction.results, &instruction.operands);
    match instruction.op.clone() {
        Op::Move => Step::Move { to: results[0], from: operands[0] },
        Op::Compute(alu) => {
            let slots = Slots {
                operands: std::array::from_fn(|index| operands[index]),
                results: [results[0], results[results.len() - 1]],
            };
            Step::Compute { handler: alu::handler(alu), slots, alu }
        }
        op @ (Op::Call(_) | Op::CallIndirect) => {
            Step::Control(Control::Call(Operation { op, results, operands }))
        }
        op @ (Op::Barrier(_) | Op::Collective(_)) => {
            Step::Control(Control::Wait(Operation { op, results, operands }))
        }
        op => Step::Operation(Operation { op, results, operands }),
    }
}
