//! Group `rust`: the typed API, and what a Rust program would otherwise use.
//!
//! The adapters are always inlined, so that no subject pays for a call that another is spared.

use std::sync::{Arc, PoisonError};
use std::{mem, ptr};

use arc_swap::ArcSwap;
use bytemuck::NoUninit;
use crossbeam_utils::CachePadded;
use crossbeam_utils::atomic::AtomicCell;
use locktwo_runtime::{ObjectProperty, StructProperty};

use super::values::{Payload, Stored};
use crate::bench::trial::Subject;

/// One property. A get yields an owned value, and a set drops the old one outside any lock.
pub(super) trait Slot: Sync {
    type Value: Stored;

    fn get(&self) -> Self::Value;

    fn set(&self, value: Self::Value);

    /// Slots that cannot do this in one step sit out the two-lock workloads.
    #[inline(always)]
    fn assign(&self, source: &Self) {
        self.set(source.get());
    }
}

/// Slots a cache line apart, so that only the workload makes threads share one.
pub(super) struct Slots<S>(pub(super) Vec<CachePadded<S>>);

impl<S: Slot> Slots<S> {
    pub(super) fn new(count: usize, new: impl Fn(S::Value) -> S) -> Self {
        (0..count).map(|_| new(Stored::new(0))).collect()
    }
}

impl<S> FromIterator<S> for Slots<S> {
    fn from_iter<I: IntoIterator<Item = S>>(slots: I) -> Self {
        Self(slots.into_iter().map(CachePadded::new).collect())
    }
}

impl<S: Slot> Subject for Slots<S> {
    type Value = S::Value;

    fn value(&self, stamp: u64) -> S::Value {
        Stored::new(stamp)
    }

    #[inline(always)]
    fn get(&self, slot: usize) -> bool {
        self.0[slot].get().was_whole()
    }

    #[inline(always)]
    fn set(&self, slot: usize, value: &S::Value) {
        self.0[slot].set(value.clone());
    }

    #[inline(always)]
    fn set_copy(&self, slot: usize, value: &S::Value) {
        self.0[slot].set(value.duplicate());
    }

    #[inline(always)]
    fn assign(&self, destination: usize, source: usize) {
        self.0[destination].assign(&self.0[source]);
    }

    fn finish(self, values: Vec<S::Value>) -> bool {
        drop(self);
        values.iter().all(Stored::is_unique)
    }
}

impl Slot for ObjectProperty<'_, Payload> {
    type Value = Arc<Payload>;

    #[inline(always)]
    fn get(&self) -> Arc<Payload> {
        self.get().expect("no workload stores nil")
    }

    #[inline(always)]
    fn set(&self, value: Arc<Payload>) {
        self.set(Some(value));
    }
}

impl<V: Stored + NoUninit> Slot for StructProperty<'_, V> {
    type Value = V;

    #[inline(always)]
    fn get(&self) -> V {
        self.get()
    }

    #[inline(always)]
    fn set(&self, value: V) {
        self.set(value);
    }

    #[inline(always)]
    fn assign(&self, source: &Self) {
        self.copy_from(source);
    }
}

macro_rules! mutex_slot {
    ($mutex:ty, $lock:expr) => {
        impl<V: Stored> Slot for $mutex {
            type Value = V;

            #[inline(always)]
            fn get(&self) -> V {
                V::clone(&$lock(self))
            }

            #[inline(always)]
            fn set(&self, value: V) {
                let _old = mem::replace(&mut *$lock(self), value);
            }

            #[inline(always)]
            fn assign(&self, source: &Self) {
                let (mut to, from);
                if ptr::from_ref(self) < source {
                    (to, from) = ($lock(self), $lock(source));
                } else {
                    (from, to) = ($lock(source), $lock(self));
                }
                to.clone_from(&from);
            }
        }
    };
}

#[inline(always)]
fn lock_std<V>(mutex: &std::sync::Mutex<V>) -> std::sync::MutexGuard<'_, V> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

mutex_slot!(std::sync::Mutex<V>, lock_std);
mutex_slot!(parking_lot::Mutex<V>, parking_lot::Mutex::lock);

impl Slot for ArcSwap<Payload> {
    type Value = Arc<Payload>;

    #[inline(always)]
    fn get(&self) -> Arc<Payload> {
        self.load_full()
    }

    #[inline(always)]
    fn set(&self, value: Arc<Payload>) {
        self.store(value);
    }
}

impl<V: Stored + Copy> Slot for AtomicCell<V> {
    type Value = V;

    #[inline(always)]
    fn get(&self) -> V {
        self.load()
    }

    #[inline(always)]
    fn set(&self, value: V) {
        self.store(value);
    }
}
