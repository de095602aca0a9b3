//! clang's unoptimised code keeps every variable in the local depot. Those whose address it never takes
//! go to registers here, as nvcc's `-G` has them, which is several times faster.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Lowering, Register};
use crate::ir::{Declaration, Reg, Shape};
use crate::ptx::syntax::{Instruction, Operand, Statement, parse_type};

/// Where `%SP` is used.
#[derive(Default)]
struct Uses {
    /// The bytes of each load and store, and whether it moves one whole word or two.
    accesses: Vec<(Range<i64>, bool)>,
    /// The offsets whose addresses are taken.
    escapes: Vec<i64>,
}

pub(super) fn depot_offset(operand: &Operand) -> Option<i64> {
    let Operand::Address(parts) = operand else { return None };
    let &[Operand::Name("%SP", offset)] = &parts[..] else { return None };
    Some(offset)
}

impl Uses {
    /// Nothing, if the depot is used in a way that hides which part.
    fn of(statements: &[Statement]) -> Option<Self> {
        let mut uses = Self::default();
        for statement in statements {
            let Statement::Instruction(Instruction { opcode, operands, .. }) = statement else { continue };
            let is_depot = |operand: &Operand| matches!(operand.name(), Some("%SP" | "%SPL"));
            match (opcode.split('.').next()?, &operands[..]) {
                ("mov" | "cvta", [to, _]) if is_depot(to) => {}
                ("add", [_, base, Operand::Integer(offset)]) if is_depot(base) => uses.escapes.push(*offset),
                ("ld", [values, address]) | ("st", [address, values]) if !is_depot(values) => {
                    if let Some(start) = depot_offset(address) {
                        let (bytes, count) =
                            (parse_type(opcode.rsplit('.').next()?)?.bytes(), values.members().len());
                        let end = start.checked_add(i64::from(bytes) * count as i64)?;
                        uses.accesses.push((start..end, count == 1 && bytes >= 4));
                    }
                }
                _ if operands.iter().any(|operand| is_depot(operand) || depot_offset(operand).is_some()) => {
                    return None;
                }
                _ => {}
            }
        }
        Some(uses)
    }
}

impl Lowering<'_> {
    pub(super) fn choose_slots(&mut self, statements: &[Statement]) {
        let (Some(debug), Some(mut uses)) = (self.debug, Uses::of(statements)) else { return };
        let named: BTreeMap<i64, _> = debug.locals.iter().map(|local| (local.offset.into(), local)).collect();
        let holder = |offset: i64| {
            named
                .range(..=offset)
                .next_back()
                .filter(|(start, local)| offset < *start + i64::from(local.bytes))
        };
        // A temporary has no known size, so it may reach to the next variable.
        let escaped = uses.escapes.iter().map(|&offset| match holder(offset) {
            Some((&start, local)) => start..start + i64::from(local.bytes),
            None => offset..named.range(offset..).next().map_or(i64::MAX, |(&next, _)| next),
        });
        uses.accesses.extend(escaped.map(|range| (range, false)));
        uses.accesses.sort_by_key(|(range, _)| range.start);

        // Accesses that overlap are one group, which becomes a slot if all are plain and start together.
        let mut groups: Vec<(Range<i64>, bool)> = Vec::new();
        for (range, is_plain) in uses.accesses {
            match groups.last_mut() {
                Some((whole, are_plain)) if range.start < whole.end => {
                    *are_plain &= is_plain && range.start == whole.start;
                    whole.end = whole.end.max(range.end);
                }
                _ => groups.push((range, is_plain)),
            }
        }
        for (range, _) in groups.into_iter().filter(|&(_, are_plain)| are_plain) {
            let variable = holder(range.start).map(|(_, local)| local);
            if variable.is_some_and(|local| !matches!(local.shape.as_deref(), Some(Shape::Scalar(_)))) {
                continue;
            }
            let slot = Register {
                lo: self.ir.register(),
                hi: (range.end - range.start == 8).then(|| self.ir.register()),
            };
            if let Some(name) = variable.and_then(|local| local.name.clone()) {
                let declaration =
                    Declaration { name, line: debug.local_lines.get(&range.start).copied().unwrap_or(0) };
                [slot.lo]
                    .into_iter()
                    .chain(slot.hi)
                    .for_each(|word| self.ir.name_register(word, declaration.clone()));
            }
            self.slots.insert(range.start, slot);
        }
    }

    /// The registers that stand for the memory at this address, the low word first.
    pub(super) fn slot(&self, address: &Operand) -> Option<impl Iterator<Item = Reg> + use<>> {
        let slot = self.slots.get(&depot_offset(address)?)?;
        Some([slot.lo].into_iter().chain(slot.hi))
    }
}
