//! What all requests and background tasks share.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use url::Url;

use warpschool_judge::Course;

use super::accounts::Passwords;
use super::networks::Networks;
use super::runner::Runner;
use super::visitors::RateLimits;
use super::{Settings, administration, grading, library};
use crate::embedded;
use crate::store::Store;

pub(super) struct App {
    pub course: Arc<Course>,
    pub library: library::Library,
    pub runner: Runner,
    pub store: Store,
    /// Lasts as long as the database.
    pub secret: [u8; 32],
    pub passwords: Passwords,
    pub closes_anonymous_runs: bool,

    pub grader: grading::Grader,
    pub rate_limits: RateLimits,
    /// Two timings of a CPU reference at once would spoil each other.
    pub baseline_turn: Mutex<()>,
    pub campus: Option<super::campus::Campus>,
    pub lms: super::lms::Lms,
    pub public_url: Option<Url>,
    pub proxies: Networks,
    /// Those that may read the metrics.
    pub monitors: Networks,
    /// It has been told to stop, and so is not ready.
    pub is_draining: AtomicBool,
    /// Cancelled when it has drained: waits end, and no new work is taken up.
    pub stopping: CancellationToken,
    /// The work that a stopping server lets finish.
    pub tasks: TaskTracker,
}

impl App {
    pub async fn open(settings: &Settings) -> Result<Self> {
        let store = Store::open(&settings.location).await?.with_limits(settings.limits);
        let course = Arc::new(embedded::course()?);
        Ok(Self {
            library: library::Library::new(&course),
            runner: Runner::start(&settings.runner, course.clone()).await?,
            course,
            secret: administration::server_secret(&store).await?,
            store,
            passwords: Passwords::default(),
            closes_anonymous_runs: settings.no_anonymous_runs,

            grader: grading::Grader::default(),
            rate_limits: RateLimits::new(settings.runs_per_minute, settings.address_runs_per_minute),
            baseline_turn: Mutex::default(),
            campus: super::campus::Campus::new(&settings.campus),
            lms: super::lms::Lms::default(),
            public_url: settings.public_url.clone(),
            proxies: Networks(settings.trusted_proxies.clone()),
            monitors: Networks(settings.metrics_from.clone()),
            is_draining: AtomicBool::new(false),
            stopping: CancellationToken::new(),
            tasks: TaskTracker::new(),
        })
    }
}
