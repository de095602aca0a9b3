//! The graph of one function: an edge says that a value or a point of control flow is uniform only if
//! another is.

use std::collections::VecDeque;

use naga::Span;
use rustc_hash::FxHashMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node(u32);

/// Where non-uniformity can come from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    /// The control flow at the function's call.
    Caller,
    Argument(usize),
    /// What a pointer argument points to.
    Contents(usize),
    /// Something that differs between invocations, in words.
    Varying(String),
}

/// An origin that was reached, and the last condition on the way to it, which is the one that reads it.
#[derive(Debug, Clone)]
pub struct Trail {
    pub origin: Origin,
    pub condition: Option<Span>,
}

pub struct Graph {
    edges: Vec<[Node; 2]>,
    origins: FxHashMap<Node, Origin>,
    conditions: FxHashMap<Node, Span>,
}

impl Graph {
    pub const UNIFORM: Node = Node(0);

    pub fn new() -> Self {
        Self {
            edges: vec![[Self::UNIFORM; 2]],
            origins: FxHashMap::default(),
            conditions: FxHashMap::default(),
        }
    }

    /// A node with room for one more edge, which [`Self::close`] adds.
    pub fn open(&mut self, first: Node) -> Node {
        self.edges.push([first, Self::UNIFORM]);
        Node(self.edges.len() as u32 - 1)
    }

    pub fn close(&mut self, node: Node, second: Node) {
        self.edges[node.0 as usize][1] = second;
    }

    pub fn join(&mut self, first: Node, second: Node) -> Node {
        if first == second || second == Self::UNIFORM {
            return first;
        }
        if first == Self::UNIFORM {
            return second;
        }
        let node = self.open(first);
        self.close(node, second);
        node
    }

    pub fn origin(&mut self, origin: Origin) -> Node {
        let node = self.open(Self::UNIFORM);
        self.origins.insert(node, origin);
        node
    }

    pub fn condition(&mut self, value: Node, span: Span) -> Node {
        let node = self.open(value);
        self.conditions.insert(node, span);
        node
    }

    pub fn search(&self) -> Search<'_> {
        Search { graph: self, seen: vec![false; self.edges.len()] }
    }
}

pub struct Search<'a> {
    graph: &'a Graph,
    seen: Vec<bool>,
}

impl Search<'_> {
    /// The origins that no earlier call has given, nearest first. The first varying one ends the list.
    pub fn trails(&mut self, start: Node) -> Vec<Trail> {
        let mut trails = Vec::new();
        let mut queue = VecDeque::from([(start, None)]);
        while let Some((node, condition)) = queue.pop_front() {
            if std::mem::replace(&mut self.seen[node.0 as usize], true) {
                continue;
            }
            let condition = self.graph.conditions.get(&node).copied().or(condition);
            if let Some(origin) = self.graph.origins.get(&node) {
                trails.push(Trail { origin: origin.clone(), condition });
                if matches!(origin, Origin::Varying(_)) {
                    break;
                }
            }
            queue.extend(self.graph.edges[node.0 as usize].map(|next| (next, condition)));
        }
        trails
    }
}
