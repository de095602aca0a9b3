//! Plain data of accounts, courses, authoring and grading: the bodies of their HTTP routes.
//!
//! Times are milliseconds since 1970, UTC.

mod account;
mod assignment;
mod campus;
mod course;
mod gradebook;
mod gradebook_file;
mod library;
mod likeness;
mod marking;
mod operations;
mod roster_file;
mod studio;
mod submission;
mod work;

pub use account::*;
pub use assignment::*;
pub use campus::*;
pub use course::*;
pub use gradebook::*;
pub use gradebook_file::*;
pub use library::*;
pub use likeness::*;
pub use marking::*;
pub use operations::*;
pub use roster_file::*;
pub use studio::*;
pub use submission::*;
pub use work::*;
