//! Subgroup and quad functions, which work among the lanes that are active.

use naga::{CollectiveOperation, GatherMode, Statement, SubgroupOperation};

use super::expression::scalar_type;
use super::{Lowering, SUBGROUP_SIZE};
use crate::ir::{Alu, Collective, FoldOver, Op, Opcode, Shuffle, Special, Type, Vote, Word};
use crate::wgsl::source::Checked;

impl Lowering<'_> {
    pub fn subgroup_statement(&mut self, statement: &Statement) -> Checked<()> {
        let mask = self.special(Special::ActiveMask);
        match *statement {
            Statement::SubgroupBallot { result, predicate: Some(predicate) } => {
                let operands = [mask, self.value(predicate)?[0]];
                let ballot =
                    self.builder.emit_word(Op::Collective(Collective::Vote(Vote::Ballot)), &operands);
                self.define(result, vec![ballot, Word::ZERO, Word::ZERO, Word::ZERO]);
            }
            Statement::SubgroupGather { mode, argument, result } => {
                let (shuffle, lane) = self.source_lane(mode, mask)?;
                let last = if shuffle == Shuffle::Up { 0 } else { SUBGROUP_SIZE - 1 };
                let op = Op::Collective(Collective::Shuffle(shuffle));
                let words = self.value(argument)?;
                let words = words
                    .iter()
                    .map(|&word| self.builder.emit(op.clone(), 2, &[mask, word, lane, last.into()])[0]);
                let words = words.collect();
                self.define(result, words);
            }
            Statement::SubgroupCollectiveOperation { op, collective_op, argument, result } => {
                let inner = self.frame.routine.type_of(argument);
                let op = Op::Collective(collective(op, collective_op, scalar_type(inner)));
                let words = self.value(argument)?;
                let words =
                    words.iter().map(|&word| self.builder.emit_word(op.clone(), &[mask, word])).collect();
                let words = self.rounded_to(inner, words);
                self.define(result, words);
            }
            _ => return self.unsupported(),
        }
        Ok(())
    }

    fn source_lane(&mut self, mode: GatherMode, mask: Word) -> Checked<(Shuffle, Word)> {
        Ok(match mode {
            GatherMode::BroadcastFirst => (Shuffle::Index, self.trailing_zeros(mask)),
            GatherMode::Broadcast(lane) | GatherMode::Shuffle(lane) => (Shuffle::Index, self.value(lane)?[0]),
            GatherMode::ShuffleDown(distance) => (Shuffle::Down, self.value(distance)?[0]),
            GatherMode::ShuffleUp(distance) => (Shuffle::Up, self.value(distance)?[0]),
            GatherMode::ShuffleXor(bits) => (Shuffle::Butterfly, self.value(bits)?[0]),
            GatherMode::QuadSwap(direction) => (Shuffle::Butterfly, (direction as u32 + 1).into()),
            GatherMode::QuadBroadcast(member) => {
                let (own, member) = (self.special(Special::Lane), self.value(member)?[0]);
                let quad = self.integer(Opcode::And, [own, (!3).into()]);
                (Shuffle::Index, self.integer(Opcode::Or, [quad, member]))
            }
        })
    }
}

fn collective(operation: SubgroupOperation, extent: CollectiveOperation, ty: Type) -> Collective {
    let opcode = match operation {
        SubgroupOperation::All => return Collective::Vote(Vote::All),
        SubgroupOperation::Any => return Collective::Vote(Vote::Any),
        SubgroupOperation::Add => Opcode::Add,
        SubgroupOperation::Mul => Opcode::Mul,
        SubgroupOperation::Min => Opcode::Min,
        SubgroupOperation::Max => Opcode::Max,
        SubgroupOperation::And => Opcode::And,
        SubgroupOperation::Or => Opcode::Or,
        SubgroupOperation::Xor => Opcode::Xor,
    };
    let one = if ty == Type::F32 { 1f32.to_bits() } else { 1 };
    let over = match extent {
        CollectiveOperation::Reduce => FoldOver::AllLanes,
        CollectiveOperation::InclusiveScan => FoldOver::UpToOwn,
        CollectiveOperation::ExclusiveScan => {
            FoldOver::BelowOwn { identity: if opcode == Opcode::Mul { one } else { 0 } }
        }
    };
    Collective::Fold { alu: Alu::new(opcode, ty), over }
}
