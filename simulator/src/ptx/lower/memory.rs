//! Loads, stores, atomics and asynchronous copies.

use super::calls::ParamVariable;
use super::{Lowered, Lowering, Modifiers, known};
use crate::ir::{Access, Atomic, Comparison, Op, Opcode, Order, Scope, Type, Update, Value, Word};
use crate::memory::address::SHARED_HIGH_WORD;
use crate::ptx::syntax::Operand;

const CACHE_HINTS: [&str; 10] = ["ca", "cg", "cs", "lu", "wb", "wt", "nc", "weak", "noftz", "mmio"];

/// An address and the offset that the access adds to it.
pub struct Address {
    pub base: Value,
    pub offset: i32,
    /// Read with `ld.const`, as an OpenCL `__constant` argument is, though it is an ordinary buffer.
    pub is_constant: bool,
}

impl Modifiers<'_> {
    /// Takes the state space and the cache hints, and tells whether the space is shared memory.
    /// Addresses in all the others are generic already.
    pub(super) fn take_shared(&mut self) -> bool {
        self.ignore(&CACHE_HINTS);
        self.ignore(&["global", "local", "const", "param", "param::entry", "param::func"]);
        self.0.retain(|modifier| !modifier.starts_with("L1::") && !modifier.starts_with("L2::"));
        self.take("shared") || self.take("shared::cta")
    }

    pub(super) fn take_scope(&mut self) -> Scope {
        let scopes =
            [("cta", Scope::Block), ("gpu", Scope::Device), ("gl", Scope::Device), ("sys", Scope::Device)];
        self.take_one_of(&scopes).unwrap_or(Scope::Device)
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn address(&mut self, operand: &Operand<'a>, is_shared: bool) -> Lowered<Address> {
        let Operand::Address(parts) = operand else { return known(None) };
        let (mut base, offset) = match parts[..] {
            [Operand::Name(name, offset)] => (self.named(name)?, offset),
            [Operand::Integer(address)] => (Value::constant(address as u64), 0),
            _ => return known(None),
        };
        // Buffers are at most 2³⁰ bytes, so an offset below that never carries out of a sound address.
        let small = i32::try_from(offset).ok().filter(|offset| offset.unsigned_abs() < 1 << 30);
        if small.is_none() {
            base = self.offset_by(base, offset);
        }
        if is_shared {
            base.hi = SHARED_HIGH_WORD.into();
        }
        Ok(Address { base, offset: small.unwrap_or(0), is_constant: false })
    }

    pub(super) fn memory(
        &mut self,
        name: &str,
        modifiers: &mut Modifiers,
        operands: &[Operand<'a>],
    ) -> Lowered {
        if name == "cp" {
            return self.copy_async(modifiers, operands);
        }
        let is_constant = modifiers.0.contains(&"const");
        let (is_shared, scope) = (modifiers.take_shared(), modifiers.take_scope());
        let releases = modifiers.take("release") || modifiers.take("acq_rel");
        if releases {
            self.ir.push(Op::Fence(scope), &[], &[]);
        }
        let orders = [
            ("volatile", Order::Volatile),
            ("cv", Order::Volatile),
            ("relaxed", Order::Atomic),
            ("acquire", Order::Atomic),
        ];
        let order =
            modifiers.take_one_of(&orders).unwrap_or(if releases { Order::Atomic } else { Order::Plain });
        let ty = modifiers.take_type()?;
        match (name, operands) {
            ("ld" | "ldu", [to, address, ..]) => {
                self.load(to.members(), address, ty, is_shared, is_constant, order)
            }
            ("st", [address, from, ..]) => self.store(address, from.members(), ty, is_shared, order),
            ("atom", [to, address, values @ ..]) => {
                return self.atomic(modifiers, Some(to), address, values, ty, is_shared);
            }
            ("red", [address, values @ ..]) => {
                return self.atomic(modifiers, None, address, values, ty, is_shared);
            }
            _ => known(None),
        }
        .map(|()| modifiers.ignore(&["v2", "v4"]))
    }

    /// The name and offset, if this is the address of a parameter that is not in memory.
    fn in_param(&self, address: &Operand<'a>) -> Option<(&'a str, u32)> {
        let Operand::Address(parts) = address else { return None };
        let &[Operand::Name(name, offset)] = &parts[..] else { return None };
        (!matches!(self.param(name)?, ParamVariable::Spilled(_)))
            .then_some((name, u16::try_from(offset).ok()?.into()))
    }

    fn load(
        &mut self,
        targets: &[Operand<'a>],
        address: &Operand<'a>,
        ty: Type,
        is_shared: bool,
        is_constant: bool,
        order: Order,
    ) -> Lowered {
        let (piece, count) = known(pieces(ty, targets.len()))?;
        let words = match self.in_param(address) {
            _ if let Some(slot) = self.slot(address) => slot.take(count).map(Word::Reg).collect(),
            Some((name, offset)) => {
                let offsets = (offset..).step_by(piece.bytes() as usize).take(count);
                offsets.map(|offset| self.read_param(name, offset, piece)).collect::<Lowered<_>>()?
            }
            None => {
                let address = Address { is_constant, ..self.address(address, is_shared)? };
                self.load_pieces(&address, piece, count, order)
            }
        };
        for (target, words) in targets.iter().zip(words.chunks(count / targets.len())) {
            self.write(target, Value { lo: words[0], hi: words[words.len() - 1] }, ty)?;
        }
        Ok(())
    }

    fn store(
        &mut self,
        address: &Operand<'a>,
        sources: &[Operand<'a>],
        ty: Type,
        is_shared: bool,
        order: Order,
    ) -> Lowered {
        let ((piece, count), mut words) = (known(pieces(ty, sources.len()))?, Vec::new());
        for source in sources {
            let value = self.read(source, ty)?;
            words.extend(&[value.lo, value.hi][..count / sources.len()]);
        }
        if let Some(slot) = self.slot(address) {
            slot.zip(words).for_each(|(register, word)| self.ir.assign(register, word));
            return Ok(());
        }
        if let Some((name, offset)) = self.in_param(address) {
            let mut placed = (offset..).step_by(piece.bytes() as usize).zip(words);
            return placed.try_for_each(|(offset, word)| self.write_param(name, offset, word, piece));
        }
        let address = self.address(address, is_shared)?;
        self.store_pieces(&address, piece, &words, order);
        Ok(())
    }

    pub(super) fn load_pieces(
        &mut self,
        address: &Address,
        piece: Type,
        count: usize,
        order: Order,
    ) -> Vec<Word> {
        self.ir.emit(
            Op::Load(access(address, piece, count, order)),
            count,
            &[address.base.lo, address.base.hi],
        )
    }

    pub(super) fn store_pieces(&mut self, address: &Address, piece: Type, words: &[Word], order: Order) {
        let operands = [&[address.base.lo, address.base.hi], words].concat();
        self.ir.push(Op::Store(access(address, piece, words.len(), order)), &[], &operands);
    }

    fn atomic(
        &mut self,
        modifiers: &mut Modifiers,
        to: Option<&Operand<'a>>,
        address: &Operand<'a>,
        values: &[Operand<'a>],
        ty: Type,
        is_shared: bool,
    ) -> Lowered {
        let combines = [("add", Opcode::Add), ("min", Opcode::Min), ("max", Opcode::Max)];
        let bitwise = [("and", Opcode::And), ("or", Opcode::Or), ("xor", Opcode::Xor)];
        let others = [
            ("exch", Update::Exchange),
            ("cas", Update::CompareExchange),
            ("inc", Update::Increment),
            ("dec", Update::Decrement),
        ];
        let opcode = modifiers
            .take_one_of(&combines)
            .or_else(|| modifiers.take_one_of(&bitwise).filter(|_| !ty.is_float()));
        let update = known(opcode.map(Update::Combine).or_else(|| modifiers.take_one_of(&others)))?;
        known((ty.bits() > 8).then_some(()))?;
        let Address { base, offset, .. } = self.address(address, is_shared)?;
        let b = self.read(known(values.first())?, ty)?;
        let c = if update == Update::CompareExchange {
            self.read(known(values.get(1))?, ty)?
        } else {
            Value::ZERO
        };
        let old = self.ir.emit_wide(
            Op::Atomic(Atomic { update, ty, offset }),
            &[base.lo, base.hi, b.lo, b.hi, c.lo, c.hi],
        );
        to.map_or(Ok(()), |to| self.write(to, old, ty))
    }

    /// The copy is done at once, which is one of the timings that it may have.
    fn copy_async(&mut self, modifiers: &mut Modifiers, operands: &[Operand<'a>]) -> Lowered {
        known(modifiers.take("async").then_some(()))?;
        if ["commit_group", "wait_group", "wait_all"].iter().any(|name| modifiers.take(name)) {
            return Ok(());
        }
        let has_policy = modifiers.0.contains(&"L2::cache_hint");
        let operands = &operands[..operands.len().saturating_sub(has_policy.into())];
        let ([to, from, Operand::Integer(bytes @ (4 | 8 | 16)), rest @ ..], true) =
            (operands, modifiers.take_shared())
        else {
            return known(None);
        };
        let (to, from, bytes) = (self.address(to, true)?, self.address(from, false)?, *bytes as u32);
        let copy_whole = |this: &mut Self| {
            let words = this.load_pieces(&from, Type::U32, bytes as usize / 4, Order::Plain);
            this.store_pieces(&to, Type::U32, &words, Order::Plain);
        };
        let mut available = rest.first().map_or(Ok(bytes.into()), |source_bytes| self.word(source_bytes))?;
        if rest.first().and_then(Operand::name).is_some_and(|name| self.is_predicate(name)) {
            available = self.ir.word(Opcode::Select, Type::U32, [Word::ZERO, bytes.into(), available]);
        }
        let is_whole = self.is_equal(available, bytes.into());
        self.only_if(is_whole, copy_whole);
        let is_partial = self.not(is_whole);
        self.only_if(is_partial, |this| {
            this.store_pieces(&to, Type::U32, &[Word::ZERO; 4][..bytes as usize / 4], Order::Plain);
            for byte in 0..bytes {
                let is_there =
                    this.ir.word(Opcode::Compare(Comparison::GREATER), Type::U32, [available, byte.into()]);
                this.only_if(is_there, |this| {
                    let at = |address: &Address| Address { offset: address.offset + byte as i32, ..*address };
                    let piece = this.load_pieces(&at(&from), Type::U8, 1, Order::Plain);
                    this.store_pieces(&at(&to), Type::U8, &piece, Order::Plain);
                });
            }
        });
        Ok(())
    }
}

/// The type and number of the pieces in which so many values move.
pub fn pieces(ty: Type, values: usize) -> Option<(Type, usize)> {
    let pieces = if ty.bits() == 64 { (Type::U32, 2 * values) } else { (ty, values) };
    matches!(values, 1 | 2 | 4).then_some(pieces)
}

fn access(address: &Address, piece: Type, count: usize, order: Order) -> Access {
    let piece_bytes = piece.bytes() as u8;
    Access {
        piece_bytes,
        signed: piece.is_signed(),
        align: piece_bytes * count as u8,
        offset: address.offset,
        order,
        constant: address.is_constant,
    }
}
