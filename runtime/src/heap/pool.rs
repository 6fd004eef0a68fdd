//! Autorelease pools.
#![allow(unsafe_code)]

use std::cell::RefCell;

use super::{Object, Strong};
use crate::{Primitives, Std};

/// References that one thread will release later. To nest pools, make another.
///
/// What it hands out is borrowed from it, so a use after the drain does not compile:
///
/// ```compile_fail,E0502
/// use locktwo_runtime::heap::{Heap, Pool};
///
/// let mut pool = Pool::new();
/// let object = pool.autorelease(Heap::default().root_class().instantiate().unwrap());
/// pool.drain();
/// object.retain();
/// ```
pub struct Pool<P: Primitives = Std> {
    objects: RefCell<Vec<Strong<P>>>,
}

impl<P: Primitives> Pool<P> {
    /// An empty pool.
    pub fn new() -> Self {
        Self { objects: RefCell::default() }
    }

    /// Keeps `object` until the pool drains.
    pub fn autorelease(&self, object: Strong<P>) -> &Object<P> {
        let id = object.id();
        self.objects.borrow_mut().push(object);
        // SAFETY: the pool holds a reference until `drain`, which ends every borrow of it.
        unsafe { Object::from_id(id) }
    }

    /// Releases everything, newest first. Dropping the pool does the same.
    pub fn drain(&mut self) {
        while let Some(object) = self.objects.get_mut().pop() {
            drop(object);
        }
    }
}

impl<P: Primitives> Default for Pool<P> {
    fn default() -> Self {
        Self::new()
    }
}

impl<P: Primitives> Drop for Pool<P> {
    fn drop(&mut self) {
        self.drain();
    }
}
