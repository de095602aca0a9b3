//! The workers, as a server sees them.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Result, anyhow};
use futures_util::StreamExt;
use tokio::sync::watch;
use tokio::time::{interval, timeout};
use warpschool_api::{Capabilities, ErrorCode, Language};
use warpschool_classroom_api::WorkerStatus;
use warpschool_dispatch::{
    self as dispatch, ANNOUNCEMENT_PERIOD, CallError, Caller, Counterpart, Lane, Link,
};

use super::roll::{Announcement, Capacity, Roll, cpu_lane, device_lane};
use super::task::{Need, Task};
use super::workshop::{Events, FetchFiles, Output, READER_PATIENCE};
use crate::embedded;
use crate::server::error::Error;
use crate::store::new_id;

/// Long enough to hear of any worker that is there.
const ROLL_CALL: Duration = ANNOUNCEMENT_PERIOD.saturating_mul(3);
const NO_WORKER: &str = "No worker is there to compile and run code.";
const KILLS_WORKERS: &str = "Each worker that took this job stopped, so it was given up. The fault is ours.";

pub struct Fleet {
    pub link: Link,
    caller: Caller,
    failover: Duration,
    roll: Mutex<Roll>,
    pub capacity: watch::Sender<Capacity>,
}

pub fn killed_its_workers(error: &Error) -> bool {
    error.0.message == KILLS_WORKERS
}

impl Fleet {
    pub async fn join(settings: &dispatch::Settings, failover: Duration) -> Result<Self> {
        let link = Link::for_server(settings).await?;
        let caller = Caller::new(link.clone(), failover).await?;
        Ok(Self { link, caller, failover, roll: Mutex::default(), capacity: watch::Sender::default() })
    }

    /// Keeps the roll, and tells `on_change` of each new capacity. It ends only where it cannot begin.
    pub async fn follow(&self, on_change: impl Fn(&Capacity)) -> Result<()> {
        let status = WorkerStatus { release: embedded::release().into(), ..WorkerStatus::default() };
        let own = Announcement { id: new_id(), is_server: true, status, ..Announcement::default() };
        let (mut heard, mut ticks) = (self.link.announcements().await?, interval(ANNOUNCEMENT_PERIOD));
        let hearing = async {
            loop {
                let has_changed = tokio::select! {
                    Some(announcement) = heard.next() => self.roll().hear(announcement),
                    _ = ticks.tick() => {
                        self.roll().forget_silent(self.failover.max(ROLL_CALL));
                        true
                    }
                };
                let capacity = has_changed.then(|| self.roll().capacity());
                if let Some(capacity) = capacity.filter(|new| *new != *self.capacity.borrow()) {
                    on_change(&capacity);
                    self.capacity.send_replace(capacity);
                }
            }
        };
        let announcing = async {
            loop {
                self.link.announce(&own).await;
                // A failure shows when a job is sent, which tries again.
                _ = self.caller.open_lane(&cpu_lane()).await;
                tokio::time::sleep(ANNOUNCEMENT_PERIOD).await;
            }
        };
        tokio::join!(hearing, announcing).0
    }

    fn roll(&self) -> MutexGuard<'_, Roll> {
        self.roll.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn workers(&self) -> Vec<WorkerStatus> {
        self.roll().workers()
    }

    /// Gives a server that has just started the time to hear of one.
    pub async fn has_worker(&self, lane: &Lane) -> bool {
        let mut capacity = self.capacity.subscribe();
        timeout(ROLL_CALL, capacity.wait_for(|it| it.lanes.contains(lane))).await.is_ok()
    }

    pub async fn capabilities(&self) -> Capabilities {
        let mut found = Capabilities { version: env!("CARGO_PKG_VERSION").into(), ..Capabilities::default() };
        if !self.has_worker(&cpu_lane()).await {
            found.unavailable = [Language::Cuda, Language::OpenCl].map(|it| (it, NO_WORKER.into())).into();
        }
        Capabilities { devices: self.capacity.borrow().devices.clone(), ..found }
    }

    pub fn lane_for(&self, need: Option<Need>) -> Result<Lane, Error> {
        let Some(Need { language, name }) = need else { return Ok(cpu_lane()) };
        let capacity = self.capacity.borrow();
        let name = name.or(capacity.devices.get(&language).map(|device| &*device.name));
        let lane = name.map(|name| device_lane(language, name)).filter(|lane| capacity.lanes.contains(lane));
        let lack = "No worker has a GPU for this language just now. The simulator needs none.";
        lane.ok_or_else(|| Error::later(ErrorCode::Unavailable, lack, 60))
    }

    /// Ends when the lane has lost its last worker.
    pub async fn desertion(&self, lane: &Lane) -> Error {
        let mut capacity = self.capacity.subscribe();
        while self.has_worker(lane).await {
            _ = capacity.wait_for(|it| !it.lanes.contains(lane)).await;
        }
        if *lane == cpu_lane() {
            return Error::later(ErrorCode::Unavailable, NO_WORKER, 10);
        }
        // This one uses up a try, since the job may be what stopped the worker.
        Error::new(ErrorCode::Unavailable, "The worker with the GPU has stopped. Use the simulator.")
    }

    pub async fn perform(
        &self,
        lane: &Lane,
        task: Task,
        files: FetchFiles<'_>,
        events: Events,
    ) -> Result<Output, Error> {
        let (name, body) = (task.name(), serde_json::to_vec(&task).map_err(anyhow::Error::from)?);
        drop(task);
        let mut ours = Ours { files: Some(files), failure: None, events };
        self.caller.call(lane, body, &mut ours).await.map_err(|cause| match cause {
            CallError::KillsWorkers => {
                tracing::error!(task = name, %cause, "gave up a job");
                Error::new(ErrorCode::Internal, KILLS_WORKERS)
            }
            CallError::Interrupted => Error::new(ErrorCode::Unavailable, "The worker stopped. Run it again."),
            _ => ours.failure.unwrap_or_else(|| anyhow!("a job to {name} failed: {cause}").into()),
        })
    }
}

struct Ours<'a> {
    files: Option<FetchFiles<'a>>,
    /// Why there were no files.
    failure: Option<Error>,
    events: Events,
}

impl Counterpart for Ours<'_> {
    async fn attachment(&mut self) -> Option<Vec<u8>> {
        let files = self.files.take()?.await.map_err(|error| self.failure = Some(error)).ok()?;
        postcard::to_stdvec(&files).ok()
    }

    async fn event(&mut self, event: Vec<u8>) -> bool {
        let Ok(event) = serde_json::from_slice(&event) else { return true };
        let is_read = self.events.send_timeout(event, READER_PATIENCE).await.is_ok();
        if !is_read {
            self.failure = Some(Error::bad_request("The program's output was not read, so it was stopped."));
        }
        is_read
    }
}

/// A line on the workers that a server with these settings would have. It changes nothing.
pub async fn check_workers(settings: &dispatch::Settings) -> Result<String> {
    let link = Link::for_server(settings).await?;
    link.check_jetstream().await?;
    let (mut heard, mut roll) = (link.announcements().await?, Roll::default());
    let hearing = heard.by_ref().for_each(|announcement| std::future::ready(_ = roll.hear(announcement)));
    _ = timeout(2 * ANNOUNCEMENT_PERIOD, hearing).await;
    let (workers, slots) = (roll.workers().len(), roll.capacity().slots);
    anyhow::ensure!(
        slots > 0,
        "NATS answers, but no worker of release {} has a slot for jobs: start `warpschool worker`",
        embedded::release()
    );
    Ok(format!("NATS has JetStream. Workers: {workers}. Jobs at once: {slots}."))
}
