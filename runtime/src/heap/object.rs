//! Reference counts, and an object's life from allocation to being freed.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, iter, ptr};

use super::class::WORD;
use super::collections::Collection;
use super::context::Context;
use super::{Class, Heap, Ivar, Pool, Storage};
use crate::{Id, POISON, Primitives, Std};

/// A bit of the count word: the last reference has gone once, and the hooks have been started.
const DEALLOCATING: usize = 1;
/// A bit of the count word: a weak slot has pointed here, so freeing must take the weak stripe.
const WEAKLY_REFERENCED: usize = 2;
/// One reference, in the count word.
const ONE: usize = 4;

/// An object, borrowed from a [`Strong`], a [`Pool`] or the caller of a method.
///
/// Objects are equal when they are the same object.
pub struct Object<P: Primitives = Std> {
    heap: Heap<P>,
    count: P::Word,
    /// The class, and then the ivars.
    words: Box<[P::Word]>,
    /// The same for every class that the object ever has.
    layout: Arc<[Ivar]>,
    /// The exposed addresses of the weak slots that point here. The weak stripe keeps it in step
    /// with them, so nobody ever waits for this mutex.
    referrers: Mutex<Vec<usize>>,
    pub(super) collection: Option<Collection<P>>,
}

impl<P: Primitives> Object<P> {
    /// Takes another reference.
    pub fn retain(&self) -> Strong<P> {
        // Relaxed: the reference that is borrowed keeps the object alive.
        self.heap.platform().fetch_add(&self.count, ONE, Relaxed);
        Strong { id: self.id(), object: PhantomData }
    }

    /// How many references it has. Another thread may change that at any time.
    pub fn retain_count(&self) -> usize {
        self.heap.platform().load(&self.count, Relaxed) / ONE
    }

    /// The heap that it belongs to.
    pub fn heap(&self) -> &Heap<P> {
        &self.heap
    }

    pub(super) fn id(&self) -> Id {
        Id(ptr::from_ref(self).addr())
    }

    /// # Safety
    /// `id` is an object of this platform, and is not freed during `'a`.
    pub(super) unsafe fn from_id<'a>(id: Id) -> &'a Self {
        // SAFETY: `allocate` exposed the address, and the caller vouches that it is still there.
        unsafe { &*ptr::with_exposed_provenance(id.0) }
    }

    pub(super) fn layout(&self) -> &[Ivar] {
        &self.layout
    }

    /// The words from `offset` to the end of the object.
    pub(super) fn words_from(&self, offset: usize) -> &[P::Word] {
        &self.words[offset / WORD..]
    }

    pub(super) fn referrers(&self) -> MutexGuard<'_, Vec<usize>> {
        self.referrers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds a reference, unless the last one has gone.
    pub(super) fn try_retain(&self) -> bool {
        let platform = self.heap.platform();
        // Relaxed: the weak stripe, which the caller holds, published the object.
        let mut count = platform.load(&self.count, Relaxed);
        while is_alive(count) {
            match platform.compare_exchange(&self.count, count, count + ONE, Relaxed) {
                Ok(_) => return true,
                Err(newer) => count = newer,
            }
        }
        false
    }

    /// Notes that a weak slot is about to point here, and says whether one may.
    pub(super) fn mark_weakly_referenced(&self) -> bool {
        is_alive(self.heap.platform().fetch_or(&self.count, WEAKLY_REFERENCED, Relaxed))
    }

    /// Cuts every tie to other objects, and moves the references that it owns to `orphans`.
    fn dismantle(&self, weakly_referenced: bool, orphans: &mut Vec<Strong<P>>) {
        let (platform, pool) = (self.heap.platform(), Pool::new());
        let context = Context::new(&self.heap, &pool);
        if weakly_referenced {
            self.heap.0.weak.clear(&context, self.id());
        }
        for ivar in self.layout() {
            let slot = &self.words[ivar.offset() / WORD];
            match ivar.storage() {
                Storage::Strong => {
                    // SAFETY: a strong slot owns its value, and nobody reads this one again.
                    orphans.extend(unsafe { Strong::adopt(Id(platform.read(slot))) });
                }
                Storage::Weak => self.heap.destroy_weak(slot),
                Storage::Words(_) => {}
            }
        }
        orphans.extend(self.collection.iter().flat_map(|it| it.take_elements(platform)).rev());
        // Plain stores, so that a checker reports any access that is not ordered before the free.
        iter::once(&self.count).chain(&self.words).for_each(|word| platform.write(word, POISON.0));
    }
}

fn is_alive(count: usize) -> bool {
    count >= ONE && count & DEALLOCATING == 0
}

impl<P: Primitives> PartialEq for Object<P> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl<P: Primitives> Eq for Object<P> {}

impl<P: Primitives> fmt::Debug for Object<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}: {:#x}>", self.class().name(), self.id().0)
    }
}

/// One reference to an [`Object`]. Cloning retains and dropping releases.
///
/// The last release runs the class's dealloc hooks, frees the object and then releases its ivars,
/// last first, or its elements, first first.
pub struct Strong<P: Primitives = Std> {
    id: Id,
    object: PhantomData<Arc<Object<P>>>,
}

impl<P: Primitives> Strong<P> {
    pub(super) fn allocate(class: &Class<P>, collection: Option<Collection<P>>) -> Self {
        let platform = class.heap().platform();
        let values = iter::once(class.id().0).chain(iter::repeat(0));
        let words = values.take(class.instance_size() / WORD).map(|value| platform.new_word(value));
        let object = Box::new(Object {
            heap: class.heap().clone(),
            count: platform.new_word(ONE),
            words: words.collect(),
            layout: Arc::clone(class.layout()),
            referrers: Mutex::default(),
            collection,
        });
        class.heap().0.live.fetch_add(1, Relaxed);
        Self { id: Id(Box::into_raw(object).expose_provenance()), object: PhantomData }
    }

    /// # Safety
    /// `id` is nil or an object of this platform, and the caller gives up one reference to it.
    pub(super) unsafe fn adopt(id: Id) -> Option<Self> {
        (!id.is_nil()).then(|| Self { id, object: PhantomData })
    }

    /// Hands the reference to whoever keeps the result.
    pub(super) fn into_id(self) -> Id {
        ManuallyDrop::new(self).id
    }

    /// Gives up one reference. Whatever must then be released is left in `orphans`.
    ///
    /// # Safety
    /// The caller owns a reference to `id`.
    unsafe fn release(id: Id, orphans: &mut Vec<Self>) {
        // SAFETY: the caller's reference lasts until the subtraction. After that `object` is used
        // only if that was the last one.
        let object = unsafe { Object::<P>::from_id(id) };
        // Another thread may free the object, and with it the heap, before `fetch_sub` returns.
        let heap = object.heap.clone();
        let platform = heap.platform();
        // Release: pairs with the load below, so that every use comes before the teardown.
        let count = platform.fetch_sub(&object.count, ONE, Release);
        if count / ONE > 1 {
            return;
        }
        // Acquire: a load and not a fence, which ThreadSanitizer would not understand.
        platform.load(&object.count, Acquire);

        if count & DEALLOCATING == 0 {
            // The hooks get a reference of their own. Releasing it comes back here to free the
            // object, even if a hook panics, but not before any reference that they let escape.
            platform.store(&object.count, count | DEALLOCATING, Relaxed);
            orphans.push(Self { id, object: PhantomData });
            object.class().run_dealloc_hooks(object);
        } else {
            object.dismantle(count & WEAKLY_REFERENCED != 0, orphans);
            heap.0.live.fetch_sub(1, Relaxed);
            // SAFETY: `allocate` made the box, and no reference or weak slot leads to it any more.
            drop(unsafe { Box::<Object<P>>::from_raw(ptr::with_exposed_provenance_mut(id.0)) });
        }
    }
}

impl<P: Primitives> Drop for Strong<P> {
    fn drop(&mut self) {
        // A list and not recursion, so that a long chain of objects cannot overflow the stack.
        let mut orphans = Vec::new();
        let mut next = Some(self.id);
        while let Some(id) = next {
            // SAFETY: this is the reference of `self` or of an orphan, neither of which is used again.
            unsafe { Self::release(id, &mut orphans) };
            next = orphans.pop().map(Self::into_id);
        }
    }
}

impl<P: Primitives> Deref for Strong<P> {
    type Target = Object<P>;

    fn deref(&self) -> &Object<P> {
        // SAFETY: this reference keeps the object alive while it is borrowed.
        unsafe { Object::from_id(self.id) }
    }
}

impl<P: Primitives> Clone for Strong<P> {
    fn clone(&self) -> Self {
        self.retain()
    }
}

impl<P: Primitives> PartialEq for Strong<P> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<P: Primitives> Eq for Strong<P> {}

impl<P: Primitives> fmt::Debug for Strong<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Object::fmt(self, f)
    }
}
