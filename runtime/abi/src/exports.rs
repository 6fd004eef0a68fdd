//! Every accessor that Apple's, GCC's or GNUstep's compilers call, under its C name.
//!
//! They are `C-unwind` because a copy method or a C++ helper may throw.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr;
use std::sync::LazyLock;

use locktwo_runtime::{Atomicity, DEFAULT_STRIPES, Primitives, Runtime, Std, StdLock, Transfer};

use crate::host;

static RUNTIME: LazyLock<Runtime<StdLock>> =
    LazyLock::new(|| Runtime::new(DEFAULT_STRIPES, || Std.new_lock()));

type Object = *mut c_void;
type Selector = *const c_void;
type CopyHelper = unsafe extern "C-unwind" fn(*mut c_void, *const c_void);

#[inline]
fn id(object: Object) -> locktwo_runtime::Id {
    locktwo_runtime::Id(object.expose_provenance())
}

#[inline]
fn atomicity(atomic: i8) -> Atomicity {
    if atomic == 0 { Atomicity::Nonatomic } else { Atomicity::Atomic }
}

/// Returns the object `offset` bytes into `object`. If atomic, it is retained and autoreleased.
///
/// # Safety
/// `object` is nil, or a live object of the host with an object pointer at `offset`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_getProperty(
    object: Object,
    _: Selector,
    offset: isize,
    atomic: i8,
) -> Object {
    if object.is_null() {
        return ptr::null_mut();
    }
    let offset = offset.cast_unsigned();
    let value = RUNTIME.get_property(host::objects(), id(object), offset, atomicity(atomic));
    ptr::with_exposed_provenance_mut(value.0)
}

/// Stores `value`, or its copy (`should_copy` 1) or mutable copy (2), `offset` bytes into `object`.
///
/// # Safety
/// As for [`objc_getProperty`], and `value` is nil or a live object of the host.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn objc_setProperty(
    object: Object,
    _: Selector,
    offset: isize,
    value: Object,
    atomic: i8,
    should_copy: i8,
) {
    set(object, offset, value, atomicity(atomic), Transfer::from_should_copy(should_copy));
}

/// A nil receiver is ignored, as GCC's runtime and libobjc2 ignore it.
#[inline]
fn set(object: Object, offset: isize, value: Object, atomicity: Atomicity, transfer: Transfer) {
    if !object.is_null() {
        let offset = offset.cast_unsigned();
        RUNTIME.set_property(host::objects(), id(object), offset, id(value), atomicity, transfer);
    }
}

macro_rules! specialised_setters {
    ($($name:ident: $atomicity:ident, $transfer:ident;)*) => {$(
        /// [`objc_setProperty`] with its flags in its name, and the value before the offset.
        ///
        /// # Safety
        /// As for [`objc_setProperty`].
        #[unsafe(no_mangle)]
        pub unsafe extern "C-unwind" fn $name(object: Object, _: Selector, value: Object, offset: isize) {
            set(object, offset, value, Atomicity::$atomicity, Transfer::$transfer);
        }
    )*};
}

specialised_setters! {
    objc_setProperty_atomic: Atomic, Retain;
    objc_setProperty_atomic_copy: Atomic, Copy;
    objc_setProperty_nonatomic: Nonatomic, Retain;
    objc_setProperty_nonatomic_copy: Nonatomic, Copy;
}

/// Each row names a function, and says with which method it locks which of its addresses.
macro_rules! struct_copies {
    (|$to:ident, $from:ident| $($name:ident: $lock:ident($($address:ident),+);)*) => {$(
        #[doc = concat!("Moves `size` bytes, under `", stringify!($lock($($address),+)), "` if atomic.")]
        ///
        /// # Safety
        /// Both addresses are valid for `size` bytes.
        #[unsafe(no_mangle)]
        pub unsafe extern "C-unwind" fn $name(
            $to: *mut c_void,
            $from: *const c_void,
            size: isize,
            atomic: i8,
            _has_strong: i8,
        ) {
            let _held = (atomic != 0).then(|| RUNTIME.struct_locks().$lock(&Std, $($address.addr()),+));
            // SAFETY: the caller vouches for both ranges, which may overlap.
            unsafe { ptr::copy($from.cast::<u8>(), $to.cast(), size.cast_unsigned()) };
        }
    )*};
}

struct_copies! { |destination, source|
    objc_getPropertyStruct: lock(source);
    objc_setPropertyStruct: lock(destination);
    objc_copyStruct: lock_two(source, destination);
    objc_copyPropertyStruct: lock_two(source, destination);
}

/// Rows as in `struct_copies`.
macro_rules! cpp_object_copies {
    (|$to:ident, $from:ident| $($name:ident: $lock:ident($($address:ident),+);)*) => {$(
        #[doc = concat!("Calls `helper` under `", stringify!($lock($($address),+)), "`.")]
        ///
        /// # Safety
        /// `helper` can be called with these addresses.
        #[unsafe(no_mangle)]
        pub unsafe extern "C-unwind" fn $name($to: *mut c_void, $from: *const c_void, helper: CopyHelper) {
            let _held = RUNTIME.cpp_object_locks().$lock(&Std, $($address.addr()),+);
            // SAFETY: the caller vouches for the call.
            unsafe { helper($to, $from) };
        }
    )*};
}

cpp_object_copies! { |destination, source|
    objc_getCppObjectAtomic: lock(source);
    objc_setCppObjectAtomic: lock(destination);
    objc_copyCppObjectAtomic: lock_two(source, destination);
}
