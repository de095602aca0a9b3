//! An operation over all lanes of a warp. The common ones are written again here on machine types,
//! in loops that the compiler turns into AVX2 or SIMD128; a test holds them to [`evaluate`].

use super::convert::convert_nan;
use super::evaluate;
use super::float::settle_nan;
use super::format::sum_to_odd;
use crate::ir::{Alu, Comparison, Opcode, Rounding, Type};
use crate::lanes::{Active, Row, WARP_SIZE, has_wide_vectors, lanes_in};

/// Where an operation's words lie among a function's rows.
#[derive(Debug, Clone, Copy)]
pub struct Slots {
    pub operands: [u32; 6],
    pub results: [u32; 2],
}

pub type Handler = Box<dyn Fn(&mut [Row], &Slots, &Active) + Send + Sync>;

pub fn handler(alu: Alu) -> Handler {
    fast_handler(alu).unwrap_or_else(|| lane_by_lane(alu))
}

fn lane_by_lane(alu: Alu) -> Handler {
    let is_wide = alu.is_wide();
    Box::new(move |rows, slots, active| {
        for lane in lanes_in(active.mask) {
            let word = |index: usize| rows[slots.operands[index] as usize][lane];
            let value = |index: usize| u64::join(word(index), word(index + 1));
            let (lo, hi) = evaluate(alu, value(0), value(2), value(4)).split();
            rows[slots.results[0] as usize][lane] = lo;
            if is_wide {
                rows[slots.results[1] as usize][lane] = hi;
            }
        }
    })
}

/// A machine type that a lane's words can be seen as. `()` stands for an operand that is not used.
trait Lane: Copy + 'static {
    const WORDS: usize;
    fn join(lo: u32, hi: u32) -> Self;
    fn split(self) -> (u32, u32);
}

macro_rules! lane {
    ($ty:ty, $words:literal, $join:expr, $split:expr) => {
        impl Lane for $ty {
            const WORDS: usize = $words;

            #[inline(always)]
            fn join(lo: u32, hi: u32) -> Self {
                $join(lo, hi)
            }

            #[inline(always)]
            fn split(self) -> (u32, u32) {
                $split(self)
            }
        }
    };
}

/// A 64-bit value left as its two words, for operations that are cheaper so.
type Pair = (u32, u32);

lane!((), 0, |_, _| (), |()| (0, 0));
lane!(bool, 1, |lo, _| lo != 0, |truth| (u32::from(truth), 0));
lane!(u32, 1, |lo, _| lo, |word| (word, 0));
lane!(i32, 1, |lo, _| lo as i32, |word| (word as u32, 0));
lane!(f32, 1, |lo, _| f32::from_bits(lo), |x: f32| (if x.is_nan() { 0x7fff_ffff } else { x.to_bits() }, 0));
lane!(Pair, 2, |lo, hi| (lo, hi), |pair| pair);
lane!(u64, 2, |lo, hi| u64::from(hi) << 32 | u64::from(lo), |x| (x as u32, (x >> 32) as u32));
lane!(i64, 2, |lo, hi| u64::join(lo, hi) as i64, |x| (x as u64).split());
lane!(f64, 2, |lo, hi| f64::from_bits(u64::join(lo, hi)), |x: f64| x.to_bits().split());

#[inline(always)]
fn run<A: Lane, B: Lane, C: Lane, R: Lane>(
    f: impl Fn(A, B, C) -> R,
    rows: &mut [Row],
    slots: &Slots,
    active: &Active,
) {
    const UNUSED: &Row = &[0; WARP_SIZE];
    let row = |words: usize, index: usize| {
        if index % 2 < words { &rows[slots.operands[index] as usize] } else { UNUSED }
    };
    let (a, b, c) = (
        (row(A::WORDS, 0), row(A::WORDS, 1)),
        (row(B::WORDS, 2), row(B::WORDS, 3)),
        (row(C::WORDS, 4), row(C::WORDS, 5)),
    );
    let (mut lo, mut hi) = ([0; WARP_SIZE], [0; WARP_SIZE]);
    for lane in 0..WARP_SIZE {
        let operands =
            (A::join(a.0[lane], a.1[lane]), B::join(b.0[lane], b.1[lane]), C::join(c.0[lane], c.1[lane]));
        (lo[lane], hi[lane]) = f(operands.0, operands.1, operands.2).split();
    }
    active.blend(&mut rows[slots.results[0] as usize], &lo);
    if R::WORDS == 2 {
        active.blend(&mut rows[slots.results[1] as usize], &hi);
    }
}

fn ternary<A: Lane, B: Lane, C: Lane, R: Lane>(
    f: impl Fn(A, B, C) -> R + Copy + Send + Sync + 'static,
) -> Handler {
    #[cfg(target_arch = "x86_64")]
    {
        // A closure inherits the features of the function that makes it.
        #[target_feature(enable = "avx2,fma")]
        fn wide<A: Lane, B: Lane, C: Lane, R: Lane>(
            f: impl Fn(A, B, C) -> R + Copy + Send + Sync + 'static,
        ) -> Handler {
            Box::new(move |rows, slots, active| run(f, rows, slots, active))
        }
        if has_wide_vectors() {
            // SAFETY: the processor has both features.
            return unsafe { wide(f) };
        }
    }
    Box::new(move |rows, slots, active| run(f, rows, slots, active))
}

fn binary<A: Lane, B: Lane, R: Lane>(f: impl Fn(A, B) -> R + Copy + Send + Sync + 'static) -> Handler {
    ternary(move |a, b, ()| f(a, b))
}

fn unary<A: Lane, R: Lane>(f: impl Fn(A) -> R + Copy + Send + Sync + 'static) -> Handler {
    ternary(move |a, (), ()| f(a))
}

fn compare<T: Lane + PartialOrd>(comparison: Comparison) -> Handler {
    let [less, equal, greater, unordered] = [1, 2, 4, 8].map(|outcome| comparison.0 & outcome != 0);
    binary(move |a: T, b: T| {
        let (is_less, is_equal, is_greater) = (a < b, a == b, a > b);
        is_less & less
            | is_equal & equal
            | is_greater & greater
            | !(is_less | is_equal | is_greater) & unordered
    })
}

/// Most branches hang on one of these, so each gets a loop of its own.
fn compare_words<T: Lane + Ord>(comparison: Comparison) -> Handler {
    match Comparison(comparison.0 & !Comparison::UNORDERED.0) {
        Comparison::EQUAL => binary(|a: u32, b: u32| a == b),
        Comparison::LESS => binary(|a: T, b: T| a < b),
        Comparison::LESS_EQUAL => binary(|a: T, b: T| a <= b),
        Comparison::GREATER => binary(|a: T, b: T| a > b),
        Comparison::GREATER_EQUAL => binary(|a: T, b: T| a >= b),
        other if other.or(Comparison::UNORDERED) == Comparison::NOT_EQUAL => binary(|a: u32, b: u32| a != b),
        other => compare::<T>(other),
    }
}

fn fast_handler(alu: Alu) -> Option<Handler> {
    use Opcode::*;
    use Type::*;
    if alu.flush || alu.saturate {
        return None;
    }
    Some(match (alu.opcode, alu.ty) {
        (Select, U64 | S64 | F64) => ternary(|a: Pair, b: Pair, c: bool| if c { a } else { b }),
        (Select, _) => ternary(|a: u32, b: u32, c: bool| if c { a } else { b }),
        (Compare(comparison), U32) => compare_words::<u32>(comparison),
        (Compare(comparison), S32) => compare_words::<i32>(comparison),
        (Compare(comparison), U64) => compare::<u64>(comparison),
        (Compare(comparison), S64) => compare::<i64>(comparison),
        (Compare(comparison), F32) => compare::<f32>(comparison),
        (Compare(comparison), F64) => compare::<f64>(comparison),
        (Convert(from), to) => conversion(from, to, alu.rounding)?,
        (opcode, U32 | S32) => word_operation(opcode, alu.ty == S32)?,
        (opcode, U64 | S64) => wide_operation(opcode, alu.ty == S64)?,
        _ if alu.rounding != Rounding::NearestEven => return None,
        (opcode, F32) => single_operation(opcode)?,
        (opcode, F64) => double_operation(opcode)?,
        _ => return None,
    })
}

/// Vector units divide only floats. In doubles, the quotient of two words has the right whole part.
#[inline(always)]
fn quotient(a: u32, b: u32) -> u32 {
    const UNITS_IN_LAST_PLACE: f64 = (1u64 << 52) as f64;
    ((f64::from(a) / f64::from(b)).floor() + UNITS_IN_LAST_PLACE).to_bits() as u32
}

#[inline(always)]
fn signed_quotient(a: i32, b: i32) -> u32 {
    let size = quotient(a.unsigned_abs(), b.unsigned_abs());
    if a ^ b < 0 { size.wrapping_neg() } else { size }
}

#[inline(always)]
fn remainder(a: u32, b: u32, quotient: u32) -> u32 {
    a.wrapping_sub(quotient.wrapping_mul(b))
}

#[inline(always)]
fn or_all_ones(divisor: u32, result: u32) -> u32 {
    if divisor == 0 { u32::MAX } else { result }
}

fn word_operation(opcode: Opcode, signed: bool) -> Option<Handler> {
    use Opcode::*;
    Some(match opcode {
        Add => binary(u32::wrapping_add),
        Sub => binary(u32::wrapping_sub),
        Mul => binary(u32::wrapping_mul),
        MulAdd => ternary(|a: u32, b: u32, c: u32| a.wrapping_mul(b).wrapping_add(c)),
        MulWide if signed => binary(|a: i32, b: i32| i64::from(a) * i64::from(b)),
        MulWide => binary(|a: u32, b: u32| u64::from(a) * u64::from(b)),
        MulHigh if signed => binary(|a: i32, b: i32| (i64::from(a) * i64::from(b)).split().1),
        MulHigh => binary(|a: u32, b: u32| (u64::from(a) * u64::from(b)).split().1),
        Div if signed => binary(|a: i32, b: i32| or_all_ones(b as u32, signed_quotient(a, b))),
        Div => binary(|a: u32, b: u32| or_all_ones(b, quotient(a, b))),
        Rem if signed => binary(|a: i32, b: i32| {
            or_all_ones(b as u32, remainder(a as u32, b as u32, signed_quotient(a, b)))
        }),
        Rem => binary(|a: u32, b: u32| or_all_ones(b, remainder(a, b, quotient(a, b)))),
        Neg => unary(u32::wrapping_neg),
        Min if signed => binary(i32::min),
        Min => binary(u32::min),
        Max if signed => binary(i32::max),
        Max => binary(u32::max),
        And => binary(|a: u32, b: u32| a & b),
        Or => binary(|a: u32, b: u32| a | b),
        Xor => binary(|a: u32, b: u32| a ^ b),
        Shl => binary(u32::unbounded_shl),
        Shr if signed => binary(|a: i32, b: u32| a >> b.min(31)),
        Shr => binary(u32::unbounded_shr),
        _ => return None,
    })
}

fn wide_operation(opcode: Opcode, signed: bool) -> Option<Handler> {
    use Opcode::*;
    Some(match opcode {
        Add => binary(|a: Pair, b: Pair| {
            let lo = a.0.wrapping_add(b.0);
            (lo, a.1.wrapping_add(b.1).wrapping_add(u32::from(lo < a.0)))
        }),
        Sub => binary(|a: Pair, b: Pair| {
            (a.0.wrapping_sub(b.0), a.1.wrapping_sub(b.1).wrapping_sub(u32::from(a.0 < b.0)))
        }),
        Mul => binary(u64::wrapping_mul),
        MulAdd => ternary(|a: u64, b: u64, c: u64| a.wrapping_mul(b).wrapping_add(c)),
        And => binary(|a: Pair, b: Pair| (a.0 & b.0, a.1 & b.1)),
        Or => binary(|a: Pair, b: Pair| (a.0 | b.0, a.1 | b.1)),
        Xor => binary(|a: Pair, b: Pair| (a.0 ^ b.0, a.1 ^ b.1)),
        Shl => binary(u64::unbounded_shl),
        Shr if signed => binary(|a: i64, b: u32| a >> b.min(63)),
        Shr => binary(u64::unbounded_shr),
        _ => return None,
    })
}

fn single_operation(opcode: Opcode) -> Option<Handler> {
    use Opcode::*;
    Some(match opcode {
        Add => binary(|a: f32, b: f32| a + b),
        Sub => binary(|a: f32, b: f32| a - b),
        Mul => binary(|a: f32, b: f32| a * b),
        MulAdd if has_wide_vectors() => ternary(f32::mul_add),
        MulAdd => ternary(|a: f32, b: f32, c: f32| sum_to_odd(f64::from(a) * f64::from(b), c.into()) as f32),
        Div => binary(|a: f32, b: f32| a / b),
        Sqrt => unary(f32::sqrt),
        Abs => unary(|a: u32| a & !(1 << 31)),
        Neg => unary(|a: u32| a ^ 1 << 31),
        Min => binary(
            |a: f32, b: f32| if b.is_nan() | (a < b) | (a == b) & a.is_sign_negative() { a } else { b },
        ),
        Max => binary(
            |a: f32, b: f32| if b.is_nan() | (a > b) | (a == b) & a.is_sign_positive() { a } else { b },
        ),
        _ => return None,
    })
}

fn double_operation(opcode: Opcode) -> Option<Handler> {
    use Opcode::*;
    Some(match opcode {
        Add => binary(|a: f64, b: f64| settle_nan(a + b, a, b, 0.0)),
        Sub => binary(|a: f64, b: f64| settle_nan(a - b, a, b, 0.0)),
        Mul => binary(|a: f64, b: f64| settle_nan(a * b, a, b, 0.0)),
        MulAdd => ternary(|a: f64, b: f64, c: f64| settle_nan(a.mul_add(b, c), a, b, c)),
        Div => binary(|a: f64, b: f64| settle_nan(a / b, a, b, 0.0)),
        _ => return None,
    })
}

fn conversion(from: Type, to: Type, rounding: Rounding) -> Option<Handler> {
    use Rounding::{NearestEven, Zero};
    use Type::*;
    Some(match (from, to, rounding) {
        (S32, S64 | U64, _) => unary(|a: i32| (a as u32, (a >> 31) as u32)),
        (S32, F32, NearestEven) => unary(|a: i32| a as f32),
        (U32, F32, NearestEven) => unary(|a: u32| a as f32),
        (S32, F64, _) => unary(|a: i32| f64::from(a)),
        (F32, S32, Zero) => unary(|a: f32| a as i32),
        (F32, U32, Zero) => unary(|a: f32| a as u32),
        (F64, F32, NearestEven) => unary(|a: f64| match a.is_nan() {
            true => convert_nan(Alu::new(Opcode::Convert(F64), F32), F64, a.to_bits()) as u32,
            false => (a as f32).to_bits(),
        }),
        (F32, F64, _) => unary(|a: f32| match a.is_nan() {
            true => convert_nan(Alu::new(Opcode::Convert(F32), F64), F32, a.to_bits().into()),
            false => f64::from(a).to_bits(),
        }),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::lanes::row_from;

    fn every_operation() -> Vec<Alu> {
        use Opcode::*;
        let types = [Type::U32, Type::S32, Type::U64, Type::S64, Type::F32, Type::F64];
        let plain = [Add, Sub, Mul, MulAdd, MulWide, MulHigh, Div, Rem, Neg, Abs, Sqrt, Min, Max, Select];
        let opcodes = plain.into_iter().chain([And, Or, Xor, Shl, Shr]);
        let opcodes =
            opcodes.chain((0..16).map(|outcomes| Compare(Comparison(outcomes)))).chain(types.map(Convert));
        let nearest = opcodes.flat_map(|opcode| types.map(|ty| Alu::new(opcode, ty)));
        nearest.flat_map(|alu| [alu, alu.rounded(Rounding::Zero)]).collect()
    }

    fn word() -> impl Strategy<Value = u32> {
        let edges = [0, 1, 31, 32, 64, 1 << 31, u32::MAX, 0x7f80_0000, 0xff80_0000, 0x7ff0_0000, 0x3f80_0000];
        prop_oneof![any::<u32>(), proptest::sample::select(edges.to_vec()), 0x3c00_0000..0x4400_0000u32]
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn vector_handlers_equal_the_definition(words in proptest::collection::vec(word(), 8 * WARP_SIZE), mask: u32) {
            let rows: [Row; 8] = std::array::from_fn(|row| row_from(|lane| words[row * WARP_SIZE + lane]));
            let slots = Slots { operands: [0, 1, 2, 3, 4, 5], results: [6, 7] };
            for alu in every_operation() {
                let Some(fast) = fast_handler(alu) else { continue };
                let (mut actual, mut expected) = (rows, rows);
                // As a loader leaves the operands that an operation does not take.
                let taken = match alu.opcode {
                    Opcode::MulAdd | Opcode::Select => 6,
                    _ => 4,
                };
                for row in actual[taken..6].iter_mut().chain(&mut expected[taken..6]) {
                    *row = row_from(|_| 0);
                }
                fast(&mut actual, &slots, &Active::new(mask));
                lane_by_lane(alu)(&mut expected, &slots, &Active::new(mask));
                prop_assert_eq!(&actual[6..], &expected[6..], "{:?}", alu);
            }
        }

        #[test]
        fn multiply_add_without_hardware_support_rounds_once(a in word(), b in word(), c in word()) {
            let [a, b, c] = [a, b, c].map(f32::from_bits);
            let portable = sum_to_odd(f64::from(a) * f64::from(b), c.into()) as f32;
            prop_assert_eq!(portable.split(), a.mul_add(b, c).split());
        }
    }
}
