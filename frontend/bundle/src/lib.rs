//! Turns the wasm crates into web files.
