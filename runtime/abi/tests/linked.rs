//! The accessors linked into an executable.
#![allow(unsafe_code)]

use std::ptr;

use locktwo_abi::{Host, MissingSymbol, objc_copyStruct, objc_getProperty, objc_setProperty};

#[test]
#[cfg(target_os = "linux")]
fn an_executable_does_not_export_them_over_a_runtime_that_it_loads() {
    std::hint::black_box(objc_getProperty as *const ());
    // SAFETY: the name is a C string, and the result is only compared.
    assert!(unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"objc_getProperty".as_ptr()) }.is_null());
}

#[test]
fn a_nil_receiver_is_ignored() {
    // SAFETY: nil is allowed.
    unsafe {
        objc_setProperty(ptr::null_mut(), ptr::null(), 8, ptr::null_mut(), 1, 0);
        assert!(objc_getProperty(ptr::null_mut(), ptr::null(), 8, 1).is_null());
    }
}

#[test]
fn an_overlapping_struct_copy_on_one_stripe_moves_the_bytes() {
    let mut bytes = *b"abcdef";
    let start = bytes.as_mut_ptr();
    // SAFETY: both ranges lie in `bytes`.
    unsafe { objc_copyStruct(start.add(1).cast(), start.cast(), 5, 1, 0) };
    assert_eq!(&bytes, b"aabcde");
}

#[test]
fn a_library_that_is_no_runtime_is_refused_as_host() {
    // SAFETY: the lookup returns nothing.
    assert_eq!(unsafe { Host::find(|_| None) }.err(), Some(MissingSymbol(c"sel_registerName")));
}
