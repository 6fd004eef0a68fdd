//! Finds lifetime and locking bugs in property programs and their accessors.

mod accessors;
pub mod audit;
mod coverage;
pub mod engine;
pub mod faults;
mod finding;
pub mod fixes;
pub mod fuzz;
pub mod generate;
mod machine;
mod oracles;
pub mod probe;
pub mod program;
pub mod scheduler;
pub mod search;
pub mod sequential;
mod shrink;
pub mod trace;

pub use accessors::{Accessors, BuiltIn};
pub use coverage::{Coverage, EntryPoint, HardCase};
pub use finding::{Finding, Gap, Kind, Unsupported};
pub use machine::{Machine, Options, Outcome, Region, STACK_BYTES, Subject, Thread};
pub use shrink::shrink;
