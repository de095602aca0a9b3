//! The transport by itself, with jobs that only give back what they got.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use warpschool_dispatch::{
    Abandoned, CallError, Caller, Counterpart, Job, Lane, Link, Performer, Settings, Turns, serve,
};

use crate::nats::Nats;

const FAILOVER: Duration = Duration::from_secs(2);

fn settings(url: String) -> Settings {
    Settings { nats_url: Some(url), ..Settings::default() }
}

async fn caller(nats: &Nats) -> Caller {
    Caller::new(Link::for_server(&settings(nats.url("server"))).await.unwrap(), FAILOVER).await.unwrap()
}

/// Dropping it is the worker's death.
async fn work(url: String, lane: &str, performer: &impl Performer) -> ! {
    let link = Link::for_worker(&settings(url)).await.unwrap();
    serve(&link, &[Lane::new(lane)], performer, &Turns::default(), &CancellationToken::new()).await;
    unreachable!("it was not told to stop")
}

/// Reports its body as an event, and gives the attachment and the body.
struct Echo;

impl Performer for Echo {
    async fn perform(&self, body: Vec<u8>, job: &Job) -> Result<Vec<u8>, Abandoned> {
        job.send_event(body.clone()).await?;
        Ok([job.attachment().await?, body].concat())
    }
}

/// Says that it has a job, and never ends it.
#[derive(Default)]
struct Stuck {
    has_job: Notify,
    jobs: AtomicUsize,
}

impl Performer for Stuck {
    async fn perform(&self, _: Vec<u8>, _: &Job) -> Result<Vec<u8>, Abandoned> {
        self.jobs.fetch_add(1, Ordering::Relaxed);
        self.has_job.notify_one();
        std::future::pending().await
    }
}

#[derive(Default)]
struct Listener {
    attachment: Vec<u8>,
    events: Vec<Vec<u8>>,
}

impl Counterpart for Listener {
    async fn attachment(&mut self) -> Option<Vec<u8>> {
        Some(self.attachment.clone())
    }

    async fn event(&mut self, event: Vec<u8>) -> bool {
        self.events.push(event);
        true
    }
}

async fn call(caller: &Caller, body: &str) -> Result<String, CallError> {
    let result = caller.call(&Lane::new("cpu"), body.into(), &mut Listener::default()).await;
    result.map(|bytes| String::from_utf8(bytes).unwrap())
}

#[tokio::test]
async fn all_that_is_larger_than_a_message_arrives_whole() {
    let (nats, lane) = (Nats::start(), Lane::new("cpu"));
    let caller = caller(&nats).await;
    let calling = async {
        for size in [0, 1, 512 << 10, (512 << 10) + 1, 3 << 20] {
            let bytes = |step: usize| (0..size).map(|index| (index * step % 251) as u8).collect::<Vec<_>>();
            let mut listener = Listener { attachment: bytes(3), events: Vec::new() };
            let result = caller.call(&lane, bytes(7), &mut listener).await.unwrap();
            assert!(result == [bytes(3), bytes(7)].concat() && listener.events == [bytes(7)], "{size} bytes");
        }
    };
    tokio::select! { () = calling => {}, never = work(nats.url("worker"), "cpu", &Echo) => never }
}

#[tokio::test]
async fn a_slow_job_keeps_its_worker_and_a_dead_worker_loses_it() {
    let (nats, stuck, other_lane) = (Nats::start(), Stuck::default(), Stuck::default());
    let caller = caller(&nats).await;
    let working = async {
        let outlasting = async {
            stuck.has_job.notified().await;
            tokio::time::sleep(2 * FAILOVER).await;
        };
        tokio::select! {
            () = outlasting => {}
            never = work(nats.url("worker"), "cpu", &stuck) => never,
            never = work(nats.url("worker"), "cpu", &stuck) => never,
            never = work(nats.url("worker"), "gpu", &other_lane) => never,
        }
        work(nats.url("worker"), "cpu", &Echo).await
    };
    let result = tokio::select! { result = call(&caller, "a") => result, never = working => never };
    assert_eq!(result.as_deref(), Ok("a"));
    assert_eq!([stuck.jobs.into_inner(), other_lane.jobs.into_inner()], [1, 0]);
}

#[tokio::test]
async fn a_job_that_nobody_waits_for_frees_its_worker() {
    let (nats, stuck) = (Nats::start(), Stuck::default());
    let caller = caller(&nats).await;
    let calling = async {
        for _ in 0..2 {
            tokio::select! { _ = call(&caller, "a") => panic!("it ended"), () = stuck.has_job.notified() => {} }
        }
    };
    tokio::select! { () = calling => {}, never = work(nats.url("worker"), "cpu", &stuck) => never }
    assert_eq!(stuck.jobs.into_inner(), 2);
}

#[tokio::test]
async fn a_job_outlasts_the_loss_of_all_that_nats_had() {
    let (mut nats, stuck) = (Nats::start(), Stuck::default());
    let caller = caller(&nats).await;
    let working = async {
        tokio::select! {
            () = stuck.has_job.notified() => {}
            never = work(nats.url("worker"), "cpu", &stuck) => never,
        }
        nats.lose_data();
        nats.restart();
        work(nats.url("worker"), "cpu", &Echo).await
    };
    let result = tokio::select! { result = call(&caller, "a") => result, never = working => never };
    assert_eq!(result.as_deref(), Ok("a"));
}
