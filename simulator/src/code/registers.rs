//! Gives registers their rows. Those that live within one block share a few, which keeps a warp's
//! rows in the processor's cache.

use rustc_hash::FxHashMap;

use super::Slot;
use crate::ir::{Declaration, Function, Reg, Word};

#[derive(Default, Clone)]
struct Usage {
    /// Blocks that read it before they write it.
    read_first_in: Vec<usize>,
    written_in: Vec<usize>,
    mentions_left: u32,
    slot: Option<Slot>,
    is_parameter: bool,
}

impl Usage {
    fn is_temporary(&self) -> bool {
        !self.is_parameter && self.read_first_in.is_empty() && self.written_in.len() == 1
    }
}

pub struct Allocator {
    usage: Vec<Usage>,
    constants: Vec<u32>,
    constant_slots: FxHashMap<u32, Slot>,
    free: Vec<Slot>,
    row_count: u32,
}

impl Allocator {
    pub fn new(function: &Function) -> Self {
        let mut usage = vec![Usage::default(); function.register_count as usize];
        let (mut constants, mut constant_slots) = (Vec::new(), FxHashMap::default());
        function.parameters.iter().for_each(|register| usage[register.0 as usize].is_parameter = true);
        let note =
            |blocks: &mut Vec<usize>, block| blocks.extend((blocks.last() != Some(&block)).then_some(block));
        for (index, block) in function.blocks.iter().enumerate() {
            for (results, operands) in block.effects() {
                for &word in operands {
                    match word {
                        Word::Const(bits) => {
                            constant_slots.entry(bits).or_insert_with(|| {
                                constants.push(bits);
                                constants.len() as Slot - 1
                            });
                        }
                        Word::Reg(register) => {
                            let usage = &mut usage[register.0 as usize];
                            usage.mentions_left += 1;
                            if usage.written_in.last() != Some(&index) {
                                note(&mut usage.read_first_in, index);
                            }
                        }
                    }
                }
                for register in results {
                    let usage = &mut usage[register.0 as usize];
                    usage.mentions_left += 1;
                    note(&mut usage.written_in, index);
                }
            }
        }
        Self { usage, row_count: constants.len() as u32, constants, constant_slots, free: Vec::new() }
    }

    /// The row of a register that keeps it for the whole function.
    pub fn kept_slot(&mut self, register: Reg) -> Slot {
        *self.usage[register.0 as usize].slot.get_or_insert_with(|| {
            self.row_count += 1;
            self.row_count - 1
        })
    }

    /// The rows of the next instruction's results and operands.
    pub fn read(&mut self, results: &[Reg], operands: &[Word]) -> (Box<[Slot]>, Box<[Slot]>) {
        let operand_slots = operands.iter().map(|&word| self.slot(word)).collect();
        let result_slots = results.iter().map(|&register| self.slot(register.into())).collect();
        for register in operands.iter().filter_map(|word| word.register()).chain(results.iter().copied()) {
            let usage = &mut self.usage[register.0 as usize];
            usage.mentions_left -= 1;
            if usage.mentions_left == 0 && usage.is_temporary() {
                self.free.extend(usage.slot);
            }
        }
        (result_slots, operand_slots)
    }

    fn slot(&mut self, word: Word) -> Slot {
        match word {
            Word::Const(bits) => self.constant_slots[&bits],
            Word::Reg(register) => {
                let usage = &mut self.usage[register.0 as usize];
                if usage.slot.is_none() && usage.is_temporary() {
                    usage.slot = self.free.pop();
                }
                self.kept_slot(register)
            }
        }
    }

    /// The registers that are live where the function starts, though no caller sets them.
    pub fn unset_at_entry(&mut self, function: &Function) -> Vec<(Slot, Option<Declaration>)> {
        let predecessors = function.predecessors();
        let mut visited_for = vec![usize::MAX; function.blocks.len()];
        let mut is_live_at_entry = |register: usize, usage: &Usage| {
            usage.written_in.iter().for_each(|&block| visited_for[block] = register);
            let mut live_in = usage.read_first_in.clone();
            while let Some(block) = live_in.pop() {
                if block == 0 {
                    return true;
                }
                let unvisited =
                    |&&earlier: &&usize| std::mem::replace(&mut visited_for[earlier], register) != register;
                live_in.extend(predecessors[block].iter().filter(unvisited));
            }
            false
        };
        let unset: Vec<Reg> = (self.usage.iter().enumerate())
            .filter(|&(register, usage)| !usage.is_parameter && is_live_at_entry(register, usage))
            .map(|(register, _)| Reg(register as u32))
            .collect();
        unset
            .into_iter()
            .map(|register| (self.kept_slot(register), function.register_names.get(&register).cloned()))
            .collect()
    }

    /// The constants, and the number of rows.
    pub fn finish(self) -> (Vec<u32>, u32) {
        (self.constants, self.row_count)
    }
}
