use rustc_apfloat::Float;
use rustc_apfloat::ieee::Double;

use super::format::sum_to_odd;
use super::{float, integer};
use crate::ir::{Alu, Type};

pub fn convert(alu: Alu, from: Type, bits: u64) -> u64 {
    // A conversion flushes only its single-precision side.
    let source = || float::operand(from, alu.flush && from == Type::F32, bits);
    let to = Alu { flush: alu.flush && alu.ty == Type::F32, ..alu };
    match (from.is_float(), to.ty.is_float()) {
        (false, false) if to.saturate => integer::clamp(to.ty, integer::number(from, bits)),
        (false, false) => integer::wrap(to.ty, integer::number(from, bits)),
        (false, true) => float::result(to, integer_as_double(to, integer::number(from, bits))),
        (true, false) => to_integer(to, from, source()),
        (true, true) if source().is_nan() => convert_nan(alu, from, bits),
        (true, true) => float::result(to, source()),
    }
}

/// Conversions to and from doubles keep the sign and the top of the payload; the others give the
/// usual NaN.
pub fn convert_nan(alu: Alu, from: Type, bits: u64) -> u64 {
    let bits =
        if alu.flush && from == Type::F32 { 0x7fff_ffff } else { bits & u64::MAX >> (64 - from.bits()) };
    match (from, alu.ty) {
        _ if alu.saturate => 0,
        (Type::F32, Type::Tf32) => bits >> 13 << 13,
        (Type::F64, Type::F64) => bits | 1 << 51,
        (Type::F64, Type::F32) => bits >> 63 << 31 | 0x7fc0_0000 | bits >> 29 & 0x7f_ffff,
        (Type::F64, Type::F16) => bits >> 63 << 15 | 0x7e00 | bits >> 42 & 0x3ff,
        (Type::F32, Type::F64) => bits >> 31 << 63 | 0x7ff8 << 48 | (bits & 0x7f_ffff) << 29,
        (_, Type::F64) => bits >> 15 << 63 | 0x7ff8 << 48,
        _ => float::result(alu, f64::NAN),
    }
}

/// Rounded as `to` says if that is a double, and else fit to be rounded to it.
fn integer_as_double(to: Alu, number: i128) -> f64 {
    if to.ty == Type::F64 {
        let double = Double::from_i128_r(number, float::soft_rounding(to.rounding)).value;
        return f64::from_bits(double.to_bits() as u64);
    }
    sum_to_odd((number >> 32) as i64 as f64 * 4_294_967_296.0, f64::from(number as u32))
}

fn to_integer(to: Alu, from: Type, value: f64) -> u64 {
    match value.is_nan() {
        true if from == Type::F64 || to.ty.bits() == 64 => integer::wrap(to.ty, 1 << (to.ty.bits() - 1)),
        true => 0,
        false => integer::clamp(to.ty, float::round(value, to.rounding) as i128),
    }
}
