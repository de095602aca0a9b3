//! Floats narrower than `f64`, which are computed in `f64` and then rounded once.

use crate::ir::{Rounding, Type};

#[derive(Clone, Copy)]
pub struct Format {
    fraction_bits: u32,
    exponent_bits: u32,
}

/// The value of a float's bits, exactly.
pub fn decode(ty: Type, bits: u64) -> f64 {
    match ty {
        Type::F64 => f64::from_bits(bits),
        Type::Bf16 => f32::from_bits((bits as u32) << 16).into(),
        Type::F16 => {
            // Moved into an f32's fields, a half is too small by the difference of the biases.
            let magnitude = (bits as u32 & 0x7fff) << 13;
            let is_finite = bits & 0x7c00 != 0x7c00;
            let value = match is_finite {
                true => f32::from_bits(magnitude) * f32::from_bits((127 + 112) << 23),
                false => f32::from_bits(magnitude | 0x7f80_0000),
            };
            f64::from(if bits & 0x8000 != 0 { -value } else { value })
        }
        _ => f32::from_bits(bits as u32).into(),
    }
}

impl Format {
    pub const SINGLE: Self = Self { fraction_bits: 23, exponent_bits: 8 };

    /// None for `f64`. A `Tf32` encodes as 19 bits, which lie at the top of its word.
    pub fn narrow(ty: Type) -> Option<Self> {
        match ty {
            Type::F64 => None,
            Type::F16 => Some(Self { fraction_bits: 10, exponent_bits: 5 }),
            Type::Bf16 => Some(Self { fraction_bits: 7, exponent_bits: 8 }),
            Type::Tf32 => Some(Self { fraction_bits: 10, exponent_bits: 8 }),
            _ => Some(Self::SINGLE),
        }
    }

    fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1))
    }

    pub fn least_normal(self) -> f64 {
        f64::from_bits(((1023 + self.least_exponent()) as u64) << 52)
    }

    pub fn encode(self, value: f64, rounding: Rounding) -> u64 {
        let sign_bit = 1 << (self.fraction_bits + self.exponent_bits);
        let infinity = sign_bit - (1 << self.fraction_bits);
        let sign = if value.is_sign_negative() { sign_bit } else { 0 };
        if value.is_nan() {
            return sign_bit - 1;
        } else if value.is_infinite() {
            return sign | infinity;
        }
        let biased = (value.to_bits() >> 52 & 0x7ff) as i32;
        let significand = value.to_bits() & ((1 << 52) - 1) | u64::from(biased != 0) << 52;
        let exponent = (biased - 1023).max(self.least_exponent());
        let dropped = (52 - self.fraction_bits + (exponent - (biased - 1023)) as u32).min(63);
        let (kept, rest, half) =
            (significand >> dropped, significand & ((1 << dropped) - 1), 1 << (dropped - 1));
        let outwards = match rounding {
            Rounding::Zero => false,
            Rounding::Down => sign != 0,
            Rounding::Up => sign == 0,
            Rounding::NearestEven | Rounding::NearestAway => true,
        };
        let grows = match rounding {
            Rounding::NearestEven => rest > half || rest == half && kept & 1 != 0,
            Rounding::NearestAway => rest >= half,
            _ => outwards && rest != 0,
        };
        // The significand's leading one carries into the exponent field.
        let magnitude =
            (((exponent - self.least_exponent()) as u64) << self.fraction_bits) + kept + u64::from(grows);
        sign | magnitude.min(infinity - u64::from(!outwards))
    }
}

/// `a + b`, made odd where it is inexact, so that rounding it again to a narrow format is as good
/// as rounding once.
#[inline(always)]
pub fn sum_to_odd(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let b_part = sum - a;
    let error = (a - (sum - b_part)) + (b - b_part);
    // Written without branches, for vector code. The error is NaN where the sum is not finite.
    let inexact = u64::from(error.abs() > 0.0);
    let overshot = (error.to_bits() ^ sum.to_bits()) >> 63 & inexact;
    f64::from_bits((sum.to_bits() - overshot) | inexact)
}
