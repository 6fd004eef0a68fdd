//! A value behind the platform's lock.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;

use crate::{Guard, Primitives};

pub(super) struct Guarded<P: Primitives, T> {
    lock: P::Lock,
    value: UnsafeCell<T>,
}

// SAFETY: the lock lets one thread at a time at the value.
unsafe impl<P: Primitives<Lock: Sync>, T: Send> Sync for Guarded<P, T> {}

impl<P: Primitives, T> Guarded<P, T> {
    pub(super) fn new(platform: &P, value: T) -> Self {
        Self { lock: platform.new_lock(), value: UnsafeCell::new(value) }
    }

    /// Runs `access` under the lock. It must release no object, since a hook might come back here.
    pub(super) fn with<R>(&self, platform: &P, access: impl FnOnce(&mut T) -> R) -> R {
        let _guard = Guard::new(platform, &self.lock);
        // SAFETY: the lock is held and is not recursive, so this is the only borrow.
        access(unsafe { &mut *self.value.get() })
    }
}
