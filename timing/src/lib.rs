//! Where the time goes: within one program's trace, and over a sweep of sizes. It does no I/O, so the pages and
//! the command line share it.

mod chrome;
mod counts;
mod flow;
mod growth;
mod lanes;
mod scaling;
mod schedule;
mod shares;

pub use chrome::chrome_trace;
pub use flow::{FlowEdge, FlowGraph, FlowNode, Spread, StateTotal};
pub use growth::is_worth_timing;
pub use lanes::{Bar, Lane, Place, lanes};
pub use scaling::{BreakEven, Origin, Point, Sample, Scaling, Series};
pub use schedule::schedule;
pub use shares::Shares;
