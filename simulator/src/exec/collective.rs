//! Operations that the lanes of a warp do together. Lanes wait for all that their mask names, which
//! may come to the same operation at another step.

use super::warp::State;
use super::{Executor, Path, matrix};
use crate::alu;
use crate::ir::{Collective, FoldOver, Op, Shuffle, Vote};
use crate::lanes::{Active, Row, WARP_SIZE, first_lane, has_lane, lanes_in, lanes_where, row_from};
use crate::observe::Unset;

/// Waiting lanes that name the same mask in the same operation.
struct Party {
    collective: Collective,
    mask: u32,
    lanes: u32,
    /// The waiting paths, cut down to those lanes.
    paths: Vec<Path>,
}

impl Executor<'_, '_> {
    pub(super) fn arrive_at_collective(&mut self) {
        self.warp.park(Path { state: State::AtCollective, ..self.path });
        self.complete_full_parties(self.path.lanes);
    }

    /// For when no lane is ready to run: lanes that were waited for may have ended, or never come.
    pub(super) fn settle_collectives(&mut self) {
        let waiting = self.warp.paths_in(State::AtCollective).fold(0, |lanes, path| lanes | path.lanes);
        if waiting == 0 {
            return;
        }
        self.complete_full_parties(waiting);
        if !self.warp.has_path_in(State::Ready) && !self.warp.has_path_in(State::Yielded) {
            let party = self.party_of(first_lane(waiting));
            self.switch_to(party.paths[0]);
            self.report_absent_lanes(party.mask, party.mask & self.warp.alive & !party.lanes);
            self.complete(&party);
        }
    }

    fn complete_full_parties(&mut self, mut lanes: u32) {
        while lanes != 0 {
            let party = self.party_of(first_lane(lanes));
            lanes &= !party.lanes;
            if party.mask & self.warp.alive & !party.lanes == 0 {
                self.complete(&party);
            }
        }
    }

    fn party_of(&self, lane: usize) -> Party {
        let waiting = || {
            self.warp.paths_in(State::AtCollective).map(|path| {
                let (operation, base) = self.warp.pending(path);
                let Op::Collective(collective) = operation.op else {
                    unreachable!("the path waits at a collective")
                };
                (path, collective, &self.warp.registers.rows[base + operation.operands[0] as usize])
            })
        };
        let (_, collective, masks) =
            waiting().find(|(path, ..)| has_lane(path.lanes, lane)).expect("the lane waits");
        let mask = masks[lane];
        let paths: Vec<Path> = waiting()
            .filter(|&(_, other, _)| other == collective)
            .map(|(path, _, masks)| Path {
                lanes: path.lanes & lanes_where(|lane| masks[lane] == mask),
                ..*path
            })
            .filter(|path| path.lanes != 0)
            .collect();
        Party { collective, mask, lanes: paths.iter().fold(0, |lanes, path| lanes | path.lanes), paths }
    }

    fn complete(&mut self, party: &Party) {
        self.switch_to(party.paths[0]);
        if party.lanes & !party.mask != 0 {
            self.report_unnamed_lanes(party.mask, party.lanes & !party.mask);
        }
        let operand_count = self.warp.pending(&party.paths[0]).0.operands.len() - 1;
        let mut operands = vec![[0; WARP_SIZE]; operand_count];
        let mut unset = Unset::NONE;
        for path in &party.paths {
            let ((operation, base), active) = (self.warp.pending(path), Active::new(path.lanes));
            for (row, &slot) in operands.iter_mut().zip(&operation.operands[1..]) {
                active.blend(row, &self.warp.registers.rows[base + slot as usize]);
                unset = unset.or(self.warp.registers.unset_in(base + slot as usize, path.lanes));
            }
        }

        let (results, unset) = self.evaluate(party, &operands, unset);
        for path in &party.paths {
            let ((operation, base), active) = (self.warp.pending(path), Active::new(path.lanes));
            for (index, (row, &slot)) in results.iter().zip(&operation.results).enumerate() {
                self.warp.registers.write(base + slot as usize, row, &active);
                if index == 0 && unset.lanes != 0 {
                    self.warp.registers.mark(base + slot as usize, path.lanes, unset);
                }
            }
            self.warp.paths.iter_mut().for_each(|other| other.lanes &= !path.lanes);
            self.warp.paths.retain(|other| other.lanes != 0);
            self.warp.park(Path { step: path.step + 1, state: State::Ready, ..*path });
        }
    }

    /// The result rows, and the lanes of the first that are unset.
    fn evaluate(&mut self, party: &Party, operands: &[Row], unset: Unset) -> (Vec<Row>, Unset) {
        let members = party.lanes;
        let equal_to =
            |lane: usize| members & lanes_where(|other| operands.iter().all(|row| row[other] == row[lane]));
        let results = match party.collective {
            Collective::Sync => {
                if let Some(checks) = &mut self.machine.checks {
                    checks.races.sync_lanes(
                        &mut self.block.order,
                        self.warp.index,
                        members,
                        members == self.warp.alive,
                    );
                }
                Vec::new()
            }
            Collective::Shuffle(mode) => return self.shuffle(mode, party, operands, unset),
            Collective::Vote(vote) => {
                let ballot = members & lanes_where(|lane| operands[0][lane] != 0);
                let word = match vote {
                    Vote::Ballot => ballot,
                    Vote::All => (ballot == members).into(),
                    Vote::Any => (ballot != 0).into(),
                    Vote::Uniform => (ballot == members || ballot == 0).into(),
                };
                vec![[word; WARP_SIZE]]
            }
            Collective::MatchAny => vec![row_from(equal_to)],
            Collective::MatchAll => {
                let all_same = equal_to(first_lane(members)) == members;
                vec![[if all_same { members } else { 0 }; WARP_SIZE], [all_same.into(); WARP_SIZE]]
            }
            Collective::Fold { alu, over } => {
                let (mut row, mut total) = ([0; WARP_SIZE], None);
                for lane in lanes_in(members) {
                    let value = operands[0][lane];
                    let sum = total
                        .map_or(value, |total: u32| alu::evaluate(alu, total.into(), value.into(), 0) as u32);
                    row[lane] = if let FoldOver::BelowOwn { identity } = over {
                        total.unwrap_or(identity)
                    } else {
                        sum
                    };
                    total = Some(sum);
                }
                vec![if over == FoldOver::AllLanes { [total.unwrap_or(0); WARP_SIZE] } else { row }]
            }
            Collective::MatrixProduct(product) => matrix::multiply(product, operands),
        };
        (results, unset)
    }

    fn shuffle(&mut self, mode: Shuffle, party: &Party, operands: &[Row], unset: Unset) -> (Vec<Row>, Unset) {
        let source_of = |lane: usize| {
            let (lane, b, c) = (lane as i32, operands[1][lane] as i32 & 31, operands[2][lane] as i32);
            let segment = c >> 8 & 31;
            let bound = lane & segment | c & 31 & !segment;
            let source = match mode {
                Shuffle::Up => lane - b,
                Shuffle::Down => lane + b,
                Shuffle::Butterfly => lane ^ b,
                Shuffle::Index => lane & segment | b & !segment,
            };
            let in_range = if mode == Shuffle::Up { source >= bound } else { source <= bound };
            in_range.then_some(source as u32)
        };
        let sources = row_from(|lane| source_of(lane).unwrap_or(lane as u32));
        let values = row_from(|lane| operands[0][sources[lane] as usize % WARP_SIZE]);
        let reading =
            |set: u32| party.lanes & lanes_where(|lane| has_lane(set, sources[lane] as usize % WARP_SIZE));
        let from_absent = self.absent_source(reading(!party.lanes), &sources);
        let moved = Unset { lanes: reading(unset.lanes), ..unset };
        (vec![values, row_from(|lane| source_of(lane).is_some().into())], from_absent.or(moved))
    }
}
