//! `./x bench deadline`, `roster` and `scale`: the built server under load, seen from outside over HTTP.

mod class;
mod deadline;
mod dispatch;
mod gradebook;
#[path = "../../tests/backend/load.rs"]
pub mod load;
mod measure;
#[path = "../../tests/backend/nats.rs"]
pub mod nats;
#[path = "../../tests/backend/postgres.rs"]
pub mod postgres;
mod roster;
mod scale;
#[path = "../../tests/backend/school.rs"]
pub mod school;
#[path = "../../tests/backend/server.rs"]
pub mod server;

use clap::Parser;

#[derive(Parser)]
enum Benchmark {
    /// A class submits before a deadline, then all at once, and its gradebook is opened
    Deadline(deadline::Settings),
    /// A large roster is imported twice
    Roster(roster::Settings),
    /// One worker grades a backlog, then two do, and then empty jobs are dispatched
    Scale(scale::Settings),
}

fn main() -> anyhow::Result<()> {
    match Benchmark::parse() {
        Benchmark::Deadline(settings) => deadline::run(&settings),
        Benchmark::Roster(settings) => roster::run(&settings),
        Benchmark::Scale(settings) => scale::run(&settings),
    }
}
