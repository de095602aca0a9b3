//! How grading grows with workers, through PostgreSQL and JetStream.

use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use warpschool_classroom_api::QueueOverview;

use crate::class::{Class, at_once, confirm};
use crate::dispatch;
use crate::measure::{Site, heading, row};
use crate::nats::{Nats, Process, start_worker};
use crate::postgres::Postgres;

const STUDENTS: usize = 60;

#[derive(clap::Args)]
pub struct Settings {
    /// Answers that each number of workers grades
    #[arg(long, default_value_t = 240)]
    answers: usize,
    /// The numbers of workers, each of which has a core to itself
    #[arg(long, value_delimiter = ',', default_value = "1,2")]
    workers: Vec<usize>,
    /// Empty jobs
    #[arg(long, default_value_t = 6000)]
    empty: usize,
}

pub fn run(settings: &Settings) -> Result<()> {
    let cores = own_cores()?;
    ensure!(
        settings.workers.iter().all(|count| (1..=cores.len()).contains(count)),
        "there are {} cores",
        cores.len()
    );
    heading(&format!("{} Foundations answers, graded by workers of one core each", settings.answers));
    let mut first = None;
    for &count in &settings.workers {
        let (rate, alone) = answers_per_second(&cores[..count], settings.answers)?;
        let (first_count, first_rate) = *first.get_or_insert((count, rate));
        let measured = format!("{rate:.2} answers/s, {:.2}× that of {first_count}", rate / first_rate);
        let goal = if (first_count, count) == (1, 2) { "1.7×" } else { "" };
        row(
            &format!("Workers: {count}"),
            &measured,
            goal,
            &format!("`warpschool check` in turn: {alone:.2} answers/s"),
        );
    }
    heading("Dispatch alone: empty jobs, with no database, compiler or jail");
    for &slots in &settings.workers {
        let rate = dispatch::jobs_per_second(slots, settings.empty)?;
        row(&format!("Slots: {slots}"), &format!("{rate:.0} empty jobs/s"), "200", "The grading above");
    }
    Ok(())
}

/// Every run grades the same answers, on a new database, so that none finds a build in the cache. The server,
/// PostgreSQL and NATS run on any core.
fn answers_per_second(cores: &[usize], answers: usize) -> Result<(f64, f64)> {
    let (postgres, nats) = (Postgres::start(), Nats::start());
    let site = Site::with(&["--database-url", &postgres.url(), "--nats-url", &nats.url("server")])?;
    let class = Class::new(site, STUDENTS)?;
    let (school, alone) = (&class.site.school, class.judge_alone()?);
    let address = &school.server.address;
    let receipts = at_once(STUDENTS, |who| {
        let submit = |number| Ok((number, class.students[who].submit(address, &class.answer(number))?));
        (who..answers).step_by(STUDENTS).map(submit).collect::<Result<Vec<_>>>()
    })?;

    let _workers = at_once(cores.len(), |index| Ok(pinned_worker(&nats, cores[index])))?;
    let waiting =
        || school.administrator.get("/api/administration/queue").json::<QueueOverview>().submissions_waiting;
    let (start, at_start) = (Instant::now(), waiting());
    // Asking takes time from the workers' cores, so it is seldom until the end is near.
    while let left @ 1.. = waiting() {
        sleep(Duration::from_millis(if left as usize > 20 * cores.len() { 1000 } else { 50 }));
    }
    let rate = f64::from(at_start) / start.elapsed().as_secs_f64();
    for (number, receipt) in receipts.into_iter().flatten() {
        confirm(number, class.students[number % STUDENTS].verdict(address, &receipt)?)?;
    }
    Ok((rate, alone.len() as f64 / alone.iter().sum::<f64>()))
}

fn pinned_worker(nats: &Nats, core: usize) -> Process {
    let (worker, mut pinned) = (nats.worker_command(&format!("core {core}")), Command::new("taskset"));
    pinned.args(["--cpu-list", &core.to_string()]).arg(worker.get_program()).args(worker.get_args());
    start_worker(pinned.args(["--log-level", "warn"]))
}

/// Those on which this process may run.
fn own_cores() -> Result<Vec<usize>> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let list = status
        .lines()
        .find_map(|line| line.strip_prefix("Cpus_allowed_list:"))
        .context("no list of cores")?;
    let mut cores = Vec::new();
    for range in list.trim().split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        cores.extend(first.parse::<usize>()?..=last.parse()?);
    }
    Ok(cores)
}
