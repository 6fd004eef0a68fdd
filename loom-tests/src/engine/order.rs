//! Two ways to tell loom about state that it does not keep: what conflicts, and what is ordered.

use loom::sync::{Condvar, Mutex};

use super::MAX_THREADS;
use crate::platform::without_switching;

/// Makes loom try both orders of any two accesses of which one is a write. It orders no memory.
///
/// A loom atomic would not do: loom remembers only its last load, and so misses orders. Here each
/// thread reads through an object of its own, and a write touches them all. They are condition
/// variables because notifying one that nobody waits on is a step with no other effect.
#[derive(Default)]
pub(super) struct Conflicts([Condvar; MAX_THREADS]);

impl Conflicts {
    pub(super) fn read(&self, thread: usize) {
        self.0[thread].notify_one();
    }

    pub(super) fn write(&self) {
        self.0[0].notify_one();
        without_switching(|| self.0[1..].iter().for_each(Condvar::notify_one));
    }
}

/// All that one thread had done at one moment.
pub(super) struct Edge(Mutex<()>);

impl Edge {
    /// The release: made within the step that it belongs to.
    pub(super) fn release() -> Self {
        let edge = Self(Mutex::new(()));
        edge.acquire();
        edge
    }

    /// Puts that moment before whatever this thread does next.
    pub(super) fn acquire(&self) {
        without_switching(|| drop(self.0.lock()));
    }
}
