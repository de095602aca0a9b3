//! The server's side of a job.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_nats::{Message, Subscriber};
use bytes::Bytes;
use futures_util::StreamExt;
use tokio::time::{sleep, timeout};
use uuid::Uuid;

use crate::notes::{self, Answer, Label, MAX_BYTES, Note, Part, Says, Whole};
use crate::{Lane, Link, LinkError, MAX_DELIVERIES};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CallError {
    #[error("its worker died or fell silent {MAX_DELIVERIES} times")]
    KillsWorkers,
    /// Running it again would repeat its events.
    #[error("its worker was lost after it had begun to report")]
    Interrupted,
    #[error("its result is larger than {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("its counterpart gave no attachment, or took no event")]
    Withdrawn,
}

/// What a running job may want of the one who called it.
pub trait Counterpart: Send {
    /// What a worker needs only now and then. It is asked for at most once.
    fn attachment(&mut self) -> impl Future<Output = Option<Vec<u8>>> + Send;
    /// The worker waits meanwhile. False withdraws the job.
    fn event(&mut self, event: Vec<u8>) -> impl Future<Output = bool> + Send;
}

pub struct Caller {
    link: Link,
    /// How long a silent worker keeps its job.
    failover: Duration,
    made_lanes: Mutex<HashSet<Lane>>,
}

/// What lasts when a job is sent again.
struct Call<'a, C> {
    body: Bytes,
    counterpart: &'a mut C,
    attachment: Option<Bytes>,
    has_had_events: bool,
}

struct Sent {
    label: Label,
    sequence: u64,
    notes: Subscriber,
}

/// What the latest worker has said.
#[derive(Default)]
struct Attempt {
    delivery: i64,
    has_started: bool,
    next_piece: u64,
    pieces: Vec<u8>,
}

enum Step {
    Reply(Answer, Bytes),
    Done(Vec<u8>),
}

impl Caller {
    pub async fn new(link: Link, failover: Duration) -> Result<Self, LinkError> {
        link.make_stream().await.map_err(|cause| LinkError::JetStream(cause.to_string()))?;
        Ok(Self { link, failover, made_lanes: Mutex::default() })
    }

    /// Waits for as long as NATS is down or the lane has no worker. Dropping it stops the job.
    pub async fn call(
        &self,
        lane: &Lane,
        body: Vec<u8>,
        counterpart: &mut impl Counterpart,
    ) -> Result<Vec<u8>, CallError> {
        let mut call = Call { body: body.into(), counterpart, attachment: None, has_had_events: false };
        loop {
            match self.send(lane, &call.body).await {
                Ok(sent) => match self.attend(&mut call, lane, sent).await? {
                    Some(result) => return Ok(result),
                    None if call.has_had_events => return Err(CallError::Interrupted),
                    None => tracing::warn!("a job was lost, and is sent again"),
                },
                Err(cause) => {
                    tracing::warn!(%cause, "cannot send a job to JetStream");
                    self.made_lanes().clear();
                    sleep(Duration::from_secs(1)).await;
                }
            }
        }
    }

    /// Lets workers find a lane before its first job.
    pub async fn open_lane(&self, lane: &Lane) -> Result<(), async_nats::Error> {
        if !self.made_lanes().contains(lane) {
            self.link.make_lane(lane, self.failover).await?;
            self.made_lanes().insert(lane.clone());
        }
        Ok(())
    }

    fn made_lanes(&self) -> MutexGuard<'_, HashSet<Lane>> {
        self.made_lanes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn send(&self, lane: &Lane, body: &Bytes) -> Result<Sent, async_nats::Error> {
        self.open_lane(lane).await?;
        let label = Label { caller: format!("warpschool.calls.{}", Uuid::new_v4()), bytes: body.len() };
        let notes = self.link.client.subscribe(label.caller.clone()).await?;
        let start = body.slice(..body.len().min(self.link.piece_bytes()));
        let sent = self.link.jetstream.publish_with_headers(lane.subject(), notes::headers(&label), start);
        let sequence = sent.await?.await?.sequence;
        Ok(Sent { label, sequence, notes })
    }

    /// Gives nothing where the job must be sent again.
    async fn attend(
        &self,
        call: &mut Call<'_, impl Counterpart>,
        lane: &Lane,
        Sent { label, sequence, mut notes }: Sent,
    ) -> Result<Option<Vec<u8>>, CallError> {
        let mut attempt = Attempt::default();
        loop {
            let message = match timeout(self.failover, notes.next()).await {
                Ok(Some(message)) => message,
                Ok(None) => return Ok(None),
                Err(_) if !self.link.is_connected() => continue,
                // One that died before its turn came shared a worker with the culprit.
                Err(_) if attempt.delivery >= MAX_DELIVERIES && attempt.has_started => {
                    return Err(CallError::KillsWorkers);
                }
                Err(_) if attempt.delivery >= MAX_DELIVERIES => return Ok(None),
                Err(_) => {
                    // NATS may have come back with nothing.
                    let is_whole = self.link.make_lane(lane, self.failover).await.is_ok();
                    if is_whole && !self.link.may_hold(sequence, &label).await {
                        return Ok(None);
                    }
                    continue;
                }
            };
            let Some(note) = notes::read(&message) else { continue };
            match call.hear(&mut attempt, note, &message.payload, self.link.piece_bytes()).await? {
                Step::Reply(answer, bytes) => self.reply(message, &answer, bytes).await,
                Step::Done(result) => {
                    self.reply(message, &Answer::GoOn, Bytes::new()).await;
                    return Ok(Some(result));
                }
            }
        }
    }

    /// A worker that gets no reply asks again.
    async fn reply(&self, request: Message, answer: &Answer, bytes: Bytes) {
        if let Some(inbox) = request.reply {
            _ = self.link.client.publish_with_headers(inbox, notes::headers(answer), bytes).await;
        }
    }
}

impl<C: Counterpart> Call<'_, C> {
    async fn hear(
        &mut self,
        attempt: &mut Attempt,
        Note { delivery, says }: Note,
        payload: &[u8],
        piece_bytes: usize,
    ) -> Result<Step, CallError> {
        if delivery < attempt.delivery {
            return Ok(Step::Reply(Answer::Stop, Bytes::new()));
        }
        if delivery > attempt.delivery {
            if self.has_had_events {
                return Err(CallError::Interrupted);
            }
            *attempt = Attempt { delivery, ..Attempt::default() };
        }
        match says {
            Says::Alive { has_started } => attempt.has_started |= has_started,
            Says::Read { part, offset } => {
                let whole = self.part(part).await?;
                let [start, end] = [offset, offset.saturating_add(piece_bytes)].map(|at| at.min(whole.len()));
                let answer = if end == whole.len() { Answer::End } else { Answer::GoOn };
                return Ok(Step::Reply(answer, whole.slice(start..end)));
            }
            Says::Piece { number, .. } if number != attempt.next_piece => {}
            Says::Piece { .. } if attempt.pieces.len() + payload.len() > MAX_BYTES => {
                return Err(CallError::TooLarge);
            }
            Says::Piece { completes, .. } => {
                attempt.next_piece += 1;
                attempt.pieces.extend_from_slice(payload);
                match completes {
                    Some(Whole::Result) => return Ok(Step::Done(std::mem::take(&mut attempt.pieces))),
                    Some(Whole::Event) => {
                        self.has_had_events = true;
                        if !self.counterpart.event(std::mem::take(&mut attempt.pieces)).await {
                            return Err(CallError::Withdrawn);
                        }
                    }
                    None => {}
                }
            }
        }
        Ok(Step::Reply(Answer::GoOn, Bytes::new()))
    }

    async fn part(&mut self, part: Part) -> Result<Bytes, CallError> {
        if let (Part::Attachment, None) = (part, &self.attachment) {
            self.attachment = self.counterpart.attachment().await.map(Bytes::from);
        }
        match part {
            Part::Body => Ok(self.body.clone()),
            Part::Attachment => self.attachment.clone().ok_or(CallError::Withdrawn),
        }
    }
}
