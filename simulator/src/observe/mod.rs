//! What watches a launch: each check, and the counters, in a file of its own. The executor calls
//! them directly, once for each warp instruction that concerns them.

mod barriers;
mod bounds;
mod budget;
mod counters;
mod findings;
mod launch;
mod masks;
mod names;
mod race;
pub mod transactions;
mod unset;

pub use budget::Budget;
pub use counters::Tally;
pub use findings::Findings;
pub use names::{capitalised, name_thread};
pub use race::{BlockOrder, Concurrent, History, Touch, Transfer, Work};
pub use unset::{Unset, Use};

/// The state of the checks for one grid. The profile pass has none.
pub struct Checks<'a> {
    pub races: race::Detector<'a>,
    pub unset: unset::Sources,
    strays: bounds::Strays,
}

impl<'a> Checks<'a> {
    pub fn new(history: &'a mut History, concurrent: &'a Concurrent) -> Self {
        Self {
            races: race::Detector::new(history, concurrent),
            unset: Default::default(),
            strays: Default::default(),
        }
    }
}
