//! The production lock, and the struct accessors that read without taking it.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::{Guard, PairGuard, Primitives};

const FREE: usize = 0;
const HELD: usize = 1;

/// Tries of a struct read before it takes the stripe, so that writers cannot starve it.
const OPTIMISTIC_READS: u32 = 2;

/// A non-recursive lock made of words of type `W`, with a version for the structs that it guards.
///
/// A critical section costs one read-modify-write. Unlocking is a store, because it wakes nobody:
/// waiters poll, with a [`Primitives::pause`] between tries. It is not fair.
#[derive(Debug)]
pub struct SeqLock<W> {
    state: W,
    /// Counts finished struct writes. It is no part of `state`, because unlocking would then have to
    /// load a word just swapped, which costs nearly as much as the swap.
    version: W,
}

impl<W> SeqLock<W> {
    /// A lock that nobody holds.
    pub fn new(platform: &impl Primitives<Word = W>) -> Self {
        Self { state: platform.new_word(FREE), version: platform.new_word(0) }
    }

    /// Waits until this thread holds the lock.
    #[inline]
    pub fn lock(&self, platform: &impl Primitives<Word = W>) {
        if !self.try_lock(platform) {
            self.lock_contended(platform);
        }
    }

    /// Gives up the lock, which this thread holds.
    #[inline]
    pub fn unlock(&self, platform: &impl Primitives<Word = W>) {
        // Release: pairs with `try_lock`, and with the load of `state` in `read`.
        platform.store(&self.state, FREE, Release);
    }

    #[inline]
    fn try_lock(&self, platform: &impl Primitives<Word = W>) -> bool {
        // Acquire: pairs with `unlock`.
        platform.swap(&self.state, HELD, Acquire) == FREE
    }

    // It does not look before it tries. Tries are far apart, and a thread that keeps taking the lock
    // nearly always has it again before a look can become a swap.
    #[cold]
    fn lock_contended(&self, platform: &impl Primitives<Word = W>) {
        let mut attempt = 0;
        loop {
            platform.pause(attempt);
            if self.try_lock(platform) {
                return;
            }
            attempt = attempt.saturating_add(1);
        }
    }

    /// Runs `loads`, and says whether no `write` overlapped them.
    #[inline(always)]
    fn read(&self, platform: &impl Primitives<Word = W>, loads: impl FnOnce()) -> bool {
        // Acquire: pairs with the end of `write`, so `loads` sees all that this version counts.
        let version = platform.load(&self.version, Acquire);
        loads();
        // Acquire: pairs with the fence in `write`. Whoever saw a later writer's word now sees that
        // it took the lock.
        platform.fence(Acquire);
        // Acquire: pairs with `unlock`. Whoever sees that writer leave sees its version too.
        let is_free = platform.load(&self.state, Acquire) == FREE;
        is_free && platform.load(&self.version, Relaxed) == version
    }

    /// Overwrites `words`, which this lock guards and this thread holds.
    #[inline(always)]
    fn write(
        &self,
        platform: &impl Primitives<Word = W>,
        words: &[W],
        values: impl IntoIterator<Item = usize>,
    ) {
        // Relaxed: only a holder changes it.
        let version = platform.load(&self.version, Relaxed);
        // Release: pairs with the fence in `read`.
        platform.fence(Release);
        for (word, value) in words.iter().zip(values) {
            platform.store(word, value, Relaxed);
        }
        // Release: pairs with the first load of `read`.
        platform.store(&self.version, version.wrapping_add(1), Release);
    }
}

/// Atomic structs stored as whole words, which this lock guards.
///
/// Every write to such a struct must go through these methods.
// Only when they are inlined is the length a constant, so that a struct can be in registers.
impl<W> SeqLock<W> {
    /// Copies `source` to `out`, writing no shared memory unless writers keep interfering.
    #[inline(always)]
    pub fn get_struct<P>(&self, platform: &P, source: &[W], out: &mut [usize])
    where
        P: Primitives<Word = W, Lock = Self>,
    {
        let mut loads = || {
            for (out, word) in out.iter_mut().zip(source) {
                *out = platform.load(word, Relaxed);
            }
        };
        for attempt in 0..OPTIMISTIC_READS {
            if self.read(platform, &mut loads) {
                return;
            }
            platform.pause(attempt);
        }
        let _stripe = Guard::new(platform, self);
        loads();
    }

    /// Copies `value` to `destination`.
    #[inline(always)]
    pub fn set_struct<P>(
        &self,
        platform: &P,
        destination: &[W],
        value: impl IntoIterator<Item = usize>,
    ) where
        P: Primitives<Word = W, Lock = Self>,
    {
        let _stripe = Guard::new(platform, self);
        self.write(platform, destination, value);
    }

    /// Copies `source`, which `source_lock` guards, to `destination` in one step, holding both locks.
    #[inline(always)]
    pub fn assign_struct<P>(
        &self,
        platform: &P,
        destination: &[W],
        source_lock: &Self,
        source: &[W],
    ) where
        P: Primitives<Word = W, Lock = Self>,
    {
        let _stripes = PairGuard::new(platform, self, source_lock);
        self.write(platform, destination, source.iter().map(|word| platform.load(word, Relaxed)));
    }
}
