//! A table of locks shared out among addresses, and the rule for holding two of them.

use std::num::NonZeroUsize;

use crossbeam_utils::CachePadded;

use crate::Platform;

/// The stripe count of Apple's runtime on macOS. It is 8 on iPhone.
pub const DEFAULT_STRIPES: NonZeroUsize = NonZeroUsize::new(64).unwrap();

/// Apple's hash: the stripe, out of `count`, that guards `address`.
#[inline]
pub fn stripe_index(address: usize, count: NonZeroUsize) -> usize {
    let hash = (address >> 4) ^ (address >> 9);
    // A division costs more than the rest of an uncontended getter.
    if count.is_power_of_two() { hash & (count.get() - 1) } else { hash % count }
}

/// Locks of type `L`, each on its own cache line.
#[derive(Debug)]
pub struct Stripes<L> {
    locks: Box<[CachePadded<L>]>,
    count: NonZeroUsize,
}

impl<L> Stripes<L> {
    /// A table of `count` locks, made in index order.
    pub fn new(count: NonZeroUsize, mut new_lock: impl FnMut() -> L) -> Self {
        let locks = (0..count.get()).map(|_| CachePadded::new(new_lock())).collect();
        Self { locks, count }
    }

    /// The stripe that guards `address`.
    #[inline]
    pub fn index(&self, address: usize) -> usize {
        stripe_index(address, self.count)
    }

    /// The lock that guards `address`.
    #[inline]
    pub(crate) fn get(&self, address: usize) -> &L {
        &self.locks[self.index(address)]
    }

    /// Holds the stripe of `address` until the guard drops.
    #[inline]
    pub fn lock<'a, P: Platform<Lock = L>>(
        &'a self,
        platform: &'a P,
        address: usize,
    ) -> Guard<'a, P> {
        Guard::new(platform, self.get(address))
    }

    /// Holds the stripes of both addresses until the guard drops.
    ///
    /// The lower *lock* comes first, whatever the order of the addresses, so that no two callers
    /// wait for each other. One stripe that guards both is locked once.
    #[inline]
    pub fn lock_two<'a, P: Platform<Lock = L>>(
        &'a self,
        platform: &'a P,
        a: usize,
        b: usize,
    ) -> PairGuard<'a, P> {
        let (a, b) = (self.index(a), self.index(b));
        let lower = Guard::new(platform, &self.locks[a.min(b)]);
        let higher = (a != b).then(|| Guard::new(platform, &self.locks[a.max(b)]));
        PairGuard { _higher: higher, _lower: lower }
    }
}

/// One held stripe. Dropping it unlocks, also while a callback's panic unwinds.
#[must_use = "the stripe is unlocked when the guard drops"]
pub struct Guard<'a, P: Platform> {
    platform: &'a P,
    lock: &'a P::Lock,
}

impl<'a, P: Platform> Guard<'a, P> {
    #[inline]
    pub(crate) fn new(platform: &'a P, lock: &'a P::Lock) -> Self {
        platform.lock(lock);
        Self { platform, lock }
    }
}

impl<P: Platform> Drop for Guard<'_, P> {
    #[inline]
    fn drop(&mut self) {
        self.platform.unlock(self.lock);
    }
}

/// The one or two stripes that [`Stripes::lock_two`] holds.
#[must_use = "the stripes are unlocked when the guard drops"]
pub struct PairGuard<'a, P: Platform> {
    _higher: Option<Guard<'a, P>>,
    _lower: Guard<'a, P>,
}
