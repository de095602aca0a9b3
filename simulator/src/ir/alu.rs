//! Operations that compute one value per lane from up to three, called `a`, `b` and `c`.

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Type {
    U8,
    S8,
    U16,
    S16,
    U32,
    S32,
    U64,
    S64,
    F16,
    Bf16,
    /// Two halves in a word, computed apart.
    F16x2,
    Bf16x2,
    /// An `F32` with ten bits of fraction.
    Tf32,
    F32,
    F64,
}

impl Type {
    pub fn bits(self) -> u32 {
        match self {
            Self::U8 | Self::S8 => 8,
            Self::U16 | Self::S16 | Self::F16 | Self::Bf16 => 16,
            Self::U32 | Self::S32 | Self::F16x2 | Self::Bf16x2 | Self::Tf32 | Self::F32 => 32,
            Self::U64 | Self::S64 | Self::F64 => 64,
        }
    }

    pub fn bytes(self) -> u32 {
        self.bits() / 8
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::S8 | Self::S16 | Self::S32 | Self::S64)
    }

    pub fn is_float(self) -> bool {
        !self.is_signed() && !matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    /// The type of each half of a pair.
    pub fn half(self) -> Option<Self> {
        match self {
            Self::F16x2 => Some(Self::F16),
            Self::Bf16x2 => Some(Self::Bf16),
            _ => None,
        }
    }

    /// The integer of this width and sign.
    pub fn integer(bits: u32, signed: bool) -> Self {
        match (bits, signed) {
            (8, false) => Self::U8,
            (8, true) => Self::S8,
            (16, false) => Self::U16,
            (16, true) => Self::S16,
            (32, false) => Self::U32,
            (32, true) => Self::S32,
            (_, false) => Self::U64,
            (_, true) => Self::S64,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Alu {
    pub opcode: Opcode,
    /// The operands' type; for a conversion, the result's.
    pub ty: Type,
    pub rounding: Rounding,
    /// Subnormal operands and results become zero.
    pub flush: bool,
    /// Floats are clamped to `0..=1`, integers to their range.
    pub saturate: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Rounding {
    NearestEven,
    NearestAway,
    Zero,
    Down,
    Up,
}

/// Meanings are PTX's. Where WGSL's differ, as for shift counts and division by zero, its loader
/// adds the operations that make up the difference.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Opcode {
    Add,
    Sub,
    Mul,
    /// The upper half of an integer product.
    MulHigh,
    /// The whole integer product, twice as wide.
    MulWide,
    /// `a * b + c`, rounded once.
    MulAdd,
    Div,
    /// `a * (1 / b)`, which is zero for a huge `b`.
    DivFast,
    /// The remainder, with the sign of `a`.
    Rem,
    Abs,
    Neg,
    /// Of a number and NaN, the number.
    Min,
    Max,
    /// Of a number and NaN, NaN.
    MinNan,
    MaxNan,
    /// `b` with the sign of `a`.
    CopySign,
    And,
    Or,
    Xor,
    /// Counts are 32-bit, and one past the width shifts everything out.
    Shl,
    Shr,
    /// The upper word of `b:a` shifted left by `c`, which is clamped to 32 or else wraps.
    FunnelLeft {
        clamp: bool,
    },
    /// The lower word of `b:a` shifted right by `c`.
    FunnelRight {
        clamp: bool,
    },
    PopCount,
    LeadingZeros,
    /// The position of the highest bit that differs from the sign, or all ones if none does.
    FindHighestBit,
    ReverseBits,
    /// `c` bits of `a` from bit `b`.
    ExtractBits,
    /// `b` with `c.hi` bits from bit `c.lo` replaced by the low bits of `a`.
    InsertBits,
    /// Four of the eight bytes of `b:a`, chosen by the nibbles of `c`.
    PermuteBytes,
    /// The bitwise function of `a`, `b` and `c` with this truth table.
    Logic3(u8),
    /// The position of the `c`th set bit of `a`, counting from bit `b`.
    FindNthBit,
    Compare(Comparison),
    /// Whether `a` is in one of the classes.
    Classify(FloatClasses),
    /// `a` where `c` is true, else `b`.
    Select,
    /// From this type. A float saturates on its way to an integer.
    Convert(Type),
    /// To a whole number, as the rounding says.
    Round,
    Sqrt,
    Function(MathFunction),
}

/// Which outcomes of comparing `a` with `b` count as true.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Comparison(pub u8);

impl Comparison {
    pub const LESS: Self = Self(1);
    pub const EQUAL: Self = Self(2);
    pub const GREATER: Self = Self(4);
    /// Either is NaN.
    pub const UNORDERED: Self = Self(8);
    pub const LESS_EQUAL: Self = Self::LESS.or(Self::EQUAL);
    pub const GREATER_EQUAL: Self = Self::GREATER.or(Self::EQUAL);
    /// As C's `!=`: true of NaN.
    pub const NOT_EQUAL: Self = Self::LESS.or(Self::GREATER).or(Self::UNORDERED);

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn holds(self, outcome: Option<std::cmp::Ordering>) -> bool {
        let outcome = match outcome {
            Some(std::cmp::Ordering::Less) => Self::LESS,
            Some(std::cmp::Ordering::Equal) => Self::EQUAL,
            Some(std::cmp::Ordering::Greater) => Self::GREATER,
            None => Self::UNORDERED,
        };
        self.0 & outcome.0 != 0
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FloatClasses(pub u8);

impl FloatClasses {
    pub const ZERO: u8 = 1;
    pub const SUBNORMAL: u8 = 2;
    pub const NORMAL: u8 = 4;
    pub const INFINITE: u8 = 8;
    pub const NAN: u8 = 16;
}

/// Functions that hardware approximates. Here they are computed in double precision and rounded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum MathFunction {
    InverseSqrt,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Exp,
    Exp2,
    Log,
    Log2,
    Pow,
}

impl Alu {
    pub const fn new(opcode: Opcode, ty: Type) -> Self {
        Self { opcode, ty, rounding: Rounding::NearestEven, flush: false, saturate: false }
    }

    pub const fn rounded(self, rounding: Rounding) -> Self {
        Self { rounding, ..self }
    }

    /// Whether the result takes two words.
    pub fn is_wide(self) -> bool {
        match self.opcode {
            Opcode::MulWide => self.ty.bits() == 32,
            Opcode::Compare(_)
            | Opcode::Classify(_)
            | Opcode::PopCount
            | Opcode::LeadingZeros
            | Opcode::FindHighestBit => false,
            _ => self.ty.bits() == 64,
        }
    }

    /// Floating-point operations per lane.
    pub fn flops(self) -> u64 {
        use Opcode::*;
        let each = match self.opcode {
            _ if !self.ty.is_float() => 0,
            MulAdd => 2,
            Add | Sub | Mul | Div | DivFast | Rem | Sqrt | Function(_) => 1,
            _ => 0,
        };
        if self.ty.half().is_some() { 2 * each } else { each }
    }
}
