//! Tries every interleaving of a program that could end differently, and replays what fails.
//!
//! ```
//! use std::sync::Arc;
//!
//! use locktwo_harness::generate::{Config, Plan};
//! use locktwo_harness::search::{Budget, Verdict, check};
//! use locktwo_harness::{BuiltIn, Subject};
//!
//! let program = Plan::from_seed(7, &Config::disciplined().tiny()).lower();
//! let report = check(&Subject::new(program, Arc::new(BuiltIn)), &Budget::default())?;
//! assert_eq!(report.verdict(), Verdict::Safe);
//! # Ok::<(), locktwo_harness::Unsupported>(())
//! ```

mod budget;
mod census;
mod conflicts;
mod gates;
mod order;
mod passes;
mod reduced;
mod report;
mod switches;
mod tree;
mod unreduced;

pub use budget::Budget;
pub use report::{Failure, Report, Verdict};
pub use switches::fewest_switches;

use crate::scheduler::{self, Execution, Replay, Schedule};
use crate::{Options, Subject, Unsupported};

/// Searches the interleavings of `subject`, leaving out those that only reorder independent steps.
///
/// The search is deterministic: unless the deadline or an interrupt ends it, the report depends on
/// nothing but the subject and [`Budget::executions`].
///
/// # Errors
/// If an execution reaches a construct that cannot be run.
pub fn check(subject: &Subject, budget: &Budget) -> Result<Report, Unsupported> {
    passes::search::<reduced::Reduced>(subject, budget)
}

/// A reference for [`check`], which tries every order of the steps that touch the same thing. Only
/// the smallest programs finish.
///
/// # Errors
/// As for [`check`].
pub fn check_unreduced(subject: &Subject, budget: &Budget) -> Result<Report, Unsupported> {
    passes::search::<unreduced::Unreduced>(subject, budget)
}

/// Runs `schedule` again, with a trace. `None` if it is not a schedule of this subject.
pub fn replay(subject: &Subject, schedule: &Schedule) -> Option<Execution> {
    let mut replay = Replay::new(schedule);
    let options = Options { trace: true, clamp: schedule.clamp() };
    let execution = scheduler::run(subject, options, |turn| replay.choose(turn)).ok()?;
    (execution.schedule == *schedule).then_some(execution)
}
