//! Runs a program once, on one real thread, with a [`Strategy`] picking who takes each step.
//!
//! ```
//! use std::sync::Arc;
//!
//! use locktwo_harness::generate::{Config, Plan};
//! use locktwo_harness::scheduler::{Pct, execute};
//! use locktwo_harness::{BuiltIn, Options, Subject};
//!
//! let program = Plan::from_seed(7, &Config::disciplined()).lower();
//! let subject = Subject::new(program, Arc::new(BuiltIn));
//! let execution = execute(&subject, &mut Pct::new(1, 3, 100), Options::default());
//! assert!(execution.outcome.findings.is_empty());
//! ```

mod bytes;
mod fiber;
mod op;
mod pct;
mod replay;
mod schedule;
mod world;

pub use bytes::Bytes;
pub(crate) use op::{Gate, Op};
pub use pct::Pct;
pub(crate) use replay::Replay;
pub use schedule::{MalformedSchedule, Schedule};
pub(crate) use world::run;

use crate::engine::{Cell, ThreadId};
use crate::{Options, Outcome, Subject};

/// Picks the thread that takes each step.
pub trait Strategy {
    /// Returns one of [`Turn::ready`].
    fn choose(&mut self, turn: &Turn) -> ThreadId;
}

/// The moment before a step.
#[derive(Debug)]
pub struct Turn<'a> {
    step: u32,
    previous: ThreadId,
    ready: &'a [ThreadId],
    pending: &'a [Op],
    words: &'a [usize],
}

impl Turn<'_> {
    /// How many steps have been taken.
    pub fn step(&self) -> u32 {
        self.step
    }

    /// The threads that can take this step, in order. There is at least one.
    pub fn ready(&self) -> &[ThreadId] {
        self.ready
    }

    /// The thread that took the last step, if it can go on, and otherwise the first that can.
    pub fn undisturbed(&self) -> ThreadId {
        self.ready[self.ready.binary_search(&self.previous).unwrap_or(0)]
    }

    /// What a ready thread would do.
    pub(crate) fn op(&self, thread: ThreadId) -> Op {
        self.pending[thread]
    }

    pub(crate) fn word(&self, cell: Cell) -> usize {
        self.words[cell.index as usize]
    }
}

/// One run of a program.
#[derive(Debug)]
#[non_exhaustive]
pub struct Execution {
    /// What happened.
    pub outcome: Outcome,
    /// How to make it happen again.
    pub schedule: Schedule,
}

/// Runs `subject` until every thread has finished or none can go on.
///
/// # Panics
/// If `strategy` chooses a thread that is not ready. A panic in the subject's accessors is passed
/// on, once the program's other threads have been wound up.
pub fn execute(
    subject: &Subject,
    strategy: &mut (impl Strategy + ?Sized),
    options: Options,
) -> Execution {
    run(subject, options, |turn| Some(strategy.choose(turn)))
        .unwrap_or_else(|_| unreachable!("a strategy cannot abandon an execution"))
}
