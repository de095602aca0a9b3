//! Rosters, deadlines, grades and similarity, as pure functions.

pub mod clock;
pub mod download;
pub mod faults;
pub mod grade;
pub mod gradebook_file;
pub mod roster;
pub mod score;
pub mod sheet;
pub mod similarity;

pub use sheet::FileError;
