//! Which variables a function touches, itself or through its calls.

use std::collections::BTreeSet;

use naga::proc::any_statement;
use naga::{Expression, Function, GlobalVariable, Handle, LocalVariable, Module, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

use super::source::{Checked, refuse};

/// What a chain of indices and members starts from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Root {
    Local(Handle<LocalVariable>),
    Argument(u32),
    Global(Handle<GlobalVariable>),
}

#[derive(Default)]
pub struct Usage {
    roots: Vec<Option<Root>>,
    pub globals: BTreeSet<Handle<GlobalVariable>>,
    /// Indexed by a number that is not known until it runs, so registers cannot hold them.
    pub indexed: Roots,
    read: Roots,
    written: Roots,
}

type Roots = FxHashSet<Root>;

impl Usage {
    /// naga puts each function after those that it calls, whose usages are `earlier`.
    pub fn new(module: &Module, function: &Function, earlier: &[Usage]) -> Checked<Self> {
        let mut usage = Self::default();
        for (_, expression) in function.expressions.iter() {
            let root = match *expression {
                Expression::LocalVariable(local) => Some(Root::Local(local)),
                Expression::FunctionArgument(index) => Some(Root::Argument(index)),
                Expression::GlobalVariable(global) => {
                    usage.globals.insert(global);
                    Some(Root::Global(global))
                }
                Expression::AccessIndex { base, .. } => usage.root(base),
                Expression::Access { base, .. } => {
                    usage.indexed.extend(usage.root(base));
                    usage.root(base)
                }
                Expression::Load { pointer } => {
                    usage.read.extend(usage.root(pointer));
                    None
                }
                _ => None,
            };
            usage.roots.push(root);
        }
        let (mut called, mut outcome) = (FxHashSet::default(), Ok(()));
        any_statement(&function.body, &mut |statement| {
            match statement {
                Statement::Store { pointer, .. } | Statement::Atomic { pointer, .. } => {
                    usage.written.extend(usage.root(*pointer));
                }
                Statement::Call { function: handle, arguments, .. } => {
                    let roots: Vec<_> = arguments.iter().map(|&argument| usage.root(argument)).collect();
                    let callee = &earlier[handle.index()];
                    usage.add_call(callee, &roots, called.insert(*handle));
                    if let Some(index) = callee.aliased_argument(&roots) {
                        let message = format!(
                            "`{}` can reach this variable in two ways, and writes it. WGSL forbids that.",
                            module.functions[*handle].name.as_deref().unwrap_or_default()
                        );
                        outcome = refuse(function.expressions.get_span(arguments[index]), message);
                    }
                }
                _ => {}
            }
            outcome.is_err()
        });
        outcome.map(|()| usage)
    }

    fn add_call(&mut self, callee: &Usage, arguments: &[Option<Root>], is_first: bool) {
        let sets = [
            (&mut self.indexed, &callee.indexed),
            (&mut self.read, &callee.read),
            (&mut self.written, &callee.written),
        ];
        for (own, theirs) in sets {
            let passed = (0..).zip(arguments).filter(|(index, _)| theirs.contains(&Root::Argument(*index)));
            own.extend(passed.filter_map(|(_, root)| *root));
            if is_first {
                own.extend(theirs.iter().filter(|root| matches!(root, Root::Global(_))));
            }
        }
        if is_first {
            self.globals.extend(&callee.globals);
        }
    }

    /// An argument that this function would also reach in another way, with a write in either.
    fn aliased_argument(&self, arguments: &[Option<Root>]) -> Option<usize> {
        let is_used = |root| self.read.contains(&root) || self.written.contains(&root);
        let mut ways = FxHashMap::default();
        (0..).zip(arguments).position(|(index, root)| {
            let (Some(root), own) = (*root, Root::Argument(index)) else { return false };
            let global = Some(root).filter(|root| matches!(root, Root::Global(_)));
            is_used(own)
                && [ways.insert(root, own), global].into_iter().flatten().any(|other| {
                    is_used(other) && (self.written.contains(&own) || self.written.contains(&other))
                })
        })
    }

    pub fn root(&self, expression: Handle<Expression>) -> Option<Root> {
        self.roots[expression.index()]
    }
}

/// The expressions from which one is computed, in the order of its fields.
pub fn operands(expression: &Expression) -> Vec<Handle<Expression>> {
    use Expression::*;
    match *expression {
        Compose { ref components, .. } => components.clone(),
        Access { base: first, index: second } | Binary { left: first, right: second, .. } => {
            vec![first, second]
        }
        AccessIndex { base: only, .. }
        | Splat { value: only, .. }
        | Swizzle { vector: only, .. }
        | Unary { expr: only, .. }
        | Relational { argument: only, .. }
        | As { expr: only, .. }
        | Bitcast { expr: only, .. }
        | ArrayLength(only) => vec![only],
        Select { condition, accept, reject } => vec![condition, accept, reject],
        Math { arg, arg1, arg2, arg3, .. } => [Some(arg), arg1, arg2, arg3].into_iter().flatten().collect(),
        _ => Vec::new(),
    }
}
