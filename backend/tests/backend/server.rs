//! A server of the test's own, on a free port of loopback.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};
use serde::Serialize;
use serde::de::DeserializeOwned;
use ureq::Agent;
use ureq::http::Response;
use warpschool_api::{ApiError, ErrorCode};

use crate::postgres::Database;

pub fn warpschool() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_warpschool"));
    command.env("WARPSCHOOL_LOG_LEVEL", "warn");
    command
}

pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    for _ in 0..1200 {
        if let Some(found) = look() {
            return found;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    panic!("{what} never came")
}

pub struct Server {
    process: Child,
    pub address: String,
    /// That of the link which creates the administrator, while there is none.
    pub setup_token: Option<String>,
    _data: Option<tempfile::TempDir>,
    _database: Option<Database>,
}

pub struct Reply(pub Response<Vec<u8>>);

impl Server {
    /// On a database of its own: SQLite, or PostgreSQL where `TEST_ON_POSTGRES` is set.
    pub fn start(flags: &[&str]) -> Self {
        if std::env::var_os("TEST_ON_POSTGRES").is_none() {
            return Self::with_folder(flags);
        }
        let database = Database::new();
        let mut server = Self::on_postgres(&database.url, flags);
        server._database = Some(database);
        server
    }

    pub fn on_postgres(url: &str, flags: &[&str]) -> Self {
        Self::with_folder(&[&["--database-url", url], flags].concat())
    }

    fn with_folder(flags: &[&str]) -> Self {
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
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let line = (&mut output).lines().next().expect("the server starts").unwrap();
        // The server writes its greeting all at once.
        let setup_token =
            output.buffer().lines().next().map(|it| it.unwrap().split_once('#').unwrap().1.into());
        Self {
            process,
            address: line.strip_prefix("Warpschool is at http://").unwrap().into(),
            setup_token,
            _data: None,
            _database: None,
        }
    }

    pub fn terminate(&self) {
        kill_process(Pid::from_child(&self.process), Signal::TERM).unwrap();
    }

    /// Waits for the process to end by itself.
    pub fn exit_code(&self) -> i32 {
        let look = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let ended = || waitid(WaitId::Pid(Pid::from_child(&self.process)), look).unwrap();
        eventually("the server's end", ended).exit_status().unwrap()
    }

    pub fn stop(&self) -> i32 {
        self.terminate();
        self.exit_code()
    }

    /// `VmRSS` is what the process holds now, and `VmHWM` the most that it has held.
    pub fn megabytes(&self, field: &str) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() * 1024 / 1_000_000
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &[], "")
    }

    pub fn post(&self, path: &str, body: &impl Serialize) -> Reply {
        self.send("POST", path, &[("content-type", "application/json")], serde_json::to_string(body).unwrap())
    }

    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Reply {
        Reply(self.open(method, path, headers, body).map(|mut body| body.read_to_vec().unwrap()))
    }

    /// Returns as soon as the reply has begun.
    pub fn open(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: impl AsRef<[u8]>,
    ) -> Response<ureq::Body> {
        request(&self.address, method, path, headers, body).unwrap()
    }
}

/// For a server that may be gone.
pub fn request(
    address: &str,
    method: &str,
    path: &str,
    headers: &[(&str, &str)],
    body: impl AsRef<[u8]>,
) -> Result<Response<ureq::Body>, ureq::Error> {
    let agent: Agent = Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
    let request = ureq::http::Request::builder().method(method).uri(format!("http://{address}{path}"));
    let request = headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
    match body.as_ref() {
        [] => agent.run(request.body(()).unwrap()),
        bytes => agent.run(request.body(bytes).unwrap()),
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
