//! Runs a model through every execution, and turns each way of failing into a value.

use std::any::Any;
use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

use locktwo_harness::Kind;

use crate::{Loom, RawLock, Site};

/// Each thing that a model returned, and in how many executions.
pub type Outcomes<T = String> = BTreeMap<T, usize>;

/// Why a model did not pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// An execution went wrong in this way.
    Found(Kind),
    /// There were too many executions, or one had too many steps. Nothing is proved.
    Capped,
}

/// Ends the exploration with [`Failure::Found`].
pub fn fail(kind: Kind) -> ! {
    panic::resume_unwind(Box::new(Failure::Found(kind)))
}

/// Ends the exploration with [`Failure::Capped`].
pub(crate) fn give_up() -> ! {
    panic::resume_unwind(Box::new(Failure::Capped))
}

/// How to explore a model.
#[derive(Clone, Copy, Debug)]
pub struct Explorer {
    /// The most preemptions in one execution. `None`, the default, explores them all.
    pub preemptions: Option<usize>,
    /// Reaching this many executions is a failure.
    pub max_executions: usize,
    /// The ordering to treat as relaxed.
    pub weakened: Option<Site>,
}

impl Default for Explorer {
    fn default() -> Self {
        Self { preemptions: None, max_executions: 1_000_000, weakened: None }
    }
}

impl Explorer {
    /// Runs `model` once for each execution that loom can tell apart.
    ///
    /// # Errors
    /// At the first execution that fails, or at a cap.
    ///
    /// # Panics
    /// If the model does, for a reason of its own.
    pub fn run<L: RawLock, T: Ord + Send + 'static>(
        self,
        model: impl Fn(&Loom<L>) -> T + Send + Sync + 'static,
    ) -> Result<Outcomes<T>, Failure> {
        // loom takes its defaults from the environment, and returns from a capped search as it
        // does from a whole one. So it gets no cap but the one that panics.
        let mut builder = loom::model::Builder::new();
        builder.max_permutations = None;
        builder.max_duration = None;
        builder.checkpoint_file = None;
        builder.max_branches = 10_000;
        builder.preemption_bound = self.preemptions;

        let outcomes = Arc::new(Mutex::new(Outcomes::new()));
        let tally = Arc::clone(&outcomes);
        let execution = move || {
            let outcome = model(&Loom::new(self.weakened));
            let mut tally = tally.lock().expect("nothing runs after a panic");
            *tally.entry(outcome).or_default() += 1;
            if tally.values().sum::<usize>() >= self.max_executions {
                give_up();
            }
        };
        panic::catch_unwind(AssertUnwindSafe(|| builder.check(execution))).map_err(classify)?;
        Ok(std::mem::take(&mut outcomes.lock().expect("nothing panicked")))
    }
}

/// loom reports only by panicking, so its messages are all there is to go on.
fn classify(payload: Box<dyn Any + Send>) -> Failure {
    if let Some(&failure) = payload.downcast_ref() {
        return failure;
    }
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    match owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default() {
        message if message.contains("Causality violation") => Failure::Found(Kind::DataRace),
        message if message.starts_with("deadlock") => Failure::Found(Kind::Deadlock),
        message if message.contains("maximum number of branches") => Failure::Capped,
        _ => panic::resume_unwind(payload),
    }
}
