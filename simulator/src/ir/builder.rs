use std::sync::Arc;

use super::*;

/// Writes a [`Function`] one instruction at a time.
pub struct Builder {
    function: Function,
    current: BlockId,
    /// The place of what is written next.
    pub place: Option<Place>,
    pub in_library: bool,
}

impl Default for Builder {
    fn default() -> Self {
        let mut builder =
            Self { function: Function::default(), current: BlockId(0), place: None, in_library: false };
        builder.new_block();
        builder
    }
}

impl Builder {
    pub fn register(&mut self) -> Reg {
        self.function.register_count += 1;
        Reg(self.function.register_count - 1)
    }

    pub fn name_register(&mut self, register: Reg, declaration: Declaration) {
        self.function.register_names.insert(register, declaration);
    }

    /// The register that receives the next word of a call's arguments.
    pub fn parameter(&mut self) -> Reg {
        let register = self.register();
        self.function.parameters.push(register);
        register
    }

    /// Sets aside new, unset memory in the frame.
    pub fn local(&mut self, name: Option<String>, shape: Option<Arc<Shape>>, bytes: u32) -> LocalId {
        let offset = self.function.frame_bytes;
        let padded = bytes.checked_next_multiple_of(16).unwrap_or(u32::MAX);
        self.function.frame_bytes = offset.saturating_add(padded);
        self.add_local(Local { name, shape, offset, bytes })
    }

    /// Names a part of a local, whose offset counts from the start of `whole`.
    pub fn part_of_local(&mut self, whole: LocalId, part: Local) -> LocalId {
        let offset = self.function.locals[whole.0 as usize].offset.saturating_add(part.offset);
        self.add_local(Local { offset, ..part })
    }

    fn add_local(&mut self, local: Local) -> LocalId {
        self.function.locals.push(local);
        LocalId(self.function.locals.len() as u32 - 1)
    }

    /// A block that returns nothing, until it is given another exit.
    pub fn new_block(&mut self) -> BlockId {
        let block = Block { instructions: Vec::new(), exit: Exit::Return(Vec::new()), exit_place: None };
        self.function.blocks.push(block);
        BlockId(self.function.blocks.len() as u32 - 1)
    }

    /// Ends the current block, and goes on writing in `next`.
    pub fn end_block(&mut self, exit: Exit, next: BlockId) {
        let block = &mut self.function.blocks[self.current.0 as usize];
        block.exit = exit;
        block.exit_place = self.place;
        self.current = next;
    }

    /// Ends the current block. What follows is unreachable until the next [`Self::end_block`].
    pub fn leave(&mut self, exit: Exit) {
        let unreachable = self.new_block();
        self.end_block(exit, unreachable);
    }

    pub fn push(&mut self, op: Op, results: &[Reg], operands: &[Word]) {
        let instruction = Instruction {
            op,
            results: results.to_vec(),
            operands: operands.to_vec(),
            place: self.place,
            in_library: self.in_library,
        };
        self.function.blocks[self.current.0 as usize].instructions.push(instruction);
    }

    /// Writes an instruction whose results go to new registers.
    pub fn emit(&mut self, op: Op, result_count: usize, operands: &[Word]) -> Vec<Word> {
        let results: Vec<Reg> = (0..result_count).map(|_| self.register()).collect();
        self.push(op, &results, operands);
        results.into_iter().map(Word::Reg).collect()
    }

    pub fn emit_word(&mut self, op: Op, operands: &[Word]) -> Word {
        self.emit(op, 1, operands)[0]
    }

    pub fn emit_wide(&mut self, op: Op, operands: &[Word]) -> Value {
        let words = self.emit(op, 2, operands);
        Value { lo: words[0], hi: words[1] }
    }

    pub fn assign(&mut self, to: Reg, from: Word) {
        self.push(Op::Move, &[to], &[from]);
    }

    pub fn compute(&mut self, alu: Alu, arguments: &[Value]) -> Value {
        let mut operands = [Word::ZERO; 6];
        for (words, argument) in operands.chunks_mut(2).zip(arguments) {
            words.copy_from_slice(&[argument.lo, argument.hi]);
        }
        if alu.is_wide() {
            self.emit_wide(Op::Compute(alu), &operands)
        } else {
            self.emit_word(Op::Compute(alu), &operands).into()
        }
    }

    /// [`Self::compute`] for the usual case: single words, and no modifiers.
    pub fn word<const N: usize>(&mut self, opcode: Opcode, ty: Type, arguments: [Word; N]) -> Word {
        self.compute(Alu::new(opcode, ty), &arguments.map(Value::from)).lo
    }

    pub fn finish(self) -> Function {
        self.function
    }
}
