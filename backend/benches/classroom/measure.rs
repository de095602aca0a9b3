//! A server to measure, clocks, and the table of figures.

use std::fs::File;
use std::io::Write;
use std::time::Instant;

use anyhow::Result;
use tempfile::TempDir;
pub use warpschool_api::duration_text as time_text;

use crate::school::School;
use crate::server::{Server, warpschool};

/// A new server and a course.
pub struct Site {
    pub school: School,
    pub data: TempDir,
}

impl Site {
    pub fn new() -> Result<Self> {
        Self::with(&[])
    }

    pub fn with(flags: &[&str]) -> Result<Self> {
        // `/tmp` may be memory, where a sync costs nothing.
        let data = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        Ok(Self {
            school: School::on(Server::start_in(
                data.path(),
                warpschool().args(["serve", "--log-level", "warn"]).args(flags),
            )),
            data,
        })
    }

    pub fn memory(&self, field: &str) -> String {
        format!("{} MB", self.school.server.megabytes(field))
    }

    /// The least that storing these bytes durably can cost, on the server's disk.
    pub fn bare_write(&self, bytes: &[u8]) -> Result<()> {
        let mut file = File::options().create(true).append(true).open(self.data.path().join("baseline"))?;
        file.write_all(bytes)?;
        Ok(file.sync_all()?)
    }
}

/// With the seconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

/// By nearest rank.
pub fn percentile(seconds: &[f64], percent: usize) -> String {
    let mut sorted = seconds.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
        .get((sorted.len() * percent).div_ceil(100).saturating_sub(1))
        .map_or("-".into(), |&value| time_text(value))
}

pub fn heading(title: &str) {
    println!("\n{title}\n\n| Figure | Measured | Goal | Baseline |\n|---|---|---|---|");
}

pub fn row(figure: &str, measured: &str, goal: &str, baseline: &str) {
    println!("| {figure} | {measured} | {goal} | {baseline} |");
}
