use std::io::Write;
use std::net::TcpStream;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use warpschool_api::{Capabilities, Catalogue, Compiled, ErrorCode, ExerciseView, Language, Run, Verdict};

use crate::answers::{self, CUDA, WGSL};
use crate::server::{Reply, Server, eventually, warpschool};

const RUNS: &str = "/api/exercises/vector-add/runs";
const JSON: (&str, &str) = ("content-type", "application/json");

fn source(language: Language, text: &str) -> Value {
    json!({"language": language, "source": text})
}

#[test]
fn describes_itself() {
    let server = Server::start(&[]);
    assert_eq!(server.get("/healthz").text(), "ok");
    let capabilities: Capabilities = server.get("/api/capabilities").json();
    assert!(capabilities.unavailable.is_empty(), "{capabilities:?}");

    let reply = server.get("/api/openapi.json");
    let document: Value = reply.json();
    assert!(document["paths"]["/api/exercises/{id}/runs"]["post"].is_object());
    for reference in reply.text().split("\"#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(document["components"]["schemas"][name].is_object(), "the schema {name} is missing");
    }
}

#[test]
fn shows_every_exercise_and_its_page_but_no_solution() {
    let server = Server::start(&[]);
    for entry in server.get("/api/catalogue").json::<Catalogue>().exercises() {
        assert_eq!(server.get(&format!("/api/exercises/{}", entry.id)).json::<ExerciseView>().entry, *entry);
        assert_eq!(server.get(&format!("/exercises/{}?language=wgsl", entry.id)).status(), 200);
    }
    let view: ExerciseView = server.get("/api/exercises/vector-add").json();
    assert!(view.starters.values().all(|starter| !starter.contains("a[i] + b[i]")));
    assert!(view.definition.keys().all(|name| !name.starts_with("solution")));
}

#[test]
fn serves_assets_compressed_and_for_keeping() {
    let server = Server::start(&[]);
    let page = server.get("/");
    assert_eq!(
        (page.header("content-type"), page.header("cache-control")),
        ("text/html; charset=utf-8", "no-cache")
    );
    let text = page.text();
    let script = format!(
        "/{}",
        text.split('"').find(|part| part.starts_with("assets/") && part.ends_with(".js")).unwrap()
    );
    for (accepted, sent) in
        [("gzip, deflate, br", "br"), ("gzip", "gzip"), ("br;q=0, gzip;q=0.5", "gzip"), ("identity", "")]
    {
        let asset = server.send("GET", &script, &[("accept-encoding", accepted)], "");
        assert_eq!((asset.status(), asset.header("content-encoding")), (200, sent));
        assert!(
            asset.header("cache-control").contains("immutable")
                && asset.header("content-type").contains("javascript")
        );
    }
    for path in ["/exercises/absent", "/absent"] {
        let reply = server.get(path);
        assert_eq!((reply.status(), reply.text()), (404, text.clone()));
    }
    assert_eq!(server.get("/assets/../../Cargo.toml").status(), 404);
}

#[test]
fn compiles_for_the_tab() {
    let server = Server::start(&[]);
    let first: Compiled = server.post("/api/compile", &source(Language::Cuda, CUDA)).json();
    assert!(first.ptx.as_ref().unwrap().profile.contains(".entry"));
    assert_eq!(server.post("/api/compile", &source(Language::Cuda, CUDA)).json::<Compiled>(), first);
    let wrong = source(Language::Cuda, &answers::changed(CUDA, "a[i]", "x[i]"));
    let span = server.post("/api/compile", &wrong).json::<Compiled>().diagnostics[0].span.unwrap();
    assert_eq!((span.line, span.column), (3, 21));
}

#[test]
fn a_run_outlives_the_server() {
    let data = tempfile::tempdir().unwrap();
    let start = || Server::start_in(data.path(), warpschool().arg("serve"));
    for (language, text) in [(Language::Cuda, CUDA), (Language::Wgsl, WGSL)] {
        let run: Run = start().post(RUNS, &source(language, text)).json();
        assert_eq!(run.report.verdict, Verdict::Passed, "{}", run.report.summary);
        assert!(run.report.cases.iter().all(|case| !case.hidden));
        assert_eq!(start().get(&format!("/api/runs/{}", run.id)).json::<Run>(), run);
    }
}

#[test]
fn each_bad_answer_fails_plainly_and_the_server_goes_on() {
    let server = Server::start(&[]);
    for (language, text, words) in answers::bad() {
        let report = server.post(RUNS, &source(language, &text)).json::<Run>().report;
        let json = serde_json::to_string(&report).unwrap();
        assert_eq!(report.verdict.exit_code(), 1, "{words}: {}", report.summary);
        assert!(json.contains(words) && !json.contains("root:"), "{words}: {}", report.summary);
    }
    assert!(server.post(RUNS, &source(Language::Cuda, CUDA)).json::<Run>().report.passed());
}

#[test]
fn each_bad_request_is_refused_in_one_shape() {
    let server = Server::start(&[]);
    for path in ["/api/compile", RUNS] {
        for bytes in [300 << 10, 10 << 20] {
            let message = server
                .post(path, &source(Language::Cuda, &" ".repeat(bytes)))
                .error(413, ErrorCode::TooLarge);
            assert!(message.contains("256 KB"), "{message}");
        }
        let refusal = |reply: Reply| reply.error(400, ErrorCode::BadRequest);
        assert!(refusal(server.post(path, &json!({"language": "metal", "source": ""}))).contains("metal"));
        assert!(refusal(server.post(path, &json!({"language": "cuda"}))).contains("source"));
        assert!(refusal(server.send("POST", path, &[JSON], "[".repeat(100_000))).contains("JSON"));
        assert!(
            refusal(server.send("POST", path, &[("content-type", "text/plain")], "{}"))
                .contains("Content-Type")
        );
        server.get(path).error(405, ErrorCode::BadRequest);
    }
    for path in ["/api/absent", "/api/exercises/absent", "/api/exercises/%ff", "/api/runs/'%20OR%201=1--"] {
        server.get(path).error(404, ErrorCode::NotFound);
    }
}

#[test]
fn one_student_meets_the_rate_limit_and_the_class_does_not() {
    let server = Server::start(&["--runs-per-minute", "2", "--address-runs-per-minute", "5"]);
    let body = source(Language::Cuda, "").to_string();
    let cookies = [(); 3]
        .map(|()| server.get("/api/catalogue").header("set-cookie").split(';').next().unwrap().to_owned());
    let ask =
        |student: usize| server.send("POST", "/api/compile", &[JSON, ("cookie", &cookies[student])], &body);
    assert_eq!([0, 0].map(|student| ask(student).status()), [200; 2]);
    let refused = ask(0);
    assert!(refused.error(429, ErrorCode::RateLimited).starts_with("You have"));
    assert!(refused.header("retry-after").parse::<u32>().unwrap() <= 30);
    assert_eq!([1, 1, 2].map(|student| ask(student).status()), [200; 3]);
    let refusal = (0..2).map(|_| ask(2)).find(|reply| reply.status() != 200).unwrap();
    refusal.error(429, ErrorCode::RateLimited);
}

#[test]
fn a_full_queue_refuses_and_hanging_up_frees_it() {
    let server = Server::start(&["--jobs", "1", "--queue", "0", "--runs-per-minute", "3000"]);
    let slow = answers::bad().into_iter().find(|(.., words)| *words == "limit").unwrap().1;
    let body = source(Language::Cuda, &slow).to_string();
    let mut connection = TcpStream::connect(&server.address).unwrap();
    let head = "POST /api/compile HTTP/1.1\r\nhost: test\r\ncontent-type: application/json\r\ncontent-length";
    write!(connection, "{head}: {}\r\n\r\n{body}", body.len()).unwrap();
    // Otherwise a run below might take the one slot first, and have this job refused.
    let has_begun = || server.get("/metrics").text().contains("\nwarpschool_runs_in_hand 1\n");
    eventually("the slow job's start", || has_begun().then_some(()));

    let until = |status: u16| {
        let started = Instant::now();
        loop {
            thread::sleep(Duration::from_millis(200));
            let reply = server.post(RUNS, &source(Language::Wgsl, ""));
            if reply.status() == status || started.elapsed() > Duration::from_secs(30) {
                return reply;
            }
        }
    };
    assert!(until(503).error(503, ErrorCode::Busy).contains("queue is full"));
    drop(connection);
    assert_eq!(until(200).status(), 200);
}

#[test]
fn serves_without_a_toolchain_and_says_what_is_missing() {
    let data = tempfile::tempdir().unwrap();
    let server =
        Server::start_in(data.path(), warpschool().arg("serve").env("WARPSCHOOL_TOOLCHAIN", data.path()));
    let capabilities: Capabilities = server.get("/api/capabilities").json();
    assert!(
        capabilities.unavailable.contains_key(&Language::Cuda)
            && !capabilities.unavailable.contains_key(&Language::Wgsl)
    );
    let message =
        server.post("/api/compile", &source(Language::Cuda, CUDA)).error(503, ErrorCode::Unavailable);
    assert!(message.contains("lacks this compiler"));
}
