//! A lock-striped runtime for Objective-C and Swift properties.

mod accessors;
mod objects;
mod platform;
mod stripes;
mod weak;

pub use accessors::{Atomicity, POISON, Runtime, Transfer, store_strong};
pub use objects::{Id, Objects, WeakObjects, Word};
pub use platform::Platform;
pub use stripes::{DEFAULT_STRIPES, Guard, PairGuard, Stripes, stripe_index};
pub use weak::{Deallocating, WeakTable};
