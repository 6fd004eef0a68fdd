//! Atomic properties of Rust values, safe however they race.

mod object;
mod value;

use std::num::NonZeroUsize;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

pub use object::ObjectProperty;
pub use value::StructProperty;

use crate::{DEFAULT_STRIPES, Primitives, Std, StdLock, Stripes};

/// The stripes that a group of [`ObjectProperty`] and [`StructProperty`] values share.
///
/// A Rust value can move, so its address is a poor choice of stripe. Each new property is dealt the
/// next one instead, and borrows it for life.
#[derive(Debug)]
pub struct Properties {
    // Private, since whoever can reach a lock can unlock it.
    objects: Dealer,
    structs: Dealer,
}

#[derive(Debug)]
struct Dealer {
    stripes: Stripes<StdLock>,
    dealt: AtomicUsize,
}

impl Dealer {
    fn deal(&self) -> &StdLock {
        // Relaxed: any stripe would be correct.
        self.stripes.nth(self.dealt.fetch_add(1, Relaxed))
    }
}

impl Properties {
    /// A table of `stripes` locks for objects, and another for structs.
    pub fn new(stripes: NonZeroUsize) -> Self {
        let dealer =
            || Dealer { stripes: Stripes::new(stripes, || Std.new_lock()), dealt: 0.into() };
        Self { objects: dealer(), structs: dealer() }
    }
}

impl Default for Properties {
    fn default() -> Self {
        Self::new(DEFAULT_STRIPES)
    }
}
