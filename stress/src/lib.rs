//! Work on real threads: soak runs, contention benchmarks and loaded runtimes.
//!
//! This crate is a part of the `locktwo` command, whose flags and JSON are the interface to rely on.

pub mod bench;
pub mod foreign;
mod objc;
pub mod soak;
// Loaded runtimes are audited only on Linux, and they alone use some of this.
#[cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports))]
mod threads;

pub use objc::LoadError;
