//! The Warpschool server and command line.
