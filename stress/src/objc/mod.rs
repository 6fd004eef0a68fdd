//! An Objective-C runtime loaded from a shared library, and classes of our own built in it.
//!
//! Everything is found by symbol, so GCC's libobjc, libobjc2, ObjFW and libraries laid over them
//! are all handled by the same code.

mod class;
mod entry_points;
mod library;

pub(crate) use class::{Class, CopyMessage, Methods};
pub(crate) use entry_points::{CopyStruct, EntryPoints};
pub(crate) use library::Library;
pub use library::LoadError;

use std::ffi::c_void;

/// C's `id`: null, or the address of memory whose first word is a [`Class`].
pub(crate) type Object = *mut c_void;

/// C's `SEL`. No runtime's accessors read theirs, so callers may pass null.
pub(crate) type Selector = *const c_void;
