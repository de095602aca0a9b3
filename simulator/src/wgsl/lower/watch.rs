//! The notes of a watched build: where statements begin, and what variables hold.
//!
//! naga keeps names but no scopes, so those are read from the tokens.

use std::ops::Range;
use std::sync::Arc;

use naga::{AddressSpace, Expression, Handle, Span, Statement};

use super::memory::{Pointer, Storage};
use super::{Item, Lowering};
use crate::ir::{Named, Note, Op, Word};
use crate::wgsl::layout::Layout;
use crate::wgsl::tokens::{self, Token, text_at};

/// The variables of one inlined call.
#[derive(Default)]
pub struct Watch {
    /// In the order of the source.
    declared: Vec<Declared>,
    /// The furthest line that has been noted.
    line: u32,
}

struct Declared {
    name: String,
    span: Span,
    /// The bytes of the source in which it is in scope.
    scope: Range<usize>,
    holds: Holds,
    /// Once it has been in scope, and if it is anything that can be shown.
    named: Option<Option<Arc<Named>>>,
}

#[derive(Clone)]
enum Holds {
    Value(Handle<Expression>),
    Argument(usize),
    Variable(Pointer),
    Uniform(Pointer),
}

/// From the `;` of the declaration at this token to the end of its block, or of its `for`.
fn scope_of(tokens: &[Token], keyword: usize) -> Range<usize> {
    let end = tokens::next(tokens, keyword, ";");
    let last = if keyword > 0 && text_at(tokens, keyword - 1) == "(" {
        tokens::block_end(tokens, end)
    } else {
        let mut depth = 0;
        let closes = |token: &Token| {
            depth += i32::from(token.text == "{") - i32::from(token.text == "}");
            depth < 0
        };
        tokens[end..].iter().position(closes).map_or(end, |offset| end + offset)
    };
    tokens[end].start..tokens[last].start
}

impl Lowering<'_> {
    /// To be called once the frame's variables are declared.
    #[inline(never)]
    pub(super) fn begin_watch(&mut self) {
        let (Some(all), function) = (self.shader.watched, self.frame.routine.function) else { return };
        let name = function.name.as_deref().unwrap_or_default();
        let Some(start) = all.windows(2).position(|pair| pair[0].text == "fn" && pair[1].text == name) else {
            return;
        };
        let tokens = &all[start..=tokens::block_end(all, start)];
        let throughout = |name: &Option<String>, holds| {
            let (name, span) = (name.clone().unwrap_or_default(), Span::UNDEFINED);
            Declared { name, span, scope: 0..usize::MAX, holds, named: None }
        };
        let mut declared = Vec::new();
        for (handle, global) in self.shader.module.global_variables.iter() {
            let holds = match (global.space, self.globals.get(&handle).cloned()) {
                (AddressSpace::Private, Some(pointer)) => Holds::Variable(pointer),
                (AddressSpace::Uniform, Some(pointer)) if self.frame.exit.is_none() => {
                    Holds::Uniform(pointer)
                }
                _ => continue,
            };
            declared.push(throughout(&global.name, holds));
        }
        let arguments = function.arguments.iter().enumerate();
        declared.extend(arguments.map(|(index, each)| throughout(&each.name, Holds::Argument(index))));

        let mut locals = self.lets(tokens);
        for ((handle, local), pointer) in function.local_variables.iter().zip(&self.frame.locals) {
            let span = function.local_variables.get_span(handle);
            let (Some(name), Some(range)) = (local.name.clone(), span.to_range()) else { continue };
            let keyword = tokens.partition_point(|token| token.start < range.start).min(tokens.len() - 1);
            let (scope, holds) = (scope_of(tokens, keyword), Holds::Variable(pointer.clone()));
            locals.push(Declared { name, span, scope, holds, named: None });
        }
        locals.sort_by_key(|local| local.scope.start);
        declared.extend(locals);
        self.frame.watch = Some(Watch { declared, line: 0 });
    }

    /// naga gives each expression one name, so after `let b = a;` it knows `a` only as `b`.
    fn lets(&self, tokens: &[Token]) -> Vec<Declared> {
        let mut unclaimed: Vec<_> = self.frame.routine.function.named_expressions.iter().collect();
        let mut found = Vec::new();
        for keyword in (0..tokens.len() - 1).rev().filter(|&index| tokens[index].text == "let") {
            let (name, scope) = (tokens[keyword + 1].text, scope_of(tokens, keyword));
            let copied = found.iter().find(|(source, later): &&(&str, Declared)| {
                *source == name && scope.contains(&later.scope.start)
            });
            let holds = match (copied, unclaimed.iter().rposition(|(_, each)| *each == name)) {
                (Some((_, later)), _) => later.holds.clone(),
                (None, Some(index)) => Holds::Value(*unclaimed.remove(index).0),
                (None, None) => continue,
            };
            let equals = tokens::next(tokens, keyword, "=");
            let source = if text_at(tokens, equals + 2) == ";" { text_at(tokens, equals + 1) } else { "" };
            let span = tokens[keyword].span();
            found.push((source, Declared { name: name.to_owned(), span, scope, holds, named: None }));
        }
        found.into_iter().map(|(_, declared)| declared).collect()
    }

    fn note(&mut self, note: Note, operands: &[Word]) {
        self.builder.push(Op::Note(note), &[], operands);
    }

    // Both are kept out of the recursion over blocks, whose frames they would swell.
    #[inline(never)]
    pub(super) fn watch_before(&mut self, statement: Span) {
        let Some(line) = self.frame.watch.as_ref().and_then(|_| self.shader.source.line(statement)) else {
            return;
        };
        let (Some(mut watch), Some(range)) = (self.frame.watch.take(), statement.to_range()) else { return };
        let mut visible = Vec::new();
        for declared in watch.declared.iter_mut().filter(|each| each.scope.contains(&range.start)) {
            if declared.named.is_none() {
                // A declaration with a constant value is no statement, but is a line to stop on.
                let own_line = self.shader.source.line(declared.span).unwrap_or(0);
                if watch.line < own_line && own_line < line {
                    self.locate(declared.span);
                    self.note(Note::Line(visible.as_slice().into()), &[]);
                    self.locate(statement);
                }
                declared.named = Some(self.introduce(declared));
            }
            visible.extend(declared.named.clone().flatten());
        }
        self.note(Note::Line(visible.into()), &[]);
        watch.line = watch.line.max(line);
        self.frame.watch = Some(watch);
    }

    /// Notes a variable's first value, or its memory.
    fn introduce(&mut self, declared: &Declared) -> Option<Arc<Named>> {
        let routine = self.frame.routine;
        let (layout, words) = match &declared.holds {
            &Holds::Value(handle) => {
                let is_known = self.frame.items[handle.index()].is_some()
                    || routine.function.expressions[handle].needs_pre_emit();
                let words = is_known.then(|| self.value(handle).ok())??;
                (self.layouts.of_inner(routine.type_of(handle), self.span).ok()?, words.to_vec())
            }
            &Holds::Argument(index) => {
                let Item::Value(words) = &self.frame.arguments[index] else { return None };
                (self.layouts.of(routine.function.arguments[index].ty).ok()?, words.to_vec())
            }
            Holds::Variable(Pointer { layout, storage: Storage::Memory(memory) }) => {
                let named = Arc::new(Named::new(&declared.name, 0, &layout.shape));
                self.note(Note::Home(named.clone()), &[memory.address.lo, memory.address.hi]);
                return Some(named);
            }
            Holds::Uniform(pointer) if pointer.layout.scalars as usize > Named::MAX_PARTS => return None,
            Holds::Variable(pointer) | Holds::Uniform(pointer) => {
                (pointer.layout.clone(), self.load(pointer).ok()?)
            }
        };
        let named = Arc::new(in_words(&declared.name, &layout));
        self.note(Note::Value(named.clone()), &words[..named.parts.len()]);
        Some(named)
    }

    /// Notes the variables in registers that a statement may have changed.
    #[inline(never)]
    pub(super) fn watch_after(&mut self, statement: &Statement) {
        let Some(watch) = self.frame.watch.take() else { return };
        let stored = match *statement {
            Statement::Store { pointer, .. } => self.pointer(pointer).ok().map(|pointer| pointer.storage),
            _ => None,
        };
        for Declared { holds, named, .. } in &watch.declared {
            let (Holds::Variable(Pointer { storage: Storage::Registers(own), .. }), Some(Some(named))) =
                (holds, named)
            else {
                continue;
            };
            let is_stored = matches!(&stored, Some(Storage::Registers(part)) if own.contains(&part[0]));
            if is_stored || matches!(statement, Statement::Call { .. }) {
                let words: Vec<Word> = own[..named.parts.len()].iter().map(|&each| each.into()).collect();
                self.note(Note::Value(named.clone()), &words);
            }
        }
        self.frame.watch = Some(watch);
    }
}

/// A value has a word for each of its scalars, with no padding.
fn in_words(name: &str, layout: &Layout) -> Named {
    let mut named = Named::new(name, 0, &layout.shape);
    for (offset, part) in (0..).step_by(4).zip(&mut named.parts) {
        (part.offset, part.scalar.bytes) = (offset, 4);
    }
    named
}
