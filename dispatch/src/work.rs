//! The worker's side of a job.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{self, AckKind};
use async_nats::{Request, RequestErrorKind};
use bytes::Bytes;
use futures_util::StreamExt;
use tokio::sync::RwLock;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::notes::{self, Answer, Label, MAX_BYTES, Note, Part, Says, Whole};
use crate::{Lane, Link, MAX_DELIVERIES};

/// How long one round of a slot's lanes takes when all are empty.
const ROUND: Duration = Duration::from_millis(600);
/// How often a note is sent to a caller that does not answer.
const MAX_ASKS: usize = 20;

/// Nobody wants the result any more.
#[derive(Debug)]
pub struct Abandoned;

pub trait Performer: Sync {
    /// It is dropped if the job is abandoned meanwhile.
    fn perform(&self, body: Vec<u8>, job: &Job) -> impl Future<Output = Result<Vec<u8>, Abandoned>> + Send;
}

/// Shared by the slots of one process. A job on its last delivery runs alone, so that if it kills the worker
/// again, no other is blamed.
#[derive(Default)]
pub struct Turns(RwLock<()>);

/// The line to a job's caller.
pub struct Job {
    link: Link,
    caller: String,
    delivery: i64,
    has_started: AtomicBool,
    next_piece: AtomicU64,
}

/// One slot: it does the jobs of these lanes, one at a time, until `stopping`, and finishes the one that it has.
pub async fn serve(
    link: &Link,
    lanes: &[Lane],
    performer: &impl Performer,
    turns: &Turns,
    stopping: &CancellationToken,
) {
    let mut consumers: Vec<Option<PullConsumer>> = vec![None; lanes.len()];
    for index in (0..lanes.len()).cycle().take_while(|_| !stopping.is_cancelled()) {
        let (known, patience) = (&mut consumers[index], ROUND / lanes.len() as u32);
        drop(turns.0.read().await);
        if known.is_none() && link.is_connected() {
            *known = link.find_lane(&lanes[index]).await;
        }
        let Some(consumer) = known else {
            sleep(patience).await;
            continue;
        };
        match pull(consumer, patience).await {
            Ok(Some(message)) => {
                do_job(link, &message, consumer.cached_info().config.ack_wait, performer, turns).await;
            }
            Ok(None) => {}
            Err(cause) => {
                tracing::warn!(%cause, "cannot take a job from JetStream");
                *known = None;
                sleep(patience).await;
            }
        }
    }
}

async fn pull(
    consumer: &PullConsumer,
    patience: Duration,
) -> Result<Option<jetstream::Message>, async_nats::Error> {
    consumer.batch().max_messages(1).expires(patience).messages().await?.next().await.transpose()
}

async fn do_job(
    link: &Link,
    message: &jetstream::Message,
    failover: Duration,
    performer: &impl Performer,
    turns: &Turns,
) {
    if let (Some(Label { caller, bytes }), Ok(info)) = (notes::read(message), message.info()) {
        let job = Job {
            link: link.clone(),
            caller,
            delivery: info.delivered,
            has_started: AtomicBool::new(false),
            next_piece: AtomicU64::new(0),
        };
        let pause = (failover / 5).min(Duration::from_secs(1));
        let keeping = async {
            loop {
                sleep(pause).await;
                _ = message.ack_with(AckKind::Progress).await;
            }
        };
        tokio::select! {
            _ = job.run(&message.payload, bytes, performer, turns) => {}
            Abandoned = job.keep_in_touch(pause) => {}
            () = keeping => {}
        }
    }
    // A caller that still wants an abandoned job sends it again.
    _ = message.ack().await;
}

impl Job {
    async fn run(
        &self,
        start: &[u8],
        bytes: usize,
        performer: &impl Performer,
        turns: &Turns,
    ) -> Result<(), Abandoned> {
        let _turn = if self.delivery < MAX_DELIVERIES {
            (Some(turns.0.read().await), None)
        } else {
            self.say_alive().await?;
            (None, Some(turns.0.write().await))
        };
        self.has_started.store(true, Ordering::Relaxed);
        self.say_alive().await?;
        let body =
            if start.len() < bytes { self.read(Part::Body, start.into()).await? } else { start.into() };
        self.write(Whole::Result, performer.perform(body, self).await?).await
    }

    async fn keep_in_touch(&self, pause: Duration) -> Abandoned {
        loop {
            sleep(pause).await;
            if let Err(abandoned) = self.say_alive().await {
                return abandoned;
            }
        }
    }

    async fn say_alive(&self) -> Result<(), Abandoned> {
        let has_started = self.has_started.load(Ordering::Relaxed);
        self.ask(Says::Alive { has_started }, Bytes::new()).await.map(drop)
    }

    pub async fn attachment(&self) -> Result<Vec<u8>, Abandoned> {
        self.read(Part::Attachment, Vec::new()).await
    }

    /// Waits until the caller has taken it. Send one at a time.
    pub async fn send_event(&self, event: Vec<u8>) -> Result<(), Abandoned> {
        self.write(Whole::Event, event).await
    }

    async fn read(&self, part: Part, mut whole: Vec<u8>) -> Result<Vec<u8>, Abandoned> {
        while whole.len() <= MAX_BYTES {
            let (answer, piece) = self.ask(Says::Read { part, offset: whole.len() }, Bytes::new()).await?;
            whole.extend_from_slice(&piece);
            if let Answer::End = answer {
                return Ok(whole);
            }
        }
        Err(Abandoned)
    }

    async fn write(&self, whole: Whole, bytes: Vec<u8>) -> Result<(), Abandoned> {
        let mut rest = Bytes::from(bytes);
        loop {
            let piece = rest.split_to(rest.len().min(self.link.piece_bytes()));
            let number = self.next_piece.fetch_add(1, Ordering::Relaxed);
            self.ask(Says::Piece { number, completes: rest.is_empty().then_some(whole) }, piece).await?;
            if rest.is_empty() {
                return Ok(());
            }
        }
    }

    async fn ask(&self, says: Says, payload: Bytes) -> Result<(Answer, Bytes), Abandoned> {
        let headers = notes::headers(&Note { delivery: self.delivery, says });
        for _ in 0..MAX_ASKS {
            let request = Request::new().headers(headers.clone()).payload(payload.clone());
            match self.link.client.send_request(self.caller.clone(), request).await {
                Ok(reply) => {
                    let answer = notes::read(&reply).filter(|answer| !matches!(answer, Answer::Stop));
                    return Ok((answer.ok_or(Abandoned)?, reply.payload));
                }
                Err(error) if error.kind() == RequestErrorKind::NoResponders => break,
                Err(_) => {}
            }
        }
        Err(Abandoned)
    }
}
