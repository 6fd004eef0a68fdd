//! Work on real threads: soak runs, contention benchmarks and loaded runtimes.

mod objc;

pub use objc::LoadError;
