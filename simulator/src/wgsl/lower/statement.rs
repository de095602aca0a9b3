//! Control flow, calls, stores, atomics and barriers.

use naga::{AtomicFunction, Block, Expression, Handle, Statement, SwitchCase, SwitchValue};

use super::expression::scalar_type;
use super::memory::Storage;
use super::{Frame, Item, Lowering};
use crate::ir::{
    Atomic, Barrier, BarrierKind, BlockId, Comparison, Exit, Op, Opcode, Reg, Type, Update, Word,
};
use crate::wgsl::source::Checked;

/// Where `break` and `continue` go.
#[derive(Clone, Copy, Default)]
pub struct Targets {
    after: Option<BlockId>,
    continuing: Option<BlockId>,
}

impl Lowering<'_> {
    pub fn block(&mut self, block: &Block, targets: Targets) -> Checked<()> {
        self.deeper(|this| {
            block.span_iter().try_for_each(|(statement, &span)| {
                this.locate(span);
                this.spend(1)?;
                this.watch_before(span);
                this.statement(statement, targets)?;
                this.watch_after(statement);
                Ok(())
            })
        })
    }

    fn statement(&mut self, statement: &Statement, targets: Targets) -> Checked<()> {
        match statement {
            Statement::Block(block) => self.block(block, targets),
            Statement::If { condition, accept, reject } => self.branch(*condition, accept, reject, targets),
            Statement::Switch { selector, cases } => self.switch(*selector, cases, targets),
            Statement::Loop { body, continuing, break_if } => self.repeat(body, continuing, *break_if),
            Statement::Call { function, arguments, result } => self.call(*function, arguments, *result),
            _ => self.simple_statement(statement, targets),
        }
    }

    fn branch(
        &mut self,
        condition: Handle<Expression>,
        accept: &Block,
        reject: &Block,
        targets: Targets,
    ) -> Checked<()> {
        let function = self.frame.routine.function;
        // naga makes an `if` of `&&` and `||`, which the student does not see as a branch.
        let is_made_up = matches!(reject[..], [Statement::Store { pointer, .. }]
            if matches!(function.expressions[pointer], Expression::LocalVariable(local)
                if function.local_variables[local].name.is_none()));
        let condition = self.value(condition)?[0];
        let (then, after) = (self.builder.new_block(), self.builder.new_block());
        let otherwise = if reject.is_empty() { after } else { self.builder.new_block() };
        self.builder.end_block(Exit::Branch { condition, then, otherwise, counted: !is_made_up }, then);
        self.block(accept, targets)?;
        self.builder.end_block(Exit::Jump(after), otherwise);
        if !reject.is_empty() {
            self.block(reject, targets)?;
            self.builder.end_block(Exit::Jump(after), after);
        }
        Ok(())
    }

    fn switch(
        &mut self,
        selector: Handle<Expression>,
        cases: &[SwitchCase],
        targets: Targets,
    ) -> Checked<()> {
        self.spend(cases.len())?;
        let selector = self.value(selector)?[0];
        // One for each case, and then what follows the statement.
        let starts: Vec<BlockId> = (0..=cases.len()).map(|_| self.builder.new_block()).collect();
        let after = starts[cases.len()];
        let mut default = after;
        for (case, &then) in cases.iter().zip(&starts) {
            let value = match case.value {
                SwitchValue::I32(value) => value as u32,
                SwitchValue::U32(value) => value,
                SwitchValue::Default => {
                    default = then;
                    continue;
                }
            };
            let condition = self.integer(Opcode::Compare(Comparison::EQUAL), [selector, value.into()]);
            let otherwise = self.builder.new_block();
            self.builder.end_block(Exit::Branch { condition, then, otherwise, counted: true }, otherwise);
        }
        self.builder.end_block(Exit::Jump(default), starts[0]);
        for (case, &next) in cases.iter().zip(&starts[1..]) {
            self.block(&case.body, Targets { after: Some(after), ..targets })?;
            self.builder.end_block(Exit::Jump(if case.fall_through { next } else { after }), next);
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        body: &Block,
        continuing: &Block,
        break_if: Option<Handle<Expression>>,
    ) -> Checked<()> {
        let span = self.span;
        let [head, step, after] = [(); 3].map(|()| self.builder.new_block());
        self.builder.end_block(Exit::Jump(head), head);
        self.block(body, Targets { after: Some(after), continuing: Some(step) })?;
        self.locate(span);
        self.builder.end_block(Exit::Jump(step), step);
        self.block(continuing, Targets::default())?;
        let exit = match break_if {
            Some(condition) => Exit::Branch {
                condition: self.value(condition)?[0],
                then: after,
                otherwise: head,
                counted: true,
            },
            None => Exit::Jump(head),
        };
        self.builder.end_block(exit, after);
        Ok(())
    }

    fn call(
        &mut self,
        function: Handle<naga::Function>,
        arguments: &[Handle<Expression>],
        result: Option<Handle<Expression>>,
    ) -> Checked<()> {
        let (shader, span) = (self.shader, self.span);
        let arguments = arguments.iter().map(|&argument| self.item(argument)).collect::<Checked<_>>()?;
        let routine = shader.function(function);
        let scalars = match &routine.function.result {
            Some(result) => self.layouts.of(result.ty)?.scalars,
            None => 0,
        };
        self.spend(scalars)?;
        let returned: Vec<Reg> = (0..scalars).map(|_| self.builder.register()).collect();
        let after = self.builder.new_block();
        let caller = std::mem::replace(
            &mut self.frame,
            Frame::new(routine, arguments, Some((returned.clone(), after))),
        );
        self.body(&shader.usages[function.index()])?;
        self.frame = caller;
        self.locate(span);
        self.builder.end_block(Exit::Jump(after), after);
        if let Some(result) = result {
            self.define(result, returned.into_iter().map(Word::Reg).collect());
        }
        Ok(())
    }

    pub fn define(&mut self, result: Handle<Expression>, words: Vec<Word>) {
        self.frame.items[result.index()] = Some(Item::Value(words.into()));
    }

    // Kept out of the recursion over blocks, whose frames it would swell.
    #[inline(never)]
    fn simple_statement(&mut self, statement: &Statement, targets: Targets) -> Checked<()> {
        let expressions = &self.frame.routine.function.expressions;
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    self.locate(expressions.get_span(handle));
                    self.frame.items[handle.index()] = Some(self.expression(handle)?);
                }
            }
            Statement::Break | Statement::Continue => {
                let target =
                    if matches!(statement, Statement::Break) { targets.after } else { targets.continuing };
                let Some(target) = target else { return self.unsupported() };
                self.builder.leave(Exit::Jump(target));
            }
            Statement::Return { value } => {
                let words = value.map(|value| self.value(value)).transpose()?.unwrap_or_default();
                self.spend(words.len())?;
                let exit = self.frame.exit.as_ref().map_or(Exit::Return(Vec::new()), |(registers, after)| {
                    registers
                        .iter()
                        .zip(words.iter())
                        .for_each(|(&register, &word)| self.builder.assign(register, word));
                    Exit::Jump(*after)
                });
                self.builder.leave(exit);
            }
            Statement::Store { pointer, value } => {
                let pointer = self.pointer(pointer)?;
                if matches!(expressions[value], Expression::ZeroValue(_)) {
                    return self.clear(&pointer);
                }
                let words = self.value(value)?;
                self.store(&pointer, &words)?;
            }
            Statement::ControlBarrier(memories) => self.barrier(memories),
            Statement::WorkGroupUniformLoad { pointer, result } => {
                let pointer = self.pointer(pointer)?;
                self.barrier(naga::Barrier::WORK_GROUP);
                let words = self.load(&pointer)?;
                self.barrier(naga::Barrier::WORK_GROUP);
                self.define(result, words);
            }
            Statement::Atomic { pointer, fun, value, result } => self.atomic(pointer, fun, value, result)?,
            _ => self.subgroup_statement(statement)?,
        }
        Ok(())
    }

    fn barrier(&mut self, memories: naga::Barrier) {
        let barrier = Barrier {
            kind: BarrierKind::Wait,
            orders_shared: memories.contains(naga::Barrier::WORK_GROUP),
            orders_global: memories.contains(naga::Barrier::STORAGE),
        };
        self.builder.push(Op::Barrier(barrier), &[], &[Word::ZERO; 3]);
    }

    fn atomic(
        &mut self,
        pointer: Handle<Expression>,
        function: AtomicFunction,
        value: Handle<Expression>,
        result: Option<Handle<Expression>>,
    ) -> Checked<()> {
        let Storage::Memory(memory) = self.pointer(pointer)?.storage else { return self.unsupported() };
        let ty = scalar_type(self.frame.routine.type_of(value));
        let value = self.value(value)?[0];
        let combine = |opcode| (Update::Combine(opcode), value, Word::ZERO);
        let (update, b, c) = match function {
            AtomicFunction::Add => combine(Opcode::Add),
            AtomicFunction::Subtract => {
                (Update::Combine(Opcode::Add), self.builder.word(Opcode::Neg, Type::S32, [value]), Word::ZERO)
            }
            AtomicFunction::And => combine(Opcode::And),
            AtomicFunction::InclusiveOr => combine(Opcode::Or),
            AtomicFunction::ExclusiveOr => combine(Opcode::Xor),
            AtomicFunction::Min => combine(Opcode::Min),
            AtomicFunction::Max => combine(Opcode::Max),
            AtomicFunction::Exchange { compare: None } => (Update::Exchange, value, Word::ZERO),
            AtomicFunction::Exchange { compare: Some(expected) } => {
                (Update::CompareExchange, self.value(expected)?[0], value)
            }
        };
        let operands = [memory.address.lo, memory.address.hi, b, Word::ZERO, c, Word::ZERO];
        let atomic = Op::Atomic(Atomic { update, ty, offset: memory.offset as i32 });
        let mut words = self.builder.emit(atomic, usize::from(result.is_some()), &operands);
        if let Some(result) = result {
            if update == Update::CompareExchange {
                words.push(self.integer(Opcode::Compare(Comparison::EQUAL), [words[0], b]));
            }
            self.define(result, words);
        }
        Ok(())
    }
}
