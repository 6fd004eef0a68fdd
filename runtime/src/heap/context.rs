//! The heap as the accessors see it.
//!
//! [`Objects`] takes bare ids, so this type must never leave the heap module. Each caller here
//! passes only objects that it has borrowed, and the accessors add only those that a slot keeps
//! alive under its stripe.
#![allow(unsafe_code)]

use std::borrow::Borrow;
use std::sync::atomic::Ordering::Relaxed;
use std::{mem, ptr};

use super::{Exception, Heap, Object, Pool, Strong};
use crate::{Id, Objects, Primitives, WeakObjects};

type Message<P> = fn(&Object<P>) -> Result<Option<Strong<P>>, Exception>;

pub(super) struct Context<'a, P: Primitives> {
    heap: &'a Heap<P>,
    pool: &'a Pool<P>,
}

impl<'a, P: Primitives> Context<'a, P> {
    pub(super) fn new(heap: &'a Heap<P>, pool: &'a Pool<P>) -> Self {
        Self { heap, pool }
    }

    fn object(&self, id: Id) -> &Object<P> {
        // SAFETY: see the module's comment. No caller passes nil.
        unsafe { Object::from_id(id) }
    }

    fn owned(&self, id: Id) -> Option<Strong<P>> {
        // SAFETY: the accessors release or autorelease only a reference that they own.
        unsafe { Strong::adopt(id) }
    }

    fn send(&self, id: Id, message: Message<P>) -> Id {
        if id.is_nil() {
            return Id::NIL;
        }
        // The setter has checked the selector, so only a racing change of class makes this fail.
        message(self.object(id)).ok().flatten().map_or(Id::NIL, Strong::into_id)
    }
}

impl<P: Primitives> Objects for Context<'_, P> {
    type Platform = P;

    fn platform(&self) -> &P {
        self.heap.platform()
    }

    fn slot(&self, object: Id, offset: usize) -> impl Borrow<P::Word> {
        &self.object(object).words_from(offset)[0]
    }

    // Relaxed: the word is an index, and the registry's own lock publishes the class.
    fn class(&self, object: Id) -> Id {
        Id(self.platform().load(self.slot(object, 0).borrow(), Relaxed))
    }

    fn set_class(&self, object: Id, class: Id) {
        self.platform().store(self.slot(object, 0).borrow(), class.0, Relaxed);
    }

    fn retain(&self, object: Id) -> Id {
        self.send(object, |object| Ok(Some(object.retain())))
    }

    fn release(&self, object: Id) {
        drop(self.owned(object));
    }

    fn autorelease(&self, object: Id) {
        if let Some(object) = self.owned(object) {
            self.pool.autorelease(object);
        }
    }

    fn copy(&self, object: Id) -> Id {
        self.send(object, Object::copy)
    }

    fn mutable_copy(&self, object: Id) -> Id {
        self.send(object, Object::mutable_copy)
    }
}

impl<P: Primitives> WeakObjects for Context<'_, P> {
    fn address(&self, object: Id) -> usize {
        self.platform().locate(object.0)
    }

    fn try_retain(&self, object: Id) -> bool {
        self.object(object).try_retain()
    }

    fn add_referrer(&self, object: Id, slot: &P::Word) -> bool {
        let object = self.object(object);
        let alive = object.mark_weakly_referenced();
        object.referrers().extend(alive.then(|| ptr::from_ref(slot).expose_provenance()));
        alive
    }

    fn remove_referrer(&self, object: Id, slot: &P::Word) {
        self.object(object).referrers().retain(|&other| other != ptr::from_ref(slot).addr());
    }

    fn drain_referrers(&self, object: Id, mut visit: impl FnMut(&P::Word)) {
        let referrers = mem::take(&mut *self.object(object).referrers());
        for address in referrers {
            // SAFETY: before a slot is freed it is taken off this list, under the stripe that the
            // caller holds, or else it is seen to have been cleared by this visit.
            visit(unsafe { &*ptr::with_exposed_provenance(address) });
        }
    }
}
