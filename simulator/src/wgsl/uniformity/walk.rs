//! Builds a function's graph by the specification's rules for statements and expressions.

use naga::proc::any_statement;
use naga::{
    AddressSpace, Binding, Block, BuiltIn, CollectiveOperation, Expression, GatherMode, Handle, Span,
    Statement, StorageAccess, SwitchCase, TypeInner,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, Node, Origin, Trail};
use super::{Analysis, Demand, Scope, Summary};
use crate::wgsl::Routine;
use crate::wgsl::source::{Checked, refuse};
use crate::wgsl::usage::{Root, Usage, operands};

/// The state is copied at each branch, so its size is bounded.
const MAX_VARIABLES: usize = 1024;

/// The node of each variable's value at some point.
type State = Vec<Node>;

/// The states with which control leaves a statement in each way that it can.
#[derive(Default)]
struct Exits {
    next: Option<State>,
    breaks: Option<State>,
    continues: Option<State>,
    returns: bool,
}

impl Exits {
    fn only_next(&self) -> bool {
        self.breaks.is_none() && self.continues.is_none() && !self.returns
    }
}

struct Walk<'a> {
    analysis: &'a Analysis<'a>,
    routine: Routine<'a>,
    usage: &'a Usage,
    graph: Graph,
    control: Node,
    values: Vec<Node>,
    /// Where each named variable and each pointer parameter's contents lie in a state.
    slots: FxHashMap<Root, usize>,
    /// naga's variables for `&&` and `||`, which are set once in each arm and need no state.
    temporaries: FxHashMap<Root, Node>,
    demands: Vec<(Node, Demand)>,
    returned: Node,
    at_return: Option<State>,
    /// The first use of subgroups.
    subgroup_use: Option<Span>,
    endless_loop: Option<Span>,
}

pub fn summarize(analysis: &Analysis, routine: Routine, usage: &Usage) -> Checked<Summary> {
    let (function, source) = (routine.function, analysis.shader.source);
    let mut graph = Graph::new();
    let mut walk = Walk {
        analysis,
        routine,
        usage,
        control: graph.origin(Origin::Caller),
        graph,
        values: vec![Graph::UNIFORM; function.expressions.len()],
        slots: FxHashMap::default(),
        temporaries: FxHashMap::default(),
        demands: Vec::new(),
        returned: Graph::UNIFORM,
        at_return: None,
        subgroup_use: None,
        endless_loop: None,
    };
    let state = walk.declare()?;
    let exits = walk.block(&function.body, state);
    let at_return = walk.at_return.take();
    let at_return = walk.merge(at_return, exits.next).unwrap_or_default();
    if let Some(span) = walk.subgroup_use.filter(|&span| source.line(span).is_some())
        && !analysis.dialect.has_subgroups
    {
        return refuse(span, "Subgroups need `enable subgroups;` at the top of the file.");
    }

    if let Some(span) = walk.endless_loop {
        return refuse(span, "This loop has no way out: it needs a `break` or a `return`.");
    }

    let mut demands = Vec::new();
    let mut search = walk.graph.search();
    for &(node, demand) in &walk.demands {
        for Trail { origin, condition } in search.trails(node) {
            if let Origin::Varying(cause) = &origin {
                return Err(demand.failure(source, analysis.scope, cause, condition));
            }
            demands.push((origin, Demand { condition: condition.or(demand.condition), ..demand }));
        }
    }
    let contents = (0..function.arguments.len() as u32).map(|index| {
        let node = at_return.get(*walk.slots.get(&Root::Argument(index))?)?;
        Some(walk.graph.search().trails(*node))
    });
    Ok(Summary { demands, returned: walk.graph.search().trails(walk.returned), contents: contents.collect() })
}

impl Walk<'_> {
    fn declare(&mut self) -> Checked<State> {
        let (module, function) = (self.routine.module, self.routine.function);
        let mut state = Vec::new();
        for (handle, expression) in function.expressions.iter() {
            let Expression::FunctionArgument(position) = *expression else { continue };
            let (index, argument) = (position as usize, &function.arguments[position as usize]);
            let inner = &module.types[argument.ty].inner;
            if inner.pointer_space() == Some(AddressSpace::Function) {
                self.slots.insert(Root::Argument(position), state.len());
                state.push(self.graph.origin(Origin::Contents(index)));
            }
            let is_entry = module.entry_points.iter().any(|entry| std::ptr::eq(&entry.function, function));
            let bindings: Vec<&Binding> = match inner {
                TypeInner::Struct { members, .. } => {
                    members.iter().flat_map(|member| &member.binding).collect()
                }
                _ => argument.binding.iter().collect(),
            };
            let built_ins = || bindings.iter().map(|binding| binding.to_built_in());
            use BuiltIn::{NumSubgroups, SubgroupId, SubgroupInvocationId, SubgroupSize};
            if built_ins()
                .flatten()
                .any(|each| matches!(each, NumSubgroups | SubgroupId | SubgroupInvocationId | SubgroupSize))
            {
                self.subgroup_use.get_or_insert(function.expressions.get_span(handle));
            }
            self.values[handle.index()] = if !is_entry {
                self.graph.origin(Origin::Argument(index))
            } else if built_ins().all(|each| each.is_some_and(|each| self.analysis.scope.agrees_on(each))) {
                Graph::UNIFORM
            } else {
                let name = argument.name.as_deref().unwrap_or_default();
                self.varying(format!("`{name}`, which differs between invocations"))
            };
        }
        for (local, _) in function.local_variables.iter().filter(|(_, local)| local.name.is_some()) {
            if state.len() >= MAX_VARIABLES {
                let message = format!("A function may have at most {MAX_VARIABLES} variables.");
                return refuse(function.local_variables.get_span(local), message);
            }
            self.slots.insert(Root::Local(local), state.len());
            state.push(Graph::UNIFORM);
        }
        Ok(state)
    }

    fn varying(&mut self, cause: String) -> Node {
        self.graph.origin(Origin::Varying(cause))
    }

    fn result_of(&mut self, call: Span) -> Node {
        let call = self.analysis.shader.source.quote(call).unwrap_or_else(|| "a built-in function".into());
        self.varying(format!("the result of {call}, which can differ between invocations"))
    }

    /// An expression's value where it is used, which is uniform only if control flow is.
    fn value(&mut self, expression: Handle<Expression>) -> Node {
        self.graph.join(self.values[expression.index()], self.control)
    }

    fn merge(&mut self, first: Option<State>, second: Option<State>) -> Option<State> {
        match (first, second) {
            (Some(mut first), Some(second)) => {
                first.iter_mut().zip(second).for_each(|(node, other)| *node = self.graph.join(*node, other));
                Some(first)
            }
            (first, second) => first.or(second),
        }
    }

    fn either(&mut self, first: Exits, second: Exits) -> Exits {
        Exits {
            next: self.merge(first.next, second.next),
            breaks: self.merge(first.breaks, second.breaks),
            continues: self.merge(first.continues, second.continues),
            returns: first.returns || second.returns,
        }
    }

    fn block(&mut self, block: &Block, state: State) -> Exits {
        let mut exits = Exits { next: Some(state), ..Exits::default() };
        for (statement, &span) in block.span_iter() {
            // What cannot be reached takes no part.
            let Some(state) = exits.next.take() else { break };
            let later = self.statement(statement, span, state);
            exits = self.either(exits, later);
        }
        exits
    }

    fn statement(&mut self, statement: &Statement, span: Span, mut state: State) -> Exits {
        match statement {
            Statement::Block(block) => self.block(block, state),
            Statement::If { condition, accept, reject } => {
                self.branch(*condition, span, [accept, reject].into_iter(), state, false)
            }
            Statement::Switch { selector, cases } => {
                let bodies =
                    cases.iter().filter(|case| !case.fall_through).map(|case: &SwitchCase| &case.body);
                self.branch(*selector, span, bodies, state, true)
            }
            Statement::Loop { body, continuing, break_if } => {
                let exits = self.repeat(body, continuing, *break_if, state);
                if exits.next.is_none() && !exits.returns {
                    self.endless_loop.get_or_insert(span);
                }
                exits
            }
            Statement::Break => Exits { breaks: Some(state), ..Exits::default() },
            Statement::Continue => Exits { continues: Some(state), ..Exits::default() },
            Statement::Return { value } => {
                if let Some(value) = *value {
                    let value = self.value(value);
                    self.returned = self.graph.join(self.returned, value);
                }
                let earlier = self.at_return.take();
                self.at_return = self.merge(earlier, Some(state));
                Exits { returns: true, ..Exits::default() }
            }
            _ => {
                self.simple_statement(statement, span, &mut state);
                Exits { next: Some(state), ..Exits::default() }
            }
        }
    }

    fn condition(&mut self, condition: Handle<Expression>, span: Span) -> Node {
        let decided = self.graph.condition(self.values[condition.index()], span);
        self.graph.join(decided, self.control)
    }

    fn branch<'b>(
        &mut self,
        condition: Handle<Expression>,
        span: Span,
        arms: impl Iterator<Item = &'b Block>,
        state: State,
        takes_breaks: bool,
    ) -> Exits {
        let (before, inside) = (self.control, self.condition(condition, span));
        let (mut exits, mut after) = (Exits::default(), Graph::UNIFORM);
        for arm in arms {
            self.control = inside;
            let arm = self.block(arm, state.clone());
            exits = self.either(exits, arm);
            after = self.graph.join(after, self.control);
        }
        if takes_breaks {
            exits.next = self.merge(exits.next.take(), exits.breaks.take());
        }
        self.control = if exits.only_next() { before } else { after };
        exits
    }

    fn repeat(
        &mut self,
        body: &Block,
        continuing: &Block,
        break_if: Option<Handle<Expression>>,
        mut state: State,
    ) -> Exits {
        let before = self.control;
        let head = self.graph.open(before);
        self.control = head;
        let mut carried = Vec::new();
        for slot in self.assigned_in([body, continuing]) {
            state[slot] = self.graph.open(state[slot]);
            carried.push((slot, state[slot]));
        }
        let Exits { next, mut breaks, continues, returns } = self.block(body, state);
        if let Some(state) = self.merge(next, continues)
            && let Some(state) = self.block(continuing, state).next
        {
            carried.into_iter().for_each(|(slot, node)| self.graph.close(node, state[slot]));
            if let Some(condition) = break_if {
                self.control =
                    self.condition(condition, self.routine.function.expressions.get_span(condition));
                breaks = self.merge(breaks, Some(state));
            }
            self.graph.close(head, self.control);
        }
        if !returns {
            self.control = before;
        }
        Exits { next: breaks, returns, ..Exits::default() }
    }

    fn slot(&self, pointer: Handle<Expression>) -> Option<usize> {
        self.slots.get(&self.usage.root(pointer)?).copied()
    }

    fn assigned_in(&self, blocks: [&Block; 2]) -> FxHashSet<usize> {
        let mut slots = FxHashSet::default();
        for block in blocks {
            any_statement(block, &mut |statement| {
                match statement {
                    Statement::Store { pointer, .. } => slots.extend(self.slot(*pointer)),
                    Statement::Call { arguments, .. } => {
                        slots.extend(arguments.iter().flat_map(|&each| self.slot(each)))
                    }
                    _ => {}
                }
                false
            });
        }
        slots
    }

    fn demand(&mut self, scope: Scope, call: Span, argument: Option<Handle<Expression>>) {
        if scope == Scope::Subgroup {
            self.subgroup_use.get_or_insert(call);
        }
        let is_filtered =
            scope == Scope::Subgroup && !self.analysis.dialect.demands_subgroup_uniformity(call);
        if scope == self.analysis.scope && !is_filtered {
            let demand = Demand { call, of_argument: false, condition: None };
            self.demands.push((self.control, demand));
            self.demands.extend(
                argument.map(|each| (self.values[each.index()], Demand { of_argument: true, ..demand })),
            );
        }
    }

    /// `shared`: the argument, where the whole subgroup gets the same result. The rules still count that
    /// result as uniform only if the argument is.
    fn subgroup_call(&mut self, span: Span, result: Handle<Expression>, shared: Option<Handle<Expression>>) {
        self.demand(Scope::Subgroup, span, None);
        self.values[result.index()] = match shared {
            Some(argument) if self.analysis.scope == Scope::Subgroup => self.value(argument),
            _ => self.result_of(span),
        };
    }

    fn simple_statement(&mut self, statement: &Statement, span: Span, state: &mut State) {
        match *statement {
            Statement::Emit(ref range) => {
                range.clone().for_each(|handle| self.values[handle.index()] = self.expression(handle, state));
            }
            Statement::Store { pointer, value } => {
                let value = self.value(value);
                self.store(pointer, value, state);
            }
            Statement::ControlBarrier(_) => self.demand(Scope::Workgroup, span, None),
            Statement::WorkGroupUniformLoad { pointer, result } => {
                self.demand(Scope::Workgroup, span, Some(pointer));
                self.values[result.index()] = self.value(pointer);
            }
            Statement::Atomic { result: Some(result), .. } => {
                self.values[result.index()] = self.result_of(span)
            }
            Statement::SubgroupBallot { result, predicate } => self.subgroup_call(span, result, predicate),
            Statement::SubgroupCollectiveOperation { collective_op, argument, result, .. } => {
                self.subgroup_call(
                    span,
                    result,
                    (collective_op == CollectiveOperation::Reduce).then_some(argument),
                );
            }
            Statement::SubgroupGather { mode, argument, result } => {
                use GatherMode::*;
                if let ShuffleUp(distance) | ShuffleDown(distance) | ShuffleXor(distance) = mode {
                    self.demand(Scope::Subgroup, span, Some(distance));
                }
                self.subgroup_call(
                    span,
                    result,
                    matches!(mode, Broadcast(_) | BroadcastFirst).then_some(argument),
                );
            }
            Statement::Call { function, ref arguments, result } => {
                self.call(function, arguments, result, span, state)
            }
            _ => {}
        }
    }

    fn call(
        &mut self,
        function: Handle<naga::Function>,
        arguments: &[Handle<Expression>],
        result: Option<Handle<Expression>>,
        span: Span,
        state: &mut State,
    ) {
        let shader = self.analysis.shader;
        if let Some(result) = result
            && shader.source.line(shader.module.functions.get_span(function)).is_none()
        {
            // The dialect's `subgroupElect`, which stands for a built-in function.
            return self.subgroup_call(span, result, None);
        }
        let summary = &self.analysis.summaries[function.index()];
        let before = state.clone();
        let resolve = |walk: &mut Self, origin: &Origin| match *origin {
            Origin::Caller => walk.control,
            Origin::Argument(index) => walk.value(arguments[index]),
            Origin::Contents(index) => walk.load(arguments[index], &before),
            Origin::Varying(_) => walk.graph.origin(origin.clone()),
        };
        let resolve_all = |walk: &mut Self, trails: &[Trail]| {
            trails.iter().fold(walk.control, |all, trail| {
                let node = resolve(walk, &trail.origin);
                walk.graph.join(all, node)
            })
        };
        for (origin, demand) in &summary.demands {
            let node = resolve(self, origin);
            self.demands.push((node, *demand));
        }
        if let Some(result) = result {
            self.values[result.index()] = resolve_all(self, &summary.returned);
        }
        for (&pointer, trails) in arguments.iter().zip(&summary.contents) {
            if let Some(trails) = trails {
                let value = resolve_all(self, trails);
                self.store(pointer, value, state);
            }
        }
    }

    fn store(&mut self, pointer: Handle<Expression>, value: Node, state: &mut State) {
        if let Some(slot) = self.slot(pointer) {
            let is_part = matches!(
                self.routine.function.expressions[pointer],
                Expression::Access { .. } | Expression::AccessIndex { .. }
            );
            let kept = if is_part { self.load(pointer, state) } else { Graph::UNIFORM };
            state[slot] = self.graph.join(value, kept);
        } else if let Some(root @ Root::Local(_)) = self.usage.root(pointer) {
            let known = self.temporaries.entry(root).or_insert(Graph::UNIFORM);
            *known = self.graph.join(*known, value);
        }
    }

    fn load(&mut self, pointer: Handle<Expression>, state: &State) -> Node {
        let root = self.usage.root(pointer);
        let space = self.routine.type_of(pointer).pointer_space();
        let contents = if let Some(slot) = self.slot(pointer) {
            state[slot]
        } else if let Some(&temporary) = root.and_then(|root| self.temporaries.get(&root)) {
            temporary
        } else if space.is_some_and(|space| space.access().contains(StorageAccess::STORE)) {
            let name = match root {
                Some(Root::Global(global)) => self.routine.module.global_variables[global].name.as_deref(),
                Some(Root::Argument(index)) => {
                    self.routine.function.arguments[index as usize].name.as_deref()
                }
                _ => None,
            };
            let hint = match space {
                Some(AddressSpace::WorkGroup) => " (`workgroupUniformLoad` gives all the same value)",
                _ => "",
            };
            self.varying(format!("`{}`, which invocations can write{hint}", name.unwrap_or_default()))
        } else {
            Graph::UNIFORM
        };
        let place = self.value(pointer);
        self.graph.join(contents, place)
    }

    fn expression(&mut self, handle: Handle<Expression>, state: &State) -> Node {
        let operands = match self.routine.function.expressions[handle] {
            Expression::Load { pointer } => return self.load(pointer, state),
            ref other => operands(other),
        };
        operands.iter().fold(self.control, |all, operand| self.graph.join(self.values[operand.index()], all))
    }
}
