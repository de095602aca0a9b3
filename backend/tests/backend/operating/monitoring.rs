use std::process::Stdio;

use serde_json::json;
use warpschool_api::Run;

use super::Logged;
use crate::answers::WGSL;
use crate::school::{PASSWORD, School, User};
use crate::server::{Server, warpschool};

#[test]
fn the_log_has_each_request_and_no_secret() {
    let (server, log) = Logged::start(&[]);
    let server = server.into();
    let administrator = User::administrator(&server);
    administrator.get("/join/private-code?token=private-query");
    administrator.get("/private-path");
    let reply =
        administrator.post("/api/exercises/absent/runs", &json!({ "language": "wgsl", "source": "private" }));

    let line = log.line(|line| line["span"]["id"] == reply.header("x-request-id"));
    let told = ["level", "message", "method", "route", "status", "client"].map(|field| &line[field]);
    assert_eq!(json!(told), json!(["INFO", "request", "POST", "/api/exercises/{id}/runs", 404, "127.0.0.1"]));
    assert!(line["duration_ms"].is_number() && line["timestamp"].is_string());
    log.line(|line| line["route"] == "/join/{code}");
    let session = administrator.cookie.split_once('=').unwrap().1;
    for secret in ["private", PASSWORD, session, server.setup_token.as_ref().unwrap()] {
        assert!(!log.text().contains(secret), "{secret}");
    }
}

#[test]
fn a_log_that_nobody_reads_holds_nothing_up() {
    let data = tempfile::tempdir().unwrap();
    let mut serve = warpschool();
    serve.args(["serve", "--log-level", "info", "--log-format", "json"]).stderr(Stdio::piped());
    let server = Server::start_in(data.path(), &mut serve);
    // Twice what a pipe holds.
    assert!((0..600).all(|_| server.get("/api/absent").status() == 404));
    assert_eq!(server.stop(), 0);
}

#[test]
fn metrics_count_by_route_and_only_for_those_who_may_see() {
    let school = School::new();
    let server = &school.server;
    for number in 0..3 {
        server.get(&format!("/api/runs/{number}"));
        server.get(&format!("/absent-{number}"));
    }
    server
        .post("/api/exercises/vector-add/runs", &json!({ "language": "wgsl", "source": WGSL }))
        .json::<Run>();
    let text = server.get("/metrics").text();
    for line in [
        r#"warpschool_http_requests_total{method="GET",route="/api/runs/{id}",status="404"} 3"#,
        r#"warpschool_http_requests_total{method="GET",route="unknown",status="404"} 3"#,
        r#"warpschool_http_request_duration_seconds_count{method="GET",route="/api/runs/{id}"} 3"#,
        r#"warpschool_jobs_total{kind="run",outcome="done"} 1"#,
        "warpschool_database_up 1",
        "warpschool_submissions_waiting 0",
        "warpschool_workers 1",
        "# EOF",
    ] {
        assert!(text.lines().any(|it| it == line), "{line} in:\n{text}");
    }
    let manual = include_str!("../../../../docs/monitoring.md");
    for name in text.lines().filter_map(|line| line.strip_prefix("# TYPE warpschool_")?.split(' ').next()) {
        assert!(manual.contains(&format!("`{name}")), "docs/monitoring.md lacks {name}");
    }

    let through_proxy = |user: &User| {
        server
            .send("GET", "/metrics", &[("x-forwarded-for", "127.0.0.1"), ("cookie", &user.cookie)], "")
            .status()
    };
    let users = [&User::visitor(server), &school.instructor, &school.administrator];
    assert_eq!(users.map(through_proxy), [401, 403, 200]);
}
