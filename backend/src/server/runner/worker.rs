//! `warpschool worker`: does the servers' tasks. It has no database, and listens on no port.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use warpschool_api::{Capabilities, DeviceKind, Language};
use warpschool_classroom_api::WorkerStatus;
use warpschool_dispatch::{self as dispatch, ANNOUNCEMENT_PERIOD, Abandoned, Job, Link, Performer, Turns};

use super::probe::probe;
use super::roll::{Announcement, cpu_lane, device_lane};
use super::settings::cores;
use super::task::Task;
use super::workshop::{self, Workshop};
use crate::server::memory;
use crate::signals::Signals;
use crate::store::new_id;
use crate::{embedded, logs};

/// How long a worker that is told to stop waits for its jobs. Any that is cut off goes to another worker.
const STOPPING_TIME: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
pub struct WorkerSettings {
    #[command(flatten)]
    nats: dispatch::Settings,
    /// What the administrator's page calls this worker [default: the host's name]
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
    /// Compilations and simulations at once; with 0 it runs only the jobs for its GPU [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<u16>,
    #[command(flatten)]
    pub logs: logs::Settings,
}

struct Worker {
    workshop: Arc<Workshop>,
    link: Link,
    turns: Turns,
    stopping: CancellationToken,
    running: AtomicU32,
    jobs_done: AtomicU64,
}

/// Works until the process is interrupted or told to end.
pub fn work(settings: WorkerSettings) -> Result<()> {
    memory::return_large_blocks();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let ended = runtime.block_on(take_jobs(settings));
    // The jails of jobs that were cut off end with the process.
    runtime.shutdown_background();
    ended
}

async fn take_jobs(settings: WorkerSettings) -> Result<()> {
    let link = Link::for_worker(&settings.nats).await?;
    let workshop = Workshop::new(Arc::new(embedded::course()?))?;
    let prober = workshop.clone();
    let found = tokio::task::spawn_blocking(move || probe(&prober.sandbox)).await?;
    let own = introduce(settings, &workshop, found)?;
    let mut signals = Signals::new()?;

    let (turns, stopping, running, jobs_done) = Default::default();
    let worker = Arc::new(Worker { workshop, link, turns, stopping, running, jobs_done });
    let devices = own.status.devices.iter().map(|(&language, it)| device_lane(language, &it.name)).collect();
    let mut slots = JoinSet::new();
    // All its devices share one slot, since they may be one GPU.
    for lanes in (0..own.status.slots).map(|_| vec![cpu_lane()]).chain([devices]) {
        let it = worker.clone();
        slots.spawn(async move { dispatch::serve(&it.link, &lanes, &*it, &it.turns, &it.stopping).await });
    }
    _ = writeln!(std::io::stdout(), "The worker {} is ready", own.status.name);

    let working = async {
        signals.next().await;
        tracing::info!("stopping, once the jobs in hand are done");
        worker.stopping.cancel();
        tokio::select! {
            _ = slots.join_all() => {}
            () = signals.next() => {}
            () = sleep(STOPPING_TIME) => {}
        }
    };
    tokio::select! {
        () = working => {}
        () = worker.keep_announcing(own.clone()) => {}
    }
    worker.link.announce(&Announcement { has_left: true, ..own }).await;
    Ok(())
}

/// Refuses to be a worker that would fail the jobs that it takes.
fn introduce(settings: WorkerSettings, workshop: &Workshop, found: Capabilities) -> Result<Announcement> {
    let slots = settings.jobs.map_or(cores() as u32, u32::from);
    if let Some(language) = found.unavailable.keys().next().filter(|_| slots > 0) {
        bail!(
            "this worker cannot compile {language}, and the log above says why. `warpschool doctor` gives the \
             mend. With `jobs` at 0 it would run only the jobs for its GPU"
        );
    }
    ensure!(
        slots > 0 || found.devices.values().any(|device| device.kind == DeviceKind::Gpu),
        "`jobs` is 0 and there is no GPU, so it has nothing to do"
    );
    let host = || std::fs::read_to_string("/proc/sys/kernel/hostname").context("give the worker a `name`");
    let name = settings.name.map_or_else(host, Ok)?.trim().to_owned();
    let compiler = |language| Some((language, workshop.sandbox.compiler_id(language).ok()?));
    let release = embedded::release().into();
    Ok(Announcement {
        id: new_id(),
        status: WorkerStatus { name, release, slots, devices: found.devices, ..WorkerStatus::default() },
        compilers: Language::ALL.into_iter().filter_map(compiler).collect(),
        ..Announcement::default()
    })
}

impl Worker {
    async fn keep_announcing(&self, mut own: Announcement) {
        loop {
            own.status.running = self.running.load(Ordering::Relaxed);
            own.status.jobs_done = self.jobs_done.load(Ordering::Relaxed);
            own.status.is_stopping = self.stopping.is_cancelled();
            self.link.announce(&own).await;
            sleep(ANNOUNCEMENT_PERIOD).await;
        }
    }
}

/// Counts a job as running, however it ends.
struct Running<'a>(&'a AtomicU32);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Performer for Worker {
    async fn perform(&self, body: Vec<u8>, job: &Job) -> Result<Vec<u8>, Abandoned> {
        let task: Task = match serde_json::from_slice(&body).context("cannot read a job") {
            Ok(task) => task,
            Err(cause) => return Ok(workshop::failure(cause.into())),
        };
        self.running.fetch_add(1, Ordering::Relaxed);
        let (_running, name, started) = (Running(&self.running), task.name(), Instant::now());
        tracing::debug!(task = name, "took a job");

        let files = Box::pin(async {
            let bytes = job.attachment().await.ok().context("the server no longer wants this job")?;
            Ok(postcard::from_bytes(&bytes).context("cannot read an exercise's files")?)
        });
        let (events, mut unsent) = mpsc::channel(16);
        let forwarding = async {
            while let Some(event) = unsent.recv().await {
                job.send_event(serde_json::to_vec(&event).expect("an event is plain data")).await?;
            }
            Ok(())
        };
        let performing = async { Ok(self.workshop.perform(task, files, events, Arc::new(())).await) };
        let (output, ()) = tokio::try_join!(performing, forwarding)?;
        self.jobs_done.fetch_add(1, Ordering::Relaxed);
        tracing::info!(task = name, seconds = started.elapsed().as_secs_f64(), "did a job");
        Ok(output)
    }
}
