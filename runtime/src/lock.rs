//! The production lock, and the struct accessors that read without taking it.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::{Atomicity, Primitives, Runtime};

/// The low bit of a lock's word. The other bits count critical sections.
const HELD: usize = 1;

/// Tries of a struct read before it takes the stripe, so that writers cannot starve it.
const OPTIMISTIC_READS: u32 = 2;

/// A non-recursive lock in one word of type `W`, which also serves as a version.
///
/// A critical section costs one read-modify-write. Unlocking is a store, because it wakes nobody:
/// waiters poll, with a [`Primitives::pause`] between looks. It is not fair.
#[derive(Debug)]
pub struct SeqLock<W> {
    word: W,
}

impl<W> SeqLock<W> {
    /// A lock that nobody holds.
    pub fn new(platform: &impl Primitives<Word = W>) -> Self {
        Self { word: platform.new_word(0) }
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
        // Relaxed: while the lock is held, nobody changes the word.
        let held = platform.load(&self.word, Relaxed);
        // Release: pairs with `try_lock`, and with the first load of `read`.
        platform.store(&self.word, held.wrapping_add(HELD), Release);
    }

    #[inline]
    fn try_lock(&self, platform: &impl Primitives<Word = W>) -> bool {
        // Acquire: pairs with `unlock`.
        platform.fetch_or(&self.word, HELD, Acquire) & HELD == 0
    }

    #[cold]
    fn lock_contended(&self, platform: &impl Primitives<Word = W>) {
        let mut attempt = 0;
        loop {
            platform.pause(attempt);
            // Looking first leaves the cache line shared until there is a chance.
            if platform.load(&self.word, Relaxed) & HELD == 0 && self.try_lock(platform) {
                return;
            }
            attempt = attempt.saturating_add(1);
        }
    }

    /// Runs `loads` if the lock is free, and says whether no critical section overlapped them.
    #[inline]
    fn read(&self, platform: &impl Primitives<Word = W>, loads: impl FnOnce()) -> bool {
        // Acquire: pairs with `unlock`, so `loads` sees all that this version's writer stored.
        let version = platform.load(&self.word, Acquire);
        if version & HELD != 0 {
            return false;
        }
        loads();
        // Acquire: pairs with the fence in `store_words`. Whoever saw a later writer's word now
        // sees that writer's lock too.
        platform.fence(Acquire);
        platform.load(&self.word, Relaxed) == version
    }
}

/// Atomic structs stored as whole words, each guarded by the stripe of its first word.
///
/// Every write to such a struct must go through these methods.
impl<W> Runtime<SeqLock<W>> {
    /// Copies `source` to `out`, writing no shared memory unless writers keep interfering.
    #[inline]
    pub fn get_struct<P>(&self, platform: &P, source: &[W], out: &mut [usize])
    where
        P: Primitives<Word = W, Lock = SeqLock<W>>,
    {
        let Some(first) = source.first() else { return };
        let address = platform.address(first);
        let mut loads = || {
            for (out, word) in out.iter_mut().zip(source) {
                *out = platform.load(word, Relaxed);
            }
        };
        let lock = self.struct_locks().get(address);
        for attempt in 0..OPTIMISTIC_READS {
            if lock.read(platform, &mut loads) {
                return;
            }
            platform.pause(attempt);
        }
        let _stripe = self.struct_locks().lock(platform, address);
        loads();
    }

    /// Copies `value` to `destination`, under its stripe.
    #[inline]
    pub fn set_struct<P>(&self, platform: &P, destination: &[W], value: &[usize])
    where
        P: Primitives<Word = W, Lock = SeqLock<W>>,
    {
        let Some(first) = destination.first() else { return };
        let _stripe = self.struct_locks().lock(platform, platform.address(first));
        store_words(platform, destination, value.iter().copied());
    }

    /// Copies `source` to `destination` in one step, under the stripes of both.
    #[inline]
    pub fn assign_struct<P>(&self, platform: &P, destination: &[W], source: &[W])
    where
        P: Primitives<Word = W, Lock = SeqLock<W>>,
    {
        let (Some(to), Some(from)) = (destination.first(), source.first()) else { return };
        let (to, from) = (platform.address(to), platform.address(from));
        self.copy_struct(platform, to, from, Atomicity::Atomic, || {
            let values = source.iter().map(|word| platform.load(word, Relaxed));
            store_words(platform, destination, values);
        });
    }
}

/// Overwrites `words`, whose stripe the caller holds.
#[inline]
fn store_words<P: Primitives>(
    platform: &P,
    words: &[P::Word],
    values: impl Iterator<Item = usize>,
) {
    // Release: pairs with the fence in `SeqLock::read`.
    platform.fence(Release);
    for (word, value) in words.iter().zip(values) {
        platform.store(word, value, Relaxed);
    }
}
