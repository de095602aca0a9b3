//! Where each of a function's variables is in scope, and where it lives. Only a watched build reads this.

use std::sync::Arc;

use super::SHARED_TYPE_PREFIX;
use super::debug_info::{Home, Sections};
use super::debug_types::{Entry, Types};
use crate::ir::Named;

/// Scope 0 is the function's own, which is always open and is not listed.
#[derive(Default)]
pub struct Scopes {
    pub inner: Vec<Lexical>,
    pub variables: Vec<Scoped>,
    /// While reading: the scopes round the entry, with their depths.
    enclosing: Vec<(isize, usize)>,
}

pub struct Lexical {
    /// The labels that it lies between.
    pub labels: [String; 2],
    /// It is an inlined call, which hides its caller's variables.
    pub is_call: bool,
}

pub struct Scoped {
    pub named: Arc<Named>,
    pub file: u32,
    pub scope: usize,
    /// The scope of its function, or inlined call.
    pub owner: usize,
    /// Each between two labels, or else throughout.
    pub homes: Vec<(Option<[String; 2]>, Home)>,
}

impl Scopes {
    /// Takes the entries of a function, depth first.
    pub(super) fn read<'a>(
        &mut self,
        entry: &Entry<'a>,
        sections: &Sections,
        types: &mut Types<'a>,
        encoding: gimli::Encoding,
    ) -> Option<()> {
        self.enclosing.retain(|(depth, _)| *depth < entry.depth());
        match entry.tag() {
            tag @ (gimli::DW_TAG_lexical_block | gimli::DW_TAG_inlined_subroutine) => {
                let label = |name| match entry.attr_value(name)? {
                    gimli::AttributeValue::Addr(number) => sections.symbol(number).map(str::to_owned),
                    _ => None,
                };
                let labels = [label(gimli::DW_AT_low_pc)?, label(gimli::DW_AT_high_pc)?];
                self.inner.push(Lexical { labels, is_call: tag == gimli::DW_TAG_inlined_subroutine });
                self.enclosing.push((entry.depth(), self.inner.len()));
            }
            gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter => {
                let name = types
                    .text(entry, gimli::DW_AT_name)
                    .filter(|name| !name.starts_with(SHARED_TYPE_PREFIX))?;
                let shape = types.shape(types.type_of(entry)?)?;
                let line = types.number(entry, gimli::DW_AT_decl_line)?;
                let mut scopes = self.enclosing.iter().rev().map(|&(_, scope)| scope);
                self.variables.push(Scoped {
                    named: Arc::new(Named::new(&name, line, &shape)),
                    file: types.number(entry, gimli::DW_AT_decl_file)?,
                    scope: scopes.clone().next().unwrap_or(0),
                    owner: scopes.find(|&scope| self.inner[scope - 1].is_call).unwrap_or(0),
                    homes: sections.homes(entry, encoding),
                });
            }
            _ => {}
        }
        Some(())
    }
}
