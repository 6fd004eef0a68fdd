//! Work on real threads: soak runs, contention benchmarks and loaded runtimes.

pub mod bench;
pub mod foreign;
mod objc;
pub mod soak;
mod threads;

pub use objc::LoadError;
