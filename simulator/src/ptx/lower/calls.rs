//! Parameters, calls and returns. A parameter's bytes live in registers, four to each.

use super::{Lowered, Lowering, Modifiers, Refusal, known};
use crate::ir::{Access, Builtin, Exit, LocalId, Op, Reg, Type, Value, Word};
use crate::ptx::PtxError;
use crate::ptx::link::{Symbol, plain_name};
use crate::ptx::syntax::{Declaration, Operand, Statement};
use crate::ptx::unit::Header;

const MAX_PARAM_BYTES: u64 = 1 << 15;

#[derive(Clone)]
pub enum ParamVariable {
    /// At this offset among the kernel's arguments.
    Kernel(u32),
    Words(Vec<Reg>),
    /// Its address is taken, so it has been copied to the frame.
    Spilled(LocalId),
}

fn word_count(declaration: &Declaration) -> Result<usize, PtxError> {
    match declaration.bytes() {
        bytes @ ..=MAX_PARAM_BYTES => Ok(bytes.div_ceil(4) as usize),
        _ => Err(PtxError(format!("a parameter of more than {MAX_PARAM_BYTES} bytes"))),
    }
}

impl<'a> Lowering<'a> {
    /// Zeros stand in for padding, which nothing writes.
    fn zeroed_words(&mut self, declaration: &Declaration) -> Result<Vec<Reg>, PtxError> {
        let words: Vec<Reg> = (0..word_count(declaration)?).map(|_| self.ir.register()).collect();
        if declaration.length.is_some() || declaration.ty.bits() < 32 {
            words.iter().for_each(|&word| self.ir.assign(word, Word::ZERO));
        }
        Ok(words)
    }

    pub(super) fn new_param(&mut self, declaration: &Declaration) -> Result<ParamVariable, PtxError> {
        self.zeroed_words(declaration).map(ParamVariable::Words)
    }

    pub(super) fn declare_signature(
        &mut self,
        header: &Header<'a>,
        body: &[Statement],
    ) -> Result<(), PtxError> {
        let mut end = 0u32;
        for param in &header.params {
            let is_address_taken = || {
                let mut sources = body.iter().filter_map(|statement| match statement {
                    Statement::Instruction(instruction) => instruction.operands.get(1)?.name(),
                    _ => None,
                });
                sources.any(|source| source == param.name)
            };
            let variable = if header.is_kernel {
                let offset = end.next_multiple_of(param.align);
                end = offset + param.bytes() as u32;
                ParamVariable::Kernel(offset)
            } else {
                let words: Vec<Reg> = (0..word_count(param)?).map(|_| self.ir.parameter()).collect();
                if is_address_taken() { self.spill(&words) } else { ParamVariable::Words(words) }
            };
            self.scope().params.insert(param.name, variable);
        }
        for result in &header.returns {
            let words = self.zeroed_words(result)?;
            self.returned.extend(words.iter().map(|&word| Word::Reg(word)));
            self.scope().params.insert(result.name, ParamVariable::Words(words));
        }
        Ok(())
    }

    fn spill(&mut self, words: &[Reg]) -> ParamVariable {
        let local = self.ir.local(None, None, 4 * words.len() as u32);
        let address = self.ir.emit_wide(Op::AddressOfLocal(local), &[]);
        for (offset, &word) in (0..).step_by(4).zip(words) {
            self.ir.push(
                Op::Store(Access { offset, ..Access::WORDS }),
                &[],
                &[address.lo, address.hi, word.into()],
            );
        }
        ParamVariable::Spilled(local)
    }

    pub(super) fn param(&self, name: &str) -> Option<&ParamVariable> {
        self.scopes.iter().rev().find_map(|scope| scope.params.get(name))
    }

    pub(super) fn address_of_param(&mut self, name: &str) -> Option<Value> {
        match *self.param(name)? {
            ParamVariable::Kernel(offset) => {
                let arguments = self.ir.emit_wide(Op::AddressOfArguments, &[]);
                Some(self.offset_by(arguments, offset.into()))
            }
            ParamVariable::Spilled(local) => Some(self.ir.emit_wide(Op::AddressOfLocal(local), &[])),
            ParamVariable::Words(_) => None,
        }
    }

    fn param_word(&self, name: &str, offset: u32) -> Lowered<Reg> {
        let Some(ParamVariable::Words(words)) = self.param(name) else { return known(None) };
        known(words.get(offset as usize / 4).copied())
    }

    /// A piece of at most four bytes, extended to a word.
    pub(super) fn read_param(&mut self, name: &str, offset: u32, ty: Type) -> Lowered<Word> {
        if let Some(&ParamVariable::Kernel(start)) = self.param(name) {
            let word = self.ir.emit_word(
                Op::Argument { offset: start.saturating_add(offset), bytes: ty.bytes() as u8 },
                &[],
            );
            return Ok(if ty.is_signed() { self.extract_bits(word, 0, ty) } else { word });
        }
        let word = self.param_word(name, offset)?;
        Ok(self.extract_bits(word.into(), offset % 4 * 8, ty))
    }

    pub(super) fn write_param(&mut self, name: &str, offset: u32, piece: Word, ty: Type) -> Lowered {
        let word = self.param_word(name, offset)?;
        let whole = if ty.bits() < 32 {
            self.insert_bits(word.into(), piece, offset % 4 * 8, ty.bits())
        } else {
            piece
        };
        self.ir.assign(word, whole);
        Ok(())
    }

    fn words_of(&self, list: Option<&Operand>) -> Lowered<Vec<Reg>> {
        let mut all = Vec::new();
        for param in list.map(Operand::members).unwrap_or_default() {
            let Some(ParamVariable::Words(words)) = self.param(known(param.name())?) else {
                return known(None);
            };
            all.extend(words);
        }
        Ok(all)
    }

    pub(super) fn call_or_return(
        &mut self,
        name: &str,
        modifiers: &mut Modifiers,
        operands: &[Operand<'a>],
    ) -> Lowered {
        modifiers.ignore(&["uni"]);
        match name {
            "ret" => self.ir.leave(Exit::Return(self.returned.clone())),
            "exit" => self.ir.leave(Exit::EndThread),
            "call" => return self.call(operands),
            _ => self.ir.push(Op::Builtin(Builtin::Trap), &[], &[]),
        }
        Ok(())
    }

    fn call(&mut self, operands: &[Operand<'a>]) -> Lowered {
        let is_list = |operand: &&Operand| matches!(operand, Operand::Group(_));
        let position = known(operands.iter().position(|operand| operand.name().is_some()))?;
        let callee = known(operands[position].name())?;
        let results = self.words_of(operands.first().filter(is_list))?;
        let mut arguments: Vec<Word> =
            self.words_of(operands.get(position + 1).filter(is_list))?.into_iter().map(Word::Reg).collect();
        let op = match (self.linked.resolve(self.id, callee), callee.trim_start_matches("__cudaCDP2")) {
            // A kernel reads its parameters from the launch, so it would not see these arguments.
            (Some(Symbol::Function(function)), _)
                if self.linked.is_opencl && self.linked.is_kernel(function) =>
            {
                return Err(Refusal(Some(format!("calling the kernel `{callee}` as a function"))));
            }
            (Some(Symbol::Function(function)), _) => Op::Call(function),
            (_, "vprintf" | "printf") => Op::Builtin(Builtin::Printf),
            (_, "__assertfail") => Op::Builtin(Builtin::AssertFailed),
            (_, "malloc") => Op::Builtin(Builtin::Malloc),
            (_, "free") => Op::Builtin(Builtin::Free),
            (_, "GetParameterBufferV2") => Op::Builtin(Builtin::PrepareLaunch),
            (_, "LaunchDeviceV2" | "LaunchDeviceV2_ptsz") => Op::Builtin(Builtin::Launch),
            // Children run one after another, so every stream is the null one; a refused launch is a finding.
            (_, name @ ("StreamCreateWithFlags" | "StreamDestroy" | "GetLastError" | "PeekAtLastError")) => {
                if let ("StreamCreateWithFlags", &[lo, hi, ..]) = (name, &arguments[..]) {
                    self.ir.push(Op::Store(Access::WORDS), &[], &[lo, hi, Word::ZERO, Word::ZERO]);
                }
                results.into_iter().for_each(|result| self.ir.assign(result, Word::ZERO));
                return Ok(());
            }
            _ if callee.starts_with('%') => {
                let pointer = self.named(callee)?;
                arguments.splice(..0, [pointer.lo, pointer.hi]);
                Op::CallIndirect
            }
            _ => {
                return Err(Refusal(Some(format!(
                    "calling `{}` from a kernel",
                    plain_name(&callee.replace("__cudaCDP2", "cuda"))
                ))));
            }
        };
        self.ir.push(op, &results, &arguments);
        Ok(())
    }
}
