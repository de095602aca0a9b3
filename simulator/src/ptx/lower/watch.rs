//! The notes of a watched build: where lines begin, and what variables hold.
//!
//! nvcc's location lists run on through the text, into blocks where their register is stale. Where a range
//! begins, though, the variable has just been given that value, so that is where it is noted.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Lowering;
use super::calls::ParamVariable;
use super::slots::depot_offset;
use crate::ir::{Named, Note, Op, Type, Word};
use crate::ptx::debug_info::Home;
use crate::ptx::debug_scopes::Scoped;
use crate::ptx::syntax::{Instruction, Operand, Statement};

#[derive(Default)]
pub struct Watch<'a> {
    variables: Vec<&'a Scoped>,
    /// What changes at each label.
    events: FxHashMap<&'a str, Vec<Event<'a>>>,
    /// The open scopes but for the function's own, and whether each is an inlined call.
    open: Vec<(usize, bool)>,
    /// The variables that each register holds here.
    held: FxHashMap<&'a str, Vec<&'a Arc<Named>>>,
    /// The last `.loc` is a statement of the student's.
    is_on_line: bool,
    is_line_due: bool,
}

#[derive(Clone, Copy)]
enum Event<'a> {
    Open(usize, bool),
    Close(usize),
    Hold(&'a str, &'a Arc<Named>),
    Release(&'a str, &'a Arc<Named>),
}

impl<'a> Lowering<'a> {
    /// To be called after the signature is declared and the slots are chosen.
    pub(super) fn begin_watch(&mut self) {
        let mut watch = Watch::default();
        let scopes = self.debug.map(|debug| &debug.scopes);
        for (scope, lexical) in (1..).zip(scopes.iter().flat_map(|scopes| &scopes.inner)) {
            let events = [Event::Open(scope, lexical.is_call), Event::Close(scope)];
            for (label, event) in lexical.labels.iter().zip(events) {
                watch.events.entry(label).or_default().push(event);
            }
        }
        let variables = scopes.into_iter().flat_map(|scopes| &scopes.variables);
        for variable in variables.filter(|variable| self.source.files.contains_key(&variable.file)) {
            let (named, mut has_home) = (&variable.named, false);
            for (labels, home) in &variable.homes {
                match (labels, home) {
                    // One register may be only a piece of a struct.
                    (_, Home::Register(_)) if named.parts.len() != 1 => continue,
                    (None, Home::Register(register)) => watch.held.entry(register).or_default().push(named),
                    (Some([start, end]), Home::Register(register)) => {
                        watch.events.entry(start).or_default().push(Event::Hold(register, named));
                        watch.events.entry(end).or_default().push(Event::Release(register, named));
                    }
                    (_, Home::Symbol(symbol)) if self.note_param(symbol, named).is_none() => continue,
                    (_, Home::Symbol(_) | Home::Frame(_)) => {}
                }
                has_home = true;
            }
            watch.variables.extend(has_home.then_some(variable));
        }
        self.watch = Some(watch);
    }

    fn note(&mut self, note: Note, operands: &[Word]) {
        self.ir.push(Op::Note(note), &[], operands);
    }

    fn note_param(&mut self, symbol: &str, named: &Arc<Named>) -> Option<()> {
        self.param(symbol).filter(|param| !matches!(param, ParamVariable::Spilled(_)))?;
        let offsets = (0..named.bytes()).step_by(4);
        let words: Option<Vec<Word>> =
            offsets.map(|offset| self.read_param(symbol, offset, Type::U32).ok()).collect();
        self.note(Note::Value(named.clone()), &words?);
        Some(())
    }

    fn note_register(&mut self, register: &'a str, named: &Arc<Named>) {
        if let Some(register) = self.register(register) {
            let words: Vec<Word> = [register.lo].into_iter().chain(register.hi).map(Word::Reg).collect();
            self.note(Note::Value(named.clone()), &words);
        }
    }

    /// To be called before a statement is lowered.
    pub(super) fn watch_before(&mut self, statement: &Statement<'a>) {
        let Some(watch) = &mut self.watch else { return };
        match statement {
            // Line 0 is the compiler's own code, and column 0 a function's prologue.
            &Statement::Location { at: [file, line, column], .. } => {
                watch.is_on_line = self.source.files.contains_key(&file) && line != 0 && column != 0;
                watch.is_line_due = true;
            }
            Statement::Label(label) => watch.is_line_due |= !label.starts_with("$L__tmp"),
            Statement::Instruction(Instruction { opcode, .. }) => {
                let is_due = std::mem::replace(&mut watch.is_line_due, opcode.starts_with("call"));
                if let Some(place) = self.ir.place.filter(|_| is_due && watch.is_on_line) {
                    let visible = watch.visible_on(place.line);
                    self.note(Note::Line(visible), &[]);
                }
            }
            _ => {}
        }
    }

    pub(super) fn watch_after(&mut self, statement: &Statement<'a>) {
        let Some(mut watch) = self.watch.take() else { return };
        match statement {
            Statement::Label(label) => {
                let mut events = watch.events.remove(label).unwrap_or_default();
                events.sort_by_key(|event| matches!(event, Event::Hold(..) | Event::Close(_)));
                for event in events {
                    watch.apply(event);
                    if let Event::Hold(register, named) = event {
                        self.note_register(register, named);
                    }
                }
            }
            Statement::Declare(declarations)
                if declarations.iter().any(|declared| declared.name.starts_with("__local_depot")) =>
            {
                self.note_homes(&watch);
            }
            Statement::Instruction(Instruction { operands, .. }) if !operands.is_empty() => {
                for register in operands[0].members().iter().filter_map(Operand::name) {
                    for named in watch.held.get(register).into_iter().flatten() {
                        self.note_register(register, named);
                    }
                }
                if let (Some(slot), Some(offset)) = (self.slot(&operands[0]), depot_offset(&operands[0])) {
                    let words: Vec<Word> = slot.map(Word::Reg).collect();
                    for (_, named) in watch.in_frame().filter(|&(home, _)| i64::from(home) == offset) {
                        self.note(Note::Value(named.clone()), &words);
                    }
                }
            }
            _ => {}
        }
        self.watch = Some(watch);
    }

    fn note_homes(&mut self, watch: &Watch) {
        for (offset, named) in watch.in_frame() {
            let holds = |&&(_, start, bytes): &&(_, u32, u32)| start == offset && bytes >= named.bytes();
            let local = self.depot.iter().find(holds).filter(|_| !self.slots.contains_key(&offset.into()));
            if let Some(&(local, ..)) = local {
                let address = self.ir.emit_wide(Op::AddressOfLocal(local), &[]);
                self.note(Note::Home(named.clone()), &[address.lo, address.hi]);
            }
        }
    }
}

impl<'a> Watch<'a> {
    fn apply(&mut self, event: Event<'a>) {
        match event {
            Event::Open(scope, is_call) => self.open.push((scope, is_call)),
            Event::Close(scope) => self.open.retain(|&(open, _)| open != scope),
            Event::Hold(register, named) => self.held.entry(register).or_default().push(named),
            Event::Release(register, named) => {
                self.held.entry(register).or_default().retain(|held| !Arc::ptr_eq(held, named));
            }
        }
    }

    fn in_frame(&self) -> impl Iterator<Item = (u32, &'a Arc<Named>)> {
        self.variables.iter().filter_map(|variable| match variable.homes.first()?.1 {
            Home::Frame(offset) => Some((offset, &variable.named)),
            _ => None,
        })
    }

    fn visible_on(&self, line: u32) -> Arc<[Arc<Named>]> {
        let calls = self.open.iter().filter(|&&(_, is_call)| is_call);
        let owner = calls.map(|&(scope, _)| scope).max().unwrap_or(0);
        let is_open = |scope: usize| scope == 0 || self.open.iter().any(|&(open, _)| open == scope);
        let mut visible: Vec<Arc<Named>> = (self.variables.iter())
            .filter(|each| each.owner == owner && is_open(each.scope) && each.named.line <= line)
            .map(|each| each.named.clone())
            .collect();
        visible.sort_by_key(|named| named.line);
        visible.into()
    }
}
