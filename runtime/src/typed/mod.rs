//! Atomic properties of Rust values, safe however they race.

mod object;
mod value;

use std::num::NonZeroUsize;

pub use object::ObjectProperty;
pub use value::StructProperty;

use crate::{DEFAULT_STRIPES, Primitives, Runtime, Std, StdLock};

/// The stripes that a group of [`ObjectProperty`] and [`StructProperty`] values share.
///
/// Each property borrows its table for life, so that all its users agree on which lock guards it.
#[derive(Debug)]
pub struct Properties {
    // Private, since whoever can reach a lock can unlock it.
    runtime: Runtime<StdLock>,
}

impl Properties {
    /// Tables of `stripes` locks.
    pub fn new(stripes: NonZeroUsize) -> Self {
        Self { runtime: Runtime::new(stripes, || Std.new_lock()) }
    }
}

impl Default for Properties {
    fn default() -> Self {
        Self::new(DEFAULT_STRIPES)
    }
}
