//! Expressions, in functions and at module scope.

use std::rc::Rc;

use naga::proc::TypeResolution;
use naga::{
    BinaryOperator, Expression, Handle, Literal, RelationalFunction, Scalar, ScalarKind, TypeInner,
    UnaryOperator,
};

use super::memory::{Memory, Pointer, Storage, Table};
use super::{Item, Lowering, Words};
use crate::ir::{Alu, Comparison, Opcode, Rounding, Type, Word};
use crate::wgsl::layout::{Layout, missing_default};
use crate::wgsl::source::{Checked, refuse};

/// The type in which a scalar, or each scalar of a vector or matrix, is computed.
pub fn scalar_type(inner: &TypeInner) -> Type {
    match inner.scalar_kind() {
        Some(ScalarKind::Float) => Type::F32,
        Some(ScalarKind::Sint) => Type::S32,
        _ => Type::U32,
    }
}

pub fn number(value: f32) -> Word {
    Word::Const(value.to_bits())
}

/// A vector's component, or a scalar that stands for every component.
pub fn component(words: &[Word], index: usize) -> Word {
    words[index.min(words.len() - 1)]
}

/// The arena that a handle belongs to.
#[derive(Clone, Copy)]
enum Arena {
    Function,
    Module,
}

pub struct Operand<'a> {
    pub words: Words,
    pub inner: &'a TypeInner,
}

impl<'a> Lowering<'a> {
    pub fn item(&mut self, handle: Handle<Expression>) -> Checked<Item> {
        if let Some(item) = &self.frame.items[handle.index()] {
            return Ok(item.clone());
        }
        // No statement evaluates constants, variables or arguments. An initial value is needed early.
        let item = self.expression(handle)?;
        if self.frame.routine.function.expressions[handle].needs_pre_emit() {
            self.frame.items[handle.index()] = Some(item.clone());
        }
        Ok(item)
    }

    pub fn value(&mut self, handle: Handle<Expression>) -> Checked<Words> {
        match self.item(handle)? {
            Item::Value(words) => Ok(words),
            Item::Pointer(_) => self.unsupported(),
        }
    }

    pub fn pointer(&mut self, handle: Handle<Expression>) -> Checked<Pointer> {
        match self.item(handle)? {
            Item::Pointer(pointer) => Ok(pointer),
            Item::Value(_) => self.unsupported(),
        }
    }

    /// Computes each override before any branch, so that its registers are set wherever it is used.
    /// One that lacks a default is refused only if it is used.
    pub fn compute_overrides(&mut self) -> Checked<()> {
        for init in self.shader.module.overrides.iter().filter_map(|(_, each)| each.init) {
            if self.constant(init).is_err() {
                self.spend(1)?;
            }
        }
        Ok(())
    }

    pub fn constant(&mut self, handle: Handle<Expression>) -> Checked<Words> {
        if let Some(words) = self.constants.get(&handle) {
            return Ok(words.clone());
        }
        let mut words = Words::default();
        self.deeper(|this| this.compute(Arena::Module, handle).map(|computed| words = computed))?;
        self.constants.insert(handle, words.clone());
        Ok(words)
    }

    pub fn expression(&mut self, handle: Handle<Expression>) -> Checked<Item> {
        let routine = self.frame.routine;
        let is_pointer = |base| routine.type_of(base).pointer_space().is_some();
        Ok(match routine.function.expressions[handle] {
            Expression::FunctionArgument(index) => self.frame.arguments[index as usize].clone(),
            Expression::LocalVariable(local) => Item::Pointer(self.frame.locals[local.index()].clone()),
            Expression::GlobalVariable(global) => Item::Pointer(self.globals[&global].clone()),
            Expression::AccessIndex { base, index } if is_pointer(base) => {
                let base = self.pointer(base)?;
                Item::Pointer(self.member(&base, index)?)
            }
            Expression::Access { base, index } if is_pointer(base) => {
                let (base, signed) = (self.pointer(base)?, scalar_type(routine.type_of(index)).is_signed());
                let index = self.value(index)?[0];
                Item::Pointer(self.element(&base, index, signed)?)
            }
            Expression::Load { pointer } => {
                let pointer = self.pointer(pointer)?;
                self.spend(pointer.layout.scalars)?;
                Item::Value(self.load(&pointer)?.into())
            }
            Expression::ArrayLength(pointer) => match self.pointer(pointer)?.storage {
                Storage::Memory(Memory { tail_length: Some(length), .. }) => Item::Value([length].into()),
                _ => return self.unsupported(),
            },
            _ => Item::Value(self.compute(Arena::Function, handle)?),
        })
    }

    fn resolution(&self, arena: Arena, handle: Handle<Expression>) -> &'a TypeResolution {
        match arena {
            Arena::Function => &self.frame.routine.info[handle].ty,
            Arena::Module => &self.shader.info[handle],
        }
    }

    fn layout_of(&self, arena: Arena, handle: Handle<Expression>) -> Checked<Rc<Layout>> {
        match self.resolution(arena, handle) {
            TypeResolution::Handle(ty) => self.layouts.of(*ty),
            TypeResolution::Value(inner) => self.layouts.of_inner(inner, self.span),
        }
    }

    fn operand(&mut self, arena: Arena, handle: Handle<Expression>) -> Checked<Operand<'a>> {
        let words = match arena {
            Arena::Function => self.value(handle)?,
            Arena::Module => self.constant(handle)?,
        };
        Ok(Operand { words, inner: self.resolution(arena, handle).inner_with(&self.shader.module.types) })
    }

    /// An expression that touches no variable.
    fn compute(&mut self, arena: Arena, handle: Handle<Expression>) -> Checked<Words> {
        let module = self.shader.module;
        let expression = match arena {
            Arena::Function => &self.frame.routine.function.expressions[handle],
            Arena::Module => &module.global_expressions[handle],
        };
        let operands = match *expression {
            Expression::Constant(constant) => return self.constant(module.constants[constant].init),
            Expression::Override(overridden) => {
                let naga::Override { init, name, .. } = &module.overrides[overridden];
                let missing = || refuse(self.span, missing_default(name.as_deref().unwrap_or_default()));
                let init = init.map_or_else(missing, Ok)?;
                return self.constant(init);
            }
            _ => crate::wgsl::usage::operands(expression),
        };
        let layout = self.layout_of(arena, handle)?;
        self.spend(layout.scalars)?;
        let operands: Vec<Operand> =
            operands.iter().map(|&each| self.operand(arena, each)).collect::<Checked<_>>()?;
        Ok(self.apply(arena, handle, expression, &operands, layout.scalars as usize)?.into())
    }

    // Kept out of the recursion over operands, whose frames it would swell.
    #[inline(never)]
    fn apply(
        &mut self,
        arena: Arena,
        handle: Handle<Expression>,
        expression: &Expression,
        operands: &[Operand],
        scalars: usize,
    ) -> Checked<Vec<Word>> {
        let result = self.resolution(arena, handle).inner_with(&self.shader.module.types);
        let each = 0..scalars;
        Ok(match (expression, operands) {
            (Expression::Literal(literal), _) => vec![match *literal {
                Literal::F32(value) => number(value),
                Literal::F16(value) => number(value.to_f32()),
                Literal::U32(value) => value.into(),
                Literal::I32(value) => (value as u32).into(),
                Literal::Bool(value) => u32::from(value).into(),
                _ => return self.unsupported(),
            }],
            (Expression::ZeroValue(_), _) => vec![Word::ZERO; scalars],
            (Expression::Compose { .. }, _) => {
                operands.iter().flat_map(|part| part.words.iter().copied()).collect()
            }
            (Expression::Splat { .. }, [value]) => vec![value.words[0]; scalars],
            (Expression::Swizzle { pattern, .. }, [vector]) => {
                each.map(|at| vector.words[pattern[at] as usize]).collect()
            }
            (&Expression::AccessIndex { base, index }, [whole]) => {
                match self.layout_of(arena, base)?.part(index) {
                    Some(part) => whole.words[part.first_scalar as usize..][..scalars].to_vec(),
                    None => return self.unsupported(),
                }
            }
            (&Expression::Access { base, .. }, [whole, index]) => {
                let table = Table {
                    key: std::ptr::from_ref(expression).cast(),
                    name: self.name_of(arena, base).unwrap_or("value").into(),
                    words: whole.words.clone(),
                    length: (whole.words.len() / scalars) as u32,
                };
                self.index_value(table, index.words[0], scalar_type(index.inner).is_signed())?
            }
            (&Expression::Unary { op, .. }, [value]) => {
                let ty = scalar_type(value.inner);
                let words = value.words.iter().map(|&word| match op {
                    UnaryOperator::Negate => self.builder.word(Opcode::Neg, ty, [word]),
                    UnaryOperator::LogicalNot => self.integer(Opcode::Xor, [word, 1.into()]),
                    UnaryOperator::BitwiseNot => self.integer(Opcode::Xor, [word, u32::MAX.into()]),
                });
                words.collect()
            }
            (&Expression::Binary { op, .. }, [left, right]) => {
                let words = self.matrix_product(op, left, right).unwrap_or_else(|| {
                    let ty = scalar_type(left.inner);
                    each.map(|at| {
                        self.binary(op, ty, component(&left.words, at), component(&right.words, at))
                    })
                    .collect()
                });
                self.rounded_to(result, words)
            }
            (Expression::Select { .. }, [condition, accept, reject]) => each
                .map(|at| self.select(component(&condition.words, at), accept.words[at], reject.words[at]))
                .collect(),
            (&Expression::Relational { fun, .. }, [truths]) => {
                let opcode = if fun == RelationalFunction::All { Opcode::And } else { Opcode::Or };
                Vec::from_iter(
                    truths.words.iter().copied().reduce(|all, truth| self.integer(opcode, [all, truth])),
                )
            }
            (&Expression::Math { fun, .. }, _) => {
                let words = self.math(fun, operands, scalars)?;
                self.rounded_to(result, words)
            }
            (&Expression::As { target, .. }, [value]) => {
                let words = value.words.iter().map(|&word| self.convert(word, value.inner, target)).collect();
                self.rounded_to(result, words)
            }
            (Expression::Bitcast { .. }, [value]) => self.bitcast(value, result),
            _ => return self.unsupported(),
        })
    }

    fn name_of(&self, arena: Arena, handle: Handle<Expression>) -> Option<&'a str> {
        let (Arena::Function, function) = (arena, self.frame.routine.function) else { return None };
        match function.expressions[handle] {
            Expression::Constant(constant) => self.shader.module.constants[constant].name.as_deref(),
            _ => function.named_expressions.get(&handle).map(String::as_str),
        }
    }

    fn binary(&mut self, operator: BinaryOperator, ty: Type, left: Word, right: Word) -> Word {
        use BinaryOperator::*;
        let opcode = match operator {
            Add => Opcode::Add,
            Subtract => Opcode::Sub,
            Multiply => Opcode::Mul,
            Divide => Opcode::Div,
            Modulo => Opcode::Rem,
            Equal => Opcode::Compare(Comparison::EQUAL),
            NotEqual => Opcode::Compare(Comparison::NOT_EQUAL),
            Less => Opcode::Compare(Comparison::LESS),
            LessEqual => Opcode::Compare(Comparison::LESS_EQUAL),
            Greater => Opcode::Compare(Comparison::GREATER),
            GreaterEqual => Opcode::Compare(Comparison::GREATER_EQUAL),
            And | LogicalAnd => Opcode::And,
            InclusiveOr | LogicalOr => Opcode::Or,
            ExclusiveOr => Opcode::Xor,
            ShiftLeft => Opcode::Shl,
            ShiftRight => Opcode::Shr,
        };
        let right = match (operator, right) {
            (ShiftLeft | ShiftRight, Word::Const(count)) => (count % 32).into(),
            (ShiftLeft | ShiftRight, _) => self.integer(Opcode::And, [right, 31.into()]),
            (Divide | Modulo, _) if !ty.is_float() => self.divisor(ty, left, right),
            _ => right,
        };
        self.builder.word(opcode, ty, [left, right])
    }

    /// Where an integer division has no answer, WGSL divides by one.
    fn divisor(&mut self, ty: Type, dividend: Word, divisor: Word) -> Word {
        if matches!(divisor, Word::Const(bits) if bits != 0 && bits != u32::MAX) {
            return divisor;
        }
        if !ty.is_signed() {
            return self.integer(Opcode::Max, [divisor, 1.into()]);
        }
        let [is_zero, is_minus_one, is_least] = [(divisor, 0), (divisor, u32::MAX), (dividend, 1 << 31)]
            .map(|(word, bits)| self.integer(Opcode::Compare(Comparison::EQUAL), [word, bits.into()]));
        let overflows = self.integer(Opcode::And, [is_minus_one, is_least]);
        let has_no_answer = self.integer(Opcode::Or, [is_zero, overflows]);
        self.select(has_no_answer, 1.into(), divisor)
    }

    fn convert(&mut self, word: Word, from: &TypeInner, to: Scalar) -> Word {
        let (source, target) = (scalar_type(from), scalar_type(&TypeInner::Scalar(to)));
        let conversion = Alu::new(Opcode::Convert(source), target);
        match (source.is_float(), target.is_float()) {
            _ if to == Scalar::BOOL => {
                self.builder.word(Opcode::Compare(Comparison::NOT_EQUAL), source, [word, Word::ZERO])
            }
            (false, true) => self.builder.compute(conversion, &[word.into()]).lo,
            (true, false) => {
                // It saturates at the largest integer that a float can be.
                let largest = if target.is_signed() { 2_147_483_520.0 } else { 4_294_967_040.0 };
                let word = self.float(Opcode::MinNan, [word, number(largest)]);
                self.builder.compute(conversion.rounded(Rounding::Zero), &[word.into()]).lo
            }
            _ => word,
        }
    }
}
