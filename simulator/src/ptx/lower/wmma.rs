//! `wmma`. Fragments are loaded and stored element by element, in the executor's layout.

use super::memory::{Address, pieces};
use super::{Lowered, Lowering, Modifiers, known};
use crate::ir::{Alu, Collective, MatrixProduct, Op, Opcode, Order, Special, Type, Value, Word};
use crate::lanes::ALL_LANES;
use crate::ptx::syntax::{Operand, parse_type};

/// A matrix in memory.
struct Tile {
    start: Address,
    rows: u32,
    columns: u32,
    is_row_major: bool,
    stride: Word,
    ty: Type,
}

fn parse_shape(name: &str) -> Option<[u8; 3]> {
    match name {
        "m16n16k16" => Some([16, 16, 16]),
        "m32n8k16" => Some([32, 8, 16]),
        "m8n32k16" => Some([8, 32, 16]),
        "m16n16k8" => Some([16, 16, 8]),
        "m8n8k4" => Some([8, 8, 4]),
        _ => None,
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn wmma(&mut self, modifiers: &mut Modifiers, operands: &[Operand<'a>]) -> Lowered {
        modifiers.ignore(&["sync", "aligned"]);
        let shape = known(modifiers.take_with(parse_shape))?;
        if modifiers.take("mma") {
            return self.multiply_fragments(shape, modifiers, operands);
        }
        let [m, n, k] = shape.map(u32::from);
        let (rows, columns) =
            known(modifiers.take_one_of(&[("a", (m, k)), ("b", (k, n)), ("c", (m, n)), ("d", (m, n))]))?;
        let is_row_major = known(modifiers.take_one_of(&[("row", true), ("col", false)]))?;
        let is_load = known(modifiers.take_one_of(&[("load", true), ("store", false)]))?;
        let (ty, is_shared) = (modifiers.take_type()?, modifiers.take_shared());
        let [first, second, rest @ ..] = operands else { return known(None) };
        let (fragment, address) = if is_load { (first, second) } else { (second, first) };
        let stride = rest
            .first()
            .map_or(Ok(Word::Const(if is_row_major { columns } else { rows })), |stride| self.word(stride))?;
        let tile = Tile { start: self.address(address, is_shared)?, rows, columns, is_row_major, stride, ty };

        let (per_register, (piece, count)) = ((32 / ty.bits()).max(1), known(pieces(ty, 1))?);
        let per_lane = per_register * fragment.members().len() as u32;
        let register_type = Type::integer(ty.bits().max(32), false);
        // The whole warp moves a fragment, so its accesses are ordered as one.
        self.ir.push(Op::Collective(Collective::Sync), &[], &[ALL_LANES.into()]);
        for (index, register) in (0..).zip(fragment.members()) {
            let mut value = if is_load { Value::ZERO } else { self.read(register, register_type)? };
            for part in 0..per_register {
                let address = self.element_address(&tile, per_lane, index * per_register + part);
                if !is_load {
                    let words = [self.extract_bits(value.lo, part * ty.bits(), piece), value.hi];
                    self.store_pieces(&address, piece, &words[..count], Order::Plain);
                    continue;
                }
                let words = self.load_pieces(&address, piece, count, Order::Plain);
                value = match part {
                    0 => Value { lo: words[0], hi: words[count - 1] },
                    _ => self.insert_bits(value.lo, words[0], part * ty.bits(), ty.bits()).into(),
                };
            }
            if is_load {
                self.write(register, value, register_type)?;
            }
        }
        self.ir.push(Op::Collective(Collective::Sync), &[], &[ALL_LANES.into()]);
        Ok(())
    }

    fn element_address(&mut self, tile: &Tile, per_lane: u32, element: u32) -> Address {
        let lane = self.ir.emit_word(Op::Special(Special::Lane), &[]);
        let slot = self.ir.word(Opcode::MulAdd, Type::U32, [lane, per_lane.into(), element.into()]);
        let index = self.ir.word(Opcode::And, Type::U32, [slot, (tile.rows * tile.columns - 1).into()]);
        let row = self.ir.word(Opcode::Shr, Type::U32, [index, tile.columns.ilog2().into()]);
        let column = self.ir.word(Opcode::And, Type::U32, [index, (tile.columns - 1).into()]);
        let (major, minor) = if tile.is_row_major { (row, column) } else { (column, row) };
        let position = self.ir.word(Opcode::MulAdd, Type::U32, [major, tile.stride, minor]);
        let bytes =
            self.ir.compute(Alu::new(Opcode::MulWide, Type::U32), &[position.into(), tile.ty.bytes().into()]);
        Address {
            base: self.ir.compute(Alu::new(Opcode::Add, Type::U64), &[tile.start.base, bytes]),
            ..tile.start
        }
    }

    fn multiply_fragments(
        &mut self,
        [m, n, k]: [u8; 3],
        modifiers: &mut Modifiers,
        operands: &[Operand<'a>],
    ) -> Lowered {
        modifiers.ignore(&["row", "col", "rn"]);
        let types: Vec<Type> = std::iter::from_fn(|| modifiers.take_with(parse_type)).collect();
        let (d, a, b, c) = match types[..] {
            [d, c] => (d, Type::F16, Type::F16, c),
            [d, a, b, c] => (d, a, b, c),
            _ => return known(None),
        };
        let product = MatrixProduct { m, n, k, a, b, c, d, saturate: modifiers.take("satfinite") };
        let [to, sources @ ..] = operands else { return known(None) };
        let (register_type, words_each) = if d == Type::F64 { (Type::U64, 2) } else { (Type::U32, 1) };
        let mut words = vec![Word::Const(ALL_LANES)];
        for register in sources.iter().flat_map(Operand::members) {
            let value = self.read(register, register_type)?;
            words.extend(&[value.lo, value.hi][..words_each]);
        }
        let counts = product.fragment_words();
        let is_sound = words.len() == 1 + counts[..3].iter().sum::<usize>()
            && !counts.contains(&0)
            && counts[3] == to.members().len() * words_each;
        known(is_sound.then_some(()))?;
        let results = self.ir.emit(Op::Collective(Collective::MatrixProduct(product)), counts[3], &words);
        let mut registers = to.members().iter().zip(results.chunks(words_each));
        registers.try_for_each(|(to, words)| {
            self.write(to, Value { lo: words[0], hi: words[words_each - 1] }, register_type)
        })
    }
}
