//! Built-in functions on bits, the packing functions, and `f16`.

use naga::{MathFunction as Wgsl, Scalar, TypeInner};

use super::Lowering;
use super::expression::{Operand, number};
use crate::ir::{Alu, Comparison, Opcode, Rounding, Type, Value, Word};

fn is_half(inner: &TypeInner) -> bool {
    inner.scalar() == Some(Scalar::F16)
}

impl Lowering<'_> {
    pub fn pack_half(&mut self, word: Word) -> Word {
        self.builder.word(Opcode::Convert(Type::F32), Type::F16, [word])
    }

    pub fn unpack_half(&mut self, bits: Word) -> Word {
        self.builder.word(Opcode::Convert(Type::F16), Type::F32, [bits])
    }

    pub fn round_to_half(&mut self, word: Word) -> Word {
        let bits = self.pack_half(word);
        self.unpack_half(bits)
    }

    /// Gives a result no more precision than its type has.
    pub fn rounded_to(&mut self, inner: &TypeInner, words: Vec<Word>) -> Vec<Word> {
        if is_half(inner) { words.into_iter().map(|word| self.round_to_half(word)).collect() } else { words }
    }

    pub fn bitcast(&mut self, value: &Operand, to: &TypeInner) -> Vec<Word> {
        match (is_half(value.inner), is_half(to)) {
            (true, false) => value.words.chunks(2).map(|pair| self.pack_halves(pair)).collect(),
            (false, true) => value.words.iter().flat_map(|&word| self.unpack_halves(word)).collect(),
            _ => value.words.to_vec(),
        }
    }

    pub fn trailing_zeros(&mut self, word: Word) -> Word {
        let reversed = self.integer(Opcode::ReverseBits, [word]);
        self.integer(Opcode::LeadingZeros, [reversed])
    }

    pub fn of_bits(&mut self, function: Wgsl, ty: Type, arguments: &[Word]) -> Option<Word> {
        Some(match (function, arguments) {
            (Wgsl::CountLeadingZeros, &[x]) => self.integer(Opcode::LeadingZeros, [x]),
            (Wgsl::CountTrailingZeros, &[x]) => self.trailing_zeros(x),
            (Wgsl::CountOneBits, &[x]) => self.integer(Opcode::PopCount, [x]),
            (Wgsl::ReverseBits, &[x]) => self.integer(Opcode::ReverseBits, [x]),
            (Wgsl::FirstLeadingBit, &[x]) => self.builder.word(Opcode::FindHighestBit, ty, [x]),
            (Wgsl::FirstTrailingBit, &[x]) => {
                let is_zero = self.integer(Opcode::Compare(Comparison::EQUAL), [x, Word::ZERO]);
                let position = self.trailing_zeros(x);
                self.select(is_zero, u32::MAX.into(), position)
            }
            (Wgsl::ExtractBits, &[x, offset, count]) => {
                let (offset, count) = self.bit_field(offset, count);
                self.builder.word(Opcode::ExtractBits, ty, [x, offset, count])
            }
            (Wgsl::InsertBits, &[x, bits, offset, count]) => {
                let (lo, hi) = self.bit_field(offset, count);
                let insert = Alu::new(Opcode::InsertBits, Type::U32);
                self.builder.compute(insert, &[bits.into(), x.into(), Value { lo, hi }]).lo
            }
            _ => return None,
        })
    }

    /// WGSL cuts a field short at the end of the word.
    fn bit_field(&mut self, offset: Word, count: Word) -> (Word, Word) {
        let offset = self.integer(Opcode::Min, [offset, 32.into()]);
        let room = self.integer(Opcode::Sub, [32.into(), offset]);
        (offset, self.integer(Opcode::Min, [count, room]))
    }

    /// The low bits of each, in equal shares of a word.
    fn pack(&mut self, fields: &[Word]) -> Word {
        let bits = 32 / fields.len() as u32;
        (0..).zip(fields).fold(Word::ZERO, |word, (index, &field)| {
            let place = Value { lo: (index * bits).into(), hi: bits.into() };
            self.builder
                .compute(Alu::new(Opcode::InsertBits, Type::U32), &[field.into(), word.into(), place])
                .lo
        })
    }

    fn unpack(&mut self, word: Word, ty: Type, bits: u32) -> Vec<Word> {
        let starts = (0..32).step_by(bits as usize);
        starts
            .map(|start| self.builder.word(Opcode::ExtractBits, ty, [word, Word::Const(start), bits.into()]))
            .collect()
    }

    fn pack_halves(&mut self, pair: &[Word]) -> Word {
        let halves: Vec<Word> = pair.iter().map(|&word| self.pack_half(word)).collect();
        self.pack(&halves)
    }

    fn unpack_halves(&mut self, word: Word) -> Vec<Word> {
        self.unpack(word, Type::U32, 16).into_iter().map(|bits| self.unpack_half(bits)).collect()
    }

    fn pack_normalized(&mut self, values: &[Word], ty: Type) -> Word {
        let low = number(if ty.is_signed() { -1.0 } else { 0.0 });
        let scale = full_scale(ty, 32 / values.len() as u32);
        let fields = values.iter().map(|&value| {
            let value = self.clamp(Type::F32, value, low, number(1.0));
            let scaled = self.float(Opcode::MulAdd, [value, scale, number(0.5)]);
            let floor = Alu::new(Opcode::Convert(Type::F32), Type::S32).rounded(Rounding::Down);
            self.builder.compute(floor, &[scaled.into()]).lo
        });
        let fields: Vec<Word> = fields.collect();
        self.pack(&fields)
    }

    fn unpack_normalized(&mut self, word: Word, ty: Type, bits: u32) -> Vec<Word> {
        let values = self.unpack(word, ty, bits).into_iter().map(|field| {
            let field = self.builder.word(Opcode::Convert(ty), Type::F32, [field]);
            let value = self.float(Opcode::Div, [field, full_scale(ty, bits)]);
            self.float(Opcode::Max, [value, number(-1.0)])
        });
        values.collect()
    }

    fn pack_clamped(&mut self, values: &[Word], ty: Type, low: i32, high: u32) -> Word {
        let fields: Vec<Word> =
            values.iter().map(|&value| self.clamp(ty, value, (low as u32).into(), high.into())).collect();
        self.pack(&fields)
    }

    fn dot_of_bytes(&mut self, a: Word, b: Word, ty: Type) -> Word {
        let (a, b) = (self.unpack(a, ty, 8), self.unpack(b, ty, 8));
        self.dot(ty, &a, &b)
    }

    pub fn packing(&mut self, function: Wgsl, arguments: &[&[Word]]) -> Option<Vec<Word>> {
        use Type::{S32, U32};
        Some(match (function, arguments) {
            (Wgsl::Pack4x8snorm | Wgsl::Pack2x16snorm, &[values]) => vec![self.pack_normalized(values, S32)],
            (Wgsl::Pack4x8unorm | Wgsl::Pack2x16unorm, &[values]) => vec![self.pack_normalized(values, U32)],
            (Wgsl::Pack2x16float, &[values]) => vec![self.pack_halves(values)],
            (Wgsl::Pack4xI8 | Wgsl::Pack4xU8, &[values]) => vec![self.pack(values)],
            (Wgsl::Pack4xI8Clamp, &[values]) => vec![self.pack_clamped(values, S32, -128, 127)],
            (Wgsl::Pack4xU8Clamp, &[values]) => vec![self.pack_clamped(values, U32, 0, 255)],
            (Wgsl::Unpack4x8snorm, &[&[word]]) => self.unpack_normalized(word, S32, 8),
            (Wgsl::Unpack4x8unorm, &[&[word]]) => self.unpack_normalized(word, U32, 8),
            (Wgsl::Unpack2x16snorm, &[&[word]]) => self.unpack_normalized(word, S32, 16),
            (Wgsl::Unpack2x16unorm, &[&[word]]) => self.unpack_normalized(word, U32, 16),
            (Wgsl::Unpack2x16float, &[&[word]]) => self.unpack_halves(word),
            (Wgsl::Unpack4xI8, &[&[word]]) => self.unpack(word, S32, 8),
            (Wgsl::Unpack4xU8, &[&[word]]) => self.unpack(word, U32, 8),
            (Wgsl::Dot4I8Packed, &[&[a], &[b]]) => vec![self.dot_of_bytes(a, b, S32)],
            (Wgsl::Dot4U8Packed, &[&[a], &[b]]) => vec![self.dot_of_bytes(a, b, U32)],
            _ => return None,
        })
    }
}

/// The field that stands for 1.0.
fn full_scale(ty: Type, bits: u32) -> Word {
    number(((1u32 << (bits - u32::from(ty.is_signed()))) - 1) as f32)
}
