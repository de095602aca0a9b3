//! The Parallel Performance Flow Graph: what the streams do, merged wherever they do the same.
//!
//! A *state* is a kernel, by name, or a kind of transfer. The n-th visits that streams pay to a state merge into
//! one node. An edge counts the streams that go straight from one node to another, so the graph is a chain where
//! they agree and forks where they differ.

use std::collections::BTreeMap;
use std::ops::Range;

use warpschool_api::{TraceEvent, TraceKind};

use crate::Place;

/// How a time differs from stream to stream.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spread {
    pub streams: u64,
    pub min_ns: u64,
    pub max_ns: u64,
    pub sum_ns: u64,
    pub slowest: Place,
}

impl Spread {
    fn of(place: Place, ns: u64) -> Self {
        Self { streams: 1, min_ns: ns, max_ns: ns, sum_ns: ns, slowest: place }
    }

    fn add(&mut self, place: Place, ns: u64) {
        if ns > self.max_ns {
            (self.max_ns, self.slowest) = (ns, place);
        }
        self.streams += 1;
        self.min_ns = self.min_ns.min(ns);
        self.sum_ns = self.sum_ns.saturating_add(ns);
    }

    pub fn mean_ns(&self) -> f64 {
        self.sum_ns as f64 / self.streams as f64
    }

    /// The longest time over the mean: 1 where the streams are even.
    pub fn imbalance(&self) -> f64 {
        if self.sum_ns == 0 { 1.0 } else { self.max_ns as f64 / self.mean_ns() }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct FlowNode {
    /// An index into [`FlowGraph::states`].
    pub state: usize,
    /// From 1.
    pub visit: usize,
    pub spread: Spread,
    /// The slowest stream's event, as an index into the trace.
    pub event: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FlowEdge {
    /// Absent for the streams that begin at `to`.
    pub from: Option<usize>,
    pub to: usize,
    pub streams: u64,
}

/// A state, with each stream's time in it summed over all its visits.
#[derive(Debug, Clone, PartialEq)]
pub struct StateTotal {
    pub kind: TraceKind,
    pub name: String,
    pub spread: Spread,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct FlowGraph {
    pub states: Vec<StateTotal>,
    /// In the order in which the host first asked for each.
    pub nodes: Vec<FlowNode>,
    /// Sorted by `to`.
    pub edges: Vec<FlowEdge>,
}

/// One stream's visits to one state.
#[derive(Default)]
struct Stay {
    visits: usize,
    ns: u64,
}

/// What is gathered of a state.
#[derive(Default)]
struct Visits {
    by_stream: BTreeMap<Place, Stay>,
    /// The node of the first visits, that of the second, and so on.
    nodes: Vec<usize>,
}

impl FlowGraph {
    pub fn of(trace: &[TraceEvent]) -> Self {
        let (mut graph, mut visits) = (Self::default(), Vec::<Visits>::new());
        let (mut states, mut latest, mut steps) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for (index, event) in trace.iter().enumerate() {
            let Some(name) = state_name(event) else { continue };
            let (place, ns) = (Place::of(event), event.end_ns.saturating_sub(event.start_ns));
            let state = *states.entry((event.kind as u8, name)).or_insert_with(|| {
                graph.states.push(StateTotal {
                    kind: event.kind,
                    name: name.into(),
                    spread: Spread::of(place, 0),
                });
                visits.push(Visits::default());
                visits.len() - 1
            });
            let node = graph.visit(state, &mut visits[state], place, ns, index);
            steps.push((node, latest.insert(place, node)));
        }
        for (state, visits) in graph.states.iter_mut().zip(visits) {
            for (index, (place, stay)) in visits.by_stream.into_iter().enumerate() {
                if index == 0 {
                    state.spread = Spread::of(place, stay.ns)
                } else {
                    state.spread.add(place, stay.ns)
                }
            }
        }
        steps.sort_unstable();
        let edge = |alike: &[(usize, Option<usize>)]| FlowEdge {
            from: alike[0].1,
            to: alike[0].0,
            streams: alike.len() as u64,
        };
        graph.edges = steps.chunk_by(PartialEq::eq).map(edge).collect();
        graph
    }

    /// The merge rule. Gives the node.
    fn visit(&mut self, state: usize, visits: &mut Visits, place: Place, ns: u64, event: usize) -> usize {
        let stay = visits.by_stream.entry(place).or_default();
        (stay.visits, stay.ns) = (stay.visits + 1, stay.ns.saturating_add(ns));
        if let Some(&index) = visits.nodes.get(stay.visits - 1) {
            let node = &mut self.nodes[index];
            if ns > node.spread.max_ns {
                node.event = event;
            }
            node.spread.add(place, ns);
            return index;
        }
        visits.nodes.push(self.nodes.len());
        self.nodes.push(FlowNode { state, visit: stay.visits, spread: Spread::of(place, ns), event });
        self.nodes.len() - 1
    }

    /// The edges that end at these nodes.
    pub fn edges_into(&self, nodes: &Range<usize>) -> &[FlowEdge] {
        let first_into = |node| self.edges.partition_point(|edge| edge.to < node);
        &self.edges[first_into(nodes.start)..first_into(nodes.end)]
    }

    /// The state in which the slowest stream falls furthest behind the mean, where any does.
    pub fn most_uneven(&self) -> Option<&StateTotal> {
        let lag = |state: &StateTotal| state.spread.max_ns as f64 - state.spread.mean_ns();
        self.states.iter().filter(|state| state.spread.streams > 1).max_by(|a, b| lag(a).total_cmp(&lag(b)))
    }
}

/// Events and waits are no work, so they are no states.
fn state_name(event: &TraceEvent) -> Option<&str> {
    match event.kind {
        TraceKind::Event | TraceKind::Wait => None,
        _ => Some(event.title()),
    }
}
