//! Weak variables and weak ivars.
#![allow(unsafe_code)]

use std::sync::Arc;

use super::context::Context;
use super::{Exception, Heap, Object, Pool, Storage, Strong};
use crate::{Id, Primitives, Std};

/// A `__weak` variable, which turns nil when its object loses its last reference.
///
/// ```
/// use locktwo_runtime::heap::{Heap, Weak};
///
/// let heap = Heap::default();
/// let object = heap.root_class().instantiate()?;
/// let weak = Weak::new(&heap);
/// weak.store(Some(&object))?;
/// assert_eq!(weak.load().as_ref(), Some(&object));
/// drop(object);
/// assert_eq!(weak.load(), None);
/// # Ok::<(), locktwo_runtime::heap::Exception>(())
/// ```
pub struct Weak<P: Primitives = Std> {
    heap: Heap<P>,
    /// Its object keeps this address. Moving a `Box` would claim that nobody else does.
    slot: Arc<P::Word>,
}

impl<P: Primitives> Weak<P> {
    /// A variable that holds nil.
    pub fn new(heap: &Heap<P>) -> Self {
        Self { heap: heap.clone(), slot: Arc::new(heap.platform().new_word(Id::NIL.0)) }
    }

    /// `objc_loadWeakRetained`: the live object, or nil.
    pub fn load(&self) -> Option<Strong<P>> {
        self.heap.load_weak(&self.slot)
    }

    /// `objc_storeWeak`.
    ///
    /// # Errors
    /// If `value` is of another heap, or is being deallocated. The latter leaves nil.
    pub fn store(&self, value: Option<&Object<P>>) -> Result<(), Exception> {
        self.heap.store_weak(&self.slot, value)
    }
}

impl<P: Primitives> Drop for Weak<P> {
    fn drop(&mut self) {
        self.heap.destroy_weak(&self.slot);
    }
}

impl<P: Primitives> Object<P> {
    /// [`Weak::load`] for the weak ivar at `offset`.
    ///
    /// # Errors
    /// If there is no such ivar.
    pub fn load_weak(&self, offset: usize) -> Result<Option<Strong<P>>, Exception> {
        Ok(self.heap().load_weak(self.slot(offset, Storage::Weak)?))
    }

    /// [`Weak::store`] for the weak ivar at `offset`.
    ///
    /// # Errors
    /// As for that, and if there is no such ivar.
    pub fn store_weak(&self, offset: usize, value: Option<&Self>) -> Result<(), Exception> {
        self.heap().store_weak(self.slot(offset, Storage::Weak)?, value)
    }
}

impl<P: Primitives> Heap<P> {
    fn load_weak(&self, slot: &P::Word) -> Option<Strong<P>> {
        let value = self.0.weak.load_retained(&Context::new(self, &Pool::new()), slot);
        // SAFETY: the table retained it for the caller.
        unsafe { Strong::adopt(value) }
    }

    fn store_weak(&self, slot: &P::Word, value: Option<&Object<P>>) -> Result<(), Exception> {
        // The object's own heap will clear the slot, so both must use the same stripes.
        value.map_or(Ok(()), |value| self.require_same(value.heap()))?;
        let value = value.map_or(Id::NIL, Object::id);
        let stored = self.0.weak.store(&Context::new(self, &Pool::new()), slot, value);
        stored.map_err(|_| Exception::Deallocating)
    }

    /// `objc_destroyWeak`: after this no object knows of `slot`, and it may be freed.
    pub(super) fn destroy_weak(&self, slot: &P::Word) {
        self.store_weak(slot, None).expect("nil can always be stored");
    }
}
