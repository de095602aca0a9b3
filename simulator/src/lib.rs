//! A deterministic SIMT simulator for PTX and WGSL.
