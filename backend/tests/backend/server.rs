//! A server of the test's own, on a free port of loopback.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde::Serialize;
use serde::de::DeserializeOwned;
use ureq::Agent;
use ureq::http::Response;
use warpschool_api::{ApiError, ErrorCode};

pub fn warpschool() -> Command {
    Command::new(env!("CARGO_BIN_EXE_warpschool"))
}

pub struct Server {
    process: Child,
    pub address: String,
    _data: Option<tempfile::TempDir>,
}

pub struct Reply(pub Response<Vec<u8>>);

impl Server {
    pub fn start(flags: &[&str]) -> Self {
        let data = tempfile::tempdir().unwrap();
        let mut server = Self::start_in(data.path(), warpschool().arg("serve").args(flags));
        server._data = Some(data);
        server
    }

    pub fn start_in(data: &Path, serve: &mut Command) -> Self {
        let mut process = serve
            .args(["--listen", "127.0.0.1:0", "--data"])
            .arg(data)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(process.stdout.take().unwrap())
            .lines()
            .next()
            .expect("the server starts")
            .unwrap();
        Self { process, address: line.strip_prefix("Warpschool is at http://").unwrap().into(), _data: None }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &[], "")
    }

    pub fn post(&self, path: &str, body: &impl Serialize) -> Reply {
        self.send(
            "POST",
            path,
            &[("content-type", "application/json")],
            &serde_json::to_string(body).unwrap(),
        )
    }

    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        Reply(self.open(method, path, headers, body).map(|mut body| body.read_to_vec().unwrap()))
    }

    /// Returns as soon as the reply has begun.
    pub fn open(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Response<ureq::Body> {
        let agent: Agent = Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        let request =
            ureq::http::Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        let request = headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        let response = match body {
            "" => agent.run(request.body(()).unwrap()),
            _ => agent.run(request.body(body).unwrap()),
        };
        response.unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

impl Reply {
    pub fn status(&self) -> u16 {
        self.0.status().as_u16()
    }

    pub fn header(&self, name: &str) -> &str {
        self.0.headers().get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(self.0.body()).into()
    }

    pub fn json<T: DeserializeOwned>(&self) -> T {
        assert_eq!(self.status(), 200, "{}", self.text());
        serde_json::from_slice(self.0.body()).unwrap()
    }

    /// The message of an error that must have this status and code.
    pub fn error(&self, status: u16, code: ErrorCode) -> String {
        assert_eq!(self.status(), status, "{}", self.text());
        let error: ApiError = serde_json::from_slice(self.0.body()).unwrap();
        assert_eq!(error.code, code);
        error.message
    }
}
