use rustc_apfloat::ieee::Double;
use rustc_apfloat::{Float, Round};

use super::format::{Format, decode, sum_to_odd};
use crate::ir::{Alu, FloatClasses, MathFunction, Opcode, Rounding, Type};

pub fn evaluate(alu: Alu, raw_a: u64, raw_b: u64, raw_c: u64) -> u64 {
    if let Some(ty) = alu.ty.half() {
        let half = |shift: u32| evaluate(Alu { ty, ..alu }, raw_a >> shift, raw_b >> shift, raw_c >> shift);
        return half(0) | half(16) << 16;
    }
    let sign_bit = 1 << (alu.ty.bits() - 1);
    let [a, b, c] = [raw_a, raw_b, raw_c].map(|bits| operand(alu.ty, alu.flush, bits));
    let is_double = alu.ty == Type::F64;
    let value = match alu.opcode {
        Opcode::Compare(comparison) => return comparison.holds(a.partial_cmp(&b)).into(),
        Opcode::Classify(classes) => return (classes.0 & class(alu.ty, a) != 0).into(),
        Opcode::CopySign => return raw_a & sign_bit | raw_b & (sign_bit - 1),
        Opcode::Abs if !alu.flush => return raw_a & (sign_bit - 1),
        Opcode::Neg if !alu.flush => return !raw_a & sign_bit | raw_a & (sign_bit - 1),
        Opcode::Abs => a.abs(),
        Opcode::Neg => -a,
        Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::MulAdd | Opcode::Div | Opcode::Sqrt
            if is_double =>
        {
            double(alu, a, b, c)
        }
        Opcode::Add => narrow_sum(a, b, alu.rounding),
        Opcode::Sub => narrow_sum(a, -b, alu.rounding),
        Opcode::Mul => a * b,
        Opcode::MulAdd => narrow_sum(a * b, c, alu.rounding),
        Opcode::DivFast if b.abs() > f64::from(f32::from_bits((127 + 126) << 23)) => a * 0f64.copysign(b),
        Opcode::Div | Opcode::DivFast => a / b,
        Opcode::Sqrt => a.sqrt(),
        Opcode::Rem => libm::fmod(a, b),
        Opcode::MinNan | Opcode::MaxNan if a.is_nan() || b.is_nan() => f64::NAN,
        Opcode::Min | Opcode::MinNan => minimum(a, b),
        Opcode::Max | Opcode::MaxNan => -minimum(-a, -b),
        Opcode::Round => round(a, alu.rounding),
        Opcode::Function(function) => apply(function, a, b),
        _ => unreachable!("loaders give {alu:?} an integer type"),
    };
    result(alu, if is_double { settle_nan(value, a, b, c) } else { value })
}

pub fn operand(ty: Type, flush: bool, bits: u64) -> f64 {
    let value = decode(ty, bits);
    if flush && class(ty, value) == FloatClasses::SUBNORMAL { 0f64.copysign(value) } else { value }
}

/// Rounds, flushes and saturates as the operation says.
pub fn result(alu: Alu, value: f64) -> u64 {
    let value = match alu.saturate {
        true if value > 0.0 => value.min(1.0),
        true => 0.0,
        false => value,
    };
    let encode = |value: f64| match Format::narrow(alu.ty) {
        None => value.to_bits(),
        Some(format) if alu.ty == Type::Tf32 => format.encode(value, alu.rounding) << 13,
        Some(format) => format.encode(value, alu.rounding),
    };
    // What is flushed is what would be tiny if it were rounded at full precision.
    let is_flushed =
        alu.flush && class(alu.ty, decode(alu.ty, encode(2.0 * value)) / 2.0) == FloatClasses::SUBNORMAL;
    encode(if is_flushed { 0f64.copysign(value) } else { value })
}

/// Processors differ in the NaN that they make. A GPU's doubles pass an operand's on, or else make
/// a negative one.
#[inline(always)]
pub fn settle_nan(value: f64, a: f64, b: f64, c: f64) -> f64 {
    let keep_nan =
        |operand: f64, otherwise: u64| if operand.is_nan() { operand.to_bits() } else { otherwise };
    let nan = keep_nan(a, keep_nan(b, keep_nan(c, 0xfff8 << 48))) | 1 << 51;
    if value.is_nan() { f64::from_bits(nan) } else { value }
}

pub fn round(value: f64, rounding: Rounding) -> f64 {
    match rounding {
        Rounding::NearestEven => value.round_ties_even(),
        Rounding::NearestAway => value.round(),
        Rounding::Zero => value.trunc(),
        Rounding::Down => value.floor(),
        Rounding::Up => value.ceil(),
    }
}

pub fn soft_rounding(rounding: Rounding) -> Round {
    match rounding {
        Rounding::NearestEven => Round::NearestTiesToEven,
        Rounding::NearestAway => Round::NearestTiesToAway,
        Rounding::Zero => Round::TowardZero,
        Rounding::Down => Round::TowardNegative,
        Rounding::Up => Round::TowardPositive,
    }
}

fn class(ty: Type, value: f64) -> u8 {
    match value.abs() {
        0.0 => FloatClasses::ZERO,
        f64::INFINITY => FloatClasses::INFINITE,
        size if size.is_nan() => FloatClasses::NAN,
        size if size < Format::narrow(ty).map_or(f64::MIN_POSITIVE, Format::least_normal) => {
            FloatClasses::SUBNORMAL
        }
        _ => FloatClasses::NORMAL,
    }
}

/// Ignores one NaN, and puts -0 below +0.
fn minimum(a: f64, b: f64) -> f64 {
    if b.is_nan() || a < b || a == b && a.is_sign_negative() { a } else { b }
}

fn narrow_sum(a: f64, b: f64, rounding: Rounding) -> f64 {
    // Rounding down, terms that cancel give -0.
    if rounding == Rounding::Down { -sum_to_odd(-a, -b) } else { sum_to_odd(a, b) }
}

fn double(alu: Alu, a: f64, b: f64, c: f64) -> f64 {
    if alu.opcode == Opcode::Sqrt {
        return double_sqrt(a, alu.rounding);
    }
    let [a, b, c] = [a, b, c].map(|value| Double::from_bits(value.to_bits().into()));
    let rounding = soft_rounding(alu.rounding);
    let value = match alu.opcode {
        Opcode::Add => a.add_r(b, rounding),
        Opcode::Sub => a.sub_r(b, rounding),
        Opcode::Mul => a.mul_r(b, rounding),
        Opcode::MulAdd => a.mul_add_r(b, c, rounding),
        _ => a.div_r(b, rounding),
    };
    f64::from_bits(value.value.to_bits() as u64)
}

fn double_sqrt(value: f64, rounding: Rounding) -> f64 {
    let root = value.sqrt();
    // Small values are scaled up, so that the residue cannot underflow.
    let scale = if value < 1.0 { f64::from_bits((1023 + 200) << 52) } else { 1.0 };
    let excess = libm::fma(root * scale, root * scale, -value * scale * scale);
    match rounding {
        Rounding::Zero | Rounding::Down if excess > 0.0 => root.next_down(),
        Rounding::Up if excess < 0.0 => root.next_up(),
        _ => root,
    }
}

fn apply(function: MathFunction, a: f64, b: f64) -> f64 {
    match function {
        MathFunction::InverseSqrt => 1.0 / a.sqrt(),
        MathFunction::Sin => libm::sin(a),
        MathFunction::Cos => libm::cos(a),
        MathFunction::Tan => libm::tan(a),
        MathFunction::Asin => libm::asin(a),
        MathFunction::Acos => libm::acos(a),
        MathFunction::Atan => libm::atan(a),
        MathFunction::Atan2 => libm::atan2(a, b),
        MathFunction::Sinh => libm::sinh(a),
        MathFunction::Cosh => libm::cosh(a),
        MathFunction::Tanh => libm::tanh(a),
        MathFunction::Asinh => libm::asinh(a),
        MathFunction::Acosh => libm::acosh(a),
        MathFunction::Atanh => libm::atanh(a),
        MathFunction::Exp => libm::exp(a),
        MathFunction::Exp2 => libm::exp2(a),
        MathFunction::Log => libm::log(a),
        MathFunction::Log2 => libm::log2(a),
        MathFunction::Pow => libm::pow(a, b),
    }
}
