//! The Chrome trace format, which Perfetto opens.

use std::borrow::Cow;

use serde::Serialize;
use warpschool_api::{LaunchReport, ProgramReport, TraceEvent, TraceKind};

use crate::{Bar, Place, lanes};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct File<'a> {
    trace_events: Vec<Record<'a>>,
    display_time_unit: &'static str,
    other_data: About,
}

#[derive(Serialize)]
struct About {
    /// Says whether the times are modelled or measured.
    time: Option<String>,
    omitted_events: u64,
}

#[derive(Default, Clone, Serialize)]
struct Record<'a> {
    name: Cow<'a, str>,
    cat: &'static str,
    ph: &'static str,
    pid: u64,
    tid: u64,
    /// In microseconds, as `dur` is.
    ts: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    dur: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bp: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    args: Option<Arguments<'a>>,
}

#[derive(Clone, Serialize)]
#[serde(untagged)]
enum Arguments<'a> {
    Name { name: String },
    Kernel { file: Option<&'a str>, line: Option<u32>, grid: [u32; 3], block: [u32; 3] },
    Transfer { file: Option<&'a str>, line: Option<u32>, bytes: u64 },
    Site { file: Option<&'a str>, line: Option<u32> },
}

/// The host and each device are processes, and streams their threads. A flow ties each call to its work.
pub fn chrome_trace(program: &ProgramReport, launches: &[LaunchReport]) -> String {
    let (mut records, mut last_process) = (Vec::new(), None);
    // Where each call's bar is, by its event. The threads' lanes come first.
    let mut calls = vec![(0, 0, 0.0); program.trace.len()];
    for lane in lanes(&program.trace) {
        let (pid, tid) = ids(lane.place);
        let label = |what: &'static str, name| Record {
            name: what.into(),
            ph: "M",
            pid,
            tid,
            args: Some(Arguments::Name { name }),
            ..Record::default()
        };
        if last_process.replace(pid) != Some(pid) {
            let source = program.time.as_ref().map(|time| format!(" ({})", time.provenance()));
            records.push(label("process_name", lane.place.owner() + &source.unwrap_or_default()));
        }
        records.push(label("thread_name", lane.place.to_string()));
        for bar in &lane.bars {
            let slice = slice(lane.place, bar, &program.trace[bar.event], launches);
            let here = (pid, tid, slice.ts);
            records.push(slice);
            match lane.place {
                Place::Thread(_) => calls[bar.event] = here,
                Place::Stream { .. } => records.extend(flow(bar.event, calls[bar.call], here)),
            }
        }
    }
    let other_data = About {
        time: program.time.as_ref().map(ToString::to_string),
        omitted_events: program.omitted_events,
    };
    serde_json::to_string(&File { trace_events: records, display_time_unit: "ns", other_data })
        .expect("a trace is plain data")
}

/// Viewers take 0 for the idle task, and a thread's number to be the machine's and not the process's.
fn ids(place: Place) -> (u64, u64) {
    let (pid, lane) = match place {
        Place::Thread(thread) => (1, thread),
        Place::Stream { device, stream } => (u64::from(device) + 2, stream),
    };
    (pid, pid * 1_000_000 + u64::from(lane))
}

fn slice<'a>(place: Place, bar: &Bar, event: &'a TraceEvent, launches: &[LaunchReport]) -> Record<'a> {
    let (file, line) = (event.file.as_deref(), event.line);
    let args = match event.launch.and_then(|index| launches.get(index as usize)) {
        Some(launch) => Arguments::Kernel { file, line, grid: launch.grid, block: launch.block },
        None if event.bytes > 0 => Arguments::Transfer { file, line, bytes: event.bytes },
        None => Arguments::Site { file, line },
    };
    let (name, cat) = match (place, event.kind) {
        (Place::Thread(_), TraceKind::Wait) => (event.name.as_str().into(), "wait"),
        (_, TraceKind::CpuWork) => (event.title().into(), "cpu"),
        (Place::Thread(_), _) => (event.call(), "call"),
        (_, TraceKind::Kernel) => (event.title().into(), "kernel"),
        (_, TraceKind::Upload | TraceKind::Download | TraceKind::Copy) => (event.title().into(), "transfer"),
        _ => (event.title().into(), "other"),
    };
    let ((pid, tid), microseconds) = (ids(place), |ns: u64| ns as f64 / 1e3);
    let (ts, dur) = (microseconds(bar.start_ns), Some(microseconds(bar.end_ns - bar.start_ns)));
    Record { name, cat, ph: "X", pid, tid, ts, dur, args: Some(args), ..Record::default() }
}

/// Each end is a process, a thread and a time, and binds to the slice that is there.
fn flow<'a>(id: usize, from: (u64, u64, f64), to: (u64, u64, f64)) -> [Record<'a>; 2] {
    [("s", None, from), ("f", Some("e"), to)].map(|(ph, bp, (pid, tid, ts))| Record {
        name: "launch".into(),
        cat: "launch",
        ph,
        pid,
        tid,
        ts,
        id: Some(id),
        bp,
        ..Record::default()
    })
}
