//! Plain data that crosses a boundary: between tab and server, page and worker, jail and host.

mod counters;
mod diagnostic;
mod finding;
mod language;

pub use counters::*;
pub use diagnostic::*;
pub use finding::*;
pub use language::*;
