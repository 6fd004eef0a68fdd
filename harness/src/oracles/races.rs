//! Data races, by vector clocks.

use smallvec::SmallVec;

use crate::engine::ThreadId;
use crate::program::Span;

/// For each thread, the last of its moments that is known to have passed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Clock(SmallVec<[u32; 6]>);

impl Clock {
    pub(crate) fn time(&self, thread: ThreadId) -> u32 {
        self.0.get(thread).copied().unwrap_or(0)
    }

    /// Starts the next moment of `thread`, which nobody else knows of yet.
    pub(crate) fn tick(&mut self, thread: ThreadId) {
        self.cover(thread + 1);
        self.0[thread] += 1;
    }

    /// Learns all that `other` knows.
    pub(crate) fn join(&mut self, other: &Self) {
        self.cover(other.0.len());
        self.0.iter_mut().zip(&other.0).for_each(|(ours, &theirs)| *ours = theirs.max(*ours));
    }

    fn cover(&mut self, threads: usize) {
        if self.0.len() < threads {
            self.0.resize(threads, 0);
        }
    }
}

/// One read or write.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub(crate) thread: ThreadId,
    pub(crate) span: Span,
    pub(crate) writes: bool,
    pub(crate) atomic: bool,
}

impl Access {
    fn conflicts_with(self, other: Self) -> bool {
        (self.writes || other.writes) && !(self.atomic && other.atomic)
    }

    /// Whether whatever conflicts with `other` also conflicts with this.
    fn covers(self, other: Self) -> bool {
        (self.writes || !other.writes) && (!self.atomic || other.atomic)
    }
}

/// What is remembered of the accesses to one word or one collection.
#[derive(Debug, Default)]
pub(crate) struct Location {
    /// Those that no later one stands in for, each with its thread's time.
    accesses: SmallVec<[(Access, u32); 2]>,
    pub(crate) writes: u32,
    pub(crate) raced: bool,
}

impl Location {
    /// Records `access`, made at `clock`. Returns an earlier access that it races with.
    pub(crate) fn access(&mut self, access: Access, clock: &Clock) -> Option<Access> {
        let mut rival = None;
        self.accesses.retain(|&mut (earlier, time)| {
            let ordered = time <= clock.time(earlier.thread);
            if !ordered && earlier.conflicts_with(access) {
                rival = Some(earlier);
            }
            !(ordered && access.covers(earlier))
        });
        self.accesses.push((access, clock.time(access.thread)));
        self.writes += u32::from(access.writes);
        self.raced |= rival.is_some();
        rival
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn races(first: (bool, bool), second: (bool, bool), ordered: bool) -> bool {
        let mut location = Location::default();
        let mut clock = Clock::default();
        [first, second].into_iter().enumerate().any(|(thread, (writes, atomic))| {
            if !ordered {
                clock = Clock::default();
            }
            clock.tick(thread);
            let access = Access { thread, span: Span::default(), writes, atomic };
            location.access(access, &clock).is_some()
        })
    }

    #[test]
    fn a_race_needs_a_write_a_plain_access_and_no_order() {
        let (read, write, load, store) =
            ((false, false), (true, false), (false, true), (true, true));
        assert!(races(write, read, false));
        assert!(races(read, store, false));
        assert!(races(write, load, false));
        assert!(!races(read, read, false));
        assert!(!races(store, store, false));
        assert!(!races(write, write, true));
    }
}
