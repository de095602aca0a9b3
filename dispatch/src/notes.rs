//! What callers and workers say to each other. Each is a header, so that the payload stays plain bytes.

use async_nats::{HeaderMap, Message};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const HEADER: &str = "Warpschool";

/// The most that a job, an attachment or a result may take.
pub(crate) const MAX_BYTES: usize = 256 << 20;

/// On a job, whose payload is the start of its body.
#[derive(Serialize, Deserialize)]
pub(crate) struct Label {
    /// The subject on which its caller listens.
    pub caller: String,
    pub bytes: usize,
}

/// A worker's request to the caller.
#[derive(Serialize, Deserialize)]
pub(crate) struct Note {
    /// Which of JetStream's deliveries this worker has, from 1.
    pub delivery: i64,
    pub says: Says,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Says {
    Alive {
        has_started: bool,
    },
    Read {
        part: Part,
        offset: usize,
    },
    /// The payload is a piece of an event or of the result. Its number shows when it comes twice.
    Piece {
        number: u64,
        completes: Option<Whole>,
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Part {
    Body,
    Attachment,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Whole {
    Event,
    Result,
}

/// The caller's reply.
#[derive(Serialize, Deserialize)]
pub(crate) enum Answer {
    GoOn,
    /// The payload is the end of the part that was asked for.
    End,
    Stop,
}

pub(crate) fn headers(value: &impl Serialize) -> HeaderMap {
    let mut headers = HeaderMap::new();
    headers.insert(HEADER, serde_json::to_string(value).expect("a note is plain data"));
    headers
}

pub(crate) fn read<T: DeserializeOwned>(message: &Message) -> Option<T> {
    parse(message.headers.as_ref()?)
}

pub(crate) fn parse<T: DeserializeOwned>(headers: &HeaderMap) -> Option<T> {
    serde_json::from_str(headers.get(HEADER)?.as_str()).ok()
}
