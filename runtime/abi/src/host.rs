//! The host runtime's objects, reached through its exported functions.
#![allow(unsafe_code)]

use std::borrow::Borrow;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::{self, NonNull};
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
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

/// The runtime that owns the objects. Whoever hands it an [`Id`] vouches for that object.
pub(crate) struct Host {
    /// The address of `sel_registerName`, which tells one runtime from another.
    identity: usize,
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

static HOST: OnceLock<Host> = OnceLock::new();

/// Why a runtime cannot be the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BindError {
    /// It does not export this function.
    Lacks(&'static CStr),
    /// The process already has a different host.
    Taken,
}

impl fmt::Display for BindError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lacks(symbol) => write!(f, "no runtime exports {}", symbol.to_string_lossy()),
            Self::Taken => f.write_str("the accessors already serve another runtime"),
        }
    }
}

impl error::Error for BindError {}

/// Makes the runtime whose symbols `lookup` finds the host, for the life of the process.
///
/// Without this call, the first accessor to touch an object looks in the global scope.
///
/// # Errors
/// If `lookup` finds no Objective-C runtime, or a different one is already the host.
///
/// # Safety
/// `lookup` returns the functions of one Objective-C runtime, which stays loaded.
pub unsafe fn bind_host(
    lookup: impl Fn(&CStr) -> Option<NonNull<c_void>>,
) -> Result<(), BindError> {
    // Not inside `get_or_init`: registering a selector takes the host's lock, which a thread in
    // `+initialize` may hold while it waits here.
    // SAFETY: the caller's promise is the same.
    let host = unsafe { Host::find(lookup) }?;
    let identity = host.identity;
    if HOST.get_or_init(|| host).identity == identity { Ok(()) } else { Err(BindError::Taken) }
}

impl Host {
    #[inline]
    pub(crate) fn get() -> &'static Self {
        HOST.get().unwrap_or_else(Self::bind_global)
    }

    #[cold]
    fn bind_global() -> &'static Self {
        // SAFETY: the names are the runtime ABI's, and a runtime with live objects stays loaded.
        let bound = unsafe {
            bind_host(|symbol| NonNull::new(libc::dlsym(libc::RTLD_DEFAULT, symbol.as_ptr())))
        };
        if let Err(error @ BindError::Lacks(_)) = bound {
            // An accessor has no way to fail.
            eprintln!("liblocktwo_abi: {error}");
            process::abort();
        }
        HOST.wait()
    }

    /// # Safety
    /// As for [`bind_host`].
    unsafe fn find(lookup: impl Fn(&CStr) -> Option<NonNull<c_void>>) -> Result<Self, BindError> {
        let require = |symbol| lookup(symbol).ok_or(BindError::Lacks(symbol));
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
                identity: register.addr().get(),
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

impl Objects for Host {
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
