//! A lock-striped runtime for Objective-C and Swift properties.

mod accessors;
mod lock;
mod native;
mod objects;
mod platform;
mod primitives;
mod stripes;
mod typed;
mod weak;

pub use accessors::{Atomicity, POISON, Runtime, Transfer, store_strong};
pub use lock::SeqLock;
pub use native::{Std, StdLock};
pub use objects::{Id, Objects, WeakObjects, Word};
pub use platform::Platform;
pub use primitives::Primitives;
pub use stripes::{DEFAULT_STRIPES, Guard, PairGuard, Stripes, stripe_index};
pub use typed::{ObjectProperty, Properties, StructProperty};
pub use weak::{Deallocating, WeakTable};
