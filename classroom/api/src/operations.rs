//! What an administrator sees of the work in hand.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use warpschool_api::{DeviceInfo, Language};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct QueueOverview {
    /// Of the server that answered.
    pub release: String,
    pub dispatch: DispatchState,
    /// How many servers share the workers.
    pub servers: u32,
    /// Compilations and runs that wait at the server that answered.
    pub runs_waiting: u32,
    /// Those that it has given to a worker, gradings included.
    pub runs_in_hand: u32,
    /// Submissions with no verdict yet, in the whole installation.
    pub submissions_waiting: u32,
    /// How long the oldest of them has waited.
    pub oldest_wait_seconds: Option<u32>,
    /// Regrades and timings, which yield to submissions.
    pub background_waiting: u32,
    /// By name. A server that runs its own jobs lists itself.
    pub workers: Vec<WorkerStatus>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum DispatchState {
    /// The server runs its own jobs.
    #[default]
    Local,
    Connected,
    /// NATS is out of reach. Submissions are stored, and wait.
    Disconnected,
}

/// Workers of other releases announce it too, so each field may be missing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct WorkerStatus {
    pub name: String,
    /// A worker takes only the jobs of servers of its own release.
    pub release: String,
    /// How many compilations and simulations it runs at once. A job for its devices comes on top.
    pub slots: u32,
    pub running: u32,
    /// Since it started.
    pub jobs_done: u64,
    /// What it runs each language on, besides the simulator. WGSL's is WebGPU.
    pub devices: BTreeMap<Language, DeviceInfo>,
    /// It finishes its jobs, and takes no more.
    pub is_stopping: bool,
}

impl WorkerStatus {
    pub fn takes_jobs_of(&self, release: &str) -> bool {
        self.release == release && !self.is_stopping
    }
}
