//! Swift's stored, computed, observed and lazy properties.
//!
//! None takes a lock. [`Stored`] is therefore not `Sync`, and the race that Swift allows does not
//! compile. [`Observed`] and [`Lazy`] wrap any [`Property`], so they can be put over storage that
//! threads share, and then race exactly as they do in Swift.
//!
//! ```
//! use locktwo_runtime::swift::{Observed, Property, Stored};
//!
//! // var volume = 3 { didSet { if volume > 10 { volume = oldValue } } }
//! let volume = Observed::new(
//!     Stored::new(3),
//!     |_, _| {},
//!     |volume, old| if volume.get() > 10 { volume.set(old) },
//! );
//! volume.set(7);
//! volume.set(11);
//! assert_eq!(volume.get(), 7);
//! ```

mod layout;

use std::cell::RefCell;

pub use layout::Layout;

/// Something with a getter and a setter.
pub trait Property {
    /// Its type.
    type Value;

    /// Reads it.
    fn get(&self) -> Self::Value;

    /// Assigns it.
    fn set(&self, value: Self::Value);
}

/// A property that takes space, and is never atomic.
#[derive(Debug, Default)]
pub struct Stored<T>(RefCell<T>);

impl<T> Stored<T> {
    /// A property that starts out holding `value`.
    pub fn new(value: T) -> Self {
        Self(RefCell::new(value))
    }
}

impl<T: Clone> Property for Stored<T> {
    type Value = T;

    fn get(&self) -> T {
        self.0.borrow().clone()
    }

    fn set(&self, value: T) {
        // The old value goes after the store, so its `deinit` may read the property.
        drop(self.0.replace(value));
    }
}

/// A property that is only its methods.
#[derive(Debug)]
pub struct Computed<Get, Set> {
    get: Get,
    set: Set,
}

impl<T, Get: Fn() -> T, Set: Fn(T)> Computed<Get, Set> {
    /// A property with these accessors.
    pub fn new(get: Get, set: Set) -> Self {
        Self { get, set }
    }
}

impl<T, Get: Fn() -> T, Set: Fn(T)> Property for Computed<Get, Set> {
    type Value = T;

    fn get(&self) -> T {
        (self.get)()
    }

    fn set(&self, value: T) {
        (self.set)(value);
    }
}

/// A property whose setter runs `willSet`, stores, and runs `didSet`.
///
/// Each observer is given the bare storage, so assigning there runs no observer again.
#[derive(Debug)]
pub struct Observed<S, WillSet, DidSet> {
    storage: S,
    will_set: WillSet,
    did_set: DidSet,
}

impl<S: Property, WillSet: Fn(&S, &S::Value), DidSet: Fn(&S, S::Value)>
    Observed<S, WillSet, DidSet>
{
    /// Observes `storage`. `will_set` is told the new value, and `did_set` the old one.
    pub fn new(storage: S, will_set: WillSet, did_set: DidSet) -> Self {
        Self { storage, will_set, did_set }
    }

    /// The property as the declaring type's initialiser sees it: without observers.
    pub fn storage(&self) -> &S {
        &self.storage
    }
}

impl<S: Property, WillSet: Fn(&S, &S::Value), DidSet: Fn(&S, S::Value)> Property
    for Observed<S, WillSet, DidSet>
{
    type Value = S::Value;

    fn get(&self) -> S::Value {
        self.storage.get()
    }

    fn set(&self, value: S::Value) {
        let old = self.storage.get();
        (self.will_set)(&self.storage, &value);
        self.storage.set(value);
        (self.did_set)(&self.storage, old);
    }
}

/// A `lazy var`: test, initialise, store, with no lock.
///
/// ```
/// use locktwo_runtime::swift::{Lazy, Property, Stored};
///
/// let name = Lazy::new(Stored::new(None), || Some("computed"));
/// assert_eq!(name.get(), Some("computed"));
/// name.set(None);
/// assert_eq!(name.get(), None, "nil is a value, and nothing runs the initialiser again");
/// ```
#[derive(Debug)]
pub struct Lazy<S, Init> {
    storage: S,
    init: Init,
}

impl<T, S: Property<Value = Option<T>>, Init: Fn() -> T> Lazy<S, Init> {
    /// A property kept in `storage`. If that holds a value already, as it does when one is passed
    /// to the memberwise initialiser, `init` never runs.
    pub fn new(storage: S, init: Init) -> Self {
        Self { storage, init }
    }
}

impl<T: Clone, S: Property<Value = Option<T>>, Init: Fn() -> T> Property for Lazy<S, Init> {
    type Value = T;

    fn get(&self) -> T {
        self.storage.get().unwrap_or_else(|| {
            let value = (self.init)();
            self.set(value.clone());
            value
        })
    }

    fn set(&self, value: T) {
        self.storage.set(Some(value));
    }
}
