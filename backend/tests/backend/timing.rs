//! Traces on the command line, and the routes behind the scaling chart.

use std::fs;

use serde_json::Value;
use warpschool_api::{CpuTimes, ErrorCode, GpuTimesRequest, Language, Report, SweepPoint, TraceKind};

use crate::server::{Server, warpschool};

const TWO_THREADS: &str = "#include <thread>
__global__ void fill(int* x) { x[threadIdx.x] = 1; }
int main() {
    int* x;
    cudaMalloc(&x, 256);
    fill<<<1, 32>>>(x);
    std::thread([=] { fill<<<1, 32>>>(x + 32); }).join();
    int host[64];
    cudaMemcpy(host, x, 256, cudaMemcpyDeviceToHost);
    cudaFree(x);
}
";

#[test]
fn a_trace_names_each_launchs_thread_and_line() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("two.cu"), TWO_THREADS).unwrap();
    let arguments = ["run", "two.cu", "--trace", "trace.json", "--report", "report.json"];
    let output = warpschool().args(arguments).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let read = |name: &str| fs::read(folder.path().join(name)).unwrap();
    let trace = serde_json::from_slice::<Report>(&read("report.json")).unwrap().program.unwrap().trace;
    let work: Vec<_> = trace.iter().filter(|event| event.kind != TraceKind::Wait).collect();
    let told: Vec<_> = work.iter().map(|event| (event.title(), event.thread, event.line)).collect();
    assert_eq!(told, [("fill", 0, Some(6)), ("fill", 1, Some(7)), ("Download", 0, Some(9))]);
    assert_eq!(work[0].returned_ns - work[0].issued_ns, 4500);

    let chrome: Value = serde_json::from_slice(&read("trace.json")).unwrap();
    let records = chrome["traceEvents"].as_array().unwrap();
    let kernel = records.iter().find(|record| record["name"] == "fill").unwrap();
    assert_eq!((&kernel["args"]["line"], &kernel["args"]["block"][0]), (&6.into(), &32.into()));
    assert_eq!(records[0]["args"]["name"], "Host (modelled for a data-centre GPU)");
}

#[test]
fn the_reference_is_timed_once_and_only_at_a_sweeps_own_points() {
    let server = Server::start(&["--runs-per-minute", "1", "--address-runs-per-minute", "1"]);
    let ask = |sweep, point| server.post("/api/exercises/vector-add/cpu-times", &SweepPoint { sweep, point });
    let times: CpuTimes = ask(0, 2).json();
    assert!([times.one_thread_seconds, times.all_threads_seconds].iter().all(|seconds| *seconds > Some(0.0)));
    assert_eq!(ask(0, 2).json::<CpuTimes>(), times);
    assert!(ask(0, 0).json::<CpuTimes>().one_thread_seconds.is_some());
    ask(0, 3).error(429, ErrorCode::RateLimited);
    for (sweep, point) in [(0, 99), (usize::MAX, 0)] {
        ask(sweep, point).error(404, ErrorCode::NotFound);
        let request = GpuTimesRequest {
            at: SweepPoint { sweep, point },
            language: Language::Cuda,
            source: String::new(),
        };
        server.post("/api/exercises/vector-add/gpu-times", &request).error(404, ErrorCode::NotFound);
    }
}
