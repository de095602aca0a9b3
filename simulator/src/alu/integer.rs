use crate::ir::{Alu, Opcode, Type};

/// The number that the low bits stand for.
pub fn number(ty: Type, bits: u64) -> i128 {
    let unused = 64 - ty.bits();
    if ty.is_signed() {
        i128::from((bits << unused) as i64 >> unused)
    } else {
        i128::from(bits << unused >> unused)
    }
}

pub fn wrap(ty: Type, value: i128) -> u64 {
    number(ty, value as u64) as u64
}

pub fn clamp(ty: Type, value: i128) -> u64 {
    let (low, high) = match ty.is_signed() {
        true => (-(1 << (ty.bits() - 1)), (1 << (ty.bits() - 1)) - 1),
        false => (0, (1 << ty.bits()) - 1),
    };
    value.clamp(low, high) as u64
}

pub fn evaluate(alu: Alu, raw_a: u64, raw_b: u64, raw_c: u64) -> u64 {
    let ty = alu.ty;
    let width = ty.bits();
    let (a, b, c) = (number(ty, raw_a), number(ty, raw_b), number(ty, raw_c));
    let unsigned = raw_a & u64::MAX >> (64 - width);
    let pair = raw_b << 32 | raw_a & 0xffff_ffff;
    let funnel_count = |clamp| if clamp { (raw_c as u32).min(32) } else { raw_c as u32 % 32 };
    let value = match alu.opcode {
        Opcode::Add => a + b,
        Opcode::Sub => a - b,
        Opcode::Mul => a.wrapping_mul(b),
        Opcode::MulHigh => a.wrapping_mul(b) >> width,
        Opcode::MulWide => return a.wrapping_mul(b) as u64,
        Opcode::MulAdd => a.wrapping_mul(b).wrapping_add(c),
        // PTX leaves division by zero open; hardware gives all ones.
        Opcode::Div => a.checked_div(b).unwrap_or(-1),
        Opcode::Rem => a.checked_rem(b).unwrap_or(-1),
        Opcode::Abs => a.abs(),
        Opcode::Neg => -a,
        Opcode::Min => a.min(b),
        Opcode::Max => a.max(b),
        Opcode::And => a & b,
        Opcode::Or => a | b,
        Opcode::Xor => a ^ b,
        Opcode::Shl => a << (raw_b as u32).min(width),
        Opcode::Shr => a >> (raw_b as u32).min(width),
        Opcode::FunnelLeft { clamp } => (pair << funnel_count(clamp) >> 32).into(),
        Opcode::FunnelRight { clamp } => (pair >> funnel_count(clamp)).into(),
        Opcode::PopCount => return unsigned.count_ones().into(),
        Opcode::LeadingZeros => return (unsigned.leading_zeros() - (64 - width)).into(),
        Opcode::FindHighestBit => {
            return if a < 0 { !a } else { a }.checked_ilog2().unwrap_or(u32::MAX).into();
        }
        Opcode::ReverseBits => (unsigned.reverse_bits() >> (64 - width)).into(),
        Opcode::ExtractBits => extract_bits(ty, a, raw_b as u8, raw_c as u8),
        Opcode::InsertBits => {
            let (position, length) = (u32::from(raw_c as u8).min(width), u32::from((raw_c >> 32) as u8));
            let field = ((1i128 << length.min(width)) - 1) << position;
            b & !field | a << position & field
        }
        Opcode::PermuteBytes => permute_bytes(pair, raw_c as u32).into(),
        Opcode::Logic3(table) => {
            let pick = |value: i128, wanted: u8| if wanted != 0 { value } else { !value };
            let rows = (0..8u8).filter(|row| table >> row & 1 != 0);
            rows.fold(0, |sum, row| sum | pick(a, row & 4) & pick(b, row & 2) & pick(c, row & 1))
        }
        Opcode::FindNthBit => find_nth_bit(raw_a as u32, raw_b as u32, raw_c as i32).into(),
        Opcode::Compare(comparison) => return comparison.holds(Some(a.cmp(&b))).into(),
        _ => unreachable!("loaders give {alu:?} a float type"),
    };
    if alu.saturate { clamp(ty, value) } else { wrap(ty, value) }
}

fn extract_bits(ty: Type, value: i128, position: u8, length: u8) -> i128 {
    let length = u32::from(length).min(64);
    if length == 0 {
        return 0;
    }
    let top = value >> u32::from(position).min(64) << (128 - length);
    if ty.is_signed() { top >> (128 - length) } else { (top as u128 >> (128 - length)) as i128 }
}

fn permute_bytes(bytes: u64, selectors: u32) -> u32 {
    u32::from_le_bytes(std::array::from_fn(|index| {
        let selector = selectors >> (4 * index);
        let byte = (bytes >> (8 * (selector & 7))) as u8;
        if selector & 8 != 0 { (byte as i8 >> 7) as u8 } else { byte }
    }))
}

fn find_nth_bit(mask: u32, base: u32, count: i32) -> u32 {
    let is_set = |bit: &u32| mask >> bit & 1 != 0;
    let skipped = count.unsigned_abs().saturating_sub(1) as usize;
    let found = match count {
        _ if base > 31 => None,
        0 => Some(base).filter(is_set),
        1.. => (base..32).filter(is_set).nth(skipped),
        _ => (0..=base).rev().filter(is_set).nth(skipped),
    };
    found.unwrap_or(u32::MAX)
}
