//! Instructions that compute a value from others.

use super::{Lowered, Lowering, Modifiers, known};
use crate::ir::{Alu, Comparison, FloatClasses, MathFunction, Op, Opcode, Type, Value, Word};
use crate::ptx::syntax::Operand;

/// Instructions that are one operation on any number, with their operand counts.
fn on_any_type(name: &str) -> Option<(Opcode, usize)> {
    Some(match name {
        "add" => (Opcode::Add, 2),
        "sub" => (Opcode::Sub, 2),
        "div" => (Opcode::Div, 2),
        "min" => (Opcode::Min, 2),
        "max" => (Opcode::Max, 2),
        "abs" => (Opcode::Abs, 1),
        "neg" => (Opcode::Neg, 1),
        "selp" => (Opcode::Select, 3),
        _ => return None,
    })
}

fn on_floats(name: &str) -> Option<(Opcode, usize)> {
    Some(match name {
        "mul" => (Opcode::Mul, 2),
        "fma" | "mad" => (Opcode::MulAdd, 3),
        "copysign" => (Opcode::CopySign, 2),
        "sqrt" => (Opcode::Sqrt, 1),
        "rcp" => (Opcode::Div, 1),
        "rsqrt" => (Opcode::Function(MathFunction::InverseSqrt), 1),
        "sin" => (Opcode::Function(MathFunction::Sin), 1),
        "cos" => (Opcode::Function(MathFunction::Cos), 1),
        "tanh" => (Opcode::Function(MathFunction::Tanh), 1),
        "lg2" => (Opcode::Function(MathFunction::Log2), 1),
        "ex2" => (Opcode::Function(MathFunction::Exp2), 1),
        _ => return on_any_type(name),
    })
}

fn on_integers(name: &str) -> Option<(Opcode, usize)> {
    Some(match name {
        "rem" => (Opcode::Rem, 2),
        "and" => (Opcode::And, 2),
        "or" => (Opcode::Or, 2),
        "xor" => (Opcode::Xor, 2),
        "shl" => (Opcode::Shl, 2),
        "shr" => (Opcode::Shr, 2),
        "popc" => (Opcode::PopCount, 1),
        "clz" => (Opcode::LeadingZeros, 1),
        "brev" => (Opcode::ReverseBits, 1),
        "bfe" => (Opcode::ExtractBits, 3),
        "prmt" => (Opcode::PermuteBytes, 3),
        "fns" => (Opcode::FindNthBit, 3),
        _ => return on_any_type(name),
    })
}

fn comparison(name: &str) -> Option<Comparison> {
    let ordered = |name| {
        Some(match name {
            "eq" => Comparison::EQUAL,
            "ne" => Comparison::LESS.or(Comparison::GREATER),
            "lt" | "lo" => Comparison::LESS,
            "le" | "ls" => Comparison::LESS_EQUAL,
            "gt" | "hi" => Comparison::GREATER,
            "ge" | "hs" => Comparison::GREATER_EQUAL,
            "num" => Comparison::LESS_EQUAL.or(Comparison::GREATER),
            "nan" => Comparison::UNORDERED,
            _ => return None,
        })
    };
    ordered(name).or_else(|| Some(ordered(name.strip_suffix('u')?)?.or(Comparison::UNORDERED)))
}

/// The bits of 1.0, in each half of a pair.
fn one(ty: Type) -> Value {
    Value::constant(match ty {
        Type::F64 => 1f64.to_bits(),
        Type::F16 => 0x3c00,
        Type::Bf16 => 0x3f80,
        Type::F16x2 => 0x3c00_3c00,
        Type::Bf16x2 => 0x3f80_3f80,
        _ => 1f32.to_bits().into(),
    })
}

impl<'a> Lowering<'a> {
    fn apply(&mut self, opcode: Opcode, ty: Type, arguments: &[Value]) -> Value {
        self.ir.compute(Alu::new(opcode, ty), arguments)
    }

    pub(super) fn arithmetic(
        &mut self,
        name: &str,
        modifiers: &mut Modifiers,
        operands: &[Operand<'a>],
    ) -> Lowered {
        let [to, sources @ ..] = operands else { return known(None) };
        if matches!(name, "set" | "setp") {
            return self.compare(name, modifiers, to, sources);
        }
        let is_predicate = modifiers.0.contains(&"pred");
        let ty = if is_predicate { modifiers.take_type().map(|_| Type::U32) } else { modifiers.take_type() }?;
        if let Some(address) = self.address_in_depot(name, sources) {
            return self.write(to, address, Type::U64);
        }
        let wide = Type::integer(64, ty.is_signed());
        let mut values = Vec::new();
        for source in sources {
            let value = self.read(source, if ty.is_float() { ty } else { wide })?;
            // A wide product's addend alone is wider than the instruction's type.
            let keeps_high_word = ty.bits() == 64 || values.len() == 2 && modifiers.0.contains(&"wide");
            values.push(match value.lo {
                Word::Const(bits) if is_predicate => u32::from(bits != 0).into(),
                _ if keeps_high_word => value,
                word => word.into(),
            });
        }
        let result = match (name, &values[..]) {
            ("not", &[truth]) if is_predicate => self.not(truth.lo).into(),
            ("slct", &[a, b, _]) => {
                let test_type = modifiers.take_type()?;
                let (test, alu) = (
                    self.read(&sources[2], test_type)?,
                    modifiers.take_alu(Opcode::Compare(Comparison::GREATER_EQUAL), test_type),
                );
                let truth = self.ir.compute(alu, &[test, Value::ZERO]);
                self.apply(Opcode::Select, ty, &[a, b, truth])
            }
            _ if ty.is_float() => self.float_arithmetic(name, modifiers, ty, &values)?,
            _ => self.integer_arithmetic(name, modifiers, ty, &values)?,
        };
        // Each operation leaves its result as wide as the register that takes it.
        self.write(to, result, wide)
    }

    /// `add %rd, %SP, 16` is how unoptimised code takes a local variable's address.
    fn address_in_depot(&mut self, name: &str, sources: &[Operand]) -> Option<Value> {
        let ("add", &[Operand::Name("%SP" | "%SPL", 0), Operand::Integer(offset)]) = (name, sources) else {
            return None;
        };
        let holders = self
            .depot
            .iter()
            .filter(|&&(_, start, bytes)| (0..bytes.into()).contains(&(offset.saturating_sub(start.into()))));
        let &(local, start, _) = holders.max_by_key(|&&(_, _, bytes)| bytes)?;
        let address = self.ir.emit_wide(Op::AddressOfLocal(local), &[]);
        Some(self.offset_by(address, offset - i64::from(start)))
    }

    fn float_arithmetic(
        &mut self,
        name: &str,
        modifiers: &mut Modifiers,
        ty: Type,
        values: &[Value],
    ) -> Lowered<Value> {
        if let ("testp", &[value], None) = (name, values, ty.half()) {
            let finite = FloatClasses::ZERO | FloatClasses::SUBNORMAL | FloatClasses::NORMAL;
            let classes = known(modifiers.take_one_of(&[
                ("finite", finite),
                ("infinite", FloatClasses::INFINITE),
                ("number", finite | FloatClasses::INFINITE),
                ("notanumber", FloatClasses::NAN),
                ("normal", FloatClasses::NORMAL | FloatClasses::ZERO),
                ("subnormal", FloatClasses::SUBNORMAL),
            ]))?;
            return Ok(self.apply(Opcode::Classify(FloatClasses(classes)), ty, &[value]));
        }
        let (opcode, _) = known(on_floats(name).filter(|&(_, count)| count == values.len()))?;
        let is_approximate = modifiers.take("approx");
        modifiers.ignore(&["full"]);
        let opcode = match opcode {
            Opcode::Min if modifiers.take("NaN") => Opcode::MinNan,
            Opcode::Max if modifiers.take("NaN") => Opcode::MaxNan,
            Opcode::Div if name == "div" && is_approximate => Opcode::DivFast,
            _ => opcode,
        };
        let arguments = if name == "rcp" { &[one(ty), values[0]] } else { values };
        let result = self.ir.compute(modifiers.take_alu(opcode, ty), arguments);
        if modifiers.take("relu") { self.relu(result, ty) } else { Ok(result) }
    }

    fn integer_arithmetic(
        &mut self,
        name: &str,
        modifiers: &mut Modifiers,
        ty: Type,
        values: &[Value],
    ) -> Lowered<Value> {
        Ok(match (name, values) {
            ("add" | "sub" | "addc" | "subc", &[a, b]) => {
                self.sum(name.starts_with("sub"), name.ends_with('c'), modifiers, ty, a, b)
            }
            ("mul" | "mul24", &[a, b]) => self.product(name, modifiers, ty, a, b)?.0,
            ("mad", &[_, _, _]) if modifiers.0 == ["lo"] && modifiers.take("lo") => {
                self.apply(Opcode::MulAdd, ty, values)
            }
            ("mad" | "mad24" | "madc", &[a, b, c]) => {
                let (product, ty) = self.product(name, modifiers, ty, a, b)?;
                self.sum(false, name == "madc", modifiers, ty, product, c)
            }
            ("not", &[a]) => self.apply(Opcode::Xor, ty, &[a, Value::constant(u64::MAX >> (64 - ty.bits()))]),
            ("cnot", &[a]) => self.apply(Opcode::Compare(Comparison::EQUAL), ty, &[a, Value::ZERO]),
            ("sad", &[a, b, c]) => {
                let ends = [Opcode::Max, Opcode::Min].map(|opcode| self.apply(opcode, ty, &[a, b]));
                let distance = self.apply(Opcode::Sub, ty, &ends);
                self.apply(Opcode::Add, ty, &[distance, c])
            }
            ("bfi", &[a, b, position, length]) => {
                self.apply(Opcode::InsertBits, ty, &[a, b, Value { lo: position.lo, hi: length.lo }])
            }
            ("lop3", &[a, b, c, Value { lo: Word::Const(table), .. }]) => {
                self.apply(Opcode::Logic3(table as u8), ty, &[a, b, c])
            }
            ("bfind", &[a]) => {
                let position = self.apply(Opcode::FindHighestBit, ty, &[a]);
                if !modifiers.take("shiftamt") {
                    return Ok(position);
                }
                let shift = self.apply(Opcode::Sub, Type::U32, &[(ty.bits() - 1).into(), position]);
                let found_none = self.is_equal(position.lo, u32::MAX.into());
                self.apply(Opcode::Select, Type::U32, &[position, shift, found_none.into()])
            }
            ("shf", &[_, _, _]) => {
                let clamp = known(modifiers.take_one_of(&[("clamp", true), ("wrap", false)]))?;
                let opcode = known(modifiers.take_one_of(&[
                    ("l", Opcode::FunnelLeft { clamp }),
                    ("r", Opcode::FunnelRight { clamp }),
                ]))?;
                self.apply(opcode, ty, values)
            }
            ("bmsk", &[position, length]) => {
                let clamps = known(modifiers.take_one_of(&[("clamp", true), ("wrap", false)]))?;
                let (limit, bound) = if clamps { (Opcode::Min, 32) } else { (Opcode::And, 31) };
                let [lo, hi] = [position, length]
                    .map(|value| self.ir.word(limit, Type::U32, [value.lo, Word::Const(bound)]));
                self.apply(Opcode::InsertBits, Type::U32, &[u32::MAX.into(), Value::ZERO, Value { lo, hi }])
            }
            ("dp4a" | "dp2a", &[a, b, c]) => {
                let (a_bits, b_type) = (if name == "dp4a" { 8 } else { 16 }, modifiers.take_type()?);
                let b_start = modifiers.take_one_of(&[("lo", 0), ("hi", 16)]).unwrap_or(0);
                (0..32 / a_bits).fold(c, |sum, index| {
                    let a = self.extract_bits(a.lo, index * a_bits, Type::integer(a_bits, ty.is_signed()));
                    let b =
                        self.extract_bits(b.lo, b_start + index * 8, Type::integer(8, b_type.is_signed()));
                    self.apply(Opcode::MulAdd, Type::U32, &[a.into(), b.into(), sum])
                })
            }
            _ => {
                let (opcode, _) = known(on_integers(name).filter(|&(_, count)| count == values.len()))?;
                self.apply(opcode, ty, values)
            }
        })
    }

    /// The chosen part of a product, and its type.
    fn product(
        &mut self,
        name: &str,
        modifiers: &mut Modifiers,
        ty: Type,
        a: Value,
        b: Value,
    ) -> Lowered<(Value, Type)> {
        let opcode = known(modifiers.take_one_of(&[
            ("lo", Opcode::Mul),
            ("hi", Opcode::MulHigh),
            ("wide", Opcode::MulWide),
        ]))?;
        if name.ends_with("24") {
            let factors =
                [a, b].map(|factor| self.apply(Opcode::ExtractBits, ty, &[factor, Value::ZERO, 24.into()]));
            let whole = self.apply(Opcode::MulWide, ty, &factors);
            let shift = if opcode == Opcode::MulHigh { 16 } else { 0u32 };
            return Ok((self.apply(Opcode::Shr, Type::U64, &[whole, shift.into()]).lo.into(), ty));
        }
        let result_type =
            if opcode == Opcode::MulWide { Type::integer(2 * ty.bits(), ty.is_signed()) } else { ty };
        Ok((self.apply(opcode, ty, &[a, b]), result_type))
    }

    fn sum(
        &mut self,
        subtracts: bool,
        takes_carry: bool,
        modifiers: &mut Modifiers,
        ty: Type,
        a: Value,
        b: Value,
    ) -> Value {
        let alu = Alu {
            saturate: modifiers.take("sat"),
            ..Alu::new(if subtracts { Opcode::Sub } else { Opcode::Add }, ty)
        };
        let (mut total, mut carry) = (a, Word::ZERO);
        let gives_carry = modifiers.take("cc");
        for term in [b].into_iter().chain(takes_carry.then(|| self.carry.into())) {
            let before = total;
            total = self.ir.compute(alu, &[before, term]);
            if gives_carry {
                let compared = if subtracts { [before, term] } else { [total, term] };
                let wrapped =
                    self.apply(Opcode::Compare(Comparison::LESS), Type::integer(ty.bits(), false), &compared);
                carry = self.ir.word(Opcode::Or, Type::U32, [carry, wrapped.lo]);
            }
        }
        if gives_carry {
            self.ir.assign(self.carry, carry);
        }
        total
    }

    fn compare(
        &mut self,
        name: &str,
        modifiers: &mut Modifiers,
        to: &Operand<'a>,
        sources: &[Operand<'a>],
    ) -> Lowered {
        let comparison = known(modifiers.take_with(comparison))?;
        let combine =
            modifiers.take_one_of(&[("and", Opcode::And), ("or", Opcode::Or), ("xor", Opcode::Xor)]);
        let result_type = if name == "set" { Some(modifiers.take_type()?) } else { None };
        let ty = modifiers.take_type()?;
        let alu = modifiers.take_alu(Opcode::Compare(comparison), ty);
        let [a, b, rest @ ..] = sources else { return known(None) };
        let values = [self.read(a, ty)?, self.read(b, ty)?];
        let truth = self.ir.compute(alu, &values).lo;
        // The second result is a pair's upper half, or else the first's opposite.
        let mut truths = match ty.half() {
            Some(_) => [0, 16].map(|position| self.extract_bits(truth, position, Type::U16)),
            None => [truth, self.not(truth)],
        };
        if let Some(opcode) = combine {
            let other = self.word(known(rest.first())?)?;
            truths = truths.map(|truth| self.ir.word(opcode, Type::U32, [truth, other]));
        }
        let Some(result_type) = result_type else {
            let kept = if to.members().len() > 1 {
                truths.map(|truth| self.ir.emit_word(Op::Move, &[truth]))
            } else {
                truths
            };
            return to.members().iter().zip(kept).try_for_each(|(to, truth)| self.write_word(to, truth));
        };
        let if_true = if result_type.is_float() { one(result_type).lo } else { u32::MAX.into() };
        let [lower, upper] =
            truths.map(|truth| self.ir.word(Opcode::Select, Type::U32, [if_true, Word::ZERO, truth]));
        let result = if ty.half().is_some() { self.insert_bits(lower, upper, 16, 16) } else { lower };
        self.write_word(to, result)
    }
}
