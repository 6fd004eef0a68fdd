//! A table of locks shared out among addresses, and the rule for holding two of them.

use std::num::NonZeroUsize;
use std::ptr;

use crossbeam_utils::CachePadded;

use crate::Platform;

/// The stripe count of Apple's runtime on macOS. It is 8 on iPhone.
pub const DEFAULT_STRIPES: NonZeroUsize = NonZeroUsize::new(64).unwrap();

/// Apple's hash: the stripe, out of `count`, that guards `address`.
#[inline]
pub fn stripe_index(address: usize, count: NonZeroUsize) -> usize {
    hash(address) % count
}

#[inline]
fn hash(address: usize) -> usize {
    (address >> 4) ^ (address >> 9)
}

/// Locks of type `L`, each on its own cache line.
#[derive(Debug)]
pub struct Stripes<L> {
    locks: Box<[CachePadded<L>]>,
    /// Brings a hash into range if the count is a power of two, and otherwise leaves it alone.
    mask: usize,
}

impl<L> Stripes<L> {
    /// A table of `count` locks, made in index order.
    pub fn new(count: NonZeroUsize, mut new_lock: impl FnMut() -> L) -> Self {
        let locks = (0..count.get()).map(|_| CachePadded::new(new_lock())).collect();
        let mask = if count.is_power_of_two() { count.get() - 1 } else { usize::MAX };
        Self { locks, mask }
    }

    /// The stripe that guards `address`.
    #[inline]
    pub fn index(&self, address: usize) -> usize {
        // A division costs more than the rest of an uncontended getter. This test for whether one
        // is needed also serves as the bounds check.
        let masked = hash(address) & self.mask;
        if masked < self.locks.len() { masked } else { masked % self.locks.len() }
    }

    /// The lock that guards `address`.
    #[inline]
    pub fn get(&self, address: usize) -> &L {
        &self.locks[self.index(address)]
    }

    /// The `n`th lock, going round the table.
    pub(crate) fn nth(&self, n: usize) -> &L {
        &self.locks[n % self.locks.len()]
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
        PairGuard::new(platform, self.get(a), self.get(b))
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

impl<'a, P: Platform> PairGuard<'a, P> {
    #[inline]
    pub(crate) fn new(platform: &'a P, a: &'a P::Lock, b: &'a P::Lock) -> Self {
        let (lower, higher) = if ptr::from_ref(a) < b { (a, b) } else { (b, a) };
        let lower = Guard::new(platform, lower);
        let higher = (!ptr::eq(a, b)).then(|| Guard::new(platform, higher));
        PairGuard { _higher: higher, _lower: lower }
    }
}
