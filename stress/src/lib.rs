//! Work on real threads: soak runs, contention benchmarks and loaded runtimes.

pub mod bench;
mod objc;

pub use objc::LoadError;
