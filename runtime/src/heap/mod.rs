//! An object system that really frees memory, behind an API that is safe however it races.

mod class;
mod collections;
mod context;
mod guarded;
mod object;
mod pool;
mod properties;
mod weak;

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

pub use class::{Class, ClassBuilder, Ivar, Storage};
pub use collections::{Contents, Mutability, Text};
pub use object::{Object, Strong};
pub use pool::Pool;
pub use weak::Weak;

use crate::{DEFAULT_STRIPES, Primitives, Runtime, Std, WeakTable};

/// A misuse for which Apple's runtime would raise an exception, trap or corrupt memory.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Exception {
    /// The receiver has no such method.
    #[error("unrecognized selector {0}")]
    UnrecognizedSelector(String),
    /// An immutable object was mutated.
    #[error("the object is immutable")]
    Immutable,
    /// An index is past the end of an array.
    #[error("index {0} is out of range")]
    OutOfRange(usize),
    /// No ivar of the needed kind and size starts at this offset.
    #[error("no such ivar at offset {0}")]
    NoSuchIvar(usize),
    /// A class or an ivar was given a name that is taken.
    #[error("{0} is already defined")]
    Redefined(String),
    /// A class's instances would be larger than [`Class::MAX_INSTANCE_SIZE`].
    #[error("instances of {0} would be too large")]
    TooLarge(String),
    /// A metaclass was used as a class, or an object's new class has other ivars than its old one.
    #[error("the class {0} cannot be used here")]
    IncompatibleClass(String),
    /// Two heaps were mixed in an operation that needs the locks or the classes of one.
    #[error("the operands belong to different heaps")]
    ForeignHeap,
    /// A weak reference was pointed at an object that is being deallocated.
    #[error("cannot form a weak reference to an object that is being deallocated")]
    Deallocating,
}

/// A set of classes, and the stripes that their instances share. A clone is the same heap.
///
/// ```
/// use locktwo_runtime::Transfer;
/// use locktwo_runtime::heap::{Heap, Pool, Storage};
///
/// let heap = Heap::default();
/// let class = heap.root_class().subclass("Session").ivar("token", Storage::Strong).register()?;
/// let token = class.ivar("token").unwrap().offset();
/// let session = class.instantiate()?;
/// let first = heap.root_class().instantiate()?;
/// session.set(token, Some(&first), Transfer::Retain)?;
/// drop(first);
///
/// let mut pool = Pool::new();
/// let got = session.get_autoreleased(token, &pool)?.unwrap();
/// session.set(token, None, Transfer::Retain)?;
/// assert_eq!(got.retain_count(), 1, "the pool keeps it alive");
/// pool.drain();
/// assert_eq!(heap.live_objects(), 1);
/// # Ok::<(), locktwo_runtime::heap::Exception>(())
/// ```
pub struct Heap<P: Primitives = Std>(Arc<Shared<P>>);

struct Shared<P: Primitives> {
    platform: P,
    runtime: Runtime<P::Lock>,
    weak: WeakTable<P::Lock>,
    classes: class::Registry<P>,
    /// A statistic, which orders nothing.
    live: AtomicUsize,
}

impl<P: Primitives + 'static> Heap<P> {
    /// A heap with `stripes` locks a table. It knows `NSObject` and the collection classes.
    pub fn new(platform: P, stripes: NonZeroUsize) -> Self {
        let heap = Self(Arc::new(Shared {
            runtime: Runtime::new(stripes, || platform.new_lock()),
            weak: WeakTable::new(stripes, || platform.new_lock()),
            classes: class::Registry::with_root(),
            live: AtomicUsize::new(0),
            platform,
        }));
        collections::register_classes(&heap);
        heap
    }
}

impl<P: Primitives> Heap<P> {
    /// How many objects have been allocated and not yet freed.
    pub fn live_objects(&self) -> usize {
        self.0.live.load(Relaxed)
    }

    fn platform(&self) -> &P {
        &self.0.platform
    }

    fn runtime(&self) -> &Runtime<P::Lock> {
        &self.0.runtime
    }

    fn require_same(&self, other: &Self) -> Result<(), Exception> {
        if Arc::ptr_eq(&self.0, &other.0) { Ok(()) } else { Err(Exception::ForeignHeap) }
    }
}

impl Default for Heap {
    fn default() -> Self {
        Self::new(Std, DEFAULT_STRIPES)
    }
}

impl<P: Primitives> Clone for Heap<P> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<P: Primitives> fmt::Debug for Heap<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Heap").field("live_objects", &self.live_objects()).finish()
    }
}
