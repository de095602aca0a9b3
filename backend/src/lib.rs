//! The Warpschool server and command line.

pub mod cli;
mod embedded;
mod judging;
mod server;
mod store;
