//! Plain data that crosses a boundary: between tab and server, page and worker, jail and host.

mod advice;
mod chapter;
pub mod cost;
mod counters;
mod diagnostic;
mod exercise;
mod finding;
mod http;
mod inspect;
mod language;
mod number;
mod picture;
mod profile;
mod program;
mod report;
mod setup;
mod sweep;
mod worker;

pub use advice::*;
pub use chapter::*;
pub use counters::*;
pub use diagnostic::*;
pub use exercise::*;
pub use finding::*;
pub use http::*;
pub use inspect::*;
pub use language::*;
pub use number::*;
pub use picture::*;
pub use profile::*;
pub use program::*;
pub use report::*;
pub use setup::*;
pub use sweep::*;
pub use worker::*;
