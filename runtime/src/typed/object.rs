//! `@property (atomic, strong)` for an [`Arc`].
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::{fmt, ptr};

use super::Properties;
use crate::accessors::{retain_under, swap_under};
use crate::{Id, Std, StdLock};

/// An atomic property that holds an [`Arc`] or nil.
///
/// ```
/// use std::sync::Arc;
/// use locktwo_runtime::{ObjectProperty, Properties};
///
/// let properties = Properties::default();
/// let token = ObjectProperty::new(&properties, Some(Arc::new("old")));
/// std::thread::scope(|scope| {
///     scope.spawn(|| token.set(Some(Arc::new("new"))));
///     assert!(matches!(token.get().as_deref(), Some(&"old" | &"new")));
/// });
/// ```
pub struct ObjectProperty<'a, T> {
    /// Nil, or the result of `into_id`, which the slot owns.
    slot: AtomicUsize,
    stripe: &'a StdLock,
    /// Invariant in `T`, and `Send` and `Sync` when `Arc<T>` is.
    value: PhantomData<std::sync::Mutex<Arc<T>>>,
}

impl<'a, T> ObjectProperty<'a, T> {
    /// A property that starts out holding `value`.
    pub fn new(properties: &'a Properties, value: Option<Arc<T>>) -> Self {
        Self {
            slot: AtomicUsize::new(into_id(value).0),
            stripe: properties.objects.deal(),
            value: PhantomData,
        }
    }

    /// The current value, retained under the stripe.
    #[inline]
    pub fn get(&self) -> Option<Arc<T>> {
        retain_under(&Std, self.stripe, &self.slot, |value| {
            // SAFETY: the slot keeps its reference while the stripe is held, and this only borrows it.
            Option::clone(&*ManuallyDrop::new(unsafe { from_id(value) }))
        })
    }

    /// Stores `value`. The old one is dropped after unlocking, so its `Drop` may use any property.
    #[inline]
    pub fn set(&self, value: Option<Arc<T>>) {
        drop(self.swap(value));
    }

    /// The `copy` setter: stores a clone of `value`, made before locking.
    #[inline]
    pub fn set_copy(&self, value: &T)
    where
        T: Clone,
    {
        self.set(Some(Arc::new(value.clone())));
    }

    /// Stores `value` and returns the old one.
    #[inline]
    pub fn swap(&self, value: Option<Arc<T>>) -> Option<Arc<T>> {
        let old = swap_under(&Std, self.stripe, &self.slot, into_id(value));
        // SAFETY: the swap hands the slot's reference to this thread alone.
        unsafe { from_id(old) }
    }

    /// Whether one lock guards both this and `other`.
    pub fn shares_stripe_with<U>(&self, other: &ObjectProperty<'_, U>) -> bool {
        ptr::eq(self.stripe, other.stripe)
    }
}

impl<T> Drop for ObjectProperty<'_, T> {
    fn drop(&mut self) {
        // SAFETY: this takes the slot's own reference, and leaves nil.
        drop(unsafe { from_id::<T>(Id(mem::take(self.slot.get_mut()))) });
    }
}

impl<T: fmt::Debug> fmt::Debug for ObjectProperty<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ObjectProperty").field(&self.get()).finish()
    }
}

#[inline]
fn into_id<T>(value: Option<Arc<T>>) -> Id {
    value.map_or(Id::NIL, |value| Id(Arc::into_raw(value).expose_provenance()))
}

/// # Safety
/// `id` came from `into_id::<T>`, and the reference that it stands for is still held.
#[inline]
unsafe fn from_id<T>(id: Id) -> Option<Arc<T>> {
    // SAFETY: the caller's promise is the one that `from_raw` needs.
    (!id.is_nil()).then(|| unsafe { Arc::from_raw(ptr::with_exposed_provenance(id.0)) })
}
