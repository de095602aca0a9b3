//! Cuts a watched function into stretches, each noted with how values flow through it. From those that a
//! thread ran, the debugger finds the reads that a written value came from.

use crate::ir::{Carrier, Exit, Flow, FlowKind, Function, Instruction, Note, Op, Place, Reg, Word};

fn carriers(words: &[Word]) -> Vec<Carrier> {
    words.iter().filter_map(|word| word.register()).map(Carrier::Register).collect()
}

fn passing(words: &[Word]) -> impl Iterator<Item = Flow> {
    words.iter().enumerate().map(|(index, &word)| Flow {
        kind: FlowKind::Plain,
        to: vec![Carrier::Passed(index)],
        from: carriers(&[word]),
    })
}

fn receiving(registers: &[Reg]) -> Vec<Flow> {
    let flow = |(index, &register)| Flow {
        kind: FlowKind::Plain,
        to: vec![Carrier::Register(register)],
        from: vec![Carrier::Passed(index)],
    };
    registers.iter().enumerate().map(flow).collect()
}

struct Cutter {
    done: Vec<Instruction>,
    open: Vec<Instruction>,
    flows: Vec<Flow>,
}

impl Cutter {
    /// Lanes that wait at a stretch are shown on the first line that they will stop at.
    fn cut(&mut self, next_place: Option<Place>) {
        let line = self.open.iter().find(|each| matches!(each.op, Op::Note(Note::Line(_))));
        self.done.push(Instruction {
            op: Op::Note(Note::Stretch(std::mem::take(&mut self.flows).into())),
            results: Vec::new(),
            operands: Vec::new(),
            place: line.or(self.open.first()).map_or(next_place, |first| first.place),
            in_library: true,
        });
        self.done.append(&mut self.open);
    }

    fn take(&mut self, instruction: Instruction) {
        let Instruction { op, results, operands, place, .. } = &instruction;
        let flow = |kind, from: &[Word]| Flow {
            kind,
            to: results.iter().copied().map(Carrier::Register).collect(),
            from: carriers(from),
        };
        match op {
            Op::Note(_) => {}
            Op::Load(_) | Op::Store(_) | Op::Atomic(_) => {
                self.cut(*place);
                self.flows.push(flow(FlowKind::Memory, &operands[2..]));
            }
            Op::Call(_) | Op::CallIndirect => {
                self.flows.extend(passing(&operands[if *op == Op::CallIndirect { 2 } else { 0 }..]));
                let returned = receiving(results);
                self.open.push(instruction);
                self.cut(None);
                self.flows = returned;
                return;
            }
            Op::Collective(_) => {
                self.flows.push(flow(FlowKind::Exchange { line: place.map(|place| place.line) }, &[]));
            }
            _ => self.flows.push(flow(FlowKind::Plain, operands)),
        }
        self.open.push(instruction);
    }
}

pub fn note_stretches(function: &mut Function) {
    for (index, block) in function.blocks.iter_mut().enumerate() {
        let flows = if index == 0 { receiving(&function.parameters) } else { Vec::new() };
        let mut cutter = Cutter { done: Vec::new(), open: Vec::new(), flows };
        block.instructions.drain(..).for_each(|instruction| cutter.take(instruction));
        if let Exit::Return(words) = &block.exit {
            cutter.flows.extend(passing(words));
        }
        cutter.cut(block.exit_place);
        block.instructions = cutter.done;
    }
}
