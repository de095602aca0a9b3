//! Prepares, executes and compares an exercise's cases.
