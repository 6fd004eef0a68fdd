//! Zeroing weak references.

use std::num::NonZeroUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::{Id, Platform, Stripes, WeakObjects, Word};

/// A weak store was given an object whose last reference has gone. Apple's runtime traps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Deallocating;

/// The locks of weak slots.
///
/// A slot is guarded by the stripe of the object that it points at, nil included. So a thread that
/// holds an object's stripe and still finds it in a slot knows that its memory has not been freed.
/// That stripe orders the slots' own atomics, but for the nil that [`clear`](Self::clear) stores.
#[derive(Debug)]
pub struct WeakTable<L> {
    locks: Stripes<L>,
}

impl<L> WeakTable<L> {
    /// A table of `stripes` locks.
    pub fn new(stripes: NonZeroUsize, new_lock: impl FnMut() -> L) -> Self {
        Self { locks: Stripes::new(stripes, new_lock) }
    }

    /// The locks, indexed by the address of the object.
    pub fn locks(&self) -> &Stripes<L> {
        &self.locks
    }

    /// `objc_loadWeakRetained`: a live object that the caller owns, or nil.
    pub fn load_retained<O>(&self, objects: &O, slot: &Word<O>) -> Id
    where
        O: WeakObjects<Platform: Platform<Lock = L>>,
    {
        let platform = objects.platform();
        loop {
            let object = Id(platform.load(slot, Relaxed));
            if object.is_nil() {
                return Id::NIL;
            }
            let _stripe = self.locks.lock(platform, objects.address(object));
            if platform.holds(slot, object.0, Relaxed) {
                return if objects.try_retain(object) { object } else { Id::NIL };
            }
        }
    }

    /// `objc_storeWeak`.
    ///
    /// # Errors
    /// If `new` is being deallocated. The slot is then nil.
    pub fn store<O>(&self, objects: &O, slot: &Word<O>, new: Id) -> Result<(), Deallocating>
    where
        O: WeakObjects<Platform: Platform<Lock = L>>,
    {
        let platform = objects.platform();
        loop {
            let old = Id(platform.load(slot, Relaxed));
            let _stripes =
                self.locks.lock_two(platform, objects.address(old), objects.address(new));
            // Acquire: pairs with `clear`, whose stripe this thread never takes if it finds nil.
            // The caller may be about to free the slot.
            if !platform.holds(slot, old.0, Acquire) {
                continue;
            }
            if !old.is_nil() {
                objects.remove_referrer(old, slot);
            }
            let accepted = new.is_nil() || objects.add_referrer(new, slot);
            platform.store(slot, if accepted { new } else { Id::NIL }.0, Relaxed);
            return if accepted { Ok(()) } else { Err(Deallocating) };
        }
    }

    /// Sets every weak slot that points at `object` to nil. Call it before freeing the object.
    pub fn clear<O>(&self, objects: &O, object: Id)
    where
        O: WeakObjects<Platform: Platform<Lock = L>>,
    {
        let platform = objects.platform();
        let _stripe = self.locks.lock(platform, objects.address(object));
        // Release: pairs with `store`.
        objects.drain_referrers(object, |slot| platform.store(slot, Id::NIL.0, Release));
    }
}
