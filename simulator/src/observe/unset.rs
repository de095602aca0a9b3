//! Values that nothing has set. They flow through copies and arithmetic, and are reported only
//! where they come to matter, so that copying a half-filled struct or tile raises no alarm.

use rustc_hash::FxHashMap;
use warpschool_api::FindingKind;

use super::findings::{Fault, Wording};
use super::names::on_line;
use crate::alu::Slots;
use crate::code::Slot;
use crate::exec::{Action, Area, Executor, Request};
use crate::ir::{Alu, Declaration, FunctionId, Opcode, Place};
use crate::lanes::{WARP_SIZE, first_lane, lanes_in, lanes_where};

const GLOBAL_ADVICE: &str =
    "New device memory is not zero. Copy to it or clear it first, or sum in a variable and store the result.";
const SHARED_ADVICE: &str =
    "does not start at zero. Fill every element that is read, also those past the end of the data.";
const LOCAL_ADVICE: &str =
    "A local variable or array does not start at zero. Give it values before reading it.";

/// The lanes of a row that hold no value, and where one of them came from.
#[derive(Debug, Clone, Copy)]
pub struct Unset {
    pub lanes: u32,
    pub source: u32,
}

impl Unset {
    pub const NONE: Self = Self { lanes: 0, source: 0 };

    #[inline]
    pub fn among(self, lanes: u32) -> Self {
        Self { lanes: self.lanes & lanes, ..self }
    }

    #[inline]
    pub fn or(self, other: Self) -> Self {
        Self {
            lanes: self.lanes | other.lanes,
            source: if self.lanes != 0 { self.source } else { other.source },
        }
    }
}

/// A use that makes an unset value matter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Branch,
    Address,
    Atomic,
    Output,
}

enum Source {
    /// A variable in a register, which nothing has computed with yet.
    Variable(Option<Declaration>),
    Read {
        fault: Fault,
        wording: Wording,
        in_library: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Site {
    Register(FunctionId, Slot),
    Variable(u32, Option<Place>),
    Memory(Area, Option<Place>),
    Shuffle(Option<Place>),
}

#[derive(Default)]
pub struct Sources {
    list: Vec<Source>,
    indices: FxHashMap<Site, u32>,
    /// The sources of unset values that were stored in shared or local memory, by offset.
    stored: FxHashMap<(Area, u32), u32>,
}

impl Sources {
    pub fn start_block(&mut self) {
        self.stored.clear();
    }

    pub fn variable(
        &mut self,
        (function, slot): (FunctionId, Slot),
        declaration: &Option<Declaration>,
        lanes: u32,
    ) -> Unset {
        let site = Site::Register(function, slot);
        let source = self
            .indices
            .get(&site)
            .copied()
            .unwrap_or_else(|| self.add(site, Source::Variable(declaration.clone())));
        Unset { lanes, source }
    }

    fn add(&mut self, site: Site, source: Source) -> u32 {
        self.indices.insert(site, self.list.len() as u32);
        self.list.push(source);
        self.list.len() as u32 - 1
    }
}

impl Executor<'_, '_> {
    fn sources(&mut self) -> Option<&mut Sources> {
        Some(&mut self.machine.checks.as_mut()?.unset)
    }

    /// The source for a site, which is worded the first time.
    pub fn unset_source(
        &mut self,
        site: Site,
        kind: FindingKind,
        lanes: u32,
        wording: impl FnOnce(&Self) -> Wording,
    ) -> Unset {
        let Some(sources) = self.sources().filter(|_| lanes != 0) else { return Unset::NONE };
        if let Some(&source) = sources.indices.get(&site) {
            return Unset { lanes, source };
        }
        let is_students = matches!(site, Site::Variable(source, _) if matches!(sources.list[source as usize], Source::Variable(Some(_))));
        let in_library = self.origin().in_library && !is_students;
        let source =
            Source::Read { fault: Fault::error(kind, self.place()), wording: wording(self), in_library };
        self.sources().map_or(Unset::NONE, |sources| Unset { lanes, source: sources.add(site, source) })
    }

    /// An unset variable is blamed on the first line that does more than copy it.
    fn blame_here(&mut self, unset: Unset) -> Unset {
        let place = self.place();
        let source =
            self.sources().filter(|_| unset.lanes != 0).map(|sources| &sources.list[unset.source as usize]);
        let Some(Source::Variable(declaration)) = source else { return unset };
        let declaration = declaration.clone();
        self.unset_source(
            Site::Variable(unset.source, place),
            FindingKind::Uninitialized,
            unset.lanes,
            |this| {
                let variable = declaration
                    .as_ref()
                    .map_or("a variable".to_owned(), |declared| format!("`{}`", declared.name));
                let access = this.describe_access(&variable, Action::Load, first_lane(unset.lanes));
                let declared =
                    declaration.map_or_else(String::new, |declared| format!(", on line {}", declared.line));
                let advice = format!(
                    "A variable does not start at zero. Give it a value where it is declared{declared}."
                );
                Wording::new(format!("{access} before it has been given a value."), advice)
            },
        )
    }

    /// To be called before the operation overwrites anything.
    pub fn propagate_unset(&mut self, alu: Alu, slots: &Slots) {
        let (registers, lanes) = (&self.warp.registers, self.path.lanes);
        let word = |index: usize| registers.unset_in(self.row_index(slots.operands[index]), lanes);
        let [a, b, c] = [0, 2, 4].map(|index| word(index).or(word(index + 1)));
        let mut unset = a.or(b).or(c);
        if unset.lanes != 0 {
            let row = |index: usize| &registers.rows[self.row_index(slots.operands[index])];
            unset = match alu.opcode {
                Opcode::Select => {
                    let chosen = lanes_where(|lane| row(4)[lane] != 0);
                    c.or(a.among(chosen)).or(b.among(!chosen))
                }
                // These fill words piece by piece, as for small fields.
                Opcode::InsertBits | Opcode::PermuteBytes => c.or(a.among(b.lanes)),
                // Clearing a few bits is how a bit-field is assigned, and false-and-anything is false.
                Opcode::And => {
                    let decides = |index: usize| {
                        lanes_where(|lane| row(index)[lane] == 0 || row(index)[lane] >> 28 == 0xf)
                    };
                    a.among(b.lanes | !decides(2)).or(b.among(a.lanes | !decides(0)))
                }
                _ => unset,
            };
            unset = self.blame_here(unset);
        }
        for result in slots.results {
            self.warp.registers.mark(self.row_index(result), lanes, unset);
        }
    }

    #[inline(always)]
    pub fn check_use(&mut self, slots: &[Slot], purpose: Use) {
        if self.warp.registers.any_unset {
            let unset =
                slots.iter().map(|&slot| self.warp.registers.unset_in(self.row_index(slot), self.path.lanes));
            self.report_use(unset.fold(Unset::NONE, Unset::or), purpose);
        }
    }

    /// False if there is nothing to report, or if the value is a library's own business.
    fn report_use(&mut self, unset: Unset, purpose: Use) -> bool {
        if unset.lanes == 0 {
            return false;
        }
        let (unset, place, used_in_library) =
            (self.blame_here(unset), self.place(), self.origin().in_library);
        let Some(&Source::Read { fault, in_library, .. }) =
            self.sources().map(|sources| &sources.list[unset.source as usize])
        else {
            return false;
        };
        if in_library && used_in_library {
            return false;
        }
        self.report(fault, unset.lanes, |this| {
            let checks = this.machine.checks.as_ref().expect("only the check pass reports");
            let Source::Read { wording, .. } = &checks.unset.list[unset.source as usize] else {
                unreachable!("matched above")
            };
            let effect = match purpose {
                Use::Branch => "decides a branch",
                Use::Address => "is used to reach memory",
                Use::Atomic => "goes into an atomic operation",
                Use::Output => "is stored in global memory",
            };
            Wording {
                message: format!("{} What comes of it {effect}{}.", wording.message, on_line(place)),
                ..wording.clone()
            }
        });
        true
    }

    fn lanes_reading_unset(&mut self, request: &Request, skip: u32, bytes: u32) -> u32 {
        let (_, set) = self.storage(request.extent.area);
        if request.is_word_run
            && set.has_all(request.offsets[0] as usize..request.offsets[WARP_SIZE - 1] as usize + 4)
        {
            return 0;
        }
        request.lanes
            & lanes_where(|lane| !set.has_any((request.offsets[lane] + skip) as usize, bytes as usize))
    }

    /// A word counts as set if any of its bytes is, since the others may be padding.
    pub fn track_load(&mut self, request: &Request, skip: u32, bytes: u32, result: Slot) {
        let lanes = self.lanes_reading_unset(request, skip, bytes);
        if lanes == 0 {
            return;
        }
        let (area, offset) = (request.extent.area, request.offsets[first_lane(lanes)] + skip);
        let stored =
            self.sources().and_then(|sources| sources.stored.get(&(stored_area(area), offset)).copied());
        let unset = match stored {
            Some(source) => Unset { lanes, source },
            // Libraries read their own scratch memory whole, and ignore what they did not fill.
            None if self.origin().in_library && !matches!(area, Area::Global(_)) => return,
            None => self.memory_source(request, lanes, skip, bytes, Action::Load),
        };
        self.warp.registers.mark(self.row_index(result), request.lanes, unset);
    }

    fn memory_source(
        &mut self,
        request: &Request,
        lanes: u32,
        skip: u32,
        bytes: u32,
        action: Action,
    ) -> Unset {
        let (extent, position) = (&request.extent, |lane: usize| i64::from(request.position(lane) + skip));
        let is_meant = |&lane: &usize| {
            let subject = self.machine.subject(extent, position(lane));
            // A nameless local is the compiler's own.
            !subject.is_padding(position(lane))
                && (subject.is_named() || !matches!(extent.area, Area::Local(_)))
        };
        let lanes = lanes_in(lanes).filter(is_meant).fold(0, |lanes, lane| lanes | 1 << lane);
        self.unset_source(
            Site::Memory(extent.area, self.place()),
            FindingKind::Uninitialized,
            lanes,
            |this| {
                let lane = first_lane(lanes);
                let part = this.machine.subject(extent, position(lane)).part(position(lane), bytes);
                let advice = match extent.area {
                    Area::Global(_) => GLOBAL_ADVICE.to_owned(),
                    Area::Shared(_) => format!("{} {SHARED_ADVICE}", this.machine.words().shared_memory),
                    Area::Local(_) => LOCAL_ADVICE.to_owned(),
                };
                Wording::new(
                    format!("{} before anything has written it.", this.describe_access(&part, action, lane)),
                    advice,
                )
            },
        )
    }

    /// To be called after the store has marked its bytes set.
    pub fn track_store(&mut self, request: &Request, skip: u32, bytes: u32, value: Slot) {
        let (unset, area) =
            (self.warp.registers.unset_in(self.row_index(value), request.lanes), request.extent.area);
        let is_global = matches!(area, Area::Global(_));
        if unset.lanes == 0 || is_global && self.report_use(unset, Use::Output) {
            return;
        }
        let unset = self.blame_here(unset);
        for offset in lanes_in(unset.lanes).map(|lane| request.offsets[lane] + skip) {
            self.storage(area).1.mark(offset as usize..(offset + bytes) as usize, false);
            if let Some(sources) = self.sources().filter(|_| !is_global) {
                sources.stored.insert((stored_area(area), offset), unset.source);
            }
        }
    }

    pub fn check_atomic_target(&mut self, request: &Request) {
        let lanes = self.lanes_reading_unset(request, 0, request.bytes);
        if lanes == 0 || self.place().is_none() {
            return;
        }
        let unset = self.memory_source(request, lanes, 0, request.bytes, Action::Atomic);
        let source =
            self.sources().filter(|_| unset.lanes != 0).map(|sources| &sources.list[unset.source as usize]);
        if let Some(Source::Read { fault, wording, .. }) = source {
            let (fault, wording) = (*fault, wording.clone());
            self.report(fault, unset.lanes, |_| wording);
        }
    }
}

/// One local can be reached through several extents.
fn stored_area(area: Area) -> Area {
    if let Area::Local(_) = area { Area::Local(0) } else { area }
}
