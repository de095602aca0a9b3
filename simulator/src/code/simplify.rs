//! Removes the copies and jumps that unoptimised code is full of. Memory accesses, conditional
//! branches and the flow of unset values stay exactly as they were.

use super::layout::reverse_postorder;
use crate::ir::{Alu, Block, Exit, Function, Instruction, Op, Opcode, Reg, Type, Word};

pub fn simplify(function: &mut Function) {
    empty_unreachable_blocks(function);
    name_copied_registers(function);
    join_straight_blocks(function);
    write_results_in_place(function);
    propagate_copies(function);
    function.blocks.iter_mut().for_each(branch_on_unnegated);
    function.blocks.iter_mut().flat_map(|block| &mut block.instructions).for_each(shift_to_divide);
    remove_unused_results(function);
}

fn emptied(block: &mut Block) -> Block {
    std::mem::replace(block, Block { instructions: Vec::new(), exit: Exit::EndThread, exit_place: None })
}

fn empty_unreachable_blocks(function: &mut Function) {
    let mut reached = vec![false; function.blocks.len()];
    reverse_postorder(function).into_iter().for_each(|block| reached[block] = true);
    for (block, _) in function.blocks.iter_mut().zip(reached).filter(|(_, reached)| !reached) {
        emptied(block);
    }
}

/// Debug data often names only the register that an unset one is copied to.
fn name_copied_registers(function: &mut Function) {
    let instructions = function.blocks.iter().flat_map(|block| &block.instructions);
    let moves: Vec<(Reg, Reg)> = instructions
        .filter(|instruction| instruction.op == Op::Move)
        .filter_map(|instruction| Some((instruction.results[0], instruction.operands[0].register()?)))
        .collect();
    for (to, from) in moves.iter().rev().chain(&moves) {
        if let Some(declaration) = function.register_names.get(to).cloned() {
            function.register_names.entry(*from).or_insert(declaration);
        }
    }
}

fn join_straight_blocks(function: &mut Function) {
    let predecessors = function.predecessors();
    for index in reverse_postorder(function) {
        while let Exit::Jump(next) = function.blocks[index].exit {
            let next = next.0 as usize;
            if next == 0 || next == index || predecessors[next].len() != 1 {
                break;
            }
            let Block { instructions, exit, exit_place } = emptied(&mut function.blocks[next]);
            let block = &mut function.blocks[index];
            block.instructions.extend(instructions);
            (block.exit, block.exit_place) = (exit, exit_place);
        }
    }
}

/// How often each register is written, and how often read.
fn count_mentions(function: &Function) -> (Vec<u32>, Vec<u32>) {
    let mut writes = vec![0; function.register_count as usize];
    let mut reads = writes.clone();
    function.parameters.iter().for_each(|register| writes[register.0 as usize] += 1);
    for (results, operands) in function.blocks.iter().flat_map(Block::effects) {
        results.iter().for_each(|register| writes[register.0 as usize] += 1);
        operands
            .iter()
            .filter_map(|word| word.register())
            .for_each(|register| reads[register.0 as usize] += 1);
    }
    (writes, reads)
}

/// Turns `t = op …; x = t` into `x = op …`.
fn write_results_in_place(function: &mut Function) {
    let (writes, reads) = count_mentions(function);
    // Positions count on from block to block, so that earlier blocks' entries need no clearing.
    let mut last_mention = vec![0usize; function.register_count as usize];
    let mut block_start = 1;
    for block in &mut function.blocks {
        let instructions = &mut block.instructions;
        for index in 0..instructions.len() {
            let instruction = &instructions[index];
            if let (Op::Move, &[to], &[Word::Reg(from)]) =
                (&instruction.op, &instruction.results[..], &instruction.operands[..])
            {
                let (made_at, source) = (last_mention[from.0 as usize], from.0 as usize);
                let is_temporary = writes[source] == 1 && reads[source] == 1 && made_at >= block_start;
                let maker = made_at.saturating_sub(block_start);
                if is_temporary
                    && last_mention[to.0 as usize] <= made_at
                    && !instructions[maker].results.contains(&to)
                {
                    let results = &mut instructions[maker].results;
                    results.iter_mut().filter(|result| **result == from).for_each(|result| *result = to);
                    last_mention[to.0 as usize] = made_at;
                    instructions[index].results.clear();
                    continue;
                }
            }
            let instruction = &instructions[index];
            let operands = instruction.operands.iter().filter_map(|word| word.register());
            for register in operands.chain(instruction.results.iter().copied()) {
                last_mention[register.0 as usize] = block_start + index;
            }
        }
        block_start += instructions.len();
        instructions.retain(|instruction| instruction.op != Op::Move || !instruction.results.is_empty());
    }
}

/// Within each block, reads a copy's source in its place while neither has changed.
fn propagate_copies(function: &mut Function) {
    #[derive(Clone, Copy, Default)]
    struct Written {
        at: usize,
        copy_of: Option<Word>,
    }
    let mut written = vec![Written::default(); function.register_count as usize];
    let mut now = 0;
    for block in &mut function.blocks {
        let block_start = now + 1;
        let forward = |written: &[Written], word: &mut Word| {
            let Some(Written { at, copy_of: Some(source) }) =
                word.register().map(|read| written[read.0 as usize])
            else {
                return;
            };
            if at >= block_start && source.register().is_none_or(|source| written[source.0 as usize].at < at)
            {
                *word = source;
            }
        };
        for instruction in &mut block.instructions {
            now += 1;
            instruction.operands.iter_mut().for_each(|word| forward(&written, word));
            let copy_of = (instruction.op == Op::Move).then(|| instruction.operands[0]);
            for result in &instruction.results {
                written[result.0 as usize] = Written { at: now, copy_of };
            }
        }
        block.exit.operands_mut().iter_mut().for_each(|word| forward(&written, word));
    }
}

/// Turns `t = !c; if t` into `if c`, with its ways swapped.
fn branch_on_unnegated(block: &mut Block) {
    let (Some(last), Exit::Branch { condition, then, otherwise, .. }) =
        (block.instructions.last(), &mut block.exit)
    else {
        return;
    };
    let is_negation =
        last.op == Op::Compute(Alu::new(Opcode::Xor, Type::U32)) && last.operands[2] == Word::Const(1);
    if is_negation && Word::Reg(last.results[0]) == *condition && last.operands[0] != *condition {
        *condition = last.operands[0];
        std::mem::swap(then, otherwise);
    }
}

/// For unsigned words and powers of two.
fn shift_to_divide(Instruction { op, operands, .. }: &mut Instruction) {
    let (Op::Compute(Alu { opcode, ty: Type::U32, .. }), Some(Word::Const(divisor))) =
        (op, operands.get_mut(2))
    else {
        return;
    };
    (*opcode, *divisor) = match *opcode {
        Opcode::Div if divisor.is_power_of_two() => (Opcode::Shr, divisor.ilog2()),
        Opcode::Rem if divisor.is_power_of_two() => (Opcode::And, *divisor - 1),
        _ => return,
    };
}

fn remove_unused_results(function: &mut Function) {
    let (_, mut reads) = count_mentions(function);
    for index in reverse_postorder(function).into_iter().rev() {
        let instructions = &mut function.blocks[index].instructions;
        instructions.reverse();
        instructions.retain(|instruction| {
            let is_pure = matches!(
                instruction.op,
                Op::Move
                    | Op::Compute(_)
                    | Op::Special(_)
                    | Op::Argument { .. }
                    | Op::AddressOf(_)
                    | Op::AddressOfLocal(_)
            );
            let is_unused = is_pure && instruction.results.iter().all(|result| reads[result.0 as usize] == 0);
            if is_unused {
                let operands = instruction.operands.iter().filter_map(|word| word.register());
                operands.for_each(|register| reads[register.0 as usize] -= 1);
            }
            !is_unused
        });
        instructions.reverse();
    }
}
