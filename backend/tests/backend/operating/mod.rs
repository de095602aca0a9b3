//! What an operator meets: settings, logs, metrics, health, headers, proxies and the stop.

mod headers;
mod monitoring;
mod settings;
mod stopping;

use std::fs::{self, File};

use serde_json::Value;
use tempfile::TempDir;

use crate::server::{Server, eventually, warpschool};

/// The folder of a server whose log, as JSON, is kept there too.
struct Logged(TempDir);

impl Logged {
    fn start(flags: &[&str]) -> (Server, Self) {
        let folder = tempfile::tempdir().unwrap();
        let mut serve = warpschool();
        serve.args(["serve", "--log-format", "json", "--log-level", "debug"]).args(flags);
        serve.stderr(File::create(folder.path().join("log")).unwrap());
        (Server::start_in(&folder.path().join("data"), &mut serve), Self(folder))
    }

    fn text(&self) -> String {
        fs::read_to_string(self.0.path().join("log")).unwrap()
    }

    /// Waits for it. Every line before it must be JSON.
    fn line(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        eventually("the line of the log", || {
            let text = self.text();
            let whole = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
            whole.map(|line| serde_json::from_str(line).expect(line)).find(&is_wanted)
        })
    }
}
