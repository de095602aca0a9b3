//! Registers, constants and symbols, and the instructions that only move them.

use super::{Lowered, Lowering, Modifiers, Refusal, Register, Scope, known};
use crate::ir::{Alu, Comparison, Op, Opcode, Special, Type, Value, Word};
use crate::memory::address::{self, SHARED_HIGH_WORD};
use crate::ptx::link::{Symbol, plain_name};
use crate::ptx::syntax::{Declaration, Operand};

/// A literal's bits as a value of a type.
pub fn constant(operand: &Operand, ty: Type) -> Option<u64> {
    Some(match (operand, ty) {
        (&Operand::Integer(value), Type::F32) => (value as f32).to_bits().into(),
        (&Operand::Integer(value), Type::F64) => (value as f64).to_bits(),
        (&Operand::Integer(value), _) => value as u64,
        (&Operand::Single(bits), Type::F64) => f64::from(f32::from_bits(bits)).to_bits(),
        (&Operand::Single(bits), _) => bits.into(),
        (&Operand::Double(bits), Type::F32) => (f64::from_bits(bits) as f32).to_bits().into(),
        (&Operand::Double(bits), Type::F64 | Type::U64 | Type::S64) => bits,
        _ => return None,
    })
}

impl<'a> Scope<'a> {
    fn declaration_of(&self, register: &str) -> Option<&'a Declaration<'a>> {
        let family = || self.declared_registers.get(register.trim_end_matches(|c: char| c.is_ascii_digit()));
        self.declared_registers
            .get(register)
            .or_else(|| family().filter(|declared| declared.is_family))
            .copied()
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn is_predicate(&self, register: &str) -> bool {
        self.scopes
            .iter()
            .rev()
            .find_map(|scope| scope.declaration_of(register))
            .is_some_and(|declared| declared.is("pred"))
    }

    pub(super) fn register(&mut self, name: &'a str) -> Option<Register> {
        self.scopes.iter_mut().rev().find_map(|scope| {
            if let Some(&register) = scope.registers.get(name) {
                return Some(register);
            }
            let ty = scope.declaration_of(name)?.ty;
            let register =
                Register { lo: self.ir.register(), hi: (ty.bits() == 64).then(|| self.ir.register()) };
            let held = self.debug.and_then(|debug| debug.registers.get(name));
            if let Some((_, declaration)) = held.filter(|(file, _)| self.source.files.contains_key(file)) {
                [register.lo]
                    .into_iter()
                    .chain(register.hi)
                    .for_each(|word| self.ir.name_register(word, declaration.clone()));
            }
            scope.registers.insert(name, register);
            Some(register)
        })
    }

    pub(super) fn word(&mut self, operand: &Operand<'a>) -> Lowered<Word> {
        Ok(self.read(operand, Type::U32)?.lo)
    }

    pub(super) fn read(&mut self, operand: &Operand<'a>, ty: Type) -> Lowered<Value> {
        let value = match *operand {
            Operand::Name(name, 0) => self.named(name)?,
            Operand::Name(name, offset) => {
                let base = self.named(name)?;
                self.offset_by(base, offset)
            }
            Operand::Not(name) => {
                let truth = self.named(name)?.lo;
                self.not(truth).into()
            }
            _ => Value::constant(known(constant(operand, ty))?),
        };
        Ok(if ty.bits() == 64 { value } else { value.lo.into() })
    }

    /// A value narrower than its register is extended as its type says.
    pub(super) fn write(&mut self, operand: &Operand<'a>, value: Value, ty: Type) -> Lowered {
        let name = known(operand.name())?;
        if name == "_" {
            return Ok(());
        }
        let Register { lo, hi } = known(self.register(name))?;
        let high_word = match ty {
            _ if ty.bits() == 64 => value.hi,
            _ if ty.is_signed() && hi.is_some() => {
                self.ir.word(Opcode::Shr, Type::S32, [value.lo, 31.into()])
            }
            _ => Word::ZERO,
        };
        self.ir.assign(lo, value.lo);
        hi.into_iter().for_each(|hi| self.ir.assign(hi, high_word));
        Ok(())
    }

    pub(super) fn write_word(&mut self, operand: &Operand<'a>, word: Word) -> Lowered {
        self.write(operand, word.into(), Type::U32)
    }

    pub(super) fn offset_by(&mut self, base: Value, offset: i64) -> Value {
        if offset == 0 {
            base
        } else {
            self.ir.compute(Alu::new(Opcode::Add, Type::U64), &[base, Value::constant(offset as u64)])
        }
    }

    pub(super) fn not(&mut self, truth: Word) -> Word {
        self.ir.word(Opcode::Xor, Type::U32, [truth, 1.into()])
    }

    pub(super) fn is_equal(&mut self, a: Word, b: Word) -> Word {
        self.ir.word(Opcode::Compare(Comparison::EQUAL), Type::U32, [a, b])
    }

    pub(super) fn named(&mut self, name: &'a str) -> Lowered<Value> {
        if let Some(Register { lo, hi }) = self.register(name) {
            return Ok(Value { lo: lo.into(), hi: hi.map_or(Word::ZERO, Word::Reg) });
        }
        if let Some(&local) = self.scopes.iter().rev().find_map(|scope| scope.locals.get(name)) {
            return Ok(self.ir.emit_wide(Op::AddressOfLocal(local), &[]));
        }
        if let Some(address) = self.address_of_param(name) {
            return Ok(address);
        }
        match self.linked.resolve(self.id, name) {
            Some(Symbol::Function(_)) => Ok(Value::constant(address::function(name))),
            Some(Symbol::Variable(variable)) => {
                let address = self.ir.emit_wide(Op::AddressOf(variable), &[]);
                Ok(if self.linked.is_shared(variable) { address.lo.into() } else { address })
            }
            None => self
                .special(name)
                .ok_or_else(|| Refusal(Some(format!("`{}`, which nothing defines", plain_name(name))))),
        }
    }

    fn special(&mut self, name: &str) -> Option<Value> {
        let (name, axis) = name
            .split_once('.')
            .map_or((name, None), |(name, axis)| (name, ["x", "y", "z"].iter().position(|&a| a == axis)));
        let special = match (name, axis.map(|axis| axis as u8)) {
            ("%tid", Some(axis)) => Special::Thread(axis),
            ("%ntid", Some(axis)) => Special::BlockSize(axis),
            ("%ctaid", Some(axis)) => Special::Block(axis),
            ("%nctaid", Some(axis)) => Special::GridSize(axis),
            ("%laneid", None) => Special::Lane,
            ("%warpid", None) => Special::Warp,
            ("%dynamic_smem_size", None) => Special::DynamicSharedBytes,
            ("%clock" | "%clock64" | "%globaltimer" | "%globaltimer_lo", None) => {
                return Some(self.ir.emit_wide(Op::Special(Special::Clock), &[]));
            }
            ("%envreg1", None) => {
                return Some(self.ir.emit_wide(Op::Special(Special::GridWorkspace), &[]).hi.into());
            }
            ("%envreg2", None) => {
                return Some(self.ir.emit_wide(Op::Special(Special::GridWorkspace), &[]).lo.into());
            }
            ("WARP_SZ", None) => return Some(32.into()),
            ("%nwarpid", None) => return Some(64.into()),
            ("%nsmid", None) => return Some(1.into()),
            ("%smid", None) => return Some(Value::ZERO),
            _ => {
                // Each mask is lane 0's, shifted to the lane and perhaps inverted.
                let masks = [("eq", 1, 0), ("ge", !0, 0), ("gt", !1, 0), ("lt", !0, !0), ("le", !1, !0u32)];
                let (_, first, inverted) =
                    masks.into_iter().find(|mask| name.strip_prefix("%lanemask_") == Some(mask.0))?;
                let lane = self.ir.emit_word(Op::Special(Special::Lane), &[]);
                let shifted = self.ir.word(Opcode::Shl, Type::U32, [Word::Const(first), lane]);
                return Some(self.ir.word(Opcode::Xor, Type::U32, [shifted, inverted.into()]).into());
            }
        };
        Some(self.ir.emit_word(Op::Special(special), &[]).into())
    }

    pub(super) fn copy(
        &mut self,
        name: &str,
        modifiers: &mut Modifiers,
        operands: &[Operand<'a>],
    ) -> Lowered {
        let [to, from] = operands else { return known(None) };
        let space = modifiers.take_with(|space| {
            ["global", "shared", "shared::cta", "local", "const", "param"].contains(&space).then_some(space)
        });
        let is_shared = space.is_some_and(|space| space.starts_with("shared"));
        if name == "isspacep" {
            let high_word = self.read(from, Type::U64)?.hi;
            let tag = self.ir.word(Opcode::Shr, Type::U32, [high_word, 28.into()]);
            let is_in_shared = self.is_equal(high_word, SHARED_HIGH_WORD.into());
            let is_in_local = self.is_equal(tag, ((address::local(0, 0) >> 60) as u32).into());
            let is_in_either = self.ir.word(Opcode::Or, Type::U32, [is_in_shared, is_in_local]);
            let truth = match known(space)? {
                _ if is_shared => is_in_shared,
                "local" => is_in_local,
                "global" => self.not(is_in_either),
                _ => return known(None),
            };
            return self.write_word(to, truth);
        }
        let (is_predicate, is_to_space) = (modifiers.0.contains(&"pred"), modifiers.take("to"));
        let ty = modifiers.take_type()?;
        let value = match (to, from) {
            (Operand::Group(parts), _) => return self.unpack(parts, from, ty),
            (_, Operand::Group(parts)) => self.pack(parts, ty)?,
            (_, &Operand::Integer(truth)) if is_predicate => u32::from(truth != 0).into(),
            _ => self.read(from, ty)?,
        };
        let hi = if is_to_space { Word::ZERO } else { SHARED_HIGH_WORD.into() };
        self.write(to, if is_shared { Value { hi, ..value } } else { value }, ty)
    }

    /// Joins equal parts, the first lowest.
    pub(super) fn pack(&mut self, parts: &[Operand<'a>], ty: Type) -> Lowered<Value> {
        let (bits, mut words) = (known(part_bits(parts, ty))?, [Word::ZERO; 2]);
        for (position, part) in (0..).step_by(bits as usize).zip(parts) {
            let (word, part) = (&mut words[position as usize / 32], self.word(part)?);
            *word =
                if position % 32 == 0 { part } else { self.insert_bits(*word, part, position % 32, bits) };
        }
        Ok(Value { lo: words[0], hi: words[1] })
    }

    fn unpack(&mut self, parts: &[Operand<'a>], whole: &Operand<'a>, ty: Type) -> Lowered {
        let (bits, whole) = (known(part_bits(parts, ty))?, self.read(whole, ty)?);
        let words = [whole.lo, whole.hi].map(|word| self.ir.emit_word(Op::Move, &[word]));
        for (position, part) in (0..).step_by(bits as usize).zip(parts) {
            let piece =
                self.extract_bits(words[position as usize / 32], position % 32, Type::integer(bits, false));
            self.write_word(part, piece)?;
        }
        Ok(())
    }

    pub(super) fn insert_bits(&mut self, word: Word, field: Word, position: u32, bits: u32) -> Word {
        let place = Value { lo: position.into(), hi: bits.into() };
        self.ir.compute(Alu::new(Opcode::InsertBits, Type::U32), &[field.into(), word.into(), place]).lo
    }

    /// The value of a type of at most 32 bits that lies at a position in a word, extended to a word.
    pub(super) fn extract_bits(&mut self, word: Word, position: u32, ty: Type) -> Word {
        let unused = 32 - ty.bits().min(32);
        if unused == 0 {
            return word;
        }
        let top = self.ir.word(Opcode::Shl, Type::U32, [word, unused.saturating_sub(position).into()]);
        self.ir.word(Opcode::Shr, Type::integer(32, ty.is_signed()), [top, unused.into()])
    }
}

fn part_bits(parts: &[Operand], whole: Type) -> Option<u32> {
    Some(whole.bits() / parts.len().max(1) as u32).filter(|&bits| matches!(parts.len(), 2 | 4) && bits >= 8)
}
