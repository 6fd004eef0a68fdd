//! Finds lifetime and locking bugs in property programs and their accessors.

mod coverage;
pub mod engine;
mod finding;
pub mod generate;
pub mod program;
mod shrink;
pub mod sequential;
pub mod trace;

pub use coverage::{Coverage, EntryPoint, HardCase};
pub use finding::{Finding, Gap, Kind, Unsupported};
pub use shrink::shrink;
