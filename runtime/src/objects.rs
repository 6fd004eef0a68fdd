//! What the accessors ask of an object system.

use std::borrow::Borrow;

use crate::Platform;

/// An object reference as a slot stores it. Only an [`Objects`] gives it meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Id(pub usize);

impl Id {
    /// No object.
    pub const NIL: Self = Self(0);

    /// Whether this is [`Id::NIL`].
    #[inline]
    pub fn is_nil(self) -> bool {
        self == Self::NIL
    }
}

/// The word type of an object system's platform.
pub type Word<O> = <<O as Objects>::Platform as Platform>::Word;

/// One thread's view of an object system, its autorelease pool included.
///
/// The same accessors run over objects that are really freed, over zombies, and over another
/// runtime's objects. Every message to nil does nothing and returns nil.
pub trait Objects {
    /// The platform that holds these objects' slots.
    type Platform: Platform;

    /// The calling thread's platform.
    fn platform(&self) -> &Self::Platform;

    /// The slot `offset` bytes into `object`.
    fn slot(&self, object: Id, offset: usize) -> impl Borrow<Word<Self>>;

    /// The class of `object`.
    fn class(&self, object: Id) -> Id;

    /// Makes `object` an instance of `class`.
    fn set_class(&self, object: Id, class: Id);

    /// Takes a reference and returns it. May run under a stripe lock.
    fn retain(&self, object: Id) -> Id;

    /// Gives up a reference. The last one runs `dealloc`, which may use any property.
    fn release(&self, object: Id);

    /// Hands a reference to the calling thread's pool.
    fn autorelease(&self, object: Id);

    /// Sends `copyWithZone:`. The caller owns the result.
    fn copy(&self, object: Id) -> Id;

    /// Sends `mutableCopyWithZone:`. The caller owns the result.
    fn mutable_copy(&self, object: Id) -> Id;
}

/// Objects that know which weak slots point at them.
///
/// [`WeakTable`](crate::WeakTable) calls each method but `address` with the object's stripe held,
/// and never for nil.
pub trait WeakObjects: Objects {
    /// Where `object` lives, which decides its stripe. It may already have been freed.
    #[inline]
    fn address(&self, object: Id) -> usize {
        object.0
    }

    /// Takes a reference, unless the last one has gone.
    fn try_retain(&self, object: Id) -> bool;

    /// Records that `slot` points at `object`, unless its last reference has gone.
    fn add_referrer(&self, object: Id, slot: &Word<Self>) -> bool;

    /// Forgets that `slot` points at `object`.
    fn remove_referrer(&self, object: Id, slot: &Word<Self>);

    /// Forgets every slot that points at `object`, passing each to `visit`.
    fn drain_referrers(&self, object: Id, visit: impl FnMut(&Word<Self>));
}
