//! Follows a schedule to the letter.

use super::schedule::Run;
use super::{Schedule, Turn};
use crate::engine::ThreadId;

/// The steps of a schedule that are still to be taken.
pub(crate) struct Replay<'a> {
    runs: &'a [Run],
    /// How many steps of the first run have been taken.
    taken: u32,
}

impl<'a> Replay<'a> {
    pub(crate) fn new(schedule: &'a Schedule) -> Self {
        Self { runs: schedule.runs(), taken: 0 }
    }

    /// `None` if the schedule has ended, or names a thread that is not ready.
    pub(crate) fn choose(&mut self, turn: &Turn) -> Option<ThreadId> {
        let (run, rest) = self.runs.split_first()?;
        self.taken += 1;
        if self.taken == run.steps {
            (self.runs, self.taken) = (rest, 0);
        }
        turn.ready().contains(&run.thread).then_some(run.thread)
    }
}
