//! The Warpschool server and command line.

pub mod cli;
mod embedded;
mod logs;
mod server;
mod signals;
/// Public only for the tests, which open the databases themselves.
#[doc(hidden)]
pub mod store;

use warpschool_authoring::judging;
