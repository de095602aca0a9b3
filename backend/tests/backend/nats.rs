//! A real nats-server on loopback, with the configuration that `deploy/` holds, and workers of it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

use crate::server::warpschool;

const CONFIGURATION: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../deploy/nats.conf");

/// Dropping it is a `kill -9`.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Nats {
    process: Option<Process>,
    port: i32,
    folder: TempDir,
}

impl Nats {
    pub fn start() -> Self {
        let mut nats = Self { process: None, port: -1, folder: tempfile::tempdir().unwrap() };
        nats.restart();
        nats
    }

    /// The user is `server` or `worker`.
    pub fn url(&self, user: &str) -> String {
        format!("nats://{user}:{user}secret@127.0.0.1:{}", self.port)
    }

    pub fn kill(&mut self) {
        self.process = None;
    }

    /// As if its disk had gone with it.
    pub fn lose_data(&mut self) {
        self.kill();
        self.folder = tempfile::tempdir().unwrap();
    }

    /// On the same port.
    pub fn restart(&mut self) {
        self.kill();
        self.port = (0..20).find_map(|_| self.try_to_start()).expect("nats-server starts");
    }

    /// Another test may have the port for a moment.
    fn try_to_start(&mut self) -> Option<i32> {
        let folder = self.folder.path();
        let mut command = Command::new("nats-server");
        command.args(["--config", CONFIGURATION, "--addr", "127.0.0.1", "--port", &self.port.to_string()]);
        command.arg("--store_dir").arg(folder).arg("--ports_file_dir").arg(folder).stderr(Stdio::null());
        command.env("WARPSCHOOL_NATS_SERVER_PASSWORD", "serversecret");
        command.env("WARPSCHOOL_NATS_WORKER_PASSWORD", "workersecret");
        let process = &mut self.process.insert(Process(command.spawn().expect("nats-server is on PATH"))).0;
        let ports = folder.join(format!("nats-server_{}.ports", process.id()));
        loop {
            sleep(Duration::from_millis(50));
            if let Some(ports) =
                std::fs::read(&ports).ok().and_then(|it| serde_json::from_slice::<Value>(&it).ok())
            {
                return ports["nats"][0].as_str()?.rsplit_once(':')?.1.parse().ok();
            }
            process.try_wait().unwrap().is_none().then_some(())?;
        }
    }

    pub fn worker_command(&self, name: &str) -> Command {
        let mut command = warpschool();
        command.args(["worker", "--nats-url", &self.url("worker"), "--name", name, "--jobs", "1"]);
        command
    }

    pub fn worker(&self, name: &str) -> Process {
        start_worker(self.worker_command(name).args(["--log-level", "warn"]))
    }
}

pub fn start_worker(command: &mut Command) -> Process {
    let mut worker = Process(command.stdout(Stdio::piped()).spawn().unwrap());
    let greeting = BufReader::new(worker.0.stdout.take().unwrap()).lines().next();
    assert!(greeting.expect("the worker starts").unwrap().ends_with("is ready"));
    worker
}
