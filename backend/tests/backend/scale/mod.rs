//! Servers that give their jobs to workers, through a real NATS.

mod dispatch;
mod faults;
mod workers;

use crate::nats::Nats;
use crate::server::{Server, eventually, warpschool};

/// It has no compilers and no jail, so whatever runs, runs on a worker.
fn server(nats: &Nats, data: &std::path::Path, flags: &[&str]) -> Server {
    let mut serve = warpschool();
    serve.args(["serve", "--nats-url", &nats.url("server"), "--log-level", "warn"]).args(flags);
    Server::start_in(data, serve.env("WARPSCHOOL_TOOLCHAIN", data.join("nothing")).env("PATH", ""))
}
