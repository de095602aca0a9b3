//! The flow graph, a window at a time, and each state's imbalance over the whole trace.

use std::ops::Range;
use std::sync::Arc;

use leptos::prelude::*;
use serde::Serialize;
use warpschool_api::duration_text;
use warpschool_timing::{FlowGraph, Spread, StateTotal};

use super::lanes::look;
use super::{Traced, time};
use crate::chart::{chart, json};
use crate::report::section;
use crate::widgets::{counted, grouped, table};

const WINDOW: usize = 24;
const TABLE_ROWS: usize = 12;
/// An imbalance above this is pointed out.
const EVEN: f64 = 1.1;

#[derive(Serialize)]
struct Drawing {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    id: String,
    title: String,
    lines: Vec<String>,
    shares: Option<[f64; 2]>,
    look: &'static str,
    is_uneven: bool,
    event: Option<usize>,
}

#[derive(Serialize)]
struct Edge {
    from: String,
    to: String,
    streams: u64,
}

fn mean(spread: &Spread) -> String {
    duration_text(spread.mean_ns() / 1e9)
}

fn node(graph: &FlowGraph, index: usize) -> Node {
    let node = &graph.nodes[index];
    let (state, spread) = (&graph.states[node.state], node.spread);
    let is_uneven = spread.imbalance() > EVEN;
    let lines = if spread.min_ns == spread.max_ns {
        vec![format!("{}, {}", counted(spread.streams, "stream"), time(spread.max_ns))]
    } else {
        let warning = if is_uneven { "▲ " } else { "" };
        vec![
            format!("{}, {warning}imbalance {:.2}", counted(spread.streams, "stream"), spread.imbalance()),
            format!("{} to {}", time(spread.min_ns), time(spread.max_ns)),
            format!("Mean {}", mean(&spread)),
        ]
    };
    Node {
        id: index.to_string(),
        title: if node.visit == 1 {
            state.name.clone()
        } else {
            format!("{}, visit {}", state.name, node.visit)
        },
        lines,
        shares: (spread.min_ns < spread.max_ns)
            .then(|| [spread.min_ns as f64, spread.mean_ns()].map(|ns| ns / spread.max_ns as f64)),
        look: look(state.kind),
        is_uneven,
        event: Some(node.event),
    }
}

/// One node stands for the start, and one for all that lies outside the window.
fn drawing(graph: &FlowGraph, window: Range<usize>) -> Drawing {
    let mut drawing =
        Drawing { nodes: window.clone().map(|index| node(graph, index)).collect(), edges: Vec::new() };
    for edge in graph.edges_into(&window) {
        let from = match edge.from {
            None => "Start".into(),
            Some(from) if window.contains(&from) => from.to_string(),
            Some(_) => "Other nodes".into(),
        };
        if drawing.nodes.iter().all(|node| node.id != from) {
            drawing.nodes.push(Node {
                id: from.clone(),
                title: from.clone(),
                look: "wait",
                ..Node::default()
            });
        }
        let to = edge.to.to_string();
        match drawing.edges.iter_mut().find(|known| known.from == from && known.to == to) {
            Some(known) => known.streams += edge.streams,
            None => drawing.edges.push(Edge { from, to, streams: edge.streams }),
        }
    }
    drawing
}

fn verdict(graph: &FlowGraph) -> String {
    match graph.most_uneven() {
        None => "No two streams do the same work, so nothing merges.".into(),
        Some(StateTotal { name, spread, .. }) if spread.imbalance() > EVEN => format!(
            "The streams are uneven in {name}, with an imbalance of {:.2}: {} of {} takes {}, and the mean is {}.",
            spread.imbalance(),
            spread.slowest.to_string().to_lowercase(),
            spread.slowest.owner().to_lowercase(),
            time(spread.max_ns),
            mean(spread)
        ),
        Some(_) => "The streams share their work evenly.".into(),
    }
}

fn totals(graph: &FlowGraph) -> AnyView {
    let mut states: Vec<_> = graph.states.iter().collect();
    states.sort_by_key(|state| std::cmp::Reverse(state.spread.max_ns));
    let row = |StateTotal { name, spread, .. }: &StateTotal| {
        let cells = [
            name.clone(),
            grouped(spread.streams),
            time(spread.min_ns),
            mean(spread),
            time(spread.max_ns),
            format!("{:.2}", spread.imbalance()),
        ];
        cells.map(IntoAny::into_any).into()
    };
    let rows = states.iter().take(TABLE_ROWS).copied().map(row).collect();
    let title = if states.len() > TABLE_ROWS {
        format!("Totals of the {TABLE_ROWS} longest states")
    } else {
        "Totals of each state".into()
    };
    let table = table("Totals", &["State", "Streams", "Least", "Mean", "Most", "Imbalance"], rows);
    view! { <details class="folded"><summary>{title}</summary>{table}</details> }.into_any()
}

pub fn view(traced: Traced) -> Option<AnyView> {
    let graph = Arc::new(FlowGraph::of(&traced.program().trace));
    let (count, first) = (graph.nodes.len(), RwSignal::new(0));
    let window = move || first.get()..(first.get() + WINDOW).min(count);
    let paging = (count > WINDOW).then(|| {
        let place = move || format!("Nodes {} to {} of {}", grouped(window().start as u64 + 1), grouped(window().end as u64), grouped(count as u64));
        let slide = move |event| first.set(event_target_value(&event).parse().unwrap_or(0));
        view! { <label class="flow-window">{place}<input type="range" min="0" max=(count - 1) / WINDOW * WINDOW step=WINDOW value="0" on:input=slide/></label> }
    });
    let (verdict, totals) = (verdict(&graph), totals(&graph));
    let body = view! {
        <p>{verdict}</p>
        <p class="muted">"Streams that do the same merge into one node, and each arrow counts streams. Imbalance is the longest time over the mean."</p>
        {totals}
        {paging}
        {chart("flow-graph", move || json(&drawing(&graph, window())), drop)}
    };
    (count > 0).then(|| section("Flow graph", body.into_any()))
}
