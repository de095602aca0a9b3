//! What two answers have in common.

use serde::{Deserialize, Serialize};

/// Lines count from 1, and both ends belong to the range.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LineRange {
    pub start: u32,
    pub end: u32,
}

/// Code that stands in both answers, names and comments aside.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Passage {
    pub first: LineRange,
    pub second: LineRange,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Likeness {
    /// The two answers' places among those compared.
    pub first: usize,
    pub second: usize,
    /// From 0 to 1: how much of the shorter answer's own code is in the other. Code is an answer's own unless
    /// it is the starter's or much of the class has it.
    pub share: f64,
    /// How many tokens of own code they share.
    pub tokens: usize,
    pub passages: Vec<Passage>,
}
