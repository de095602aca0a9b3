use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use warpschool_api::ErrorCode;

use super::Logged;
use crate::server::{Server, eventually};

const BODY: &str = r#"{"token": "unknown"}"#;

fn status_line(connection: &TcpStream) -> String {
    let lines = BufReader::new(connection).lines().map(Result::unwrap);
    lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().into_iter().next().unwrap_or_default()
}

/// A request whose handler has begun, and waits for the body.
fn begun(server: &Server) -> TcpStream {
    let mut connection = TcpStream::connect(&server.address).unwrap();
    let head = "POST /api/links/read HTTP/1.1\r\nhost: test\r\nexpect: 100-continue\r\ncontent-type: application/json";
    write!(connection, "{head}\r\ncontent-length: {}\r\n\r\n", BODY.len()).unwrap();
    assert_eq!(status_line(&connection), "HTTP/1.1 100 Continue");
    connection
}

#[test]
fn a_draining_server_serves_but_is_not_ready_and_a_second_signal_ends_it() {
    let (server, log) = Logged::start(&["--drain-seconds", "3600"]);
    assert_eq!(server.get("/readyz").text(), "ok");
    server.terminate();
    let refusal = eventually("draining", || Some(server.get("/readyz")).filter(|it| it.status() != 200));
    assert!(refusal.error(503, ErrorCode::Unavailable).contains("stopping"));
    assert_eq!(["/healthz", "/api/catalogue"].map(|path| server.get(path).status()), [200; 2]);
    assert_eq!(server.stop(), 0);
    assert!(log.text().contains("stopped at once"));
}

#[test]
fn a_request_in_flight_is_answered_and_slow_clients_hold_nothing() {
    let (server, log) = Logged::start(&["--shutdown-seconds", "3600"]);
    let [_silent, mut half_a_head] = [(); 2].map(|()| TcpStream::connect(&server.address).unwrap());
    half_a_head.write_all(b"GET / HT").unwrap();
    let (mut prompt, stalled) = (begun(&server), begun(&server));
    server.terminate();
    eventually("the port's closing", || TcpStream::connect(&server.address).err());
    prompt.write_all(BODY.as_bytes()).unwrap();
    assert_eq!(status_line(&prompt), "HTTP/1.1 404 Not Found");
    assert_eq!(status_line(&stalled), "HTTP/1.1 503 Service Unavailable");
    assert_eq!(server.exit_code(), 0);
    log.line(|line| line["message"] == "stopped");
}

#[test]
fn the_stop_has_a_limit() {
    let (server, log) = Logged::start(&["--shutdown-seconds", "0"]);
    let _stalled = begun(&server);
    assert_eq!(server.stop(), 0);
    assert!(log.text().contains("out of time"));
}
