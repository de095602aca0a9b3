//! Carries jobs from servers to workers through NATS JetStream. A job and its result are bytes here.
//!
//! A [`Caller`] puts a job on a [`Lane`], and waits. JetStream gives it to one of the workers that [`serve`] that
//! lane, gives it to another if that one falls silent, and does so at most [`MAX_DELIVERIES`] times. The worker
//! talks to the caller directly, so it soon notices when nobody wants the result any more.
//!
//! Nothing here is the only copy of anything. A job that NATS loses is sent again, so a job may run twice.

mod call;
mod lanes;
mod link;
mod notes;
mod presence;
mod work;

pub use call::{CallError, Caller, Counterpart};
pub use lanes::{Lane, MAX_DELIVERIES};
pub use link::{Link, LinkError, Settings};
pub use presence::ANNOUNCEMENT_PERIOD;
pub use work::{Abandoned, Job, Performer, Turns, serve};
