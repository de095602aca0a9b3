//! Where a server's jobs run, and how many.

use std::num::NonZero;
use std::thread;
use std::time::Duration;

use warpschool_dispatch as dispatch;

#[derive(clap::Args)]
#[group(id = "runner")]
pub struct Settings {
    /// Compilations and runs at once, where there are no workers [default: one for each core, and at least 2]
    #[arg(long, value_name = "N")]
    jobs: Option<u16>,
    /// Compilations and runs that may wait
    #[arg(long, value_name = "N", default_value_t = 500)]
    pub(super) queue: usize,
    #[command(flatten)]
    pub(super) nats: dispatch::Settings,
    /// How long a worker or server that has fallen silent keeps its jobs
    #[arg(long, value_name = "SECONDS", default_value_t = 15, value_parser = clap::value_parser!(u64).range(2..=600))]
    failover_seconds: u64,
}

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

impl Settings {
    pub(super) fn slots(&self) -> usize {
        self.jobs.map_or(cores().max(2), usize::from)
    }

    pub(super) fn failover(&self) -> Duration {
        Duration::from_secs(self.failover_seconds)
    }
}
