//! Seeded random schedules, by probabilistic concurrency testing.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::{Strategy, Turn};
use crate::engine::ThreadId;

/// Gives the threads random priorities, always runs the highest, and demotes the running thread at
/// a few random steps.
///
/// With `n` threads and `k` steps, a bug that needs `depth` steps to come in a certain order shows
/// with a probability of at least 1 / (n · k<sup>depth − 1</sup>).
#[derive(Clone, Debug)]
pub struct Pct {
    rng: fastrand::Rng,
    /// Negative once demoted.
    priorities: SmallVec<[i64; 8]>,
    /// The steps at which to demote, last first.
    demotions: SmallVec<[usize; 4]>,
}

impl Pct {
    /// A strategy for one execution, which is expected to take about `expected_steps`.
    pub fn new(seed: u64, depth: usize, expected_steps: usize) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let steps = expected_steps.max(1);
        let mut demotions: SmallVec<_> =
            (1..depth.min(steps)).map(|_| rng.u64(..steps as u64) as usize).collect();
        demotions.sort_unstable_by_key(|&step| Reverse(step));
        Self { rng, priorities: SmallVec::new(), demotions }
    }

    fn highest(&self, turn: &Turn) -> ThreadId {
        let ready = turn.ready().iter().copied();
        ready.max_by_key(|&thread| self.priorities[thread]).unwrap_or_default()
    }
}

impl Strategy for Pct {
    fn choose(&mut self, turn: &Turn) -> ThreadId {
        let &[_, .., newest] = turn.ready() else { return turn.undisturbed() };
        while self.priorities.len() <= newest {
            self.priorities.push(self.rng.i64(0..));
        }
        // A demotion that fell due while one thread ran alone happens now, and is not wasted.
        if self.demotions.last().is_some_and(|&step| step <= turn.step() as usize) {
            self.demotions.pop();
            let demoted = self.highest(turn);
            self.priorities[demoted] = -i64::from(turn.step());
        }
        self.highest(turn)
    }
}
