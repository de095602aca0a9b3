//! The number types of a reference's arguments.

use warpschool_judge::BufferPlan;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Element {
    F32,
    F64,
    I32,
    U32,
    I64,
    U64,
}

/// What became of a result that started unset.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Unset {
    NeverWritten(usize),
    AddedTo(usize),
}

impl Element {
    /// Also gives a spelling that needs no header.
    pub fn named(spelling: &str) -> Option<(Self, &'static str)> {
        Some(match spelling {
            "float" => (Self::F32, "float"),
            "double" => (Self::F64, "double"),
            "int" | "int32_t" => (Self::I32, "int"),
            "unsigned" | "unsigned int" | "uint" | "uint32_t" => (Self::U32, "unsigned"),
            "long" | "long int" | "int64_t" | "ptrdiff_t" => (Self::I64, "long"),
            "long long" => (Self::I64, "long long"),
            "unsigned long" | "uint64_t" | "size_t" => (Self::U64, "unsigned long"),
            "unsigned long long" => (Self::U64, "unsigned long long"),
            _ => return None,
        })
    }

    pub fn bytes(self) -> usize {
        if matches!(self, Self::F32 | Self::I32 | Self::U32) { 4 } else { 8 }
    }

    fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    fn bits(self, value: f64) -> u64 {
        match self {
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits(),
            Self::I32 | Self::I64 => value as i64 as u64,
            Self::U32 | Self::U64 => value as u64,
        }
    }

    fn value(self, bits: u64) -> f64 {
        match self {
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
            Self::I32 => (bits as i32).into(),
            Self::U32 => (bits as u32).into(),
            Self::I64 => bits as i64 as f64,
            Self::U64 => bits as f64,
        }
    }

    fn words(self, bytes: &[u8]) -> impl Iterator<Item = u64> + Clone {
        let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        bytes.chunks_exact(self.bytes()).map(word)
    }

    /// The error is the first value that an integer type cannot hold.
    pub fn encode(self, values: &[f64]) -> Result<Vec<u8>, f64> {
        let mut bytes = Vec::with_capacity(values.len() * self.bytes());
        for &value in values {
            let bits = self.bits(value);
            if !self.is_float() && self.value(bits) != value {
                return Err(value);
            }
            bytes.extend_from_slice(&bits.to_le_bytes()[..self.bytes()]);
        }
        Ok(bytes)
    }

    pub fn decode(self, bytes: &[u8]) -> Vec<f64> {
        self.words(bytes).map(|bits| self.value(bits)).collect()
    }

    /// As a float it is a signalling NaN, which arithmetic makes quiet but leaves recognisable.
    fn poison(self) -> u64 {
        if self.bytes() == 4 { BufferPlan::POISON.into() } else { 0x7ff4_b4b4_a000_0000 }
    }

    pub fn unset(self, elements: usize) -> Vec<u8> {
        self.poison().to_le_bytes()[..self.bytes()].repeat(elements)
    }

    pub fn find_unset(self, bytes: &[u8]) -> Option<Unset> {
        /// Counts that start from poison all stay this near it.
        const NEAR: u64 = 1 << 16;
        let (poison, mut words) = (self.poison(), self.words(bytes));
        let added_to = match self {
            Self::F32 => words.clone().position(|bits| bits == poison | 1 << 22),
            Self::F64 => words.clone().position(|bits| bits == poison | 1 << 51),
            _ if words.clone().all(|bits| bits.abs_diff(poison) < NEAR) => {
                words.clone().position(|it| it != poison)
            }
            _ => None,
        };
        added_to
            .map(Unset::AddedTo)
            .or_else(|| words.position(|bits| bits == poison).map(Unset::NeverWritten))
    }
}
