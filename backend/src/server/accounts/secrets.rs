//! The random secrets of sessions, links and tokens. The database holds only their hashes.

use sha2::{Digest, Sha256};

pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("Linux has random numbers");
    bytes
}

pub fn new() -> String {
    hex::encode(random::<24>())
}

pub fn hash(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}
