//! Barriers, fences and warp-wide operations.

use super::{Lowered, Lowering, Modifiers, known};
use crate::ir::{
    Alu, Barrier, BarrierKind, Collective, FoldOver, Op, Opcode, Shuffle, Special, Type, Vote, Word,
};
use crate::ptx::syntax::Operand;

impl<'a> Lowering<'a> {
    pub(super) fn sync(
        &mut self,
        name: &str,
        modifiers: &mut Modifiers,
        operands: &[Operand<'a>],
    ) -> Lowered {
        match (name, operands) {
            ("membar" | "fence", []) => {
                modifiers.ignore(&["sc", "acq_rel", "acquire", "release"]);
                self.ir.push(Op::Fence(modifiers.take_scope()), &[], &[]);
                Ok(())
            }
            ("activemask", [to]) => {
                let mask = self.ir.emit_word(Op::Special(Special::ActiveMask), &[]);
                self.write(to, mask.into(), modifiers.take_type()?)
            }
            ("bar", [mask]) if modifiers.take("warp") && modifiers.take("sync") => {
                let mask = self.word(mask)?;
                self.ir.push(Op::Collective(Collective::Sync), &[], &[mask]);
                Ok(())
            }
            ("bar" | "barrier", _) => self.barrier(modifiers, operands),
            (_, [to, values @ .., mask]) if modifiers.take("sync") => {
                self.collective(name, modifiers, to, values, mask)
            }
            _ => known(None),
        }
    }

    fn barrier(&mut self, modifiers: &mut Modifiers, operands: &[Operand<'a>]) -> Lowered {
        modifiers.ignore(&["cta", "aligned", "red", "u32", "pred"]);
        use BarrierKind::*;
        let kind = known(modifiers.take_one_of(&[
            ("sync", Wait),
            ("arrive", Arrive),
            ("popc", Count),
            ("and", All),
            ("or", Any),
        ]))?;
        let (to, inputs, truth) = match (kind, operands) {
            (Wait | Arrive, inputs) => (None, inputs, Word::ZERO),
            (_, [to, inputs @ .., truth]) => (Some(to), inputs, self.word(truth)?),
            _ => return known(None),
        };
        let number = self.word(known(inputs.first())?)?;
        let thread_count = inputs.get(1).map_or(Ok(Word::ZERO), |count| self.word(count))?;
        // OpenCL has one barrier, and its header writes the fence flags in place of a number.
        let (number, fences) = match number {
            Word::Const(flags) if self.linked.is_opencl => (Word::ZERO, flags),
            _ => (number, 3),
        };
        let barrier =
            Op::Barrier(Barrier { kind, orders_shared: fences & 1 != 0, orders_global: fences & 2 != 0 });
        let results = self.ir.emit(barrier, to.iter().count(), &[number, thread_count, truth]);
        to.map_or(Ok(()), |to| self.write_word(to, results[0]))
    }

    fn collective(
        &mut self,
        name: &str,
        modifiers: &mut Modifiers,
        to: &Operand<'a>,
        values: &[Operand<'a>],
        mask: &Operand<'a>,
    ) -> Lowered {
        let ty = modifiers.take_type()?;
        let collective = known(match (name, values.len()) {
            ("shfl", 3) => {
                let modes = [
                    ("up", Shuffle::Up),
                    ("down", Shuffle::Down),
                    ("bfly", Shuffle::Butterfly),
                    ("idx", Shuffle::Index),
                ];
                modifiers.take_one_of(&modes).map(Collective::Shuffle)
            }
            ("vote", 1) => {
                let votes = [
                    ("all", Vote::All),
                    ("any", Vote::Any),
                    ("uni", Vote::Uniform),
                    ("ballot", Vote::Ballot),
                ];
                modifiers.take_one_of(&votes).map(Collective::Vote)
            }
            ("match", 1) => {
                modifiers.take_one_of(&[("any", Collective::MatchAny), ("all", Collective::MatchAll)])
            }
            ("redux", 1) if matches!(ty, Type::U32 | Type::S32) => {
                use Opcode::*;
                let opcode = modifiers.take_one_of(&[
                    ("add", Add),
                    ("min", Min),
                    ("max", Max),
                    ("and", And),
                    ("or", Or),
                    ("xor", Xor),
                ]);
                opcode.map(|opcode| Collective::Fold { alu: Alu::new(opcode, ty), over: FoldOver::AllLanes })
            }
            _ => None,
        })?;
        let mut words = vec![self.word(mask)?];
        for value in values {
            let value = self.read(value, ty)?;
            words.extend(&[value.lo, value.hi][..if name == "match" { 2 } else { 1 }]);
        }
        let results = self.ir.emit(Op::Collective(collective), to.members().len().min(2), &words);
        to.members().iter().zip(results).try_for_each(|(to, word)| self.write_word(to, word))
    }
}
