//! Work on real threads: soak runs, contention benchmarks and loaded runtimes.
//!
//! This crate is a part of the `locktwo` command, whose flags and JSON are the interface to rely on.

pub mod bench;
pub mod foreign;
mod objc;
pub mod soak;
mod threads;

pub use objc::LoadError;
