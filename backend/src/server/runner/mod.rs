//! Gets users' code compiled and run, in turn: on this machine, or with a NATS URL on workers alone.

mod baselines;
mod fleet;
pub mod judgement;
mod probe;
mod queue;
mod roll;
mod settings;
mod task;
mod worker;
mod workshop;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Context;
use serde::de::DeserializeOwned;
use tokio::sync::mpsc;
use warpschool_api::{ApiError, Capabilities, Language, ProgramEvent};
use warpschool_classroom_api::{DispatchState, QueueOverview, WorkerStatus};
use warpschool_dispatch::Lane;
use warpschool_judge::Course;

pub use self::baselines::no_such_point;
use self::fleet::Fleet;
pub use self::fleet::{check_workers, killed_its_workers};
use self::probe::Abilities;
pub use self::queue::{Length, Urgency};
use self::queue::{Queue, Ticket};
pub use self::settings::Settings;
pub use self::task::{Authored, Code, Origin, Step, Suggested, Task};
pub use self::worker::{WorkerSettings, work};
use self::workshop::{Events, Output, Workshop};
pub use self::workshop::{FetchFiles, READER_PATIENCE, cannot_load};
use super::error::{self, Error};
use super::metrics;
use super::visitors::Visitor;
use crate::embedded;

/// Who waits for a task.
#[derive(Clone, Copy)]
pub enum Client {
    Visitor(Visitor),
    /// It is never refused for a full queue, and outwaits the workers' absence.
    Grader(Urgency),
}

pub struct Runner {
    queue: Queue,
    place: Place,
    /// How long a silent server or worker keeps its jobs.
    pub failover: Duration,
}

enum Place {
    Here {
        workshop: Arc<Workshop>,
        slots: usize,
        abilities: Abilities,
        jobs_done: AtomicU64,
    },
    /// Devices have slots of their own, and so a queue of their own.
    Workers {
        fleet: Box<Fleet>,
        device_queue: Queue,
    },
}

/// A task with its place in the queue. Dropping it, as happens when a client hangs up, ends the task.
pub struct Order {
    task: Task,
    ticket: Ticket,
    lane: Option<Lane>,
    outwaits_workers: bool,
}

impl Runner {
    pub async fn start(settings: &Settings, course: Arc<Course>) -> anyhow::Result<Self> {
        let (queue, failover) = (Queue::new(settings.slots(), settings.queue), settings.failover());
        let place = if settings.nats.is_set() {
            let fleet = Fleet::join(&settings.nats, failover).await?.into();
            Place::Workers { fleet, device_queue: Queue::new(1, settings.queue) }
        } else {
            let (workshop, slots) = (Workshop::new(course)?, settings.slots());
            anyhow::ensure!(slots > 0, "`jobs` must be at least 1 for a server that has no `nats-url`");
            Place::Here { workshop, slots, abilities: Abilities::default(), jobs_done: AtomicU64::new(0) }
        };
        Ok(Self { queue, place, failover })
    }

    /// Finds what this machine can do, or follows the workers as they come and go.
    pub async fn keep_watch(&self) {
        let Place::Workers { fleet, device_queue } = &self.place else {
            return drop(self.capabilities().await);
        };
        let following = fleet.follow(|all| {
            // One job more than the workers can take waits at JetStream, so that none of them idles.
            let long = all.slots.saturating_sub(1) / all.servers.max(1);
            self.queue.resize(all.slots + 1, long.max(1));
            device_queue.resize(all.device_slots.max(1), all.device_slots.max(1));
        });
        following.await.context("cannot follow the workers").unwrap_or_else(error::log);
    }

    pub async fn capabilities(&self) -> Result<Capabilities, Error> {
        match &self.place {
            Place::Workers { fleet, .. } => Ok(fleet.capabilities().await),
            Place::Here { workshop, abilities, .. } => abilities.get(workshop).await,
        }
    }

    /// How many submissions this server should have in hand.
    pub fn grading_slots(&self) -> usize {
        match &self.place {
            Place::Here { slots, .. } => *slots,
            Place::Workers { fleet, .. } => {
                let all = fleet.capacity.borrow();
                all.slots.div_ceil(all.servers.max(1)) + usize::from(all.slots > 0)
            }
        }
    }

    /// It changes when the compilers do. Absent where there is none.
    pub fn compiler_id(&self, language: Language) -> Option<String> {
        match &self.place {
            Place::Here { workshop, .. } => workshop.sandbox.compiler_id(language).ok(),
            Place::Workers { fleet, .. } => {
                Some(format!("{:?}", fleet.capacity.borrow().compilers.get(&language)?))
            }
        }
    }

    /// All but the submissions, which are the database's to count.
    pub fn overview(&self) -> QueueOverview {
        let (runs_waiting, runs_in_hand) = self.queue.lengths();
        let release = embedded::release().to_owned();
        let own = QueueOverview { release, servers: 1, runs_waiting, runs_in_hand, ..Default::default() };
        match &self.place {
            Place::Here { slots, abilities, jobs_done, .. } => {
                let itself = WorkerStatus {
                    name: "This server".into(),
                    release: own.release.clone(),
                    slots: *slots as u32,
                    running: runs_in_hand,
                    jobs_done: jobs_done.load(Ordering::Relaxed),
                    devices: abilities.devices(),
                    is_stopping: false,
                };
                QueueOverview { workers: vec![itself], ..own }
            }
            Place::Workers { fleet, device_queue } => {
                let (waiting, in_hand) = device_queue.lengths();
                let (is_connected, servers) = (fleet.link.is_connected(), fleet.capacity.borrow().servers);
                QueueOverview {
                    dispatch: if is_connected {
                        DispatchState::Connected
                    } else {
                        DispatchState::Disconnected
                    },
                    servers: servers.max(1) as u32,
                    runs_waiting: runs_waiting + waiting,
                    runs_in_hand: runs_in_hand + in_hand,
                    workers: fleet.workers(),
                    ..own
                }
            }
        }
    }

    pub fn order(&self, client: Client, length: Length, task: Task) -> Result<Order, Error> {
        let needs_device = task.need().is_some();
        let (queue, lane) = match &self.place {
            Place::Here { .. } => (&self.queue, None),
            Place::Workers { fleet, device_queue } => {
                (if needs_device { device_queue } else { &self.queue }, Some(fleet.lane_for(task.need())?))
            }
        };
        let ticket = match client {
            Client::Visitor(visitor) => queue.join(visitor, length)?,
            Client::Grader(urgency) => queue.join_as_grader(length, urgency),
        };
        Ok(Order {
            task,
            ticket,
            lane,
            outwaits_workers: matches!(client, Client::Grader(_)) && !needs_device,
        })
    }

    /// `T` is what the task says that it gives. `events` also gets its positions in the queue.
    pub async fn fulfil<T: DeserializeOwned>(
        &self,
        order: Order,
        files: Option<FetchFiles<'_>>,
        events: Option<Events>,
    ) -> Result<T, Error> {
        let files = files.unwrap_or_else(|| Box::pin(async { Ok(Default::default()) }));
        let kind = order.task.name();
        let output = self.output(order, files, events.unwrap_or_else(|| mpsc::channel(1).0)).await;
        let result = output.and_then(|output| {
            let result = serde_json::from_slice::<Result<T, ApiError>>(&output);
            result.context("cannot read a task's result")?.map_err(Error)
        });
        metrics::count_job(kind, if result.is_ok() { "done" } else { "error" });
        result
    }

    async fn output(&self, order: Order, files: FetchFiles<'_>, events: Events) -> Result<Output, Error> {
        let Order { task, ticket, lane, outwaits_workers } = order;
        let turn = async |events: &Events| {
            while let Some(position) = ticket.position() {
                // A client that lags can do without one position.
                _ = events.try_send(ProgramEvent::Queued { position });
                ticket.moved_from(position).await;
            }
        };
        match &self.place {
            Place::Here { workshop, jobs_done, .. } => {
                turn(&events).await;
                let output = workshop.perform(task, files, events, Arc::new(ticket)).await;
                jobs_done.fetch_add(1, Ordering::Relaxed);
                Ok(output)
            }
            Place::Workers { fleet, .. } => {
                let lane = lane.unwrap_or_else(roll::cpu_lane);
                let performing = async {
                    turn(&events).await;
                    fleet.perform(&lane, task, files, events).await
                };
                tokio::select! {
                    output = performing => output,
                    error = fleet.desertion(&lane), if !outwaits_workers => Err(error),
                }
            }
        }
    }
}
