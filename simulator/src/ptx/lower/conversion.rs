//! `cvt`, and the modifiers that it shares with arithmetic.

use super::{Lowered, Lowering, Modifiers, known};
use crate::ir::{Alu, Opcode, Rounding, Type, Value};
use crate::ptx::syntax::Operand;

impl Modifiers<'_> {
    /// Takes rounding, flushing and saturation.
    pub(super) fn take_alu(&mut self, opcode: Opcode, ty: Type) -> Alu {
        use Rounding::*;
        let roundings = [("rn", NearestEven), ("rna", NearestAway), ("rz", Zero), ("rm", Down), ("rp", Up)];
        let rounding = self.take_one_of(&roundings).unwrap_or(NearestEven);
        Alu { opcode, ty, rounding, flush: self.take("ftz"), saturate: self.take("sat") }
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn convert(&mut self, modifiers: &mut Modifiers, operands: &[Operand<'a>]) -> Lowered {
        use Rounding::*;
        let (to_type, from_type) = (modifiers.take_type()?, modifiers.take_type()?);
        let whole = modifiers.take_one_of(&[("rni", NearestEven), ("rzi", Zero), ("rmi", Down), ("rpi", Up)]);
        let alu = modifiers.take_alu(Opcode::Convert(from_type), to_type.half().unwrap_or(to_type));
        let alu = whole.map_or(alu, |rounding| alu.rounded(rounding));
        let is_relu = modifiers.take("relu");
        let ([to, sources @ ..], None) = (operands, from_type.half()) else { return known(None) };

        let mut results = Vec::new();
        for source in sources {
            let value = self.read(source, from_type)?;
            let result = match whole {
                Some(_) if to_type.is_float() && from_type == to_type => {
                    self.ir.compute(Alu { opcode: Opcode::Round, ..alu }, &[value])
                }
                Some(_) if to_type.is_float() => return known(None),
                _ if from_type.is_float() || to_type.is_float() || alu.saturate => {
                    self.ir.compute(alu, &[value])
                }
                _ => self.resize_integer(value, from_type, to_type),
            };
            results.push(if is_relu { self.relu(result, alu.ty)? } else { result });
        }
        let result = match (&results[..], to_type.half()) {
            (&[result], None) => result,
            (&[upper, lower], Some(_)) => self.insert_bits(lower.lo, upper.lo, 16, 16).into(),
            _ => return known(None),
        };
        self.write(to, result, to_type)
    }

    pub(super) fn relu(&mut self, value: Value, ty: Type) -> Lowered<Value> {
        known(ty.is_float().then(|| self.ir.compute(Alu::new(Opcode::MaxNan, ty), &[value, Value::ZERO])))
    }

    /// Most changes of width are moves, or shifts that run as vector code.
    fn resize_integer(&mut self, value: Value, from: Type, to: Type) -> Value {
        let mut word = value.lo;
        if from.bits() < to.bits() {
            word = self.extract_bits(word, 0, from);
        }
        match (from.bits(), to.bits()) {
            (64, 64) => value,
            (_, 64) if from.is_signed() => {
                self.ir.compute(Alu::new(Opcode::Convert(Type::S32), Type::S64), &[word.into()])
            }
            _ => self.extract_bits(word, 0, to).into(),
        }
    }
}
