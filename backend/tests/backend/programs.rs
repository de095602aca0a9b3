//! The playground's route.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};
use warpschool_api::{ErrorCode, ProgramEvent, Report};

use crate::server::Server;

const PROGRAMS: &str = "/api/programs";

const MAIN: &str = r#"#include <cstdio>
#include <cstdlib>
#include <unistd.h>
#include "twice.cuh"

int main(int, char** arguments) {
  int* x;
  cudaMallocManaged(&x, 3 * sizeof(int));
  x[0] = atoi(arguments[1]);
  if (scanf("%d", &x[1]) != 1 || fscanf(fopen("data.txt", "r"), "%d", &x[2]) != 1) return 1;
  twice<<<1, 3>>>(x);
  cudaDeviceSynchronize();
  printf("%d %d %d é\n", x[0], x[1], x[2]);
  fflush(stdout);
  if (x[0] == 0) sleep(1000);
  cudaFree(x);
}
"#;

/// With the argument 0, it prints and then sleeps.
fn program(argument: &str) -> Value {
    let header = "__global__ void twice(int* x) { x[threadIdx.x] *= 2; }\n";
    json!({"files": {"main.cu": MAIN, "twice.cuh": header, "data.txt": "3"}, "arguments": [argument], "stdin": "2"})
}

/// Dropping it hangs up.
fn start(server: &Server, request: &Value) -> impl Iterator<Item = ProgramEvent> + use<> {
    let reply = server.open("POST", PROGRAMS, &[("content-type", "application/json")], request.to_string());
    assert_eq!(reply.status(), 200);
    BufReader::new(reply.into_body().into_reader())
        .lines()
        .map(|line| serde_json::from_str(&line.unwrap()).unwrap())
}

/// What it printed, and its report.
fn finish(events: impl Iterator<Item = ProgramEvent>) -> (String, Report) {
    let mut printed = String::new();
    for event in events {
        match event {
            ProgramEvent::Stdout { text } => printed += &text,
            ProgramEvent::Running { ptx } => assert!(ptx[0].contains("twice")),
            ProgramEvent::Done { report } => return (printed, *report),
            _ => {}
        }
    }
    panic!("the events ended with no report");
}

#[test]
fn output_streams_while_the_next_program_waits_and_stop_lets_it_run() {
    let server = Server::start(&["--jobs", "1"]);
    let mut sleeper = start(&server, &program("0"));
    assert!(sleeper.any(|event| event == ProgramEvent::Stdout { text: "0 4 6 é\n".into() }));

    let mut next = start(&server, &program("1"));
    assert_eq!(next.next(), Some(ProgramEvent::Queued { position: 1 }));
    let mut last = start(&server, &program("5"));
    assert_eq!(last.next(), Some(ProgramEvent::Queued { position: 2 }));
    drop(next);
    assert_eq!(last.next(), Some(ProgramEvent::Queued { position: 1 }));

    drop(sleeper);
    let (printed, report) = finish(last);
    assert_eq!((&*printed, report.passed()), ("10 4 6 é\n", true), "{}", report.summary);
}

#[test]
fn a_bad_program_is_refused_or_reported() {
    let server = Server::start(&[]);
    let with = |arguments: Value| json!({"files": {"a.cu": ""}, "arguments": arguments});
    server.post(PROGRAMS, &with(json!(["a\0"]))).error(400, ErrorCode::BadRequest);
    server.post(PROGRAMS, &with(json!(vec![""; 10_000]))).error(413, ErrorCode::TooLarge);
    server.post(PROGRAMS, &json!({"files": {"a.cu": " ".repeat(300 << 10)}})).error(413, ErrorCode::TooLarge);
    for files in
        [json!({}), json!({"../a.cu": ""}), json!({"a.cu": "", "/init": ""}), json!({"a.cu": "int main("})]
    {
        let (_, report) = finish(start(&server, &json!({"files": files})));
        assert!(report.verdict.exit_code() == 1 && !report.diagnostics.is_empty(), "{files}: {report:?}");
    }
}
