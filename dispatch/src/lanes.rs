//! JetStream's part: one work queue, with a consumer for each kind of job.

use std::time::Duration;

use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::stream::{self, RetentionPolicy};

use crate::Link;
use crate::notes::{self, Label};

/// A job whose worker falls silent this often is given up.
pub const MAX_DELIVERIES: i64 = 3;

pub(crate) const STREAM: &str = "WARPSCHOOL";
/// Clears away what nobody waits for. A job that is still wanted is sent again.
const MAX_AGE: Duration = Duration::from_secs(15 * 60);
const UNUSED_LANE_AGE: Duration = Duration::from_secs(24 * 3600);

/// The jobs that the same workers can do.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lane(String);

impl Lane {
    /// Only the letters and digits of the name count, and where it has others.
    pub fn new(name: &str) -> Self {
        let plain = |each: char| if each.is_ascii_alphanumeric() { each } else { '-' };
        Self(name.chars().map(plain).take(200).collect())
    }

    pub(crate) fn subject(&self) -> String {
        format!("warpschool.jobs.{}", self.0)
    }
}

impl Link {
    /// A stream that is there already keeps its settings, such as its number of replicas.
    pub(crate) async fn make_stream(&self) -> Result<stream::Stream, async_nats::Error> {
        let config = stream::Config {
            name: STREAM.into(),
            subjects: vec!["warpschool.jobs.*".into()],
            retention: RetentionPolicy::WorkQueue,
            max_age: MAX_AGE,
            ..stream::Config::default()
        };
        Ok(self.jetstream.get_or_create_stream(config).await?)
    }

    pub(crate) async fn make_lane(&self, lane: &Lane, failover: Duration) -> Result<(), async_nats::Error> {
        let config = pull::Config {
            durable_name: Some(lane.0.clone()),
            filter_subject: lane.subject(),
            ack_wait: failover,
            max_deliver: MAX_DELIVERIES,
            max_waiting: 10_000,
            max_ack_pending: 100_000,
            inactive_threshold: UNUSED_LANE_AGE,
            ..pull::Config::default()
        };
        self.make_stream().await?.create_consumer(config).await?;
        Ok(())
    }

    /// Absent until a server has had a job for it.
    pub(crate) async fn find_lane(&self, lane: &Lane) -> Option<PullConsumer> {
        self.jetstream.get_consumer_from_stream(&lane.0, STREAM).await.ok()
    }

    /// False only where JetStream says that it no longer has the job. A new stream uses its numbers again.
    pub(crate) async fn may_hold(&self, sequence: u64, label: &Label) -> bool {
        let Ok(stream) = self.jetstream.get_stream_no_info(STREAM).await else { return true };
        match stream.get_raw_message(sequence).await {
            Ok(job) => notes::parse(&job.headers).is_some_and(|own: Label| own.caller == label.caller),
            Err(refusal) => refusal.kind() != stream::RawMessageErrorKind::NoMessageFound,
        }
    }
}
