//! The accessors, for ivars whose offset and kind are checked first.
#![allow(unsafe_code)]

use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use super::collections::{COPY, MUTABLE_COPY};
use super::context::Context;
use super::{Class, Exception, Object, Pool, Storage, Strong};
use crate::Atomicity::{self, Atomic, Nonatomic};
use crate::{Id, Objects, Primitives, Transfer};

/// Every method that takes an offset fails with [`Exception::NoSuchIvar`] unless an ivar of the
/// right kind starts there. A copying setter also fails if the value has no such copy method.
impl<P: Primitives> Object<P> {
    /// Its class: the property at offset 0.
    pub fn class(&self) -> Class<P> {
        let (heap, pool) = (self.heap(), Pool::new());
        heap.class_at(heap.runtime().get_property(&Context::new(heap, &pool), self.id(), 0, Atomic))
    }

    /// Changes its class, as key-value observing does.
    ///
    /// # Errors
    /// Unless `class` is a class of the same heap with the same ivars, and this is no collection.
    pub fn set_class(&self, class: &Class<P>) -> Result<(), Exception> {
        self.heap().require_same(class.heap())?;
        class.require_class()?;
        if class.ivars() != self.layout() || self.collection.is_some() {
            return Err(class.incompatible());
        }
        self.send_setter(0, class.id(), Atomic, Transfer::Retain);
        Ok(())
    }

    /// The atomic getter as ARC calls it: the result is retained at once.
    pub fn get(&self, offset: usize) -> Result<Option<Strong<P>>, Exception> {
        let (slot, pool) = (self.slot(offset, Storage::Strong)?, Pool::new());
        let value = self.heap().runtime().get_retained(&Context::new(self.heap(), &pool), slot);
        // SAFETY: the getter retained it for the caller.
        Ok(unsafe { Strong::adopt(value) })
    }

    /// The atomic getter. The result lives until `pool` drains, whatever is set meanwhile.
    pub fn get_autoreleased<'p>(
        &self,
        offset: usize,
        pool: &'p Pool<P>,
    ) -> Result<Option<&'p Self>, Exception> {
        self.slot(offset, Storage::Strong)?;
        let context = Context::new(self.heap(), pool);
        let value = self.heap().runtime().get_property(&context, self.id(), offset, Atomic);
        // SAFETY: the getter left a reference in the pool.
        Ok((!value.is_nil()).then(|| unsafe { Self::from_id(value) }))
    }

    /// The atomic setter.
    pub fn set(
        &self,
        offset: usize,
        value: Option<&Self>,
        transfer: Transfer,
    ) -> Result<(), Exception> {
        self.checked_set(offset, value, Atomic, transfer)
    }

    /// The nonatomic getter, and the retain with which ARC follows it.
    ///
    /// # Safety
    /// No other thread may write this ivar meanwhile.
    pub unsafe fn get_nonatomic(&self, offset: usize) -> Result<Option<Strong<P>>, Exception> {
        self.slot(offset, Storage::Strong)?;
        let pool = Pool::new();
        let context = Context::new(self.heap(), &pool);
        let value = self.heap().runtime().get_property(&context, self.id(), offset, Nonatomic);
        // SAFETY: nobody has replaced the value, so it could be retained.
        Ok(unsafe { Strong::adopt(context.retain(value)) })
    }

    /// The nonatomic setter.
    ///
    /// # Safety
    /// No other thread may use this ivar meanwhile.
    pub unsafe fn set_nonatomic(
        &self,
        offset: usize,
        value: Option<&Self>,
        transfer: Transfer,
    ) -> Result<(), Exception> {
        self.checked_set(offset, value, Nonatomic, transfer)
    }

    /// `objc_storeStrong`: what ARC emits for an assignment to the ivar itself.
    ///
    /// # Safety
    /// No other thread may use this ivar meanwhile.
    pub unsafe fn store_strong(
        &self,
        offset: usize,
        value: Option<&Self>,
    ) -> Result<(), Exception> {
        let (slot, pool) = (self.slot(offset, Storage::Strong)?, Pool::new());
        let value = value.map_or(Id::NIL, Self::id);
        crate::store_strong(&Context::new(self.heap(), &pool), slot, value);
        Ok(())
    }

    /// Copies a [`Storage::Words`] ivar to `out`, which must be as long. Nonatomic, it may tear.
    pub fn get_words(
        &self,
        offset: usize,
        out: &mut [usize],
        atomicity: Atomicity,
    ) -> Result<(), Exception> {
        let (platform, words) = (self.heap().platform(), self.words(offset, out.len())?);
        let (to, from) = (self.locate(out), platform.address(self.first_word(offset)));
        self.heap().runtime().copy_struct(platform, to, from, atomicity, || {
            out.iter_mut().zip(words).for_each(|(out, word)| *out = platform.load(word, Relaxed));
        });
        Ok(())
    }

    /// Copies `value` to a [`Storage::Words`] ivar of the same length. Nonatomic, it may tear.
    pub fn set_words(
        &self,
        offset: usize,
        value: &[usize],
        atomicity: Atomicity,
    ) -> Result<(), Exception> {
        let (platform, words) = (self.heap().platform(), self.words(offset, value.len())?);
        let (to, from) = (platform.address(self.first_word(offset)), self.locate(value));
        self.heap().runtime().copy_struct(platform, to, from, atomicity, || {
            words.iter().zip(value).for_each(|(word, &value)| platform.store(word, value, Relaxed));
        });
        Ok(())
    }

    /// The first word of the ivar at `offset`, if it holds `storage`.
    pub(super) fn slot(&self, offset: usize, storage: Storage) -> Result<&P::Word, Exception> {
        let exists =
            self.layout().iter().any(|ivar| (ivar.offset(), ivar.storage()) == (offset, storage));
        if exists { Ok(self.first_word(offset)) } else { Err(Exception::NoSuchIvar(offset)) }
    }

    fn words(&self, offset: usize, count: usize) -> Result<&[P::Word], Exception> {
        self.slot(offset, Storage::Words(count))?;
        Ok(&self.words_from(offset)[..count])
    }

    fn first_word(&self, offset: usize) -> &P::Word {
        &self.words_from(offset)[0]
    }

    fn locate(&self, buffer: &[usize]) -> usize {
        self.heap().platform().locate(ptr::from_ref(buffer).addr())
    }

    fn checked_set(
        &self,
        offset: usize,
        value: Option<&Self>,
        atomicity: Atomicity,
        transfer: Transfer,
    ) -> Result<(), Exception> {
        self.slot(offset, Storage::Strong)?;
        let selector = match transfer {
            Transfer::Retain => None,
            Transfer::Copy => Some(COPY),
            Transfer::MutableCopy => Some(MUTABLE_COPY),
        };
        if let Some((value, selector)) = value.zip(selector)
            && !value.class().instances_respond_to(selector)
        {
            return Err(Exception::UnrecognizedSelector(selector.to_owned()));
        }
        self.send_setter(offset, value.map_or(Id::NIL, Self::id), atomicity, transfer);
        Ok(())
    }

    /// Calls the entry point that a compiler would.
    fn send_setter(&self, offset: usize, value: Id, atomicity: Atomicity, transfer: Transfer) {
        let (runtime, pool, this) = (self.heap().runtime(), Pool::new(), self.id());
        let objects = &Context::new(self.heap(), &pool);
        match (atomicity, transfer) {
            (Atomic, Transfer::Retain) => runtime.set_property_atomic(objects, this, value, offset),
            (Atomic, Transfer::Copy) => {
                runtime.set_property_atomic_copy(objects, this, value, offset);
            }
            (Nonatomic, Transfer::Retain) => {
                runtime.set_property_nonatomic(objects, this, value, offset);
            }
            (Nonatomic, Transfer::Copy) => {
                runtime.set_property_nonatomic_copy(objects, this, value, offset);
            }
            (_, Transfer::MutableCopy) => {
                runtime.set_property(objects, this, offset, value, atomicity, transfer);
            }
        }
    }
}
