//! `warpschool doctor`: tries each thing that Warpschool needs of a machine, and changes nothing.

mod compilers;
mod gpu;
mod jail;

use anstream::println;
use anyhow::Result;
use tokio::runtime::Runtime;
use warpschool_api::Verdict;
use warpschool_dispatch::{self as dispatch, Link};

use super::render;
use crate::store::Location;
use crate::{embedded, server};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    location: Location,
    #[command(flatten)]
    nats: dispatch::Settings,
}

/// Prints each result as it comes.
#[derive(Default)]
pub struct Examination {
    has_failed: bool,
}

impl Examination {
    /// The error says what is wrong, and how to mend it.
    fn record(&mut self, subject: &str, result: Result<String>) -> bool {
        let holds = result.is_ok();
        self.has_failed |= !holds;
        print(&render::mark(holds), subject, &result.unwrap_or_else(|error| format!("{error:#}")));
        holds
    }

    pub fn verdict(&self) -> Verdict {
        if self.has_failed { Verdict::NotJudged } else { Verdict::Passed }
    }
}

/// For what is neither well nor a failure.
fn note(subject: &str, text: &str) {
    print("note  ", subject, text);
}

fn print(mark: &str, subject: &str, text: &str) {
    println!("{mark} {subject}: {}", render::printable(text.trim()).replace('\n', "\n       "));
}

pub fn run(Arguments { location, nats }: &Arguments) -> Result<Verdict> {
    let (mut examination, runtime) = (Examination::default(), Runtime::new()?);
    // With NATS, a machine that has a database is a server and runs no code. Any other is a worker.
    let has_database = location.data.is_some() || location.database_url.is_some();
    let (is_server, runs_code) = (has_database || !nats.is_set(), !has_database || !nats.is_set());
    if runs_code {
        let sandbox = embedded::sandbox()?;
        if examination.try_compilers(&sandbox) {
            examination.try_gpus(&sandbox);
        } else {
            note("GPU", "not tried, since that takes the jail.");
        }
    } else {
        note("Jail", "not tried, since a server with NATS leaves all code to its workers.");
    }
    if is_server {
        examination.record("Database", runtime.block_on(location.examine()));
    }
    if nats.is_set() {
        let found = if is_server {
            runtime.block_on(server::check_workers(nats))
        } else {
            let link = runtime.block_on(async { Link::for_worker(nats).await.map(drop) });
            link.map(|()| "it lets this worker in.".into()).map_err(Into::into)
        };
        examination.record("NATS", found);
    }
    Ok(examination.verdict())
}
