use serde_json::Value;
use warpschool_api::TraceKind::{self, Download, Event, Kernel, Upload, Wait};
use warpschool_api::{ProgramReport, TraceEvent};
use warpschool_timing::{FlowGraph, Place, Shares, chrome_trace, lanes};

/// Each is a kind, a name, a stream, a start and an end. The host takes 1 ns to ask for each.
fn trace(events: &[(TraceKind, &str, u32, u64, u64)]) -> Vec<TraceEvent> {
    let event =
        |(issued_ns, &(kind, name, stream, start_ns, end_ns)): (u64, &(TraceKind, &str, u32, u64, u64))| {
            TraceEvent {
                kind,
                name: name.into(),
                thread: 0,
                device: 0,
                stream: (kind != Wait).then_some(stream),
                issued_ns,
                returned_ns: issued_ns + 1,
                start_ns,
                end_ns,
                bytes: 0,
                launch: None,
                file: Some("main.cu".into()),
                line: Some(7),
            }
        };
    (0..).zip(events).map(event).collect()
}

/// Each stream runs these kernels, each for 1 ns.
fn graph_of(streams: &[&str]) -> (Vec<String>, Vec<String>) {
    let mut events = Vec::new();
    for (stream, names) in (1..).zip(streams) {
        events.extend(
            (0..).zip(names.split(' ')).map(|(start, name)| (Kernel, name, stream, start, start + 1)),
        );
    }
    let graph = FlowGraph::of(&trace(&events));
    let name =
        |node: usize| format!("{}{}", graph.states[graph.nodes[node].state].name, graph.nodes[node].visit);
    let nodes =
        (0..graph.nodes.len()).map(|node| format!("{} ×{}", name(node), graph.nodes[node].spread.streams));
    let edges = graph.edges.iter().map(|edge| {
        format!("{}→{} ×{}", edge.from.map(name).unwrap_or_default(), name(edge.to), edge.streams)
    });
    (nodes.collect(), edges.collect())
}

#[test]
fn durations_1_1_1_5_give_an_imbalance_of_two_and_a_half() {
    let graph = FlowGraph::of(&trace(
        &[(1, 1), (2, 1), (3, 5), (4, 1)].map(|(stream, ns)| (Kernel, "push", stream, 10, 10 + ns)),
    ));
    let [node] = &graph.nodes[..] else { panic!("{graph:?}") };
    let spread = node.spread;
    assert_eq!((spread.streams, spread.min_ns, spread.mean_ns(), spread.max_ns), (4, 1, 2.0, 5));
    assert_eq!(spread.imbalance(), 2.5);
    assert_eq!((spread.slowest, node.event), (Place::Stream { device: 0, stream: 3 }, 2));
    assert_eq!(graph.most_uneven().map(|state| state.spread), Some(spread));
}

#[test]
fn the_nth_visits_merge_and_the_graph_forks_where_streams_differ() {
    let (nodes, edges) = graph_of(&["a b a z", "a b a z", "a c z"]);
    assert_eq!(nodes, ["a1 ×3", "b1 ×2", "a2 ×2", "z1 ×3", "c1 ×1"]);
    assert_eq!(edges, ["→a1 ×3", "a1→b1 ×2", "b1→a2 ×2", "a2→z1 ×2", "c1→z1 ×1", "a1→c1 ×1"]);
}

#[test]
fn streams_in_opposite_orders_share_their_nodes() {
    let (nodes, edges) = graph_of(&["a b", "b a"]);
    assert_eq!(nodes, ["a1 ×2", "b1 ×2"]);
    assert_eq!(edges, ["→a1 ×1", "b1→a1 ×1", "→b1 ×1", "a1→b1 ×1"]);
}

#[test]
fn the_default_streams_of_two_devices_are_two_streams() {
    let mut events = trace(&[
        (Kernel, "k", 0, 0, 1),
        (Kernel, "k", 0, 0, 3),
        (Kernel, "k", 0, 3, 5),
        (Event, "", 0, 5, 5),
    ]);
    events[0].device = 1;
    let graph = FlowGraph::of(&events);
    assert_eq!(graph.nodes.iter().map(|node| node.spread.imbalance()).collect::<Vec<_>>(), [1.5, 1.0]);
    assert_eq!(
        graph.states.iter().map(|state| (state.spread.min_ns, state.spread.max_ns)).collect::<Vec<_>>(),
        [(1, 5)]
    );
}

fn pipeline() -> Vec<TraceEvent> {
    trace(&[
        (Upload, "cudaMemcpyAsync", 1, 10, 40),
        (Kernel, "<b>\"k\"", 1, 40, 90),
        (Download, "cudaMemcpyAsync", 1, 90, 110),
        (Upload, "cudaMemcpyAsync", 2, 40, 70),
        (Kernel, "<b>\"k\"", 2, 90, 140),
        (Download, "cudaMemcpyAsync", 2, 150, 170),
        (Wait, "cudaDeviceSynchronize", 0, 7, 170),
    ])
}

#[test]
fn a_moment_counts_once_however_much_runs_in_it() {
    let expected = Shares {
        span: 160,
        busy: 150,
        transfers: 100,
        kernels: 100,
        hidden_transfers: 50,
        serial: 200,
        most_at_once: 2,
        overlaps: vec![40..70, 90..110],
    };
    assert_eq!(Shares::of(&pipeline()), expected);
    assert_eq!(Shares::of(&[]), Shares::default());
}

#[test]
fn a_device_that_is_never_used_counts_as_idle() {
    let schedule = warpschool_timing::schedule(&pipeline(), 2, Default::default());
    assert_eq!((schedule.makespan_ns, schedule.idle_ns, schedule.imbalance), (160, 60 + 160, 2.0));
    assert_eq!((schedule.upload_ns, schedule.kernel_ns, schedule.download_ns), (60, 100, 40));
    assert_eq!((schedule.concurrent_kernels, schedule.host_launches, schedule.device_waits), (1, 2, 1));
}

#[test]
fn a_blocking_copy_follows_its_wait_and_a_graph_is_one_call() {
    let mut events = trace(&[
        (Kernel, "a", 0, 2, 5),
        (Kernel, "b", 0, 5, 8),
        (Wait, "cudaMemcpy", 0, 3, 8),
        (Download, "cudaMemcpy", 0, 8, 12),
    ]);
    for (event, times) in events.iter_mut().zip([(0, 2), (0, 2), (2, 8), (2, 12)]) {
        (event.issued_ns, event.returned_ns) = times;
    }
    let bars = |lane: usize| {
        lanes(&events)[lane].bars.iter().map(|bar| (bar.start_ns, bar.end_ns, bar.call)).collect::<Vec<_>>()
    };
    assert_eq!(bars(0), [(0, 2, 0), (3, 8, 2), (8, 12, 3)]);
    assert_eq!(bars(1), [(2, 5, 0), (5, 8, 0), (8, 12, 3)]);
}

#[test]
fn each_flow_of_a_chrome_trace_runs_from_a_call_to_its_work() {
    let program = ProgramReport { trace: pipeline(), ..ProgramReport::default() };
    let file: Value = serde_json::from_str(&chrome_trace(&program, &[])).unwrap();
    let records = file["traceEvents"].as_array().unwrap();
    let of = |phase: &'static str| records.iter().filter(move |record| record["ph"] == phase);
    let slice_at = |end: &Value| {
        of("X").find(|slice| ["pid", "tid", "ts"].iter().all(|key| slice[key] == end[key])).unwrap()
    };
    let flows: Vec<_> = of("s").zip(of("f")).map(|(from, to)| (slice_at(from), slice_at(to))).collect();
    assert_eq!((of("X").count(), flows.len()), (13, 6));
    let (call, kernel) = flows[1];
    assert_eq!((&call["name"], &kernel["name"]), (&"Launch <b>\"k\"".into(), &"<b>\"k\"".into()));
    assert_eq!(
        (&kernel["ts"], &kernel["dur"], &kernel["args"]["line"]),
        (&0.04.into(), &0.05.into(), &7.into())
    );
    let names: Vec<_> = of("M").map(|record| &record["args"]["name"]).collect();
    assert_eq!(names, ["Host", "Thread 0", "Device 0", "Stream 1", "Stream 2"]);
}
