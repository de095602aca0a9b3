//! JetStream and our protocol alone: jobs that are empty, and do nothing.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use warpschool_dispatch::{
    Abandoned, Caller, Counterpart, Job, Lane, Link, Performer, Settings, Turns, serve,
};

use crate::nats::Nats;

struct Nothing;

impl Performer for Nothing {
    async fn perform(&self, _: Vec<u8>, _: &Job) -> Result<Vec<u8>, Abandoned> {
        Ok(Vec::new())
    }
}

impl Counterpart for Nothing {
    async fn attachment(&mut self) -> Option<Vec<u8>> {
        None
    }

    async fn event(&mut self, _: Vec<u8>) -> bool {
        true
    }
}

/// Each slot has a connection of its own. As a server does, the caller keeps one job more in hand than slots.
#[tokio::main]
pub async fn jobs_per_second(slots: usize, jobs: usize) -> Result<f64> {
    let nats = Nats::start();
    let settings = |user| Settings { nats_url: Some(nats.url(user)), ..Settings::default() };
    let caller = Caller::new(Link::for_server(&settings("server")).await?, Duration::from_secs(15)).await?;
    let (caller, lane, mut workers) = (Arc::new(caller), Lane::new("empty"), JoinSet::new());
    for _ in 0..slots {
        let (link, lanes) = (Link::for_worker(&settings("worker")).await?, [lane.clone()]);
        workers.spawn(async move {
            serve(&link, &lanes, &Nothing, &Turns::default(), &CancellationToken::new()).await;
        });
    }
    caller.call(&lane, Vec::new(), &mut Nothing).await?;

    let (start, each, mut callers) = (Instant::now(), jobs / (slots + 1), JoinSet::<Result<()>>::new());
    for _ in 0..=slots {
        let (caller, lane) = (caller.clone(), lane.clone());
        callers.spawn(async move {
            for _ in 0..each {
                caller.call(&lane, Vec::new(), &mut Nothing).await?;
            }
            Ok(())
        });
    }
    callers.join_all().await.into_iter().collect::<Result<()>>()?;
    Ok((each * (slots + 1)) as f64 / start.elapsed().as_secs_f64())
}
