//! The host runtime's objects, reached through its exported functions.
#![allow(unsafe_code)]

use std::borrow::Borrow;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::{error, fmt, process};

use locktwo_runtime::{Id, Objects, Std};

/// C's `SEL`.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Selector(usize);

/// A method that takes a zone or nothing. The C ABI lets a callee ignore the extra argument.
type Method = unsafe extern "C-unwind" fn(Id, Selector, *mut c_void) -> Id;

/// How a host delivers a message.
#[derive(Clone, Copy)]
enum Dispatch {
    /// `objc_msgSend`, which jumps to the method.
    Send(Method),
    /// `objc_msg_lookup`, which returns it.
    Lookup(unsafe extern "C-unwind" fn(Id, Selector) -> Method),
}

/// A reference-counting message, and the function that stands for it in runtimes that have ARC.
/// That function also knows about blocks, tagged pointers and the runtime's own pools.
struct Counting {
    selector: Selector,
    function: Option<unsafe extern "C-unwind" fn(Id) -> Id>,
}

/// How to reach a host's objects. Whoever hands it an [`Id`] vouches for that object.
struct Functions {
    dispatch: Dispatch,
    retain: Counting,
    release: Counting,
    autorelease: Counting,
    copy: Selector,
    mutable_copy: Selector,
    /// GCC's runtime has this only as an inline function.
    get_class: Option<unsafe extern "C" fn(Id) -> Id>,
    set_class: unsafe extern "C" fn(Id, Id) -> Id,
}

/// Null until there is a host, and then never freed.
static HOST: AtomicPtr<Functions> = AtomicPtr::new(ptr::null_mut());

/// A function that a runtime must export to be the host, and does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MissingSymbol(pub &'static CStr);

impl fmt::Display for MissingSymbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "no runtime exports {}", self.0.to_string_lossy())
    }
}

impl error::Error for MissingSymbol {}

/// An Objective-C runtime whose objects the accessors can serve.
#[derive(Clone, Copy)]
pub struct Host(&'static Functions);

impl Host {
    /// The runtime whose symbols `lookup` finds.
    ///
    /// # Errors
    /// If `lookup` finds no Objective-C runtime.
    ///
    /// # Safety
    /// `lookup` returns the functions of one Objective-C runtime, which stays loaded.
    pub unsafe fn find(
        lookup: impl Fn(&CStr) -> Option<NonNull<c_void>>,
    ) -> Result<Self, MissingSymbol> {
        // SAFETY: the caller's promise is the same.
        Ok(Self(Box::leak(Box::new(unsafe { Functions::find(lookup) }?))))
    }

    /// Makes this the runtime whose objects all accessors in the process are given from now on.
    ///
    /// Without this call, the first accessor to touch an object looks in the global scope.
    pub fn bind(self) {
        // Release: pairs with `objects`.
        HOST.store(ptr::from_ref(self.0).cast_mut(), Release);
    }
}

/// The objects of the host that is bound.
#[inline]
pub(crate) fn objects() -> &'static impl Objects<Platform = Std> {
    // SAFETY: only `bind` stores here, and what it stores is never freed or changed.
    // Acquire: pairs with `bind`.
    unsafe { HOST.load(Acquire).as_ref() }.unwrap_or_else(bind_global)
}

// Threads may race here, and find the same runtime. None waits for another: registering a selector
// takes the host's lock, which the waiter could be holding in `+initialize`.
#[cold]
fn bind_global() -> &'static Functions {
    // SAFETY: the names are the runtime ABI's, and a runtime with live objects stays loaded.
    let found = unsafe {
        Host::find(|symbol| NonNull::new(libc::dlsym(libc::RTLD_DEFAULT, symbol.as_ptr())))
    };
    let host = found.unwrap_or_else(|error| {
        // An accessor has no way to fail.
        eprintln!("liblocktwo_abi: {error}");
        process::abort()
    });
    host.bind();
    host.0
}

impl Functions {
    /// # Safety
    /// As for [`Host::find`].
    unsafe fn find(
        lookup: impl Fn(&CStr) -> Option<NonNull<c_void>>,
    ) -> Result<Self, MissingSymbol> {
        let require = |symbol| lookup(symbol).ok_or(MissingSymbol(symbol));
        let register = require(c"sel_registerName")?;
        // SAFETY: each function gets the signature that every runtime's headers give it. The
        // result of `objc_release`, which has none, is never used.
        unsafe {
            let register_name: unsafe extern "C" fn(*const c_char) -> Selector = function(register);
            let selector = |name: &CStr| register_name(name.as_ptr());
            let counting = |name, symbol| Counting {
                selector: selector(name),
                function: lookup(symbol).map(|address| function(address)),
            };
            Ok(Self {
                dispatch: match lookup(c"objc_msgSend") {
                    Some(address) => Dispatch::Send(function(address)),
                    None => Dispatch::Lookup(function(require(c"objc_msg_lookup")?)),
                },
                retain: counting(c"retain", c"objc_retain"),
                release: counting(c"release", c"objc_release"),
                autorelease: counting(c"autorelease", c"objc_autorelease"),
                copy: selector(c"copyWithZone:"),
                mutable_copy: selector(c"mutableCopyWithZone:"),
                get_class: lookup(c"object_getClass").map(|address| function(address)),
                set_class: function(require(c"object_setClass")?),
            })
        }
    }

    #[inline]
    fn send(&self, object: Id, selector: Selector) -> Id {
        if object.is_nil() {
            return Id::NIL;
        }
        // SAFETY: `object` is one of the host's, and each of our selectors fits `Method`.
        unsafe {
            let method = match self.dispatch {
                Dispatch::Send(send) => send,
                Dispatch::Lookup(lookup) => lookup(object, selector),
            };
            method(object, selector, ptr::null_mut())
        }
    }

    #[inline]
    fn count(&self, object: Id, message: &Counting) -> Id {
        match message.function {
            // SAFETY: `object` is one of the host's, or nil, which these functions accept.
            Some(function) => unsafe { function(object) },
            None => self.send(object, message.selector),
        }
    }
}

/// # Safety
/// `F` is a function pointer with the signature of the function at `address`.
unsafe fn function<F: Copy>(address: NonNull<c_void>) -> F {
    const { assert!(size_of::<F>() == size_of::<NonNull<c_void>>()) };
    // SAFETY: the sizes agree, and the caller vouches for the signature.
    unsafe { std::mem::transmute_copy(&address) }
}

impl Objects for Functions {
    type Platform = Std;

    #[inline]
    fn platform(&self) -> &Std {
        &Std
    }

    #[inline]
    fn slot(&self, object: Id, offset: usize) -> impl Borrow<AtomicUsize> {
        let slot = ptr::with_exposed_provenance_mut(object.0.wrapping_add(offset));
        // SAFETY: the compiler passes the offset of an aligned pointer in an object that is live.
        unsafe { AtomicUsize::from_ptr(slot) }
    }

    fn class(&self, object: Id) -> Id {
        match self.get_class {
            // SAFETY: `object` is one of the host's.
            Some(get_class) => unsafe { get_class(object) },
            None => Id(self.slot(object, 0).borrow().load(Relaxed)),
        }
    }

    fn set_class(&self, object: Id, class: Id) {
        // SAFETY: both are the host's.
        unsafe { (self.set_class)(object, class) };
    }

    #[inline]
    fn retain(&self, object: Id) -> Id {
        self.count(object, &self.retain)
    }

    #[inline]
    fn release(&self, object: Id) {
        self.count(object, &self.release);
    }

    #[inline]
    fn autorelease(&self, object: Id) {
        self.count(object, &self.autorelease);
    }

    #[inline]
    fn copy(&self, object: Id) -> Id {
        self.send(object, self.copy)
    }

    #[inline]
    fn mutable_copy(&self, object: Id) -> Id {
        self.send(object, self.mutable_copy)
    }
}
