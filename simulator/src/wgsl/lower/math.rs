//! The numeric built-in functions, by the formulas that the specification gives.

use naga::{BinaryOperator, MathFunction as Wgsl, TypeInner};

use super::Lowering;
use super::expression::{Operand, component, number, scalar_type};
use crate::ir::{Alu, Comparison, MathFunction, Opcode, Rounding, Type, Value, Word};
use crate::wgsl::source::Checked;

const ZERO: Word = Word::ZERO;
const ONE: Word = Word::Const(1f32.to_bits());
/// Where the exponent lies in the high word of an `f64`.
const EXPONENT_SHIFT: u32 = 20;

/// The functions that are one operation on each component.
fn opcode(function: Wgsl) -> Option<Opcode> {
    let approximated = match function {
        Wgsl::Min => return Some(Opcode::Min),
        Wgsl::Max => return Some(Opcode::Max),
        Wgsl::Fma => return Some(Opcode::MulAdd),
        Wgsl::Sqrt => return Some(Opcode::Sqrt),
        Wgsl::InverseSqrt => MathFunction::InverseSqrt,
        Wgsl::Sin => MathFunction::Sin,
        Wgsl::Cos => MathFunction::Cos,
        Wgsl::Tan => MathFunction::Tan,
        Wgsl::Asin => MathFunction::Asin,
        Wgsl::Acos => MathFunction::Acos,
        Wgsl::Atan => MathFunction::Atan,
        Wgsl::Atan2 => MathFunction::Atan2,
        Wgsl::Sinh => MathFunction::Sinh,
        Wgsl::Cosh => MathFunction::Cosh,
        Wgsl::Tanh => MathFunction::Tanh,
        Wgsl::Asinh => MathFunction::Asinh,
        Wgsl::Acosh => MathFunction::Acosh,
        Wgsl::Atanh => MathFunction::Atanh,
        Wgsl::Exp => MathFunction::Exp,
        Wgsl::Exp2 => MathFunction::Exp2,
        Wgsl::Log => MathFunction::Log,
        Wgsl::Log2 => MathFunction::Log2,
        Wgsl::Pow => MathFunction::Pow,
        _ => return None,
    };
    Some(Opcode::Function(approximated))
}

impl Lowering<'_> {
    pub fn math(&mut self, function: Wgsl, operands: &[Operand], scalars: usize) -> Checked<Vec<Word>> {
        let ty = scalar_type(operands[0].inner);
        let arguments: Vec<&[Word]> = operands.iter().map(|operand| &operand.words[..]).collect();
        if let Some(words) = self
            .of_vectors(function, operands[0].inner, &arguments)
            .or_else(|| self.packing(function, &arguments))
        {
            return Ok(words);
        }
        let words = (0..scalars).map(|index| {
            let arguments: Vec<Word> = arguments.iter().map(|words| component(words, index)).collect();
            self.of_scalars(function, ty, &arguments).or_else(|| self.of_bits(function, ty, &arguments))
        });
        words.collect::<Option<_>>().map_or_else(|| self.unsupported(), Ok)
    }

    pub fn round(&mut self, x: Word, rounding: Rounding) -> Word {
        self.builder.compute(Alu::new(Opcode::Round, Type::F32).rounded(rounding), &[x.into()]).lo
    }

    pub fn clamp(&mut self, ty: Type, x: Word, low: Word, high: Word) -> Word {
        let raised = self.builder.word(Opcode::Max, ty, [x, low]);
        self.builder.word(Opcode::Min, ty, [raised, high])
    }

    fn less(&mut self, ty: Type, a: Word, b: Word) -> Word {
        self.builder.word(Opcode::Compare(Comparison::LESS), ty, [a, b])
    }

    fn of_scalars(&mut self, function: Wgsl, ty: Type, arguments: &[Word]) -> Option<Word> {
        if let Some(opcode) = opcode(function) {
            let values: Vec<Value> = arguments.iter().map(|&word| word.into()).collect();
            return Some(self.builder.compute(Alu::new(opcode, ty), &values).lo);
        }
        Some(match (function, arguments) {
            (Wgsl::Abs, &[x]) if ty == Type::U32 => x,
            (Wgsl::Abs, &[x]) => self.builder.word(Opcode::Abs, ty, [x]),
            (Wgsl::Clamp, &[x, low, high]) => self.clamp(ty, x, low, high),
            (Wgsl::Saturate, &[x]) => self.clamp(ty, x, ZERO, ONE),
            (Wgsl::Radians, &[x]) => self.float(Opcode::Mul, [x, number(1f32.to_radians())]),
            (Wgsl::Degrees, &[x]) => self.float(Opcode::Mul, [x, number(1f32.to_degrees())]),
            (Wgsl::Ceil, &[x]) => self.round(x, Rounding::Up),
            (Wgsl::Floor, &[x]) => self.round(x, Rounding::Down),
            (Wgsl::Round, &[x]) => self.round(x, Rounding::NearestEven),
            (Wgsl::Trunc, &[x]) => self.round(x, Rounding::Zero),
            (Wgsl::Fract, &[x]) => {
                let whole = self.round(x, Rounding::Down);
                self.float(Opcode::Sub, [x, whole])
            }
            (Wgsl::Sign, &[x]) if ty == Type::S32 => self.clamp(ty, x, u32::MAX.into(), 1.into()),
            (Wgsl::Sign, &[x]) => {
                let (is_positive, is_negative) = (self.less(ty, ZERO, x), self.less(ty, x, ZERO));
                let not_positive = self.select(is_negative, number(-1.0), ZERO);
                self.select(is_positive, ONE, not_positive)
            }
            (Wgsl::Mix, &[a, b, t]) => {
                let rest = self.float(Opcode::Sub, [ONE, t]);
                self.dot(ty, &[a, b], &[rest, t])
            }
            (Wgsl::Step, &[edge, x]) => {
                let is_past = self.float(Opcode::Compare(Comparison::LESS_EQUAL), [edge, x]);
                self.select(is_past, ONE, ZERO)
            }
            (Wgsl::SmoothStep, &[low, high, x]) => {
                let (along, width) =
                    (self.float(Opcode::Sub, [x, low]), self.float(Opcode::Sub, [high, low]));
                let t = self.float(Opcode::Div, [along, width]);
                let t = self.clamp(ty, t, ZERO, ONE);
                let square = self.float(Opcode::Mul, [t, t]);
                let slope = self.float(Opcode::MulAdd, [number(-2.0), t, number(3.0)]);
                self.float(Opcode::Mul, [square, slope])
            }
            (Wgsl::Ldexp, &[x, exponent]) => self.ldexp(x, exponent),
            (Wgsl::QuantizeToF16, &[x]) => self.round_to_half(x),
            _ => return None,
        })
    }

    /// An `f64` holds every `f32` as a normal number, so its exponent can be worked on directly.
    fn widen(&mut self, x: Word) -> Value {
        self.builder.compute(Alu::new(Opcode::Convert(Type::F32), Type::F64), &[x.into()])
    }

    fn narrow(&mut self, x: Value) -> Word {
        self.builder.compute(Alu::new(Opcode::Convert(Type::F64), Type::F32), &[x]).lo
    }

    fn ldexp(&mut self, x: Word, exponent: Word) -> Word {
        let exponent = self.clamp(Type::S32, exponent, (-400i32 as u32).into(), 400.into());
        let hi = self.integer(
            Opcode::MulAdd,
            [exponent, (1 << EXPONENT_SHIFT).into(), (1023 << EXPONENT_SHIFT).into()],
        );
        let wide = self.widen(x);
        let product = self.builder.compute(Alu::new(Opcode::Mul, Type::F64), &[wide, Value { lo: ZERO, hi }]);
        self.narrow(product)
    }

    fn frexp(&mut self, x: Word) -> (Word, Word) {
        let wide = self.widen(x);
        let biased = self.integer(Opcode::ExtractBits, [wide.hi, EXPONENT_SHIFT.into(), 11.into()]);
        let exponent = self.integer(Opcode::Sub, [biased, 1022.into()]);
        let is_zero = self.float(Opcode::Compare(Comparison::EQUAL), [x, ZERO]);
        let exponent = self.select(is_zero, ZERO, exponent);
        let opposite = self.builder.word(Opcode::Neg, Type::S32, [exponent]);
        (self.ldexp(x, opposite), exponent)
    }

    pub fn dot(&mut self, ty: Type, a: &[Word], b: &[Word]) -> Word {
        let first = self.builder.word(Opcode::Mul, ty, [a[0], b[0]]);
        a.iter()
            .zip(b)
            .skip(1)
            .fold(first, |sum, (&a, &b)| self.builder.word(Opcode::MulAdd, ty, [a, b, sum]))
    }

    fn length(&mut self, vector: &[Word]) -> Word {
        if let &[x] = vector {
            return self.float(Opcode::Abs, [x]);
        }
        let square = self.dot(Type::F32, vector, vector);
        self.float(Opcode::Sqrt, [square])
    }

    fn pairwise(&mut self, opcode: Opcode, a: &[Word], b: &[Word]) -> Vec<Word> {
        (0..a.len()).map(|index| self.float(opcode, [a[index], component(b, index)])).collect()
    }

    fn of_vectors(&mut self, function: Wgsl, first: &TypeInner, arguments: &[&[Word]]) -> Option<Vec<Word>> {
        let ty = scalar_type(first);
        Some(match (function, arguments) {
            (Wgsl::Dot, &[a, b]) => vec![self.dot(ty, a, b)],
            (Wgsl::Length, &[a]) => vec![self.length(a)],
            (Wgsl::Distance, &[a, b]) => {
                let difference = self.pairwise(Opcode::Sub, a, b);
                vec![self.length(&difference)]
            }
            (Wgsl::Normalize, &[a]) => {
                let length = self.length(a);
                self.pairwise(Opcode::Div, a, &[length])
            }
            (Wgsl::Cross, &[a, b]) => {
                [(1, 2), (2, 0), (0, 1)].map(|(i, j)| self.determinant(&[a[i], a[j], b[i], b[j]])).into()
            }
            (Wgsl::FaceForward, &[normal, incident, reference]) => {
                let cosine = self.dot(ty, incident, reference);
                let faces = self.less(ty, cosine, ZERO);
                let sign = self.select(faces, ONE, number(-1.0));
                self.pairwise(Opcode::Mul, normal, &[sign])
            }
            (Wgsl::Reflect, &[incident, normal]) => {
                let cosine = self.dot(ty, normal, incident);
                let twice = self.float(Opcode::Add, [cosine, cosine]);
                let along = self.pairwise(Opcode::Mul, normal, &[twice]);
                self.pairwise(Opcode::Sub, incident, &along)
            }
            (Wgsl::Refract, &[incident, normal, &[ratio]]) => self.refract(incident, normal, ratio),
            (Wgsl::Transpose, &[matrix]) => {
                let TypeInner::Matrix { rows, .. } = *first else { return None };
                (0..rows as usize).flat_map(|index| row(matrix, rows as usize, index)).collect()
            }
            (Wgsl::Determinant, &[matrix]) => vec![self.determinant(matrix)],
            (Wgsl::Modf, &[x]) => {
                let whole: Vec<Word> = x.iter().map(|&x| self.round(x, Rounding::Zero)).collect();
                [self.pairwise(Opcode::Sub, x, &whole), whole].concat()
            }
            (Wgsl::Frexp, &[x]) => {
                let (fractions, exponents): (Vec<Word>, Vec<Word>) = x.iter().map(|&x| self.frexp(x)).unzip();
                [fractions, exponents].concat()
            }
            _ => return None,
        })
    }

    fn refract(&mut self, incident: &[Word], normal: &[Word], ratio: Word) -> Vec<Word> {
        let cosine = self.dot(Type::F32, normal, incident);
        let minus_sine_squared = self.float(Opcode::MulAdd, [cosine, cosine, number(-1.0)]);
        let ratio_squared = self.float(Opcode::Mul, [ratio, ratio]);
        let k = self.float(Opcode::MulAdd, [ratio_squared, minus_sine_squared, ONE]);
        let root = self.float(Opcode::Sqrt, [k]);
        let bend = self.float(Opcode::MulAdd, [ratio, cosine, root]);
        let (along, across) =
            (self.pairwise(Opcode::Mul, incident, &[ratio]), self.pairwise(Opcode::Mul, normal, &[bend]));
        let is_reflected = self.less(Type::F32, k, ZERO);
        let refracted = self.pairwise(Opcode::Sub, &along, &across);
        refracted.into_iter().map(|word| self.select(is_reflected, ZERO, word)).collect()
    }

    /// By expansion along the first column.
    fn determinant(&mut self, matrix: &[Word]) -> Word {
        let size = matrix.len().isqrt();
        if size == 1 {
            return matrix[0];
        }
        let mut sum = ZERO;
        for skipped in 0..size {
            let minor: Vec<Word> =
                (size..matrix.len()).filter(|at| at % size != skipped).map(|at| matrix[at]).collect();
            let minor = self.determinant(&minor);
            let term = self.float(Opcode::Mul, [matrix[skipped], minor]);
            let opcode = if skipped % 2 == 0 { Opcode::Add } else { Opcode::Sub };
            sum = if skipped == 0 { term } else { self.float(opcode, [sum, term]) };
        }
        sum
    }

    /// Nothing, for an operation that works on each component.
    pub fn matrix_product(
        &mut self,
        operator: BinaryOperator,
        left: &Operand,
        right: &Operand,
    ) -> Option<Vec<Word>> {
        use TypeInner::{Matrix, Vector};
        let rows = match (operator, left.inner, right.inner) {
            (BinaryOperator::Multiply, &Matrix { rows, .. }, Matrix { .. } | Vector { .. }) => rows as usize,
            (BinaryOperator::Multiply, Vector { .. }, Matrix { .. }) => 1,
            _ => return None,
        };
        let pairs = right
            .words
            .chunks(left.words.len() / rows)
            .flat_map(|column| (0..rows).map(move |index| (index, column)));
        Some(
            pairs
                .map(|(index, column)| self.dot(Type::F32, &row(&left.words, rows, index), column))
                .collect(),
        )
    }
}

fn row(matrix: &[Word], rows: usize, index: usize) -> Vec<Word> {
    matrix[index..].iter().step_by(rows).copied().collect()
}
