//! Finds lifetime and locking bugs in property programs and their accessors.
//!
//! To test accessors of your own, implement [`Accessors`] and pass them to [`audit::run`]. The
//! [`audit`] module has an example.
//!
//! Later releases keep the API that this documentation shows. The hidden items are how the other
//! locktwo crates reach the program model and the interpreter, and may change in any release.

pub mod audit;
pub mod faults;
pub mod fuzz;
pub mod generate;
pub mod scheduler;
pub mod search;
pub mod trace;

#[doc(hidden)]
pub mod engine;
#[doc(hidden)]
pub mod fixes;
#[doc(hidden)]
pub mod probe;
#[doc(hidden)]
pub mod program;
#[doc(hidden)]
pub mod sequential;

mod accessors;
mod coverage;
mod finding;
mod machine;
mod oracles;
mod shrink;

pub use accessors::{Accessors, BuiltIn};
pub use coverage::{Coverage, EntryPoint, HardCase};
pub use engine::{Cell, LockId, ThreadId};
pub use finding::{Finding, Gap, Kind, Unsupported};
#[doc(hidden)]
pub use machine::{Machine, STACK_BYTES};
pub use machine::{Options, Outcome, Region, Subject, Thread};
pub use program::{Name, Span};
pub use shrink::shrink;
