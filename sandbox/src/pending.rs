//! Holds the places of the simulator and WebGPU devices, which are not in the tree yet.

use serde::{Deserialize, Serialize};
use warpschool_api::Language;

#[derive(Serialize, Deserialize)]
pub enum Code {
    Wgsl(String),
    Ptx { language: Language, check: String, profile: Option<String> },
}
